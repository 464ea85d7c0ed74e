package engine

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

// onceGuards both allow one write for each value of an input field. They take that field's name, and further keys.
var onceGuards = map[string]string{
	"once_per": "once_per: {key: '${{ input.%s }}'%s}\n",
	"quota":    "quota: {max: 1, per: '${{ input.%s }}'%s}\n",
}

// renamedCard is one card that its author keeps editing.
type renamedCard struct {
	*world
	guard              string
	id, field, history string
	// The service is down, or else counts what is written.
	isDown  bool
	written map[string]int
}

func newRenamedCard(t testing.TB, guard string) *renamedCard {
	onlyLocally(t)
	w := journalledWorld(t, "-- other --\neffect: write\n"+claimInput+fmt.Sprintf(guard, "id", ""))
	w.exec("steps: [{skill: other, with: {id: taken}}]").is(dag.Succeeded)
	c := &renamedCard{world: w, guard: guard, field: "id", written: map[string]int{}}
	c.become("pay", "")
	return c
}

// become leaves earlier snapshots as they were.
func (c *renamedCard) become(id, history string) {
	c.files = maps.Clone(c.files)
	delete(c.files, strings.ReplaceAll(c.id, ".", "/")+".yaml")
	c.id, c.history = id, history
	if history != "" {
		history = ", history: " + history
	}
	c.files[strings.ReplaceAll(id, ".", "/")+".yaml"] = &fstest.MapFile{Data: fmt.Appendf(nil,
		"name: %s\ndescription: Pays.\neffect: write\nhandler: {test: {}}\napproval: input.ask\n"+
			"input: {properties: {%s: {type: string}, ask: {type: boolean}}}\n%s",
		id[strings.Index(id, ".")+1:], c.field, fmt.Sprintf(c.guard, c.field, history))}
	c.edit("")
	c.on(id, func(_ context.Context, call *skill.Call) (skill.Response, error) {
		if c.isDown {
			return skill.Response{}, errBad
		}
		for name, key := range call.Input {
			if name != "ask" {
				c.written[value.Text(key)]++
			}
		}
		return skill.Response{}, nil
	})
}

// batch pays one key, in a run that can be retried.
func (c *renamedCard) batch(key string, needsApproval bool) Job {
	return c.job(fmt.Sprintf("steps: [{id: all, for_each: [%s], on_error: continue, skill: %s, with: {%s: '${{ item }}', ask: %t}}]",
		key, c.id, c.field, needsApproval))
}

func (c *renamedCard) pay(key string) outcome { return c.do(c.batch(key, false)) }

func TestNoOrderOfEditsRepeatsAWrite(t *testing.T) {
	for name, guard := range onceGuards {
		for _, seed := range []uint64{1, 2, 3, 13, 34} {
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) { editAtRandom(newRenamedCard(t, guard), rand.New(rand.NewPCG(seed, 0))) })
		}
	}
}

func editAtRandom(c *renamedCard, random *rand.Rand) {
	ids := []string{"pay", "send", "remit", "hr.pay", "hr.send", "bank.pay"}
	histories := append([]string{"", "", "pya", "hr.pya", "other"}, ids...)
	var runs []outcome
	var stale []Job
	replicas, keys := []*catalog.Snapshot{c.snapshot}, 1
	for step := range 40 {
		id, field, history, key := c.id, c.field, c.history, fmt.Sprint("k", max(keys-random.IntN(3), 1))
		switch action := random.IntN(10); {
		case action < 2:
			id, field = ids[random.IntN(len(ids))], []string{"id", "no"}[random.IntN(2)]
		case action == 2:
			history = histories[random.IntN(len(histories))]
		case action == 3:
			keys++
			key = fmt.Sprint("k", keys)
			c.pay(key)
			expect(c, "the count of writes of a new key", c.written[key], 1)
		case action == 4:
			keys++
			stale = append(stale, c.batch(fmt.Sprint("k", keys), random.IntN(2) == 0))
		case action == 5 && stale != nil:
			// A replica that has not reloaded starts a run.
			runs = append(runs, c.do(stale[random.IntN(len(stale))]))
		case action < 8 || runs == nil:
			c.isDown = random.IntN(3) == 0
			runs = append(runs, c.do(c.batch(key, random.IntN(3) == 0)))
			c.isDown = false
		default:
			at := random.IntN(len(runs))
			answer := Answer{Action: Retry}
			if runs[at].Status == dag.Waiting {
				answer = runs[at].Waiting[0].Reply(Approve)
			}
			replica := replicas[max(len(replicas)-1-random.IntN(2), 0)]
			result, err := c.Resume(c.Context(), runs[at].RunID, Resumption{Snapshot: replica, Answer: &answer})
			c.must(err)
			runs[at].Result = result
		}
		if history == id {
			// That would declare the card to be a different write.
			history = ""
		}
		if id != c.id || history != c.history || field != c.field {
			c.field = field
			c.become(id, history)
			replicas = append(replicas, c.snapshot)
		}
		c.Logf("%d: %s, history %q, has written %v", step, c.id, c.history, c.written)
		if slices.ContainsFunc(slices.Collect(maps.Values(c.written)), func(count int) bool { return count > 1 }) {
			c.Fatal("a key was written twice")
		}
	}
}

func TestARefusedRunStaysRefusedOnceHistoryIsSet(t *testing.T) {
	for _, guard := range onceGuards {
		c := newRenamedCard(t, guard)
		c.pay("A")
		c.field = "no"
		c.become("send", "")
		refused := c.pay("A").warns("set `history: pay`")
		c.become("send", "pya")
		c.pay("A")
		c.pay("B")
		c.become("send", "pay")
		refused.answer(Answer{Action: Retry})
		c.pay("B")
		expect(t, "what was written", fmt.Sprint(c.written), "map[A:1 B:1]")
	}
}

func TestOnlyACardThatMayBeTheSameIsRefused(t *testing.T) {
	for name, guard := range onceGuards {
		c := newRenamedCard(t, guard)
		add := func(id, history string) Job {
			c.edit("-- " + id + " --\neffect: write\n" + claimInput + fmt.Sprintf(guard, "id", history))
			return c.job("steps: [{id: all, for_each: [taken], on_error: continue, skill: " + id + ", with: {id: '${{ item }}'}}]")
		}
		isRefused := func(o outcome) bool { return len(o.Warnings) > 0 }
		expect(t, name+" beside a card with that key", isRefused(c.pay("taken")), false)
		c.become("send", "pay")
		expect(t, name+" beside a card that kept its history", isRefused(c.do(add("ship", ""))), false)

		delete(c.files, "send.yaml")
		refused := c.do(add("bill", "")).warns("set `history: bill`")
		add("bill", ", history: bill")
		expect(t, name+" once it is declared new", isRefused(refused.answer(Answer{Action: Retry})), false)
		c.exec("steps: [{skill: bill, with: {id: B}}, {skill: ship, with: {id: B}}]").is(dag.Succeeded)
	}
}

func TestACardThatLeavesASharedHistoryKeepsItsKeys(t *testing.T) {
	c := newRenamedCard(t, onceGuards["once_per"])
	c.become("pay", "other")
	c.pay("A")
	c.become("send", "")
	c.pay("A").warns("set `history: other`")
}

func TestARenamedCardIsRefusedBeforeAnyoneIsAsked(t *testing.T) {
	c := newRenamedCard(t, "once_per: {key: '${{ input.%s }}', message: You have had it.%s}\n")
	c.pay("A")
	c.become("send", "")
	job := c.job("steps: [{skill: send, with: {id: A, ask: false}}]")
	job.Preview = true
	c.do(job).fails(skill.CheckFailed, "You have had it.").warns("set `history: pay` under once_per")
	job.Preview, job.Confirm, job.Planning = false, true, &Planning{PlannedBy: "model"}
	expect(t, "what a model is told", c.do(job).is(dag.Failed).Error.Message, "send: You have had it.")
	job.Planning, job.Caller = nil, skill.Caller{Name: "website"}
	expect(t, "what a caller is told", c.do(job).is(dag.Failed).Error.Message, "send: You have had it.")
}

func TestAModelIsToldThatItsPlanRepeatsItself(t *testing.T) {
	w := journalledWorld(t, "-- credit --\neffect: write\nonce_per: {key: '${{ input.id }}', message: You have had it.}\n"+claimInput+
		"-- outer --\nhandler: {workflow: {steps: [{skill: credit, with: '${{ input }}'}]}}\n"+claimInput)
	for _, callee := range []string{"credit", "outer"} {
		job := w.job(fmt.Sprintf("steps: [{id: a, skill: %s, with: {id: A, n: 1}}, {id: b, skill: %[1]s, with: {id: A, n: 2}}]", callee))
		job.Confirm, job.HideInsides, job.Planning = true, true, &Planning{PlannedBy: "model"}
		expect(t, "what the model is told", w.do(job).is(dag.Failed).Outside.Error.Message, "b: "+planRepeatsItself)
	}
	w.expectCalls()
}
