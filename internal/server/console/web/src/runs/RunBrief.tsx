import { href } from '../router';
import { shownStatus, StatusBadge } from '../ui/badges';
import { Loaded } from '../ui/feedback';
import { useFormat } from '../ui/format';
import { Card } from '../ui/layout';
import { useReveal } from '../ui/useReveal';
import type { Report } from '../api/types';
import { Controls } from './Controls';
import { Outcome } from './Outcome';
import { Questions } from './Questions';
import { useTexts } from './texts';
import { useRun } from './useRun';

/** A text that changes with each new question or result of a run. */
export const newsOf = ({ status, waiting }: Report) => `${status} ${waiting?.[0]?.digest ?? ''}`;

/** What a run asks and what came of it, without its steps. With reveals, each new question or result is scrolled into view. */
export function RunBrief({ id, reveals }: { id: string; reveals?: boolean }) {
  const run = useRun(id);
  const box = useReveal<HTMLDivElement>(reveals && run.data ? newsOf(run.data) : undefined);
  return (
    <div ref={box} className="stack revealed">
      <Loaded resource={run}>
        {(report) => (
          <>
            <Questions report={report} onAnswer={run.reload} />
            {!report.waiting && <ResultCard report={report} />}
            {report.status === 'running' && <Controls report={report} onDone={run.reload} />}
          </>
        )}
      </Loaded>
    </div>
  );
}

export function ResultCard({ report }: { report: Report }) {
  const t = useTexts();
  const format = useFormat();
  return (
    <Card title={t.result} actions={<a href={href('runs', report.run_id)}>{t.openRun}</a>}>
      <div className="row" role="status">
        <StatusBadge status={shownStatus(report)} />
        <span className="muted small">{format.duration(report.duration_ms - (report.idle_ms ?? 0))}</span>
      </div>
      <Outcome run={report} />
    </Card>
  );
}
