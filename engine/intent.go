package engine

import (
	"context"
	"errors"
	"time"

	"skillrun/internal/base/parallel"
	"skillrun/internal/base/value"
	"skillrun/internal/core/store"
)

// flushRetryDelay is the pause between tries at recording a write's response.
const flushRetryDelay = 250 * time.Millisecond

// declareIntent puts on disk that a write is about to be sent. From then on it cannot be cancelled.
// It is called without the run's lock.
func (t *task) declareIntent(orderID string) error {
	r := t.run
	if err := t.claimKeys(); err != nil {
		return err
	}
	if err := t.takeQuotas(); err != nil {
		return err
	}
	hasResponse, err := t.recordIntent(orderID)
	if err != nil || r.log == nil {
		return err
	}
	if err := r.commit(hasResponse, func() error { return r.log.Sync(r.handlersContext) }); err != nil {
		return journalError{err}
	}
	return nil
}

// recordIntent takes the run's lock, so that a write is either withdrawn or begun, and never both. It reports whether the
// commit of the intent is to save the response to an earlier write too.
func (t *task) recordIntent(orderID string) (hasResponse bool, err error) {
	r := t.run
	declared := &intent{Number: t.number, Order: orderID}
	if r.log != nil {
		declared.Digest = writeDigest(t.callee.ID, t.input)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if t.cancelled {
		return false, errWithdrawn()
	}
	t.begin(declared, time.Now())
	if r.log != nil {
		t.recordClaims()
		step := t.stepResult()
		// If the process dies now, this record is all that the question about the write is made from.
		step.Row = r.rowText(t.node)
		_, declared.OutputForm = r.outputNeeded(t.node)
		r.record(record{Kind: intended, Intent: declared, Step: &step}, t.node)
	}
	if r.unrecorded != nil {
		return false, journalError{r.unrecorded}
	}
	return r.takeUnsavedResponse(), nil
}

// begin marks the task as a write that may be sent from now on.
func (t *task) begin(declared *intent, at time.Time) {
	t.intent, t.run.wrote = declared, true
	if !t.inDoubt {
		t.firstSent = at
	}
}

// writeDigest identifies a write's skill and arguments, so that a resume knows it for the same write.
func writeDigest(id string, input any) string { return value.Digest(id, input)[:32] }

// saveResponse commits a write's response, for until then a crash would leave the write in doubt. If another write or the
// run's end comes next, the response shares that commit. Otherwise it lets go of the run's lock, and waits for one of its own.
func (r *run) saveResponse() {
	if r.log == nil || r.fatal != nil {
		return
	}
	if r.finished || r.tasks.isWriteNext() {
		r.hasUnsavedResponse = true
		r.log.FlushSoon()
		return
	}
	r.takeUnsavedResponse()
	r.mu.Unlock()
	defer r.mu.Lock()
	// If the run is stopped meanwhile, the write is in doubt when it is resumed.
	_ = r.commit(true, func() error { return r.log.Flush(r.handlersContext) })
}

// takeUnsavedResponse reports whether a response waits for a commit, which the caller is then to make.
func (r *run) takeUnsavedResponse() bool {
	isWaiting := r.hasUnsavedResponse
	r.hasUnsavedResponse = false
	return isWaiting
}

// commit calls save, without the run's lock. It keeps trying if a write's response depends on that.
func (r *run) commit(hasResponse bool, save func() error) error {
	if !hasResponse {
		return save()
	}
	return r.persist(r.ctx, r.id, save)
}

// persist tries to record a response until it succeeds, ctx ends, or the run is no longer this process's.
func (e *Engine) persist(ctx context.Context, runID string, save func() error) error {
	for first := true; ; first = false {
		err := save()
		if _, passing := errors.AsType[*store.Error](err); !passing {
			return err
		}
		if first && e.Logger != nil {
			e.Logger.Error("a response could not be journalled; trying again until it is", "run_id", runID, "error", err.Error())
		}
		if parallel.Sleep(ctx, flushRetryDelay) != nil {
			return err
		}
	}
}
