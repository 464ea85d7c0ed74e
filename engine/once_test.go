package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

const (
	claimInput = "input: {properties: {id: {type: string}, n: {type: number}}}\n"
	claimWrite = "effect: write\nonce_per: {key: '${{ input.id }}'}\n" + claimInput
	claimCards = "-- look --\n" + claimInput + "-- mail --\neffect: write\n" + claimInput +
		"-- pay --\nconfirm: Pay ${{ input.n }}?\nquota: {amount: '${{ input.n }}', max: 10000}\n" + claimWrite +
		"-- checked --\ndepends_on: look\nchecks: [{if: steps.look.n < 0, fail: too little}]\n" + claimWrite +
		"-- approved --\napproval: {if: input.n < 500}\n" + claimWrite +
		"-- outer --\nconcurrency: 2\nhandler: {workflow: {steps: [{skill: look, with: '${{ input }}'}, {skill: pay, with: '${{ steps.look }}'}]}}\n" + claimInput +
		"-- keyed --\nconcurrency: 2\nhandler: {workflow: {steps: [{skill: look, with: '${{ input }}'}, {skill: mail, with: '${{ steps.look }}'}]}}\n" + claimWrite
	threeClaims = "for_each: [{id: A, n: 100}, {id: A, n: 900}, {id: B, n: 7}], on_error: continue"
)

// claimOutcomes is a plan that gives the reason or the status of each of threeClaims.
func claimOutcomes(step string) string {
	return "steps: [{id: all, " + threeClaims + ", " + step + "}]\nresult: '${{ map(outcomes.all, .error?.reason ?? .status) }}'"
}

func callOf(name string) string { return "with: '${{ item }}', skill: " + name }

var claimSteps = map[string]string{
	"a plain write":                callOf("pay"),
	"a write with a dependency":    callOf("checked"),
	"a write inside a workflow":    callOf("outer"),
	"a workflow with once_per":     callOf("keyed"),
	"a write at the end of groups": "steps: [{" + callOf("look") + "}, {skill: pay, with: '${{ steps.look }}'}]",
}

func TestTheEarlierItemGetsTheKey(t *testing.T) {
	for name, step := range claimSteps {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, func(t *testing.T) {
				w := journalledWorld(t, claimCards)
				w.on("look", func(_ context.Context, call *skill.Call) (skill.Response, error) {
					if value.Text(call.Input["n"]) == "100" {
						time.Sleep(time.Second)
					}
					return skill.Response{Body: call.Input}, nil
				})
				const want = `["succeeded","once_per","succeeded"]`
				preview := w.job(claimOutcomes(step))
				preview.Preview = true
				w.do(preview).warns("all[1]: refused by once_per").warns("comes first")
				w.exec(claimOutcomes(step)).gives(want)
			})
		})
	}
}

func TestALaterItemGetsTheKeyThatAnEarlierOneFrees(t *testing.T) {
	w := journalledWorld(t, claimCards)
	w.on("pay", func(_ context.Context, call *skill.Call) (skill.Response, error) {
		if value.Text(call.Input["n"]) == "100" {
			return skill.Response{}, errBad
		}
		return skill.Response{}, nil
	})
	w.exec(claimOutcomes(callOf("pay"))).gives(`["failed","succeeded","succeeded"]`)
}

func TestAnItemThatWaitsForApprovalKeepsItsTurn(t *testing.T) {
	const plan = "steps: [{id: all, for_each: [{id: A, n: 100}, {id: A, n: 900}, {id: B, n: 800}], on_error: continue, skill: approved, with: '${{ item }}'}]"
	for action, paid := range map[Action]string{Approve: `{"id":"A","n":100}`, Deny: `{"id":"A","n":900}`} {
		w := journalledWorld(t, claimCards)
		o := w.exec(plan).waitsFor("approval all[0]").resume().waitsFor("approval all[0]")
		w.expectCalls(`approved {"id":"B","n":800}`)
		o.answer(o.Waiting[0].Reply(action)).is(dag.Succeeded)
		w.expectCalls("approved " + paid)
	}
}

func TestNobodyIsAskedToApproveWhatOncePerWillRefuse(t *testing.T) {
	const body = "handler: {workflow: {steps: [{skill: signed, with: '${{ input }}'}]}}\n"
	w := journalledWorld(t, claimCards+"-- signed --\neffect: write\napproval: {if: input.n < 500}\n"+claimInput+
		"-- around --\n"+body+claimWrite+
		"-- monthly --\neffect: write\napproval: {if: input.n < 500}\nonce_per: {key: '${{ input.id }}', within: 30d}\n"+claimInput)
	call := func(card, id, n string) outcome {
		return w.exec("steps: [{id: it, skill: " + card + ", with: {id: " + id + ", n: " + n + "}}]")
	}
	for _, card := range []string{"approved", "around"} {
		call(card, "A", "900").is(dag.Succeeded)
		call(card, "A", "1").fails(skill.CheckFailed, "only once").resume().fails(skill.CheckFailed, "only once")
	}

	// A key that may expire, or whose holder may free it, is no certain refusal.
	call("monthly", "A", "900").is(dag.Succeeded)
	call("monthly", "A", "1").waitsFor("approval it")
	w.script("approved", skill.Errorf(skill.OutcomeUnknown, "no answer"))
	call("approved", "B", "900").waitsFor("outcome it")
	call("approved", "B", "1").waitsFor("approval it")
}

func TestAnApprovalOutlastsTheLookUpOfItsKey(t *testing.T) {
	const card = "-- lend --\neffect: write\napproval: {if: input.n < 500}\n" + claimInput
	w := journalledWorld(t, card)
	w.on("lend", func(context.Context, *skill.Call) (skill.Response, error) { return skill.Response{}, errBad })
	refused := func(id string) outcome {
		o := w.exec("steps: [{skill: lend, with: {id: " + id + ", n: 1}}]").waitsFor("approval lend")
		return o.answer(o.Waiting[0].Reply(Approve)).is(dag.Failed)
	}
	beforeTheKey := refused("A")
	w.edit(card + "once_per: {key: '${{ input.id }}'}\n")
	withTheKey := refused("B")
	w.on("lend", func(context.Context, *skill.Call) (skill.Response, error) { return skill.Response{}, nil })
	withTheKey.resume().is(dag.Succeeded)
	beforeTheKey.resumeWith(Resumption{Latest: true}).is(dag.Succeeded)
}

func TestAPreviewAppliesOncePer(t *testing.T) {
	w := journalledWorld(t, claimCards)
	preview := func(plan string) outcome {
		job := w.job(plan)
		job.Preview = true
		return w.do(job)
	}
	totals := func(plan string) string { return value.JSON(preview(plan).is(dag.Succeeded).Preview.Totals) }
	batch := claimOutcomes(callOf("pay"))
	for range 2 {
		expect(t, "the totals", totals(batch), `[{"skill":"pay","count":2,"sums":{"n":107}}]`)
	}
	paid := w.exec(batch)
	expect(t, "the totals", totals(batch), `[]`)
	preview("steps: [{skill: pay, with: {id: A, n: 1}}]").fails(skill.CheckFailed, "already was, in run "+paid.RunID)
	w.expectCallsInAnyOrder(`pay {"id":"A","n":100}`, `pay {"id":"B","n":7}`)

	// A write that may not happen keeps no key from a later one.
	maybe := "steps: [{skill: mail, with: {n: 1}}, {id: a, skill: pay, if: steps.mail.n > 1, with: {id: C, n: 1}}, " +
		"{id: b, skill: pay, after: a, with: {id: C, n: 2}}]"
	expect(t, "the writes", len(preview(maybe).is(dag.Succeeded).Preview.Writes), 3)
}

func TestAKeyMayExpireWhileAPreviewedPlanWaits(t *testing.T) {
	w := journalledWorld(t, "-- ping --\neffect: write\nonce_per: {key: all, within: 1h}")
	job := w.job("mode: sequential\nsteps: [ping, {id: pause, wait: {for: 2h}}, {id: again, skill: ping}]")
	job.Preview = true
	expect(t, "the writes", len(w.do(job).is(dag.Succeeded).Preview.Writes), 2)
}

func TestAConfirmationLeavesOutWhatOncePerRefuses(t *testing.T) {
	d := deskIn(journalledWorld(t, claimCards))
	batch := claimOutcomes(callOf("pay"))
	d.propose(batch).asks("Pay 100?", "Pay 7?").resume().asks("Pay 100?", "Pay 7?").yes().gives(`["succeeded","once_per","succeeded"]`)
	d.expectWrites(`pay {"id":"A","n":100}`, `pay {"id":"B","n":7}`)
	d.propose(batch).gives(`["once_per","once_per","once_per"]`)
	d.propose("steps: [{skill: pay, with: {id: A, n: 1}}]").fails(skill.CheckFailed, "only once").resume().is(dag.Failed)

	// The question stands when another run takes its key, and the write is then refused.
	const one = "steps: [{skill: pay, with: {id: C, n: 1}}]"
	asked := d.propose(one).asks("Pay 1?")
	d.exec(one).is(dag.Succeeded)
	asked.yes().fails(skill.CheckFailed, "only once")
	d.expectWrites(`pay {"id":"C","n":1}`)
}

func TestAnOutcomeSaysWhichLimitRefusedAWrite(t *testing.T) {
	w := journalledWorld(t, claimCards)
	o := w.exec("mode: sequential\nsteps:\n" +
		"- {id: a, for_each: [{id: A, n: 1}, {id: A, n: 1}, {id: B, n: 10000}], on_error: continue, " + callOf("pay") + "}\n" +
		"- {id: b, for_each: [{id: A, n: -1}], on_error: continue, " + callOf("checked") + "}\n" +
		`result: '${{ map(concat(outcomes.a, outcomes.b), (.error?.code ?? "") + " " + (.error?.reason ?? "")) }}'`)
	o.gives(`[" ","check_failed once_per","check_failed quota","check_failed "]`)
	isRepeat := func(step skill.StepResult) bool {
		return strings.HasPrefix(step.ID, "a[1]") && step.Error.Reason == skill.OncePerReason
	}
	expect(t, "the reason in the journal", slices.ContainsFunc(o.shown().Steps, isRepeat), true)
}

func TestTheTotalsOfABatchInsideACardAreHiddenWithIt(t *testing.T) {
	w := journalledWorld(t, claimCards+"-- pay_all --\nhandler: {workflow: {steps: [{id: inner, "+threeClaims+", "+callOf("pay")+"}]}}\n")
	report := w.exec("mode: sequential\nsteps: [pay_all, {id: outer, " + threeClaims + ", " + callOf("pay") + "}]").shown()
	outer := BatchTotals{Step: "outer", Duplicates: 3, Changed: 1}
	inner := BatchTotals{Step: "pay_all/inner", Succeeded: 2, Duplicates: 1, Changed: 1, InCard: true}
	expect(t, "the totals", value.JSON(report.Batches), value.JSON([]BatchTotals{inner, outer}))
	report.HideInsides(func(Prompt) bool { return false })
	expect(t, "those that an outsider sees", value.JSON(report.Batches), value.JSON([]BatchTotals{outer}))
}

func TestARefusalSaysThatTheInputDiffers(t *testing.T) {
	for name, step := range claimSteps {
		t.Run(name, func(t *testing.T) {
			w := journalledWorld(t, claimCards)
			w.on("look", func(_ context.Context, call *skill.Call) (skill.Response, error) {
				return skill.Response{Body: call.Input}, nil
			})
			const differs = "(this call's input differs from the earlier call's in n)"
			w.exec(claimOutcomes(step)).warns(differs)
			again := w.exec(claimOutcomes(step)).warns(differs)
			expect(t, "the refusals that say so", strings.Count(strings.Join(again.Warnings, ""), differs), 1)
		})
	}
}

func TestOnlyItsOwnCallerLearnsThatAnInputDiffers(t *testing.T) {
	w := journalledWorld(t, claimCards)
	pay := func(caller, user, amount string) outcome {
		job := w.job("steps: [{skill: pay, with: {id: A, n: " + amount + "}}]")
		job.Caller = skill.Caller{Name: caller, ID: user}
		return w.do(job)
	}
	pay("shop", "ada", "1").is(dag.Succeeded)
	pay("shop", "ada", "2").fails(skill.CheckFailed, "differs from the earlier call's)")
	pay(skill.Local, skill.Local, "2").fails(skill.CheckFailed, "differs from the earlier call's in n)")
	for _, other := range []outcome{pay("shop", "bob", "2"), pay("desk", "ada", "2")} {
		expect(t, "the end of "+other.Error.Message, strings.HasSuffix(other.Error.Message, "do not try again"), true)
	}
}

func TestTheEarlierValueIsNotCopiedIntoTheRefusedRun(t *testing.T) {
	w := journalledWorld(t, claimCards)
	first := w.exec("steps: [{skill: pay, with: {id: A, n: 0.123456789}}]").is(dag.Succeeded)
	refused := w.exec("steps: [{skill: pay, with: {id: A, n: 2}}]").fails(skill.CheckFailed, "differs")
	changes, err := w.InputChanges(t.Context(), refused.RunID)
	expect(t, "the error", err, nil)
	expect(t, "the changes", value.JSON(changes), `[{"Step":"pay","Row":"","EarlierRun":"`+first.RunID+
		`","EarlierStep":"pay","Fields":[{"Name":"n","Earlier":0.123456789,"Now":2}]}]`)
	journal, err := w.read(t.Context(), refused.RunID)
	expect(t, "the error", err, nil)
	expect(t, "that the run holds the value", strings.Contains(value.JSON([]any{refused.Result, journal.records}), "0.123456789"), false)
}

func TestACallerIsToldWhyAWorkflowsOwnGuardRefused(t *testing.T) {
	const body = "handler: {workflow: {steps: [mail]}}\n" + claimInput
	w := journalledWorld(t, "-- mail --\neffect: write\n"+
		"-- worded --\nonce_per: {key: '${{ input.id }}', message: That number is used.}\n"+body+
		"-- plain --\nonce_per: {key: '${{ input.id }}', history: plain}\n"+body+
		"-- capped --\nquota: {max: 1}\n"+body+
		"-- inner --\nonce_per: {key: '${{ input.id }}', message: That number is used.}\n"+body+
		"-- around --\nhandler: {workflow: {steps: [{skill: inner, with: '${{ input }}'}]}}\n"+claimInput)
	const differs = " (this call's input differs from the earlier call's)"
	for _, c := range []struct{ card, owners, callers string }{
		{"worded", "worded: That number is used." + differs, ""},
		{"plain", `plain: plain may be called only once for "A", and it already was; do not try again` + differs, ""},
		{"capped", "capped: capped would go over its quota; do not try again", ""},
		{"around", "around/inner: That number is used." + differs, "around: That number is used." + differs},
	} {
		call := func(amount string) outcome {
			job := w.job("steps: [{skill: " + c.card + ", with: {id: A, n: " + amount + "}}]")
			job.Caller = skill.Caller{Name: "shop"}
			return w.do(job)
		}
		call("1").is(dag.Succeeded)
		refused := call("2").is(dag.Failed)
		expect(t, "the owner's error", refused.Error.Message, c.owners)
		expect(t, "the caller's error", refused.Outside.Error.Message, cmp.Or(c.callers, c.owners))
	}
}
