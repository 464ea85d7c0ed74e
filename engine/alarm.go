package engine

import (
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// An alarm is a reason to move a run on that comes from neither a handler nor a person: the end of a wait, an approval's
// escalation or expiry, or a workflow's timeout. Its moment is among the run's records, so no restart moves it. While a
// process drives the run, a timer rings it. Before the run is left waiting, the store is told, so that a server wakes it.
type alarm struct {
	// name is unique within the run.
	name string
	node *dag.Node
	// at is zero while no time rings the alarm. topic is set if an event does.
	at    time.Time
	topic store.Topic
	timer *time.Timer
	// isTimeout says that it is a workflow's timeout. left is what remains of that while a person is asked.
	isTimeout bool
	left      time.Duration
	// journalled says that a record holds its moment, and stored that the store has been told of it.
	journalled, stored bool
}

// alarms are those of one run.
type alarms struct {
	byName map[string]*alarm
	// unstored names the alarms that have been set, changed or cleared since the store was told. With storedByOthers, the store
	// may also hold alarms from an earlier process.
	unstored       map[string]bool
	storedByOthers bool
	// storeFailed says that the last try at telling it failed, and takingDue that takeDue is under way.
	storeFailed, takingDue bool
	// staying says that the process has nothing to do but wait for the next one.
	staying bool
	// forEvents counts the alarms that have a topic.
	forEvents int
	// takenEvents are the ids of the events that have ended a wait of this run.
	takenEvents map[string]bool
}

// present is the time that the run last read. In a card's test only waits move it, so a deadline is the same on a slow machine.
func (r *run) present() time.Time {
	if t := r.Trial; t != nil && !t.Live && !t.Resumable {
		return r.settings.Now.Truncate(time.Millisecond).Add(time.Duration(t.skipped.Load()))
	}
	return r.settings.Now.Round(0).Add(r.now)
}

// after returns the moment at which a length of time that starts now is over, as it is journalled and shown.
func (r *run) after(length time.Duration) time.Time {
	return r.present().Add(length).Add(time.Millisecond - 1).Truncate(time.Millisecond).In(r.settings.Location)
}

func (r *run) addAlarm(a *alarm) {
	if r.alarms.byName == nil {
		r.alarms.byName, r.alarms.unstored = map[string]*alarm{}, map[string]bool{}
	}
	r.alarms.byName[a.name] = a
	r.alarms.storedByOthers = r.alarms.storedByOthers || r.replaying
	if a.topic.Name != "" {
		r.alarms.forEvents++
	}
}

// setAlarm moves an alarm to a moment, or to none.
func (r *run) setAlarm(a *alarm, at time.Time) {
	a.stop()
	a.at = at
	if r.replaying {
		return
	}
	r.alarms.unstored[a.name] = true
	if at.IsZero() {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(at.Sub(r.present()), func() {
		r.intervene(func() {
			switch {
			case a.timer != timer || r.paused || r.alarms.takingDue:
				// What falls due now is taken afterwards, in its order.
			case a.topic.Name != "" && r.log != nil:
				r.alarms.unstored[a.name] = true
				r.takeEvents()
			default:
				r.ring(dueAlarm{alarm: a})
			}
		})
	})
	a.timer = timer
}

func (a *alarm) stop() {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
}

// clearAlarm takes nil too.
func (r *run) clearAlarm(a *alarm) {
	if a == nil || r.alarms.byName[a.name] != a {
		return
	}
	a.stop()
	delete(r.alarms.byName, a.name)
	if a.topic.Name != "" {
		r.alarms.forEvents--
	}
	if a.stored {
		r.alarms.unstored[a.name] = true
	} else {
		// An earlier alarm of this name may still be in the store.
		r.alarms.storedByOthers = r.alarms.storedByOthers || !a.isTimeout
		delete(r.alarms.unstored, a.name)
	}
}

// dueAlarm is an alarm that is to be rung, by an event or else by its time.
type dueAlarm struct {
	*alarm
	event *store.Event
}

func (d dueAlarm) moment() time.Time {
	if d.event != nil {
		return d.event.Received
	}
	return d.at
}

// ring acts on alarms in the order in which they fell due, which matters if nothing has driven the run for a while.
func (r *run) ring(due ...dueAlarm) {
	slices.SortFunc(due, func(a, b dueAlarm) int {
		if order := a.moment().Compare(b.moment()); order != 0 {
			return order
		}
		// Of a wait and the workflow around it, the wait is first.
		return b.node.ID - a.node.ID
	})
	for _, d := range due {
		// Once a run is interrupted its course is not replayed, so nothing may be decided on it.
		if r.interrupted || r.alarms.byName[d.name] != d.alarm || d.event == nil && d.at.IsZero() {
			continue
		}
		r.answers++
		if d.isTimeout {
			r.record(record{Kind: timedOut}, d.node)
			r.apply(r.state(d.node).expire())
		} else {
			r.state(d.node).ringWait(d.event)
		}
	}
}

// takeDue rings every alarm that is due, tells the store of the others, and reports whether the run has moved on.
// It lets go of the run's lock meanwhile.
func (r *run) takeDue() bool {
	if r.alarms.byName == nil {
		return false
	}
	before := r.answers
	r.alarms.takingDue = true
	due := r.lookForEvents()
	r.alarms.takingDue = false
	r.tick()
	for _, a := range r.alarms.byName {
		if (a.topic.Name == "" || r.log == nil) && !a.at.IsZero() && !a.at.After(r.present()) {
			due = append(due, dueAlarm{alarm: a})
		}
	}
	r.ring(due...)
	return r.answers > before || r.finished || r.isBusy() || r.hasWork()
}

// takeEvents is takeDue for waits for events alone. It costs nothing in a run that has none.
func (r *run) takeEvents() {
	if r.alarms.forEvents > 0 && !r.paused {
		r.ring(r.lookForEvents()...)
	}
}

// nextAlarm returns the earliest moment for which a process might stay with the run, or zero. It does not stay for a person.
func (r *run) nextAlarm() (next time.Time) {
	for _, a := range r.alarms.byName {
		isQuestion := !a.isTimeout && a.node.Question().IsForPerson()
		if !a.at.IsZero() && (!isQuestion || r.Trial != nil) && (next.IsZero() || a.at.Before(next)) {
			next = a.at
		}
	}
	return next
}

// stay waits with the run for its next alarm, if that is near, and reports whether it did. run_timeout stands still meanwhile.
// A run with no journal cannot be woken, so it stays however long that takes.
func (r *run) stay() bool {
	next := r.nextAlarm()
	if next.IsZero() || r.interrupted || r.log != nil && (r.LeavesWaits || next.Sub(r.present()) >= dag.LongWait) {
		return false
	}
	deadline, began := r.deadline, r.now
	r.deadline = skill.Forever
	if r.Trial != nil {
		r.passTime(next.Sub(r.present()))
	} else {
		r.alarms.staying = true
		r.changed.Broadcast()
		for before := r.answers; r.answers == before && !r.interrupted; {
			r.changed.Wait()
		}
		r.alarms.staying = false
	}
	r.tick()
	r.deadline = deadline
	r.exemptFromTimeout(r.now - began)
	return true
}

// exemptFromTimeout keeps time that was spent waiting from counting towards run_timeout.
func (r *run) exemptFromTimeout(waited time.Duration) {
	if r.deadline != skill.Forever {
		r.deadline += waited
	}
}
