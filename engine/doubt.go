package engine

import (
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// A write is in doubt when it may have been sent and nothing says what came of it. While a process drives the run, the
// machine knows that: see dag.Node.InDoubt. This file tells it from the records that a dead process left, for a resume
// and for those who read the journal without the cards.

// errDiedMidWrite is the failure that is recorded for a write whose intent has no response.
func errDiedMidWrite() *storedError {
	return &storedError{Code: skill.OutcomeUnknown, Message: "the process ended while it was under way"}
}

// diedWithProcess reports whether an unanswered intent is in doubt once its process is gone. One that a worker was
// given is not, since its result is stored with the order. A nil intent was never sent.
func (i *intent) diedWithProcess() bool { return i != nil && i.Order == "" }

// callHistory holds what the records say of each call's latest attempt, by path.
type callHistory map[string]latestAttempt

// latestAttempt has either an intent that no response follows, or the attempt's failure, or neither if it succeeded.
type latestAttempt struct {
	unanswered *intent
	failure    *storedError
	outputForm string
}

// note must be given each record in order.
func (h callHistory) note(rec record) {
	switch rec.Kind {
	case intended:
		h[rec.Path] = latestAttempt{unanswered: rec.Intent, outputForm: rec.Intent.OutputForm}
	case attempted:
		h[rec.Path] = latestAttempt{failure: rec.Attempt.Error, outputForm: h[rec.Path].outputForm}
	}
}

func (h callHistory) failedWith(path string, fate skill.Fate) bool {
	return h[path].failure != nil && h[path].failure.Fate == fate
}

// leftInDoubt reports whether a step of a run that no process drives is a write in doubt: it was under way, or was
// waiting to be sent again.
func (h callHistory) leftInDoubt(step *skill.StepResult) bool {
	return h[step.ID].unanswered.diedWithProcess() || h.failedWith(step.ID, skill.Unknown) && step.Status == string(dag.Running)
}

// unaskedDoubt returns the question about a write that a dead process left, which no record has asked yet. The step must be masked.
func (h callHistory) unaskedDoubt(step *skill.StepResult) Prompt {
	prompt := Prompt{Step: step.ID, Kind: dag.Outcome, Skill: step.Skill, Input: step.Input, OutputForm: h[step.ID].outputForm}
	place := wording.Verbatim(step.ID)
	if step.Row != "" {
		place = wording.New(wording.Aside, step.ID, step.Row)
	}
	prompt.say(doubtMessage(place, step.Skill, step.Input, errDiedMidWrite().failure()))
	return prompt
}

// isInDoubt reports whether the run waits to be told whether a write happened.
func (r *Result) isInDoubt() bool { return r.Status == dag.Waiting && doubtAmong(r.Waiting) != nil }

// stopHeldByDoubt returns the run's Result.Stopping.
func (r *Report) stopHeldByDoubt() Action {
	switch {
	case !r.isInDoubt():
	case r.cancelled:
		return Cancel
	case slices.ContainsFunc(r.Answers, func(given GivenAnswer) bool { return given.Action == Undo }):
		return Undo
	}
	return ""
}

// noteStopping sets Stopping, and warns whoever resolves the write of what will follow.
func (r *Result) noteStopping(action Action) {
	if action == "" || r.Stopping != "" {
		return
	}
	warning := wording.Warning(wording.CancelAwaitsDoubt)
	if action == Undo {
		warning = wording.Warning(wording.UndoAwaitsDoubt)
	}
	r.Stopping, r.Warnings = action, append(r.Warnings, warning)
	if r.Outside != nil {
		r.Outside.Warnings = append(r.Outside.Warnings, warning)
	}
	r.dropAdviceToGiveUp()
}

// dropAdviceToGiveUp rewords the questions about the writes in doubt of a run that has been given up.
func (r *Result) dropAdviceToGiveUp() {
	stopping := map[wording.Key]wording.Key{wording.FindOut: wording.FindOutStopping, wording.FindOutOutput: wording.FindOutOutputStopping}
	reword := func(message *string, text **wording.Text) {
		if old := *text; old != nil && stopping[old.Key] != "" {
			*text = &wording.Text{Key: stopping[old.Key], Fields: old.Fields}
			*message = (*text).In(wording.English)
		}
	}
	for i := range r.Waiting {
		reword(&r.Waiting[i].Message, &r.Waiting[i].wording)
	}
	failures, outsides := []*skill.Error{r.Error}, []*skill.Outside{r.Outside}
	for _, step := range r.Steps {
		failures, outsides = append(failures, step.Error), append(outsides, step.Outside)
	}
	for _, outside := range outsides {
		if outside != nil {
			failures = append(failures, outside.Error)
		}
	}
	for _, failure := range failures {
		if failure != nil {
			reword(&failure.Message, &failure.Wording)
		}
	}
}

// OutputBlank stands for a value in Prompt.OutputForm. It is not JSON, so a form that was not filled in cannot pass for an output.
const OutputBlank = "…"

// outputNeeded returns the Prompt.OutputReadBy and Prompt.OutputForm of a write.
func (r *run) outputNeeded(write *dag.Node) (reader, form string) {
	reader = r.machine.OutputReader(write)
	if reader == "" {
		return "", ""
	}
	fields := write.OutputFields()
	if fields == nil {
		return reader, OutputBlank
	}
	each(fields, func(name string) string { return value.JSON(name) + ": " + OutputBlank })
	return reader, "{" + strings.Join(fields, ", ") + "}"
}

// restateDoubts brings the open questions about writes up to date, once an undo has changed what reads their outputs.
func (r *run) restateDoubts() {
	for _, n := range r.askers() {
		prompt := r.asks[n]
		if prompt.Kind != dag.Outcome {
			continue
		}
		if reader, form := r.outputNeeded(n); reader != prompt.OutputReadBy {
			prompt.OutputReadBy, prompt.OutputForm = reader, form
			masked := prompt.masked(r.mask, r.maskText)
			r.record(record{Kind: asked, Prompt: &masked}, n)
		}
	}
}
