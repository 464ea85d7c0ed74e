package dag

import (
	"slices"
	"time"

	"skillrun/engine/skill"
)

// A node waits for a person, an event or a time in one way: the machine issues Ask, and the driver answers now or in
// another process. This file has what is particular to events and times, and what follows from the end of any wait.

// LongWait is the shortest wait for which a run leaves its process.
const LongWait = time.Minute

// IsForPerson reports whether only a person can answer the question.
func (q Question) IsForPerson() bool { return q != EventWait && q != TimeWait }

// wait begins the wait of a step whose expressions have been worked out.
func (m *Machine) wait(n *Node) {
	if n.Step.Wait.Event != nil {
		m.ask(n, EventWait)
	} else {
		m.ask(n, TimeWait)
	}
}

// poll has the handler asked again after a delay.
func (m *Machine) poll(n *Node, delay time.Duration) {
	if m.IsLongPoll(n, delay) {
		m.ask(n, TimeWait)
	} else {
		m.sleep(n, delay)
	}
}

// IsLongPoll reports whether the node would wait that long for its next poll, rather than sleep.
func (m *Machine) IsLongPoll(n *Node, delay time.Duration) bool {
	return delay >= LongWait && !m.format1 && !n.InDoubt() && !n.Within(Undo)
}

// woken goes on with a node whose event or time has come, or whose wait has expired.
func (m *Machine) woken(n *Node, verdict Verdict) {
	isStep := n.Step.Wait != nil
	for above := n; above != nil; above = above.Parent() {
		above.waited, above.hadWaitStep = true, above.hadWaitStep || isStep
	}
	switch {
	case !isStep:
		m.attempt(n)
	case verdict == Done:
		m.end(n, Succeeded)
	default:
		n.timedOut = true
		m.fail(n, Failure{Code: skill.Timeout})
	}
}

// MissedItsEvent reports whether the node is a wait step whose deadline passed.
func (n *Node) MissedItsEvent() bool { return n.Step.Wait != nil && n.failure.Code == skill.Timeout }

// WaitsEnded counts the waits that have ended, those for people included.
func (m *Machine) WaitsEnded() int { return m.waitsEnded }

// LatestWait returns the number, counted from 1, of the latest wait that the node comes after or has had; or 0. Waits on other
// branches do not count, so it is the same whichever branch is quicker.
func (n *Node) LatestWait() int { return n.latestWait }

func (m *Machine) countWait(n *Node) {
	if !m.format1 || !n.question.IsForPerson() {
		m.waitsEnded++
		n.latestWait = m.waitsEnded
	}
}

// inheritWaits sets latestWait on a node that starts.
func (m *Machine) inheritWaits(n *Node) {
	if m.waitsEnded == 0 {
		return
	}
	f := n.Frame
	if f.Owner != nil {
		n.latestWait = f.Owner.latestWait
	}
	if f.undoer != nil {
		n.latestWait = max(n.latestWait, f.undoer.latestWait)
	}
	for earlier := range n.Predecessors {
		n.latestWait = max(n.latestWait, earlier.latestWait)
	}
}

// passOnWaits gives the owner of a frame that has closed the latest wait in it.
func (m *Machine) passOnWaits(f *Frame) {
	for i := 0; m.waitsEnded > 0 && i < len(f.Nodes); i++ {
		f.Owner.latestWait = max(f.Owner.latestWait, f.Nodes[i].latestWait)
	}
}

// dependenciesEnded goes on with a call. If it writes and one of its dependencies waited, the other reads are stale.
func (m *Machine) dependenciesEnded(n *Node) {
	hasWaited := func(dependency *Node) bool { return dependency.waited }
	isStale := func(step *Step) bool { return !step.Writes && !n.Deps.node(step).waited }
	justWaited := false
	for i := range n.Deps.Nodes {
		justWaited = justWaited || n.Deps.Nodes[i].waited
	}
	if justWaited && n.Skill().Writes && slices.ContainsFunc(n.Deps.Block.Steps, isStale) {
		m.recheck(n, hasWaited)
	} else {
		m.prepared(n)
	}
}
