package store

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"skillrun/engine/llm"
)

func TestABudgetLiftsAndAReservationLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s, ana := t.Context(), open(t, newDir(t)), llm.Payer{Caller: "web", User: "ana"}
		threeDays := func(now time.Time) (start, end time.Time) {
			return now.Truncate(3 * day), now.Truncate(3 * day).Add(3 * day)
		}
		budgets := []Budget{{Of: ByUser, Tokens: 100, Period: threeDays}}
		_, lifts := threeDays(time.Now())
		time.Sleep(time.Until(lifts))
		spend := func(tokens int) {
			reservation := must(s.ReserveTokens(ctx, ana, 500, budgets))
			check(t, s.CountTokens(ctx, Tokens{Payer: ana, Usage: llm.Usage{InputTokens: tokens}, Reservation: reservation}))
		}

		// A request that failed gives its reservation back, and that of a process which died lapses.
		spend(0)
		must(s.ReserveTokens(ctx, ana, 500, budgets))
		wantErr(t, errOf(s.ReserveTokens(ctx, ana, 1, budgets)), ErrReserved)
		must(s.ReserveTokens(ctx, llm.Payer{Caller: "web", User: "bo"}, 1, budgets))
		time.Sleep(reservationLife)

		spend(60)
		time.Sleep(2 * day)
		spend(40)
		spent, isSpent := errors.AsType[*BudgetError](errOf(s.ReserveTokens(ctx, ana, 0, budgets)))
		equal(t, isSpent, true)
		equal(t, spent.Wait, day-reservationLife)
		time.Sleep(spent.Wait)
		spend(7)

		// Old sums by hour and by day are pruned, and the totals stay.
		time.Sleep(keepDays + day)
		must(s.Prune(ctx, 0))
		equal(t, rows(t, s, "token_sums WHERE span > 0")+rows(t, s, "token_reservations"), 0)
		sums, _, err := s.TokenSums(ctx, ByUser, time.Time{})
		equal(t, must(sums, err), []TokenSum{{Payer: ana, Usage: llm.Usage{ModelCalls: 3, InputTokens: 107}}})
	})
}

func TestTheTokensOfFormat1AreUnattributed(t *testing.T) {
	ctx, s := t.Context(), open(t, fromFixture(t, 1))
	used := llm.Usage{ModelCalls: 1, InputTokens: 50, CachedTokens: 20, CacheWriteTokens: 10, OutputTokens: 6}
	check(t, s.CountTokens(ctx, Tokens{Skill: "pay", Version: "1.0.0", Model: "a/b", Payer: llm.Payer{Agent: "clerk"}, Usage: used}))
	sums, unattributed, err := s.TokenSums(ctx, ByAgent, time.Time{})
	equal(t, must(sums, err), []TokenSum{{Payer: llm.Payer{Agent: "clerk"}, Model: "a/b", Usage: used}})
	equal(t, unattributed, llm.Usage{InputTokens: 3, OutputTokens: 4})
}

func TestAnAgentThatHasNoConversationLeftIsKnownByItsTokens(t *testing.T) {
	ctx, s := t.Context(), open(t, newDir(t))
	hour := time.Now().Truncate(time.Hour)
	check(t, s.CountTokens(ctx, Tokens{Payer: llm.Payer{Agent: "clerk"}, Usage: llm.Usage{InputTokens: 1}}))
	lastUsed := must(s.AgentsLastUsed(ctx))["clerk"]
	equal(t, lastUsed.Before(hour) || lastUsed.After(time.Now()), false)
}
