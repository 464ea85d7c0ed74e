package dag

import "strings"

// A preview runs steps as usual, except that no write is made: a write runs its read dependencies and its checks, and
// then ends as simulated. The driver answers Unknown for whatever needs the result of such a write.
//
// A whole run can be a preview. So can a copy of a plan that waits at its gate, in which each node has the real one as
// its original, and takes that one's result if it has ended.

const previewLabel = "~preview"

// InPreview reports whether the node is part of a preview.
func (n *Node) InPreview() bool { return n.Frame.previewed }

// AfterWrite reports whether a node of a preview would have waited for a write, had that been made.
func (n *Node) AfterWrite() bool { return n.afterWrite }

// Simulated reports whether a write has been simulated in or under the node.
func (n *Node) Simulated() bool { return n.simulated }

// Original returns the real node that a node of a preview stands for, or nil if the run has no such node yet.
func (n *Node) Original() *Node { return n.original }

// RealPath is the Path that the node has when its plan is really run.
func (n *Node) RealPath() string {
	if !n.InPreview() {
		return n.Path()
	}
	path := ""
	for part := range strings.SplitSeq(n.Path(), "/") {
		if !strings.HasPrefix(part, previewLabel) {
			path = JoinPath(path, part)
		}
	}
	return path
}

// findOriginal returns the real node at the place of the frame's node i, or nil.
func (f *Frame) findOriginal(i int) *Node {
	if f.Role == Preview {
		return f.Owner
	}
	if f.Owner == nil || f.Owner.original == nil {
		return nil
	}
	switch owner := f.Owner.original; {
	case f.Role == Dependencies && owner.Deps != nil:
		// Other dependencies are read again, since the question must show how things stand now.
		if dependency := owner.Deps.node(f.Block.Steps[i]); dependency.Step.Writes || dependency.hadWaitStep {
			return dependency
		}
	case (f.Role == Group || f.Role == Items) && owner.Inner != nil && len(owner.Inner.Nodes) == len(f.Nodes):
		return &owner.Inner.Nodes[i]
	}
	return nil
}

// startPreviewed prepares a node of a preview, and reports whether it needs no running since its original has ended.
func (m *Machine) startPreviewed(n *Node) (copied bool) {
	n.afterWrite = n.Frame.afterWrite
	for earlier := range n.Predecessors {
		n.afterWrite = n.afterWrite || earlier.afterWrite || earlier.simulated
	}

	original := n.original
	if original == nil || !original.Status.Ended() {
		return false
	}
	n.Same, n.Cause, n.Inner = original, original.Cause, original.Inner
	if original.Status == Succeeded {
		m.evaluate(n, Copy)
	} else {
		m.end(n, original.Status)
	}
	return true
}

// previewWork goes on with a write of a preview whose checks have passed. The steps of a workflow have checks of their
// own, and an agent at the top of a run may read before it plans a write. Any other write ends here.
func (m *Machine) previewWork(n *Node) {
	switch s := n.Skill(); {
	case s.Body != nil:
		m.enter(n)
	case s.Binding.Plans && n.Frame == m.top:
		m.attempt(n)
	default:
		m.simulate(n)
	}
}

// simulate ends a write or a wait of a preview. Either one may change what the steps after it would find.
func (m *Machine) simulate(n *Node) {
	for above := n; above != nil && above.InPreview(); above = above.Parent() {
		above.simulated = true
	}
	m.end(n, Succeeded)
}

// PreviewedWrites returns the calls of writes that a preview met in a plan, in an order in which they could be made.
// The node is a plan that is being asked about, or else the root of a run that is a preview.
func (n *Node) PreviewedWrites() []*Node {
	switch {
	case n.gate != nil:
		return n.gate.preview.appendWrites(nil)
	case n.LastRound() != nil && n.LastRound().Status != Succeeded:
		return nil
	case n.LastRound() != nil:
		return n.Inner.appendWrites(nil)
	}
	return n.Frame.appendWrites(nil)
}

// InnerWrites returns the writes that a preview met inside the card that the node calls, at any depth.
func (n *Node) InnerWrites() (writes []*Node) {
	for _, write := range n.Inner.appendWrites(n.Deps.appendWrites(nil)) {
		writes = append(append(writes, write), write.InnerWrites()...)
	}
	return writes
}

func (f *Frame) appendWrites(writes []*Node) []*Node {
	for i := 0; f != nil && i < len(f.Nodes); i++ {
		switch n := &f.Nodes[i]; {
		case n.Same != nil || !n.Step.Writes:
		case n.Skill() == nil:
			writes = n.Inner.appendWrites(writes)
		case n.Status == Succeeded:
			writes = append(writes, n)
		}
	}
	return writes
}
