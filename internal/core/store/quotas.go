package store

import (
	"context"
	"math/big"
	"time"
)

// Each use of a quota is a row of quota_uses. Their sum is kept in quotas, so that a write does not read them all.
// Amounts are exact fractions, stored as text.

// QuotaUse is what one call takes from a skill's quota. As with a OnceKey, the uses of different environments do not meet, but
// those with no environment count in all.
type QuotaUse struct {
	Environment, Skill, Per string
	// Owner names the call, which is counted once however often it takes.
	Owner string
	// Amount must not be negative. It counts against Max for the time Within.
	Amount, Max *big.Rat
	Within      time.Duration
	// Until, if it is set, takes the place of Within. It returns when a use that is taken at a moment stops counting.
	Until func(time.Time) time.Time
	// By, if it is set, has the uses count too that are kept under the histories linked to Skill.
	By *Writer
}

func (u QuotaUse) history() historyUse { return historyUse{u.By, u.Environment, u.Skill} }

// life returns how long the use counts if it is taken now.
func (u QuotaUse) life(now int64) time.Duration {
	if u.Until == nil {
		return u.Within
	}
	moment := time.Unix(0, now)
	return u.Until(moment).Sub(moment)
}

// quotaTotal is a row of quotas within a transaction. expires is when the last of its uses does.
type quotaTotal struct {
	id      []byte
	used    big.Rat
	expires int64
	changed bool
}

// TakeQuota counts a use, on disk, and returns nil. If the use does not fit, it is not counted, and left is the room that there is.
func (s *Store) TakeQuota(ctx context.Context, use QuotaUse) (left *big.Rat, err error) {
	if use.Amount.Sign() < 0 {
		return new(big.Rat), nil
	}
	err = s.write(ctx, synced, func(c *conn) error {
		left = nil
		now, totals, err := use.totals(c)
		if err != nil {
			return err
		}
		room, own := new(big.Rat).Set(use.Max), totals[0]
		held, err := own.sum(c, "owner = ?", use.Owner)
		if err != nil {
			return err
		}
		for _, total := range totals {
			room.Sub(room, &total.used)
		}
		if room.Sign() < 0 {
			room.SetInt64(0)
		}
		if room.Add(room, held).Cmp(use.Amount) < 0 {
			left = room
			return saveTotals(c, totals)
		}
		// A write that is sent again counts from now, since it may happen only now.
		expires := expiry(now, use.life(now))
		own.used.Sub(&own.used, held).Add(&own.used, use.Amount)
		own.expires, own.changed = max(own.expires, expires), true
		err = c.exec(`INSERT INTO quota_uses (quota, owner, expires, amount) VALUES (?, ?, ?, ?) ON CONFLICT (quota, owner)
			DO UPDATE SET expires = excluded.expires, amount = excluded.amount`, own.id, use.Owner, expires, use.Amount.RatString())
		if err != nil {
			return err
		}
		return saveTotals(c, totals)
	})
	return left, err
}

// QuotaUsed returns how much counts now against the use's quota. It changes nothing.
func (s *Store) QuotaUsed(ctx context.Context, use QuotaUse) (used *big.Rat, err error) {
	err = s.read(ctx, func(c *conn) error {
		used = new(big.Rat)
		now, err := c.now()
		if err != nil {
			return err
		}
		histories, err := use.history().counted(c)
		if err != nil {
			return err
		}
		for _, total := range use.emptyTotals(histories) {
			sum, err := total.sum(c, "expires > ?", now)
			if err != nil {
				return err
			}
			used.Add(used, sum)
		}
		return nil
	})
	return used, err
}

// ReturnQuota gives back what the use's owner has taken, if anything.
func (s *Store) ReturnQuota(ctx context.Context, use QuotaUse) error {
	use.By = nil
	return s.change(ctx, synced, func(c *conn) error {
		_, totals, err := use.totals(c)
		for i := 0; err == nil && i < len(totals); i++ {
			err = totals[i].drop(c, "owner = ?", use.Owner)
		}
		if err != nil {
			return err
		}
		return saveTotals(c, totals)
	})
}

// totals locks and returns those that the use counts against, its own first, without the uses that have expired.
func (u QuotaUse) totals(c *conn) (now int64, totals []*quotaTotal, err error) {
	c.lockKeys(digest("quota", u.Skill, u.Per), digest("quotas", u.Per))
	now, err = c.now()
	if err != nil {
		return 0, nil, err
	}
	histories, err := u.history().open(c, now, u.life(now))
	totals = u.emptyTotals(histories)
	for i := 0; err == nil && i < len(totals); i++ {
		err = totals[i].load(c, now)
	}
	return now, totals, err
}

// emptyTotals is totals, with nothing read yet.
func (u QuotaUse) emptyTotals(histories []string) (totals []*quotaTotal) {
	for _, skill := range histories {
		totals = append(totals, &quotaTotal{id: scopedDigest(u.Environment, skill, u.Per)})
		if u.Environment != "" {
			totals = append(totals, &quotaTotal{id: scopedDigest("", skill, u.Per)})
		}
	}
	return totals
}

func (t *quotaTotal) load(c *conn, now int64) error {
	var used string
	found, err := c.one("SELECT expires, used FROM quotas WHERE id = ? AND expires > ?", []any{t.id, now}, &t.expires, &used)
	if err != nil {
		return err
	}
	if !found {
		// Pruning may have taken only some of the uses of a total that has expired.
		return c.exec("DELETE FROM quota_uses WHERE quota = ?", t.id)
	}
	if _, ok := t.used.SetString(used); !ok {
		return errMalformed
	}
	return t.drop(c, "expires <= ?", now)
}

// sum adds up the uses for which a condition with one parameter holds.
func (t *quotaTotal) sum(c *conn, condition string, argument any) (*big.Rat, error) {
	amounts, err := column[string](c, "SELECT amount FROM quota_uses WHERE quota = ? AND "+condition, t.id, argument)
	sum := new(big.Rat)
	for _, text := range amounts {
		amount, ok := new(big.Rat).SetString(text)
		if !ok {
			return nil, errMalformed
		}
		sum.Add(sum, amount)
	}
	return sum, err
}

// drop deletes the uses that sum would add up.
func (t *quotaTotal) drop(c *conn, condition string, argument any) error {
	sum, err := t.sum(c, condition, argument)
	if err != nil {
		return err
	}
	t.used.Sub(&t.used, sum)
	t.changed = t.changed || sum.Sign() != 0
	return c.exec("DELETE FROM quota_uses WHERE quota = ? AND "+condition, t.id, argument)
}

func saveTotals(c *conn, totals []*quotaTotal) error {
	for _, t := range totals {
		if !t.changed {
			continue
		}
		err := c.exec(`INSERT INTO quotas (id, expires, used) VALUES (?, ?, ?) ON CONFLICT (id)
			DO UPDATE SET expires = excluded.expires, used = excluded.used`, t.id, t.expires, t.used.RatString())
		if err != nil {
			return err
		}
	}
	return nil
}
