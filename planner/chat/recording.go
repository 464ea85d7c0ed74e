package chat

import (
	"cmp"
	"context"
	"fmt"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/store"
)

// Recording is a conversation with all that its model wrote. It is not masked, so it is only for the catalog's owner.
type Recording struct {
	store.Conversation
	Turns []RecordedTurn
	// Sensitive are the x-sensitive values that its runs had met when they ended.
	Sensitive []string

	// language is that of the latest message that shows one.
	language string
}

// RecordedTurn is one turn of a Recording.
type RecordedTurn struct {
	// Message is the person's words, or those that mean the same as the button that they pressed.
	Message string
	// HasFiles says that files came with the message.
	HasFiles bool
	// Answers are the model's, in order. They start with its verdict if it judged whether the message was a yes.
	Answers []string
	// Reply is nil if the turn was cut off.
	Reply *Reply
}

// Record reads one of a caller's conversations from the journal.
func (l *Loop) Record(ctx context.Context, caller skill.Caller, session string) (*Recording, error) {
	stored, err := l.stored(ctx, caller, session)
	if err != nil {
		return nil, err
	}
	recording := &Recording{Conversation: stored.Conversation}
	for _, data := range stored.records {
		var next record
		err = value.DecodeInto(data, &next)
		if err != nil {
			return nil, fmt.Errorf("the journal's record of the conversation %w: %w", store.ErrDamaged, err)
		}
		recording.add(next)
	}
	return recording, nil
}

func (r *Recording) add(next record) {
	if next.Entry != nil {
		r.Sensitive = append(r.Sensitive, next.Entry.Sensitive...)
	}
	if opened := next.Opened; opened != nil {
		r.language = cmp.Or(languageShown(opened.Message), r.language)
		r.Turns = append(r.Turns, RecordedTurn{
			Message: cmp.Or(opened.Message, inWords(opened.Answer, r.language)), HasFiles: opened.Files != nil, Answers: opened.verdict(),
		})
	}
	if len(r.Turns) == 0 {
		return
	}
	switch last := &r.Turns[len(r.Turns)-1]; {
	case next.Entry != nil && next.Entry.IsAnswer():
		last.Answers = append(last.Answers, next.Entry.Text)
	case next.Closed != nil:
		last.Reply = &next.Closed.Reply
	}
}

// verdict returns the model's answer to whether the message was a yes, if it was asked.
func (o *turnStart) verdict() []string {
	switch {
	case !o.Judged:
		return nil
	case o.Decision.Answer != nil:
		return []string{"YES"}
	}
	return []string{"NO"}
}
