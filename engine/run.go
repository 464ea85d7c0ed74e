package engine

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/table"
)

const defaultParallel = 1000

// run drives one machine. Whichever goroutine holds mu moves it on, and then takes the next task itself,
// so a chain of calls needs no goroutine but the caller's.
type run struct {
	*Engine
	Job
	ctx context.Context
	id  string
	// today is the catalog as it now is, where Snapshot holds the cards that a resumed run started with.
	today    *catalog.Snapshot
	config   *config.Config
	limits   *skill.Limits
	settings expr.Settings
	input    map[string]any
	vars     map[string]any
	session  map[string]any
	// inputFiles are the headers of the files that became rows of input, and tables all the files that have been read.
	inputFiles headers
	fileRows   []*fileRows
	rowIndex   rowIndex
	tables     map[tableKey]*table.Table
	// log is nil without a journal.
	log *store.Log
	// deployment is nil without a journal. environment is its name, which scopes keys and cached results.
	deployment  *deployment
	environment string

	// executor, carryOut and rules are all that sets a local run, one on a cluster and a card's test apart.
	executor executor
	// carryOut begins a command, and returns its answer if it has one at once. It is state.carryOut, which a test and a
	// replay wrap to answer some commands themselves.
	carryOut func(*state, dag.Command) (event dag.Event, answered bool)
	rules    runRules

	mu      sync.Mutex
	changed sync.Cond
	machine *dag.Machine
	states  []*state
	// commands are those of the machine that have yet to be carried out.
	commands []dag.Command
	finished bool
	tasks    taskQueue
	keyOrder keyOrder
	// lockWaiters counts the tasks that wait for a check lock.
	lockWaiters int
	// underWay counts the tasks being performed and the sleeps.
	underWay int
	// spare counts the goroutines that are about to look for a task.
	spare atomic.Int32
	clock
	alarms alarms
	// waitEnds holds the time at which each wait ended, by its number.
	waitEnds []time.Duration
	spending
	pacing
	asks    map[*dag.Node]*Prompt
	askedAt map[string]*dag.Node
	digests questionDigests
	// afterFormat1 is header.AfterFormat1.
	afterFormat1 bool
	// onlyUndoes says that the run was restored after it had failed and begun to undo its writes.
	onlyUndoes bool
	previewed  previewCounts
	// historyAdvice holds the warnings that only the owner gets; see adviceOnRefusal.
	historyAdvice adviceList
	holderInputs  holderInputs
	quotaForecast quotaForecast
	// unrecorded is why a record could not be journalled. No write may follow such a gap.
	unrecorded error
	// answers counts those that were taken, and the alarms that rang.
	answers int
	choices map[string]int
	// storeWork are the calls to the database that wait to be made outside the lock, and storing says that a goroutine
	// is making some.
	storeWork []func()
	storing   bool
	// closing says that the run's end is being written to the journal, and endStored that this has succeeded.
	closing, endStored bool
	// told are the questions that on_waiting has announced.
	told map[string]bool
	// hasWaited says that an earlier process left the run waiting, and failures counts the times that it has ended as failed.
	hasWaited bool
	failures  int
	// avoid is what the run's names pass over, for rollouts.
	avoid dag.ExcludedVersions
	// parentSpan is the span that the run is part of. stretch counts its resumes, the latest at resumedAt.
	parentSpan string
	unsampled  bool
	stretch    int
	resumedAt  time.Duration
	// firstStretch says that no process has driven the run before this one.
	firstStretch bool
	// past is set on a resumed run.
	past *past

	interrupted bool
	// abandoned says that this process has let go of the run, which another will drive.
	abandoned bool
	// letGo is closed at that moment.
	letGo chan struct{}
	// fatal is why the engine itself stopped the run.
	fatal *skill.Error
	wrote bool
	// hasUnsavedResponse says that the response to a write counts on the next intent, or the end, to commit it.
	hasUnsavedResponse bool
	// reached are the skills that this process has told the journal of.
	reached   []store.RunSkill
	usage     llm.Usage
	warnings  []string
	hidden    hiddenValues
	masked    maskedTexts
	answer    string
	runFields map[string]any
	// roots are the values that every handler of the run can read.
	roots map[string]any
	// handlersContext has the values of ctx, but does not end with it, since a write in flight must finish.
	handlersContext context.Context
}

// runRules are the ways in which a run departs from an ordinary local one, for which they are all zero.
type runRules struct {
	// journalsStarts records the start of each attempt, for watchers in other processes.
	journalsStarts bool
	// hasSuccessor says that another driver takes over if this one lets go, so a failure of the journal need not fail the run.
	hasSuccessor bool
	// These pass over rate limits and concurrency, allowed_callers, missing secrets and connections, and on_waiting.
	unthrottled, admitsAnyCaller, needsNoSetup, sendsNoNotices bool
	// takesNoLocks passes over check locks.
	takesNoLocks bool
	// checkHeld, if it is set, is told of each check whose condition holds.
	checkHeld func(*skill.Check)
}

func (e *Engine) blankRun(ctx context.Context, job Job, id string, started time.Time) *run {
	cfg := job.Snapshot.Config
	r := &run{Engine: e, Job: job, ctx: ctx, id: id, config: cfg, limits: &cfg.Limits, vars: cfg.Vars, today: job.Snapshot}
	r.settings = expr.Settings{
		Location: cmp.Or(job.Location, cfg.Location), Calendars: cfg.Calendars, Now: started, MaxOperations: r.limits.Operations,
	}
	r.digests.runID, r.afterFormat1 = id, true
	r.environment = cfg.Environment
	r.carryOut, r.letGo = (*state).carryOut, make(chan struct{})
	r.changed.L, r.handlersContext = &r.mu, context.WithoutCancel(ctx)
	r.Timeout, r.tasks.limit = cmp.Or(job.Timeout, r.limits.RunTimeout), cmp.Or(job.Parallel, defaultParallel)
	r.origin, r.deadline = started, r.Timeout
	r.joinTrace()
	if r.TraceID == "" && r.Session != "" {
		r.TraceID = value.Digest(cfg.StateDir, sessionOf(r.Caller, r.Session))[:32]
	} else if r.TraceID == "" && (e.Store != nil || e.Logger != nil || e.Observer != nil) {
		r.TraceID = NewTraceID()
	}
	r.hidden.masker = cfg.Masker.ForRun()
	r.hideTexts(job.Graph.Sensitive)
	if job.Planning != nil {
		r.warnings = append(r.warnings, job.Planning.Warnings...)
		for _, exchange := range job.Planning.Exchanges {
			r.usage.Add(exchange.Usage)
		}
	}
	return r
}

// start makes the machine. It, and every method that does not say otherwise, needs mu or no other goroutine.
func (r *run) start() {
	var commands []dag.Command
	r.machine, commands = dag.Start(r.Graph, dag.RunOptions{
		Sequential: r.Sequential, Confirm: r.Confirm, Unattended: r.Unattended, Format1: !r.afterFormat1, Preview: r.Preview,
	})
	r.enqueue(commands)
	root := r.state(r.machine.Root())
	root.input, root.graph = r.input, r.Graph
}

// enqueue takes commands from the machine, and makes a state for each node that it has opened.
func (r *run) enqueue(commands []dag.Command) {
	if missing := r.machine.Len() - len(r.states); missing > 0 {
		slab := make([]state, missing)
		for i := range slab {
			slab[i].run = r
			r.states = append(r.states, &slab[i])
		}
	}
	r.noteWaitEnds()
	r.commands = append(r.commands, commands...)
}

func (r *run) state(n *dag.Node) *state {
	s := r.states[n.ID]
	if s.node == nil {
		s.node = n
	}
	return s
}

// apply gives the machine an event, and carries out all that follows from it short of a task.
func (r *run) apply(event dag.Event) {
	r.enqueue(r.machine.Apply(event))
	r.settle()
}

// settle carries out the queued commands, and those that follow from their answers.
func (r *run) settle() {
	r.takeTurn()
	defer r.endTurn()
	for i := 0; i < len(r.commands); i++ {
		r.pace(commandWork)
		command := r.commands[i]
		r.keyOrder.moved(command.Node)
		event, answered := r.carryOut(r.state(command.Node), command)
		if answered {
			r.enqueue(r.machine.Apply(event))
		}
	}
	r.commands = r.commands[:0]
	r.queueInKeyOrder()
}

// carryOut begins a command, and returns its answer if it has one at once.
func (s *state) carryOut(c dag.Command) (event dag.Event, answered bool) {
	r := s.run
	switch c.Op {
	case dag.Evaluate:
		return s.evaluate(c.Stage), true
	case dag.Attempt, dag.Recall, dag.Admit, dag.LookUpKeys:
		if t := s.newTask(c); !t.queueIfAwaited() {
			r.queue(t)
		}
	case dag.Sleep:
		s.sleep(c.Delay)
	case dag.Ask:
		r.ask(s)
		r.publishAsk(c.Node)
	case dag.Deadline:
		s.startTimeout(c.Delay)
	case dag.Cancel:
		return s.withdraw()
	case dag.Report:
		s.conclude()
		s.report()
	case dag.Overrun:
		s.overrun()
	case dag.Forget:
		s.forget()
	case dag.Reopen:
		s.reopen()
	case dag.Finish:
		r.finished = true
	}
	return event, false
}

func (r *run) interrupt() {
	if !r.interrupted {
		r.interrupted = true
		r.apply(dag.Event{Verdict: dag.Interrupt})
	}
}

// abort stops the run for a reason that no step may handle, and returns the event that does it.
func (r *run) abort(reason *skill.Error) dag.Event {
	r.fatal, r.interrupted = cmp.Or(r.fatal, reason), true
	return dag.Event{Verdict: dag.Interrupt}
}
