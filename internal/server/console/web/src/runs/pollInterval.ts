import type { Report } from '../api/types';

/** These are in milliseconds. A run that has ended is read too, since someone else may resume or undo it. */
const [whileRunning, atRest, aroundWaking] = [1500, 5000, 500];

/** Milliseconds until a run is read again. That is just after one of its waits ends, and often while it should be waking. */
export function pollInterval({ status, waiting = [] }: Pick<Report, 'status' | 'waiting'>, now: number) {
  if (status === 'running') return whileRunning;
  return waiting.reduce((soonest, { until }) => {
    const left = until ? Date.parse(until) - now : Infinity;
    return left > -atRest ? Math.min(soonest, Math.max(left, 0) + aroundWaking) : soonest;
  }, atRest);
}
