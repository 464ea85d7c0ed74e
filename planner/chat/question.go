package chat

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/planner"
)

// What the model is told of a question that was withdrawn.
const (
	notConfirmed = "The user did not agree, so the writes that were waiting were not made, and never will be."
	expired      = "The question had expired, so the writes that were waiting were not made. If the user still wants them, plan them again."
)

// tellWithdrawn puts one of those reasons to the person, in a turn that has no model to do so.
func tellWithdrawn(why string, language wording.Language) string {
	if why == expired {
		return wording.New(wording.QuestionExpired).In(language)
	}
	return wording.New(wording.NotAgreed).In(language)
}

// now is the time by which questions expire. A card's test has its own.
func (t *turnTaker) now() time.Time {
	if t.Job.Trial != nil {
		return t.Job.Trial.Present()
	}
	return time.Now()
}

// questionFor words a run's prompt for the person.
func (t *turnTaker) questionFor(p *plan, prompt engine.Prompt) *turnEnd {
	question := &Question{
		ID: value.Digest(p.RunID, prompt.Step, prompt.Digest, strconv.Itoa(t.records))[:20], Kind: prompt.Kind,
		Writes: prompt.Writes, Choices: prompt.Choices, Expires: prompt.Until, Invented: prompt.Invented, Unmet: prompt.Unmet,
	}
	isInsideCard := strings.Contains(prompt.Step, "/")
	if prompt.Argument != "" && (!isInsideCard || !t.Job.HideInsides) {
		question.Skill, question.Argument = prompt.Skill, prompt.Argument
	}
	if question.Expires.IsZero() {
		// The engine keeps a choice open that is about a write which was sent, but the conversation must go on.
		question.Expires = t.now().Add(t.Job.Snapshot.Config.Limits.QuestionTimeout)
	}
	question.Text = t.transcript.Mask(questionText(prompt, wording.Language(t.language())))
	question.wording = wording.Translated(func(language wording.Language) string {
		return t.transcript.Mask(questionText(prompt.In(language), language))
	})
	return &turnEnd{
		Reply:  Reply{Status: Waiting, Question: question},
		Plan:   p.Plan,
		Prompt: engine.Prompt{Step: prompt.Step, Digest: prompt.Digest},
	}
}

func questionText(prompt engine.Prompt, language wording.Language) string {
	var lines []string
	if len(prompt.Writes) > 0 {
		lines = append(lines, prompt.ListWrites())
	}
	for i, choice := range prompt.Choices {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, value.Text(choice)))
	}
	text := strings.Join(lines, "\n")
	switch {
	case prompt.Kind == dag.Choice:
		return wording.New(wording.WhichOne).In(language) + "\n" + text
	case strings.HasSuffix(text, "?"), strings.HasSuffix(text, "？"):
		return text
	}
	return strings.TrimSpace(text + "\n" + wording.New(wording.GoAhead).In(language))
}

// language is that of the person's latest message that shows one. An order's number or a bare "ok" does not.
func (c *conversation) language() string {
	for _, earlier := range slices.Backward(c.turns) {
		if language := languageShown(earlier.Message); language != "" {
			return language
		}
	}
	return "en"
}

func languageShown(message string) string {
	language := skill.LanguageOf(message)
	if language == "en" && len(strings.Fields(message)) <= 2 {
		return ""
	}
	return language
}

// mustAskAgain reports whether the message is a bare answer that was sent before the waiting question could be read, as
// a doubled "yes" is. It answers nothing, and gets the question for its reply.
func (t *turnTaker) mustAskAgain() bool {
	return t.waiting() != nil && t.message.Answer == nil && !t.wasSeen(t.lastTurn()) && isPlain(t.message.Text)
}

func isPlain(message string) bool {
	_, isYesOrNo := planner.PlainAnswer(message)
	return isYesOrNo || numberIn(message) > 0
}

// numberIn returns the number that a message consists of, or 0.
func numberIn(message string) int {
	number, _ := strconv.Atoi(strings.Trim(width.Fold.String(message), " .。#"))
	return number
}

// decide works out what a message means for the question that is waiting, and returns the tokens that this took.
// Anything but a clear answer withdraws the question.
func (t *turnTaker) decide(ctx context.Context, opened *turnStart, request planner.Request, snapshot *catalog.Snapshot) (llm.Usage, error) {
	asked, button := t.waiting(), t.message.Answer
	if button != nil && (asked == nil || asked.Reply.Question.ID != button.Question) {
		return llm.Usage{}, conflict(wording.QuestionGone)
	}
	if asked == nil {
		return llm.Usage{}, nil
	}
	question := asked.Reply.Question
	agrees, isPlain := planner.PlainAnswer(t.message.Text)
	choice := numberIn(t.message.Text)
	if button != nil {
		agrees, isPlain, choice = button.Approve != nil && *button.Approve, true, button.Choose
		err := vetButton(button, question)
		if err != nil {
			return llm.Usage{}, err
		}
	}
	opened.Decision = &decision{Withdrawn: notConfirmed}
	var used llm.Usage
	switch {
	case t.now().After(question.Expires):
		opened.Decision.Withdrawn = expired
		return used, nil
	case button == nil && !t.wasSeen(t.lastTurn()):
		return used, nil
	case question.Kind == dag.Choice:
		agrees = choice >= 1 && choice <= len(question.Choices)
	case !isPlain:
		var err error
		agrees, used, err = t.judge(ctx, request, snapshot, question)
		opened.Judged = used.ModelCalls > 0
		if err != nil {
			return used, err
		}
	}
	if agrees {
		answer := asked.Prompt.Reply(engine.Approve)
		if question.Kind == dag.Choice {
			answer.Action, answer.Choice = engine.Choose, choice
		}
		opened.Decision = &decision{Answer: &answer}
	}
	return used, nil
}

func vetButton(button *Answer, question *Question) error {
	declines := button.Approve != nil && !*button.Approve
	switch {
	case question.Kind == dag.Confirmation && button.Approve == nil:
		return skill.Errorf(skill.InvalidInput, "this question is a confirmation; answer it with approve")
	case question.Kind == dag.Choice && !declines && (button.Choose < 1 || button.Choose > len(question.Choices)):
		return skill.Errorf(skill.InvalidInput, "this question is a choice; choose a number from 1 to %d", len(question.Choices))
	}
	return nil
}

// judge asks a model whether the message is a yes. With no model, only a plain yes is one.
func (t *turnTaker) judge(
	ctx context.Context,
	request planner.Request,
	snapshot *catalog.Snapshot,
	question *Question,
) (bool, llm.Usage, error) {
	var ids []string
	for _, write := range question.Writes {
		if !slices.Contains(ids, write.Skill) {
			ids = append(ids, write.Skill)
		}
	}
	ctx, cancel := t.withTimeout(ctx)
	defer cancel()
	agrees, outcome, err := t.Planner.JudgeConsent(ctx, snapshot, request, ids)
	if len(outcome.Exchanges) == 0 {
		err = nil
	}
	return agrees, outcome.Usage, err
}

// inWords is what the transcript holds for the press of a button. A model answers in the language of the latest message.
func inWords(button *Answer, language string) string {
	yes, no := "yes", "no"
	if wording.Language(language) == wording.Chinese {
		yes, no = "确认", "不要"
	}
	switch {
	case button == nil:
		return ""
	case button.Approve == nil:
		return strconv.Itoa(button.Choose)
	case *button.Approve:
		return yes
	}
	return no
}
