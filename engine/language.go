package engine

import (
	"slices"
	"strconv"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
)

// A run's messages are in English, but for its confirmations, which are in the language of its request. The journal keeps
// each one's wording beside it, so that a run can be shown in its reader's language whoever started it.

// In returns the result with its errors, questions, reasons and warnings in a language.
func (r Result) In(language wording.Language) Result {
	var failures []*wording.Text
	for _, step := range r.Steps {
		if step.Error != nil {
			failures = append(failures, step.Error.Text())
		}
	}
	r.Warnings = wording.WarningsIn(r.Warnings, language, failures...)
	r.Error, r.Steps, r.Waiting = r.Error.In(language), allIn(r.Steps, language), PromptsIn(r.Waiting, language)
	return r
}

// In is that of Result, for all that a report holds.
func (r Report) In(language wording.Language) Report {
	r.Result, r.Broken, r.Attempts = r.Result.In(language), PromptsIn(r.Broken, language), slices.Clone(r.Attempts)
	for i, made := range r.Attempts {
		r.Attempts[i].Error = made.Error.In(language)
	}
	return r
}

// In returns the question in a language. An approval's message is its card's, and stays as it was written.
func (p Prompt) In(language wording.Language) Prompt {
	p.Message, p.Writes = p.wording.Restate(p.Message, language), allIn(p.Writes, language)
	return p
}

// PromptsIn is Prompt.In for each of some questions.
func PromptsIn(prompts []Prompt, language wording.Language) []Prompt { return allIn(prompts, language) }

// In returns the write with its card's sentence for a language.
func (w PlannedWrite) In(language wording.Language) PlannedWrite {
	w.Text = w.Wording.Restate(w.Text, language)
	return w
}

func allIn[T interface{ In(wording.Language) T }](all []T, language wording.Language) []T {
	all = slices.Clone(all)
	each(all, func(one T) T { return one.In(language) })
	return all
}

// addClause adds to a failure's message, after a semicolon.
func addClause(err *skill.Error, key wording.Key, fields ...any) {
	err.Reword(wording.New(wording.Semicolon, err.Text(), wording.New(key, fields...)))
}

// slots returns the messages of a record that can have a wording.
func (rec *record) slots() wording.Slots {
	var slots wording.Slots
	add := func(name, message string, text **wording.Text) {
		if message == "" {
			return
		}
		if slots == nil {
			slots = wording.Slots{}
		}
		slots[name] = wording.Slot{Message: message, Wording: text}
	}
	addError := func(name string, err *skill.Error) {
		if err != nil {
			add(name, err.Message, &err.Wording)
		}
	}
	switch {
	case rec.Step != nil:
		addError("error", rec.Step.Error)
		add("reason", rec.Step.Reason, &rec.Step.ReasonWording)
	case rec.End != nil:
		addError("error", rec.End.Error)
	case rec.Prompt != nil:
		add("message", rec.Prompt.Message, &rec.Prompt.wording)
		for i, write := range rec.Prompt.Writes {
			add("write"+strconv.Itoa(i), write.Text, &rec.Prompt.Writes[i].Wording)
		}
	}
	if rec.Outside != nil {
		addError("outside", rec.Outside.Error)
	}
	return slots
}
