package engine

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/parallel"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/yamlx"
)

// This file makes a client's retry the same request. A job that may write, and that came without an idempotency key, is
// given one that is made from what it asks. Store.Delivered frees that key. Since it is in the journal, a retry finds it
// from any process.

const (
	// undeliveredLife is how long after a run's end a retry can still collect its result.
	undeliveredLife = 24 * time.Hour
	// deliveryLag is how long it may take from sending a result to freeing its key, and deliveryPoll how often that is looked for.
	deliveryLag  = time.Second
	deliveryPoll = 20 * time.Millisecond
	// withdraw tells the worker that drives a run that its requester has gone.
	withdraw Action = "withdraw"
)

// errKeyFreed says that the run which had a job's key has given it up, so the job starts afresh.
var errKeyFreed = errors.New("the idempotency key is free again")

// needsDeliveryKey reports whether the job gets an idempotency key that lasts until its result is delivered.
func (j Job) needsDeliveryKey() bool {
	return j.JoinRetries && j.IdempotencyKey == "" && j.Graph.Root.Writes
}

// deliveryKey stands for what the run was asked, in its conversation. It starts with a line end, as no client's key can.
func (r *run) deliveryKey() string {
	asked := &header{Input: r.input}
	if r.Graph.Root.Callee == nil {
		asked.Plan = yamlx.JSON(r.Graph.Plan.Node)
	}
	return "\n" + value.Digest(r.Session, r.keyDigest(asked))
}

// join returns the result of the run that has the job's key, or errKeyFreed.
func (e *Engine) join(ctx context.Context, job Job, id string) (*Result, error) {
	if !job.JoinRetries {
		return e.Outcome(ctx, id)
	}
	if job.needsDeliveryKey() {
		freed, err := e.awaitDelivery(ctx, id)
		if freed || err != nil {
			return nil, cmp.Or(err, errKeyFreed)
		}
	}
	if job.Started != nil {
		job.Started(id)
	}
	report, err := e.awaitStop(ctx, job, id)
	if err != nil {
		return nil, err
	}
	if report.wasWithdrawn() {
		return nil, cmp.Or(e.Store.FreeKey(ctx, id), errKeyFreed)
	}
	result, err := e.Outcome(context.WithoutCancel(ctx), id)
	if err == nil && job.needsDeliveryKey() && result.Status.Ended() {
		result.Warnings = append(result.Warnings, wording.Warning(wording.UndeliveredResult, report.Started.UTC().Format(time.RFC3339)))
	}
	return result, err
}

// awaitDelivery reports whether a run that has ended has given up its key. A client that has just been sent the result
// may call again before the sender has freed the key, and that call is a new one.
func (e *Engine) awaitDelivery(ctx context.Context, id string) (freed bool, err error) {
	stored, err := e.Store.ReadWithoutRecords(ctx, id)
	if err != nil || !dag.Status(stored.Status).Ended() {
		return false, err
	}
	if time.Since(stored.Ended) > undeliveredLife {
		return true, e.Store.FreeKey(ctx, id)
	}
	for limit := time.Now().Add(deliveryLag); time.Now().Before(limit); {
		held, err := e.Store.HasKey(ctx, id)
		if !held || err != nil {
			return err == nil, err
		}
		if err := parallel.Sleep(ctx, deliveryPoll); err != nil {
			return false, err
		}
	}
	return false, nil
}

// awaitStop returns a run once it has ended or waits, and goes on with it if it was cut off. If ctx or the job's
// requester ends first, it returns the run as it stands.
func (e *Engine) awaitStop(ctx context.Context, job Job, id string) (*Report, error) {
	for wentOn := false; ; {
		stopped := e.Follow(ctx, id, math.MaxInt, func([]Progress) error { return job.requesterErr() })
		report, err := e.Show(context.WithoutCancel(ctx), id)
		switch {
		case err != nil || stopped != nil:
			return report, err
		case report.Held:
			continue
		case wentOn || !report.wasCutOff() || report.wasWithdrawn():
			return report, nil
		}
		_, err = e.Resume(ctx, id, Resumption{Snapshot: job.Snapshot, State: report.State, Driving: job.Driving})
		wentOn = err == nil
		if err != nil && !errors.Is(err, store.ErrHeld) && !errors.Is(err, errStateChanged()) {
			return nil, skill.Errorf(
				skill.Unavailable,
				"the same call already started run %s, which was interrupted and cannot continue: %v",
				id,
				err,
			)
		}
	}
}

// wasCutOff reports whether a run stopped because its process or its requester went away, and not by anyone's decision.
func (r *Report) wasCutOff() bool {
	if r.stored.Status == store.Running {
		return !r.Held && !r.cancelled
	}
	return r.Status == dag.Cancelled && !r.Undone && !r.cancelled
}

// wasWithdrawn reports whether a run was cut off and ended before any write, so that a retry starts afresh.
func (r *Report) wasWithdrawn() bool {
	return r.wasCutOff() && r.Status == dag.Cancelled && r.revision.writes == 0
}

func (d Driving) requesterErr() error {
	if d.Requester == nil {
		return nil
	}
	return d.Requester.Err()
}

// withdrawRequest cancels a run whose requester has gone, unless a write has started.
func (r *run) withdrawRequest() {
	if !r.wrote && !r.finished {
		r.interrupt()
	}
}

// relayWithdrawal tells the cluster's worker if the requester goes, until stop is called. Only that worker can tell
// whether a write has started.
func (r *run) relayWithdrawal() (stop func()) {
	ctx, cancel := context.WithCancel(r.handlersContext)
	unwatch := context.AfterFunc(r.Requester, func() {
		for {
			// A failure, like a run that no worker holds yet, is a reason to try again.
			held, _ := r.Store.Post(ctx, r.id, []byte(value.JSON([]Answer{{Action: withdraw}})))
			if held || parallel.Sleep(ctx, mailInterval) != nil {
				return
			}
		}
	})
	return func() {
		unwatch()
		cancel()
	}
}
