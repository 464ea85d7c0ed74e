import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleX,
  Hourglass,
  LoaderCircle,
  PenLine,
  SearchX,
  SkipForward,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Report, Run, RunSummary } from '../api/types';
import { useTexts } from './texts';

export type Tone = 'plain' | 'accent' | 'good' | 'warn' | 'bad' | 'info';

export function Badge({
  tone = 'plain',
  icon: Icon,
  title,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className={`badge tone-${tone}`} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

type Shown = Run['status'] | 'denied' | 'partial';

const looks: Record<Shown, [Tone, LucideIcon]> = {
  pending: ['plain', CircleDashed],
  running: ['info', LoaderCircle],
  waiting: ['warn', Hourglass],
  succeeded: ['good', CircleCheck],
  failed: ['bad', CircleX],
  skipped: ['plain', SkipForward],
  cancelled: ['plain', Ban],
  denied: ['plain', Ban],
  partial: ['warn', TriangleAlert],
  question: ['info', CircleHelp],
  no_skill: ['plain', SearchX],
};

export const toneOf = (status: Run['status']) => looks[status][0];

/** A run's status as people take it: a denial is no failure, and a batch that lost items is no plain success. */
export function shownStatus(run: Report | RunSummary): Shown {
  const [denied, lostItems] = 'offers' in run ? [run.offers.denied, run.batches] : [run.denied, run.failed_items ?? run.duplicate_items];
  if (denied) return 'denied';
  return run.status === 'succeeded' && lostItems ? 'partial' : run.status;
}

export function StatusIcon({ status }: { status: Shown }) {
  const [tone, Icon] = looks[status];
  return (
    <Icon
      className={`tone-${tone} ${status === 'running' ? 'spin' : ''}`}
      color="var(--tone)"
      role="img"
      aria-label={useTexts().status[status]}
    />
  );
}

export function StatusBadge({ status }: { status: Shown }) {
  const [tone, icon] = looks[status];
  return (
    <Badge tone={tone} icon={icon}>
      {useTexts().status[status]}
    </Badge>
  );
}

export function WriteBadge() {
  return (
    <Badge tone="warn" icon={PenLine}>
      {useTexts().write}
    </Badge>
  );
}
