package dag

import "slices"

// A run may reverse a write in a step of its own, as when it voids an invoice that was not paid. The write's undo is then not
// sent: the call that the run has made serves as that undo, and as no other.

// callKey identifies the calls of one skill with the same arguments.
type callKey struct {
	skill     string
	arguments uint64
}

// NeedsDigest reports whether the machine needs the digest of the node's input.
func (n *Node) NeedsDigest() bool { return n.MayMerge() || n.Step.Writes && !n.InPreview() }

// noteMade keeps a call that has ended, if it could serve as an undo. A write that happened counts even if its step then failed.
func (m *Machine) noteMade(n *Node) {
	wasMade := n.madeAs > 0 || n.worked && n.Status == Succeeded
	if !wasMade || n.Skill() == nil || n.InPreview() || n.Within(Undo) {
		return
	}
	if m.made == nil {
		m.made = map[callKey][]*Node{}
	}
	key := callKey{n.Skill().ID, n.arguments}
	m.made[key] = append(m.made[key], n)
}

// EarlierCall returns the call that can serve as the undo n, given the digest of its input; or nil, as for any other node.
// That call began after the write, and still stands.
func (m *Machine) EarlierCall(n *Node, arguments uint64) *Node {
	if n.Frame.Role != Undo {
		return nil
	}
	calls := m.made[callKey{n.Skill().ID, arguments}]
	at := slices.IndexFunc(calls, func(call *Node) bool { return call.writesBefore >= n.Parent().madeAs && call.isFree() })
	if at < 0 {
		return nil
	}
	return calls[at]
}

// isFree reports whether the call's work stands whole, and no part of it serves as an undo already.
func (n *Node) isFree() bool {
	for above := n.Parent(); above != nil; above = above.Parent() {
		if above.isTakenByUndo() {
			return false
		}
	}
	return !n.hasWorkTakenByUndo()
}

// isTakenByUndo reports whether the node's undo has begun, or the node serves as another's.
func (n *Node) isTakenByUndo() bool {
	return n.servesAsUndo || n.frames != nil && n.frames.Role == Undo
}

// hasWorkTakenByUndo is isTakenByUndo for the node and all below it, apart from dependencies.
func (n *Node) hasWorkTakenByUndo() bool {
	for f := n.frames; f != nil; f = f.previous {
		for i := 0; f.Role != Dependencies && i < len(f.Nodes); i++ {
			if f.Nodes[i].hasWorkTakenByUndo() {
				return true
			}
		}
	}
	return n.isTakenByUndo()
}

// skipUndo ends an undo whose call the run has made already.
func (m *Machine) skipUndo(n *Node) {
	n.Same = m.EarlierCall(n, n.arguments)
	n.Same.servesAsUndo = true
	m.end(n, Skipped)
}

// ReversedByStep reports whether a write was undone by a call that the run had made already, so that nothing was sent.
func (n *Node) ReversedByStep() bool {
	for ; n != nil; n = n.Parent() {
		if n.undone {
			return n.frames.Nodes[0].Status == Skipped
		}
	}
	return false
}

// isPartOfUndo reports whether the node, or one above it, is an undo or serves as one.
func (n *Node) isPartOfUndo() bool {
	for ; n != nil; n = n.Parent() {
		if n.servesAsUndo || n.Frame.Role == Undo {
			return true
		}
	}
	return false
}
