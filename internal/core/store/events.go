package store

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// ErrTooManyEvents says that an event was not stored, because too many of its name are unclaimed.
var ErrTooManyEvents = errors.New("too many events of this name are unclaimed")

// Topic is what an event is about, and what a step waits for.
type Topic struct{ Name, Key string }

func (t Topic) id() []byte { return digest(t.Name, t.Key) }

// Event is an event as the journal keeps it.
type Event struct {
	// ID is the journal's own, and Received the moment at which the event was stored.
	ID       string
	Received time.Time
	Content  []byte
}

// Arrival describes a new event.
type Arrival struct {
	Topic
	Environment string
	Content     []byte
	// SenderIDs are the names under which the event may come again. An event that shares one with an earlier is a repeat.
	SenderIDs []string
	// Starts says that the event is to start a run. It is then due until EventStarted is called.
	Starts bool
	// Lifetime is how long the event and its SenderIDs are kept, and MaxUnclaimed how many of its name may be unclaimed.
	Lifetime     time.Duration
	MaxUnclaimed int
}

// Added says what came of an Arrival.
type Added struct {
	// ID is that of the event or, for a Repeat, of the earlier one.
	ID     string
	Repeat bool
	// RepeatedID is the first of the SenderIDs that the earlier event had too.
	RepeatedID string
	// Waiting are the runs that wait for its topic. They are now due.
	Waiting []string
}

// AddEvent puts an event on disk, and makes the runs that wait for it due, in one transaction. An event is unclaimed until a
// run takes it or is started by it. One that a run waits for is never refused.
func (s *Store) AddEvent(ctx context.Context, arrival Arrival) (added Added, err error) {
	err = s.write(ctx, synced, func(c *conn) (err error) {
		added, err = arrival.add(c)
		return err
	})
	return added, err
}

func (a *Arrival) add(c *conn) (added Added, err error) {
	// Repeats and the room for unclaimed events go by the name. A wait locks only its topic.
	c.lockKeys(digest("events", a.Environment, a.Name), a.id())
	shared, err := c.now()
	if err != nil {
		return added, err
	}
	for _, id := range a.SenderIDs {
		added.Repeat, err = c.one("SELECT owner FROM claims WHERE id = ? AND expires > ?", []any{a.claim(id), shared}, &added.ID)
		if added.Repeat || err != nil {
			added.RepeatedID = id
			return added, err
		}
	}
	added.Waiting, err = column[string](c, "SELECT DISTINCT run FROM waits WHERE topic = ? AND environment || '' = ?",
		a.id(), a.Environment)
	if err == nil && len(added.Waiting) == 0 {
		err = a.checkRoom(c, shared)
	}
	if err != nil {
		return added, err
	}
	// The time is read under the lock, so an event that is stored after a wait has timed out is later than its deadline.
	received := time.Now()
	now, expires, startDue := nanos(received), expiry(shared, a.Lifetime), int64(0)
	if a.Starts {
		startDue = now
	}
	added.ID = NewID(received)
	err = c.exec(`INSERT INTO events (id, environment, name, topic, received, expires, claimed, start_due, content)
		VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?)`, added.ID, a.Environment, a.Name, a.id(), now, expires, startDue, a.Content)
	for i := 0; err == nil && i < len(a.SenderIDs); i++ {
		err = c.exec(`INSERT INTO claims (id, owner, expires) VALUES (?, ?, ?) ON CONFLICT (id)
			DO UPDATE SET owner = excluded.owner, expires = excluded.expires`, a.claim(a.SenderIDs[i]), added.ID, expires)
	}
	if err != nil {
		return added, err
	}
	return added, c.exec("UPDATE waits SET due = ? WHERE topic = ? AND environment || '' = ? AND due + 0 > ?",
		now, a.id(), a.Environment, now)
}

// claim hashes more parts than any once_per key does, so the two kinds never meet.
func (a *Arrival) claim(senderID string) []byte {
	return digest("event", a.Environment, a.Name, senderID)
}

func (a *Arrival) checkRoom(c *conn, now int64) error {
	var unclaimed int
	_, err := c.one(`SELECT count(*) FROM (SELECT 1 FROM events WHERE claimed = 0 AND environment = ? AND name = ? AND expires > ?
		LIMIT ?) AS unclaimed`, []any{a.Environment, a.Name, now, a.MaxUnclaimed}, &unclaimed)
	if err == nil && unclaimed >= a.MaxUnclaimed {
		return ErrTooManyEvents
	}
	return err
}

// ClaimStart returns an event whose run is due to start, or nil if another process has seen to that. The event is due again
// after a while, unless EventStarted is called first.
func (s *Store) ClaimStart(ctx context.Context, id string) (event *Event, err error) {
	err = s.change(ctx, flushed, func(c *conn) error {
		event = nil
		now := nanos(time.Now())
		claimed, err := c.count("UPDATE events SET start_due = ? WHERE id = ? AND start_due BETWEEN 1 AND ?",
			expiry(now, retryDue), id, now)
		if claimed == 0 {
			return err
		}
		var received int64
		var content []byte
		_, err = c.one("SELECT received, content FROM events WHERE id = ?", []any{id}, &received, &content)
		event = &Event{ID: id, Received: fromNanos(received), Content: content}
		return err
	})
	if err != nil {
		return nil, err
	}
	return event, nil
}

// EventStarted notes that an event's run is in the journal.
func (s *Store) EventStarted(ctx context.Context, id string) error {
	return s.change(ctx, flushed, func(c *conn) error {
		return c.exec("UPDATE events SET start_due = 0, claimed = 1 WHERE id = ?", id)
	})
}

// topicsPerQuery keeps a query's arguments within what every database takes.
const topicsPerQuery = 500

// LatestUnclaimed returns the latest event of each topic, unless a run has taken it.
func (s *Store) LatestUnclaimed(ctx context.Context, environment string, topics []Topic) (found map[Topic]Event, err error) {
	err = s.read(ctx, func(c *conn) error {
		found = map[Topic]Event{}
		for some := range slices.Chunk(topics, topicsPerQuery) {
			args, byID := []any{environment}, map[string]Topic{}
			for _, topic := range some {
				args, byID[string(topic.id())] = append(args, topic.id()), topic
			}
			var id string
			var received int64
			var topic, content []byte
			err := c.each(`SELECT e.topic, e.id, e.received, e.content FROM events e
				WHERE e.environment || '' = ? AND e.claimed + 0 = 0 AND e.topic IN (?`+strings.Repeat(", ?", len(some)-1)+`)
				AND NOT EXISTS (SELECT 1 FROM events later
					WHERE later.topic = e.topic AND later.received > e.received AND later.environment || '' = e.environment)`,
				args, []any{&topic, &id, &received, &content}, func() bool {
					found[byID[string(topic)]] = Event{ID: id, Received: fromNanos(received), Content: bytes.Clone(content)}
					return true
				})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return found, err
}

// CountUnclaimed returns how many of an environment's events no run has taken.
func (s *Store) CountUnclaimed(ctx context.Context, environment string) (count int, err error) {
	err = s.read(ctx, func(c *conn) error {
		_, err := c.one("SELECT count(*) FROM events WHERE claimed = 0 AND environment = ? AND expires > ?",
			[]any{environment, nanos(time.Now())}, &count)
		return err
	})
	return count, err
}
