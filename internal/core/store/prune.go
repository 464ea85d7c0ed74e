package store

import (
	"context"
	"errors"
	"time"
)

// KeepRuns is how long a run is kept after its end, unless it is pruned by hand.
const KeepRuns = 30 * 24 * time.Hour

const (
	pruneEvery = time.Hour
	prunePiece = 50   // how many runs, and how many rows of each other kind, a command removes in passing
	pruneScan  = 2000 // how many runs that started long ago but ended lately a piece looks past
)

// Prune removes the runs that ended more than olderThan ago, with their idempotency keys and the card files that only
// they used; sessions, conversations and Blobs unused for that long; and expired cache entries, claims and events.
// It returns the number of runs, and
// gives the space back. It works in short transactions, so other processes go on.
func (s *Store) Prune(ctx context.Context, olderThan time.Duration) (int, error) {
	if err := s.flush(ctx); unreadable(err) { // on a full disk, pruning is the way out
		return 0, err
	}
	p := pruning{now: time.Now(), olderThan: max(olderThan, 0), limit: 1000}
	total := 0
	for _, piece := range []func(*conn) (bool, error){p.piece, s.db.backend.shrink} {
		for more := true; more; {
			more, p.runs = false, 0
			began := time.Now()
			err := s.change(ctx, exclusive, func(c *conn) (err error) {
				more, err = piece(c)
				return err
			})
			if err != nil {
				return total, err
			}
			total += p.runs
			if more {
				if err := ctx.Err(); err != nil {
					return total, err
				}
				time.Sleep(time.Since(began) / 4) // a turn for other processes
			}
		}
	}
	if !s.db.ready.Load() {
		return 0, nil
	}
	s.gate <- struct{}{}
	defer func() { <-s.gate }()
	return total, s.owner.sweep(ctx, s.db)
}

// tidy prunes one piece if an hour has passed since any process found nothing more to prune. It waits for no lock, and
// a failure is left for the next time. The caller holds the gate.
func (s *Store) tidy(limit int) {
	now := time.Now()
	if now.Before(s.pruneAt) {
		return
	}
	var pruned int64
	err := s.db.query(impatient(), func(c *conn) error {
		_, err := c.one("SELECT pruned FROM upkeep", nil, &pruned)
		return err
	})
	if last := fromNanos(pruned); err != nil || !last.After(now) && now.Sub(last) < pruneEvery {
		s.pruneAt = last.Add(pruneEvery)
		return
	}
	p := pruning{now: now, olderThan: KeepRuns, limit: limit}
	more := true
	err = s.db.write(impatient(), exclusive, func(c *conn) (err error) {
		more, err = p.piece(c)
		if more || err != nil {
			return err
		}
		return c.exec("UPDATE upkeep SET pruned = ?", nanos(now))
	})
	if errors.Is(err, errLocked) && s.shared {
		s.pruneAt = time.Now().Add(lockWait)
	}
	if err == nil && !more {
		_ = s.owner.sweep(impatient(), s.db)
	}
}

type pruning struct {
	now       time.Time
	olderThan time.Duration
	limit     int
	runs      int // how many the last piece removed
}

// piece removes up to limit things of each kind, and reports whether more may be left. Its transaction is exclusive.
func (p *pruning) piece(c *conn) (more bool, err error) {
	if err := mergeCounts(c); err != nil {
		return false, err
	}
	cutoff := nanos(p.now.Add(-p.olderThan))
	more, err = p.removeRuns(c, cutoff)
	if err != nil {
		return false, err
	}
	moreConversations, err := p.removeConversations(c, cutoff)
	if err != nil {
		return false, err
	}
	more = more || moreConversations
	shared, err := c.now()
	if err != nil {
		return false, err
	}
	const oldTallies = `DELETE FROM tallies WHERE (span, start, skill, version) IN
		(SELECT span, start, skill, version FROM tallies WHERE span IN (?, ?) AND start < ? LIMIT ?)`
	const oldTokenSums = `DELETE FROM token_sums WHERE (kind, span, start, caller, name, model) IN
		(SELECT kind, span, start, caller, name, model FROM token_sums
			WHERE kind IN ('agent', 'caller', 'user') AND span = ? AND start < ? LIMIT ?)`
	for _, old := range []struct {
		query string
		args  []any
	}{
		{"DELETE FROM cache WHERE id IN (SELECT id FROM cache WHERE expires <= ? LIMIT ?)", []any{shared}},
		{"DELETE FROM claims WHERE id IN (SELECT id FROM claims WHERE expires <= ? LIMIT ?)", []any{shared}},
		{`DELETE FROM check_locks WHERE id IN (SELECT id FROM check_locks k WHERE changed <= ?
			AND NOT EXISTS (SELECT 1 FROM runs r WHERE r.id = k.run AND r.lease = k.lease AND r.holder <> '') LIMIT ?)`,
			[]any{shared - int64(keepCheckLocks)}},
		// The uses of a total that is still live are dropped with its next use, which also corrects the total.
		{`DELETE FROM quota_uses WHERE (quota, owner) IN (SELECT u.quota, u.owner FROM quotas q JOIN quota_uses u ON u.quota = q.id
			WHERE q.expires <= ? LIMIT ?)`, []any{shared}},
		{`DELETE FROM quotas WHERE id IN (SELECT id FROM quotas q WHERE expires <= ?
			AND NOT EXISTS (SELECT 1 FROM quota_uses u WHERE u.quota = q.id) LIMIT ?)`, []any{shared}},
		// An event stays for as long as a run may be due for it, however long no server runs.
		{`DELETE FROM events WHERE id IN (SELECT id FROM events e WHERE expires <= ? AND start_due = 0
			AND NOT EXISTS (SELECT 1 FROM waits w WHERE w.topic = e.topic) LIMIT ?)`, []any{shared}},
		// A session that is only read is in use for as long as one of its runs is kept.
		{`DELETE FROM sessions WHERE (caller, end_user, session) IN (SELECT caller, end_user, session FROM sessions s
			WHERE changed <= ? AND NOT EXISTS (SELECT 1 FROM runs r WHERE r.session = s.session AND r.session <> ''
				AND r.caller || '' = s.caller AND r.end_user || '' = s.end_user) LIMIT ?)`, []any{cutoff}},
		{oldTallies, []any{int64(Hour), Hour.ofTokens(), Hour.floor(p.now.Add(-keepHours).Unix())}},
		{oldTallies, []any{int64(Day), Day.ofTokens(), Day.floor(p.now.Add(-keepDays).Unix())}},
		{oldTokenSums, []any{int64(Hour), Hour.floor(p.now.Add(-keepHours).Unix())}},
		{oldTokenSums, []any{int64(Day), Day.floor(p.now.Add(-keepDays).Unix())}},
		{"DELETE FROM token_reservations WHERE id IN (SELECT id FROM token_reservations WHERE expires <= ? LIMIT ?)", []any{shared}},
	} {
		n, err := c.count(old.query, append(old.args, p.limit)...)
		if err != nil {
			return false, err
		}
		more = more || n >= p.limit
	}
	if more || !c.shared {
		return more, nil
	}
	return p.removeBlobs(c, cutoff)
}

// removeRuns removes the oldest ended runs. A row of records counts against the limit as a run does, so that a piece
// stays short when runs are large.
func (p *pruning) removeRuns(c *conn, cutoff int64) (more bool, err error) {
	type oldRun struct{ id, sources string }
	var old []oldRun
	var id string
	var sources []byte
	var started, ended int64
	// Ids sort by start, so the scan can stop at the first run that started too late.
	err = c.each("SELECT id, sources, started, ended FROM runs WHERE ended > 0 ORDER BY id LIMIT ?", []any{pruneScan + p.limit},
		[]any{&id, &sources, &started, &ended}, func() bool {
			if ended <= cutoff {
				old = append(old, oldRun{id, string(sources)})
			}
			return started <= cutoff && len(old) < p.limit
		})
	if err != nil {
		return false, err
	}
	released, rows := map[string]int{}, 0
	for _, run := range old {
		if rows >= p.limit {
			break
		}
		c.queue("DELETE FROM orders WHERE run = ?", run.id)
		c.queue("DELETE FROM run_skills WHERE run = ?", run.id)
		c.queue("DELETE FROM run_inputs WHERE run = ?", run.id)
		c.queue("DELETE FROM runs WHERE id = ?", run.id)
		chunks, err := c.count("DELETE FROM chunks WHERE run = ?", run.id)
		if err != nil {
			return false, err
		}
		released[run.sources]++
		rows, p.runs = rows+1+chunks, p.runs+1
	}
	delete(released, "")
	for set, runs := range released {
		if err := releaseSources(c, []byte(set), runs); err != nil {
			return false, err
		}
	}
	return rows >= p.limit, nil
}
