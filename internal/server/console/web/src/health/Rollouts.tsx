import { ArrowUpFromLine, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { path, post, withQuery } from '../api/client';
import { useResource } from '../api/hooks';
import type { Rollout } from '../api/types';
import { Badge } from '../ui/badges';
import { Button } from '../ui/controls';
import { Dialog } from '../ui/Dialog';
import { Loaded } from '../ui/feedback';
import { useFormat } from '../ui/format';
import { Card } from '../ui/layout';
import { useFirst } from '../ui/lists';
import { problemRuns } from './Failures';
import { useTexts } from './texts';

type Action = 'promote' | 'rollback';

const tones = { canary: 'warn', promoted: 'good', rolled_back: 'bad', sole: 'plain' } as const;

/** The rollouts of one skill, or of all for "". */
export function Rollouts({ skill, linkTo }: { skill: string; linkTo: (skill: string) => string }) {
  const t = useTexts();
  const all = useResource<{ rollouts: Rollout[] }>('/v1/rollouts', { every: 10_000 });
  const [first, more] = useFirst(all.data?.rollouts.filter(({ id }) => !skill || id === skill) ?? [], 10);
  return (
    <Card title={t.rollouts}>
      <Loaded resource={all}>{() => first.length === 0 && <p className="muted">{t.noRollouts}</p>}</Loaded>
      {first.map((rollout) => (
        <Row key={rollout.id} rollout={rollout} link={linkTo(rollout.id)} onChange={all.reload} />
      ))}
      {more}
    </Card>
  );
}

function Row({ rollout, link, onChange }: { rollout: Rollout; link: string; onChange: () => void }) {
  const t = useTexts();
  const format = useFormat();
  const { id, version, state, percent, previous } = rollout;
  // The dialog keeps to the version and the state that were there at the press, so the server refuses what was not seen.
  const [asked, setAsked] = useState<{ action: Action; ref: string; state: string }>();
  const ask = (action: Action) => setAsked({ action, ref: `${id}@${version}`, state });
  return (
    <div className="rollout">
      <div className="row">
        <a className="name" href={link}>
          {id}
        </a>
        <span className="muted small">{version}</span>
        <Badge tone={tones[state]}>{t.states[state]}</Badge>
      </div>
      <div className="stack tight small muted">
        <span>{[t.share(percent), percent < 100 && previous && t.rest(previous)].filter(Boolean).join(' · ')}</span>
        <span className="meter">
          <span style={{ width: `${percent}%` }} />
        </span>
        {state === 'canary' && (
          <span>
            {[
              rollout.calls > 0 && t.trial(rollout.successes, rollout.calls),
              t.threshold(format.percent(rollout.min_success, 1), rollout.min_calls),
            ]
              .filter(Boolean)
              .join(' · ')}{' '}
            {rollout.successes < rollout.calls && <a href={problemRuns(id)}>{t.showFailed}</a>}
          </span>
        )}
      </div>
      <div className="actions">
        <Button icon={ArrowUpFromLine} disabled={state === 'promoted' || state === 'sole'} onClick={() => ask('promote')}>
          {t.promote}
        </Button>
        <Button kind="danger" icon={Undo2} disabled={state === 'rolled_back' || !previous} onClick={() => ask('rollback')}>
          {t.rollback}
        </Button>
      </div>
      {asked && (
        <Dialog
          title={t[asked.action]}
          confirm={t[asked.action]}
          onConfirm={() => post(withQuery(path`/v1/rollouts/${asked.ref}/${asked.action}`, { state: asked.state })).finally(onChange)}
          onClose={() => setAsked(undefined)}
        >
          <p>{t[`${asked.action}Hint`](asked.ref)}</p>
        </Dialog>
      )}
    </div>
  );
}
