package chat

import (
	"slices"
	"strconv"

	"skillrun/engine"
	"skillrun/internal/base/wording"
)

// In returns a copy of the reply with its error, question and warnings in a language; nil gives nil. The model's prose stays as it is.
func (r *Reply) In(language wording.Language) *Reply {
	if r == nil {
		return nil
	}
	shown := *r
	shown.Error, shown.Question = r.Error.In(language), r.Question.in(language)
	shown.Warnings = wording.WarningsIn(r.Warnings, language)
	return &shown
}

// In is that of Reply, for every turn.
func (c Conversation) In(language wording.Language) Conversation {
	c.Question, c.Turns = c.Question.in(language), slices.Clone(c.Turns)
	for i, taken := range c.Turns {
		c.Turns[i].Reply = taken.Reply.In(language)
	}
	return c
}

// in never turns a question into English. It is in the language that the person writes in, which says more than a
// browser's default.
func (q *Question) in(language wording.Language) *Question {
	if q == nil || language == wording.English {
		return q
	}
	shown := *q
	shown.Text, shown.Writes = q.wording.Restate(q.Text, language), engine.Prompt{Writes: q.Writes}.In(language).Writes
	return &shown
}

func conflict(key wording.Key) *ConflictError {
	text := wording.New(key)
	return &ConflictError{Message: text.In(wording.English), Wording: text}
}

// slots returns the messages of a reply that can have a wording.
func (r *Reply) slots() wording.Slots {
	slots := wording.Slots{}
	if r.Error != nil {
		slots["error"] = wording.Slot{Message: r.Error.Message, Wording: &r.Error.Wording}
	}
	if question := r.Question; question != nil {
		slots["question"] = wording.Slot{Message: question.Text, Wording: &question.wording}
		for i, write := range question.Writes {
			slots["write"+strconv.Itoa(i)] = wording.Slot{Message: write.Text, Wording: &question.Writes[i].Wording}
		}
	}
	return slots
}
