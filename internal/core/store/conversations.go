package store

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"skillrun/internal/base/parallel"
)

const (
	// conversationPoll is how often a message that waits for its turn looks at the conversation's lease.
	conversationPoll = 20 * time.Millisecond
	// longestTurn is how long a lease keeps a conversation from being pruned, in case its holder has died.
	longestTurn = 24 * time.Hour
	// Unlisted starts the name of a conversation that lists leave out. No client can choose such a name.
	Unlisted = "\n"
)

// ErrConversationLost says that a conversation was deleted, or that its lease went to another process, during a turn.
var ErrConversationLost = errors.New("another process has taken this conversation over; send the message again")

// Conversation is what a list shows of a conversation.
type Conversation struct {
	Session string `json:"session"`
	// Agent is the id of the assistant's card, or "" for the caller's whole catalog.
	Agent string `json:"agent,omitempty"`
	// Title is the start of the first message.
	Title   string    `json:"title"`
	Started time.Time `json:"started"`
	Changed time.Time `json:"changed"`
}

// HeldConversation is a conversation whose lease this process has. Its records are opaque, and are only ever appended.
type HeldConversation struct {
	// ID is never used again, even if the conversation is deleted and its session starts another.
	ID string
	// Conversation's Agent and Title are stored by Append.
	Conversation
	// Records counts those that it has, and Before those that it had when HoldConversation began to wait.
	Records, Before int

	store   *Store
	session Session
	lease   int64
}

// conversationRow is a conversation with its lease. Its ID is "" if there is none.
type conversationRow struct {
	HeldConversation
	isHeld bool
}

func (s *Store) readConversationRow(c *conn, session Session) (row conversationRow, err error) {
	var holder string
	var started, changed int64
	found, err := c.one("SELECT id, agent, title, started, changed, records, lease, holder FROM conversations WHERE "+inSession,
		session.args(), &row.ID, &row.Agent, &row.Title, &started, &changed, &row.Records, &row.lease, &holder)
	if !found || err != nil {
		return conversationRow{}, err
	}
	row.Session, row.Started, row.Changed = session.ID, fromNanos(started), fromNanos(changed)
	if holder == s.owner.id {
		// The row still names this process if a release could not be written.
		_, row.isHeld = s.conversing.Load(row.ID)
		return row, nil
	}
	row.isHeld, err = s.owner.alive(c, holder)
	return row, err
}

// HoldConversation takes the lease of a session's conversation, which it starts if there is none. It waits, until ctx
// ends, for as long as a live process has the lease. The conversation must be released.
func (s *Store) HoldConversation(ctx context.Context, session Session) (*HeldConversation, error) {
	var first *conversationRow
	for {
		var row conversationRow
		err := s.db.read(ctx, func(c *conn) (err error) {
			row, err = s.readConversationRow(c, session)
			return err
		})
		if err != nil {
			return nil, err
		}
		first = cmp.Or(first, &row)
		if !row.isHeld {
			held, err := s.takeConversation(ctx, session)
			if held != nil && held.ID == first.ID {
				held.Before = first.Records
			}
			if held != nil || err != nil {
				return held, err
			}
		}
		err = parallel.Sleep(ctx, conversationPoll)
		if err != nil {
			return nil, err
		}
	}
}

// takeConversation returns nil if a live process has the lease.
func (s *Store) takeConversation(ctx context.Context, session Session) (*HeldConversation, error) {
	var held *HeldConversation
	err := s.acquire(ctx, func(c *conn) (bool, error) {
		if held != nil {
			// The transaction is being tried again.
			s.conversing.Delete(held.ID)
			held = nil
		}
		session.lock(c)
		row, err := s.readConversationRow(c, session)
		if row.isHeld || err != nil {
			return false, err
		}
		now := time.Now()
		if row.ID == "" {
			row.ID, row.Session, row.Started = NewID(now), session.ID, now
		}
		held = &row.HeldConversation
		held.store, held.session, held.lease = s, session, held.lease+1
		s.conversing.Store(held.ID, true)
		return true, c.exec(`INSERT INTO conversations (caller, end_user, session, id, listed, agent, title, started, changed, records,
			lease, holder) VALUES (?, ?, ?, ?, ?, '', '', ?, ?, 0, ?, ?) ON CONFLICT (caller, end_user, session)
			DO UPDATE SET changed = excluded.changed, lease = excluded.lease, holder = excluded.holder`,
			session.args(held.ID, !strings.HasPrefix(session.ID, Unlisted), nanos(now), nanos(now), held.lease, s.owner.id)...)
	})
	if err != nil && held != nil {
		s.conversing.Delete(held.ID)
		held = nil
	}
	return held, err
}

// Read returns the records after the first so many.
func (h *HeldConversation) Read(ctx context.Context, after int) (records [][]byte, err error) {
	if after >= h.Records {
		return nil, nil
	}
	err = h.store.db.query(ctx, func(c *conn) (err error) {
		records, err = conversationRecords(c, h.ID, after)
		return err
	})
	return records, err
}

func conversationRecords(c *conn, id string, after int) ([][]byte, error) {
	return column[[]byte](c, "SELECT record FROM conversation_records WHERE conversation = ? AND n > ? ORDER BY n", id, after)
}

// Append commits all of the records or none.
func (h *HeldConversation) Append(ctx context.Context, records ...[]byte) error {
	err := h.store.write(ctx, flushed, func(c *conn) error {
		h.session.lock(c)
		changed, err := c.count("UPDATE conversations SET agent = ?, title = ?, changed = ?, records = ? WHERE id = ? AND lease = ?",
			h.Agent, h.Title, nanos(time.Now()), h.Records+len(records), h.ID, h.lease)
		if changed == 0 {
			return cmp.Or(err, ErrConversationLost)
		}
		for i, record := range records {
			c.queue("INSERT INTO conversation_records (conversation, n, record) VALUES (?, ?, ?)", h.ID, h.Records+i+1, record)
		}
		return err
	})
	if err == nil {
		h.Records += len(records)
	}
	return err
}

// Delete removes the conversation, and what its session remembers. It must still be released.
func (h *HeldConversation) Delete(ctx context.Context, session Session) error {
	return h.store.write(ctx, synced, func(c *conn) error {
		h.session.lock(c)
		return errors.Join(deleteConversation(c, h.ID), c.exec("DELETE FROM sessions WHERE "+inSession, session.args()...))
	})
}

func deleteConversation(c *conn, id string) error {
	err := c.exec("DELETE FROM conversation_records WHERE conversation = ?", id)
	if err != nil {
		return err
	}
	return c.exec("DELETE FROM conversations WHERE id = ?", id)
}

// Release frees the lease. A conversation that has no records is removed.
func (h *HeldConversation) Release(ctx context.Context) error {
	s := h.store
	s.gate <- struct{}{}
	defer func() { <-s.gate }()
	defer s.conversing.Delete(h.ID)
	defer s.leased(-1)
	return s.db.write(ctx, flushed, func(c *conn) error {
		h.session.lock(c)
		if h.Records == 0 {
			return c.exec("DELETE FROM conversations WHERE id = ? AND lease = ?", h.ID, h.lease)
		}
		return c.exec("UPDATE conversations SET holder = '' WHERE id = ? AND lease = ?", h.ID, h.lease)
	})
}

// ReadConversation returns a session's conversation with its records, which are nil if there is none, and whether a
// live process is taking a turn of it.
func (s *Store) ReadConversation(ctx context.Context, session Session) (_ Conversation, records [][]byte, isHeld bool, err error) {
	var row conversationRow
	err = s.db.read(ctx, func(c *conn) (err error) {
		row, err = s.readConversationRow(c, session)
		if err == nil {
			records, err = conversationRecords(c, row.ID, 0)
		}
		return err
	})
	return row.Conversation, records, row.isHeld, err
}

// Conversations lists up to limit of the conversations of one caller and end user, the latest to change first.
// Unless before is zero, it lists those that last changed before then.
func (s *Store) Conversations(ctx context.Context, caller, user string, before time.Time, limit int) ([]Conversation, error) {
	listed := []Conversation{}
	err := s.db.query(ctx, func(c *conn) error {
		var next Conversation
		var started, changed int64
		return c.each(`SELECT session, agent, title, started, changed FROM conversations
			WHERE caller = ? AND end_user = ? AND listed AND records > 0 AND changed < ? ORDER BY changed DESC LIMIT ?`,
			[]any{caller, user, cmp.Or(nanos(before), 1<<63-1), limit}, []any{&next.Session, &next.Agent, &next.Title, &started, &changed},
			func() bool {
				next.Started, next.Changed = fromNanos(started), fromNanos(changed)
				listed = append(listed, next)
				return true
			})
	})
	return listed, err
}

// LatestUserOf returns the end user of a caller's whose conversation of that name changed last, apart from one.
// The caller itself is "".
func (s *Store) LatestUserOf(ctx context.Context, caller, session, except string) (user string, found bool, err error) {
	const latest = `SELECT end_user FROM conversations WHERE caller = ? AND session = ? AND end_user <> ? AND records > 0
		ORDER BY changed DESC LIMIT 1`
	err = s.db.query(ctx, func(c *conn) error {
		users, err := column[string](c, latest, caller, session, except)
		if len(users) > 0 {
			user, found = users[0], true
		}
		return err
	})
	return user, found, err
}

// removeConversations removes those that have not changed since the cutoff, and reports whether more may be left.
func (p *pruning) removeConversations(c *conn, cutoff int64) (more bool, err error) {
	old, err := column[string](c, "SELECT id FROM conversations WHERE changed <= ? AND (holder = '' OR changed <= ?) LIMIT ?",
		cutoff, nanos(p.now.Add(-longestTurn)), p.limit)
	for i := 0; i < len(old) && err == nil; i++ {
		err = deleteConversation(c, old[i])
	}
	return len(old) >= p.limit, err
}
