package store

import "time"

// conn is one connection. Statements take no context: the driver would start a goroutine for each, and a wait for a lock
// has a time limit of its own.
type conn struct {
	link
	// queued are the statements that go with the next one that is waited for.
	queued     []statement
	mode       writeMode // what the connection is set to
	wrote      bool      // the current transaction has changed a row
	committing bool      // a COMMIT has been sent, so a lost connection leaves its fate unknown
	impatient  bool      // the current transaction is upkeep that must not wait for a lock
	shared     bool      // the connection is to PostgreSQL
	pooled     bool      // the connection is through a pooler; see pooler.go
	// clock tells the time for a journal that is not shared.
	clock func() time.Time
}

// link carries statements to one kind of database.
type link interface {
	// run runs statements in order, in one round trip, until one fails. It reports whether a row was changed.
	run([]statement) (wrote bool, err error)
	// runScript runs statements that have no parameters and are not worth keeping prepared.
	runScript(string) error
	close()
}

// statement is a query, and where its results go.
type statement struct {
	query string
	args  []any
	// Each row is scanned into dest, for as long as more returns true. Both are nil for a statement that returns none.
	dest []any
	more func() bool
	// changed, if it is set, gets how many rows an INSERT, UPDATE or DELETE changed.
	changed *int
}

// resultRows is what the rows of both drivers have in common.
type resultRows interface {
	Next() bool
	Scan(dest ...any) error
}

func (s *statement) scan(rows resultRows) error {
	for rows.Next() {
		if rows.Scan(s.dest...) != nil {
			return errMalformed
		}
		if !s.more() {
			break
		}
	}
	return nil
}

// queue adds a statement to those that the next call of send runs. Its arguments must not change until then.
func (c *conn) queue(query string, args ...any) {
	c.queued = append(c.queued, statement{query: query, args: args})
}

// queueCount is queue for an INSERT, UPDATE or DELETE, which then sets changed to its number of rows.
func (c *conn) queueCount(changed *int, query string, args ...any) {
	c.queued = append(c.queued, statement{query: query, args: args, changed: changed})
}

// queueOne is queue for a query, which then scans its first row and sets found, if it has one.
func (c *conn) queueOne(found *bool, query string, args []any, dest ...any) {
	c.queued = append(c.queued, statement{query: query, args: args, dest: dest, more: func() bool {
		*found = true
		return false
	}})
}

// send runs the queued statements.
func (c *conn) send() error {
	if len(c.queued) == 0 {
		return nil
	}
	wrote, err := c.run(c.queued)
	c.wrote = c.wrote || wrote
	c.dropQueued()
	return err
}

func (c *conn) dropQueued() {
	clear(c.queued)
	c.queued = c.queued[:0]
}

// script runs statements that are not worth keeping prepared.
func (c *conn) script(text string) error {
	if err := c.send(); err != nil {
		return err
	}
	return c.runScript(text)
}

func (c *conn) exec(query string, args ...any) error {
	c.queue(query, args...)
	return c.send()
}

// count runs an INSERT, UPDATE or DELETE, and returns how many rows it changed.
func (c *conn) count(query string, args ...any) (changed int, err error) {
	c.queueCount(&changed, query, args...)
	err = c.send()
	return changed, err
}

// each scans the rows of a query into dest, one after another, for as long as more returns true.
func (c *conn) each(query string, args, dest []any, more func() bool) error {
	c.queued = append(c.queued, statement{query: query, args: args, dest: dest, more: more})
	return c.send()
}

// one scans the first row of a query, and reports whether there was one.
func (c *conn) one(query string, args []any, dest ...any) (found bool, err error) {
	c.queueOne(&found, query, args, dest...)
	err = c.send()
	return found && err == nil, err
}

// now reads the clock that all the journal's users share, in nanoseconds.
func (c *conn) now() (now int64, err error) {
	if !c.shared {
		return nanos(c.clock()), nil
	}
	_, err = c.one("SELECT "+serverClock, nil, &now)
	return now, err
}

// column returns the values of a query that selects one.
func column[T any](c *conn, query string, args ...any) ([]T, error) {
	var all []T
	var value T
	err := c.each(query, args, []any{&value}, func() bool {
		all = append(all, value)
		return true
	})
	return all, err
}

// transact runs do in the transaction that has just begun, and ends it. What do leaves queued goes with the COMMIT.
func (c *conn) transact(do func(*conn) error) error {
	err := do(c)
	if err == nil {
		c.committing = true
		err = c.exec("COMMIT")
	}
	if err != nil {
		c.rollBack()
	}
	return err
}

func (c *conn) rollBack() {
	c.dropQueued()
	_ = c.runScript("ROLLBACK") // fails when an error has already ended the transaction
}
