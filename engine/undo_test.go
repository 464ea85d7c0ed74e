package engine

import (
	"testing"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

const undoCards = `
-- charge --
effect: write
undo: {skill: refund, with: '${{ input }}'}
-- refund --
effect: write
-- lock --
effect: write
undo: unlock
-- unlock --
effect: write
undo: lock
-- book --
effect: write
undo: cancel
-- cancel --
handler: {workflow: {steps: [unlock]}}
-- rent --
effect: write
undo: close
-- close --
handler: {workflow: {steps: [refund]}}
`

func TestAnUndoThatTheRunHasMadeItselfIsNotSent(t *testing.T) {
	for steps, sent := range map[string][]string{
		"charge, refund":                         nil,
		"rent, close":                            nil,
		"charge, close":                          nil,
		"refund, charge":                         {"refund"},
		"{skill: charge, with: {n: 1}}, refund":  {`refund {"n":1}`},
		"charge, {id: b, skill: charge}, refund": {"refund"},
		"rent, charge, close":                    {"refund"},
		"lock, unlock":                           {"lock", "unlock"},
		"book, cancel":                           {"lock", "unlock"},
	} {
		t.Run(steps, func(t *testing.T) {
			w := journalledWorld(t, undoCards)
			o := w.exec("{mode: sequential, steps: [" + steps + "]}").is(dag.Succeeded)
			w.called = nil
			o = o.answer(Answer{Action: Undo}).is(dag.Cancelled)
			w.expectCalls(sent...)
			if sent == nil {
				expect(t, "the writes that remain", len(o.WritesNotUndone), 0)
			}
			o.resume()
			w.expectCalls()
		})
	}
}

func TestAFailureUndoesOnlyWhatTheRunHasNotReversed(t *testing.T) {
	w := journalledWorld(t, undoCards)
	w.script("unlock", errBad, "{}")
	o := w.exec("{mode: sequential, on_failure: undo, steps: [lock, charge, refund, unlock]}").is(dag.Failed)
	w.expectCalls("lock", "charge", "refund", "unlock", "unlock")
	expect(t, "the writes that remain", len(o.WritesNotUndone), 0)
	shown := outcome{w, &o.shown().Result}
	expect(t, "whether the charge is undone", shown.step("charge").Undone, true)
	expect(t, "why its undo was skipped", shown.step("charge/~undo").Reason, "the step refund has already made this call")
}

func TestARefundThatWentThroughIsNotSentAgainAfterItsCheckFails(t *testing.T) {
	w := journalledWorld(t, undoCards)
	w.edit("-- refund --\neffect: write\nchecks: [{if: output.receipt == null, fail: no receipt}]\n")
	w.exec("{mode: sequential, on_failure: undo, steps: [charge, refund]}").is(dag.Failed)
	w.expectCalls("charge", "refund")
}

func TestAStoredUndoThatRepeatedACallIsReplayedAsItWent(t *testing.T) {
	onlyLocally(t)
	w := journalledWorld(t, undoCards)
	o := w.exec("{mode: sequential, steps: [charge, refund]}")
	log, err := w.Store.Take(t.Context(), o.RunID)
	w.must(err)
	for _, rec := range []record{
		{Kind: resumed, Resume: &resumption{}},
		{Kind: reversed, Answer: &Answer{Action: Undo}},
		{
			Kind: intended, Path: "charge/~undo", Intent: &intent{Number: 1, Digest: writeDigest("refund", map[string]any{})},
			Step: &skill.StepResult{ID: "charge/~undo", Skill: "refund", Status: string(dag.Running)},
		},
	} {
		log.Append([]byte(value.JSON(rec)))
	}
	w.must(log.Finish(t.Context(), string(dag.Running), false))
	o = o.resume().is(dag.Waiting)
	o = o.answer(o.Waiting[0].Reply(Happened)).is(dag.Cancelled)
	expect(t, "the writes that remain", value.JSON(o.WritesNotUndone), `["refund"]`)
	w.expectCalls("charge", "refund")
}
