package store

import (
	"fmt"
	"math/big"
	"testing"
	"testing/synctest"
	"time"
)

// alone is a card in a catalog that has no other.
func alone(guard, card string) *Writer {
	named := []string{card}
	return &Writer{Guard: guard, Card: card, Named: named, Catalog: func() map[string][]string { return map[string][]string{card: named} }}
}

func TestReplicasThatKnowACardByDifferentIDsStayExact(t *testing.T) {
	ctx, dir := t.Context(), newDir(t)
	replicas := [2]*Store{open(t, dir), open(t, dir)}
	// In the first round the histories begin, and in the others they are linked already.
	for round := range 3 {
		key := fmt.Sprint("round ", round)
		equal(t, race(replicas, func(s *Store, name string) bool {
			return must(s.Claim(ctx, OnceKey{Skill: name, Key: key, By: alone("once_per", name)}, name, time.Hour)) == ""
		}), 1)
		equal(t, race(replicas, func(s *Store, name string) bool {
			return must(s.TakeQuota(ctx, QuotaUse{
				Skill: name, Per: key, Owner: name, Amount: big.NewRat(1, 1), Max: big.NewRat(3, 1), Within: time.Hour, By: alone("quota", name),
			})) == nil
		}), 3)
	}
}

func TestAHistoryIsGuessedOnlyWhereAndWhileItHasRecords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, ctx, send := open(t, newDir(t)), t.Context(), alone("once_per", "send")
		must(s.Claim(ctx, OnceKey{Environment: "live", Skill: "pay", Key: "A", By: alone("once_per", "pay")}, "first", time.Hour))
		equal(t, must(s.GuessedHistories(ctx, send, "live", "send")), []string{"pay"})
		equal(t, must(s.Holder(ctx, OnceKey{Environment: "live", Skill: "send", Key: "A", By: send}, "second")), "first")
		equal(t, len(must(s.GuessedHistories(ctx, send, "test", "send"))), 0)
		equal(t, len(must(s.GuessedHistories(ctx, alone("quota", "send"), "live", "send"))), 0)
		time.Sleep(2 * time.Hour)
		equal(t, len(must(s.GuessedHistories(ctx, send, "live", "send"))), 0)
	})
}
