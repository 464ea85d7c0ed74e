package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"skillrun/engine/llm"
)

// Tokens is what one request to a model used, and for whom.
type Tokens struct {
	Skill, Version, Model string
	llm.Payer
	llm.Usage
	// Reservation is what ReserveTokens returned for the request, which the tokens now replace.
	Reservation string
}

// Grouping says what tokens are summed by. Within each group, the models have sums of their own.
type Grouping string

// Every request is summed once in each grouping, so that the sums of a caller cost no more to read if it has many users.
const (
	ByCaller Grouping = "caller"
	ByUser   Grouping = "user"
	ByAgent  Grouping = "agent"
)

// CountTokens adds to the usage figures at once. Tokens belong to no run, since many are spent before there is one.
func (s *Store) CountTokens(ctx context.Context, used Tokens) error {
	isSpent := used.InputTokens > 0 || used.OutputTokens > 0
	if !isSpent && used.Reservation == "" {
		return nil
	}
	return s.write(ctx, flushed, func(c *conn) error {
		lockTokens(c)
		if used.Reservation == "" {
			return used.addAt(c, time.Now())
		}
		err := c.exec("DELETE FROM token_reservations WHERE id = ?", used.Reservation)
		if err != nil || !isSpent {
			return err
		}
		// Budgets go by the clock that all processes share, so a machine whose own is wrong cannot spend from another period.
		now, err := c.now()
		if err != nil {
			return err
		}
		return used.addAt(c, fromNanos(now))
	})
}

// lockTokens locks the sums and reservations of tokens. One lock serves for all, since every request adds to the sums of its
// skill and its agent as well as to its caller's.
func lockTokens(c *conn) { c.lockKeys(digest("tokens")) }

func (t Tokens) addAt(c *conn, now time.Time) error {
	input, output := max(t.InputTokens, 0), max(t.OutputTokens, 0)
	sum := &tally{last: nanos(now)}
	sum.bump(nInputTokens, uint64(input))
	sum.bump(nOutputTokens, uint64(output))
	for _, span := range []Span{Hour, Day, AllTime} {
		start := span.floor(now.Unix())
		err := sum.addTo(c, span.ofTokens(), tallyKey{start, t.Skill, t.Version})
		if err != nil {
			return err
		}
		var args []any
		for _, group := range [][]any{{string(ByCaller), t.Caller, ""}, {string(ByUser), t.Caller, t.User}, {string(ByAgent), "", t.Agent}} {
			args = append(append(args, group...), int64(span), start, t.Model,
				max(t.ModelCalls, 1), input, max(t.CachedTokens, 0), max(t.CacheWriteTokens, 0), output)
		}
		const row = "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
		err = c.exec(`INSERT INTO token_sums (kind, caller, name, span, start, model, requests, input, cached, cache_write, output)
			VALUES `+row+", "+row+", "+row+` ON CONFLICT (kind, span, start, caller, name, model) DO UPDATE SET
			requests = token_sums.requests + excluded.requests, input = token_sums.input + excluded.input,
			cached = token_sums.cached + excluded.cached, cache_write = token_sums.cache_write + excluded.cache_write,
			output = token_sums.output + excluded.output`, args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// TokenSum is what one model used for one group. Of the Payer, only the fields of the grouping are set.
type TokenSum struct {
	llm.Payer
	Model string
	llm.Usage
}

// TokenSums returns the tokens since a time, which is rounded as StatsFilter's is, in the order of their names.
// unattributed are those that journal format 1 counted, which noted neither the payer nor the model.
func (s *Store) TokenSums(ctx context.Context, by Grouping, since time.Time) (sums []TokenSum, unattributed llm.Usage, err error) {
	type group struct{ caller, name, model string }
	var groups map[group]llm.Usage
	var all tally
	err = s.read(ctx, func(c *conn) error {
		groups, all = map[group]llm.Usage{}, tally{}
		return StatsFilter{Since: since}.cover(func(span Span, from, to int64) error {
			var key group
			var used llm.Usage
			err := c.each(`SELECT caller, name, model, requests, input, cached, cache_write, output FROM token_sums
				WHERE kind = ? AND span = ? AND start >= ? AND start < ?`, []any{string(by), int64(span), from, to},
				[]any{
					&key.caller, &key.name, &key.model,
					&used.ModelCalls, &used.InputTokens, &used.CachedTokens, &used.CacheWriteTokens, &used.OutputTokens,
				}, func() bool {
					sum := groups[key]
					sum.Add(used)
					groups[key] = sum
					return true
				})
			if err != nil {
				return err
			}
			return StatsFilter{}.scan(c, span, from, to, func(_ tallyKey, stored []byte) error { return all.merge(stored) })
		})
	})
	if err != nil || all.counters == nil {
		return nil, llm.Usage{}, err
	}
	input, output := int(all.counters[nInputTokens]), int(all.counters[nOutputTokens])
	inOrder := func(a, b group) int {
		return cmp.Or(cmp.Compare(a.caller, b.caller), cmp.Compare(a.name, b.name), cmp.Compare(a.model, b.model))
	}
	for _, key := range slices.SortedFunc(maps.Keys(groups), inOrder) {
		sum := TokenSum{Payer: llm.Payer{Caller: key.caller, User: key.name}, Model: key.model, Usage: groups[key]}
		if by == ByAgent {
			sum.Payer = llm.Payer{Agent: key.name}
		}
		sums, input, output = append(sums, sum), input-sum.InputTokens, output-sum.OutputTokens
	}
	return sums, llm.Usage{InputTokens: max(input, 0), OutputTokens: max(output, 0)}, nil
}

// AgentsLastUsed returns, by an agent card's id, when it last held a conversation or asked a model. Once its conversations
// are gone, that is known only to the hour or the day.
func (s *Store) AgentsLastUsed(ctx context.Context) (lastUsed map[string]time.Time, err error) {
	err = s.read(ctx, func(c *conn) error {
		lastUsed = map[string]time.Time{}
		var id string
		var nanos int64
		return c.each(`SELECT agent, max(changed) FROM conversations WHERE records > 0 AND agent <> '' GROUP BY agent
			UNION ALL SELECT name, max(start) * 1000000000 FROM token_sums WHERE kind = ? AND span > 0 GROUP BY name`,
			[]any{string(ByAgent)}, []any{&id, &nanos}, func() bool {
				if at := fromNanos(nanos); at.After(lastUsed[id]) {
					lastUsed[id] = at
				}
				return true
			})
	})
	return lastUsed, err
}
