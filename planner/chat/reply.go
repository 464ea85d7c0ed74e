package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/model/prompting"
	"skillrun/planner"
)

// This file takes an open turn to its reply. say.go accepts the message and opens the turn.

// answer takes the open turn to its end. phrase is its first plan, if no model is to make one. An error is the journal's.
func (t *turnTaker) answer(ctx context.Context, phrase *planner.Outcome) error {
	t.warnOfBrokenSkills()
	for outcome := phrase; ; {
		var err error
		if outcome != nil {
			_, _, err = t.start(ctx, outcome, t.latestRequest(), "")
		}
		var asked *turnEnd
		if err == nil {
			asked, err = t.settle(ctx)
		}
		if err != nil || asked != nil && !t.plans[asked.Plan].WithStaff {
			return t.close(ctx, asked, err)
		}
		if isOver, err := t.endWithPhrase(); isOver {
			return t.close(ctx, asked, err)
		}
		t.isNewParagraph = true
		outcome, err = t.think(ctx)
		if t.onProse == nil && err == nil {
			t.say(outcome.Prose)
		}
		if err != nil || outcome.Graph == nil {
			if outcome.Status != planner.Replied {
				t.isNewParagraph = true
				t.say(outcome.Words())
			}
			return t.close(ctx, asked, err)
		}
	}
}

// latestRequest returns the last message that did more than answer a question, as the title for a run.
func (t *turnTaker) latestRequest() string {
	for _, earlier := range slices.Backward(t.turns) {
		if earlier.Message != "" && (earlier.Decision == nil || earlier.Decision.Answer == nil) {
			return earlier.Message
		}
	}
	return ""
}

// settle tells the model of each plan that has ended, or that waits for staff. It returns the question of one that waits
// for the person, or nil.
func (t *turnTaker) settle(ctx context.Context) (asked *turnEnd, err error) {
	for _, p := range t.plans {
		if p.Told {
			continue
		}
		result, err := t.resultOf(ctx, p)
		if err != nil {
			return nil, err
		}
		if result == nil {
			continue
		}
		at := slices.IndexFunc(result.Waiting, isForPerson)
		switch {
		case isShutdown(ctx, result):
			return nil, skill.Errorf(skill.Unavailable, "the server is shutting down; send the message again once it has restarted")
		case result.Status.Ended():
			t.tell(p, result)
			t.warnings = append(t.warnings, t.asSeen(result).Warnings...)
		case at >= 0:
			asked = t.questionFor(p, result.Waiting[at])
		case !p.WithStaff:
			t.tellOfStaff(p, result)
		}
	}
	return asked, ctx.Err()
}

// endWithPhrase says a phrase's result as it is, and reports whether that was all that the turn had to do.
func (t *turnTaker) endWithPhrase() (isOver bool, failure error) {
	last := t.lastTurn()
	if len(t.plans) == 0 {
		return false, nil
	}
	p := t.plans[len(t.plans)-1]
	result := t.results[p.RunID]
	isOwn := last.Decision == nil && p.Request == last.Message && slices.Contains(last.runs, p.RunID)
	isAnswer := last.Decision != nil && (last.Decision.Answer != nil || last.Answer != nil || isPlain(last.Message))
	if !p.ByPhrase || result == nil || !isOwn && !isAnswer {
		return false, nil
	}
	text, isText := result.Output.(string)
	switch {
	case !result.Status.Ended():
		text = wording.New(wording.WaitsForStaff, result.RunID).In(wording.Language(t.language()))
	case isAnswer && last.Decision.Answer == nil && wasWithdrawn(result):
		text = tellWithdrawn(p.decision.Withdrawn, wording.Language(t.language()))
	case result.Error != nil:
		return true, t.asSeen(result).Error
	case !isText && result.Output != nil:
		text = string(value.Indent([]byte(value.JSON(result.Output))))
	}
	t.isNewParagraph = true
	t.say(strings.TrimSpace(text))
	return true, nil
}

// close stores the end of the open turn: a failure, or else a question, or else only its prose.
func (t *turnTaker) close(ctx context.Context, asked *turnEnd, failure error) error {
	last, end := t.lastTurn(), &turnEnd{Reply: Reply{Status: Replied}}
	if failure != nil {
		if !errors.Is(failure, prompting.ErrUnanswered) {
			t.sayWrites(ctx)
		}
		end.Reply = Reply{Status: Failed, Error: t.explain(failure), Cause: failure}
	} else if asked != nil {
		end = asked
		t.transcript.Note("The user was asked: " + value.JSON(asked.Reply.Question.Text))
	}
	reply := &end.Reply
	reply.Session, reply.Reply, reply.Usage, reply.Judged = t.name, t.prose.String(), last.used, last.Judged
	reply.Runs, reply.Warnings = append([]string{}, last.runs...), append([]string{}, t.warnings...)
	reply.Files = t.filesMade()
	// A phrase's result may hold x-sensitive values, which only the person who is waiting gets.
	reply.Reply = t.transcript.Mask(reply.Reply)
	end.Secret = rand.Text()
	t.judgeCanary(ctx, failure)
	t.add(record{Closed: end})
	if t.message.Deliver == nil && last.Digest == t.opening().Digest {
		t.add(record{Delivered: true})
	}
	return t.save(ctx)
}

func (t *turnTaker) explain(failure error) *skill.Error {
	explained := *prompting.Failure(failure)
	_, isWrong := errors.AsType[*planner.PlanError](failure)
	noModel, lacksModel := errors.AsType[*planner.NoModelError](failure)
	_, isJournals := errors.AsType[*store.Error](failure)
	switch {
	case errors.Is(failure, context.Canceled):
		explained = *skill.WordedError(skill.Cancelled, wording.TurnStopped)
	case errors.Is(failure, context.DeadlineExceeded):
		explained = *skill.WordedError(skill.Timeout, wording.ModelTimedOut)
	case isWrong:
		explained.Code = skill.InvalidOutput
	case lacksModel:
		explained.Code, explained.Wording = skill.Unavailable, noModel.Wording()
	case isJournals && t.Job.HideInsides:
		explained = *skill.Errorf(skill.Unavailable, "the server's journal cannot be used now")
	}
	explained.Message = t.Job.Snapshot.Config.Masker.Text(explained.Message)
	return &explained
}

// deliver hands a turn's reply over, and notes that the person has it.
func (t *turnTaker) deliver(ctx context.Context, answered *turn) *Reply {
	reply := answered.closed.Reply
	if t.prose.Len() == 0 {
		t.say(reply.Reply)
	}
	reply.Reply, reply.Secret, reply.LeftWaiting = t.prose.String(), answered.closed.Secret, answered.leftWaiting
	if t.message.Deliver != nil && t.message.Deliver(&reply) != nil {
		return &reply
	}
	if answered == t.lastTurn() && !answered.delivered {
		t.add(record{Delivered: true})
		// If this is lost, a question is only asked once more.
		_ = t.save(ctx)
	}
	return &reply
}

// watch sends the turn's prose and steps to the message's callbacks.
func (t *turnTaker) watch() {
	if t.message.OnProse != nil {
		t.onProse = t.say
	}
	onStep, watch := t.message.OnStep, t.Job.Watch
	if onStep == nil {
		return
	}
	t.Job.Watch = func(step skill.StepResult) {
		if watch != nil {
			watch(step)
		}
		if _, isOuter := engine.OuterStep(step); !isOuter || step.Skill == "" {
			return
		}
		shown := Step{ID: step.ID, Skill: step.Skill, Title: step.Skill, Status: dag.Status(step.Status)}
		if callee, err := t.Job.Snapshot.Resolve(step.Skill); err == nil {
			shown.Title = cmp.Or(callee.Title, step.Skill)
		}
		onStep(shown)
	}
}

func (t *turnTaker) say(piece string) {
	if piece == "" {
		return
	}
	if t.isNewParagraph && t.prose.Len() > 0 {
		piece = "\n\n" + piece
	}
	t.isNewParagraph = false
	t.prose.WriteString(piece)
	if t.message.OnProse != nil {
		t.message.OnProse(piece)
	}
}
