package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
)

// past is what a resumed run knows from the journal.
type past struct {
	// latest says that the cards are today's, not those that the records were made with.
	latest bool
	// lenient gives a write its journalled response whatever its arguments now are.
	lenient bool
	// tasks wait, by path, for a record to answer them.
	tasks map[string]*task
	// shown is how each step last stood in the journal.
	shown map[string]*skill.StepResult
	// unshown are the steps that ended with no record of it.
	unshown []*state
	// undosBegun holds the paths of the undos that have records.
	undosBegun map[string]bool
	// stops are the times when no process drove the run.
	stops []wait
	// cancelled says that a person had cancelled the run before this resume.
	cancelled bool
	// resuming says that the run is being brought back to life, and has not gone on yet.
	resuming bool
}

// carryOut is run.carryOut during a replay. It changes nothing outside the run and starts no timer: a task waits for its
// record, and a sleep is over at once.
func (p *past) carryOut(s *state, c dag.Command) (event dag.Event, answered bool) {
	if trial := s.run.Trial; trial != nil && (c.Op == dag.Evaluate || c.Op == dag.Admit) {
		// A test's stand-ins leave no records, so they answer again.
		return trial.carryOut(s, c)
	}
	switch c.Op {
	case dag.Attempt, dag.Recall, dag.Admit, dag.LookUpKeys:
		p.tasks[s.node.Path()] = s.newTask(c)
	case dag.Sleep:
		return dag.Event{Node: s.node}, true
	case dag.Ask:
		s.run.ask(s)
	case dag.Deadline:
		s.startTimeout(c.Delay)
	case dag.Cancel:
		if s.task != nil && s.task.intent == nil {
			delete(p.tasks, s.node.Path())
		}
		return s.withdraw()
	case dag.Report:
		s.conclude()
		p.reported(s)
	default:
		return s.carryOut(c)
	}
	return event, false
}

// reported gives a step that ended in an earlier process its times back.
func (p *past) reported(s *state) {
	step := p.shown[s.node.Path()]
	if step == nil || step.Status != string(s.node.Status) {
		p.unshown = append(p.unshown, s)
		return
	}
	s.started = duration(step.StartedMS)
	s.ended = s.started + duration(step.DurationMS)
}

func duration(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

// notVoided returns the records that no later resume has voided.
func notVoided(records []record) []record {
	calls, deadlines, late := map[string]bool{}, map[string]bool{}, false
	kept := make([]record, 0, len(records))
	for _, rec := range slices.Backward(records) {
		void := false
		switch rec.Kind {
		case resumed:
			for _, path := range rec.Resume.Calls {
				calls[path] = true
			}
			for _, path := range rec.Resume.Deadlines {
				deadlines[path] = true
			}
			late = late || rec.Resume.Overdue
		case retried:
			calls, deadlines, late = map[string]bool{}, map[string]bool{}, false
		case attempted:
			// The rounds that a call has run stand: only what it did after the last of them is tried afresh.
			if rec.Attempt.proposal() != nil {
				delete(calls, rec.Path)
			}
			void = calls[rec.Path]
		case intended, recalled:
			void = calls[rec.Path]
		case keysLookedUp:
			// A look-up that refused nothing stands, since the approval that followed it does.
			void = calls[rec.Path] && rec.Refusal != nil
		case lockRefused:
			// Stale reads stand, since the reads that replaced them do.
			void = calls[rec.Path] && rec.Lock == deadlocked
		case answered:
			void = calls[rec.Path] && rec.Answer.Action.answers(dag.Outcome)
		case timedOut, scheduled:
			void = deadlines[rec.Path]
		case woken:
			void = deadlines[rec.Path] || calls[rec.Path]
		case asked:
			void = deadlines[rec.Path] || calls[rec.Path] && rec.Prompt.Kind == dag.TimeWait
		case overdue:
			void = late
		}
		if !void {
			kept = append(kept, rec)
		}
	}
	slices.Reverse(kept)
	return kept
}

// replay brings a new machine to where the records end, and returns those that found no place.
func (r *run) replay(records []record, latest bool) (unplaced []record) {
	r.past = &past{latest: latest, tasks: map[string]*task{}, shown: map[string]*skill.StepResult{}}
	r.carryOut, r.replaying = r.past.carryOut, true
	r.past.stops = stopsIn(records)
	var untold []Prompt
	for _, rec := range records {
		r.digests.note(rec)
		switch rec.Kind {
		case stepped:
			r.past.shown[rec.Path] = rec.Step
		case skipped:
			r.past.shown[rec.Path] = &skill.StepResult{Status: string(dag.Skipped), StartedMS: rec.AtMS}
		case resumed:
			r.stretch++
		case asked:
			untold = append(untold, r.digests.identify(*rec.Prompt))
		case ended:
			r.hasWaited = r.hasWaited || rec.End.Status == dag.Waiting
			if rec.End.Status == dag.Failed {
				r.failures++
			}
			for ; len(untold) > 0; untold = untold[1:] {
				r.tell(untold[0])
			}
		}
	}
	records = notVoided(records)
	r.past.undosBegun = undosBegunIn(records)
	r.start()
	r.settle()
	return r.place(records)
}

func (r *run) place(records []record) (unplaced []record) {
	for _, rec := range records {
		r.now = duration(rec.AtMS)
		if !r.replayOne(rec) {
			unplaced = append(unplaced, rec)
		}
	}
	return unplaced
}

func (r *run) replayOne(rec record) (placed bool) {
	t := r.past.tasks[rec.Path]
	// answer takes the waiting task, if it is of this kind.
	answer := func(op dag.Op) bool {
		if t == nil || t.op != op {
			return false
		}
		delete(r.past.tasks, rec.Path)
		t.task = nil
		return true
	}
	switch rec.Kind {
	case intended:
		if t == nil || t.op != dag.Attempt || t.number != rec.Intent.Number ||
			writeDigest(t.callee.ID, t.input) != rec.Intent.Digest && !r.past.lenient {
			return false
		}
		t.begin(rec.Intent, r.origin.Add(r.now))
	case attempted:
		if t == nil || t.number != rec.Attempt.Number || t.callee.ID != rec.Attempt.Skill || !answer(dag.Attempt) {
			return false
		}
		stored := *rec.Attempt
		r.apply(t.attempted(&stored))
	case recalled:
		if !answer(dag.Recall) {
			return false
		}
		r.apply(t.recalled(rec.Kept))
	case keysLookedUp:
		if !answer(dag.LookUpKeys) {
			return false
		}
		r.apply(t.keysLookedUp(rec.Refusal))
	case admitted:
		if !answer(dag.Admit) {
			return false
		}
		r.apply(dag.Event{Node: t.node})
	case lockRefused:
		if !answer(dag.Attempt) && !answer(dag.Admit) {
			return false
		}
		r.apply(t.notMade(rec.Lock))
	case answered:
		return r.replayAnswer(*rec.Answer)
	case reversed:
		return r.act(Answer{Action: Undo}) == nil
	case retried:
		// The steps that end from here on replace those that have.
		r.past.unshown = nil
		r.retryItems(*rec.Answer)
	case overdue:
		r.apply(dag.Event{Verdict: dag.TimeOut})
	case timedOut, scheduled:
		r.replayTimeout(rec)
	case asked, unasked:
		// A question that was asked stands, even if the card has gained once_per since.
		if rec.Kind == asked && rec.Prompt.Kind == dag.Approval && answer(dag.LookUpKeys) {
			r.apply(t.keysLookedUp(nil))
		}
		r.replayAsk(rec)
	case woken:
		return r.replayWakening(rec)
	case counted:
		if n := r.askedAt[rec.Path]; n != nil {
			r.state(n).markCounted()
		}
	case exchanged:
		r.usage.Add(rec.Exchange.Usage)
	}
	return true
}

// replayAnswer gives a journalled answer to its question, and reports whether it fitted. Such an answer names only the
// question's subject, and its values were checked when it was given.
func (r *run) replayAnswer(answer Answer) (placed bool) {
	n, prompt := r.openQuestion(answer)
	if prompt == nil {
		return false
	}
	sameSubject := answer.Digest == prompt.Digest || answer.Digest == "" && prompt.Plan != nil
	if !sameSubject || answer.Action == Choose && answer.checkValues(*prompt) != nil {
		return false
	}
	// The digests have been told of every record already.
	return r.settleQuestion(n, answer, func(record) {}) == nil
}

// checkPlaced refuses to go on if a write that was sent has no place in the run as it now is: it could be sent again.
func checkPlaced(unplaced []record, latest bool) error {
	for _, rec := range unplaced {
		if rec.Kind != intended {
			continue
		}
		cure := "the configuration may have changed since it started"
		if latest {
			cure = "resume it without --latest"
		}
		return &AnswerError{
			Message: fmt.Sprintf(
				"the run cannot continue safely: it has already sent the write %s, and would now reach it by different steps or with different arguments; %s",
				rec.Path,
				cure,
			),
		}
	}
	return nil
}

// goLive ends the replay. A write that was sent and never answered is in doubt; every other task,
// and one that is with a worker, is yet to be done.
func (r *run) goLive(change *resumption) {
	p := r.past
	tasks := slices.SortedFunc(maps.Values(p.tasks), func(a, b *task) int { return a.node.ID - b.node.ID })
	r.carryOut, r.replaying, p.tasks = (*state).carryOut, false, nil
	if r.Trial != nil {
		r.carryOut = r.Trial.carryOut
	}
	r.tick()
	r.deadline, r.resumedAt = r.now+r.Timeout-r.replayTook, r.now
	p.stops[len(p.stops)-1].to = r.now
	p.resuming = true
	defer func() { p.resuming = false }()
	r.record(record{Kind: resumed, Resume: change, Deployment: r.deployment}, nil)
	r.journalHidden(r.hidden.all())
	for _, s := range p.unshown {
		s.publish()
	}
	for _, n := range r.askers() {
		r.state(n).resumeAsk()
	}
	for _, a := range r.alarms.byName {
		if a.isTimeout {
			r.state(a.node).resumeTimeout(change.afterEnd)
		}
	}
	var inDoubt []*task
	for _, t := range tasks {
		switch {
		case t.intent.diedWithProcess():
			t.result = &attemptResult{Attempt: attempt{Error: errDiedMidWrite()}}
			inDoubt = append(inDoubt, t)
		case t.intent == nil && t.inDoubt:
			notSent := &storedError{Code: skill.OutcomeUnknown, Message: "it was not sent again", Fate: skill.Refused}
			t.result = &attemptResult{Attempt: attempt{Unsent: true, Error: notSent}}
			inDoubt = append(inDoubt, t)
		default:
			r.queue(t)
		}
	}
	r.queueInKeyOrder()
	for _, t := range inDoubt {
		t.deliver()
	}
}

// repeatIdempotent settles the writes in doubt that are safe to send again.
func (r *run) repeatIdempotent() {
	for _, n := range r.askers() {
		if prompt := r.asks[n]; prompt != nil && prompt.Kind == dag.Outcome && r.state(n).mayRepeat() {
			// It fails only in a run that is being cancelled.
			_ = r.act(r.digests.identify(*prompt).Reply(repeat))
		}
	}
}
