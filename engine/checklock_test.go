package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

const (
	takesClass = "input: {properties: {class: {type: string, default: yoga}, member: {type: string}}}\n"
	needsASeat = takesClass + "depends_on: class\nchecks: [{if: steps.class.left <= 0, fail: The class is full}]\n"
	gymCards   = `
-- class --
input: {properties: {class: {type: string}}}
-- book --
effect: write
` + needsASeat + `
-- book_approved --
effect: write
approval: true
` + needsASeat + `
-- enter --
effect: write
` + takesClass + `
-- enrol --
handler: {workflow: {steps: [{skill: enter, with: '${{ input }}'}]}}
` + needsASeat
)

// gym is a service that books a seat whether or not one is left. Every class begins with the same number of seats.
type gym struct {
	*world
	seats int
	taken map[any]int
	// writeTakes is how long a booking takes before it counts.
	writeTakes time.Duration
}

func newGym(t *testing.T, seats int, cards string) *gym {
	return gymIn(journalledWorld(t, gymCards+cards), seats)
}

func gymIn(w *world, seats int) *gym {
	g := &gym{world: w, seats: seats, taken: map[any]int{}, writeTakes: 10 * time.Millisecond}
	g.on("class", g.read)
	for _, id := range []string{"book", "book_approved", "enter", "other"} {
		g.on(id, g.write)
	}
	return g
}

func (g *gym) read(_ context.Context, call *skill.Call) (skill.Response, error) {
	// On a fake clock, a read must take time for it to come after a release.
	time.Sleep(time.Millisecond)
	g.mu.Lock()
	defer g.mu.Unlock()
	return skill.Response{Body: map[string]any{"left": value.Int(g.seats - g.taken[call.Input["class"]])}}, nil
}

func (g *gym) write(_ context.Context, call *skill.Call) (skill.Response, error) {
	time.Sleep(g.writeTakes)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.taken[call.Input["class"]]++
	return skill.Response{Body: call.Input}, nil
}

func (g *gym) expectTaken(want int) {
	g.Helper()
	g.mu.Lock()
	defer g.mu.Unlock()
	expect(g, "the number of seats taken", g.taken["yoga"], want)
}

// together makes a run of each step at once, and returns them with those that succeeded first.
func (g *gym) together(steps ...string) []outcome {
	outcomes := make([]outcome, len(steps))
	var runs sync.WaitGroup
	for i, step := range steps {
		job := g.job("steps: [" + step + "]")
		runs.Go(func() { outcomes[i] = g.do(job) })
	}
	runs.Wait()
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return strings.Compare(string(b.Status), string(a.Status)) })
	return outcomes
}

// expectOneWinner checks that the first run got the last seat, and that the check refused the others.
func (g *gym) expectOneWinner(outcomes []outcome) {
	g.Helper()
	g.expectTaken(1)
	outcomes[0].is(dag.Succeeded)
	for _, o := range outcomes[1:] {
		o.fails(skill.CheckFailed, "The class is full")
	}
}

func TestTheLastSeatIsBookedOnce(t *testing.T) {
	for name, c := range map[string]struct{ cards, first, second string }{
		"one card":               {"", "book", "book"},
		"a card and a workflow":  {"", "book", "enrol"},
		"a throttled workflow":   {"-- slow --\nconcurrency: 1\nhandler: {workflow: {steps: [book]}}\n" + needsASeat, "slow", "slow"},
		"a check through a step": {checkThroughAValue, "book", "other"},
		"a dependency's check":   {checkOfADependency, "other", "other"},
		"a read that differs":    {checkOfAChangingRead, "other", "other"},
		"undeclared arguments":   {checkWithNoInput, "{skill: other, with: {member: a}}", "{skill: other, with: {member: b}}"},
		"concurrency of one":     {checkOfEachMember, "{skill: other, with: {member: a}}", "{skill: other, with: {member: b}}"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGym(t, 1, c.cards)
			g.on("seats", g.read)
			g.on("token", func(_ context.Context, call *skill.Call) (skill.Response, error) {
				return skill.Response{Body: map[string]any{"token": call.Key()}}, nil
			})
			outcomes := g.together(c.first, c.second, c.first, c.second)
			g.expectOneWinner(outcomes)
			for _, o := range outcomes {
				rehearsal, err := g.Rehearse(t.Context(), o.RunID, g.snapshot)
				g.must(err)
				expect(t, "what differs in a replay", value.JSON(rehearsal.Differences), "[]")
			}
		})
	}
}

const (
	checkWithNoInput = "-- seats --\n-- other --\neffect: write\n" + takesClass + `
depends_on: seats
checks: [{if: steps.seats.left <= 0, fail: The class is full}]`
	checkThroughAValue = "-- other --\neffect: write\n" + takesClass + `
depends_on: [class, {id: full, value: '${{ steps.class.left <= 0 }}'}]
checks: [{if: steps.full, fail: The class is full}]
`
	checkOfADependency = "-- other --\neffect: write\n" + takesClass + `
depends_on: seats
-- seats --
input: {properties: {class: {type: string}}}
checks: [{if: output.left <= 0, fail: The class is full}]
`
	checkOfAChangingRead = "-- token --\n-- whoami --\n-- other --\neffect: write\n" + takesClass + `
depends_on: [class, token, {skill: whoami, with: '${{ steps.token }}'}]
checks: [{if: steps.class.left <= 0 || steps.whoami.token == "", fail: The class is full}]
`
	checkOfEachMember = "-- seats --\n" + takesClass + "-- other --\neffect: write\nconcurrency: 1\n" + takesClass + `
depends_on: seats
checks: [{if: steps.seats.left <= 0, fail: The class is full}]
`
)

func TestTheLastSeatIsBookedOnceWithoutAJournal(t *testing.T) {
	g := gymIn(newWorld(t, gymCards), 1)
	g.expectOneWinner(g.together("book", "enrol", "book", "enrol"))
}

func batchOf(id string, items int) string {
	return fmt.Sprintf("{skill: %s, for_each: 1..%d, with: {member: 'm${{ item }}'}, on_error: continue}", id, items)
}

func TestABatchFillsAClassExactly(t *testing.T) {
	for _, id := range []string{"book", "enrol", "family"} {
		t.Run(id, func(t *testing.T) {
			g := newGym(t, 3, "-- family --\nhandler: {workflow: {steps: ["+batchOf("book", 2)+"]}}\n"+needsASeat)
			job := g.job("steps: [" + batchOf(id, 6) + "]")
			// The calls that wait must leave room for the one whose turn it is.
			job.Parallel = 2
			g.do(job).is(dag.Succeeded)
			g.expectTaken(3)
		})
	}
}

func TestWritesThatShareNoCheckedReadDoNotWait(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		const onlyWarns = "depends_on: class\nchecks: [{if: steps.class.left < 3, warn: Nearly full}]\n"
		g := newGym(t, 9, "-- other --\neffect: write\n"+takesClass+onlyWarns)
		g.writeTakes = time.Second
		start := time.Now()
		g.together("book", "{skill: book, with: {class: judo}}", "other", "other")
		expect(t, "the time taken", time.Since(start).Truncate(time.Second), time.Second)
		expect(t, "the number of calls", len(g.called), 8)
	})
}

func TestAWriteThatMeetsNoOtherReadsOnce(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := newGym(t, 9, "")
		for range 2 {
			g.exec("steps: [book]").is(dag.Succeeded)
			g.expectCalls(`class {"class":"yoga"}`, `book {"class":"yoga"}`)
			time.Sleep(time.Millisecond)
		}
	})
}

func TestALongBatchLetsAnotherRunIn(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := newGym(t, 99, "")
		g.writeTakes = time.Second
		var batch sync.WaitGroup
		batch.Go(func() { g.together(batchOf("book", 20)) })
		time.Sleep(time.Second / 2)
		g.exec("steps: [book]").is(dag.Succeeded)
		g.expectTaken(3)
		batch.Wait()
	})
}

func TestAWriteThatWaitsForItsTurnCanTimeOut(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := newGym(t, 2, "")
		g.writeTakes = 10 * time.Second
		var first sync.WaitGroup
		first.Go(func() { g.together("book") })
		time.Sleep(time.Second)
		job := g.job("steps: [book]")
		job.Timeout = time.Second
		late := g.do(job).fails(skill.Timeout, "")
		first.Wait()
		g.expectTaken(1)
		late.resume().is(dag.Succeeded)
		g.expectTaken(2)
	})
}

func TestNoTurnIsHeldWhileAPersonIsAsked(t *testing.T) {
	g := newGym(t, 1, "")
	confirmed := g.job("steps: [book]")
	confirmed.Confirm = true
	waiting := []outcome{g.do(confirmed), g.exec("steps: [book_approved]")}
	g.exec("steps: [book]").is(dag.Succeeded)
	for _, o := range waiting {
		o.yes().fails(skill.CheckFailed, "The class is full")
	}
	g.expectTaken(1)
}

func TestAnswersThatComeTogetherBookOnce(t *testing.T) {
	g := newGym(t, 1, "")
	confirmed := g.job("steps: [" + batchOf("book", 3) + "]")
	confirmed.Confirm = true
	var answers sync.WaitGroup
	for _, o := range append(g.together("book_approved", "book_approved"), g.do(confirmed)) {
		answers.Go(func() { o.yes() })
	}
	answers.Wait()
	g.expectTaken(1)
}

func TestAConfirmationIsAskedAgainIfAnotherItemChangesIt(t *testing.T) {
	g := newGym(t, 3, "-- other --\neffect: write\nconfirm: Take one of ${{ steps.class.left }}?\n"+needsASeat)
	job := g.job("steps: [" + batchOf("other", 2) + "]")
	job.Confirm = true
	g.do(job).asks("Take one of 3?", "Take one of 3?").yes().asks("Take one of 2?").yes().is(dag.Succeeded)
	g.expectTaken(2)
}

func TestAWorkflowGivesUpItsTurnWhenItWaits(t *testing.T) {
	g := newGym(t, 1, "-- asks --\nhandler: {workflow: {steps: [book_approved]}}\n"+needsASeat)
	o := g.exec("steps: [asks]").waitsFor("approval asks/book_approved")
	g.exec("steps: [book]").is(dag.Succeeded)
	o.yes().fails(skill.CheckFailed, "The class is full")
}

func TestADependencyAsksAPersonOnlyOnce(t *testing.T) {
	const card = "-- other --\neffect: write\n" + takesClass + "checks: [{if: steps.class.left <= 0, fail: The class is full}]\n"
	t.Run("approval", func(t *testing.T) {
		g := newGym(t, 1, "-- file --\napproval: true\n"+card+"depends_on: [class, file]\n")
		g.exec("steps: [other]").waitsFor("approval other/file").yes().is(dag.Succeeded)
	})
	t.Run("choice", func(t *testing.T) {
		g := newGym(t, 1, card+"depends_on: [class, {id: mat, value: '${{ one([1, 2]) }}'}]\n")
		o := g.exec("steps: [other]").waitsFor("choice other/mat")
		g.exec("steps: [book]").is(dag.Succeeded)
		o.answer(Answer{Action: Choose, Choice: 1}).fails(skill.CheckFailed, "The class is full")
	})
}

func TestAResumedWriteChecksAgain(t *testing.T) {
	g := newGym(t, 1, "")
	g.script("book", errBad, errSilence)
	refused := g.exec("steps: [book]").is(dag.Failed)
	inDoubt := g.exec("steps: [book]").waitsFor("outcome book")
	g.on("book", g.write)
	g.exec("steps: [book]").is(dag.Succeeded)
	refused.resume().fails(skill.CheckFailed, "The class is full")
	inDoubt.answer(Answer{Action: NotHappened}).fails(skill.CheckFailed, "The class is full")
	g.expectTaken(1)
}

func TestFallbacksAndUndosRunInTheirCallersTurn(t *testing.T) {
	g := newGym(t, 2, "-- full --\neffect: write\nfallback: book\nundo: book\n"+needsASeat+
		"-- down --\nretry: 1\n-- saga --\nhandler: {workflow: {on_failure: undo, steps: [other, {skill: down, after: other}]}}\n"+needsASeat+
		"-- other --\neffect: write\nundo: book\n"+needsASeat)
	g.script("full", errDown)
	g.script("down", errDown)
	g.script("other", "{}")
	g.exec("steps: [full]").is(dag.Succeeded)
	g.exec("steps: [saga]").fails(skill.Unavailable, "down")
	g.expectTaken(2)
}

func TestOneOfTwoWorkflowsThatWaitForEachOtherGivesWay(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := newGym(t, 9, `-- both --
handler: {workflow: {steps: [{skill: book, with: {class: '${{ input.class == "yoga" ? "judo" : "yoga" }}'}}]}}
`+needsASeat)
		outcomes := g.together("both", "{skill: both, with: {class: judo}}")
		outcomes[0].is(dag.Succeeded)
		outcomes[1].fails(skill.Unavailable, "waited too long").resume().is(dag.Succeeded)
		g.expectTaken(1)
	})
}

func TestTheOrderOfOncePerKeysGivesWayToATurn(t *testing.T) {
	const cards = "-- pause --\n-- other --\neffect: write\nonce_per: {key: '${{ input.class }}', within: 1h}\n" + takesClass + `
-- join --
handler: {workflow: {steps: [{skill: other, with: '${{ input }}'}]}}
` + needsASeat
	// The second item holds the turn and waits to learn the key of the first, which then asks for the turn.
	const batch = `steps:
  - id: each
    for_each: [1, 2]
    on_error: continue
    steps: [{skill: pause, if: item == 1}, {skill: book, if: item == 1, after: pause}, {skill: join, after: book}]`
	onFakeClock(t, func(t *testing.T) {
		g := newGym(t, 9, cards)
		g.on("pause", func(context.Context, *skill.Call) (skill.Response, error) {
			time.Sleep(time.Second)
			return skill.Response{}, nil
		})
		g.exec(batch).is(dag.Succeeded)
		g.expectTaken(2)
	})
}

func TestAPreviewTakesNoTurn(t *testing.T) {
	g := newGym(t, 2, "-- other --\neffect: write\nonce_per: {key: '${{ input.member }}', within: 1h}\n"+needsASeat)
	job := g.job("steps: [" + batchOf("other", 3) + "]")
	job.Confirm = true
	o := g.do(job).waitsFor("confirmation")
	expect(t, "the number of reads", len(g.called), 3)
	o.yes().is(dag.Succeeded)
	g.expectTaken(2)
}
