package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxConns = 8
	lockWait = 5 * time.Second
	// A caller that has been cancelled still waits for another process's commit, because other callers may be sharing its own.
	cancelledLockWait = 300 * time.Millisecond
)

// writeMode is what a commit survives, and what may be written beside it. A Shared journal syncs every commit.
type writeMode int

const (
	flushed   writeMode = iota + 1 // it survives the death of the process
	synced                         // it survives a power cut
	exclusive                      // as flushed, and no other transaction writes meanwhile, so it needs none of locks.go
)

// backend is what differs between SQLite and PostgreSQL.
type backend interface {
	// open returns the first connection, with the journal in today's format, or nil if there is no journal.
	open(create bool) (*conn, error)
	connect() (*conn, error)
	beginRead(*conn) error
	write(c *conn, mode writeMode, do func(*conn) error) error
	shrink(*conn) (more bool, err error)
	close(conns []*conn, untouched bool) error
	// classify turns a failure of the database into an Error, and leaves any other error as it is.
	classify(error) error
}

// database opens the journal on first use, lends connections, waits for locks and classifies failures.
type database struct {
	backend         backend
	slots           chan struct{} // one for each connection in use
	ready, writable atomic.Bool
	clock           func() time.Time

	mu   sync.Mutex
	idle []*conn
	shut error // why nothing more may be done
}

func newDatabase(dir string) *database {
	return &database{backend: &sqliteFile{dir: dir, formats: formats()}, slots: make(chan struct{}, maxConns), clock: time.Now}
}

// SetClock has a journal in a folder count the lives of keys and quotas by another clock. It must come before the store is used.
func (s *Store) SetClock(clock func() time.Time) { s.db.clock = clock }

// open reports whether there is a usable journal, after making one if create is set.
func (d *database) open(ctx context.Context, create bool) (bool, error) {
	if d.ready.Load() {
		return true, nil
	}
	err := d.retryWhileLocked(ctx, func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.shut != nil || d.ready.Load() {
			return d.shut
		}
		c, err := d.backend.open(create)
		if c != nil {
			d.idle = []*conn{c}
			d.ready.Store(true)
		}
		return err
	})
	return err == nil && d.ready.Load(), err
}

// read runs queries on one state of the journal. It does nothing if there is no journal.
func (d *database) read(ctx context.Context, do func(*conn) error) error {
	return d.reading(ctx, true, do)
}

// query is read for a single statement, which needs no transaction unless the connection is pooled.
func (d *database) query(ctx context.Context, do func(*conn) error) error {
	return d.reading(ctx, false, do)
}

func (d *database) reading(ctx context.Context, inTransaction bool, do func(*conn) error) error {
	if found, err := d.open(ctx, false); !found {
		return err
	}
	return d.use(ctx, func(c *conn) error {
		if !inTransaction && !c.pooled {
			return do(c)
		}
		if err := d.backend.beginRead(c); err != nil {
			return err
		}
		return c.transact(do)
	})
}

// write runs a transaction, after making the journal if need be. Unless it is Shared, the caller holds the Store's gate.
func (d *database) write(ctx context.Context, mode writeMode, do func(*conn) error) error {
	if _, err := d.open(ctx, true); err != nil {
		return err
	}
	err := d.use(ctx, func(c *conn) error {
		c.impatient = patience(ctx) == 0
		return d.backend.write(c, mode, do)
	})
	if err == nil {
		d.writable.Store(true)
	}
	return err
}

func (d *database) use(ctx context.Context, do func(*conn) error) error {
	return d.retryWhileLocked(ctx, func() error {
		d.slots <- struct{}{}
		defer func() { <-d.slots }()
		again, err := d.useOnce(do)
		if again {
			_, err = d.useOnce(do)
		}
		return err
	})
}

// useOnce makes one try. It also reports whether the try failed only because an idle connection had been lost, with nothing
// committed.
func (d *database) useOnce(do func(*conn) error) (again bool, err error) {
	c, err := d.borrow()
	if err != nil {
		return false, err
	}
	c.committing, c.clock = false, d.clock
	err = d.backend.classify(do(c))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idle = append(d.idle, c)
	if errors.Is(err, errUnreachable) {
		for _, lost := range d.idle {
			lost.close()
		}
		d.idle = nil
		return !c.committing, err
	}
	if d.shut == nil && unreadable(err) {
		d.shut = err
		d.writable.Store(false)
	}
	return false, err
}

// borrow takes the connection that was used last, whose cache is warm.
func (d *database) borrow() (*conn, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.shut != nil {
		return nil, d.shut
	}
	if last := len(d.idle) - 1; last >= 0 {
		c := d.idle[last]
		d.idle = d.idle[:last]
		return c, nil
	}
	return d.backend.connect()
}

// retryWhileLocked tries again while another process holds a lock. The pauses stay short, or a busy server would starve a
// command.
func (d *database) retryWhileLocked(ctx context.Context, try func() error) error {
	// The time of the tries counts too, since PostgreSQL waits for a lock within one.
	began := time.Now()
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		err := d.backend.classify(try())
		if !errors.Is(err, errLocked) || time.Since(began) >= patience(ctx) {
			return err
		}
		time.Sleep(pause)
	}
}

func patience(ctx context.Context) time.Duration {
	switch {
	case ctx.Err() == nil:
		return lockWait
	case errors.Is(context.Cause(ctx), errLocked):
		return 0
	}
	return cancelledLockWait
}

// impatient returns a context under which a locked journal is tried once, and not waited for.
func impatient() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	cancel(errLocked)
	return ctx
}

// close waits for the connections in use, and closes them all.
func (d *database) close() error {
	for range maxConns {
		d.slots <- struct{}{}
		defer func() { <-d.slots }()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	untouched := d.shut != nil
	d.shut = ErrClosed
	d.writable.Store(false)
	if !d.ready.Load() {
		return nil
	}
	return d.backend.classify(d.backend.close(d.idle, untouched))
}
