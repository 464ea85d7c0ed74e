package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"skillrun/engine"
	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/base/budget"
	"skillrun/internal/base/files"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/planner"
)

// The records of this file are a part of the journal's format. Later versions must go on reading them.

// record is one addition to a conversation. It has one of its fields, with or without Used.
type record struct {
	Entry  *planner.Entry `json:"entry,omitempty"`
	Opened *turnStart     `json:"opened,omitempty"`
	// Planned is stored before its run starts, so that a run is never without its plan.
	Planned *plan     `json:"planned,omitempty"`
	Ran     *progress `json:"ran,omitempty"`
	Closed  *turnEnd  `json:"closed,omitempty"`
	// Reopened has a turn that was closed go on, and Delivered says that its reply was sent.
	Reopened  bool `json:"reopened,omitempty"`
	Delivered bool `json:"delivered,omitempty"`
	// Used are tokens that the turn has spent.
	Used llm.Usage `json:"used,omitzero"`
}

// turnStart is the start of a turn.
type turnStart struct {
	Time    time.Time    `json:"time"`
	Message string       `json:"message,omitempty"`
	Answer  *Answer      `json:"answer,omitempty"`
	Files   []files.File `json:"files,omitempty"`
	// Key is the digest of the message's idempotency key, if it had one, and Digest that of the message.
	Key    string `json:"key,omitempty"`
	Digest string `json:"digest,omitempty"`
	// Decision is what the message means for the question that was waiting. It is stored before the run is told.
	Decision *decision `json:"decision,omitempty"`
	Judged   bool      `json:"judged,omitempty"`
	// Request is set for a request, which whoever resumes one of its runs goes on with.
	Request *requestSettings `json:"request,omitempty"`
}

// decision is an answer to a plan's question, or else why the question is withdrawn.
type decision struct {
	Answer    *engine.Answer `json:"answer,omitempty"`
	Withdrawn string         `json:"withdrawn,omitempty"`
}

// plan is one that was handed to the engine.
type plan struct {
	// Key is its run's idempotency key, which goes with the text of Request.
	Key     string          `json:"key"`
	Request string          `json:"request"`
	Outline planner.Outline `json:"outline"`
	// Used is the part of its run's usage that went to making it.
	Used     llm.Usage `json:"used,omitzero"`
	ByPhrase bool      `json:"by_phrase,omitempty"`

	progress
	decision *decision
}

// progress is how far a plan has come.
type progress struct {
	// Plan counts the conversation's plans from 0.
	Plan   int        `json:"plan"`
	RunID  string     `json:"run_id,omitempty"`
	Status dag.Status `json:"status,omitempty"`
	// WithStaff says that the model has been told that the run waits for staff, and Told that it has been told of its end.
	WithStaff bool `json:"with_staff,omitempty"`
	Told      bool `json:"told,omitempty"`
}

// turnEnd is the end of a turn. Plan and Prompt, which has only a step and a digest, say what the reply's question is about.
type turnEnd struct {
	Reply  Reply         `json:"reply"`
	Plan   int           `json:"plan,omitempty"`
	Prompt engine.Prompt `json:"prompt,omitzero"`
	// Secret is the reply's, which its JSON leaves out.
	Secret string `json:"secret,omitempty"`
	// Wordings are those of the reply's error and question.
	Wordings wording.Stored `json:"wordings,omitempty"`
}

// turn is all that the records say of one message.
type turn struct {
	turnStart
	// leftWaiting are those of its runs that came to wait for staff, an event or a time.
	runs, leftWaiting []string
	used              llm.Usage
	// closed is nil while the turn is open. closedAt counts the records up to it, and entries those of the transcript.
	closed            *turnEnd
	closedAt, entries int
	delivered         bool
}

// conversation is a transcript, with the turns and plans that made it.
type conversation struct {
	transcript planner.Transcript
	turns      []*turn
	plans      []*plan
	// records counts those that have been applied, entries those among them that are the transcript's, and bytes their size.
	records, entries, bytes int
	// unsaved are the last of them, which the journal does not have yet.
	unsaved [][]byte
}

func (c *conversation) lastTurn() *turn {
	if len(c.turns) == 0 {
		return nil
	}
	return c.turns[len(c.turns)-1]
}

// waiting returns the end of the last turn if that is a question, or nil.
func (c *conversation) waiting() *turnEnd {
	last := c.lastTurn()
	if last == nil || last.closed == nil || last.closed.Reply.Question == nil {
		return nil
	}
	return last.closed
}

func (c *conversation) read(records [][]byte) error {
	for _, data := range records {
		var next record
		err := value.DecodeInto(data, &next)
		if err != nil {
			return fmt.Errorf("the journal's record of the conversation %w: %w", store.ErrDamaged, err)
		}
		if next.Entry != nil {
			c.transcript.Append(*next.Entry)
		}
		if next.Closed != nil {
			next.Closed.Reply.slots().Restore(next.Closed.Wordings)
		}
		c.apply(next, len(data))
	}
	return nil
}

// add applies a record, after one for each entry that the transcript has gained.
func (c *conversation) add(next record) {
	var records []record
	for _, entry := range c.transcript.Entries()[c.entries:] {
		records = append(records, record{Entry: &entry})
	}
	if next.Closed != nil {
		next.Closed.Wordings = next.Closed.Reply.slots().Store()
	}
	for _, added := range append(records, next) {
		data := []byte(value.JSON(added))
		c.unsaved = append(c.unsaved, data)
		c.apply(added, len(data))
	}
}

func (c *conversation) apply(next record, size int) {
	c.records, c.bytes = c.records+1, c.bytes+size
	last := c.lastTurn()
	switch {
	case next.Entry != nil:
		c.entries++
	case next.Opened != nil:
		if asked := c.waiting(); asked != nil {
			c.plans[asked.Plan].decision, c.plans[asked.Plan].WithStaff = next.Opened.Decision, false
		}
		last = &turn{turnStart: *next.Opened}
		c.turns = append(c.turns, last)
	case next.Planned != nil:
		c.plans = append(c.plans, next.Planned)
	case next.Ran != nil:
		c.plans[next.Ran.Plan].progress = *next.Ran
		if next.Ran.RunID != "" && !slices.Contains(last.runs, next.Ran.RunID) {
			last.runs = append(last.runs, next.Ran.RunID)
		}
		if next.Ran.WithStaff && !slices.Contains(last.leftWaiting, next.Ran.RunID) {
			last.leftWaiting = append(last.leftWaiting, next.Ran.RunID)
		}
	case next.Closed != nil:
		last.closed, last.closedAt, last.entries = next.Closed, c.records, c.entries
		if next.Closed.Reply.Question != nil {
			c.plans[next.Closed.Plan].decision = nil
		}
	case next.Reopened:
		last.closed, last.delivered = nil, false
	case next.Delivered:
		last.delivered = true
	}
	if last != nil {
		last.used.Add(next.Used)
	}
}

// A Loop keeps so many conversations in memory, and none whose records are larger than this.
const (
	recentConversations = 32
	recentBytes         = 4 << 20
)

// hold takes a conversation's lease, waiting for a turn that is under way, and reads it. The lease must be released.
func (l *Loop) hold(ctx context.Context, session store.Session) (*store.HeldConversation, *conversation, error) {
	patience := l.Snapshot().Config.Limits.RunTimeout
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	held, err := l.Engine.Store.HoldConversation(waiting, session)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, nil, skill.Errorf(
			skill.Unavailable,
			"the conversation's last message is still being answered after %s; try again later",
			patience,
		)
	}
	if err != nil {
		return nil, nil, err
	}
	l.mu.Lock()
	c := l.recent[held.ID]
	delete(l.recent, held.ID)
	l.mu.Unlock()
	if c == nil || c.records > held.Records {
		c = &conversation{}
	}
	records, err := held.Read(ctx, c.records)
	if err == nil {
		err = c.read(records)
	}
	if err == nil {
		err = budget.From(ctx).Hold(c.bytes)
	}
	if err != nil {
		return nil, nil, errors.Join(err, held.Release(context.WithoutCancel(ctx)))
	}
	return held, c, nil
}

// release frees the lease. If that cannot be written, other processes get the conversation once this one ends or takes
// another turn of it, so a turn that has been stored does not fail for it.
func (l *Loop) release(ctx context.Context, held *store.HeldConversation, c *conversation) {
	isAsStored := c != nil && len(c.unsaved) == 0 && c.entries == len(c.transcript.Entries())
	if isAsStored && c.bytes <= recentBytes && c.lastTurn() != nil && c.lastTurn().Request == nil {
		l.mu.Lock()
		for id := range l.recent {
			if len(l.recent) >= recentConversations {
				delete(l.recent, id)
			}
		}
		if l.recent == nil {
			l.recent = map[string]*conversation{}
		}
		l.recent[held.ID] = c
		l.mu.Unlock()
	}
	_ = held.Release(context.WithoutCancel(ctx))
}
