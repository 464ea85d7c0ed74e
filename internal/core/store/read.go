package store

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
)

// Stored is a run as the journal has it.
type Stored struct {
	Run
	Header  []byte
	Records [][]byte
}

const runColumns = "id, status, caller, end_user, session, title, trace_id, served, started, ended, holder"

// runRow receives runColumns.
type runRow struct {
	Run
	started, ended int64
	holder         string
}

func (r *runRow) dest() []any {
	return []any{
		&r.ID, &r.Status, &r.Caller, &r.User, &r.Session, &r.Title, &r.TraceID, &r.Served, &r.started, &r.ended, &r.holder,
	}
}

func (r *runRow) run(held bool) Run {
	r.Started, r.Ended, r.Held = fromNanos(r.started), fromNanos(r.ended), held
	return r.Run
}

// Read returns a run with all its records, or ErrNotFound.
func (s *Store) Read(ctx context.Context, id string) (*Stored, error) { return s.ReadFrom(ctx, id, 0) }

// ReadWithoutRecords is Read for what a list shows of a run. It leaves out the header too.
func (s *Store) ReadWithoutRecords(ctx context.Context, id string) (*Stored, error) {
	return s.ReadFrom(ctx, id, math.MaxInt32)
}

// ReadFrom is Read without the first n records. It leaves out the header too, unless n is 0.
func (s *Store) ReadFrom(ctx context.Context, id string, n int) (*Stored, error) {
	var stored *Stored
	err := s.read(ctx, func(c *conn) error {
		var row runRow
		var header, inRow packedText
		found, err := c.one("SELECT "+runColumns+", CASE WHEN ? THEN header END, records FROM runs WHERE id = ?",
			[]any{n <= 0, id}, append(row.dest(), &header, &inRow)...)
		if !found {
			return err
		}
		held, err := s.owner.alive(c, row.holder)
		if err != nil {
			return err
		}
		stored = &Stored{Run: row.run(held), Header: header}
		upto := countRecords(inRow)
		stored.add(inRow, upto-n)
		var lines []byte
		whole := true
		err = c.each("SELECT upto, records FROM chunks WHERE run = ? AND upto > ? ORDER BY upto", []any{id, n},
			[]any{&upto, &lines}, func() bool {
				stored.add(lines, upto-n)
				whole = len(stored.Records) == upto-max(n, 0)
				return whole
			})
		if !whole {
			return errMalformed
		}
		return err
	})
	if err != nil || stored == nil {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return stored, nil
}

// LastRecord returns a run's latest record, or nil if it has none.
func (s *Store) LastRecord(ctx context.Context, id string) ([]byte, error) {
	var count recordCount
	err := s.read(ctx, func(c *conn) error {
		_, err := c.one("SELECT "+recordCountColumns+" FROM runs WHERE id = ?", []any{id}, &count.inRow, &count.inChunks)
		return err
	})
	if err != nil {
		return nil, err
	}
	stored, err := s.ReadFrom(ctx, id, count.total()-1)
	if err != nil || len(stored.Records) == 0 {
		return nil, err
	}
	return stored.Records[len(stored.Records)-1], nil
}

// add appends the last n of some lines as records.
func (s *Stored) add(lines []byte, n int) {
	skip := countRecords(lines) - n
	for line := range bytes.Lines(lines) {
		skip--
		if skip < 0 {
			s.Records = append(s.Records, slices.Clip(line[:len(line)-1]))
		}
	}
}

// Resolve returns the id of the one run whose id is, or starts with, prefix; or else ErrNotFound or ErrAmbiguous.
func (s *Store) Resolve(ctx context.Context, prefix string) (string, error) {
	var ids []string
	err := s.read(ctx, func(c *conn) (err error) {
		ids, err = column[string](c, "SELECT id FROM runs WHERE id >= ? AND id < ? ORDER BY id LIMIT 2",
			prefix, prefix+"\U0010ffff")
		return err
	})
	switch {
	case err != nil || len(ids) == 0 || prefix == "":
		return "", cmp.Or(err, ErrNotFound)
	case len(ids) > 1 && ids[0] != prefix:
		return "", ErrAmbiguous
	}
	return ids[0], nil
}
