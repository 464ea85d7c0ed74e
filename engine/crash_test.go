package engine

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// Every skill takes {n} and gives {n}, so that they can be wired at random.
const crashCards = `
-- read --
-- flaky --
retry: {delay: 1ms}
-- down --
retry: 1
-- patched --
retry: 1
fallback: [down, read]
-- poll --
checks: [{if: output.n < 0, wait: not yet, every: 1ms}]
-- pay --
effect: write
undo: {skill: refund, with: {n: '${{ input.n }}', key: '${{ output.key }}'}}
-- refund --
effect: write
-- mute --
effect: write
-- keyed --
effect: write
idempotent: 1h
retry: {delay: 1ms}
-- rerouted --
effect: write
fallback: pay
-- approved --
effect: write
depends_on: [read, pay]
approval: steps.read.n > 0
handler: {test: {sends: '${{ steps.read.n }}'}}
-- price --
-- quoted --
effect: write
depends_on: price
approval: true
confirm: Pay ${{ steps.price.amount }}?
handler: {test: {sends: '${{ steps.price.amount }}'}}
-- needy --
depends_on: [read, flaky]
-- saga --
handler:
  workflow:
    on_failure: undo
    steps:
      - {skill: pay, with: '${{ input }}'}
      - {skill: down, if: input.n % 3 == 0, after: pay}
      - {skill: needy, with: {n: '${{ steps.pay.n }}'}}
-- repaid --
handler:
  workflow:
    on_failure: undo
    steps:
      - {skill: pay, with: '${{ input }}'}
      - {skill: refund, with: {n: '${{ input.n }}', key: '${{ steps.pay.key }}'}}
      - {skill: down, if: input.n % 2 == 1, after: refund}
result: '${{ input }}'
-- nest --
depends_on: read
checks: [{if: steps.read.n < 0, fail: never}]
concurrency: 2
handler: {workflow: {steps: [{skill: keyed, with: '${{ input }}'}, {skill: saga, with: {n: '${{ steps.keyed.n + 1 }}'}}]}}
`

func randomPlan(random *rand.Rand) string {
	skills := []string{
		"read",
		"flaky",
		"patched",
		"poll",
		"refund",
		"mute",
		"keyed",
		"rerouted",
		"approved",
		"quoted",
		"needy",
		"saga",
		"saga",
		"repaid",
		"repaid",
		"nest",
		"down",
	}
	skills = append(skills, crashWaitSkills()...)
	var plan, results []string
	sources := []string{"1", "2", "3"}
	call := func(n string) string {
		return fmt.Sprintf("skill: %s, with: {n: '${{ %s }}'}", skills[random.IntN(len(skills))], n)
	}
	for i := range 2 + random.IntN(4) {
		id, n := fmt.Sprint("s", i), sources[random.IntN(len(sources))]
		step, result := call(n), "steps."+id+"?.n"
		switch random.IntN(5) {
		case 0:
			step, result = fmt.Sprintf("for_each: '[%s, 5]', %s", n, call("item")), "map(steps."+id+" ?? [], #?.n)"
		case 1:
			step = fmt.Sprintf("steps: [{id: a, %s}, {id: b, %s}]", call(n), call("steps.a.n + 1"))
		default:
			sources = append(sources, "steps."+id+".n")
		}
		if random.IntN(3) == 0 {
			step += ", on_error: continue"
		}
		plan, results = append(plan, fmt.Sprintf("  - {id: %s, %s}", id, step)), append(results, result)
	}
	return fmt.Sprintf(
		"mode: %s\non_failure: %s\nresult: '${{ [%s] }}'\nsteps:\n%s\n",
		[]string{"parallel", "parallel", "sequential"}[random.IntN(3)],
		[]string{"stop", "undo"}[random.IntN(2)],
		strings.Join(results, ", "),
		strings.Join(plan, "\n"),
	)
}

// service is the world outside one run. It knows calls by their keys.
type service struct {
	asked   map[string]int
	applied map[string]int
	// effects names what each key did, as skill and n.
	effects map[string]string
	refunds map[string]int
	// sent is what each write that needs approval was made with, in the form that its approver sees.
	sent map[string]string
	// toldAt is when each event was acknowledged, by its key.
	toldAt map[string]time.Time
}

func newService() *service {
	return &service{map[string]int{}, map[string]int{}, map[string]string{}, map[string]int{}, map[string]string{}, map[string]time.Time{}}
}

// answer is the service's whole behaviour, for one request.
func (s *service) answer(id, key string, input map[string]any) (skill.Response, error) {
	s.asked[key]++
	first, body := s.asked[key] == 1, map[string]any{"n": input["n"]}
	switch id {
	case "down", "patched", "rerouted":
		return skill.Response{}, errDown
	case "flaky":
		if first {
			return skill.Response{}, errSilence
		}
	case "poll":
		if first {
			body["n"] = value.Int(-1)
		}
	case "announce":
		body["told"] = input["key"]
	case "price":
		// The price moves between the question and the check that follows its answer.
		s.asked["prices"]++
		body["amount"] = value.Int(min(s.asked["prices"], 3))
	case "pay", "refund", "mute", "keyed", "approved", "quoted":
		if id != "keyed" || s.applied[key] == 0 {
			s.applied[key]++
		}
		if paid, ok := input["key"].(string); ok {
			s.refunds[paid]++
		}
		s.effects[key], body["key"] = id+" "+value.Text(input["n"]), key
		if first && (id == "mute" || id == "keyed") {
			return skill.Response{}, errSilence
		}
	}
	return skill.Response{Body: body}, nil
}

// crashLab runs one plan, and then again from each prefix of its journal, as a crash would leave it.
type crashLab struct {
	*world
	service *service
	// given are the answers that the run has taken, and approved what each key's latest approval showed.
	given    []Answer
	approved map[string]string
	// crashedID is the run that crash made last.
	crashedID string
	// confirmed is what each key's latest confirmation showed. It is nil if the plan needs none.
	confirmed map[string]PlannedWrite
}

func keyOf(runID, path string) string { return value.Digest(runID, path)[:32] }

// finish answers every question truthfully until the run ends.
func (lab *crashLab) finish(o outcome) outcome {
	for o.Status == dag.Waiting {
		questions := Questions(o.Waiting)
		if len(questions) == 0 {
			o = lab.passTime(o)
			continue
		}
		prompt := questions[0]
		answer, key := prompt.Reply(Approve), keyOf(o.RunID, prompt.Step)
		if prompt.Kind == dag.Outcome && lab.service.applied[key] == 0 {
			answer.Action = NotHappened
		} else if prompt.Kind == dag.Outcome {
			answer.Action, answer.Output = Happened, map[string]any{"n": prompt.Input.(map[string]any)["n"], "key": key}
		}
		if prompt.Kind == dag.Approval {
			lab.approved[key] = shownIn(prompt)
		}
		lab.noteConfirmed(o.RunID, prompt)
		o = o.answer(answer)
		lab.given = append(lab.given, answer)
		lab.answerAgain(o)
	}
	return o
}

func (lab *crashLab) noteConfirmed(runID string, prompt Prompt) {
	for _, write := range prompt.Writes {
		lab.confirmed[keyOf(runID, write.Step)] = write
	}
}

// auditConfirmed checks that each write of the plan was shown to a person, as it was then made.
func (lab *crashLab) auditConfirmed(o outcome) {
	for _, step := range o.Steps {
		if lab.confirmed == nil || !step.Wrote || step.Outside != nil && step.Outside.Card != "" {
			continue
		}
		key := keyOf(o.RunID, step.ID)
		shown, made := lab.confirmed[key], step.Input.(map[string]any)["n"]
		_, wasDescribed := shown.Input["n"].(string)
		if shown.Skill != step.Skill || !wasDescribed && shown.Input["n"] != made {
			lab.Fatalf("%s was made with %v, and confirmed as %s", step.ID, made, value.JSON(shown))
		}
		price := strings.Trim(shown.Text, "Pay ?")
		if step.Skill == "quoted" && len(price) == 1 && lab.service.sent[key] != "" && !strings.HasSuffix(lab.service.sent[key], ","+price+"]") {
			lab.Fatalf("%s was sent with %s, and confirmed as %q", step.ID, lab.service.sent[key], shown.Text)
		}
	}
}

// shownIn returns the arguments and the one fact that an approval shows.
func shownIn(prompt Prompt) string {
	return value.JSON(append([]any{prompt.Input}, slices.Collect(maps.Values(prompt.Facts))...))
}

// answerAgain sends the latest answer a second time and an earlier one late, each with its digest, with only its
// step, and with neither. A write in doubt is also said not to have happened. The run must refuse them all.
func (lab *crashLab) answerAgain(o outcome) {
	for _, named := range []Answer{lab.given[len(lab.given)-1], lab.given[(len(lab.given)-1)/2]} {
		if named.Action == Happened {
			named.Action, named.Output = NotHappened, nil
		}
		for _, answer := range []Answer{named, {Action: named.Action, Step: named.Step}, {Action: named.Action}} {
			_, err := o.try(Resumption{Answer: &answer})
			if _, refused := errors.AsType[*AnswerError](err); !refused {
				lab.Fatalf("the stale answer %s was not refused: %v", value.JSON(answer), err)
			}
		}
	}
}

// retry sends the request that started a run again, which must start nothing.
func (lab *crashLab) retry(job Job, o outcome) {
	expect(lab, "the run of a retried request", lab.do(job).RunID, o.RunID)
}

// crash makes a run whose journal stops after count records, and a service that has seen what those records show.
// A write whose intent is the last word on it has arrived, or not.
func (lab *crashLab) crash(whole *store.Stored, count int, arrived bool) (_ outcome, inFlight bool) {
	ctx, id := lab.Context(), store.NewID(time.Now())
	files, err := lab.Store.Files(ctx, whole.ID)
	lab.must(err)
	var head header
	lab.must(value.DecodeInto(whole.Header, &head))
	// The copy started just long enough ago for its records and the downtime to have passed.
	shift := time.Since(head.Now) - downtime
	if count > 0 {
		var last record
		lab.must(value.DecodeInto(whole.Records[count-1], &last))
		shift -= duration(last.AtMS)
	}
	head.Now, lab.crashedID = head.Now.Add(shift), id
	log, _, err := lab.Store.Begin(ctx, store.Start{
		Run: store.Run{ID: id, Caller: whole.Caller}, Header: []byte(value.JSON(head)), Sources: store.NewSources(files),
		Key: id, KeyDigest: value.Digest(head.Plan, map[string]any{}),
	})
	lab.must(err)
	lab.service, lab.given, lab.approved = newService(), nil, map[string]string{}
	clear(lab.confirmed)
	asks := map[string]*Prompt{}
	var rekey []string
	sent := map[string]*skill.StepResult{}
	for _, line := range whole.Records[:count] {
		var rec record
		lab.must(value.DecodeInto(line, &rec))
		for path := rec.Path; path != ""; path = path[:max(strings.LastIndexByte(path, '/'), 0)] {
			rekey = append(rekey, keyOf(whole.ID, path), keyOf(id, path))
		}
		line, rec = []byte(strings.NewReplacer(rekey...).Replace(string(line))), record{}
		lab.must(value.DecodeInto(line, &rec))
		rec.moveInTime(shift)
		lab.tellAgain(rec)
		if rec.Kind == intended {
			rec.Intent.Digest = writeDigest(rec.Step.Skill, rec.Step.Input)
		}
		log.Append([]byte(value.JSON(rec)))
		switch {
		case rec.Kind == asked:
			asks[rec.Path] = rec.Prompt
		case rec.Kind == answered && rec.Answer.Action == Approve:
			lab.approved[keyOf(id, rec.Path)] = shownIn(*asks[rec.Path])
			lab.noteConfirmed(id, *asks[rec.Path])
		case rec.Kind == intended:
			sent[rec.Path] = rec.Step
		case rec.Kind == attempted && sent[rec.Path] != nil:
			_, _ = lab.service.answer(rec.Attempt.Skill, keyOf(id, rec.Path), sent[rec.Path].Input.(map[string]any))
			delete(sent, rec.Path)
		case rec.Kind == attempted && !rec.Attempt.Unsent:
			lab.service.asked[keyOf(id, rec.Path)]++
		}
	}
	for path, step := range sent {
		if arrived {
			_, _ = lab.service.answer(step.Skill, keyOf(id, path), step.Input.(map[string]any))
		}
	}
	lab.must(log.Finish(ctx, store.Running, false))
	return outcome{lab.world, &Result{RunID: id}}, len(sent) > 0
}

// audit checks the run's account of its writes against the service's, and returns the writes.
func (lab *crashLab) audit(o outcome, undoes bool) []string {
	lab.auditConfirmed(o)
	s := lab.service
	reported := map[string]bool{}
	for _, step := range o.Steps {
		reported[keyOf(o.RunID, step.ID)] = step.Wrote
	}
	for key, times := range s.applied {
		if times != 1 || s.refunds[key] > 1 || !reported[key] {
			lab.Fatalf(
				"%s was applied %d times, refunded %d times, and reported: %v\n%s",
				s.effects[key],
				times,
				s.refunds[key],
				reported[key],
				value.JSON(o.Result),
			)
		}
		if undoes && o.Status == dag.Failed && strings.HasPrefix(s.effects[key], "pay ") && s.refunds[key] != 1 {
			lab.Fatalf("%s was not undone\n%s", s.effects[key], value.JSON(o.Result))
		}
	}
	for key, sent := range s.sent {
		if sent != lab.approved[key] {
			lab.Fatalf("%s was sent with %s, and its approver was shown %s", s.effects[key], sent, lab.approved[key])
		}
	}
	return slices.Sorted(maps.Values(s.effects))
}

func TestACrashAfterAnyRecordRepeatsAndLosesNoWrite(t *testing.T) {
	onlyLocally(t)
	for seed := range uint64(*crashSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onFakeClock(t, func(t *testing.T) { crashAfterEachRecord(t, seed) })
		})
	}
}

func crashAfterEachRecord(t *testing.T, seed uint64) {
	lab := &crashLab{world: journalledWorld(t, crashCards+crashWaitCards), service: newService(), approved: map[string]string{}}
	for _, used := range lab.snapshot.Current() {
		lab.on(used.ID, func(_ context.Context, call *skill.Call) (skill.Response, error) {
			lab.mu.Lock()
			defer lab.mu.Unlock()
			if call.Card.ID == "approved" || call.Card.ID == "quoted" {
				lab.service.sent[call.Key()] = value.JSON([]any{call.Input, call.Request})
			}
			if call.Card.ID == "announce" {
				lab.tellTwice("early", call.Input["key"].(string))
			}
			return lab.service.answer(call.Card.ID, call.Key(), call.Input)
		})
	}
	plan := randomPlan(rand.New(rand.NewPCG(seed, 1)))
	t.Log(plan)
	undoes := strings.Contains(plan, "on_failure: undo")
	job := lab.job(plan)
	job.IdempotencyKey, job.Confirm = "first", seed%2 == 1
	if job.Confirm {
		lab.confirmed = map[string]PlannedWrite{}
	}
	want := lab.finish(lab.do(job))
	lab.retry(job, want)
	writes := lab.audit(want, undoes)
	lab.auditWaits(want, 0)
	whole, err := lab.Store.Read(t.Context(), want.RunID)
	lab.must(err)
	for count := range len(whole.Records) {
		for _, arrived := range []bool{true, false} {
			crashed, inFlight := lab.crash(whole, count, arrived)
			job.IdempotencyKey = crashed.RunID
			lab.retry(job, crashed)
			got := lab.finish(crashed.resume())
			lab.retry(job, got)
			gotWrites := lab.audit(got, undoes)
			lab.auditWaits(got, count)
			// Which writes start before a failure stops the rest is a matter of timing.
			if got.Status != want.Status || value.JSON(got.Output) != value.JSON(want.Output) ||
				got.Status == dag.Succeeded && !slices.Equal(gotWrites, writes) {
				t.Fatalf("after %d records:\n got %q %s\nwant %q %s", count, gotWrites, value.JSON(got.Result), writes, value.JSON(want.Result))
			}
			if !inFlight {
				break
			}
		}
	}
}

var crashSeeds = flag.Int("seeds", 12, "how many random plans the crash test builds")
