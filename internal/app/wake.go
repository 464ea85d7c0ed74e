package app

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/internal/core/store"
)

const (
	// dueInterval is how often a server looks for runs to wake and events to start.
	dueInterval = 250 * time.Millisecond
	// dueAtOnce bounds the runs that are being rebuilt at once, so that a backlog leaves the journal to requests too.
	dueAtOnce = 16
)

// Delivered is an event that is on disk, with the runs that this process woke or started for it.
type Delivered struct {
	engine.Delivery
	Runs []*setup.Result `json:"runs"`
}

// Deliver stores an event, and then drives the runs that it wakes or starts, unless a server is quicker. If the result is not
// nil the event is on disk, even when there is an error.
func (a *App) Deliver(ctx context.Context, event engine.Event, driving engine.Driving) (*Delivered, error) {
	system, _, err := a.ready()
	if err != nil {
		return nil, err
	}
	delivery, err := system.Deliver(ctx, event)
	if err != nil {
		return nil, err
	}
	delivered := &Delivered{Delivery: *delivery, Runs: []*setup.Result{}}
	for _, due := range delivery.Due {
		results, failure := system.Wake(ctx, []store.Due{due}, driving)
		delivered.Runs = append(delivered.Runs, results...)
		if failure != nil {
			// This process will not try again, and a server may have what it lacks.
			err = errors.Join(err, errLeftDue(due, failure), system.Engine.Store.GiveBackDue(context.WithoutCancel(ctx), due))
		}
	}
	return delivered, err
}

func errLeftDue(due store.Due, cause error) error {
	const server = "A server on this journal will do it"
	if due.Event != "" {
		return fmt.Errorf("this command could not start its run: %w\n%s", cause, server)
	}
	return fmt.Errorf("this command could not continue run %s: %w\n%s; without one, correct that and run `skillrun runs resume %[1]s`",
		due.Run, cause, server)
}

// Deliver stores an event, and returns at once. The runs that it wakes or starts go on in the background.
// It does not ask who sent the event.
func (s *Service) Deliver(ctx context.Context, event engine.Event) (*engine.Delivery, error) {
	delivery, err := s.app.system.Deliver(ctx, event)
	if err == nil && !delivery.KeptUntil.IsZero() {
		s.logUnclaimed(event, delivery)
	}
	if err == nil && len(delivery.Due) > 0 {
		select {
		case s.dueNow <- struct{}{}:
		default:
		}
	}
	return delivery, err
}

// unwatched is how a server drives a run that no request waits for.
func unwatched() engine.Driving { return engine.Driving{LeavesWaits: true, Unwatched: true} }

// waker takes up what is due for a Service. Replicas all have one, and the journal lets only one of them through.
type waker struct {
	*Service
	// places has an element for each thing that is being taken up and has not yet gone on.
	places chan struct{}
	// failing holds the things whose failure has been logged.
	failing sync.Map
}

func (s *Service) keepWaking() {
	w := &waker{Service: s, places: make(chan struct{}, dueAtOnce)}
	ticker := time.NewTicker(dueInterval)
	defer ticker.Stop()
	for unreadable := false; s.ctx.Err() == nil; {
		due, err := s.app.system.Due(s.ctx)
		if err != nil && !unreadable && s.ctx.Err() == nil {
			s.options.Logger.Error("journal_unreadable", "why", err.Error())
		}
		unreadable = err != nil
		if w.takeUpAll(due) {
			continue
		}
		select {
		case <-ticker.C:
		case <-s.dueNow:
		case <-s.ctx.Done():
		}
	}
}

// takeUpAll reports whether any run went on, in which case more may be due already.
func (w *waker) takeUpAll(due []store.Due) bool {
	var progress atomic.Bool
	var pending sync.WaitGroup
	for _, one := range due {
		if w.load.enter("", 0) != nil {
			break
		}
		w.places <- struct{}{}
		pending.Add(1)
		release := sync.OnceFunc(func() {
			<-w.places
			pending.Done()
		})
		// A run that is slow to rebuild must not keep the others waiting.
		slow := time.AfterFunc(dueInterval, release)
		go func() {
			defer w.load.leave("")
			defer slow.Stop()
			defer release()
			w.takeUp(one, func(string) {
				progress.Store(true)
				release()
			})
		}()
	}
	pending.Wait()
	return progress.Load()
}

func (w *waker) takeUp(due store.Due, started func(runID string)) {
	driving := unwatched()
	driving.Started = started
	results, err := w.app.system.Wake(w.ctx, []store.Due{due}, driving)
	log, done, failed := w.options.Logger, "run_woken", "run_not_woken"
	subject := []any{"run_id", due.Run}
	if due.Event != "" {
		done, failed, subject = "event_started", "event_not_started", []any{"event_id", due.Event}
	}
	if err == nil {
		w.failing.Delete(due)
	} else if _, told := w.failing.LoadOrStore(due, true); !told && w.ctx.Err() == nil {
		log.Warn(failed, append(subject, "why", err.Error())...)
	}
	for _, run := range results {
		log.Info(done, "run_id", run.RunID, "status", run.Status)
	}
}
