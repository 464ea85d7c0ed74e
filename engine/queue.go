package engine

import (
	"cmp"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
)

// rateLaneWidth bounds the calls of a card that has a rate limit but no concurrency.
const rateLaneWidth = 256

// taskQueue orders a run's tasks. The tasks of a throttled card wait in a lane of their own,
// so that a long for_each neither holds a goroutine for each item nor keeps other branches waiting.
type taskQueue struct {
	due   []*task
	lanes map[*dag.Skill]*lane
	// lookUps is the lane of the previewed writes that have a quota, which go one at a time.
	lookUps *lane
	// admits only wait for a turn, so they do not count against limit.
	admits []*task
	active int
	limit  int
}

type lane struct {
	free    int
	waiting []*task
}

func (q *taskQueue) add(t *task) {
	t.lane = q.laneOf(t)
	if t.lane != nil {
		if t.lane.free == 0 {
			t.lane.waiting = append(t.lane.waiting, t)
			return
		}
		t.lane.free--
	}
	q.push(t)
}

// laneOf returns nil for a task that waits in no lane.
func (q *taskQueue) laneOf(t *task) *lane {
	callee := t.callee
	if t.op == dag.LookUpKeys && t.node.InPreview() && len(t.foreseenQuotas()) > 0 {
		if q.lookUps == nil {
			q.lookUps = &lane{free: 1}
		}
		return q.lookUps
	}
	if t.op != dag.Attempt && t.op != dag.Admit || callee.Throttle == (skill.Throttle{}) {
		return nil
	}
	if q.lanes[callee] == nil {
		width := cmp.Or(callee.RunConcurrency, callee.Concurrency, rateLaneWidth)
		if t.op == dag.Admit {
			// Workflows ask for their slots one at a time, so that they get them in order.
			width = 1
		}
		if q.lanes == nil {
			q.lanes = map[*dag.Skill]*lane{}
		}
		q.lanes[callee] = &lane{free: width}
	}
	return q.lanes[callee]
}

func (q *taskQueue) push(t *task) {
	if t.op == dag.Admit {
		q.admits = append(q.admits, t)
	} else {
		q.due = append(q.due, t)
	}
}

func (q *taskQueue) available() bool {
	return len(q.admits) > 0 || len(q.due) > 0 && q.active < q.limit
}

// isWriteNext reports whether the task that take would return is an attempt at a write.
func (q *taskQueue) isWriteNext() bool {
	return len(q.admits) == 0 && q.available() && q.due[0].op == dag.Attempt && q.due[0].callee.HandlerWrites()
}

// take returns the next task that may start, or nil.
func (q *taskQueue) take() *task {
	for q.available() {
		var t *task
		if len(q.admits) > 0 {
			t = shift(&q.admits)
		} else {
			t = shift(&q.due)
			q.active++
		}
		if !t.cancelled {
			return t
		}
		q.done(t)
	}
	return nil
}

// done gives back the task's place, unless it has done so already.
func (q *taskQueue) done(t *task) {
	if t.hasLeftQueue {
		return
	}
	t.hasLeftQueue = true
	if t.op != dag.Admit {
		q.active--
	}
	switch {
	case t.lane == nil:
	case len(t.lane.waiting) > 0:
		q.push(shift(&t.lane.waiting))
	default:
		t.lane.free++
	}
}

// shift takes the first task, and reuses the slice once it is empty.
func shift(tasks *[]*task) *task {
	first := (*tasks)[0]
	(*tasks)[0] = nil
	if len(*tasks) == 1 {
		*tasks = (*tasks)[:0]
	} else {
		*tasks = (*tasks)[1:]
	}
	return first
}
