package dag

import (
	"strconv"

	"skillrun/engine/skill"
)

// slotKey identifies the calls of one run that are one and the same.
// The digest of the real input backs up the checker's proof.
type slotKey struct {
	scope  *Frame
	share  *Share
	items  string
	digest uint64
	fresh  bool
	// latestWait keeps a read that comes after a wait from taking the result of one that came before.
	latestWait int
}

// MayMerge reports whether another step may make the same call for this one.
func (n *Node) MayMerge() bool {
	// Each write of a plan must reach the question, and what a confirmed write reads must be read after it.
	isApart := n.InPreview() && n.isGatedWrite() || n.Frame.rereads && !n.InPreview() && !n.Step.Writes
	return n.share != nil && n.share.Users > 1 && !isApart
}

// join makes the call, or waits for the same call made elsewhere.
func (m *Machine) join(n *Node, digest uint64) {
	if !n.MayMerge() {
		m.call(n)
		return
	}
	s := n.Skill()
	key := slotKey{scope: n.Frame.scope, share: n.share, digest: digest, fresh: n.Fresh && s.degradable && !s.Writes}
	if !s.Writes {
		key.latestWait = n.latestWait
	}
	for above := n; above != key.scope.Owner; above = above.Parent() {
		if above.Item >= 0 {
			key.items += strconv.Itoa(above.Item) + "."
		}
	}
	n.slot = key
	m.takeSlot(n)
}

func (m *Machine) takeSlot(n *Node) {
	if m.stopped(n) {
		return
	}
	n.Same = m.slots[n.slot]
	switch {
	case n.Same == nil:
		if m.slots == nil {
			m.slots = map[slotKey]*Node{}
		}
		m.slots[n.slot] = n
		m.call(n)
	case n.Same.Status.Ended():
		m.follow(n)
	default:
		n.Same.followers = append(n.Same.followers, n)
	}
}

// release passes an ended call's result to those that wait for it. If it was cancelled, one of them takes over.
func (m *Machine) release(n *Node) {
	if m.slots[n.slot] != n {
		return
	}
	if n.Status == Cancelled && !n.Wrote {
		delete(m.slots, n.slot)
	}
	for _, follower := range n.followers {
		if !follower.Status.Ended() {
			m.takeSlot(follower)
		}
	}
	n.followers = nil
}

func (m *Machine) follow(n *Node) {
	n.latestWait = max(n.latestWait, n.Same.latestWait)
	n.waited, n.hadWaitStep = n.Same.waited, n.Same.hadWaitStep
	switch n.Same.Status {
	case Succeeded:
		m.evaluate(n, Copy)
	case Failed:
		m.inherit(n, n.Same.Cause)
	default:
		// Starting over would repeat the writes that it made before it was cancelled.
		m.fail(n, Failure{Code: skill.Cancelled})
	}
}
