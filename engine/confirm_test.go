package engine

import (
	"context"
	"slices"
	"strings"
	"testing"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

const deskCards = `
-- trips --
-- trip --
input: {properties: {id: {type: string}}}
-- cancel --
title: Cancel a trip
effect: write
input: {properties: {id: {type: string}}}
depends_on: trip
checks:
  - {if: steps.trip.flown, fail: 'Trip ${{ input.id }} has been flown'}
  - {if: steps.trip.fare > 500, warn: There is a fee}
confirm:
  en: Cancel ${{ input.id }} and refund ${{ steps.trip.fare }}?
  zh: 取消 ${{ input.id }} 并退款 ${{ steps.trip.fare }}？
-- upgrade --
title: Upgrade
effect: write
input: {properties: {id: {type: string}}}
-- change --
title: Change the flight
effect: write
input: {properties: {id: {type: string}}}
depends_on: trip
checks: [{if: steps.trip.basic, fail: A basic fare cannot be changed}]
-- book --
title: Book a trip
effect: write
-- mail --
title: Send mail
effect: write
input: {properties: {to: {type: string}, text: {type: string}, urgent: {type: boolean, default: false}, pin: {type: string, x-sensitive: true}}}
-- note --
effect: write
-- refund --
effect: write
depends_on: trip
approval: true
confirm: Refund ${{ steps.trip.fare }}?
-- rebook --
title: Book again
input: {properties: {id: {type: string}}}
handler: {workflow: {steps: [{skill: book, with: {seats: 2}}, {skill: cancel, with: {id: '${{ input.id }}'}}]}}
-- drop --
input: {properties: {id: {type: string}}}
handler: {workflow: {steps: [{skill: cancel, with: {id: '${{ input.id }}'}}]}}
`

// desk is an airline whose trips A and B can be cancelled, and whose trip F has been flown.
type desk struct {
	*world
	fare     int
	upgraded bool
}

func newDesk(t *testing.T) *desk { return deskIn(journalledWorld(t, deskCards)) }

func deskIn(w *world) *desk {
	d := &desk{world: w, fare: 100}
	d.on("trip", func(_ context.Context, call *skill.Call) (skill.Response, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		id := call.Input["id"]
		return skill.Response{Body: map[string]any{"id": id, "flown": id == "F", "fare": value.Int(d.fare), "basic": !d.upgraded}}, nil
	})
	d.on("upgrade", func(context.Context, *skill.Call) (skill.Response, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.upgraded = true
		return skill.Response{}, nil
	})
	d.script("trips", `["A", "B"]`)
	d.script("book", `{"id": "N", "legs": ["X", "Y"], "paid": true}`)
	return d
}

func (d *desk) setFare(fare int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fare = fare
}

// propose runs a plan that needs confirming.
func (d *desk) propose(plan string, unattended ...string) outcome {
	d.Helper()
	job := d.job(plan)
	job.Confirm, job.Unattended = true, unattended
	return d.do(job)
}

// expectWrites checks the writes since it was last asked, in any order.
func (d *desk) expectWrites(want ...string) {
	d.Helper()
	d.called = slices.DeleteFunc(d.called, func(call string) bool { return strings.HasPrefix(call, "trip") })
	d.expectCallsInAnyOrder(want...)
}

// asks checks that the run waits for one confirmation, of these texts, and that the journal says the same.
func (o outcome) asks(texts ...string) outcome {
	o.w.Helper()
	var got []string
	for _, write := range o.waitsFor("confirmation").Waiting[0].Writes {
		got = append(got, write.Text)
	}
	if !slices.Equal(got, texts) {
		o.w.Fatalf("asks:\n got %q\nwant %q", got, texts)
	}
	expect(o.w, "the journal's question", value.JSON(o.shown().Waiting), value.JSON(o.Waiting))
	return o
}

func (o outcome) yes() outcome {
	o.w.Helper()
	return o.answer(o.Waiting[0].Reply(Approve))
}

func TestAllWritesAreOneQuestionWithRealValues(t *testing.T) {
	d := newDesk(t)
	o := d.propose(`steps:
  - trips
  - {skill: cancel, for_each: steps.trips, with: {id: '${{ item }}'}}
  - {skill: mail, after: cancel, if: len(steps.trips) > 1, with: {text: '${{ len(steps.trips) }} trips', to: Ann, pin: hunter22}}
  - {skill: note, after: cancel, if: len(steps.trips) > 2}`)
	o.asks("Cancel A and refund 100?", "Cancel B and refund 100?", `Send mail: to = "Ann", text = "2 trips", urgent = false, pin = "***"`)
	d.expectCallsInAnyOrder("trips", `trip {"id":"A"}`, `trip {"id":"B"}`)
	o.resume().yes().is(dag.Succeeded)
	d.expectCallsInAnyOrder(`trip {"id":"A"}`, `trip {"id":"B"}`, `cancel {"id":"A"}`, `cancel {"id":"B"}`,
		`mail {"pin":"hunter22","text":"2 trips","to":"Ann","urgent":false}`)
}

func TestARefusedWriteIsNeverAsked(t *testing.T) {
	for name, plan := range map[string]string{
		"alone":             "steps: [{id: bad, skill: cancel, with: {id: F}}]",
		"beside another":    "steps: [note, {id: bad, skill: cancel, with: {id: F}}]",
		"after another":     "mode: sequential\nsteps: [{skill: cancel, with: {id: A}}, {id: bad, skill: cancel, with: {id: F}}]",
		"in a loop":         "mode: sequential\nsteps: [{id: bad, skill: cancel, for_each: [A, F, B], with: {id: '${{ item }}'}}]",
		"inside a workflow": "steps: [note, {id: bad, skill: drop, with: {id: F}}]",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			o := d.propose(plan).fails(skill.CheckFailed, "Trip F has been flown")
			expect(t, "that the error starts with the step", strings.HasPrefix(o.Error.Message, "bad"), true)
			d.expectWrites()
		})
	}
}

func TestARefusalThatThePlanExpectsLeavesTheOtherWrites(t *testing.T) {
	for _, mode := range []string{"parallel", "sequential"} {
		d := newDesk(t)
		o := d.propose("mode: " + mode + "\nsteps: [{skill: cancel, for_each: [A, F, B], on_error: continue, with: {id: '${{ item }}'}}]")
		o.asks("Cancel A and refund 100?", "Cancel B and refund 100?").yes().is(dag.Succeeded).warns("has been flown")
		d.expectWrites(`cancel {"id":"A"}`, `cancel {"id":"B"}`)
	}
}

func TestACheckThatAnEarlierWriteMayChangeIsPutOff(t *testing.T) {
	d := newDesk(t)
	change := `Change the flight: id = "A"` + wouldBeRefused("A basic fare cannot be changed")
	d.propose("steps: [{skill: upgrade, with: {id: B}}, {skill: change, with: {id: A}, after: upgrade}]").fails(skill.CheckFailed, "basic")
	d.propose("steps: [{skill: upgrade, with: {id: A}}, {skill: change, with: {id: A}}]").fails(skill.CheckFailed, "basic")
	o := d.propose("steps: [{skill: cancel, with: {id: A}}, {skill: change, with: {id: A}, after: cancel}]")
	o.asks("Cancel A and refund 100?", change).yes().fails(skill.CheckFailed, "basic")
	d.expectWrites(`cancel {"id":"A"}`)
	o = d.propose("steps: [{skill: upgrade, with: {id: A}}, {skill: change, with: {id: A}, after: upgrade}]")
	o.asks(`Upgrade: id = "A"`, change).yes().is(dag.Succeeded)
	d.expectWrites(`upgrade {"id":"A"}`, `change {"id":"A"}`)
}

func TestWhatAnEarlierWriteWillGiveIsDescribed(t *testing.T) {
	d := newDesk(t)
	o := d.propose(`steps:
  - book
  - {skill: mail, if: steps.book.paid, with: {to: Ann, text: 'Booked ${{ steps.book.id }}.'}}
  - {skill: cancel, with: {id: '${{ steps.book.id }}'}}`)
	o.asks("Book a trip",
		`Send mail: to = "Ann", text = "Booked (the id that “Book a trip” will give).", urgent = false`+
			" (only if the result of an earlier change calls for it)",
		"Cancel (the id that “Book a trip” will give) and refund (known only after “Book a trip”)?"+mayBeRefused)
	d.expectCalls()
	o.yes().is(dag.Succeeded)
	d.expectWrites("book", `mail {"text":"Booked N.","to":"Ann","urgent":false}`, `cancel {"id":"N"}`)
}

func TestWritesThatWereNotShownAreAskedAbout(t *testing.T) {
	d := newDesk(t)
	o := d.propose("steps: [book, {skill: cancel, for_each: steps.book.legs, with: {id: '${{ item }}'}}]")
	expect(t, "the number of writes", len(o.Waiting[0].Writes), 2)
	o = o.yes().asks("Cancel X and refund 100?", "Cancel Y and refund 100?")
	d.expectWrites("book")
	o.answer(o.Waiting[0].Reply(Deny)).fails(skill.Forbidden, "denied").resume().is(dag.Failed)
	d.expectWrites()
}

func TestAChangeAfterTheQuestionIsAskedAgain(t *testing.T) {
	d := newDesk(t)
	first := d.propose("steps: [{skill: trip, with: {id: A}}, {skill: cancel, with: {id: A}}]").asks("Cancel A and refund 100?")
	stale := first.Waiting[0].Reply(Approve)
	d.setFare(900)
	second := first.yes().asks("Cancel A and refund 900?")
	expect(t, "the warnings", value.JSON(second.Waiting[0].Writes[0].Warnings), `["There is a fee"]`)
	second.refuses(Resumption{Answer: &stale}, "has changed")
	second.refuses(Resumption{Answer: &Answer{Action: Approve}}, "digest")
	d.expectWrites()
	second.yes().is(dag.Succeeded)
	d.expectWrites(`cancel {"id":"A"}`)
}

func TestStaffApproveAfterThePersonHasConfirmed(t *testing.T) {
	d := newDesk(t)
	o := d.propose("steps: [{skill: refund, with: {id: A}}]").asks("Refund 100?").yes().waitsFor("approval refund")
	d.setFare(80)
	o.yes().asks("Refund 80?").yes().is(dag.Succeeded)
	d.expectWrites(`refund {"id":"A"}`)
}

func TestUnattendedWritesAreNotAskedAbout(t *testing.T) {
	d := newDesk(t)
	d.propose("steps: [note]", "note").is(dag.Succeeded)
	d.propose("steps: [note, {skill: book, if: 1 > 2}]", "note").is(dag.Succeeded)
	d.expectWrites("note", "note")
	o := d.propose("steps: [note, book]", "note").asks("Book a trip")
	d.expectWrites()
	o.yes().is(dag.Succeeded)
	d.expectWrites("note", "book")
}

func TestTheSentenceIsInTheLanguageOfTheRequest(t *testing.T) {
	d := newDesk(t)
	const steps = "\nsteps: [{skill: cancel, with: {id: A}}]"
	d.propose("request: 请取消 trip A" + steps).asks("取消 A 并退款 100？")
	d.propose("request: Cancel the trip of 王伟" + steps).asks("Cancel A and refund 100?")
}

func TestCancellingAtTheQuestionWritesNothing(t *testing.T) {
	d := newDesk(t)
	o := d.propose("steps: [book, {skill: note, after: book}]").answer(Answer{Action: Cancel}).is(dag.Cancelled)
	d.expectWrites()
	o.resume().asks("Book a trip", "note").yes().is(dag.Succeeded)
	d.expectWrites("book", "note")
}

func TestAPreviewListsWritesAndMakesNone(t *testing.T) {
	d := newDesk(t)
	job := d.job(`steps:
  - trips
  - {skill: note, for_each: [0.1, 0.25], with: {amount: '${{ item }}', order_id: 7}}
  - {skill: rebook, for_each: steps.trips, with: {id: '${{ item }}'}}`)
	job.Preview, job.IdempotencyKey = true, "once"
	o := d.do(job).is(dag.Succeeded)
	d.expectWrites()
	expect(t, "the totals", value.JSON(o.Preview.Totals), `[{"skill":"note","count":2,"sums":{"amount":0.35}},`+
		`{"skill":"rebook","count":2,"workflow":true},{"skill":"book","count":2,"sums":{"seats":4}},{"skill":"cancel","count":2}]`)
	expect(t, "an inner write", o.Preview.Writes[3].Inner[1].Text, "Cancel B and refund 100?")
	expect(t, "the journal's preview", value.JSON(o.shown().Preview), value.JSON(o.Preview))
	o.HideInsides(func(Prompt) bool { return true })
	expect(t, "that a caller sees inner writes", strings.Contains(value.JSON(o.Result), "refund"), false)

	job.Preview = false
	d.do(job).is(dag.Succeeded)
	expect(t, "that the real run wrote", slices.Contains(d.called, `cancel {"id":"B"}`), true)
	job = d.job("steps: [{skill: drop, with: {id: F}}]")
	job.Preview = true
	d.do(job).fails(skill.CheckFailed, "flown")
}

func TestAPreviewDoesNotWaitButSaysWhenEachWriteComes(t *testing.T) {
	d := newDesk(t)
	const pause, drop = "{id: pause, wait: {for: 2d}}", "{skill: drop, with: {id: A}, after: pause}"
	for steps, when := range map[string]string{
		pause + ", " + drop: " (not now, but in 2 d)",
		"{id: nap, wait: {for: 90m}}, {id: pause, wait: {for: 2d}, after: nap}, " + drop: " (not now, but in 2 d 1 h 30 min)",
		"{id: pause, wait: {until: '2099-03-01T09:00:00'}}, " + drop:                     " (not before 2099-03-01 09:00)",
		"{id: pause, steps: [{id: nap, wait: {for: 1h}}]}, " + drop:                      " (not now, but after a wait)",
		pause + ", {id: later, after: pause, steps: [{skill: drop, with: {id: A}}]}":     " (not now, but in 2 d)",
		"{id: pause, wait: {for: 2d}, if: 1 > 2}, " + drop:                               "",
		pause + ", {skill: drop, with: {id: A}}":                                         "",
	} {
		job := d.job("steps: [" + steps + "]")
		job.Preview = true
		expect(t, "the write of "+steps, d.do(job).is(dag.Succeeded).Preview.Writes[0].Text, `drop: id = "A"`+when)
	}
	d.expectWrites()
}

func TestThousandsOfWritesAreOneQuestion(t *testing.T) {
	onlyLocally(t)
	d := deskIn(newWorld(t, deskCards))
	ids := make([]any, 3000)
	for i := range ids {
		ids[i] = value.Int(i)
	}
	d.script("trips", skill.Response{Body: ids})
	job := d.job("mode: sequential\nsteps: [trips, {skill: cancel, for_each: steps.trips, with: {id: 'T${{ item }}'}}]")
	var asked []int
	job.Confirm, job.Ask = true, func(_ context.Context, prompts []Prompt) []Answer {
		asked = append(asked, len(prompts[0].Writes))
		return []Answer{prompts[0].Reply(Approve)}
	}
	d.do(job).is(dag.Succeeded)
	expect(t, "the sizes of the questions", value.JSON(asked), "[3000]")
}

func TestADirectCallThatShouldBeConfirmedIsRefused(t *testing.T) {
	d := newDesk(t)
	callee, err := d.snapshot.Resolve("book")
	d.must(err)
	_, err = d.Run(t.Context(), Job{Snapshot: d.snapshot, Graph: d.snapshot.CallGraph(callee), Confirm: true})
	expect(t, "that the job was refused", err != nil, true)
	d.expectWrites()
}
