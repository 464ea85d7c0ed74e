import { CalendarClock, History, SearchX } from 'lucide-react';
import { withQuery } from '../api/client';
import { useResource, useSettled } from '../api/hooks';
import { useCan } from '../api/identity';
import type { RunListing, RunSummary } from '../api/types';
import { href, type Route } from '../router';
import { shownStatus, StatusBadge, StatusIcon } from '../ui/badges';
import { Tabs } from '../ui/controls';
import { Empty, Loaded } from '../ui/feedback';
import { useFormat } from '../ui/format';
import { Card, Page } from '../ui/layout';
import { Pager, setFilter, useRememberedFilters } from '../ui/lists';
import { useTexts as useCommonTexts } from '../ui/texts';
import { When } from '../ui/When';
import { RunFilters, serverFilters } from './RunFilters';
import { RunPage } from './RunPage';
import { Schedules } from './Schedules';
import { useTexts } from './texts';

const statuses = ['running', 'waiting', 'succeeded', 'failed', 'cancelled'] as const;

export default function Runs({ route }: { route: Route }) {
  if (route.id) return <RunPage key={route.id} id={route.id} />;
  return route.query.get('view') === 'schedules' ? <Schedules /> : <Listing query={route.query} />;
}

function Listing({ query }: { query: URLSearchParams }) {
  const t = useTexts();
  const common = useCommonTexts();
  useRememberedFilters();
  const chosen = serverFilters(query);
  const route = withQuery('/v1/runs', { ...chosen, cursor: query.get('cursor') ?? '', waits: true, details: true, limit: 50 });
  const listing = useResource<RunListing>(useSettled(route, 120), { every: 5000, keep: true });
  const options: [string, string][] = [['', t.all], ...statuses.map((status): [string, string] => [status, common.status[status]])];
  const actions = (
    <>
      <Tabs label={t.status} value={query.get('status') ?? ''} options={options} onChange={(status) => setFilter('status', status)} />
      {useCan('admin') && (
        <a className="button" href={href('runs', '', { view: 'schedules' })}>
          <CalendarClock />
          {t.schedules}
        </a>
      )}
    </>
  );
  return (
    <Page title={t.title} lead={t.lead} actions={actions}>
      <RunFilters query={query} />
      <Loaded resource={listing}>
        {({ runs, next }) => (
          <>
            <Card flush>
              {runs.length > 0 ? (
                <Table runs={runs} />
              ) : Object.values(chosen).some(Boolean) ? (
                <Empty icon={SearchX} title={t.noMatch} hint={t.noMatchHint} />
              ) : (
                <Empty icon={History} title={t.noRuns} hint={t.noRunsHint} />
              )}
            </Card>
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Table({ runs }: { runs: RunSummary[] }) {
  const t = useTexts();
  return (
    <table className="runs">
      <thead>
        <tr>
          <th>{t.status}</th>
          <th>{t.what}</th>
          <th className="wide-only">{t.caller}</th>
          <th className="number">{t.started}</th>
          <th className="number wide-only">{t.elapsed}</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <Row key={run.run_id} run={run} />
        ))}
      </tbody>
    </table>
  );
}

/** A title may hold a word this short by chance. */
const shortWord = 3;

function Row({ run }: { run: RunSummary }) {
  const t = useTexts();
  const format = useFormat();
  const { run_id, title, caller, user, started, ended, waits, input_words = '' } = run;
  const { failed_items = 0, over_quota_items = 0, duplicate_items = 0, changed_items = 0 } = run;
  const input = input_words
    .split(' ')
    .filter((word) => word.length <= shortWord || !title.includes(word))
    .join(' ');
  const notes = [
    waits && t.waitsFor[waits.kind],
    waits?.event,
    waits?.key,
    waits?.until && t.until(format.time(waits.until)),
    waits && waits.count > 1 && t.moreWaits(waits.count - 1),
    failed_items > over_quota_items && t.failedItems(failed_items - over_quota_items),
    duplicate_items > changed_items && t.duplicateItems(duplicate_items - changed_items),
    changed_items && t.changedItems(changed_items),
    over_quota_items && t.overQuotaItems(over_quota_items),
    run.undone && t.undoBegan,
  ].filter(Boolean);
  return (
    <tr>
      <td>
        <span className="wide-only">
          <StatusBadge status={shownStatus(run)} />
        </span>
        <span className="narrow-only">
          <StatusIcon status={shownStatus(run)} />
        </span>
      </td>
      <td className="runs-title">
        <a className="name clip" href={href('runs', run_id)}>
          {title || t.untitled}
        </a>
        {input && <p className="muted small clip">{input}</p>}
        {notes.length > 0 && <p className="muted small">{notes.join(' · ')}</p>}
      </td>
      <td className="wide-only muted clip">{user ? `${caller} · ${user}` : caller}</td>
      <td className="number muted">
        <When time={started} />
      </td>
      <td className="number wide-only muted">{ended && format.duration(Date.parse(ended) - Date.parse(started))}</td>
    </tr>
  );
}
