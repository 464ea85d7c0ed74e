import { useEffect } from 'react';
import { runChanged } from '../api/waiting';
import { href } from '../router';
import { useTexts as useRunTexts } from '../runs/texts';
import { useRun } from '../runs/useRun';
import { shownStatus, StatusBadge } from '../ui/badges';
import { useTexts } from './texts';

/** How a run that its turn left waiting stands now. The assistant says so only when it is next spoken to. */
export function LeftWaiting({ id }: { id: string }) {
  const t = useTexts();
  const { waitsFor } = useRunTexts();
  const { data: report, reload } = useRun(id);
  useEffect(() => runChanged.subscribe(reload), [reload]);
  if (!report) return null;
  const wait = report.waiting?.[0];
  return (
    <div className="row small" role="status">
      <StatusBadge status={shownStatus(report)} />
      <span className="muted">{wait ? [waitsFor[wait.kind], wait.event].filter(Boolean).join(' · ') : t.waitIsOver}</span>
      <a href={href('runs', id)}>{t.openRun}</a>
    </div>
  );
}
