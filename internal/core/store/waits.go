package store

import (
	"context"
	"math"
	"time"
)

// The table waits is an index into the runs' records: it says when each run is to be woken, and by which events.
// How a wait ended is in the records alone.

const (
	// retryDue is how long after it was claimed a thing is due again, in case the claim comes to nothing.
	retryDue = 10 * time.Second
	// dueScan is how many rows of each kind one call of Due reads.
	dueScan = 1000
)

// Wait is one reason to wake a run.
type Wait struct {
	// Name is unique within the run.
	Name string
	// Topic is zero for a wait that only time ends.
	Topic Topic
	// Until is zero for a wait that only an event ends.
	Until time.Time
}

// Watch is a change to what a run waits for.
type Watch struct {
	Environment string
	// Waits are added, or replace those of the same name. Over names those to remove, and Reset removes all the others.
	Waits []Wait
	Over  []string
	Reset bool
	// An event ends a wait only if it came after Since, and is not among Taken, which holds events' ids.
	Since time.Time
	Taken map[string]bool
}

// Watch commits the log, makes the change, and returns for each of its Waits the earliest event that came in time, or nil.
// No two waits get the same event. Any event that it did not see is later than now, and will make its wait due.
func (l *Log) Watch(ctx context.Context, watch Watch) (events []*Event, now time.Time, err error) {
	s := l.store
	s.mu.Lock()
	l.mayWait = true
	s.mu.Unlock()
	// A wait may leave the index only once its end is among the records.
	err = l.Flush(ctx)
	if err != nil {
		return nil, now, err
	}
	mode, topics := flushed, watch.topicIDs()
	if len(topics) > maxKeyLocks {
		mode, topics = exclusive, nil
	}
	err = s.write(ctx, mode, func(c *conn) error {
		c.lockKeys(topics...)
		c.lockRun(l.start.ID)
		_, err := l.posted(c)
		if err != nil {
			return err
		}
		now = time.Now()
		events, err = watch.apply(c, l.start.ID, nanos(now))
		return err
	})
	return events, now, err
}

func (w *Watch) topicIDs() (ids [][]byte) {
	for _, wait := range w.Waits {
		if wait.Topic.Name != "" {
			ids = append(ids, wait.Topic.id())
		}
	}
	return ids
}

func (w *Watch) apply(c *conn, run string, now int64) (events []*Event, err error) {
	if w.Reset {
		err = c.exec("DELETE FROM waits WHERE run = ?", run)
	}
	for i := 0; err == nil && i < len(w.Over); i++ {
		err = c.exec("DELETE FROM waits WHERE run = ? AND name = ?", run, w.Over[i])
	}
	if err != nil {
		return nil, err
	}
	events = make([]*Event, len(w.Waits))
	given := map[string]bool{}
	for i, wait := range w.Waits {
		due := int64(math.MaxInt64)
		if !wait.Until.IsZero() {
			due = nanos(wait.Until)
		}
		var topic any
		if wait.Topic.Name != "" {
			topic = wait.Topic.id()
			events[i], err = w.takeEvent(c, wait.Topic, due, given)
			if err != nil {
				return nil, err
			}
		}
		if events[i] != nil || due <= now {
			// The holder ends this wait. If it dies before it has recorded that, another process must wake the run.
			due = expiry(now, retryDue)
		}
		err = c.exec(`INSERT INTO waits (run, name, environment, topic, due) VALUES (?, ?, ?, ?, ?) ON CONFLICT (run, name)
			DO UPDATE SET environment = excluded.environment, topic = excluded.topic, due = excluded.due`,
			run, wait.Name, w.Environment, topic, due)
		if err != nil {
			return nil, err
		}
	}
	return events, nil
}

func (w *Watch) takeEvent(c *conn, topic Topic, until int64, given map[string]bool) (*Event, error) {
	var event Event
	var received int64
	found := false
	err := c.each(`SELECT id, received FROM events
		WHERE topic = ? AND received > ? AND received <= ? AND environment || '' = ? ORDER BY received`,
		[]any{topic.id(), nanos(w.Since), until, w.Environment}, []any{&event.ID, &received}, func() bool {
			found = !w.Taken[event.ID] && !given[event.ID]
			return !found
		})
	if !found || err != nil {
		return nil, err
	}
	given[event.ID], event.Received = true, fromNanos(received)
	_, err = c.one("SELECT content FROM events WHERE id = ?", []any{event.ID}, &event.Content)
	if err != nil {
		return nil, err
	}
	return &event, c.exec("UPDATE events SET claimed = 1 WHERE id = ?", event.ID)
}

// DueWaits returns the names of the run's waits whose time has come, or for which an event has.
func (l *Log) DueWaits(ctx context.Context) (names []string, err error) {
	err = l.store.db.query(ctx, func(c *conn) (err error) {
		names, err = column[string](c, "SELECT name FROM waits WHERE run = ? AND due + 0 <= ?", l.start.ID, nanos(time.Now()))
		return err
	})
	return names, err
}

// Due is something that should be taken up now. One of its fields is set.
type Due struct {
	// Run is a run to wake, and Event the id of an event whose run is to be started.
	Run, Event string
}

// Due returns some of what is due in an environment, the oldest first. Its cost does not depend on how many runs wait.
func (s *Store) Due(ctx context.Context, environment string) (due []Due, err error) {
	err = s.db.read(ctx, func(c *conn) error {
		args := []any{environment, nanos(time.Now()), dueScan}
		var row struct{ run, holder string }
		holders, runs := map[string]string{}, []string{}
		err := c.each(`SELECT run, coalesce((SELECT holder FROM runs WHERE id = run), '') FROM waits
			WHERE environment = ? AND due <= ? ORDER BY due LIMIT ?`, args, []any{&row.run, &row.holder}, func() bool {
			if _, listed := holders[row.run]; !listed {
				holders[row.run], runs = row.holder, append(runs, row.run)
			}
			return true
		})
		if err != nil {
			return err
		}
		due = nil
		for _, run := range runs {
			held, err := s.owner.alive(c, holders[run])
			if err != nil {
				return err
			}
			if !held {
				due = append(due, Due{Run: run})
			}
		}
		events, err := column[string](c, `SELECT id FROM events
			WHERE start_due > 0 AND environment = ? AND start_due <= ? ORDER BY start_due LIMIT ?`, args...)
		for _, id := range events {
			due = append(due, Due{Event: id})
		}
		return err
	})
	return due, err
}

// ClaimWake reports whether this process is the one to wake a run that is due and that nobody holds. The run is due again after
// a while, unless it is taken and watches anew. From now on a server takes it up if its process dies.
func (s *Store) ClaimWake(ctx context.Context, run string) (claimed bool, err error) {
	err = s.change(ctx, flushed, func(c *conn) error {
		claimed = false
		c.lockRun(run)
		var holder string
		found, err := c.one("SELECT holder FROM runs WHERE id = ?", []any{run}, &holder)
		if !found {
			return err
		}
		held, err := s.owner.alive(c, holder)
		if held || err != nil {
			return err
		}
		now := nanos(time.Now())
		postponed, err := c.count("UPDATE waits SET due = ? WHERE run = ? AND due + 0 <= ?", expiry(now, retryDue), run, now)
		if postponed == 0 {
			return err
		}
		claimed = true
		return c.exec("UPDATE runs SET served = ? WHERE id = ?", true, run)
	})
	return claimed && err == nil, err
}

// MoveWaits has a run woken in another environment, and at once, so that it looks for that environment's events.
func (s *Store) MoveWaits(ctx context.Context, run, environment string) error {
	return s.change(ctx, synced, func(c *conn) error {
		return c.exec("UPDATE waits SET environment = ?, due = ? WHERE run = ?", environment, nanos(time.Now()), run)
	})
}

// GiveBackDue makes a thing due at once that this process claimed and could not take up, so that another need not wait for retryDue.
func (s *Store) GiveBackDue(ctx context.Context, due Due) error {
	return s.change(ctx, flushed, func(c *conn) error {
		now := nanos(time.Now())
		if due.Event != "" {
			return c.exec("UPDATE events SET start_due = ? WHERE id = ? AND start_due > ?", now, due.Event, now)
		}
		return c.exec("UPDATE waits SET due = ? WHERE run = ? AND due + 0 BETWEEN ? AND ?", now, due.Run, now, expiry(now, retryDue))
	})
}
