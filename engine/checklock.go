package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// Writes whose checks rest on the same read take turns. A write reads and checks with no lock, and then, before its Attempt
// or Admit, takes the check locks of all those reads at once. If nobody has held one since the reads began, it goes on.
// Otherwise the task answers Stale, and the machine reads and checks again while the locks are held.
// They are released when the call ends or waits. Only the answers that change a run's course are journalled, so a resumed
// run holds nothing, and takes the reads that it has replayed for stale.

// lockOutcome says why an Attempt or an Admit was not made. It is part of the journal's format.
type lockOutcome string

const (
	staleReads lockOutcome = "stale"
	deadlocked lockOutcome = "deadlock"
)

// checkLock is one call's hold on the reads of its checks. The run's lock guards users.
type checkLock struct {
	runID string
	// reads names all that the call holds, and keys are the locks that it takes for this one. Both are sorted.
	reads, keys []string
	// outer are the locks that must outlast this one: the call's own earlier one, and those of the calls around it.
	outer []*checkLock
	users int
	// readAt is when the earliest of the reads began.
	readAt time.Time
	// mayDeadlock says that this call or one around it already holds a lock or a concurrency slot.
	mayDeadlock bool
	isHeld      bool
}

func (l *checkLock) covers(read string) bool {
	if l == nil {
		return false
	}
	_, found := slices.BinarySearch(l.reads, read)
	return found
}

// prepareLock sets wanted, if the task's call needs locks that it does not hold.
func (t *task) prepareLock() {
	if t.intent != nil || t.op == dag.LookUpKeys || !t.node.LocksReads() || t.run.rules.takesNoLocks {
		return
	}
	reads, readAt := t.unlockedReads()
	if len(reads) == 0 {
		return
	}
	lock := &checkLock{runID: t.run.id, reads: reads, readAt: readAt, users: 1, mayDeadlock: t.holdsAnyTurn()}
	for _, read := range reads {
		lock.keys = append(lock.keys, t.keyFor(read, lock))
	}
	if t.lock != nil {
		// Reading again led to other reads. Letting the first locks go would make their reads stale again, without end.
		lock.reads, lock.outer = append(lock.reads, t.lock.reads...), append(lock.outer, t.lock)
	}
	slices.Sort(lock.reads)
	slices.Sort(lock.keys)
	t.lock, t.wanted = lock, lock
}

// unlockedReads names the checked reads whose locks the call lacks, and returns when the earliest of them began.
func (t *task) unlockedReads() (reads []string, readAt time.Time) {
	r := t.run
	readAt = t.began
	add := func(read *dag.Node, name string) {
		if !t.lock.covers(name) {
			reads, readAt = append(reads, name), r.earliestAttempt(read, readAt)
		}
	}
	for _, read := range t.node.CheckedReads() {
		add(read, value.Digest(r.environment, read.Skill().ID, read.Skill().TellingArguments(r.state(read).input)))
		if t.callee.Concurrency == 1 {
			// One call at a time includes its checks, whatever they read.
			add(read, value.Digest(r.environment, t.callee.ID))
		}
	}
	slices.Sort(reads)
	return slices.Compact(reads), readAt
}

// earliestAttempt returns when the first attempt began that a node's output may rest on, or limit if that is earlier.
func (r *run) earliestAttempt(n *dag.Node, limit time.Time) time.Time {
	n.Walk(func(below *dag.Node) {
		if last := r.state(below).last; last != nil && last.began.Before(limit) {
			limit = last.began
		}
		if below.Same != nil && below.Status != dag.Skipped {
			limit = r.earliestAttempt(below.Same, limit)
		}
	})
	return limit
}

// keyFor returns the key that stands for a read. Where a call around this one holds the read, the calls inside it take
// turns among themselves under a key of their own, and keep its lock from being released meanwhile.
func (s *state) keyFor(read string, inner *checkLock) string {
	r := s.run
	for n := s.node.Parent(); n != nil; n = n.Parent() {
		if outer := r.state(n).lock; outer.covers(read) {
			outer.users++
			inner.outer = append(inner.outer, outer)
			return value.Digest(read, r.id, n.Path())
		}
	}
	return read
}

// holdsAnyTurn reports whether the call, or one around it, holds a check lock or a workflow's concurrency slot.
func (s *state) holdsAnyTurn() bool {
	for n := s.node; n != nil; n = n.Parent() {
		if above := s.run.state(n); above.lock != nil || above.releaseSlot != nil && n.Skill().Concurrency > 0 {
			return true
		}
	}
	return false
}

// takeLock reports whether the task may go on. If not, it has set lockOutcome or lockErr. It is called without the run's lock.
func (t *task) takeLock(ctx context.Context) bool {
	r, lock := t.run, t.wanted
	if lock == nil {
		return true
	}
	isStale, err := r.lockLines.acquire(ctx, r.lockTable(), lock, func() { r.intervene(t.makeWayForHolders) })
	lock.isHeld = err == nil
	switch {
	case errors.Is(err, errDeadlock):
		t.lockOutcome = deadlocked
	case err != nil:
		t.lockErr = err
	case isStale:
		t.lockOutcome = staleReads
	default:
		return true
	}
	return false
}

// makeWayForHolders is called when a task begins to wait for a lock. The holder must not be waiting for this task in turn,
// be it for its place in the queue or in the order of once_per keys.
func (t *task) makeWayForHolders() {
	r := t.run
	r.tasks.done(t)
	t.waitsForLock = true
	r.lockWaiters++
	if r.lockWaiters > 1 {
		return
	}
	for ahead, tasks := range r.keyOrder.behind {
		r.keyOrder.behind[ahead] = slices.DeleteFunc(tasks, (*task).queueIfAwaited)
	}
}

// queueIfAwaited queues a task, whatever the order of once_per keys, if another may be waiting for a lock that it holds.
func (t *task) queueIfAwaited() (isQueued bool) {
	r := t.run
	for n := t.node; r.lockWaiters > 0 && n != nil; n = n.Parent() {
		if r.state(n).lock != nil {
			t.isBehindRival = false
			r.tasks.add(t)
			return true
		}
	}
	return false
}

// deliverLock tells the machine of a task that takeLock stopped, and reports whether this is one.
func (t *task) deliverLock() bool {
	r := t.run
	if t.waitsForLock {
		r.lockWaiters--
	}
	if t.lockOutcome == "" && t.lockErr == nil {
		return false
	}
	if !t.wanted.isHeld {
		t.unlock()
	}
	switch {
	case t.cancelled:
	case t.lockErr == nil:
		r.record(record{Kind: lockRefused, Lock: t.lockOutcome}, t.node)
		r.apply(t.notMade(t.lockOutcome))
		return true
	case r.rules.hasSuccessor:
		r.abandon()
	default:
		r.apply(r.abort(errUnjournalled(t.callee.ID, t.lockErr)))
	}
	r.apply(t.withdrawnEvent())
	return true
}

// notMade returns the event for a lockOutcome.
func (s *state) notMade(outcome lockOutcome) dag.Event {
	// The checks that come next must not be taken for a judgement of an earlier, refused attempt.
	s.last, s.finding = nil, unchecked
	if outcome == staleReads {
		return dag.Event{Node: s.node, Verdict: dag.Stale}
	}
	s.err = skill.WordedError(skill.Unavailable, wording.Deadlocked, s.node.Skill().ID).With(skill.Refused)
	return dag.Event{Node: s.node, Verdict: dag.Deadlocked}
}

// unlock gives up the call's check locks, if it has any.
func (s *state) unlock() {
	if s.lock != nil {
		s.run.release(s.lock)
		s.lock = nil
	}
}

func (r *run) release(lock *checkLock) {
	lock.users--
	if lock.users > 0 {
		return
	}
	// A worker may still be making the write of an abandoned run, so the journal decides when its locks are free.
	if lock.isHeld && !r.abandoned {
		table := r.lockTable()
		r.storeLater(func() {
			// If the run is stopped meanwhile, the locks go with its lease.
			_ = r.persist(r.ctx, r.id, func() error { return table.UnlockReads(r.handlersContext, lock.keys) })
			r.lockLines.wake(lock.keys)
		})
	}
	for _, outer := range lock.outer {
		r.release(outer)
	}
}

func (r *run) lockTable() lockTable {
	if r.log == nil {
		return &r.memoryLocks
	}
	return r.log
}
