import type { Report } from '../api/types';
import { href } from '../router';
import { shownStatus, StatusBadge } from '../ui/badges';
import { Loaded } from '../ui/feedback';
import { useFormat } from '../ui/format';
import { Card, Page } from '../ui/layout';
import { Facts, listAddress, useFirst } from '../ui/lists';
import { ValueView } from '../ui/ValueView';
import { Batches } from './Batches';
import { Controls } from './Controls';
import { Exchanges, useTokenFacts } from './Exchanges';
import { hasOutcome, Outcome, ValuesOf } from './Outcome';
import { Progress } from './Progress';
import { Questions } from './Questions';
import { useTexts } from './texts';
import { useRun } from './useRun';

export function RunPage({ id }: { id: string }) {
  const t = useTexts();
  const run = useRun(id);
  return (
    <Page
      title={<span className="run-title">{run.data ? run.data.title || t.untitled : id}</span>}
      back={{ href: listAddress('runs'), title: t.title }}
      actions={run.data && <Controls report={run.data} onDone={run.reload} />}
    >
      <Loaded resource={run}>
        {(report) => (
          <ValuesOf report={report}>
            <Summary report={report} />
            <Questions report={report} onAnswer={run.reload} />
            {report.error && <Outcome run={report} />}
            {!report.error && hasOutcome(report) && (
              <Card title={t.result}>
                <Outcome run={report} />
              </Card>
            )}
            <Batches report={report} />
            <Progress report={report} />
            {report.input && (
              <Card title={t.input}>
                <ValueView name="input" value={report.input} />
              </Card>
            )}
            <Decisions report={report} />
            <Exchanges report={report} />
          </ValuesOf>
        )}
      </Loaded>
    </Page>
  );
}

function Summary({ report }: { report: Report }) {
  const t = useTexts();
  const format = useFormat();
  const spent = useTokenFacts(report.usage);
  const runsOf = (name: 'caller' | 'user' | 'session') =>
    report[name] && <a href={href('runs', '', { [name]: report[name] })}>{report[name]}</a>;
  return (
    <Card>
      <Facts
        facts={[
          [t.status, <StatusBadge status={shownStatus(report)} />],
          [t.started, format.time(report.started)],
          [t.took, report.status !== 'waiting' && format.duration(report.duration_ms - (report.idle_ms ?? 0))],
          [t.caller, runsOf('caller')],
          [t.user, runsOf('user')],
          [t.session, runsOf('session')],
          ...spent,
          [t.run, <code>{report.run_id}</code>],
          [t.trace, <code>{report.trace_id}</code>],
        ]}
      />
    </Card>
  );
}

function Decisions({ report: { answers = [], started } }: { report: Report }) {
  const t = useTexts();
  const { locale } = useFormat();
  // The engine's own answers are left out.
  const [given, more] = useFirst(
    answers.filter(({ action }) => action in t.decided),
    20,
  );
  if (given.length === 0) return null;
  return (
    <Card title={t.decisions}>
      {given.map(({ action, by = 'local', user, step, reason, at_ms }, i) => (
        <div key={i} className="row">
          <span className="name">{user ?? by}</span> {t.decided[action]} <code>{step}</code>
          <span className="grow prose muted">{reason}</span>
          <span className="muted small">{new Date(Date.parse(started) + at_ms).toLocaleString(locale)}</span>
        </div>
      ))}
      {more}
    </Card>
  );
}
