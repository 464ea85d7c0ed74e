package engine

import (
	"context"
	"strings"
	"testing"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

const insidesCatalog = `
-- read_account --
effect: read
allowed_callers: ['skill:*']
input: {properties: {id: {type: string}}}
checks:
  - {if: input.id == "closed", fail: this account is closed}
  - {if: input.id == "frozen", fail: 'the account of ${{ output.owner }} is frozen'}
  - {if: input.id == "late", warn: '${{ output.owner }} is late'}
handler: {value: {owner: Grace}}
-- get_balance --
cache: 1h
input: {properties: {id: {type: string}}}
checks: [{if: input.id == "late", warn: the balance may be old}]
handler: {workflow: {steps: [{skill: read_account, with: '${{ input }}'}]}}
result: 5
`

// outsiderView returns the ids of the steps that a caller sees in the result, and in the report, with all that each says.
func outsiderView(t *testing.T, w *world, plan string) (steps, said string) {
	job := w.job(plan)
	job.HideInsides = true
	run := w.do(job)
	report := run.shown()
	nobody := func(Prompt) bool { return false }
	run.HideInsides(nobody)
	report.HideInsides(nobody)
	expect(t, "the report's account", value.JSON([]any{report.Error, report.Warnings}), value.JSON([]any{run.Error, run.Warnings}))
	var ids []string
	for _, step := range report.Steps {
		ids = append(ids, step.ID)
	}
	return strings.Join(ids, " "), value.JSON(run.Result) + value.JSON(report)
}

func TestACallerGetsNoInsides(t *testing.T) {
	w := journalledWorld(t, insidesCatalog)
	for _, c := range []struct{ id, says string }{
		{"closed", "this account is closed"},
		{"frozen", "a step inside get_balance failed (check_failed)"},
		{"late", "the balance may be old"},
		// The second time it comes from the cache.
		{"late", "the balance may be old"},
	} {
		steps, said := outsiderView(t, w, "steps: [{id: g, steps: [{id: b, skill: get_balance, with: {id: "+c.id+"}}]}]")
		if steps != "g/b" || !strings.Contains(said, c.says) || strings.Contains(said, "Grace") || strings.Contains(said, "read_account") {
			t.Errorf("%s: the steps are %q in %s", c.id, steps, said)
		}
	}
	_, said := outsiderView(t, w, "steps: [{id: b, skill: get_balance, with: {id: frozen}, on_error: continue}, "+
		"{id: v, value: '${{ outcomes.b }}'}]")
	if strings.Contains(said, "Grace") {
		t.Errorf("outcomes told %s", said)
	}
	w.exec("steps: [{skill: get_balance, with: {id: frozen}}]").is(dag.Failed).fails(skill.CheckFailed, "Grace")
}

func TestAModelGetsWordsThatItCanRepeatToACustomer(t *testing.T) {
	w := journalledWorld(t, insidesCatalog)
	job := w.job("steps: [{id: b, skill: get_balance, with: {id: frozen}}]")
	job.HideInsides, job.Planning = true, &Planning{PlannedBy: "model"}
	run := w.do(job)
	run.HideInsides(func(Prompt) bool { return false })
	expect(t, "the step's error", run.Steps[0].Error.Message, "this is not possible in this case")
	expect(t, "the run's error", run.Error.Message, "b: this is not possible in this case")
	expect(t, "the code", run.Error.Code, skill.CheckFailed)
}

func TestANestedStepOfFormat1CountsAsInside(t *testing.T) {
	for path, want := range map[string]bool{"a": true, "a[2]": true, "~round2/a": true, "a/b": false, "~round2/a[0]/~undo/b": false} {
		rec := record{Step: &skill.StepResult{ID: path}}
		rec.restoreOutside()
		_, visible := OuterStep(*rec.Step)
		expect(t, path+" is visible", visible, want)
	}
}

func TestACallerIsToldWhatBecameOfACardsWrites(t *testing.T) {
	for workflow, want := range map[string]string{
		"steps: [hold, fail]":                         "a write had already been made, or may have been",
		"on_failure: undo, steps: [hold, fail]":       "the writes that it had made were undone",
		"on_failure: undo, steps: [hold, mail, fail]": "some of the writes that it had made were undone, but not all",
	} {
		w := journalledWorld(t, "-- hold --\neffect: write\nundo: {skill: release}\n-- release --\neffect: write\n-- mail --\neffect: write\n"+
			"-- fail --\neffect: write\n-- rent --\nhandler: {workflow: {mode: sequential, "+workflow+"}}\n")
		w.script("fail", errBad)
		_, said := outsiderView(t, w, "steps: [rent]")
		// The result and the report each have it in the run's error and in the step's.
		expect(t, "with "+workflow+", the mentions in "+said, strings.Count(said, want), 4)
	}
}

func TestAJournalThatFailsDuringAnUndoGivesAwayNoInnerStep(t *testing.T) {
	onlyLocally(t)
	w := journalledWorld(t, "-- hold --\neffect: write\nundo: {skill: release}\n-- release --\neffect: write\n-- fail --\neffect: write\n"+
		"-- rent --\nhandler: {workflow: {mode: sequential, steps: [{id: hold_car, skill: hold}, {id: hold_seat, skill: hold}]}}\n")
	w.script("fail", errBad)
	w.on("release", func(context.Context, *skill.Call) (skill.Response, error) { return skill.Response{}, w.Store.Close() })
	job := w.job("{mode: sequential, on_failure: undo, steps: [rent, fail]}")
	job.HideInsides = true
	run := w.do(job).fails(skill.Unavailable, "hold_car")
	run.HideInsides(func(Prompt) bool { return false })
	if message := run.Error.Message; strings.Contains(message, "hold_") || !strings.HasSuffix(message, "rent") {
		t.Errorf("the caller is told %q", message)
	}
}
