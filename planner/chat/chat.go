// Package chat runs the plans of a request or a conversation. It has the planner go on with a transcript, gives each plan
// to the engine as a run of its own, puts the run's questions to the person, and keeps all that in the journal, so that any
// process can go on from where another stopped.
package chat

import (
	"context"
	"sync"
	"time"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/base/files"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/planner"
)

// Loop takes the turns of requests and conversations. It is safe for concurrent use.
type Loop struct {
	Engine  *engine.Engine
	Planner *planner.Planner
	// Snapshot returns the catalog as it is served now.
	Snapshot func() *catalog.Snapshot
	// Request returns what the planner is asked on a caller's behalf, with what that caller may use at this moment.
	Request func(ctx context.Context, text string, caller skill.Caller) (planner.Request, error)

	// recent holds conversations that have been read, by their ids, so that a turn reads only what is new.
	mu     sync.Mutex
	recent map[string]*conversation
}

// Message is what a person sends: Text, or else an Answer.
type Message struct {
	Text   string  `json:"message,omitempty"`
	Answer *Answer `json:"answer,omitempty"`
	// Files go with Text. They must be the caller's own.
	Files []files.File `json:"files,omitempty"`
	// Phrases lets a card's phrase be answered with its raw result even if the job hides the insides of cards.
	Phrases bool `json:"-"`
	// Session names the conversation, among those of the caller and end user. If it is empty, a new one is started.
	Session string `json:"session,omitempty"`
	// Agent is the id of the assistant's card. A conversation keeps the one that it started with, and with none the
	// assistant has the caller's whole catalog.
	Agent string `json:"agent,omitempty"`
	// History is read only if the message starts a conversation. It is words, and never counts as a result or a question.
	History []planner.Turn `json:"-"`
	// After, if it is set, is the Secret of the reply that the message follows. If the conversation has no such reply, or
	// has gone on from there, the error is ErrNotLatest.
	After string `json:"-"`
	// AfterMark does the same with the reply's Mark, or with Start.
	AfterMark string `json:"-"`
	// Shown, if it is set, is the last reply as the client shows it. Words answer a question only if this ends with it.
	Shown string `json:"-"`

	// OnProse, if it is set, is given the pieces of Reply.Reply as they arrive. OnStep is told as the calls of plans start,
	// wait and end. Both must return quickly, and are never called at the same time.
	OnProse func(piece string) `json:"-"`
	OnStep  func(Step)         `json:"-"`
	// Deliver, if it is set, sends the reply to the person before the next message is taken. If it fails, the reply's
	// question counts as unseen: words do not answer it until it has been sent again.
	Deliver func(*Reply) error `json:"-"`
}

// Answer is the press of a button: Approve for a confirmation, or Choose for a choice.
type Answer struct {
	// Question is the ID of the question.
	Question string `json:"question"`
	Approve  *bool  `json:"approve,omitempty"`
	// Choose counts from 1.
	Choose int `json:"choose,omitempty"`
}

// Step is the progress of one call of a plan. It holds neither arguments nor results.
type Step struct {
	// ID is the step's name in the conversation, such as "s3" or "s4[0]".
	ID    string `json:"id"`
	Skill string `json:"skill"`
	// Title is the card's, or else Skill.
	Title  string     `json:"title"`
	Status dag.Status `json:"status"`
}

// Status says how a turn ended.
type Status string

// A turn ends with the assistant's reply, with a question that a plan waits on, or with an error.
const (
	Replied Status = "replied"
	Waiting Status = "waiting"
	Failed  Status = "failed"
)

// Reply is the end of a turn.
type Reply struct {
	Session string `json:"session"`
	Status  Status `json:"status"`
	// Reply is the assistant's prose. Beside a question it may be empty, and beside an error it may be cut off.
	Reply string `json:"reply"`
	// Question is set if the status is Waiting, and Error if it is Failed. Sending the message again goes on with a failed turn.
	Question *Question    `json:"question,omitempty"`
	Error    *skill.Error `json:"error,omitempty"`
	// Files are those in the results of the turn's calls.
	Files []files.File `json:"files,omitempty"`
	// Runs are the ids of the runs that the turn started or went on with.
	Runs     []string  `json:"runs"`
	Warnings []string  `json:"warnings"`
	Usage    llm.Usage `json:"usage"`
	// LeftWaiting are those of Runs that the turn left waiting for staff, an event or a time. It is not stored.
	LeftWaiting []string `json:"left_waiting,omitempty"`
	// Judged says that one of the model calls in Usage only judged whether the message was a yes.
	Judged bool `json:"judged,omitempty"`
	// Secret cannot be guessed, so a client that repeats it as a message's After has had this reply.
	Secret string `json:"-"`
	// Cause is the error behind Error, in the process that met it.
	Cause error `json:"-"`
}

// Mark tells a reply from every other, even from that of the same turn when it is taken again. Unlike Secret, it proves nothing,
// so it may be shown to whoever can read the conversation.
func (r *Reply) Mark() string { return markOf(r.Secret) }

// Question is what a plan needs the person to say before it goes on.
type Question struct {
	ID string `json:"id"`
	// Kind is dag.Confirmation or dag.Choice.
	Kind dag.Question `json:"kind"`
	// Text is the whole question, for a surface that shows only text.
	Text    string                `json:"text"`
	Writes  []engine.PlannedWrite `json:"writes,omitempty"`
	Choices []any                 `json:"choices,omitempty"`
	Expires time.Time             `json:"expires"`
	// Argument is the one of Skill that a choice fills, if it fills one.
	Skill    string `json:"skill,omitempty"`
	Argument string `json:"argument,omitempty"`
	// Invented are the values of the writes that are the model's own, and Unmet the parts of the request that the plan leaves out.
	Invented []skill.Argument `json:"invented,omitempty"`
	Unmet    []string         `json:"unmet,omitempty"`

	// wording gives Text in other languages.
	wording *wording.Text
}

// Conversation is what was said in one session, without results or prompts.
type Conversation struct {
	store.Conversation
	Turns []Turn `json:"turns"`
	// Question is the one that is waiting, if there is one.
	Question *Question `json:"question,omitempty"`
	// UnderWay says that a live process is taking the last turn.
	UnderWay bool `json:"under_way,omitempty"`
}

// Turn is a person's message or answer, and its reply. The reply is nil while the turn is under way, or if it was cut off.
type Turn struct {
	Time    time.Time    `json:"time"`
	Message string       `json:"message,omitempty"`
	Answer  *Answer      `json:"answer,omitempty"`
	Files   []files.File `json:"files,omitempty"`
	Reply   *Reply       `json:"reply,omitempty"`
	// Mark is that of the reply.
	Mark string `json:"mark,omitempty"`
}

// Passage is a part of a transcript: its prefix, or a message, an answer, results or a note.
type Passage struct {
	Kind planner.EntryKind `json:"kind"`
	Text string            `json:"text"`
}

// ConflictError is a message that does not fit how its conversation stands. Nothing was changed.
type ConflictError struct {
	Message string
	// Wording is as in skill.Error.
	Wording *wording.Text
}

func (e *ConflictError) Error() string { return e.Message }

// Options say for whom and how a turn's plans are run.
type Options struct {
	// Job is the pattern for each plan's job. Its IdempotencyKey is that of the message or the request.
	Job engine.Job
	// Yes runs a plan without having its writes confirmed, if the model had seen no skill's output by then.
	Yes bool
	// NoAnswer ends a request with the first plan that succeeds.
	NoAnswer bool
}

func sessionOf(caller skill.Caller, name string) store.Session {
	session := store.Session{Caller: caller.Name, User: caller.ID, ID: name}
	if session.Caller == "" {
		session.Caller = skill.Local
	}
	if session.User == session.Caller {
		session.User = ""
	}
	return session
}
