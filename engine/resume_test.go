package engine

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

const sagaCards = `
-- read --
retry: 1
-- pay --
effect: write
undo: {skill: refund, with: {n: '${{ output.n }}'}}
-- refund --
effect: write
undo: pay
-- mail --
effect: write
`

func TestResumeNeverRepeatsAFinishedStep(t *testing.T) {
	w := journalledWorld(t, sagaCards)
	w.script("read", errDown, "12345678901234567890123")
	o := w.exec("steps: [{skill: pay, with: {n: 1}}, {skill: read, after: pay}, {skill: mail, with: {n: '${{ steps.read }}'}}]").
		fails(skill.Unavailable, "down")
	w.expectCalls(`pay {"n":1}`, "read")
	o.resume().gives(`{"n":12345678901234567890123}`).resume().gives(`{"n":12345678901234567890123}`)
	w.expectCalls("read", `mail {"n":12345678901234567890123}`)
	expect(t, "the attempts shown", len(o.shown().Attempts), 4)
}

func TestResumeKeepsAFailureThatTheRunWentPast(t *testing.T) {
	w := journalledWorld(t, sagaCards)
	w.script("read", errDown, "1")
	w.script("mail", errBad, "2")
	w.exec("steps: [{skill: read, on_error: continue}, {skill: mail, after: read}]\nresult: ${{ [steps.read, steps.mail] }}").
		is(dag.Failed).
		resume().
		gives("[null,2]")
}

func TestResumeKeepsItsCardsAndTime(t *testing.T) {
	w := journalledWorld(t, sagaCards+"-- skillrun --\nvars: {v: old}\n-- word --\nhandler: {value: 'old ${{ vars.v }}'}")
	w.script("read", errDown, errDown, "1")
	const plan = "steps: [{skill: pay, with: {n: 1}}, {skill: read, after: pay}, {skill: word, after: read}]\nresult: ${{ [steps.word, run.id] }}"
	first, second := w.exec(plan), w.exec(plan)
	w.edit("-- skillrun --\nvars: {v: new}\n-- word --\nhandler: {value: 'new ${{ vars.v }}'}")
	first.resume().gives(`["old old","` + first.RunID + `"]`)
	second.resumeWith(Resumption{Latest: true}).gives(`["new old","` + second.RunID + `"]`)
}

func TestLatestRefusesToLoseTrackOfAWrite(t *testing.T) {
	flow := func(id string) string {
		return "-- flow --\nhandler: {workflow: {mode: sequential, steps: [{id: " + id + ", skill: mail}, read]}}"
	}
	w := journalledWorld(t, sagaCards+flow("first"))
	w.script("read", errDown, "1")
	o := w.exec("steps: [flow]")
	w.edit(flow("renamed"))
	o.refuses(Resumption{Latest: true}, "already sent the write flow/first")
	expect(t, "the status", o.shown().Status, dag.Failed)
	o.resume().gives("1")
	w.expectCalls("mail", "read", "read")
}

func TestAWriteInDoubtHoldsEverythingUntilResolved(t *testing.T) {
	const plan = "on_failure: undo\nsteps: [{skill: pay, with: {n: 1}, on_error: continue}, {skill: mail, with: {n: '${{ steps.pay?.n }}'}}]"
	doubted := func(t *testing.T) (*world, outcome) {
		w := journalledWorld(t, sagaCards+"-- pay --\neffect: write\noutput: {properties: {n: {type: integer}}}")
		w.script("pay", errSilence, `{"n":2}`)
		o := w.exec(plan).waitsFor("outcome pay").resume().waitsFor("outcome pay")
		expect(
			t,
			"the step",
			o.step("pay").Status+" "+string(o.step("pay").Error.Code)+" "+value.JSON(o.step("pay").Input),
			`waiting outcome_unknown {"n":1}`,
		)
		w.expectCalls(`pay {"n":1}`)
		return w, o
	}
	t.Run("it happened", func(t *testing.T) {
		w, o := doubted(t)
		o.refuses(Resumption{Answer: &Answer{Action: Happened, Output: "text"}}, "does not fit pay")
		o.refuses(Resumption{Answer: &Answer{Action: Approve}}, "no question is waiting for that answer")
		o.answer(Answer{Action: Happened, Output: map[string]any{"n": value.Int(9)}}).gives(`{"n":9}`)
		w.expectCalls(`mail {"n":9}`)
	})
	t.Run("it did not", func(t *testing.T) {
		w, o := doubted(t)
		o.answer(Answer{Action: NotHappened}).gives(`{"n":2}`)
		w.expectCalls(`pay {"n":1}`, `mail {"n":2}`)
	})
	t.Run("cancelling does not pass it", func(t *testing.T) {
		_, o := doubted(t)
		o.answer(Answer{Action: Cancel}).waitsFor("outcome pay")
	})
}

func TestAWriteThatBrokeIsTriedAgainOnlyOnAPersonsWord(t *testing.T) {
	w := journalledWorld(t, sagaCards)
	w.script("mail", errBroke, "1")
	o := w.exec("steps: [mail]").is(dag.Failed).resume().fails(skill.HandlerFailed, "exit status 1")
	w.expectCalls("mail")
	o.answer(Answer{Action: NotHappened}).gives("1")
}

func TestResumeRepeatsAnIdempotentWriteInDoubt(t *testing.T) {
	w := journalledWorld(t, "-- pay --\neffect: write\nidempotent: 1h\nretry: 1")
	w.script("pay", errSilence, "1")
	w.exec("steps: [pay]").waitsFor("outcome pay").resume().gives("1")
}

const twoPayments = `
mode: sequential
steps:
  - {id: a, skill: pay, with: {n: 1}}
  - mail
  - {id: b, skill: pay, with: {n: 2}}
  - read
`

func TestAnotherProcessFindsAFailedRunAtOnce(t *testing.T) {
	onlyLocally(t)
	w, dir := newWorld(t, sagaCards), t.TempDir()
	w.Store = store.Open(dir)
	other := store.Open(dir)
	t.Cleanup(func() { w.must(errors.Join(other.Close(), w.Store.Close())) })
	w.script("read", errDown)
	for range 3 {
		stored, err := other.Read(t.Context(), w.exec("steps: [read]").is(dag.Failed).RunID)
		w.must(err)
		expect(t, "the status", stored.Status, store.Failed)
	}
}

func TestUndoGoesLastFirstAndOnce(t *testing.T) {
	w := journalledWorld(t, sagaCards)
	w.script("read", errDown, "1")
	o := w.exec(twoPayments+"on_failure: undo").fails(skill.Unavailable, "were undone: a, b; these writes have no undo, so they remain: mail")
	w.expectCalls(`pay {"n":1}`, "mail", `pay {"n":2}`, "read", `refund {"n":2}`, `refund {"n":1}`)
	expect(t, "undone in the journal", outcome{w, &o.shown().Result}.step("a").Undone, true)
	o.resume().is(dag.Failed).refuses(giving(Answer{Action: Undo}), "nothing can be reversed")
	w.expectCalls()
}

func TestAFailedUndoStopsTheRestAndCanOnlyGoOn(t *testing.T) {
	w := journalledWorld(t, sagaCards)
	w.script("read", errDown, "1")
	w.script("refund", errDown, "1")
	o := w.exec(twoPayments+"on_failure: undo").fails(skill.Unavailable, "b/~undo: the service is down")
	expect(t, "what stands", fmt.Sprint(o.WritesNotUndone), "[a mail b]")
	w.called = nil
	expect(t, "what stands", fmt.Sprint(o.resume().is(dag.Failed).WritesNotUndone), "[mail]")
	w.expectCalls(`refund {"n":2}`, `refund {"n":1}`)
}

func TestUndoOnRequest(t *testing.T) {
	w := journalledWorld(t, sagaCards)
	o := w.exec(twoPayments).is(dag.Succeeded)
	w.called = nil
	o.answer(Answer{Action: Undo}).is(dag.Cancelled).answer(Answer{Action: Undo}).resume().is(dag.Cancelled)
	w.expectCalls(`refund {"n":2}`, `refund {"n":1}`)
	w.exec("steps: [read]").refuses(Resumption{Answer: &Answer{Action: Undo}}, "nothing to undo")
}

func TestAFinishedWorkflowsUndoReplacesItsSteps(t *testing.T) {
	w := journalledWorld(t, sagaCards+`
-- trip --
handler: {workflow: {mode: sequential, steps: [{skill: pay, with: {n: 1}}, read]}}
undo: {skill: mail, with: {paid: '${{ steps.pay.n }}'}}
`)
	w.script("read", "1", errDown)
	w.exec("on_failure: undo\nsteps: [trip, {id: again, skill: trip, after: trip}]").is(dag.Failed)
	w.expectCalls(`pay {"n":1}`, "read", `pay {"n":1}`, "read", `refund {"n":1}`, `mail {"paid":1}`)
}

func TestUndoIncludesAWriteWhoseOutputWasBad(t *testing.T) {
	w := journalledWorld(t, sagaCards+"-- pay --\neffect: write\nundo: refund\nchecks: [{if: output.n == 1, fail: odd}]")
	w.exec("on_failure: undo\nsteps: [{skill: pay, with: {n: 1}}]").fails(skill.CheckFailed, "the write itself succeeded")
	w.expectCalls(`pay {"n":1}`, `refund {"n":1}`)
}

func TestUndoHasTimeOfItsOwn(t *testing.T) {
	w := journalledWorld(t, sagaCards+"-- read --\ntimeout: 1m")
	w.on("read", func(ctx context.Context, _ *skill.Call) (skill.Response, error) {
		<-ctx.Done()
		return skill.Response{}, ctx.Err()
	})
	job := w.job("on_failure: undo\nsteps: [{skill: pay, with: {n: 1}}, {skill: read, after: pay}]")
	job.Timeout = 500 * time.Millisecond
	o := w.do(job).fails(skill.Timeout, "the run did not finish")
	o.resume().is(dag.Failed)
	w.expectCalls(`pay {"n":1}`, "read", `refund {"n":1}`)
}

func TestALiveRunTakesMail(t *testing.T) {
	w := journalledWorld(t, sagaCards+"-- mail --\neffect: write\napproval: true")
	started, mailed := make(chan string, 1), make(chan struct{})
	w.on("read", func(ctx context.Context, _ *skill.Call) (skill.Response, error) {
		<-ctx.Done()
		return skill.Response{}, ctx.Err()
	})
	job := w.job("steps: [mail, read]")
	id := ""
	job.Started = func(runID string) { id = runID }
	job.Watch = func(step skill.StepResult) {
		switch step.Skill + " " + step.Status {
		case "read running":
			started <- id
		case "mail succeeded":
			close(mailed)
		}
	}
	done := make(chan *Result)
	go func() {
		result, _ := w.Run(t.Context(), job)
		done <- result
	}()
	o := outcome{w, &Result{RunID: <-started}}
	_, err := o.try(Resumption{})
	expect(t, "a second driver is refused", errors.Is(err, store.ErrHeld), true)
	o.answer(Answer{Action: Approve}).is(dag.Running)
	<-mailed
	o.answer(Answer{Action: Cancel})
	outcome{w, <-done}.is(dag.Cancelled)
	w.script("read", "1")
	o.resume().gives("1")
	w.expectCallsInAnyOrder("read", "mail", "read")
}

func TestAnIdempotencyKeyGivesTheSameRun(t *testing.T) {
	w := journalledWorld(t, sagaCards)
	job := w.job("steps: [{skill: pay, with: '${{ input }}'}]")
	job.IdempotencyKey, job.Input = "k", map[string]any{"n": 1}
	first := w.do(job)
	expect(t, "the run", w.do(job).gives(`{"n":1}`).RunID, first.RunID)
	w.expectCalls(`pay {"n":1}`)
	job.Input = map[string]any{"n": 2}
	_, err := w.Run(t.Context(), job)
	expect(t, "another input is refused", errors.Is(err, store.ErrKeyReused), true)
	job.Caller = skill.Caller{Name: skill.Local, ID: "ada"}
	w.do(job).gives(`{"n":2}`)
}

func TestNoWriteStartsUnrecorded(t *testing.T) {
	onlyLocally(t)
	w := journalledWorld(t, sagaCards)
	w.on("read", func(context.Context, *skill.Call) (skill.Response, error) { return skill.Response{}, w.Store.Close() })
	w.exec("steps: [read, {skill: mail, after: read, on_error: continue}]").fails(skill.Unavailable, "mail was not started")
	w.expectCalls("read")
}

func TestRehearsalCallsNothing(t *testing.T) {
	w := journalledWorld(t, sagaCards)
	w.script("read", "2")
	o := w.exec("steps: [read, {skill: mail, with: {n: '${{ steps.read }}'}}]")
	w.called = nil
	changes := func() (fields []string) {
		rehearsal, err := w.Rehearse(t.Context(), o.RunID, w.snapshot)
		w.must(err)
		for _, d := range rehearsal.Differences {
			fields = append(fields, fmt.Sprintf("%s %s %s→%s", d.Step, d.Field, value.JSON(d.Was), value.JSON(d.Now)))
		}
		return fields
	}
	expect(t, "the differences", fmt.Sprint(changes()), "[]")
	w.edit("-- read --\nresult: ${{ response.body * 10 }}")
	expect(t, "the differences", fmt.Sprint(changes()), `[read output 2→20 mail input {"n":2}→{"n":20}]`)
	w.expectCalls()
}
