package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// Resumption says how to go on with a run.
type Resumption struct {
	// Snapshot is today's catalog. It gives the configuration; the cards are those that the run started with.
	Snapshot *catalog.Snapshot
	// Latest takes today's cards too.
	Latest bool
	// Answer is acted on first. Without one, a failed run tries its failed calls afresh.
	Answer *Answer
	// State, if it is set, is that of the Report on which a person decided. Nothing is done if the run has changed since.
	State string
	// Allow, if it is set, says why Answer may not be given to a question that it fits.
	Allow func(Prompt) error
	// Unattended says that nobody asked for this resume, as when a server takes up what a dead process left. A run
	// under which processes keep dying is then failed, rather than taken up once more.
	Unattended bool
	// Trial is that of the run's job, if it is a card's test.
	Trial *Trial
	Driving

	crashGuard *crashLoopGuard
	// onWorker says that a cluster's worker is taking the run up, which must not wait.
	onWorker bool
	// stopping says that a worker takes the run up only to stop it.
	stopping bool
	// waking says that the run is taken up only because something is due, and afterEnd that it had failed or been cancelled.
	waking, afterEnd bool
}

// Resume goes on with a run, and never repeats a finished step. If a live process holds the run, an answer is passed
// to that process, and the result is the run as it stands. After an error the run is as it was.
func (e *Engine) Resume(ctx context.Context, id string, how Resumption) (*Result, error) {
	result, err := e.resume(ctx, id, how, nil)
	if err == nil && result.isInDoubt() {
		// Only the journal knows what was asked in other processes. If it cannot be read, the result stands without that.
		if report, unread := e.Show(ctx, result.RunID); unread == nil {
			result.noteStopping(report.Stopping)
		}
	}
	if err != nil || e.AfterResume == nil {
		return result, err
	}
	return e.AfterResume(ctx, result, how.Driving)
}

// resume takes exact answers, which name their prompts, in place of how.Answer if there are any.
func (e *Engine) resume(ctx context.Context, id string, how Resumption, exact []Answer) (*Result, error) {
	if err := e.reachCluster(ctx); err != nil {
		return nil, err
	}
	ctx, done := beginRequest(ctx)
	defer done()
	for {
		report, err := e.Show(ctx, id)
		if err != nil {
			return nil, err
		}
		if err := how.checkState(report); err != nil {
			return nil, err
		}
		if how.waking && (report.Status.Ended() || report.cancelled) {
			return nil, errNotWaiting
		}
		answers, vouched := exact, ""
		if exact == nil {
			answers, vouched, err = how.answersFor(report)
			if err != nil {
				return nil, err
			}
		}
		if report.Status == dag.Succeeded && answers == nil {
			return report.outcome(), nil
		}
		log, err := e.Store.Take(ctx, report.RunID)
		if err == nil && (how.Answer != nil || how.State != "" || how.waking) && log.Len() != report.records {
			// Someone else moved the run on after it was read, so the answer must be checked again.
			if err := log.GiveBack(context.WithoutCancel(ctx)); err != nil {
				return nil, err
			}
			continue
		}
		if err == nil {
			result, err := e.resumeHeld(ctx, log, report, how, answers, vouched)
			if errors.Is(err, errNothingToRetry) {
				return unretried(report), nil
			}
			return result, err
		}
		if !errors.Is(err, store.ErrHeld) || answers == nil {
			return nil, err
		}
		if held, err := e.Store.Post(ctx, report.RunID, []byte(value.JSON(answers))); err != nil {
			return nil, err
		} else if held {
			report.Status, report.Error, report.Waiting = dag.Running, nil, nil
			return &report.Result, nil
		}
	}
}

// answersFor addresses the answer. vouched is the path of a write that broke, and that a person says did not happen.
func (how Resumption) answersFor(report *Report) (answers []Answer, vouched string, err error) {
	answer := how.Answer
	switch {
	case answer == nil:
		return nil, "", nil
	case answer.Action == Cancel && report.Status.Ended():
		return nil, "", &AnswerError{
			Message: fmt.Sprintf("the run has already ended: it %s", strings.Replace(string(report.Status), "cancelled", "was cancelled", 1)),
		}
	case answer.Action == Undo && !slices.ContainsFunc(report.Steps, func(s skill.StepResult) bool {
		return s.Wrote || s.Status == string(dag.Waiting) || s.Status == string(dag.Running)
	}):
		return nil, "", refuseAnswer(wording.New(wording.NothingToUndo))
	case answer.Action == Retry && (report.cancelled || report.Status == dag.Cancelled):
		return nil, "", &AnswerError{
			Message: "the run was stopped or undone, so its items are not retried; `skillrun runs resume` continues it",
		}
	case answer.Action.IsAboutRun():
		return []Answer{*answer}, "", nil
	case answer.Action == NotHappened && len(report.Broken) > 0:
		answers, err = answer.address(report.Broken, report.everAsked, how.Allow)
		if err != nil {
			return nil, "", err
		}
		return nil, answers[0].Step, nil
	}
	if question := report.expiredQuestion(*answer); question != nil {
		return nil, "", refuseAnswer(wording.New(wording.AnswerTooLate, question.Until.Format(time.RFC3339)), report.Waiting...)
	}
	answers, err = answer.address(report.Waiting, report.everAsked, how.Allow)
	if refusal, ok := errors.AsType[*AnswerError](err); ok && report.cancelled && refusal.lacksOutput() {
		err = refuseAnswer(wording.New(wording.CancelledMayResume, refusal.Wording))
	}
	return answers, "", err
}

func (e *Engine) resumeHeld(
	ctx context.Context,
	log *store.Log,
	before *Report,
	how Resumption,
	answers []Answer,
	vouched string,
) (*Result, error) {
	how.crashGuard = e.newCrashLoopGuard(log, before.RunID)
	defer func() { how.crashGuard.release() }()
	how.afterEnd = before.Status.Ended()
	afresh := answers == nil && !how.waking || answers != nil && answers[0].Action == Undo
	r, change, err := e.rebuild(ctx, before.RunID, how, afresh, vouched)
	if how.mustEnd(before, err) {
		return how.crashGuard.endUnreplayed(ctx, before, how, answers, err)
	}
	if err == nil {
		err = r.vetAnswers(answers)
	}
	if err != nil {
		how.crashGuard.refused(ctx)
		return nil, errors.Join(err, log.GiveBack(context.WithoutCancel(ctx)))
	}
	r.mu.Lock()
	r.log = log
	how.crashGuard.replayed(r, e.Cluster != nil)
	r.goLive(change)
	stop := answers != nil && answers[0].Action == Cancel
	if e.Cluster == nil || !stop {
		r.goOn(answers)
	} else {
		r.record(record{Kind: cancelled, Answer: &answers[0]}, nil)
	}
	// Settling a write does not take a cancellation back.
	if before.cancelled && answers != nil && answers[0].Action.answers(dag.Outcome) {
		stop = true
		r.record(record{Kind: cancelled}, nil)
		if e.Cluster == nil {
			r.interrupt()
		}
	}
	r.mu.Unlock()
	var result *Result
	if e.Cluster != nil {
		result, err = r.handOff(stop)
	} else {
		result = r.drive()
	}
	if err == nil && how.isAskedToGoOn() {
		r.warnIfOutdated(result)
	}
	return result, err
}

func (r *run) goOn(answers []Answer) {
	// No task may start, and no approval be given, after a deadline that passed while nothing drove the run.
	if answers == nil || answers[0].Action != Cancel && answers[0].Action != Undo {
		r.takeDue()
	}
	for _, answer := range answers {
		// An earlier answer may have settled this one, as a denial does its siblings.
		_ = r.act(answer)
	}
	r.readMail()
	r.repeatIdempotent()
}

// vetAnswers refuses, before anything is journalled, the answers that only the rebuilt run can tell are wrong.
func (r *run) vetAnswers(answers []Answer) error {
	for _, answer := range answers {
		if answer.Action == Undo && r.finished && !r.machine.CanUndo() {
			return refuseAnswer(wording.New(wording.NothingReversible))
		}
		if answer.Action == Retry && !r.machine.CanRetry() {
			return errNothingToRetry
		}
		n := r.askedAt[answer.Step]
		if t := r.past.tasks[answer.Step]; t != nil {
			n = t.node
		}
		if answer.Action != Happened || n == nil {
			continue
		}
		if answer.Output == nil {
			doubt := Prompt{Skill: n.Skill().ID}
			doubt.OutputReadBy, doubt.OutputForm = r.outputNeeded(n)
			if err := answer.checkValues(doubt); err != nil {
				return err
			}
			continue
		}
		if _, problems := n.Skill().Output.Shape(answer.Output); problems != nil {
			return &AnswerError{Message: fmt.Sprintf("the output given does not fit %s: %s", n.Skill().ID, r.maskText(problems.Error()))}
		}
	}
	return nil
}

// rebuild replays a run to where it stopped. With afresh, it then forgets the failures that stopped it, and replays again.
func (e *Engine) rebuild(ctx context.Context, id string, how Resumption, afresh bool, vouched string) (*run, *resumption, error) {
	journal, err := e.read(ctx, id)
	if err == nil {
		err = how.crashGuard.admit(ctx, how, journal.records)
	}
	if err != nil {
		return nil, nil, err
	}
	if !journal.unseal(how.Snapshot.Config.Masker) {
		return nil, nil, errSecretGone
	}
	change := &resumption{}
	if afresh {
		// Failures are found under the cards that they happened with.
		first, err := e.restore(ctx, journal, Resumption{Snapshot: how.Snapshot, Driving: how.Driving})
		if err != nil {
			return nil, nil, err
		}
		first.replay(journal.records, false)
		if first.replayErr != nil {
			return nil, nil, first.replayErr
		}
		change = first.stuck(vouched, how.Answer != nil)
	}
	change.afterEnd = how.afterEnd
	if !how.afterEnd {
		// A crash between a timeout and the end of the run must not give the time again.
		change.Deadlines = nil
	}
	r, err := e.restore(ctx, journal, how)
	if err != nil {
		return nil, nil, err
	}
	if how.Latest && (journal.head.Plan != nil || journal.head.Call != "") {
		change.Cards, change.Avoid = r.Snapshot.Files(r.Graph.Uses), r.avoid
		if journal.head.Call != "" {
			change.Call = r.Graph.Root.Callee.Ref()
		}
	}
	unplaced := r.replay(append(journal.records, record{Kind: resumed, Resume: change}), how.Latest)
	r.past.cancelled = journal.isCancelled()
	if err := cmp.Or(r.admitRebuilt(how), checkPlaced(unplaced, how.Latest)); err != nil {
		return nil, nil, err
	}
	if how.cancels() || how.stopping {
		// Cancelling sends nothing, so any configuration will do.
		return r, change, nil
	}
	if err := r.enterDeployment(); err != nil {
		return nil, nil, err
	}
	if r.rules.needsNoSetup {
		return r, change, nil
	}
	return r, change, r.checkReady()
}

// stuck returns what a resume forgets. A run that is to be undone forgets only the failures of earlier undos.
func (r *run) stuck(vouched string, hasAnswer bool) *resumption {
	change := &resumption{}
	if hasAnswer && vouched == "" && !r.machine.Undoing() {
		return change
	}
	calls, deadlines := r.machine.Stuck(func(n *dag.Node) bool { return n.Path() == vouched })
	for _, n := range calls {
		change.Calls = append(change.Calls, n.Path())
	}
	for _, n := range deadlines {
		change.Deadlines = append(change.Deadlines, n.Path())
	}
	change.Overdue = !r.machine.Undoing()
	return change
}

// restore makes a run as it was before its first step.
func (e *Engine) restore(ctx context.Context, journal *storedRun, how Resumption) (*run, error) {
	head, snapshot, call := journal.head, how.Snapshot, journal.head.Call
	var avoid dag.ExcludedVersions
	if how.Latest {
		call, _, _ = strings.Cut(call, "@")
	} else {
		var err error
		snapshot, call, avoid, err = e.cardsOf(ctx, journal, snapshot)
		if err != nil {
			return nil, err
		}
	}
	options := dag.CheckOptions{AllowChanged: true, PinnedVersions: !how.Latest}
	graph, err := e.graphOf(snapshot.Without(avoid), head.Plan, call, options)
	if err != nil && how.Latest {
		graph, err = e.graphOf(e.StableCatalog(ctx, snapshot), head.Plan, call, options)
	}
	caller := skill.Caller{Name: journal.Caller, ID: cmp.Or(journal.User, journal.Caller), Claims: head.Claims}
	if err == nil && how.Latest && (head.Plan != nil || call != "") {
		graph, avoid, err = e.chooseVersions(ctx, snapshot, graph, Job{Caller: caller, Session: journal.Session}.rolloutSeed(journal.ID))
	}
	if err != nil {
		return nil, errNoLongerFits(how, err)
	}
	r := e.blankRun(ctx, Job{
		Snapshot: snapshot, Graph: graph, Input: head.Input, Session: journal.Session, TraceID: journal.TraceID,
		Caller: caller, HideInsides: head.HideInsides, isNotice: head.Notice, startingEventAt: head.StartingEventAt,
		Unattended: head.Unattended, Language: head.Language, Preview: head.Preview, QuestionTimeout: head.QuestionTimeout,
		Sequential: head.Sequential, Confirm: head.Confirm, Planning: head.Planning, brief: head.Brief, Driving: how.Driving,
	}, journal.ID, head.Now)
	r.today, r.session, r.vars = how.Snapshot, head.Session, maps.Clone(r.vars)
	if r.vars != nil {
		maps.Copy(r.vars, head.Vars)
	}
	r.avoid = avoid
	if r.parentSpan == "" {
		r.parentSpan, r.unsampled = head.ParentSpan, head.Unsampled
	}
	r.deployment = deploymentOf(journal)
	if r.deployment != nil {
		r.environment = r.deployment.Environment
	}
	r.settings.Location = locationOr(head.Timezone, r.settings.Location)
	if len(head.Calendars) > 0 {
		r.settings.Calendars = head.Calendars
	}
	r.afterFormat1, r.onlyUndoes = head.AfterFormat1, journal.failedWhileUndoing()
	r.restored, r.replayLimit = true, how.replayLimit(r.Timeout)
	err = r.takeInput(head.Capped)
	if err != nil {
		return nil, err
	}
	r.inputFiles = head.InputFiles
	for _, file := range head.InputRows {
		file.isGiven = true
		r.fileRows = append(r.fileRows, file.in(r.input))
	}
	r.executor, r.Trial = r.localExecutor(), how.Trial
	if r.Trial != nil {
		r.Trial.adapt(r)
	}
	return r, nil
}

// locationOr returns the named time zone, or else fallback if this machine does not know the name.
func locationOr(name string, fallback *time.Location) *time.Location {
	location, err := time.LoadLocation(name)
	if err != nil {
		return fallback
	}
	return location
}

func (e *Engine) graphOf(snapshot *catalog.Snapshot, plan []byte, call string, options dag.CheckOptions) (*dag.Graph, error) {
	switch {
	case plan != nil:
		return checkPlan(snapshot, plan, options)
	case call == "" && e.Requests == nil:
		return nil, errors.New("it was made from a request, and this engine has no planner")
	case call == "":
		return snapshot.CallGraph(snapshot.Link(e.Requests)), nil
	}
	callee, err := snapshot.Resolve(call)
	if err != nil {
		return nil, err
	}
	if callee.Broken != "" {
		return nil, errors.New(callee.Broken)
	}
	return snapshot.CallGraph(callee).Pinning(call), nil
}
