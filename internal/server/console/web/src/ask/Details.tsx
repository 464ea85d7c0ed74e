import { useState } from 'react';
import { path, withQuery } from '../api/client';
import { useResource } from '../api/hooks';
import { useCan } from '../api/identity';
import { href } from '../router';
import { useTokenFacts } from '../runs/Exchanges';
import { Progress } from '../runs/Progress';
import { Questions } from '../runs/Questions';
import { useRun } from '../runs/useRun';
import { shownStatus, StatusBadge } from '../ui/badges';
import { Loaded } from '../ui/feedback';
import { Card } from '../ui/layout';
import { Facts, Part } from '../ui/lists';
import { Candidates } from './Candidates';
import { SavePlan } from './Teach';
import { useTexts } from './texts';
import { mask, type Passage, type Reply } from './types';

interface Props {
  session: string;
  hasAssistant: boolean;
  /** Counts from 1. */
  number: number;
  message?: string;
  reply: Reply;
}

/** How one turn went: its tokens, its prompt, and the plan and steps of each of its runs. */
export function Details({ session, hasAssistant, number, message, reply }: Props) {
  const t = useTexts();
  const spent = useTokenFacts(reply.usage);
  const [isPromptOpen, setPromptOpen] = useState(false);
  const seesPrompts = useCan('admin');
  return (
    <>
      <Card title={t.turn(number)}>
        {spent.length > 0 ? <Facts facts={spent} /> : <p className="muted">{t.noModel}</p>}
        {seesPrompts && spent.length > 0 && (
          <details className="folded" onToggle={(e) => setPromptOpen(e.currentTarget.open)}>
            <summary>{t.prompt}</summary>
            {isPromptOpen && <Prompt session={session} number={number} />}
          </details>
        )}
      </Card>
      {reply.runs.map((id, i) => (
        <RunDetails key={id} id={id} isFirst={i === 0} hasAssistant={hasAssistant} />
      ))}
      {reply.runs.length === 0 && message && !hasAssistant && <Candidates request={message} />}
    </>
  );
}

function Prompt({ session, number }: { session: string; number: number }) {
  const t = useTexts();
  const prompt = useResource<{ passages: Passage[] }>(withQuery(path`/v1/chat/${session}/prompt`, { turn: number }));
  return (
    <div className="stack">
      {number > 1 && <p className="muted small">{t.promptHint}</p>}
      <Loaded resource={prompt}>
        {({ passages }) =>
          passages.map(({ kind, text }, i) => (
            <Part key={i} title={t.passages[kind]}>
              <pre className="passage" tabIndex={0}>
                {text}
              </pre>
            </Part>
          ))
        }
      </Loaded>
    </div>
  );
}

function RunDetails({ id, isFirst, hasAssistant }: { id: string; isFirst: boolean; hasAssistant: boolean }) {
  const t = useTexts();
  const run = useRun(id);
  return (
    <Loaded resource={run}>
      {(report) => {
        const { planning, plans, status } = report;
        // The person's own questions are in the conversation.
        const forStaff = report.waiting?.filter(({ kind }) => kind !== 'confirmation' && kind !== 'choice');
        // A search ranks the whole catalog, of which an assistant has only a part.
        const hasCandidates = isFirst && (!hasAssistant || planning?.candidates !== undefined);
        // A card would keep the mask in place of the value.
        const isWorthKeeping = status !== 'failed' && status !== 'cancelled' && !JSON.stringify(plans ?? []).includes(mask);
        return (
          <>
            <div className="row">
              <StatusBadge status={shownStatus(report)} />
              <a href={href('runs', id)}>{t.openRun}</a>
            </div>
            <Questions report={{ ...report, waiting: forStaff }} onAnswer={run.reload} />
            <Progress report={report} />
            {planning && hasCandidates && (
              <Candidates request={planning.request} shown={planning.candidates} byPhrase={planning.planned_by === 'phrase'} />
            )}
            {isWorthKeeping && plans?.length === 1 && plans[0] && <SavePlan plan={plans[0]} />}
          </>
        );
      }}
    </Loaded>
  );
}
