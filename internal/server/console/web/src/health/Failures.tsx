import { href } from '../router';
import { useFormat } from '../ui/format';
import { useTexts } from './texts';

/** The address of the runs with problems that reached a skill, or of all for "". The times are as the Runs page takes them. */
export const problemRuns = (skill: string, since?: string, until?: string) => href('runs', '', { problems: true, skill, since, until });

/** A number of failed calls, which leads to their runs. */
export function Failures({ count, skill, since }: { count: number; skill: string; since: string }) {
  const t = useTexts();
  const format = useFormat();
  if (count === 0) return '0';
  return (
    <a className="failures" href={problemRuns(skill, since)} title={t.showFailed}>
      {format.count(count)}
    </a>
  );
}
