package engine

import (
	"slices"

	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// Result is how a run stands. Secrets are masked throughout, and x-sensitive values everywhere but in Output.
type Result struct {
	RunID string `json:"run_id"`
	// Status is succeeded, failed, waiting, cancelled or running.
	Status Status `json:"status"`
	Output any    `json:"output"`
	// Answer is a model's reply to the request.
	Answer   string             `json:"answer"`
	Error    *skill.Error       `json:"error"`
	Warnings []string           `json:"warnings"`
	Usage    llm.Usage          `json:"usage"`
	Steps    []skill.StepResult `json:"steps"`
	// Waiting is what the run waits for: questions that a person has to answer, events and times.
	Waiting []Prompt `json:"waiting,omitempty"`
	// WritesNotUndone lists the writes that were not undone, in a run that did not succeed.
	WritesNotUndone []string `json:"standing,omitempty"`
	// Irreversible lists those of them that have no undo, once the run has begun to undo its writes.
	Irreversible []string `json:"irreversible,omitempty"`
	// CanUndo says that the run was cancelled, and that an undo would reverse some of its writes.
	CanUndo bool `json:"-"`
	// Batches has the totals of each batch in which an item failed, once the run has ended.
	Batches []BatchTotals `json:"batches,omitempty"`
	// Runs is set for a request that took several plans. It holds the ids of their runs, in order.
	Runs []string `json:"runs,omitempty"`
	// Undone says that the run began to undo its writes, and can only go on with that.
	Undone bool `json:"undone,omitempty"`
	// Stopping is Cancel or Undo, if a person has asked for that and it waits until a write in doubt is resolved.
	Stopping Action `json:"stopping,omitempty"`
	// Preview is set for a job with Preview that has succeeded.
	Preview *Preview `json:"preview,omitempty"`
	// ShownOutput is Output with x-sensitive values masked.
	ShownOutput any `json:"-"`
	// Outside is what HideInsides puts in place of Error and Warnings.
	Outside *skill.Outside `json:"-"`
	// Observed is set when a plan of a conversation has ended.
	Observed *skill.Observed `json:"-"`
	// Made is set for a plan of a conversation.
	Made []MadeWrite `json:"-"`
	// AwaitsDelivery says that the same job joins this run until Store.Delivered is called; see Driving.JoinRetries.
	AwaitsDelivery bool `json:"-"`
}

func (r *run) result() *Result {
	root := r.machine.Root()
	result := &Result{RunID: r.id, Status: root.Status, Answer: r.maskText(r.answer), Usage: r.usage, Undone: r.machine.Undoing()}
	defer func() {
		result.Warnings = append(result.Warnings, r.historyAdvice.all()...)
		result.Outside = r.outsideOf(result)
	}()
	result.Observed, result.Made = r.observed(), r.madeWrites()
	var warnings []string
	result.Steps, warnings = r.stepsUnder(nil)
	result.Warnings = append(append([]string{}, r.warnings...), warnings...)
	// The totals of a preview that failed would pass for those of real writes, since it has no Preview.
	if r.finished && !result.Undone && (!r.Preview || root.Status == dag.Succeeded) {
		result.Batches = r.batchTotals()
	}
	switch undoFailure := r.machine.UndoFailure(); {
	case !r.finished:
		result.Status, result.Waiting = dag.Waiting, r.prompts()
		result.Error = doubtAmong(result.Waiting)
		return result
	case undoFailure != nil:
		result.Status, result.Error = dag.Failed, r.located(undoFailure, nil)
		if first := r.shownFailure(root); first != nil {
			addClause(result.Error, wording.UndoBeganBecause, first.Text())
		}
	case r.fatal != nil:
		result.Status, result.Error = dag.Failed, maskError(r.fatal, r.maskText)
	case root.Status == dag.Succeeded:
		result.Output = r.resultMasker().Value(r.visible(root))
		result.ShownOutput = r.shownOutput(root)
		if r.Preview {
			result.Preview = r.preview()
		}
		return result
	case root.Status == dag.Failed && r.onlyUndoes:
		result.Error = r.errUndoneLater()
	case root.Status == dag.Failed:
		result.Error = r.shownFailure(root)
		if cause := root.Cause; r.past != nil && !result.Undone && cause.Worked() && r.errorAt(cause).Fate == skill.Broke {
			question := r.digests.identify(Prompt{Step: cause.Path(), Kind: dag.Outcome})
			result.Warnings = append(result.Warnings, wording.Warning(wording.NotRepeatedOnResume, cause.Path(), r.id, question.Digest))
		}
	case r.machine.Overdue():
		result.Status, result.Error = dag.Failed, r.errCancelled()
	default:
		result.Error = r.errCancelled()
	}
	r.accountForWrites(result)
	return result
}

// errCancelled says why the steps of a run were cancelled.
func (r *run) errCancelled() *skill.Error {
	switch {
	case r.machine.Overdue():
		return r.errOverdue()
	case r.machine.Undoing() && !r.interrupted:
		return skill.WordedError(skill.Cancelled, wording.RunUndone)
	}
	return skill.WordedError(skill.Cancelled, wording.RunStopped, r.id)
}

func (r *run) shownOutput(n *dag.Node) any {
	output := r.visible(n)
	if callee := n.Skill(); callee != nil {
		output, _ = callee.Output.Mask(output)
	}
	return r.mask(output)
}

// shownFailure returns a node's failure, masked, and saying where it arose if that was not at the node itself.
func (r *run) shownFailure(n *dag.Node) *skill.Error {
	if n.Status != dag.Failed {
		return nil
	}
	return r.located(n.Cause, n)
}

func (r *run) located(cause, seenFrom *dag.Node) *skill.Error {
	err := maskError(r.errorAt(cause), r.maskText)
	cause = r.blamed(cause)
	if path := cause.RealPath(); cause != seenFrom && path != "" && (seenFrom == nil || cause.Original() != seenFrom) {
		err.Reword(wording.New(wording.Colon, r.withRow(path, cause), err.Text()))
	}
	return err
}

// stepsUnder returns the steps below a node, or all of them, each before the calls that it makes, with their warnings.
func (r *run) stepsUnder(top *dag.Node) (steps []skill.StepResult, warnings []string) {
	if top == nil {
		top, steps = r.machine.Root(), make([]skill.StepResult, 0, r.machine.Len())
	}
	list := warningList{run: r}
	top.Walk(func(n *dag.Node) {
		s := r.state(n)
		// The model that made a plan has no use for the steps of its preview.
		if s.isShown() && (top.Frame.Role != dag.Round || n.InPreview() == top.InPreview()) {
			steps = append(steps, r.hidden.step(s.stepResult()))
		}
		list.addStep(s, s.ownWarnings(), func() *skill.Error { return r.errorAt(n.Cause) })
	})
	return steps, list.lines()
}

func (s *state) ownWarnings() []string {
	return slices.Clip(s.warnings)
}

func (s *state) skipReason() *wording.Text {
	switch cause := s.node.Cause; {
	case s.node.Frame.Role == dag.Undo:
		return wording.New(wording.UndoAlreadyMade, s.node.Same.Path())
	case cause == nil:
		return wording.New(wording.ConditionFalse)
	case cause.Status == dag.Skipped:
		return wording.New(wording.ReadsSkipped, cause.Path())
	default:
		return wording.New(wording.ReadsFailed, cause.Path())
	}
}

// isShown reports whether the node has a line among a run's steps.
func (s *state) isShown() bool {
	n := s.node
	switch {
	case n.Parent() == nil && n.Step.ID == "" || n.Frame.Role == dag.Round:
		return false
	case n.InPreview():
		return s.isShownInPreview()
	case n.Same != nil:
		return n.Frame.Role != dag.Dependencies && !n.Within(dag.Dependencies)
	case n.Status == dag.Skipped:
		return n.Item < 0
	case n.Skill() != nil:
		return s.hasStarted || n.Item < 0
	}
	return n.Cause == n || s.hasFailedItself || n.Status == dag.Waiting || s.awaited != nil
}

// stepResult masks secrets and x-sensitive fields, but not the sensitive values that have turned up in other fields.
func (s *state) stepResult() skill.StepResult {
	r, n, masker := s.run, s.node, s.run.secrets()
	step := skill.StepResult{
		ID: n.Path(), Status: string(n.Status), Attempts: s.attempts, Cached: s.cached, Degraded: s.degraded,
		Completeness: s.completeness, StartedMS: milliseconds(s.started), DurationMS: milliseconds(max(s.ended-s.started, 0)),
		Warnings: maskTexts(s.ownWarnings(), masker.Text), Wrote: n.Worked(), Undone: n.WhollyUndone(),
	}
	if callee := n.Step.Callee; callee != nil {
		step.Skill, step.Version, step.Effect = callee.ID, callee.VersionText, callee.OverallEffect()
		if s.input != nil {
			input, _ := callee.Input.Mask(s.input)
			step.Input = masker.Value(input)
		}
		output, _ := callee.Output.Mask(r.visible(n))
		step.Output = masker.Value(output)
	} else if s.awaited != nil {
		s.showWait(&step)
	}
	switch {
	case n.Status == dag.Failed:
		step.Error, step.Row = r.shownFailure(n), r.rowText(n)
	case n.Status == dag.Skipped:
		step.ReasonWording = s.skipReason()
		step.Reason = step.ReasonWording.In(wording.English)
	case n.Status == dag.Waiting && n.InDoubt():
		step.Error, step.Row = doubtAmong([]Prompt{r.digests.identify(*r.asks[n])}), r.rowText(n)
	case n.Status == dag.Running && r.underWay == 0 && r.asksUnder(n):
		step.Status = string(dag.Waiting)
	}
	step.Outside = s.outside(&step)
	return step
}
