package dag

import (
	"slices"

	"skillrun/engine/skill"
)

// findCheckedSteps returns the dependencies whose reads decide whether a call may go on: those that the conditions of its
// failing checks and of its approval read, directly or through steps that are not calls, and those that refuse by themselves.
func (s *Skill) findCheckedSteps() (checked []*Step) {
	if s.Deps == nil {
		return nil
	}
	var mentioned []mention
	for _, check := range s.checks[Ready] {
		if check.Verdict == skill.Fail {
			mentioned = append(mentioned, mentionsIn(check.If)...)
		}
	}
	if s.Approval != nil {
		mentioned = append(mentioned, mentionsIn(s.Approval.If)...)
	}
	isRead := map[*Step]bool{}
	for _, m := range mentioned {
		isRead[s.Deps.Find(m.id)] = true
	}
	for _, step := range slices.Backward(s.Deps.Steps) {
		if isRead[step] && step.Callee == nil {
			for _, source := range step.sources {
				isRead[source] = true
			}
		}
		if step.hasCall(func(callee *Skill) bool { return !callee.Writes && (isRead[step] || callee.refusesOnData()) }) {
			checked = append(checked, step)
		}
	}
	return checked
}

// hasCall reports whether the step, or one in its group, calls a skill that fits.
func (s *Step) hasCall(fits func(*Skill) bool) bool {
	found := s.Callee != nil && fits(s.Callee)
	s.Group.Walk(func(inner *Step) { found = found || inner.Callee != nil && fits(inner.Callee) })
	return found
}

// refusesOnData reports whether a read has a rule about its output or its own dependencies. Checks on `response` do not
// count, since they mostly translate a service's errors, and a domain's defaults put them on every card.
func (s *Skill) refusesOnData() bool {
	isRule := func(check *skill.Check) bool { return check.Verdict == skill.Fail && check.Reads("output") }
	return len(s.checked) > 0 || slices.ContainsFunc(s.checks[Output], isRule)
}

// LocksReads reports whether the call's work must hold the lock of its CheckedReads. A write that has been sent, or may have
// been, is past its checks.
func (n *Node) LocksReads() bool {
	s := n.Skill()
	return len(s.checked) > 0 && (s.HandlerWrites() || s.Body.writes()) && !n.worked && !n.doubt
}

// CheckedReads returns the calls of reads on which the node's checks have just passed.
func (n *Node) CheckedReads() []*Node { return n.appendCheckedReads(nil) }

func (n *Node) appendCheckedReads(reads []*Node) []*Node {
	for i := 0; n.Deps != nil && i < len(n.Skill().checked); i++ {
		reads = n.Deps.Nodes[n.Skill().checked[i].Index].appendReads(reads)
	}
	return reads
}

func (n *Node) appendReads(reads []*Node) []*Node {
	switch {
	case n.Status != Succeeded && n.Status != Failed:
	case n.Skill() == nil:
		for i := 0; n.Inner != nil && i < len(n.Inner.Nodes); i++ {
			reads = n.Inner.Nodes[i].appendReads(reads)
		}
	case n.Step.Writes:
	case n.Same != nil:
		return n.Same.appendReads(reads)
	default:
		return n.appendCheckedReads(append(reads, n))
	}
	return reads
}

// lockAnswered goes on with a call whose Attempt or Admit was not made, for want of the lock or of current reads.
func (m *Machine) lockAnswered(n *Node, op Op, verdict Verdict) {
	if op == Attempt {
		n.Attempts--
	}
	switch {
	case m.stopped(n):
	case verdict == Stale:
		m.recheck(n, (*Node).standsWhenStale)
	default:
		// No fallback may pass the checks. It counts as a try, so that a resume makes the call afresh.
		n.tries++
		m.fail(n, Failure{Code: skill.Unavailable, Fate: skill.Refused})
	}
}

// standsWhenStale reports whether a dependency is kept when the others are read again. One that asked for approval would
// ask again, and the others would be stale again by the time of the answer.
func (n *Node) standsWhenStale() bool {
	stands := n.hadWaitStep
	n.Walk(func(below *Node) {
		stands = stands || below.approved || below.Same != nil && below.Same.standsWhenStale()
	})
	return stands
}
