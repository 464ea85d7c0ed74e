package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/budget"
	"skillrun/internal/base/value"
	"skillrun/internal/core/store"
	"skillrun/internal/model/agent"
	"skillrun/planner"
)

const (
	// maxSessionBytes is the longest name that the journal takes for a session, and titleLength that of a conversation's title.
	maxSessionBytes = 512
	titleLength     = 100
)

var errNoJournal = errors.New("a conversation is kept in the journal, which is turned off")

// turnTaker is a driver for one message of a conversation.
type turnTaker struct {
	driver
	message Message
	// prose is what the person has been told in this turn, and isNewParagraph says that the next piece is of another message.
	prose          strings.Builder
	isNewParagraph bool
}

// Say takes one turn of a conversation, after any that is under way. An error means that the message was not taken: a turn
// that fails has a Reply with that status.
func (l *Loop) Say(ctx context.Context, message Message, options Options) (*Reply, error) {
	message, err := l.vet(message, options)
	if err != nil {
		return nil, err
	}
	held, c, err := l.hold(ctx, sessionOf(options.Job.Caller, message.Session))
	if err != nil {
		return nil, err
	}
	defer l.release(ctx, held, c)
	ctx, done := untilStopped(ctx, held)
	defer done()
	options.Job.Session, options.Job.Snapshot = message.Session, l.Snapshot()
	t := &turnTaker{message: message, driver: driver{
		Loop: l, conversation: c, Options: options, name: message.Session, held: held, isConversation: true,
	}}
	t.watch()
	err = t.meetAssistant(ctx)
	if err != nil {
		return nil, err
	}
	answered, err := t.take(ctx)
	if err != nil {
		return nil, err
	}
	return t.deliver(ctx, answered), nil
}

// vet returns the message with its text cleaned and its session named.
func (l *Loop) vet(message Message, options Options) (_ Message, err error) {
	answer, key := message.Answer, options.Job.IdempotencyKey
	switch {
	case l.Engine.Store == nil:
		return message, errNoJournal
	case len(message.Session) > maxSessionBytes || strings.HasPrefix(message.Session, store.Unlisted):
		return message, skill.Errorf(skill.InvalidInput, "a session's name is one line, of %d bytes at most", maxSessionBytes)
	case len(message.Files) > maxFiles:
		return message, skill.Errorf(skill.InvalidInput, "a message takes %d files at most; send the rest with another", maxFiles)
	case answer == nil:
		message.Text, err = planner.CleanRequest(l.Snapshot(), message.Text)
	case message.Text != "" || len(message.Files) > 0:
		return message, skill.Errorf(skill.InvalidInput, "send a message or an answer, not both")
	case answer.Question == "" || message.Session == "" || (answer.Approve == nil) == (answer.Choose == 0):
		return message, skill.Errorf(skill.InvalidInput, "an answer needs its session, the id of its question, and one of approve and choose")
	}
	if message.After != "" {
		message.AfterMark = markOf(message.After)
	}
	if message.Session == "" && key != "" {
		// A resend must find the conversation that the message started.
		message.Session = "chat-" + value.Digest(options.Job.Caller.Key(), key)[:26]
	} else if message.Session == "" {
		message.Session = "chat-" + strings.ToLower(rand.Text())
	}
	return message, err
}

// meetAssistant finds the conversation's agent card, as it is now and for this caller.
func (t *turnTaker) meetAssistant(ctx context.Context) error {
	id, snapshot := cmp.Or(t.message.Agent, t.held.Agent), t.Job.Snapshot
	if id == "" {
		return nil
	}
	card, err := snapshot.ResolveFor(id, t.Job.Sees)
	if err != nil {
		return err
	}
	named := card.ID
	if strings.Contains(id, "@") {
		named = card.Ref()
	}
	if t.records > 0 && named != t.held.Agent {
		return &ConflictError{
			Message: "this session is a conversation with " + cmp.Or(t.held.Agent, "no agent card") + "; start another to talk to " + named,
		}
	}
	t.held.Agent = named
	job := t.Job
	job.Graph = snapshot.CallGraph(card).Pinning(id)
	// With the conversation's start for run.now, the instructions stay the same from turn to turn.
	call, err := t.Engine.PrepareCall(ctx, job, t.held.Started, agent.CanConverse)
	if err == nil {
		t.assistant, err = agent.Assistant(call)
	}
	return err
}

// take returns the turn that answers the message, once that has been closed. For a message that came before, that is the earlier turn.
func (t *turnTaker) take(ctx context.Context) (*turn, error) {
	opened := t.opening()
	earlier, err := t.sameAs(opened)
	err = cmp.Or(t.checkAfter(t.message.AfterMark, earlier), err)
	last := t.lastTurn()
	switch {
	case err != nil:
		return nil, err
	case earlier != nil && (earlier != last || earlier.closed != nil && earlier.closed.Reply.Status != Failed):
		return earlier, nil
	case earlier != nil:
		t.add(record{Reopened: true})
		return last, t.answer(ctx, nil)
	case last != nil && last.closed == nil:
		err = t.closeInterrupted(ctx)
	}
	if err == nil {
		err = budget.From(ctx).MayStore()
	}
	if err != nil {
		return nil, err
	}
	if t.mustAskAgain() {
		return last, nil
	}
	phrase, err := t.open(ctx, opened)
	if err != nil {
		return nil, err
	}
	return t.lastTurn(), t.answer(ctx, phrase)
}

func (t *turnTaker) opening() *turnStart {
	text := t.Job.Snapshot.Config.Masker.Distinct().Text(t.message.Text)
	opened := &turnStart{Time: time.Now(), Message: text, Answer: t.message.Answer}
	said := []any{text, value.JSON(t.message.Answer)}
	for _, file := range t.message.Files {
		file.Name = t.Job.Snapshot.Config.Masker.Text(file.Name)
		opened.Files, said = append(opened.Files, file), append(said, file.Ref)
	}
	opened.Digest = value.Digest(said...)[:32]
	if key := t.Job.IdempotencyKey; key != "" {
		opened.Key = value.Digest(key)[:32]
	}
	return opened
}

// sameAs returns the turn of which a message is a resend, or nil. With no key, the same words are a resend only if they
// were sent before the last turn's reply could have been read, or say that they follow a reply before it.
func (t *turnTaker) sameAs(opened *turnStart) (*turn, error) {
	for _, earlier := range slices.Backward(t.turns) {
		switch {
		case opened.Key != "" && earlier.Key == opened.Key && earlier.Digest != opened.Digest:
			return nil, store.ErrKeyReused
		case opened.Key != "" && earlier.Key == opened.Key, opened.Answer != nil && earlier.Digest == opened.Digest:
			return earlier, nil
		}
	}
	last := t.lastTurn()
	if last == nil || opened.Key != "" || last.Digest != opened.Digest {
		return nil, nil
	}
	followsEarlier := t.message.AfterMark != "" && !last.hasMark(t.message.AfterMark)
	if last.closed == nil || last.closed.Reply.Status == Failed || !t.wasSeen(last) || followsEarlier {
		return last, nil
	}
	return nil, nil
}

// wasSeen reports whether a turn's reply had been delivered when the message arrived, or is the one that the message names.
func (t *turnTaker) wasSeen(earlier *turn) bool {
	wasDelivered := earlier.delivered && earlier.closedAt <= t.held.Before
	return (wasDelivered || earlier.hasMark(t.message.AfterMark)) && t.message.showsQuestionOf(earlier)
}

// closeInterrupted ends the turn of a process that died, without the model. A plan that had started is seen to its end.
func (t *turnTaker) closeInterrupted(ctx context.Context) error {
	asked, err := t.settle(ctx)
	if err != nil {
		return err
	}
	if asked == nil {
		err = skill.Errorf(skill.Cancelled, "the turn was interrupted, and then another message arrived")
	}
	err = t.close(ctx, asked, err)
	t.warnings = nil
	return err
}

// open stores the start of a turn, with what it means for a question that is waiting. It returns a phrase's plan, or nil.
func (t *turnTaker) open(ctx context.Context, opened *turnStart) (phrase *planner.Outcome, err error) {
	request, snapshot, err := t.plannerRequest(ctx, t.message.Text)
	if err != nil {
		return nil, err
	}
	judgement, err := t.decide(ctx, opened, request, snapshot)
	if err != nil {
		return nil, err
	}
	if t.records == 0 {
		request.History, t.held.Title = t.message.History, value.Shorten(opened.Message, titleLength)
	}
	// A phrase's result is shown as it is, which suits neither an assistant's instructions nor an end user.
	takesPhrases := t.assistant == nil && (!t.Job.HideInsides || t.message.Phrases)
	if takesPhrases && opened.Decision == nil && request.History == nil && opened.Files == nil {
		phrase = t.Planner.MatchNext(snapshot, request, &t.transcript)
	}
	switch {
	case phrase != nil:
	case opened.Answer != nil || opened.Decision != nil && (opened.Decision.Answer != nil || t.plans[t.waiting().Plan].ByPhrase && isPlain(opened.Message)):
		t.transcript.AddMessage(snapshot, cmp.Or(t.message.Text, inWords(opened.Answer, t.language())), opened.Decision.Answer != nil)
	default:
		err = t.Planner.AddRequest(ctx, snapshot, request, &t.transcript)
	}
	if _, lacksModel := errors.AsType[*planner.NoModelError](err); lacksModel && opened.Decision != nil {
		// The question is withdrawn all the same.
		t.transcript.AddMessage(snapshot, t.message.Text, false)
	} else if err != nil {
		return nil, err
	}
	t.transcript.AddFiles(snapshot, opened.Files)
	t.add(record{Opened: opened, Used: judgement})
	return phrase, t.save(ctx)
}
