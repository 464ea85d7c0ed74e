package engine

import (
	"errors"
	"slices"
	"time"

	"skillrun/internal/core/store"
)

// lookForEvents tells the store of the alarms that have changed, and returns the waits for events that are over. The store
// decides between an event and a deadline, in a transaction that no event can overtake. It lets go of the run's lock meanwhile.
func (r *run) lookForEvents() (due []dueAlarm) {
	if r.log == nil || r.abandoned || r.storing {
		return nil
	}
	all := &r.alarms
	if all.forEvents > 0 && !all.storedByOthers {
		var names []string
		// What cannot be read now is read at the next look.
		r.storeNow(func() { names, _ = r.log.DueWaits(r.handlersContext) })
		for _, name := range names {
			all.unstored[name] = true
		}
	}
	if all.areStored() {
		return nil
	}
	watch, watched := r.takeChanges()
	var events []*store.Event
	var now time.Time
	var err error
	r.storeNow(func() { events, now, err = r.log.Watch(r.handlersContext, watch) })
	all.storeFailed = err != nil
	if errors.Is(err, store.ErrLeaseLost) && !r.closed {
		r.abandon()
	}
	if err != nil || r.closed {
		all.storedByOthers = true
		return nil
	}
	for i, a := range watched {
		if events[i] != nil || a.topic.Name != "" && !a.at.IsZero() && !now.Before(a.at) {
			due = append(due, dueAlarm{a, events[i]})
		}
	}
	return due
}

// storeNow calls the database without the run's lock. No task starts meanwhile. No other such call may be under way.
func (r *run) storeNow(work func()) {
	r.storeWork = append(r.storeWork, work)
	r.doStoreWork()
}

// hasAlarmsToStore reports whether the run must look for events once more before it is left waiting.
func (r *run) hasAlarmsToStore() bool {
	return r.log != nil && !r.abandoned && !r.alarms.areStored() && !r.alarms.storeFailed
}

func (all *alarms) areStored() bool { return len(all.unstored) == 0 && !all.storedByOthers }

// takeChanges returns what the store has yet to be told, and the alarm of each of its Waits.
func (r *run) takeChanges() (watch store.Watch, watched []*alarm) {
	all := &r.alarms
	since := eventsSince(r.origin, r.startingEventAt)
	watch = store.Watch{Environment: r.environment, Reset: all.storedByOthers, Since: since, Taken: all.takenEvents}
	if watch.Reset {
		for name := range all.byName {
			all.unstored[name] = true
		}
	}
	for name := range all.unstored {
		a := all.byName[name]
		if a == nil || a.at.IsZero() && a.topic.Name == "" {
			watch.Over = append(watch.Over, name)
		} else {
			watched = append(watched, a)
		}
	}
	// Of two waits for the same key, the one that began first gets the first event.
	slices.SortFunc(watched, func(a, b *alarm) int { return a.node.ID - b.node.ID })
	for _, a := range watched {
		a.stored = true
		watch.Waits = append(watch.Waits, store.Wait{Name: a.name, Topic: a.topic, Until: a.at})
	}
	clear(all.unstored)
	all.storedByOthers = false
	return watch, watched
}

// eventsSince is the moment before which no event is for a run. startingEventAt is zero unless an event started it.
func eventsSince(started, startingEventAt time.Time) time.Time {
	if startingEventAt.IsZero() {
		return started.Add(-1)
	}
	return startingEventAt
}
