package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

// refuse has a skill fail for some values of its argument n, and return its input otherwise.
func (w *world) refuse(id string, failures map[string]error) {
	w.on(id, func(_ context.Context, call *skill.Call) (skill.Response, error) {
		if err := failures[value.Text(call.Input["n"])]; err != nil {
			return skill.Response{}, err
		}
		return skill.Response{Body: call.Input}, nil
	})
}

func (o outcome) retry() outcome {
	o.w.Helper()
	return o.answer(Answer{Action: Retry})
}

const (
	payCards = "-- pay --\neffect: write\nconcurrency: 1\n-- mail --\neffect: write\nconcurrency: 1\n-- look --\n"
	payEach  = "{skill: pay, for_each: [1, 2, 3, 4], with: {n: '${{ item }}'}, "
	statuses = "\nresult: '${{ join(map(outcomes.pay, .status), \" \") }}'"
)

func TestOutcomesHoldEachItem(t *testing.T) {
	w := newWorld(t, payCards)
	w.refuse("pay", map[string]error{"2": errBad})
	w.exec("steps: [" + payEach + "if: item != 3, on_error: continue}]\n" +
		"result: '${{ map(outcomes.pay, [.index, .item, .status, .output?.n, .error?.code]) }}'").
		gives(`[[0,1,"succeeded",1,null],[1,2,"failed",null,"invalid_input"],[2,3,"skipped",null,null],[3,4,"succeeded",4,null]]`)
}

func TestNoWriteIsBasedOnAMaskedOutcome(t *testing.T) {
	w := newWorld(t, payCards)
	w.env["KEY"] = "s3cr3t-t0ken-value"
	w.edit("-- skillrun --\nsecrets: {KEY: {env: KEY}}")
	w.script("look", `{"url": "x?s3cr3t-t0ken-value", "id": 7}`)
	const first = "steps:\n- look\n- {id: each, for_each: '[steps.look]', value: '${{ item }}'}\n"
	for _, field := range []string{"item", "output"} {
		w.exec(first+"- {skill: pay, with: {n: '${{ outcomes.each[0]."+field+"?.url }}'}}").fails(skill.InvalidInput, "masking has changed")
		w.exec(first + "- {skill: pay, with: {n: '${{ outcomes.each[0]." + field + "?.id }}'}}").gives(`{"n":7}`)
	}
}

func TestMaxFailuresStopsABatch(t *testing.T) {
	for _, more := range []string{"", ", on_error: continue"} {
		w := journalledWorld(t, payCards)
		plan := "steps: [" + payEach + "max_failures: 1" + more + "}, {skill: mail, after: pay}]" + statuses
		w.refuse("pay", map[string]error{"2": errBad})
		w.exec(plan).gives(`"succeeded failed succeeded succeeded"`).warns("said no")
		w.called = nil

		w.refuse("pay", map[string]error{"2": errBad, "3": errBad})
		stopped := w.exec(plan).fails(skill.InvalidInput, "max_failures")
		w.expectCalls(`pay {"n":1}`, `pay {"n":2}`, `pay {"n":3}`)
		stopped.resume().fails(skill.InvalidInput, "runs retry")
		w.expectCalls()

		w.refuse("pay", nil)
		stopped.retry().gives(`"succeeded succeeded succeeded succeeded"`)
		w.expectCalls(`pay {"n":2}`, `pay {"n":3}`, `pay {"n":4}`, "mail")
	}
}

func TestRetryGetsPastItemsThatAlwaysFail(t *testing.T) {
	w := journalledWorld(t, payCards)
	w.refuse("pay", map[string]error{"1": errBad, "2": errBad, "3": errBad, "4": errBad})
	o := w.exec("steps: [{skill: pay, for_each: [1, 2, 3, 4, 5], with: {n: '${{ item }}'}, max_failures: 1}]" + statuses)
	o.fails(skill.InvalidInput, "max_failures")
	w.expectCalls(`pay {"n":1}`, `pay {"n":2}`)

	o = o.retry().fails(skill.InvalidInput, "max_failures")
	o.resume().fails(skill.InvalidInput, "max_failures")
	w.expectCalls(`pay {"n":1}`, `pay {"n":2}`, `pay {"n":3}`, `pay {"n":4}`)

	o.retry().gives(`"failed failed failed failed succeeded"`).warns("said no")
	expect(t, "that the old error is shown", strings.Contains(value.JSON(o.shown()), "the batch was stopped"), false)
	w.refuse("pay", nil)
	w.called = nil
	o.retry().gives(`"succeeded succeeded succeeded succeeded succeeded"`)
	w.expectCalls(`pay {"n":1}`, `pay {"n":2}`, `pay {"n":3}`, `pay {"n":4}`)
}

// Item 0 is sure to fail before item 1 would write, but ends only afterwards, when its read has been withdrawn.
func TestAStoppedBatchIsReplayedAsItRan(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		w := journalledWorld(t, "-- pay --\neffect: write\n-- look --\n-- check --")
		w.refuse("check", map[string]error{"0": errBad})
		w.on("look", func(_ context.Context, call *skill.Call) (skill.Response, error) {
			time.Sleep(map[string]time.Duration{"0": 3 * time.Second, "1": time.Second}[value.Text(call.Input["n"])])
			return skill.Response{Body: call.Input}, nil
		})
		o := w.exec(`
steps:
  - id: each
    for_each: [0, 1]
    max_failures: 0
    steps:
      - {skill: look, with: {n: '${{ item }}'}}
      - {id: first, skill: look, with: {n: 1}}
      - {skill: check, with: {n: '${{ item }}'}, after: first}
      - {id: second, skill: look, with: {n: 1}, after: first}
      - {skill: pay, after: second}`).fails(skill.InvalidInput, "max_failures")
		expect(t, "the writes", len(o.WritesNotUndone), 0)
		o.resume().fails(skill.InvalidInput, "max_failures")
	})
}

func TestRetryMakesOnlyWhatIsKnownNotToHaveHappened(t *testing.T) {
	w := journalledWorld(t, payCards)
	w.refuse("pay", map[string]error{"1": errBad, "2": errSilence, "3": errBroke})
	o := w.exec("steps: [" + payEach + "on_error: continue}, {skill: mail, after: pay}]" + statuses).waitsFor("outcome pay[1]")
	w.called = nil

	o = o.retry().waitsFor("outcome pay[1]")
	w.expectCalls(`pay {"n":1}`)
	o = o.answer(o.Waiting[0].Reply(Happened)).gives(`"failed succeeded failed succeeded"`)
	w.expectCalls("mail")

	w.refuse("pay", nil)
	o.retry().gives(`"succeeded succeeded failed succeeded"`)
	o.retry().gives(`"succeeded succeeded failed succeeded"`).warns("nothing was done")
	w.expectCalls(`pay {"n":1}`)
	expect(t, "the step as it is shown", outcome{w, &o.shown().Result}.step("pay[0]").Status, "succeeded")
}

func TestRetryReadsAgainWhatFollowsButWritesNothingTwice(t *testing.T) {
	w := journalledWorld(t, payCards+"-- guarded --\neffect: write\nconcurrency: 1\ndepends_on: [look]\n")
	w.refuse("guarded", map[string]error{"2": errBad})
	o := w.exec(`
steps:
  - id: each
    for_each: [1, 2]
    on_error: continue
    steps:
      - {skill: pay, with: {n: '${{ item }}'}}
      - {skill: guarded, with: '${{ steps.pay }}'}
  - {skill: mail, with: {n: '${{ len(filter(outcomes.each, .status == "failed")) }}'}}
  - {skill: look, with: {all: '${{ steps.each }}'}}`).gives(`{"all":[{"n":1},null]}`)
	w.called = nil
	w.refuse("guarded", nil)
	o.retry().gives(`{"all":[{"n":1},{"n":2}]}`)
	w.expectCalls(`look {"n":2}`, `guarded {"n":2}`, `look {"all":[{"n":1},{"n":2}]}`)
}

func TestAReportListsTheItemsThatAreStillSkipped(t *testing.T) {
	w := journalledWorld(t, payCards+"-- some --\nhandler: {workflow: {steps: [{id: none, for_each: [1], if: item > 1, skill: look}]}}\n")
	w.refuse("pay", map[string]error{"2": errBad})
	o := w.exec("steps: [" + payEach + `on_error: continue}, some,
  {id: paid, for_each: [0, 1], if: 'item == 1 && outcomes.pay[1].status == "succeeded"', steps: [look]}]`)
	expect(t, "the skipped items", strings.Join(o.shown().SkippedItems, " "), "paid[0] paid[1] some/none[0]")

	w.refuse("pay", nil)
	report := o.retry().shown()
	expect(t, "those after a retry", strings.Join(report.SkippedItems, " "), "paid[0] some/none[0]")
	report.HideInsides(func(Prompt) bool { return false })
	expect(t, "those that an outsider sees", strings.Join(report.SkippedItems, " "), "paid[0]")
}

func TestRetryPassesNoDenial(t *testing.T) {
	w := journalledWorld(t, "-- pay --\neffect: write\napproval: {if: input.n == 2}")
	o := w.exec("steps: [" + payEach + "on_error: continue}]" + statuses).answer(Answer{Action: Deny})
	o.retry().gives(`"succeeded failed succeeded succeeded"`).warns("nothing was done")
}

func TestARetriedWriteThatHasChangedIsConfirmedAgain(t *testing.T) {
	w := journalledWorld(t, payCards)
	w.script("look", "10")
	w.refuse("pay", map[string]error{"12": errBad})
	job := w.job("steps: [{id: pay, for_each: [1, 2], on_error: continue, steps: [look, {id: send, skill: pay, " +
		"with: {n: '${{ steps.look + item }}'}}]}]" + statuses)
	job.Confirm = true
	o := w.do(job).answer(Answer{Action: Approve}).gives(`"succeeded failed"`)
	w.script("look", "20")
	w.called = nil
	o = o.retry().waitsFor("confirmation")
	w.expectCalls("look")
	o.answer(o.Waiting[0].Reply(Approve)).gives(`"succeeded succeeded"`)
	w.expectCalls(`pay {"n":22}`)
}

func TestRandomBatchesEndWithEachWriteMadeOnce(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(options ...string) string { return options[random.IntN(len(options))] }
		w := journalledWorld(t, "-- pay --\neffect: write\n-- look --\n-- ship --\neffect: write\ndepends_on: [look]\n"+
			"-- both --\nhandler: {workflow: {steps: [{skill: pay, with: '${{ input }}'}, {skill: ship, with: '${{ steps.pay }}'}]}}")
		var mu sync.Mutex
		made := map[string]int{}
		flaky := func(_ context.Context, call *skill.Call) (skill.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			if random.IntN(3) == 0 {
				return skill.Response{}, errBad
			}
			made[call.Card.ID+value.JSON(call.Input)]++
			return skill.Response{Body: call.Input}, nil
		}
		w.on("pay", flaky)
		w.on("ship", flaky)
		const each = "with: {n: '${{ item }}'}"
		plan := fmt.Sprintf("mode: %s\nsteps:\n- {id: all, for_each: [1, 2, 3, 4, 5], %s %s}\n- {id: done, value: '${{ steps.all }}'}",
			pick("parallel", "sequential"), pick("", "on_error: continue,", "max_failures: 1,"),
			pick("skill: both, "+each, "steps: [{skill: pay, "+each+"}, {skill: ship, on_error: continue, "+each+"}]"))
		o := w.exec(plan)
		for turn := 0; o.Status != dag.Succeeded || strings.Contains(value.JSON(o.Output), "null"); turn++ {
			if turn > 100 {
				t.Fatalf("seed %d never ends: %s\n%s", seed, plan, value.JSON(o.Result))
			}
			if random.IntN(3) == 0 {
				o = o.resume()
			} else {
				o = o.retry()
			}
		}
		o.gives(`[{"n":1},{"n":2},{"n":3},{"n":4},{"n":5}]`)
		expect(t, "the number of writes", len(made), 10)
		for write, times := range made {
			expect(t, fmt.Sprintf("with seed %d, the count of %s", seed, write), times, 1)
		}
	}
}

func TestAWarningThatItemsShareIsSaidOnce(t *testing.T) {
	w := journalledWorld(t, "-- pay --\neffect: write\n"+claimInput)
	w.script("pay", errBad, errDown, errBad)
	o := w.exec("mode: sequential\nsteps: [{id: all, for_each: [" + strings.Repeat("1, ", 60) + "1], on_error: continue, skill: pay, " +
		"with: {n: '${{ index }}'}}]")
	expect(t, "the warnings", strings.Join(o.Warnings, "\n"), "all[0]: failed, and the run went on without it: the service said no\n"+
		"all: 60 of its items have that same warning, and `skillrun runs show "+o.RunID+" --failed` lists them\n"+
		"all[1]: failed, and the run went on without it: the service is down")
}
