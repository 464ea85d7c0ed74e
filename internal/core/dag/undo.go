package dag

import (
	"slices"

	"skillrun/engine/skill"
)

// UndoLabel is the part that an undo adds to the path of its write.
const UndoLabel = "~undo"

func (n *Node) markWrote() {
	for worked := true; n != nil; n, worked = n.Parent(), n.Frame.Role != Dependencies {
		n.Wrote, n.worked = true, n.worked || worked
	}
}

// wrote notes a write that has happened with every node above it that may have to undo it.
func (m *Machine) wrote(n *Node) {
	n.doubt = false
	n.markWrote()
	if n.Within(Undo) {
		return
	}
	m.writesMade++
	n.madeAs = m.writesMade
	for above := n; above != nil; above = above.Parent() {
		if above.Frame == m.top || above != n && above.undoesOnFailure() {
			above.written = append(above.written, n)
		}
	}
}

func (n *Node) undoesOnFailure() bool {
	if s := n.Skill(); s != nil {
		return s.Body != nil && s.Body.UndoOnFailure
	}
	return n.Step.Group != nil && n.Step.Group.UndoOnFailure
}

// conclude ends a node that did not succeed, after undoing its writes if it should.
func (m *Machine) conclude(n *Node, status Status) {
	isRoot := n.Frame == m.top
	undoes := n.undoesOnFailure() && n.Inner != nil || isRoot && m.reversed
	if !undoes || len(n.written) == 0 {
		m.end(n, status)
		return
	}
	n.Status = Running
	n.undoing, n.ending, n.toUndo = true, status, len(n.written)
	m.undoNext(n)
}

// undoNext reverses the latest write under n that still stands and can be reversed, or else ends n.
func (m *Machine) undoNext(n *Node) {
	for n.toUndo > 0 && m.undoFailed == nil {
		write := n.written[n.toUndo-1]
		if write.awaitsUndo() && m.interrupted {
			n.ending = Cancelled
			break
		}
		n.toUndo--
		if write.awaitsUndo() {
			block := write.Skill().undo
			f := &Frame{Role: Undo, Owner: write, Block: block, outer: write.Steps(), Call: write, label: UndoLabel, undoer: n}
			m.undos = append(m.undos, m.open(f, block.Shares))
			return
		}
	}
	n.undoing = false
	m.end(n, n.ending)
}

// awaitsUndo reports whether a write still stands and can be reversed.
func (n *Node) awaitsUndo() bool { return n.Skill().undo != nil && !n.Undone() && !n.isPartOfUndo() }

func (m *Machine) undoEnded(f *Frame, complete bool) {
	switch {
	case complete:
		f.Owner.undone = true
	case f.failed == nil:
		f.undoer.ending = Cancelled
	case m.undoFailed == nil:
		m.undoFailed = f.failed
		m.halt(m.top)
	}
	m.undoNext(f.undoer)
}

// reverse undoes the run's writes, whether or not it has ended.
func (m *Machine) reverse() {
	root := m.Root()
	m.reversed = true
	if !root.Status.Ended() {
		m.halt(m.top)
		return
	}
	m.top.left++
	m.conclude(root, Cancelled)
}

// Undoing reports whether any undo has begun, or the whole run was asked to be undone.
func (m *Machine) Undoing() bool { return m.reversed || len(m.undos) > 0 }

// CanUndo reports whether undoing the run would reverse any write, or go on with an undo that was asked for before.
func (m *Machine) CanUndo() bool {
	return m.reversed || slices.ContainsFunc(m.Root().written, (*Node).awaitsUndo)
}

// UndoFailure returns where an undo failed, or nil.
func (m *Machine) UndoFailure() *Node { return m.undoFailed }

// WritesNotUndone returns the writes that happened, or may have, and were not undone.
func (m *Machine) WritesNotUndone() []*Node {
	return slices.DeleteFunc(m.Root().Writes(), (*Node).Undone)
}

// WritesUndone returns the others.
func (m *Machine) WritesUndone() []*Node {
	return slices.DeleteFunc(m.Root().Writes(), func(n *Node) bool { return !n.Undone() })
}

// Writes returns the writes at or below the node that happened, or may have. It leaves out those that are part of an undo.
func (n *Node) Writes() (writes []*Node) {
	n.Walk(func(n *Node) {
		if n.isWrite() {
			writes = append(writes, n)
		}
	})
	return writes
}

func (n *Node) isWrite() bool {
	s := n.Skill()
	return s != nil && s.HandlerWrites() && n.worked && n.standIn == nil && !n.isPartOfUndo()
}

// WhollyUndone reports whether the node has written, and it or else each of its Writes has been reversed.
func (n *Node) WhollyUndone() bool {
	return n.worked && (n.Undone() || !n.hasWrite(false) && n.hasWrite(true))
}

// hasWrite reports whether one of Writes is undone, or else stands. It stops at the first, so it is quick during a long undo.
func (n *Node) hasWrite(undone bool) bool {
	if n.isWrite() && n.Undone() == undone {
		return true
	}
	for f := n.frames; f != nil; f = f.previous {
		for i := range f.Nodes {
			if f.Nodes[i].hasWrite(undone) {
				return true
			}
		}
	}
	return false
}

// HasUndo reports whether a write's card has an undo, or a finished workflow that it is part of has.
func (n *Node) HasUndo() bool {
	for above := n; above != nil; above = above.Parent() {
		if s := above.Skill(); s != nil && s.undo != nil && (above == n || above.Status == Succeeded) {
			return true
		}
	}
	return false
}

// Stuck returns the calls that failed, and the deadlines that passed, on the way to the run's end.
// A resume may try them afresh. A write that broke is among them only if a person vouches that it did not happen.
func (m *Machine) Stuck(vouched func(*Node) bool) (calls, deadlines []*Node) {
	m.Root().Walk(func(n *Node) {
		if n.Status != Failed && n.Status != Cancelled || m.Undoing() && !n.Within(Undo) || n.handled() {
			return
		}
		if n.TimedOut() {
			deadlines = append(deadlines, n)
		}
		s := n.Skill()
		if s != nil && n.tries > 0 && (!n.worked || s.Binding.Plans || n.failure.Fate == skill.Broke && vouched(n)) {
			calls = append(calls, n)
		}
	})
	return calls, deadlines
}

// handled reports whether the run went on past the node's failure, so that later steps have built on it.
func (n *Node) handled() bool {
	for ; n != nil; n = n.Parent() {
		if n.Status == Succeeded || n.Status == Failed && n.Tolerated() || n.Frame.Role == Round && n.Parent().LastRound() != n {
			return true
		}
		if n.Frame.Role == Undo {
			break
		}
	}
	return false
}
