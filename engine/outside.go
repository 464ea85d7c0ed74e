package engine

import (
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// isNested reports whether a path leads into another step, apart from the round of a request that it starts with.
func isNested(path string) bool { return outermostStep(path) != path }

// outermostStep returns the start of a path, up to the end of its first step.
func outermostStep(path string) string {
	start := 0
	if strings.HasPrefix(path, "~") {
		start = strings.IndexByte(path, '/') + 1
	}
	length := strings.IndexByte(path[start:], '/')
	if length < 0 {
		return path
	}
	return path[:start+length]
}

// keepOutside copies into a record the Outside of its step or its result, which their own JSON leaves out.
func (rec *record) keepOutside() {
	if rec.Step != nil {
		rec.Outside = rec.Step.Outside
	} else if rec.End != nil {
		rec.Outside, rec.Observed, rec.Made = rec.End.Outside, rec.End.Observed, rec.End.Made
	}
}

// restoreOutside puts a record's Outside back in its step or its result.
func (rec *record) restoreOutside() {
	switch {
	case rec.End != nil:
		rec.End.Outside, rec.End.Observed, rec.End.Made = rec.Outside, rec.Observed, rec.Made
	case rec.Step == nil:
	case rec.Outside == nil && isNested(rec.Step.ID):
		// Format 1 did not say whether a nested step is in a card or only in a group, so it counts as a card's.
		rec.Step.Outside = &skill.Outside{Card: outermostStep(rec.Step.ID)}
	default:
		rec.Step.Outside = rec.Outside
	}
}

func outerStep(step skill.StepResult) skill.StepResult {
	if step.Outside != nil {
		step.Error, step.Warnings = outerErrorOf(step.Error, step.Outside), step.Outside.Warnings
	}
	return step
}

// outerErrorOf keeps to the error that a step or a run has now, which may be newer than its Outside.
func outerErrorOf(err *skill.Error, outside *skill.Outside) *skill.Error {
	if err == nil || outside.Error == nil {
		return err
	}
	return outside.Error
}

// OuterStep returns a step for someone who cannot read the cards, or false if it is inside one.
func OuterStep(step skill.StepResult) (skill.StepResult, bool) {
	if step.Outside != nil && step.Outside.Card != "" {
		return skill.StepResult{}, false
	}
	return outerStep(step), true
}

// cardsAround maps the path of each step inside a card to that of the card's call.
func cardsAround(steps []skill.StepResult) map[string]string {
	var cards map[string]string
	for _, step := range steps {
		if step.Outside == nil || step.Outside.Card == "" {
			continue
		}
		if cards == nil {
			cards = map[string]string{}
		}
		cards[step.ID] = step.Outside.Card
	}
	return cards
}

// HideInsides leaves what a caller gets of a run: the calls that it chose and their results, without the steps inside
// their cards. A question for which mayAnswer holds stays whole, since nobody can answer what they cannot see.
func (r *Result) HideInsides(mayAnswer func(Prompt) bool) {
	cards := cardsAround(r.Steps)
	steps := make([]skill.StepResult, 0, len(r.Steps)-len(cards))
	for _, step := range r.Steps {
		if outer, ok := OuterStep(step); ok {
			steps = append(steps, outer)
		}
	}
	r.Steps, r.Preview, r.Batches = steps, r.Preview.withoutInsides(), outerBatches(r.Batches)
	if r.Outside != nil {
		r.Error, r.Warnings, r.Outside = outerErrorOf(r.Error, r.Outside), append([]string{}, r.Outside.Warnings...), nil
	}
	r.Waiting = outerPrompts(r.Waiting, cards, mayAnswer)
	if r.Status == dag.Waiting {
		r.Error = doubtAmong(r.Waiting)
	}
	r.WritesNotUndone, r.Irreversible = outerPaths(r.WritesNotUndone, cards), outerPaths(r.Irreversible, cards)
}

// HideInsides is that of Result. It leaves out the writes, since an Ending cannot tell which of them are inside cards.
func (e *Ending) HideInsides() {
	e.Batches, e.WritesNotUndone = outerBatches(e.Batches), nil
	if e.outside != nil {
		e.Warnings = e.outside.Warnings
	}
}

func outerPaths(paths []string, cards map[string]string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if card, isInside := cards[path]; isInside {
			paths[i] = card
		}
	}
	return slices.Compact(paths)
}

func outerPrompts(prompts []Prompt, cards map[string]string, mayAnswer func(Prompt) bool) []Prompt {
	prompts = slices.Clone(prompts)
	each(prompts, func(p Prompt) Prompt {
		if p.Kind.IsForPerson() && mayAnswer(p) {
			return p
		}
		p.Facts, p.Writes, p.Unmet = nil, nil, nil
		if card, isInside := cards[p.Step]; isInside {
			p.Input, p.Choices, p.Plan, p.Invented = nil, nil, nil, nil
			p.say(nil)
			p.Key, p.Argument, p.OutputForm = "", "", ""
			if p.Kind == dag.Outcome {
				p.say(wording.New(wording.DoubtInside, card))
			}
		}
		return p
	})
	return prompts
}

// HideInsides is that of Result, for all that a report holds.
func (r *Report) HideInsides(mayAnswer func(Prompt) bool) {
	cards, outerErrors := cardsAround(r.Steps), map[string]*skill.Error{}
	for _, step := range r.Steps {
		if step.Outside != nil && step.Error != nil && step.Outside.Error != nil && step.Outside.Error.Message != step.Error.Message {
			outerErrors[step.ID] = step.Outside.Error
		}
	}
	r.Result.HideInsides(mayAnswer)
	r.Broken = outerPrompts(r.Broken, cards, mayAnswer)
	r.SkippedItems = slices.DeleteFunc(r.SkippedItems, func(path string) bool { return r.skips[path].isInsideCard })
	r.Attempts = slices.DeleteFunc(r.Attempts, func(a Attempt) bool { return cards[a.Step] != "" })
	for i, a := range r.Attempts {
		if a.Error != nil && outerErrors[a.Step] != nil {
			r.Attempts[i].Error = outerErrors[a.Step]
		}
	}
	for i, a := range r.Answers {
		if cards[a.Step] != "" {
			r.Answers[i].Output = nil
		}
	}
	for _, i := range slices.Backward(r.agentPlans) {
		r.Plans = slices.Delete(r.Plans, i, i+1)
	}
	r.agentPlans, r.Exchanges = nil, nil
}
