package engine

import (
	"context"
	"errors"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// A run that cannot be replayed can still be cancelled, and its writes in doubt settled. That is done by adding to the
// journal the records that a replay would have led to, so the run can yet be resumed once what stopped the replay is mended.

// mustEnd reports whether a run whose replay failed with cause is ended, rather than left as it was.
func (how Resumption) mustEnd(before *Report, cause error) bool {
	_, tooSlow := errors.AsType[*slowReplay](cause)
	_, refused := errors.AsType[*AnswerError](cause)
	_, unfit := errors.AsType[*skill.Error](cause)
	switch {
	case errors.Is(cause, errSetAside), tooSlow && (how.cancels() || how.Unattended):
		// A server must not try the same hopeless replay for ever.
		return true
	case how.Answer == nil, !tooSlow && !refused && !unfit:
		return false
	case how.cancels():
		return true
	}
	// Any other run is left to go on once the configuration is mended.
	isOver := before.cancelled || errors.Is(cause, errSecretGone)
	return isOver && (how.Answer.Action == Deny || how.Answer.Action.answers(dag.Outcome) && before.Status == dag.Waiting)
}

// endUnreplayed stops a run by what its records show. A write in doubt keeps it waiting, as it would any other run.
func (g *crashLoopGuard) endUnreplayed(
	ctx context.Context,
	before *Report,
	how Resumption,
	answers []Answer,
	cause error,
) (*Result, error) {
	ctx = context.WithoutCancel(ctx)
	journal, err := g.engine.read(ctx, g.id)
	if err != nil {
		return nil, errors.Join(err, g.log.GiveBack(ctx))
	}
	u := unreplayedEnd{before: before, secrets: how.Snapshot.Config.Masker.Distinct(), calls: callHistory{}}
	for _, rec := range journal.records {
		u.calls.note(rec)
	}
	end := &Result{RunID: g.id, Status: dag.Failed, Error: skill.Errorf(skill.Unavailable, "%v", cause), Usage: before.Usage}
	if answers != nil && (how.cancels() || !errors.Is(cause, errSetAside)) {
		u.cancel(answers[0])
		end.Status = dag.Cancelled
		end.Error = skill.WordedError(skill.Cancelled, wording.RunStopped, g.id)
	}
	u.conclude(end, answers)
	if end.Status == dag.Waiting {
		end.Warnings = []string{how.Snapshot.Config.Masker.Text(cause.Error())}
	}
	for _, rec := range append(u.records, record{Kind: ended, End: end}) {
		if count := len(journal.records); count > 0 {
			rec.AtMS = journal.records[count-1].AtMS
		}
		g.log.Append([]byte(value.JSON(rec)))
	}
	err = g.log.Finish(ctx, string(end.Status), true)
	if err != nil {
		// Mail that came meanwhile is dropped, and the store goes on trying after any other failure.
		_ = g.log.Finish(ctx, string(end.Status), false)
	}
	return g.engine.Outcome(ctx, g.id)
}

// unreplayedEnd gathers the records that end a run.
type unreplayedEnd struct {
	before  *Report
	secrets *config.Masker
	calls   callHistory
	records []record
}

// cancel notes who stopped the run. Whoever only settles a write has not.
func (u *unreplayedEnd) cancel(answer Answer) {
	cancellation := record{Kind: cancelled}
	if !answer.Action.answers(dag.Outcome) {
		cancellation.Answer = &Answer{Action: Cancel, By: answer.By, User: answer.User, Reason: answer.Reason}
	}
	u.records = append(u.records, cancellation)
}

// conclude ends each step that is not in doubt, and settles those that the answers name.
func (u *unreplayedEnd) conclude(end *Result, answers []Answer) {
	for _, step := range u.before.Steps {
		asked := slices.IndexFunc(u.before.Waiting, func(p Prompt) bool { return p.Step == step.ID && p.Kind == dag.Outcome })
		answered := slices.IndexFunc(answers, func(a Answer) bool { return a.Step == step.ID && a.Action.answers(dag.Outcome) })
		switch {
		case asked >= 0 && answered >= 0:
			u.noteDoubt(step)
			step = u.settle(step, answers[answered])
		case asked >= 0:
			u.noteDoubt(step)
			end.Status, end.Error = dag.Waiting, doubtAmong(u.before.Waiting[asked:])
		case !dag.Status(step.Status).Ended():
			// A write that is with a worker may yet be made.
			step.Status, step.Error, step.Wrote = string(dag.Cancelled), nil, step.Wrote || u.calls[step.ID].unanswered != nil
			u.show(step)
		}
		if step.Wrote && !step.Undone && step.Skill != "" {
			end.WritesNotUndone = append(end.WritesNotUndone, step.ID)
		}
	}
	for _, prompt := range u.before.Waiting {
		if prompt.Kind != dag.Outcome {
			u.records = append(u.records, record{Kind: unasked, Path: prompt.Step})
		}
	}
}

// noteDoubt journals the question about a write that a dead process left, which until now only the report has asked.
func (u *unreplayedEnd) noteDoubt(step skill.StepResult) {
	if write := u.calls[step.ID].unanswered; write != nil {
		lost := &attempt{Number: write.Number, Skill: step.Skill, Error: errDiedMidWrite()}
		u.records = append(u.records, record{Kind: attempted, Path: step.ID, Attempt: lost})
	}
	if u.before.stored.Status == store.Running {
		doubt := u.calls.unaskedDoubt(&step)
		u.records = append(u.records, record{Kind: asked, Path: step.ID, Prompt: &doubt})
		u.show(step)
	}
}

func (u *unreplayedEnd) settle(step skill.StepResult, answer Answer) skill.StepResult {
	// A journalled answer names its question's subject, and that of a write in doubt has no digest.
	answer.Digest, answer.Output = "", u.secrets.Value(answer.Output)
	u.records = append(u.records, record{Kind: answered, Path: step.ID, Answer: &answer}, record{Kind: unasked, Path: step.ID})
	step.Status, step.Error, step.Wrote = string(dag.Cancelled), nil, answer.Action == Happened
	if step.Wrote {
		step.Status = string(dag.Succeeded)
	}
	u.show(step)
	return step
}

func (u *unreplayedEnd) show(step skill.StepResult) {
	var outside *skill.Outside
	if step.Outside != nil {
		outside = &skill.Outside{Card: step.Outside.Card, Error: step.Error}
	}
	u.records = append(u.records, record{Kind: stepped, Path: step.ID, Step: &step, Outside: outside})
}
