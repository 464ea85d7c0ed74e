package engine

import (
	"slices"

	"skillrun/internal/core/dag"
)

// Of the calls in one run that have the same once_per key, the first in the plan gets it, however long each takes to become
// ready. The task of a later call is kept out of the queue until the earlier ones have ended, and until the earlier items
// of its batches have shown which keys they want. This only delays tasks, so a replay does not depend on it.

// keyOrder holds back the tasks that would take a once_per key out of turn.
type keyOrder struct {
	// rivals are the calls that want each key and have not ended, in the order of the plan.
	rivals map[contest][]*state
	// known counts the leading items of a batch that no call of a skill need wait for.
	known map[batchCalls]*knownItems
	// arrived are the tasks to look at when the machine has settled, and behind those that wait, by the node that is in their way.
	arrived []*task
	behind  map[*dag.Node][]*task
	// pass numbers the times that arrived has been looked at.
	pass int
}

// contest is a key as the real run or one of its previews sees it.
type contest struct {
	preview    *changes
	skill, key string
}

type batchCalls struct {
	items *dag.Frame
	skill string
}

// knownItems has a count that was last brought up to date in that pass.
type knownItems struct{ count, pass int }

// enterContest notes the once_per key of a call that has passed its checks.
func (s *state) enterContest(key string) {
	s.leaveContest()
	s.onceKey, s.keyStatus = key, keyWanted
	order, name := &s.run.keyOrder, s.contest()
	if order.rivals == nil {
		order.rivals = map[contest][]*state{}
	}
	place, _ := slices.BinarySearchFunc(order.rivals[name], s, comparePlaces)
	order.rivals[name] = slices.Insert(order.rivals[name], place, s)
}

func (s *state) leaveContest() {
	if s.keyStatus != keyWanted {
		return
	}
	s.keyStatus = keySettled
	rivals, name := s.run.keyOrder.rivals, s.contest()
	if place, found := slices.BinarySearchFunc(rivals[name], s, comparePlaces); found {
		rivals[name] = slices.Delete(rivals[name], place, place+1)
	}
}

func (s *state) contest() contest {
	name := contest{skill: s.node.Skill().OncePer.History, key: s.onceKey}
	if s.node.InPreview() {
		name.preview = s.ahead().changes
	}
	return name
}

func comparePlaces(a, b *state) int { return slices.Compare(a.node.Place(), b.node.Place()) }

// queue adds a task to the run's queue, once it is its turn.
func (r *run) queue(t *task) {
	if len(t.keyedCalls()) > 0 {
		r.keyOrder.arrived = append(r.keyOrder.arrived, t)
	} else {
		r.tasks.add(t)
	}
}

// keyedCalls returns the calls whose once_per keys the task would take, or stand in line for.
func (t *task) keyedCalls() []*dag.Node {
	if !t.callee.Writes || t.callee.Binding.Plans || t.intent != nil || t.inDoubt || t.precedesApproval() {
		return nil
	}
	return slices.DeleteFunc(coveredBy(t.node, hasOncePer), (*dag.Node).Worked)
}

// moved has the tasks looked at again that wait for a node, or for one above it.
func (o *keyOrder) moved(n *dag.Node) {
	for ; n != nil && len(o.behind) > 0; n = n.Parent() {
		o.arrived = append(o.arrived, o.behind[n]...)
		delete(o.behind, n)
	}
}

// queueInKeyOrder queues the tasks whose turn has come.
func (r *run) queueInKeyOrder() {
	order := &r.keyOrder
	for len(order.arrived) > 0 {
		tasks := order.arrived
		order.arrived = nil
		order.pass++
		for _, t := range tasks {
			if t.cancelled {
				continue
			}
			ahead, isRival := t.nodeAhead()
			if isRival && !t.isBehindRival {
				order.moved(t.node)
			}
			t.isBehindRival = isRival
			if ahead == nil {
				r.tasks.add(t)
				continue
			}
			if order.behind == nil {
				order.behind = map[*dag.Node][]*task{}
			}
			order.behind[ahead] = append(order.behind[ahead], t)
		}
	}
}

// nodeAhead returns what the task must wait for, or nil: an earlier call with the same key, or an item that may yet make one.
func (t *task) nodeAhead() (ahead *dag.Node, isRival bool) {
	r := t.run
	for _, call := range t.keyedCalls() {
		if rival := r.state(call).earlierRival(); rival != nil {
			return rival, true
		}
		for n := call; n != nil && n.InPreview() == call.InPreview(); n = n.Parent() {
			if n.Item <= 0 {
				continue
			}
			if known := r.itemsWithKnownKeys(n.Frame, call.Skill().ID); known < n.Item {
				return &n.Frame.Nodes[known], false
			}
		}
	}
	return nil, false
}

// earlierRival returns the last call before this one that wants its key. It passes over those that could not end while this
// one waits: a call that it is part of, and one that stands at a gate, whose question is asked only when all else is at rest.
func (s *state) earlierRival() *dag.Node {
	if s.keyStatus != keyWanted {
		return nil
	}
	rivals := s.run.keyOrder.rivals[s.contest()]
	place, _ := slices.BinarySearchFunc(rivals, s, comparePlaces)
	for _, rival := range slices.Backward(rivals[:place]) {
		if rival.node.Worked() {
			// The key is taken for good, so there is nothing to wait for.
			return nil
		}
		if !s.node.IsUnder(rival.node) && !rival.node.Held() {
			return rival.node
		}
	}
	return nil
}

// itemsWithKnownKeys counts the leading items of a batch that will show no further key for a skill, or that are not waited for.
func (r *run) itemsWithKnownKeys(items *dag.Frame, skillID string) int {
	order, name := &r.keyOrder, batchCalls{items, skillID}
	known := order.known[name]
	if known == nil {
		if order.known == nil {
			order.known = map[batchCalls]*knownItems{}
		}
		known = &knownItems{}
		order.known[name] = known
	}
	for known.pass != order.pass && known.count < len(items.Nodes) {
		if item := &items.Nodes[known.count]; r.mayYetShowKey(item, skillID) && !r.isStalled(item) {
			break
		}
		known.count++
	}
	known.pass = order.pass
	return known.count
}

// mayYetShowKey reports whether a call of a skill, at or below a node, may still come to its once_per key.
func (r *run) mayYetShowKey(n *dag.Node, skillID string) bool {
	callee := n.Skill()
	switch {
	case n.Status.Ended() || !n.Step.MayCall(skillID):
		return false
	case callee != nil && callee.ID == skillID:
		return r.state(n).keyStatus == keyNotReached
	case n.Inner == nil || callee != nil && len(callee.Fallbacks) > 0:
		return true
	}
	for i := range n.Inner.Nodes {
		if r.mayYetShowKey(&n.Inner.Nodes[i], skillID) {
			return true
		}
	}
	return false
}

// isStalled reports whether an item waits for a person, an event, a time, a workflow's slot or a rival. That may take days,
// or need the slot of a later item, so later items do not wait to learn its keys.
func (r *run) isStalled(item *dag.Node) (stalled bool) {
	item.Walk(func(n *dag.Node) {
		t := r.state(n).task
		stalled = stalled || n.Status == dag.Waiting || t != nil && (t.op == dag.Admit || t.isBehindRival)
	})
	return stalled
}
