import type { ReactNode } from 'react';
import type { Report, Tokens } from '../api/types';
import { Notice } from '../ui/feedback';
import { useFormat } from '../ui/format';
import { Card } from '../ui/layout';
import { Part, useFirst } from '../ui/lists';
import { useTexts } from './texts';

/** Every request has input, so none means that the model did not say, as when its answer was stopped. */
function useTokensSpent() {
  const t = useTexts();
  const { count } = useFormat();
  return ({ input_tokens: input, output_tokens: output }: Tokens) =>
    input + output > 0 ? t.tokensSpent(count(input), count(output)) : t.tokensUnknown;
}

/** What models were asked for, as facts; none if no model was. */
export function useTokenFacts(usage: Tokens): [string, ReactNode][] {
  const t = useTexts();
  const { count } = useFormat();
  const spent = useTokensSpent();
  if (usage.model_calls === 0) return [];
  return [
    [t.modelCalls, count(usage.model_calls)],
    [t.tokens, spent(usage)],
  ];
}

/** The server sends these only to an admin. */
export function Exchanges({ report }: { report: Report }) {
  const t = useTexts();
  const spent = useTokensSpent();
  const [exchanges, more] = useFirst([...(report.planning?.exchanges ?? []), ...(report.exchanges ?? [])], 20);
  if (exchanges.length === 0) return null;
  return (
    <Card title={t.exchanges}>
      {exchanges.map(({ purpose, model, request, answer, error, usage }, i) => (
        <details key={i} className="folded">
          <summary>
            <span className="name">{purpose}</span> <span className="muted">{[model, spent(usage)].filter(Boolean).join(' · ')}</span>
          </summary>
          <div className="stack">
            {[{ Role: 'system', Text: request.System }, ...(request.Messages ?? []), { Role: t.modelAnswer, Text: answer }].map(
              ({ Role, Text }, j) =>
                Text && (
                  <Part key={j} title={Role}>
                    <pre>{Text}</pre>
                  </Part>
                ),
            )}
            {error && <Notice tone="bad">{error}</Notice>}
          </div>
        </details>
      ))}
      {more}
    </Card>
  );
}
