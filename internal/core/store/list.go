package store

import (
	"context"
	"strings"
	"time"
)

// Filter chooses runs. A field that is left zero chooses all.
type Filter struct {
	Status, Caller, Session, Title string
	// User points to "" for the runs that have no end user.
	User *string
	// Orphaned chooses the runs that a server started, which are running and which no live process holds.
	Orphaned bool
	// Asking chooses the runs that wait for a person, and leaves out those that wait only for events and times.
	Asking bool
	// Skill chooses the runs that reached the skill with this id, and OuterOnly leaves out those in which only a card
	// called it. Engine.Runs finds those of journal format 1 too.
	Skill     string
	OuterOnly bool
	// Match holds words, each of which must be part of the run's title, caller, end user, session, id or SearchTerms. The case of
	// ASCII letters does not count. No index serves it, so it reads the runs that the other fields choose until the page is full.
	Match string
	// Since and Until choose the runs that started at or after the one, and before the other.
	Since, Until time.Time
	// Before is the id of the last run of the page before.
	Before string
	Limit  int
}

// List returns runs, newest first.
func (s *Store) List(ctx context.Context, f Filter) ([]Run, error) {
	var runs []Run
	err := s.read(ctx, func(c *conn) error {
		var row runRow
		var rows []runRow
		query, args := f.query()
		err := c.each(query, args, row.dest(), func() bool {
			rows = append(rows, row)
			return true
		})
		runs = nil
		alive := map[string]bool{}
		for i := 0; err == nil && i < len(rows) && (f.Limit <= 0 || len(runs) < f.Limit); i++ {
			held, known := alive[rows[i].holder]
			if !known {
				held, err = s.owner.alive(c, rows[i].holder)
				alive[rows[i].holder] = held
			}
			if !f.Orphaned || !held {
				runs = append(runs, rows[i].run(held))
			}
		}
		return err
	})
	return runs, err
}

// query builds the SQL so that only one index applies, that of the field which is likely to be the most selective. The database
// has no statistics with which to choose one.
func (f Filter) query() (string, []any) {
	terms, args, indexed := []string{"TRUE"}, []any{}, false
	match := func(column, value, index string, indexArgs ...any) {
		if index != "" && !indexed {
			indexed = true
			terms, args = append(terms, index), append(args, indexArgs...)
		}
		terms, args = append(terms, column+" || '' = ?"), append(args, value)
	}
	// An index that leaves out the common value serves only a query that says so too.
	matchRare := func(column, value, common string) {
		if value == common {
			match(column, value, "")
		} else {
			match(column, value, column+" = ? AND "+column+" <> '"+common+"'", value)
		}
	}
	if f.Orphaned {
		matchRare("status", Running, Succeeded)
		terms = append(terms, "served")
	}
	if f.Asking {
		terms, indexed = append(terms, "status = 'waiting' AND asks_nobody IS NOT TRUE"), true
	}
	if f.Session != "" {
		matchRare("session", f.Session, "")
	}
	if f.User != nil {
		matchRare("end_user", *f.User, "")
	}
	tables, id := "runs", "id"
	if f.Skill != "" {
		reaches := "run = id AND skill = ?"
		if f.OuterOnly {
			reaches += " AND is_outer"
		}
		if indexed {
			reaches = "EXISTS (SELECT 1 FROM run_skills WHERE " + reaches + ")"
		} else {
			// SQLite reads the tables of a CROSS JOIN in the order given.
			tables, id, indexed = "run_skills CROSS JOIN runs", "run", true
		}
		terms, args = append(terms, reaches), append(args, f.Skill)
	}
	if f.Status != "" {
		matchRare("status", f.Status, Succeeded)
	}
	if f.Title != "" {
		match("title", f.Title, "title_hash = ?", titleHash(f.Title))
	}
	if f.Caller != "" {
		match("caller", f.Caller, "caller = ?", f.Caller)
	}
	for word := range strings.FieldsSeq(f.Match) {
		terms, args = append(terms, searchedText+" LIKE ? ESCAPE '!'"), append(args, searchPattern(word, f.OuterOnly))
	}
	if f.Before != "" {
		terms, args = append(terms, id+" < ?"), append(args, f.Before)
	}
	// Ids begin with the time, so every index serves these too.
	if !f.Since.IsZero() {
		terms, args = append(terms, id+" >= ?"), append(args, firstID(f.Since))
	}
	if !f.Until.IsZero() {
		terms, args = append(terms, id+" < ?"), append(args, firstID(f.Until))
	}
	query := "SELECT " + runColumns + " FROM " + tables + " WHERE " + strings.Join(terms, " AND ") + " ORDER BY " + id + " DESC"
	if f.Limit > 0 && !f.Orphaned {
		return query + " LIMIT ?", append(args, f.Limit)
	}
	return query, args
}

// firstID returns a text that sorts after the ids of the runs that started before a moment, and before all others.
func firstID(moment time.Time) string {
	const timeDigits, lastMicro = 11, 1<<55 - 1
	return NewID(time.UnixMicro(min(max(moment.UnixMicro(), 0), lastMicro)))[:timeDigits]
}
