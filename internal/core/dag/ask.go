package dag

import (
	"strconv"

	"skillrun/engine/skill"
)

func (m *Machine) ask(n *Node, question Question) {
	n.question = question
	if n.MustBeAnswered() || !m.stopped(n) {
		n.Status = Waiting
		m.await(Command{Op: Ask, Node: n})
	}
}

// MustBeAnswered reports whether the question is about a write that was sent, which no failure elsewhere may pass.
func (n *Node) MustBeAnswered() bool {
	return n.doubt || n.question == Choice && n.redo == Evaluate && n.stage == Output && n.Skill().HandlerWrites()
}

func (m *Machine) replied(n *Node, verdict Verdict) {
	m.countWait(n)
	switch {
	case !n.question.IsForPerson():
		m.woken(n, verdict)
	case n.question == Outcome:
		m.resolved(n, verdict)
	case n.question == Choice && verdict != Expired && n.redo == Attempt:
		m.await(Command{Op: Attempt, Node: n})
	case n.question == Choice && verdict != Expired:
		m.evaluate(n, n.stage)
	case n.question == Confirmation && n.gate != nil:
		m.confirmed(n.gate, verdict)
	case verdict == Expired || verdict == False:
		n.denied = true
		m.fail(n, denial(verdict))
	case n.question == Confirmation:
		m.begin(n)
	default:
		n.approved = true
		m.recheck(n, (*Node).hasWaitedForStep)
	}
}

// denial is the failure of a node whose question was answered with False, or has Expired.
func denial(verdict Verdict) Failure {
	if verdict == Expired {
		return Failure{Code: skill.ApprovalExpired, Fate: skill.Refused}
	}
	return Failure{Code: skill.Forbidden, Fate: skill.Refused}
}

func (m *Machine) resolved(n *Node, verdict Verdict) {
	if verdict == Happened || verdict == HappenedWithoutOutput {
		n.lacksNeededOutput = verdict == HappenedWithoutOutput && m.reversed && n.outputReader(false) != ""
		m.wrote(n)
		m.evaluate(n, Resolved)
		return
	}
	n.tries, n.doubt = 0, verdict == Again
	m.attempt(n)
}

// recheck runs a call's read dependencies again, since the world may have moved while it waited.
// Its write dependencies stand as they ended, and so do those for which stands holds.
func (m *Machine) recheck(n *Node, stands func(dependency *Node) bool) {
	old := n.Deps
	if old == nil {
		m.recall(n)
		return
	}
	n.rechecks++
	label := "~recheck" + strconv.Itoa(n.rechecks)
	f := &Frame{Role: Dependencies, Owner: n, Block: old.Block, Call: n, label: label, kept: map[*Step]*Node{}}
	for _, step := range old.Block.Steps {
		if step.Writes || stands(old.node(step)) {
			f.kept[step] = old.node(step)
		}
	}
	n.Deps = m.open(f, nil)
}

func (n *Node) hasWaitedForStep() bool { return n.hadWaitStep }

// Denied reports whether a person refused the node's call or plan, or let its question expire.
func (n *Node) Denied() bool { return n.denied }
