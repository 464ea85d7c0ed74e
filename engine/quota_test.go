package engine

import (
	"sync/atomic"
	"testing"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

func TestQuota(t *testing.T) {
	w := journalledWorld(
		t,
		"-- pay --\neffect: write\nquota: {amount: '${{ input.n }}', max: 0.3, within: 1d, per: '${{ input.to ?? \"\" }}'}",
	)
	pay := func(with string) outcome { return w.exec("steps: [{skill: pay, with: {" + with + "}}]") }
	w.script("pay", errBad, errSilence, "1")
	pay("n: 0.3").fails(skill.InvalidInput, "said no")
	doubt := pay("n: 0.1").waitsFor("outcome pay")
	pay("n: 0.3").fails(skill.CheckFailed, "it needs 0.3, and 0.2 of 0.3 is left")
	doubt.answer(Answer{Action: NotHappened}).is(dag.Succeeded)
	pay("n: 0.2").is(dag.Succeeded)
	pay("n: -5").fails(skill.InvalidInput, "zero or more")
	pay("n: null").fails(skill.InvalidInput, "zero or more")
	pay("n: 0.000001").fails(skill.CheckFailed, "over its quota")
	pay("n: 0.3, to: ada").is(dag.Succeeded)
	w.expectCalls(`pay {"n":0.3}`, `pay {"n":0.1}`, `pay {"n":0.1}`, `pay {"n":0.2}`, `pay {"n":0.3,"to":"ada"}`)
}

func TestAWorkflowTakesFromItsQuotaOnce(t *testing.T) {
	w := journalledWorld(
		t,
		"-- mail --\neffect: write\n-- flow --\nquota: {max: 2}\nhandler: {workflow: {steps: [mail, {id: again, skill: mail}]}}",
	)
	w.exec("steps: [flow]").is(dag.Succeeded)
	w.exec("steps: [flow]").is(dag.Succeeded)
	w.exec("steps: [flow]").fails(skill.CheckFailed, "flow would go over its quota")
	w.expectCalls("mail", "mail", "mail", "mail")
}

func TestAPreviewCountsOnlyTheWritesThatFitAQuota(t *testing.T) {
	const pay = "effect: write\nquota: {amount: '${{ input.n }}', max: 10}\n"
	for name, cards := range map[string]string{
		"a write":           "-- pay --\n" + pay,
		"one with a key":    "-- pay --\nonce_per: {key: '${{ input.n }}'}\n" + pay,
		"inside a workflow": "-- send --\n" + pay + "-- pay --\nhandler: {workflow: {steps: [{skill: send, with: {n: '${{ input.n }}'}}]}}",
		"a workflow's own": "-- mail --\neffect: write\n-- pay --\nquota: {amount: '${{ input.n }}', max: 10}\n" +
			"handler: {workflow: {mode: parallel, steps: [mail, {id: again, skill: mail}]}}",
	} {
		t.Run(name, func(t *testing.T) {
			w := journalledWorld(t, cards)
			w.exec("steps: [{skill: pay, with: {n: 1}}]").is(dag.Succeeded)
			job := w.job("steps: [{skill: pay, for_each: [4, 6, 5, 2], with: {n: '${{ item }}'}, on_error: continue}]")
			job.Preview = true
			preview := w.do(job).is(dag.Succeeded).warns("pay[1]: would fail").warns("it needs 6, and 5 of 10 is left").warns("pay[3]: would fail")
			total := preview.Preview.Totals[0]
			expect(t, "the total", value.JSON([]any{total.Skill, total.Count, total.Sums}), `["pay",2,{"n":9}]`)
			totals := value.JSON([]BatchTotals{{Step: "pay", Succeeded: 2, Failed: 2, OverQuota: 2}})
			expect(t, "the batch", value.JSON(preview.Batches), totals)
			// No retry is offered, since this quota never has room again.
			job.Preview, job.Sequential = false, true
			expect(t, "the real batch", value.JSON(w.do(job).is(dag.Succeeded).Batches), totals)
		})
	}
}

func TestACalendarQuotaCountsAWriteInTheDayThatItIsMade(t *testing.T) {
	w := journalledWorld(t, "-- pay --\neffect: write\nquota: {max: 1, within: calendar_day}")
	var clock atomic.Int64
	midnight := skill.CalendarDay.End(time.Now().In(w.job("steps: [pay]").Snapshot.Config.Location))
	w.Store.SetClock(func() time.Time { return midnight.Add(time.Duration(clock.Load())) })
	clock.Store(-int64(time.Second))
	first := w.exec("mode: sequential\nsteps: [{skill: pay, for_each: [1, 2], on_error: continue}]").warns("; try again from 2")
	expect(t, "a retry is offered", first.Batches[0].CanRetry, true)
	clock.Store(0)
	expect(t, "the batches with failures", len(first.answer(Answer{Action: Retry}).is(dag.Succeeded).Batches), 0)
	w.exec("steps: [pay]").fails(skill.CheckFailed, "over its quota")
}

func TestWhenACalendarPeriodEnds(t *testing.T) {
	santiago, err := time.LoadLocation("America/Santiago")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		period     skill.Period
		month, day int
		want       string
	}{
		{skill.CalendarDay, 9, 7, "2024-09-08T01:00:00-03:00"}, // the clocks skip that midnight
		{skill.CalendarWeek, 9, 8, "2024-09-09T00:00:00-03:00"},
		{skill.CalendarWeek, 9, 9, "2024-09-16T00:00:00-03:00"},
		{skill.CalendarMonth, 12, 31, "2025-01-01T00:00:00-03:00"},
	} {
		end := c.period.End(time.Date(2024, time.Month(c.month), c.day, 23, 30, 0, 0, santiago))
		expect(t, "the end of the "+string(c.period), end.Format(time.RFC3339), c.want)
	}
}
