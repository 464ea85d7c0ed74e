package store

import (
	"bytes"
	"slices"
)

// chunkSize is where a row of chunks is cut, at the end of a record. Chunks hold the records that a run's own row does not.
const chunkSize = 256 << 10

// batch is what one commit writes.
type batch struct {
	owner  *leaseOwner
	packer *finalPacker
	// given are the parts as the logs gave them, and parts as the latest try at the commit left them.
	given, parts []part
	cached       map[string]*cacheRow
	leases       int // how many more leases are held after the commit
	counts       *counts
}

// part is a log's share of a batch. The log is not changed until the commit has succeeded.
type part struct {
	log *Log
	progress
	// skip is how many bytes of records the journal has already.
	skip int

	// inserted and held say that the part's first statement found the run to be its own, and posted how many messages it has had.
	inserted int
	held     bool
	posted   int64

	finished bool
	err      error // why this part alone was left out
}

func (l *Log) part() part {
	p := part{log: l, progress: l.progress, skip: l.inRow}
	p.outgrewRow = p.outgrewRow || len(p.records) > rowLimit
	return p
}

// write takes two round trips, however many parts there are: one finds which runs are this process's to write, and the
// other, with the COMMIT, adds to them.
func (b *batch) write(c *conn) error {
	// The transaction may be tried again on another connection.
	b.parts, b.leases, b.counts = slices.Clone(b.given), 0, newCounts()
	// The server may still be at work on a commit of this process whose answer was lost.
	c.lockKeys(digest("holder", b.owner.id))
	for i := range b.parts {
		if err := b.reconcile(c, &b.parts[i]); err != nil {
			return err
		}
	}
	sources := b.claimRuns(c)
	if err := c.send(); err != nil {
		return err
	}
	for i := range b.parts {
		if err := b.add(c, &b.parts[i]); err != nil {
			return err
		}
	}
	for id, set := range sources {
		if !set.isStored && b.counts.runs[id] > 0 {
			if err := set.store(c); err != nil {
				return err
			}
		}
	}
	if !b.counts.isEmpty() {
		c.queue("INSERT INTO recent_counts (counts) VALUES (?)", b.counts.encode())
	}
	if b.owner.leases+b.leases > 0 {
		if err := b.owner.announce(c); err != nil {
			return err
		}
	}
	return writeCache(c, b.cached)
}

// reconcile leaves out of a part what a commit whose answer was lost has stored already.
func (b *batch) reconcile(c *conn, p *part) error {
	if !p.uncertain {
		return nil
	}
	var started int64
	var stored recordCount
	found, err := c.one("SELECT started, "+recordCountColumns+" FROM runs WHERE id = ?", []any{p.log.start.ID},
		&started, &stored.inRow, &stored.inChunks)
	if !found || !p.stored && started != nanos(p.log.start.Started) {
		return err
	}
	if !p.stored {
		p.stored = true
		b.leases++
	}
	for upto := stored.total(); p.committed < upto && p.skip < len(p.records); p.committed++ {
		p.skip += bytes.IndexByte(p.records[p.skip:], '\n') + 1
	}
	return nil
}

// wantedSources is a set that a new run uses.
type wantedSources struct {
	*Sources
	isStored bool
}

// claimRuns queues the statements that insert the new runs, lock the others, and look for the sources of the new ones.
// It returns those by their ids.
func (b *batch) claimRuns(c *conn) map[string]*wantedSources {
	sources := map[string]*wantedSources{}
	for i := range b.parts {
		p := &b.parts[i]
		start := &p.log.start
		if p.stored {
			c.queueOne(&p.held, c.locking(postedUnderLease), []any{start.ID, p.log.lease}, &p.posted)
			continue
		}
		b.insert(c, p)
		if id := start.Sources.key(); id != nil && sources[string(id)] == nil {
			set := &wantedSources{Sources: start.Sources}
			sources[string(id)] = set
			c.queueOne(&set.isStored, findSources, []any{id}, new(int))
		}
	}
	return sources
}

// insert queues the first row of a run, which is refused if its id or its idempotency key is taken.
func (b *batch) insert(c *conn, p *part) {
	r, status, holder := &p.log.start, Running, b.owner.id
	if p.end.status != "" {
		status, holder = p.end.status, ""
	}
	c.queueCount(&p.inserted, `INSERT INTO runs (id, status, ended, holder, lease, posted, started, served, caller, end_user,
		session, trace_id, sources, idempotency_key, key_digest, title_hash, title, header, records)
		VALUES (?, ?, ?, ?, 1, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		r.ID, status, p.end.at, holder, nanos(r.Started), r.Served, r.Caller, r.User,
		r.Session, r.TraceID, r.Sources.key(), p.log.key, p.log.keyDigest, titleHash(r.Title), r.Title, pack(r.Header), b.rowRecords(p))
}

// rowRecords returns what the run's row is to hold of its records, or nil if that stays as it is.
func (b *batch) rowRecords(p *part) []byte {
	switch {
	case p.outgrewRow || p.skip == len(p.records):
		return nil
	case p.end.status != "":
		return b.packer.pack(p.records)
	}
	return pack(p.records)
}

// add queues the rest of a part, once it is known whether the run is the log's.
func (b *batch) add(c *conn, p *part) error {
	start := &p.log.start
	switch {
	case p.inserted > 0:
		p.finished = p.end.status != ""
		b.leases++
		if start.Sources != nil {
			b.counts.runs[string(start.Sources.id)]++
		}
	case p.held:
		if err := b.update(c, p); err != nil {
			return err
		}
	case p.stored:
		p.err = ErrLeaseLost
		b.leases--
		return nil
	default:
		p.err = errSameID
		return nil
	}
	if p.finished {
		b.leases--
	}
	if p.outgrewRow {
		p.writeChunks(c)
	} else {
		p.committed = countRecords(p.records)
	}
	insertSkills(c, start.ID, p.skills)
	if p.finished && p.end.searchTerms != "" {
		c.queue("INSERT INTO run_inputs (run, words) VALUES (?, ?) ON CONFLICT (run) DO UPDATE SET words = excluded.words",
			start.ID, p.end.searchTerms)
	}
	for i := range p.calls {
		b.counts.calls.add(&p.calls[i])
	}
	return nil
}

// update queues the changes to the row of a run whose lease is still the log's, and to its mail and waits.
func (b *batch) update(c *conn, p *part) error {
	id := p.log.start.ID
	p.finished = p.end.status != ""
	if p.end.awaited && p.posted > p.returned {
		unread, err := unreadMail(c, id, p.returned)
		if err != nil {
			return err
		}
		p.finished = len(unread) == 0
	}
	if records := b.rowRecords(p); p.finished {
		c.queue(`UPDATE runs SET status = ?, ended = ?, holder = '', asks_nobody = coalesce(?, asks_nobody),
			records = coalesce(?, records) WHERE id = ?`, p.end.status, p.end.at, p.end.asksNobody, records, id)
	} else if records != nil {
		c.queue("UPDATE runs SET records = ? WHERE id = ?", records, id)
	}
	if p.finished && p.end.at != 0 {
		p.answered = p.posted // they must not reach a later undo
		if p.mayWait {
			c.queue("DELETE FROM waits WHERE run = ?", id)
		}
	}
	if p.answered > p.removed {
		c.queue("DELETE FROM mail WHERE run = ? AND n <= ?", id, p.answered)
	}
	return nil
}

func (p *part) writeChunks(c *conn) {
	for rest := p.records[p.skip:]; len(rest) > 0; {
		cut := min(len(rest), chunkSize) - 1
		cut += bytes.IndexByte(rest[cut:], '\n') + 1
		p.committed += countRecords(rest[:cut])
		c.queue("INSERT INTO chunks (run, upto, records) VALUES (?, ?, ?)", p.log.start.ID, p.committed, rest[:cut])
		rest = rest[cut:]
	}
}
