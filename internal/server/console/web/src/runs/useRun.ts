import { useEffect, useMemo, useState } from 'react';
import { path, send } from '../api/client';
import { serverEvents } from '../api/events';
import { useResource, type Resource } from '../api/hooks';
import { parseJSON } from '../api/json';
import type { Report, Step } from '../api/types';
import { runChanged } from '../api/waiting';
import { pollInterval } from './pollInterval';

/** Reads a run's events until it ends or waits. */
async function follow(id: string, signal: AbortSignal, tell: (steps: Step[]) => void) {
  const response = await send('GET', path`/v1/runs/${id}/events`, { signal });
  for await (const batch of serverEvents(response)) {
    tell(batch.filter(({ name }) => name === 'step').map(({ data }) => parseJSON(data) as unknown as Step));
  }
}

/**
 * A run, kept up to date. Steps arrive as events; all else is read again now and then, which also covers for
 * a stream that breaks.
 */
export function useRun(id: string): Resource<Report> {
  const [every, setEvery] = useState<number>();
  const resource = useResource<Report>(path`/v1/runs/${id}`, { every });
  const { data: report, reload } = resource;
  const status = report?.status;
  const driven = status === 'running' && report?.held;
  const [news, setNews] = useState(new Map<string, Step>());

  useEffect(() => setEvery(report && pollInterval(report, Date.now())), [report]);

  useEffect(() => {
    if (!status) return;
    return () => runChanged.set(null);
  }, [status]);

  useEffect(() => {
    if (!driven) return;
    const stop = new AbortController();
    const add = (steps: Step[]) => setNews((known) => new Map([...known, ...steps.map((step) => [step.id, step] as const)]));
    follow(id, stop.signal, add).then(reload, () => {
      if (!stop.signal.aborted) setNews(new Map());
    });
    return () => {
      stop.abort();
      setNews(new Map());
    };
  }, [id, driven, reload]);

  const data = useMemo(() => {
    if (!report || !driven) return report;
    const steps = new Map([...report.steps.map((step) => [step.id, step] as const), ...news]);
    return { ...report, steps: [...steps.values()].sort((a, b) => a.started_ms - b.started_ms) };
  }, [report, driven, news]);
  return { ...resource, data };
}
