package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// Action is what a person does about a run.
type Action string

// Approve and Deny answer a confirmation or an approval, Choose a choice, and Happened and NotHappened a write in doubt.
const (
	Approve     Action = "approve"
	Deny        Action = "deny"
	Choose      Action = "choose"
	Happened    Action = "happened"
	NotHappened Action = "not_happened"
	Cancel      Action = "cancel"
	Undo        Action = "undo"
	// Retry makes the failed items of the run's batches again, but none that may have been written.
	Retry Action = "retry"
	// repeat is the engine's own answer for an idempotent write in doubt.
	repeat Action = "repeat"
)

// IsAboutRun reports whether the action is on the run as a whole, and answers no question.
func (a Action) IsAboutRun() bool { return a == Cancel || a == Undo || a == Retry }

func (a Action) answers(kind dag.Question) bool {
	switch a {
	case Approve, Deny:
		return kind == dag.Approval || kind == dag.Confirmation
	case Choose:
		return kind == dag.Choice
	}
	return kind == dag.Outcome && (a == Happened || a == NotHappened || a == repeat)
}

// Answer is a person's action. Prompt.Reply makes the answer to one question.
type Answer struct {
	Action Action `json:"action"`
	// Step names the call.
	Step string `json:"step,omitempty"`
	// All answers every waiting item of one for_each.
	All bool `json:"all,omitempty"`
	// Choice counts from 1.
	Choice int `json:"choice,omitempty"`
	// Output is what a write that happened returned, if that is known.
	Output any `json:"output,omitempty"`
	// By is the caller who answers; the default is the local one.
	By string `json:"by,omitempty"`
	// User is the person behind By, if its token names one.
	User   string `json:"user,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Digest names the question: it is the prompt's Digest or, with All, its LoopDigest. It may be left out only while
	// Step, or else the whole run, has had no other question.
	Digest string `json:"digest,omitempty"`
}

// Giver says who gave the answer, with the end user if there is one.
func (a Answer) Giver() string {
	if a.Action == repeat {
		return "skillrun"
	}
	caller := cmp.Or(a.By, skill.Local)
	if a.User == "" {
		return caller
	}
	return caller + " as " + a.User
}

// AnswerError says why an answer fits none of a run's questions, or several. Nothing was changed.
type AnswerError struct {
	Message string
	// Waiting is what the run waits for.
	Waiting []Prompt
	// Unnamed is set if the answer lacks only a digest. It holds the questions that the answer would fit.
	Unnamed []Prompt
	// Forbidden says that the answer fits, but its giver may not give it.
	Forbidden bool
	// Wording is as in skill.Error.
	Wording *wording.Text
}

func refuseAnswer(text *wording.Text, waiting ...Prompt) *AnswerError {
	return &AnswerError{Message: text.In(wording.English), Wording: text, Waiting: waiting}
}

func (e *AnswerError) Error() string { return e.Message }

func (e *AnswerError) lacksOutput() bool {
	return e.Wording != nil && e.Wording.Key == wording.NeedsOutput
}

// address returns the answer once for each waiting question that it is meant for, naming that question exactly.
// everAsked holds every question that the run has had, the waiting ones included.
func (a Answer) address(waiting, everAsked []Prompt, allow func(Prompt) error) ([]Answer, error) {
	meant, refusal := a.questionsMeant(waiting)
	if refusal != nil {
		return nil, refuseAnswer(refusal, waiting...)
	}
	if err := a.checkGiver(meant, allow); err != nil {
		return nil, err
	}
	if a.Digest == "" && a.couldBeForAnother(meant, everAsked) {
		return nil, &AnswerError{
			Waiting: waiting,
			Unnamed: meant,
			Message: "this run has asked more than one question, and the answer does not " +
				"say which one it is for; read the current question, and give its digest with the answer",
		}
	}
	if a.Action == Choose {
		// One choice serves every step that met the same list.
		meant = meant[:1]
	}
	answers := make([]Answer, len(meant))
	for i, prompt := range meant {
		if err := a.checkValues(prompt); err != nil {
			return nil, err
		}
		answers[i] = a
		answers[i].Step, answers[i].Digest, answers[i].All = prompt.Step, prompt.Digest, false
	}
	return answers, nil
}

// questionsMeant returns the waiting questions that the answer fits, or else why it must be refused.
func (a Answer) questionsMeant(waiting []Prompt) (meant []Prompt, refusal *wording.Text) {
	for _, prompt := range waiting {
		if a.fits(prompt) {
			meant = append(meant, prompt)
		}
	}
	isOtherQuestion := func(p Prompt) bool { return p.Digest != meant[0].Digest }
	isOtherLoop := func(p Prompt) bool { return p.Loop() != meant[0].Loop() }
	switch {
	case len(Questions(waiting)) == 0:
		return nil, wording.New(wording.NotWaiting)
	case len(meant) == 0 && a.Digest != "":
		return nil, wording.New(wording.QuestionChanged)
	case len(meant) == 0:
		return nil, wording.New(wording.NoSuchQuestion)
	case !slices.ContainsFunc(meant, isOtherQuestion):
		return meant, nil
	case !a.All || a.Action == Choose:
		return nil, wording.New(wording.SeveralWaiting, len(meant))
	case slices.ContainsFunc(meant, isOtherLoop):
		return nil, wording.New(wording.SeveralLoops)
	}
	return meant, nil
}

// expiredQuestion returns the last question that an answer fits, if that has expired and the answer fits none that is open.
func (r *Report) expiredQuestion(answer Answer) *Prompt {
	if slices.ContainsFunc(r.Waiting, answer.fits) {
		return nil
	}
	var last Prompt
	for _, question := range r.everAsked {
		if answer.fits(question) {
			last = question
		}
	}
	if !r.expired[last.Digest] {
		return nil
	}
	return &last
}

func (a Answer) fits(p Prompt) bool {
	return a.Action.answers(p.Kind) && a.fitsStep(p) && (a.Digest == "" || a.names(p))
}

func (a Answer) fitsStep(p Prompt) bool {
	return a.Step == "" || a.Step == p.Step || a.All && (a.Step == p.Loop() || strings.HasPrefix(p.Step, a.Step+"["))
}

// names reports whether the answer's digest is that of the question.
func (a Answer) names(p Prompt) bool {
	if a.Digest == "" {
		return false
	}
	return a.Digest == p.Digest || a.All && a.Digest == p.LoopDigest || a.Step == p.Step && a.Digest == p.format1Digest
}

// couldBeForAnother reports whether an answer with no digest may have been given to a question other than those meant.
func (a Answer) couldBeForAnother(meant, everAsked []Prompt) bool {
	isMeant := map[string]bool{}
	for _, prompt := range meant {
		isMeant[prompt.Digest] = true
	}
	return slices.ContainsFunc(everAsked, func(p Prompt) bool { return a.fitsStep(p) && !isMeant[p.Digest] })
}

// Admits reports whether the question's By lets a caller answer it. Whoever can run the command line can also edit the
// cards, so By binds only other callers.
func (p Prompt) Admits(caller string) bool {
	return len(p.By) == 0 || caller == "" || caller == skill.Local || skill.MatchesAny(p.By, caller)
}

func (a Answer) checkGiver(meant []Prompt, allow func(Prompt) error) error {
	by := meant[0].By
	if !meant[0].Admits(a.By) {
		refusal := refuseAnswer(wording.New(wording.OnlyApprovers, strings.Join(by, " or ")), meant...)
		refusal.Forbidden = true
		return refusal
	}
	for i := 0; allow != nil && i < len(meant); i++ {
		if err := allow(meant[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkValues refuses a choice that is not on offer, and "it happened" without an output that the run needs.
func (a Answer) checkValues(p Prompt) error {
	switch {
	case a.Action == Choose && (a.Choice < 1 || a.Choice > len(p.Choices)):
		return &AnswerError{Message: fmt.Sprintf("choose a number from 1 to %d", len(p.Choices))}
	case a.Action == Happened && a.Output == nil && p.OutputReadBy != "":
		return refuseAnswer(wording.New(wording.NeedsOutput, p.OutputReadBy, p.Skill, value.ShellQuote(cmp.Or(p.OutputForm, OutputBlank))))
	}
	return nil
}
