import { ListTree, RotateCw } from 'lucide-react';
import { Button } from '../ui/controls';
import { Notice } from '../ui/feedback';
import { useTexts as useCommonTexts } from '../ui/texts';
import { LeftWaiting } from './LeftWaiting';
import { useTexts } from './texts';
import { Replied, Said, UnderWay } from './TurnView';
import { mask, type Turn } from './types';
import type { Talk } from './useConversation';

interface Props {
  talk: Talk;
  turns: Turn[];
  isQuestionTooNew: boolean;
  /** The index of the turn whose details are in view. onInspect is missing for those who may see none. */
  inspected?: number;
  onInspect?: (index: number) => void;
}

export function Thread({ talk, turns, isQuestionTooNew, inspected, onInspect }: Props) {
  const t = useTexts();
  return turns.map((turn, i) => {
    const isLast = i === turns.length - 1;
    const isAsking = isLast && talk.question !== undefined;
    const mayRetry = isLast && !talk.progress && (!turn.reply || turn.reply.error) && (talk.isLost || !turn.message?.includes(mask));
    return (
      <article key={i} className="turn stack">
        <Said saying={turn} />
        {turn.reply && (
          <Replied
            reply={turn.reply}
            answering={isAsking ? { answer: (answer) => talk.say({ answer }), isTooNew: isQuestionTooNew } : undefined}
          />
        )}
        {onInspect && turn.reply?.left_waiting?.map((id) => <LeftWaiting key={id} id={id} />)}
        {isLast && <Standing talk={talk} turn={turn} />}
        <div className="row">
          {mayRetry && (
            <Button icon={RotateCw} onClick={talk.retry}>
              {t.retry}
            </Button>
          )}
          {turn.reply && onInspect && (
            <Button kind="quiet" className="small" icon={ListTree} aria-pressed={inspected === i} onClick={() => onInspect(i)}>
              {t.howItWent}
            </Button>
          )}
        </div>
      </article>
    );
  });
}

/** How the last turn stands, where its reply does not say. */
function Standing({ talk, turn }: { talk: Talk; turn: Turn }) {
  const t = useTexts();
  const { unreachable } = useCommonTexts();
  if (talk.isLost) return <Notice tone="bad">{unreachable}</Notice>;
  if (talk.progress) return <UnderWay progress={talk.progress} isStopping={talk.isStopping} />;
  if (!turn.reply) return <Notice tone="warn">{t.cutOff}</Notice>;
  return turn.reply.question && !talk.question && <Notice tone="info">{t.notWaiting}</Notice>;
}
