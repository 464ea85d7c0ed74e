package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// Trial makes a job a test of a card. The engine's store must be a scratch one that tells the time by Present. Waits take no
// time, and only once_per and quota remember anything. Every function must be set.
type Trial struct {
	// Resumable journals the runs, which otherwise stay in memory until they end.
	Resumable bool
	// Live keeps the real secrets and the real waits between attempts. Otherwise every secret reads as the mask,
	// nothing need be set up, no rate is limited, and a wait only moves the run's clock on.
	Live bool
	// AnyCaller passes over allowed_callers.
	AnyCaller bool
	// AsksFirst has a call that needs approval get that far before Given is asked.
	AsksFirst bool
	// ChecksWrites has a write pass its dependencies, its checks and its confirmation before Given is asked.
	ChecksWrites bool
	// RunID and Now replace the run's own, if they are set. Vars are laid over the configuration's.
	RunID         string
	Now           time.Time
	Vars, Session map[string]any

	// Given is asked once a call's arguments are valid. If it answers, the call ends so, and nothing of it runs.
	// The failure OutcomeUnknown leaves a write in doubt, and any other counts as a refusal.
	// A run that is resumed asks again about the calls that it has made, and must get the same answers.
	Given func(n *dag.Node, input map[string]any) (output any, failure *skill.Error, given bool)
	// HasStandIn reports whether Given answers every call of a step.
	HasStandIn func(*dag.Step) bool
	// Event gives the data of the event that a step waits for, or nil if the wait is to time out. Its error fails the step.
	Event func(*dag.Node, Prompt) (data map[string]any, failure *skill.Error)
	// Approval is told of an approval when it is asked and when it escalates, and says what becomes of it: Approve, Deny, or "" to
	// leave it unanswered.
	Approval func(*dag.Node, Prompt) Action
	// AnswerDelay is how long the approver of a call takes.
	AnswerDelay func(*dag.Node) time.Duration
	// Handle is called in place of every handler.
	Handle func(context.Context, *dag.Node, *skill.Call) (skill.Response, error)
	// Held is told of each check whose condition holds.
	Held func(*skill.Check)
	// Undone is told of each undo that has succeeded, with the path of the write that it reversed.
	Undone func(write string, undo skill.StepResult)
	// Ended gets what the card's expressions read at the end of the run.
	Ended func(expr.Env)

	// unanswered are the nodes whose waits have yet to be offered a stand-in.
	unanswered []*dag.Node
	// began holds the test's time at the start of each run, by the run's id.
	began map[string]time.Time
	// skipped is how much time the waits of a run that is not Resumable have passed over.
	skipped atomic.Int64
	// answered holds the paths of the calls whose AnswerDelay has passed.
	answered []string
	// refusals holds what once_per and quota made of each write that has a stand-in, since a replay must find the same.
	refusals map[string]error
}

// Present is the time in the test. If Now is set, only a new Now or a wait moves it.
func (t *Trial) Present() time.Time {
	return cmp.Or(t.Now, time.Now()).Add(time.Duration(t.skipped.Load()))
}

// adapt turns a new or restored run into a test.
func (t *Trial) adapt(r *run) {
	t.unanswered = nil
	r.id, r.session = cmp.Or(t.RunID, r.id), t.Session
	t.setClock(r)
	r.vars = maps.Clone(r.vars)
	maps.Copy(r.vars, t.Vars)
	r.executor, r.carryOut = trialExecutor{r.localExecutor(), t}, t.carryOut
	r.rules = runRules{
		unthrottled: !t.Live, needsNoSetup: !t.Live, admitsAnyCaller: t.AnyCaller,
		takesNoLocks: true, sendsNoNotices: true, checkHeld: t.Held,
	}
}

// setClock starts a new run at Now. If Now has moved on when the run is restored, that much time has passed in the run.
func (t *Trial) setClock(r *run) {
	if t.Now.IsZero() {
		return
	}
	if !r.restored {
		if t.began == nil {
			t.began = map[string]time.Time{}
		}
		t.began[r.id] = t.Now
	}
	r.settings.Now = cmp.Or(t.began[r.id], t.Now)
	r.origin = r.origin.Add(r.settings.Now.Sub(t.Now))
}

// trialExecutor makes attempts in this process, with the test's stand-ins in place of the world outside.
type trialExecutor struct {
	*localExecutor
	trial *Trial
}

func (e trialExecutor) prepare(ctx context.Context, spec *attemptSpec) (preparedAttempt, error) {
	a := e.newAttempt(ctx, spec)
	a.handler = func(ctx context.Context, call *skill.Call) (skill.Response, error) {
		return e.trial.Handle(ctx, spec.node, call)
	}
	a.remember = func(context.Context, string, any) error { return nil }
	if !e.trial.Live {
		a.secret = func(string) (string, bool) { return config.Mask, true }
		a.now = func() time.Time { return cmp.Or(e.trial.Now, spec.settings.Now) }
	}
	return a.prepare()
}

// carryOut skips waits and approvals, and ends the calls whose output the test gives. It leaves the rest to the run.
func (t *Trial) carryOut(s *state, c dag.Command) (event dag.Event, answered bool) {
	switch {
	case c.Op == dag.Report:
		t.noteEnd(s)
		return s.carryOut(c)
	case c.Op == dag.Sleep && !t.Live:
		s.run.skip(c.Delay)
		fallthrough
	case c.Op == dag.Admit:
		return dag.Event{Node: s.node}, true
	case c.Op != dag.Evaluate:
		return s.carryOut(c)
	}
	event = s.evaluate(c.Stage)
	switch {
	case event.Verdict == dag.Approve && s.approvedAtOnce():
		event.Verdict = dag.Done
		fallthrough
	case event.Verdict == dag.Done && (c.Stage == dag.Input || c.Stage == dag.Ready):
		if s.asksFirst() != (c.Stage == dag.Ready) || s.node.InPreview() && s.node.Step.Writes {
			break
		}
		if ended, given := s.endAsGiven(); given {
			ended.Digest = event.Digest
			return ended, true
		}
	}
	return event, true
}

func (t *Trial) noteEnd(s *state) {
	n := s.node
	if n.Skill() == nil || n.InPreview() {
		return
	}
	s.freeGuards()
	if n.Frame.Role == dag.Undo && n.Status == dag.Succeeded {
		t.Undone(n.Parent().Path(), s.run.hidden.step(s.stepResult()))
	}
}

// asksFirst reports whether a call gets its stand-in only once it is ready, and not as soon as its arguments are valid.
func (s *state) asksFirst() bool {
	trial, callee := s.run.Trial, s.node.Skill()
	isGuarded := callee.Approval != nil || len(callee.ChecksAt(dag.Ready)) > 0 || s.node.NeedsConfirmation()
	return trial.AsksFirst && callee.Approval != nil || trial.ChecksWrites && callee.Writes && isGuarded ||
		trial.runsDependenciesForGuards(callee)
}

// endAsGiven ends a call with its stand-in, if it has one, unless once_per or a quota refuses it.
func (s *state) endAsGiven() (event dag.Event, given bool) {
	output, failure, given := s.run.Trial.Given(s.node, s.input)
	if !given {
		return event, false
	}
	if refusal := s.run.Trial.guardStandIn(s); refusal != nil {
		return s.failed(dag.Input, refusal), true
	}
	if failure == nil {
		s.output, s.completeness = output, 1
		return dag.Event{Node: s.node, Verdict: dag.Given}, true
	}
	event = s.failed(dag.Input, failure)
	if failure.Code == skill.OutcomeUnknown && s.node.Skill().Writes {
		event.Verdict = dag.GivenDoubt
	}
	event.Failure.Replaceable = failure.Code.Transient() || !s.node.Skill().Writes && spoilsOutput(failure.Code)
	return event, true
}

// passTime moves the clock of a test's run on.
func (r *run) passTime(length time.Duration) {
	r.origin = r.origin.Add(-length)
	r.tick()
	if !r.Trial.Resumable {
		r.Trial.skipped.Add(int64(length))
	}
}

// skip moves the run's clock on, and stops the workflows whose time that uses up.
func (r *run) skip(delay time.Duration) {
	r.passTime(delay)
	for _, a := range r.alarms.byName {
		if a.isTimeout && !a.at.IsZero() && !a.at.After(r.present()) {
			r.enqueue(r.machine.Apply(r.state(a.node).expire()))
		}
	}
}

// approvedAtOnce reports whether the test approves the call as soon as it is asked, so that nothing need be checked again.
func (s *state) approvedAtOnce() bool {
	prompt := *s.approval
	prompt.Step, prompt.Kind, prompt.Skill, prompt.Input = s.node.Path(), dag.Approval, s.node.Skill().ID, s.input
	trial := s.run.Trial
	return trial.Approval(s.node, prompt) == Approve && (trial.AnswerDelay(s.node) == 0 || slices.Contains(trial.answered, prompt.Step))
}

// takeStandIns ends the waits for which a test gives an event or an answer, and reports whether there were any.
func (r *run) takeStandIns() bool {
	if r.Trial == nil || len(r.Trial.unanswered) == 0 {
		return false
	}
	n := r.Trial.unanswered[0]
	r.Trial.unanswered = r.Trial.unanswered[1:]
	s, prompt := r.state(n), r.asks[n]
	switch {
	case prompt == nil:
	case prompt.Kind == dag.Approval:
		s.answerAsTested(*prompt)
	case prompt.Kind == dag.EventWait:
		data, failure := r.Trial.Event(n, *prompt)
		if failure != nil {
			r.dropAsk(n)
			s.err = failure
			r.apply(dag.Event{Node: n, Verdict: dag.Fail})
		} else if data != nil {
			s.wake(waitOutcome{Event: n.Path(), Data: data})
		}
	}
	return true
}

func (s *state) answerAsTested(prompt Prompt) {
	r := s.run
	action := r.Trial.Approval(s.node, prompt)
	if delay := r.Trial.AnswerDelay(s.node); delay > 0 {
		r.Trial.answered = append(r.Trial.answered, prompt.Step)
		r.passTime(delay)
		r.exemptFromTimeout(delay)
	}
	if action == Approve && s.node.Deps == nil {
		// With dependencies, the call is checked again, and gets its stand-in then.
		if ended, given := s.endAsGiven(); given {
			r.dropAsk(s.node)
			r.apply(ended)
			return
		}
	}
	if action != "" {
		_ = r.act(r.digests.identify(prompt).Reply(action)) // It fails only in a run that is being stopped.
	}
}
