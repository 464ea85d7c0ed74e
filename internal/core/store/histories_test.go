package store

import (
	"testing"
	"time"
)

func TestAHistoryLastsAsLongAsItsRecords(t *testing.T) {
	s, ctx := open(t, newDir(t)), t.Context()
	pay := History{Environment: "live", Guard: "once_per", Skill: "pay", Shape: "a"}
	check(t, s.NoteHistory(ctx, pay, time.Hour))
	check(t, s.NoteHistory(ctx, History{Environment: "live", Guard: "quota", Skill: "expired"}, 0))
	must(s.Claim(ctx, OnceKey{Environment: "live", Skill: "pay", Key: "A"}, "run", time.Hour))
	equal(t, must(s.Histories(ctx, "live")), []History{pay})
	equal(t, len(must(s.Histories(ctx, "test"))), 0)
	equal(t, must(s.HistoryIsNoted(ctx, pay, time.Hour)), true)
	equal(t, must(s.HistoryIsNoted(ctx, pay, 2*time.Hour)), false)

	// A shorter window does not shorten the note, since the earlier records keep theirs.
	pay.Shape = "b"
	equal(t, must(s.HistoryIsNoted(ctx, pay, time.Minute)), false)
	check(t, s.NoteHistory(ctx, pay, time.Minute))
	equal(t, must(s.HistoryIsNoted(ctx, pay, time.Hour)), true)
}
