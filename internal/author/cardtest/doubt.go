package cardtest

import (
	"fmt"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
)

// noteDoubt notes a stand-in that refuses a write with a code which, from a real service, would leave the write in doubt.
// A card that has a `refused` check with that code does make such refusals.
func (t *trial) noteDoubt(callee *dag.Skill, failure *skill.Error) {
	if failure == nil || !callee.Writes || failure.Code != skill.Unavailable && failure.Code != skill.Timeout {
		return
	}
	note := fmt.Sprintf("the stand-in for %s fails with %s, which was taken as a refusal; a real write that gets no clear answer "+
		"is in doubt, so the run waits and nothing is undone; to test that, give the code %s", callee.ID, failure.Code, skill.OutcomeUnknown)
	refuses := func(check *skill.Check) bool { return check.Refused && check.Code == failure.Code }
	if !slices.ContainsFunc(callee.Checks, refuses) && !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
}
