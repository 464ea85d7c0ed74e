package store

import (
	"context"
	"encoding/json"
	"time"
)

// The keys of once_per and the totals of quotas are stored under hashes, which do not say whose they are. So each id that they
// are kept under also has a row of claims, which names it and lasts as long as they do.

// The ids of those rows lie between these two. Every other id in claims is a bare hash.
const historiesFrom, historiesTo = "history:", "history;"

// History names what one guard of a skill remembers.
type History struct {
	Environment string `json:"environment"`
	// Guard is once_per or quota, and Skill the id that its records are kept under.
	Guard string `json:"guard"`
	Skill string `json:"skill"`
	// Shape is a hash of how the guard is written, by which it can be recognised under another id.
	Shape string `json:"shape"`
}

func (h History) id() []byte {
	return append([]byte(historiesFrom), digest(h.Environment, h.Guard, h.Skill)...)
}

// HistoryIsNoted reports whether NoteHistory has nothing to do.
func (s *Store) HistoryIsNoted(ctx context.Context, history History, within time.Duration) (isNoted bool, err error) {
	err = s.db.read(ctx, func(c *conn) error {
		now, err := c.now()
		if err != nil {
			return err
		}
		var stored string
		_, err = c.one("SELECT owner FROM claims WHERE id = ? AND expires >= ?", []any{history.id(), expiry(now, within)}, &stored)
		isNoted = stored == history.encoded()
		return err
	})
	return isNoted, err
}

func (h History) encoded() string {
	data, _ := json.Marshal(h) // strings always have a JSON form
	return string(data)
}

// NoteHistory records that a history is about to get a record which lasts for the time within. The note lasts a tenth longer, so that
// most writes find it noted already.
func (s *Store) NoteHistory(ctx context.Context, history History, within time.Duration) error {
	return s.write(ctx, flushed, func(c *conn) error {
		now, err := c.now()
		if err != nil {
			return err
		}
		return c.exec(`INSERT INTO claims (id, owner, expires) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET owner = excluded.owner,
			expires = CASE WHEN claims.expires > excluded.expires THEN claims.expires ELSE excluded.expires END`,
			history.id(), history.encoded(), expiry(expiry(now, within), within/10))
	})
}

// Histories returns those that may still have records in an environment, which include those with no environment.
func (s *Store) Histories(ctx context.Context, environment string) (histories []History, err error) {
	err = s.db.read(ctx, func(c *conn) error {
		histories = nil
		now, err := c.now()
		if err != nil {
			return err
		}
		rows, err := column[string](c, "SELECT owner FROM claims WHERE id > ? AND id < ? AND expires + 0 > ? ORDER BY id",
			[]byte(historiesFrom), []byte(historiesTo), now)
		for _, row := range rows {
			var history History
			if json.Unmarshal([]byte(row), &history) != nil {
				return errMalformed
			}
			if history.Environment == "" || history.Environment == environment {
				histories = append(histories, history)
			}
		}
		return err
	})
	return histories, err
}
