package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// shortRun is about how many bytes of records a run of one call has.
const shortRun = 768

// Log adds to one run, under its lease. Its methods are safe for concurrent use. What is added after Finish, or after
// the lease is lost, is dropped.
type Log struct {
	store *Store
	start Start
	lease int64
	// takenFrom is the status that the run had before Take.
	takenFrom string
	// key and keyDigest are the hashes of a new run's idempotency key and input, or nil.
	key, keyDigest []byte

	// The Store's mu guards these.
	progress
	firstCall   [1]Call
	asksNobody  *bool
	searchTerms string
	queued      bool
	err         error // why nothing more can be committed
}

// progress is what a log has to commit, and what it has committed so far. Each commit works on a copy.
type progress struct {
	// records are lines. The first inRow bytes of them are committed already, and are kept because the run's row is written whole.
	records []byte
	inRow   int
	// outgrewRow says that the records in the run's row are final, and that later ones go into chunks.
	outgrewRow bool
	calls      []Call
	skills     []RunSkill
	committed  int   // how many records the journal has
	returned   int64 // the number of the last message that TakeMail returned
	answered   int64 // the last that records have followed
	removed    int64 // the last that has left the journal
	end        finishRequest
	stored     bool // the run has a row
	mayWait    bool // it may have rows in waits
	uncertain  bool // the last commit failed, and may have gone through all the same
}

// finishRequest is a request to finish. Its status is empty when there is none.
type finishRequest struct {
	status  string
	at      int64
	awaited bool
	// asksNobody is nil if that is to stay as it is.
	asksNobody *bool
	// searchTerms is the text of the SearchTerms, and is empty if they are to stay as they are.
	searchTerms string
}

// Append copies records, each one line of JSON, to be committed in order within about 50 ms. The records of one call
// are committed together. It never waits for the disk. It reports whether the log is far ahead of it, in which case the
// caller should call CatchUp before it goes on.
func (l *Log) Append(records ...[]byte) (isAhead bool) {
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if !l.open() {
		return false
	}
	before := len(l.records)
	for _, record := range records {
		if bytes.IndexByte(record, '\n') >= 0 {
			record = bytes.ReplaceAll(record, []byte("\n"), []byte(" ")) // the same JSON
		}
		l.records = append(append(slices.Grow(l.records, len(record)+1), record...), '\n')
		l.answered = l.returned
	}
	// A large record starts a batch at once, but must not make every other run wait for it in Finish.
	s.enqueue(l, min(len(l.records)-before, fullBatch))
	return len(l.records) >= maxPending
}

// CatchUp waits for the disk if the log is far ahead of it, so that its backlog stays small.
func (l *Log) CatchUp() {
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(l.records) >= maxPending && l.open() && !s.failing && !s.closed {
		_ = s.commit(context.Background(), flushed) // the records are kept, and Finish reports the failure
	}
}

// Count adds a call to the usage figures, in the same commit as the records around it.
func (l *Log) Count(call Call) {
	if call.At.IsZero() {
		call.At = time.Now()
	}
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.open() {
		l.calls = append(l.calls, call)
		s.enqueue(l, 100)
	}
}

// open reports whether the log takes records. It does while Finish waits, because that may yet return ErrMail.
func (l *Log) open() bool { return l.err == nil && (l.end.status == "" || l.end.awaited) }

// Sync returns once all that was appended would survive a power cut, and the lease was found to be still this log's.
// Calls that overlap share a commit.
func (l *Log) Sync(ctx context.Context) error { return l.save(ctx, synced) }

// Flush returns once all that was appended would survive the death of the process. After a failure of the journal the
// records are kept, and calling again retries.
func (l *Log) Flush(ctx context.Context) error { return l.save(ctx, flushed) }

// FlushSoon is for a caller that expects to call Sync or Finish in a moment, so that one commit can serve for both. If none has
// started within a millisecond, what was appended gets a commit of its own.
func (l *Log) FlushSoon() {
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.soon == nil && l.queued && !s.failing {
		s.soon = time.AfterFunc(soonDelay, func() { _ = s.flush(context.Background()) }) // a failure is retried in the background
	}
}

func (l *Log) save(ctx context.Context, mode writeMode) error {
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := l.usable(); err != nil {
		return err
	}
	s.enqueue(l, 0)
	err := s.commit(ctx, mode)
	return cmp.Or(l.err, err)
}

func (l *Log) usable() error {
	switch {
	case l.err != nil:
		return l.err
	case l.end.status != "":
		return ErrFinished
	case l.store.closed:
		return ErrClosed
	}
	return nil
}

// Finish sets the run's status and frees its lease. The status Running leaves the run to be resumed.
//
// With wait, the change is on disk when Finish returns. After an error the log is still open; the error is ErrMail if
// messages were posted that TakeMail has not returned.
//
// Without wait, the change goes into the next batch, and Finish blocks only while too much is buffered. A failure is
// retried in the background, and Close reports it if it lasts. Unread messages to a run that has ended are dropped.
func (l *Log) Finish(ctx context.Context, status string, wait bool) error {
	end := finishRequest{status: status, awaited: wait}
	switch status {
	case Succeeded, Failed, Cancelled:
		end.at = nanos(time.Now())
	case Running, Waiting:
	default:
		return fmt.Errorf("%q is not a status of a run", status)
	}
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := l.usable(); err != nil {
		return err
	}
	end.asksNobody, end.searchTerms = l.asksNobody, l.searchTerms
	l.end = end
	s.enqueue(l, 0)
	if !wait {
		if s.pending < maxPending && len(l.records) < maxPending/2 {
			return nil
		}
		return s.commit(ctx, flushed)
	}
	err := s.commit(ctx, synced)
	switch {
	case l.err == ErrFinished: //nolint:errorlint // set by the commit, never wrapped
		return nil
	case l.err != nil:
		return l.err
	}
	return cmp.Or(err, ErrMail)
}

// Abandon leaves the run to be resumed, and frees its lease with the next batch. Unlike Finish it never waits. It does nothing
// if the log is finished already, or has lost its lease.
func (l *Log) Abandon() {
	s := l.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.usable() == nil {
		l.end = finishRequest{status: Running, asksNobody: l.asksNobody}
		s.enqueue(l, 0)
	}
}

// AsksNobody says whether the run that is about to be left waiting waits for events and times alone. Such a run has been watched.
func (l *Log) AsksNobody(holds bool) {
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	l.asksNobody = &holds
}

// SetSearchTerms gives what Filter.Match finds the run by once Finish is committed. They replace any that the run had.
func (l *Log) SetSearchTerms(terms SearchTerms) {
	text := terms.text()
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	l.searchTerms = text
}

// GiveBack frees a lease that Take gave and that was not used, and leaves the run with the status that it had.
func (l *Log) GiveBack(ctx context.Context) error { return l.Finish(ctx, l.takenFrom, false) }

// Len returns how many of the run's records are committed.
func (l *Log) Len() int {
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	return l.committed
}

// recordCountColumns are the columns of runs from which a recordCount is scanned.
const recordCountColumns = "records, (SELECT coalesce(max(upto), 0) FROM chunks WHERE run = id)"

// recordCount is what tells how many records a run has in the journal.
type recordCount struct {
	inRow packedText
	// inChunks is the number of the last record in a chunk, which counts those in the row too.
	inChunks int
}

func (r *recordCount) total() int { return max(countRecords(r.inRow), r.inChunks) }

func countRecords(lines []byte) int { return bytes.Count(lines, []byte("\n")) }
