package engine

import (
	"context"
	"time"

	"skillrun/internal/base/budget"
	"skillrun/internal/core/dag"
)

// task is a command of the machine that takes time, so it is performed outside the run's lock: an Attempt, a Recall from
// the cache, the Admit of a workflow that takes turns, or the LookUpKeys of a write that is previewed or needs approval.
type task struct {
	*state
	callee *dag.Skill
	op     dag.Op
	lane   *lane
	began  time.Time

	// The run's lock guards these. cancel is set once the task has left the queue, and ends its context.
	cancel    context.CancelFunc
	cancelled bool
	// isBehindRival says that the task waits for an earlier call with the same once_per key.
	isBehindRival bool
	// hasLeftQueue says that the task has given back its place, as it does before it waits for a check lock.
	hasLeftQueue bool

	// number counts the node's attempts, and inDoubt says that an earlier one may have been sent.
	number  int
	inDoubt bool
	// intent is set, under the run's lock, once a write has begun. It can then no longer be cancelled.
	intent   *intent
	breakers []func(error)
	result   *attemptResult

	// These are for a Recall. stale says that it serves a fallback, and kept is what it found.
	maxAge    time.Duration
	recallKey string
	stale     bool
	kept      *cachedResult

	// refusal is what a LookUpKeys found.
	refusal *storedError

	// wanted is the check lock that the task must take first. lockOutcome or lockErr is set if it then did nothing more.
	wanted       *checkLock
	waitsForLock bool
	lockOutcome  lockOutcome
	lockErr      error

	// leave gives back the slot that an Admit got.
	leave func()
}

// newTask makes the task for a command, as the node's current one.
func (s *state) newTask(c dag.Command) *task {
	s.task = &task{state: s, callee: c.Node.Skill(), op: c.Op, maxAge: c.Delay, number: c.Node.Attempts, inDoubt: c.Node.InDoubt()}
	return s.task
}

// start does what needs the run's lock before the task is performed. It returns the task's context, which carries the
// account that holds the memory of a handler's request and response.
func (t *task) start(account *budget.Account) context.Context {
	r := t.run
	t.began = r.origin.Add(r.now)
	t.prepareLock()
	switch {
	case t.op == dag.Recall:
		t.keyCache()
		fallback, _ := t.node.StandIn()
		t.recallKey, t.stale = t.cacheKey, fallback != nil
	case t.op != dag.Attempt:
	case r.rules.journalsStarts:
		t.show()
	case r.Watch != nil:
		r.watch(t.state)
	}
	ctx, cancel := context.WithCancel(context.WithValue(r.handlersContext, budget.ContextKey{}, account))
	t.cancel = cancel
	return ctx
}

// perform is called without the run's lock.
func (t *task) perform(ctx context.Context) {
	defer t.cancel()
	if !t.takeLock(ctx) {
		return
	}
	switch t.op {
	case dag.Attempt:
		t.result = t.makeAttempt(ctx)
		t.checkProposedPlan(&t.result.Attempt)
	case dag.Recall:
		t.recall()
	case dag.LookUpKeys:
		t.refusal = t.lookUpKeys(ctx)
	default:
		// If the wait is cancelled the machine starts nothing, and if the journal is down neither can a write.
		t.leave, _ = t.run.gate("skill "+t.callee.ID, t.callee.Throttle).enter(ctx, t.run)
	}
}

// deliver journals what a task found, and tells the machine.
func (t *task) deliver() {
	r := t.run
	t.task = nil
	if t.deliverLock() {
		return
	}
	switch t.op {
	case dag.Attempt:
		t.deliverAttempt()
	case dag.Recall:
		r.record(record{Kind: recalled, Kept: t.kept}, t.node)
		r.apply(t.recalled(t.kept))
	case dag.LookUpKeys:
		r.record(record{Kind: keysLookedUp, Refusal: t.refusal}, t.node)
		r.apply(t.keysLookedUp(t.refusal))
	default:
		t.releaseSlot = t.leave
		if !t.cancelled {
			r.record(record{Kind: admitted}, t.node)
		}
		r.apply(dag.Event{Node: t.node})
	}
}

func (t *task) lookUpKeys(ctx context.Context) *storedError {
	switch {
	case t.run.Store == nil:
		return nil
	case t.precedesApproval():
		return t.lookUpLastingKeys(ctx)
	}
	return t.lookUpForeseenKeys(ctx)
}

// keysLookedUp returns the event that answers a LookUpKeys.
func (t *task) keysLookedUp(refusal *storedError) dag.Event {
	switch {
	case !t.precedesApproval():
		return t.foreseenKeysLookedUp(refusal)
	case refusal == nil || t.cancelled:
		return dag.Event{Node: t.node}
	}
	return t.failed(dag.Ready, refusal.failure())
}

func (t *task) deliverAttempt() {
	r, made := t.run, &t.result.Attempt
	r.learnDeployment(t.result.Deployment)
	for _, exchange := range t.result.Exchanges {
		t.noteExchange(exchange)
	}
	switch {
	case t.cancelled:
		// Whatever a withdrawn read found is dropped, so that a resume, which withdraws it at once, agrees.
		r.apply(t.withdrawn())
		return
	case made.journalFailure != nil && r.rules.hasSuccessor:
		r.abandon()
	default:
		made.Number, made.Skill, made.began = t.number, t.callee.ID, t.began
		r.record(record{Kind: attempted, Attempt: made}, t.node)
		if made.journalFailure != nil {
			r.apply(r.abort(made.journalFailure))
		}
	}
	r.apply(t.attempted(made))
}

// attempted keeps an attempt for the Output stage, and returns the event that says so.
func (s *state) attempted(a *attempt) dag.Event {
	if a.Choices != nil {
		s.choices = a.Choices
		return dag.Event{Node: s.node, Verdict: dag.Ambiguous}
	}
	s.last = a
	if !a.Unsent {
		s.attempts++
		s.resolved = false
	}
	return dag.Event{Node: s.node}
}

func (s *state) withdrawn() dag.Event {
	return s.attempted(&attempt{Unsent: true, Error: storedErrorOf(errWithdrawn())})
}

// withdraw carries out a Cancel. A task that is being performed answers for itself when it returns.
func (s *state) withdraw() (event dag.Event, answered bool) {
	r, t := s.run, s.task
	r.dropAsk(s.node)
	if s.sleepTimer != nil {
		s.sleepTimer.Stop()
		s.sleepTimer = nil
		r.underWay--
	}
	if t == nil || t.intent != nil {
		return event, false
	}
	t.cancelled = true
	if t.cancel != nil {
		t.cancel()
		return event, false
	}
	s.task = nil
	return t.withdrawnEvent(), true
}

// withdrawnEvent answers the command of a task that has done nothing, in a frame that has been halted.
func (t *task) withdrawnEvent() dag.Event {
	if t.op == dag.Admit {
		return dag.Event{Node: t.node}
	}
	return t.withdrawn()
}
