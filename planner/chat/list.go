package chat

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/store"
)

func errNoConversation() error {
	return skill.WordedError(skill.NotFound, wording.NoSuchConversation)
}

// List returns up to limit of a caller's conversations, the latest to change first. Unless before is zero, it starts
// after the one whose Changed that is.
func (l *Loop) List(ctx context.Context, caller skill.Caller, before time.Time, limit int) ([]store.Conversation, error) {
	if l.Engine.Store == nil {
		return nil, errNoJournal
	}
	session := sessionOf(caller, "")
	return l.Engine.Store.Conversations(ctx, session.Caller, session.User, before, limit)
}

// storedConversation is one as the journal has it. isHeld says that a live process has its lease.
type storedConversation struct {
	store.Conversation
	records [][]byte
	isHeld  bool
}

// stored returns one of a caller's conversations.
func (l *Loop) stored(ctx context.Context, caller skill.Caller, session string) (s storedConversation, err error) {
	if l.Engine.Store == nil {
		return s, errNoJournal
	}
	s.Conversation, s.records, s.isHeld, err = l.Engine.Store.ReadConversation(ctx, sessionOf(caller, session))
	if err == nil && (len(s.records) == 0 || strings.HasPrefix(session, store.Unlisted)) {
		err = errNoConversation()
	}
	return s, err
}

// Read returns what was said in one of a caller's conversations, with x-sensitive values masked.
func (l *Loop) Read(ctx context.Context, caller skill.Caller, session string) (*Conversation, error) {
	stored, err := l.stored(ctx, caller, session)
	var c conversation
	err = cmp.Or(err, c.read(stored.records))
	if err != nil {
		return nil, err
	}
	last := c.lastTurn()
	said := &Conversation{Conversation: stored.Conversation, UnderWay: stored.isHeld && last != nil && last.closed == nil}
	said.Title = c.transcript.Mask(said.Title)
	for _, taken := range c.turns {
		shown := Turn{Time: taken.Time, Message: c.transcript.Mask(taken.Message), Answer: taken.Answer, Files: taken.Files}
		if taken.closed != nil {
			shown.Reply, shown.Mark = &taken.closed.Reply, markOf(taken.closed.Secret)
			shown.Reply.Reply, shown.Reply.LeftWaiting = c.transcript.Mask(shown.Reply.Reply), taken.leftWaiting
		}
		said.Turns = append(said.Turns, shown)
	}
	if asked := c.waiting(); asked != nil && time.Now().Before(asked.Reply.Question.Expires) && l.stillAsks(ctx, &c, asked) {
		said.Question = asked.Reply.Question
	}
	return said, nil
}

// stillAsks is false if a conversation's question has been answered outside it, through its run.
func (l *Loop) stillAsks(ctx context.Context, c *conversation, asked *turnEnd) bool {
	result, err := l.Engine.Outcome(ctx, c.plans[asked.Plan].RunID)
	return err != nil || slices.ContainsFunc(result.Waiting, func(p engine.Prompt) bool { return p.Digest == asked.Prompt.Digest })
}

// Passages returns what one turn, counted from 1, added to the transcript of one of a caller's conversations. The model's prompt
// is all the passages so far. They hold instructions and results, with x-sensitive values masked.
func (l *Loop) Passages(ctx context.Context, caller skill.Caller, session string, number int) ([]Passage, error) {
	stored, err := l.stored(ctx, caller, session)
	var c conversation
	err = cmp.Or(err, c.read(stored.records))
	if err != nil {
		return nil, err
	}
	if number < 1 || number > len(c.turns) {
		return nil, skill.Errorf(skill.NotFound, "the conversation has no such turn; give a number from 1 to %d", len(c.turns))
	}
	entries := c.transcript.Entries()
	if taken := c.turns[number-1]; taken.closed != nil {
		entries = entries[:taken.entries]
	}
	if number > 1 {
		entries = entries[c.turns[number-2].entries:]
	}
	passages := []Passage{}
	for _, entry := range entries {
		if entry.Text != "" {
			passages = append(passages, Passage{entry.Kind, c.transcript.Mask(entry.Text)})
		}
	}
	return passages, nil
}

// Delete removes one of a caller's conversations and what its session remembers, after withdrawing a question that is
// waiting. Its runs stay in the journal until they are pruned.
func (l *Loop) Delete(ctx context.Context, caller skill.Caller, name string) error {
	if l.Engine.Store == nil {
		return errNoJournal
	}
	if strings.HasPrefix(name, store.Unlisted) || len(name) > maxSessionBytes {
		return errNoConversation()
	}
	session := sessionOf(caller, name)
	held, c, err := l.hold(ctx, session)
	if err != nil {
		return err
	}
	defer l.release(ctx, held, nil)
	if c.records == 0 {
		return errNoConversation()
	}
	if asked := c.waiting(); asked != nil {
		d := &driver{Loop: l, conversation: c, Options: Options{Job: engine.Job{Snapshot: l.Snapshot(), Caller: caller}}}
		c.plans[asked.Plan].decision = &decision{Withdrawn: notConfirmed}
		_, err = d.resultOf(ctx, c.plans[asked.Plan])
		if err != nil {
			return err
		}
	}
	return held.Delete(ctx, session)
}
