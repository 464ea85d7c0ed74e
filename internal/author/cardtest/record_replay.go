package cardtest

import (
	"context"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/model/selector"
)

// CutToReplay drops a recorded test's turns from the first that does not replay as it happened, as when one read gave two results
// in one run. It returns how many are left, and how the first of the others failed. The error is that of ctx.
func CutToReplay(ctx context.Context, snapshot *catalog.Snapshot, card *dag.Skill, recorded *skill.Node) (left int, why string, _ error) {
	turns := recorded.Get("turns")
	for len(turns.Items) > 0 {
		r := &reader{snapshot: snapshot, card: card}
		t := &trial{test: r.test(recorded), snapshot: snapshot, card: card}
		t.found = r.Found
		failures := t.outcome(selector.WordsOnly(ctx)).Failures
		if len(failures) == 0 || ctx.Err() != nil {
			break
		}
		// A test that cannot be read has taken no turn, so the one at fault is found by dropping the last each time.
		left = len(turns.Items) - 1
		if !t.found.HasErrors() {
			left = t.passedTurns
		}
		turns.Items, why = turns.Items[:left], failures[0].Message
	}
	return len(turns.Items), why, ctx.Err()
}
