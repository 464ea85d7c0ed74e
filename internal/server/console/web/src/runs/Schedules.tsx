import { CalendarClock } from 'lucide-react';
import { useResource } from '../api/hooks';
import type { Schedule } from '../api/types';
import { href } from '../router';
import { shownStatus, StatusBadge } from '../ui/badges';
import { Empty, Loaded, Notice } from '../ui/feedback';
import { useFormat } from '../ui/format';
import { Card, Page } from '../ui/layout';
import { Facts, listAddress } from '../ui/lists';
import { When } from '../ui/When';
import { useTexts } from './texts';

export function Schedules() {
  const t = useTexts();
  const listing = useResource<{ schedules: Schedule[] }>('/v1/schedules', { every: 5000 });
  return (
    <Page title={t.schedules} lead={t.schedulesLead} back={{ href: listAddress('runs'), title: t.title }}>
      <Loaded resource={listing}>
        {({ schedules }) =>
          schedules.length > 0 ? (
            schedules.map((schedule) => <Firings key={schedule.name} schedule={schedule} />)
          ) : (
            <Card>
              <Empty icon={CalendarClock} title={t.noSchedules} hint={t.noSchedulesHint} />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}

function Firings({ schedule: { name, skill, cron, timezone, calendar, next, problem, last } }: { schedule: Schedule }) {
  const t = useTexts();
  const format = useFormat();
  const moment = (time: string, ahead: boolean) => (
    <span>
      {format.time(time)}{' '}
      <span className="muted small">
        <When time={time} ahead={ahead} />
      </span>
    </span>
  );
  const lastRun = last && (
    <a className="row" href={href('runs', last.run_id)}>
      <StatusBadge status={shownStatus(last)} />
      {moment(last.started, false)}
    </a>
  );
  return (
    <Card title={name} actions={last && <a href={href('runs', '', { title: last.title })}>{t.itsRuns}</a>}>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <Facts
        facts={[
          [t.nextFiring, next && moment(next, true)],
          [t.lastFiring, lastRun ?? t.neverFired],
          [t.skill, <code>{skill}</code>],
          [t.cron, <code>{cron}</code>],
          [t.timezone, timezone === 'Local' ? t.serversZone : timezone],
          [t.calendar, calendar],
        ]}
      />
    </Card>
  );
}
