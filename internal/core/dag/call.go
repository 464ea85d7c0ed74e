package dag

import (
	"strconv"
	"time"

	"skillrun/engine/skill"
)

// MaxRetryAfter is the longest that a service can keep a call waiting, unless the card's max_delay is longer.
const MaxRetryAfter = 5 * time.Minute

// call goes on with a call whose input is ready and which no other call makes for it.
func (m *Machine) call(n *Node) {
	switch deps := n.Skill().Deps; {
	case m.stopped(n):
	case deps == nil:
		m.prepared(n)
	case n.share == nil:
		n.Deps = m.open(&Frame{Role: Dependencies, Owner: n, Block: deps, Call: n}, nil)
	default:
		n.Deps = m.open(&Frame{Role: Dependencies, Owner: n, Block: deps, Call: n}, n.share.Inner)
	}
}

// given ends a call as if it had been made, so that a write among them can be undone.
func (m *Machine) given(n *Node) {
	if s := n.Skill(); s.HandlerWrites() {
		m.wrote(n)
	} else if s.Writes {
		n.markWrote()
	}
	m.end(n, Succeeded)
}

func (m *Machine) prepared(n *Node) {
	switch s := n.Skill(); {
	case m.stopped(n):
	case len(s.checks[Ready]) > 0 || s.Approval != nil || s.OncePer != nil || s.Quota != nil || n.InPreview() || n.NeedsConfirmation():
		m.evaluate(n, Ready)
	default:
		m.recall(n)
	}
}

func (m *Machine) readied(n *Node, e *Event) {
	if e.Verdict != Approve || n.approved && n.seen == e.Digest {
		m.recall(n)
		return
	}
	n.approved, n.seen = false, e.Digest
	if !e.HasKeys {
		m.ask(n, Approval)
	} else if !m.stopped(n) {
		m.await(Command{Op: LookUpKeys, Node: n})
	}
}

// keysLookedUp goes on with a write that is previewed or needs approval. A refusal counts as a try, so that a resume looks again.
func (m *Machine) keysLookedUp(n *Node, e *Event) {
	switch {
	case e.Verdict == Fail:
		n.tries++
		m.fail(n, e.Failure)
	case m.stopped(n):
	case n.InPreview():
		m.simulate(n)
	default:
		m.ask(n, Approval)
	}
}

func (m *Machine) recall(n *Node) {
	switch s := n.Skill(); {
	case m.stopped(n):
	case s.Cache > 0 && !s.Writes && !n.Fresh:
		m.await(Command{Op: Recall, Node: n, Delay: s.Cache})
	default:
		m.work(n)
	}
}

func (m *Machine) recalled(n *Node, hit bool) {
	switch fallback, _ := n.StandIn(); {
	case hit:
		m.end(n, Succeeded)
	case fallback != nil:
		m.nextFallback(n, n)
	case !m.stopped(n):
		m.work(n)
	}
}

func (m *Machine) work(n *Node) {
	n.writesBefore = m.writesMade
	switch s := n.Skill(); {
	case s.Writes && n.InPreview():
		m.previewWork(n)
	case s.Body == nil:
		m.attempt(n)
	case s.Throttle != skill.Throttle{} || n.LocksReads() && !m.format1:
		m.await(Command{Op: Admit, Node: n})
	default:
		m.enter(n)
	}
}

func (m *Machine) enter(n *Node) {
	s := n.Skill()
	if m.stopped(n) {
		return
	}
	if s.Timeout > 0 {
		m.commands = append(m.commands, Command{Op: Deadline, Node: n, Delay: s.Timeout})
	}
	n.Inner = m.open(&Frame{Role: Workflow, Owner: n, Block: s.Body, outer: n.Deps, Call: n}, s.Body.Shares)
}

func (m *Machine) attempt(n *Node) {
	if n.InDoubt() && m.interrupted {
		m.ask(n, Outcome)
	} else if n.InDoubt() || !m.stopped(n) {
		n.Attempts++
		m.await(Command{Op: Attempt, Node: n})
	}
}

// judge decides what follows from a handler's answer, or from a workflow's result.
func (m *Machine) judge(n *Node, e *Event) {
	s, failure := n.Skill(), e.Failure
	if s.HandlerWrites() {
		switch {
		case e.Verdict == Done || failure.Fate == skill.Happened:
			m.wrote(n)
		case failure.Fate == skill.Unknown:
			n.doubt = true
		case failure.Fate == skill.Broke:
			n.markWrote()
		}
	}
	switch {
	case e.Verdict == Done:
		m.end(n, Succeeded)
	case e.Verdict == Planned:
		m.round(n, e)
	case e.Verdict == Abandoned:
		m.replace(n, n.LastRound().Cause)
	case e.Verdict == Again:
		n.tries = 0
		m.poll(n, failure.RetryAfter)
	case failure.Code == skill.Cancelled && failure.Fate == skill.Refused && failure.Retryable:
		// An attempt that was withdrawn does not count, and is made when the run resumes.
		m.attempt(n)
	case failure.Uncounted:
		m.attempt(n)
	default:
		n.failure = failure
		m.retry(n, failure)
	}
}

func (m *Machine) retry(n *Node, failure Failure) {
	s := n.Skill()
	n.tries++
	safe := !s.HandlerWrites() || failure.Fate != skill.Happened && (s.Idempotent > 0 || failure.Fate == skill.Refused && !n.doubt)
	switch {
	case safe && s.Body == nil && failure.Retryable && n.tries < s.Retry.Attempts && failure.RetryAfter <= max(MaxRetryAfter, s.Retry.MaxDelay):
		delay := s.Retry.Delay
		for range min(n.tries-1, 62) {
			delay = min(2*delay, s.Retry.MaxDelay)
		}
		m.sleep(n, max(min(delay, s.Retry.MaxDelay), failure.RetryAfter))
	case n.doubt:
		m.ask(n, Outcome)
	default:
		m.replace(n, n)
	}
}

func (m *Machine) sleep(n *Node, delay time.Duration) {
	if n.InDoubt() && m.interrupted {
		m.ask(n, Outcome)
	} else if n.InDoubt() || !m.stopped(n) {
		m.await(Command{Op: Sleep, Node: n, Delay: delay})
	}
}

// replace starts on the fallbacks of a call whose work failed at cause, if they may stand in.
// A failed dependency, check on the input or approval never gets here, so no fallback passes a guard.
func (m *Machine) replace(n, cause *Node) {
	s := n.Skill()
	if len(s.Fallbacks) == 0 || !cause.failure.Replaceable || n.Fresh && !s.Writes || n.worked {
		m.inherit(n, cause)
		return
	}
	n.replacing = cause
	m.nextFallback(n, cause)
}

// nextFallback goes on after the work, or a fallback, failed at cause.
func (m *Machine) nextFallback(n, cause *Node) {
	s := n.Skill()
	if n.worked {
		m.inherit(n, cause)
		return
	}
	for n.fallback < len(s.Fallbacks) && !n.Frame.halted {
		fallback, block := s.Fallbacks[n.fallback], s.fallbacks[n.fallback]
		n.fallback++
		switch {
		case block != nil:
			label := "~fallback" + strconv.Itoa(n.fallback)
			n.standIn = m.open(&Frame{Role: Fallback, Owner: n, Block: block, outer: n.Deps, Call: n, label: label}, block.Shares)
		case s.Writes:
			continue
		case fallback.Value != nil:
			m.evaluate(n, StandIn)
		default:
			m.await(Command{Op: Recall, Node: n, Delay: fallback.Stale})
		}
		return
	}
	if n.fallback < len(s.Fallbacks) {
		m.conclude(n, Cancelled)
		return
	}
	m.inherit(n, n.replacing)
}

// round runs a plan that an agent made.
func (m *Machine) round(n *Node, e *Event) {
	if m.stopped(n) {
		return
	}
	n.tries = 0
	n.rounds++
	n.Inner = m.open(&Frame{Role: Round, Owner: n, Block: e.Graph.top, label: RoundLabel(n.rounds)}, nil)
	if e.Confirm {
		m.guard(&n.Inner.Nodes[0], e.Graph, e.Unattended)
	}
}

// RoundLabel is the part that a round, counted from 1, adds to the paths of its steps.
func RoundLabel(round int) string {
	if round == 1 {
		return ""
	}
	return "~round" + strconv.Itoa(round)
}

// roundEnded shows the agent what came of its plan, unless a person refused any of it.
func (m *Machine) roundEnded(n, plan *Node) {
	if plan.Status == Failed && plan.Cause.denied {
		m.inherit(n, plan.Cause)
		return
	}
	if plan.simulated && plan.Status == Succeeded {
		// What the agent would do next depends on writes that were not made.
		m.end(n, Succeeded)
		return
	}
	m.attempt(n)
}
