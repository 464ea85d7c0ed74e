package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// This file decides what a call adds to the figures. The journal's usage, the observer's metrics and a canary's record
// all get it from count, so they agree.

// Denied is the Status of the Span of a call or a run that a person refused. It has no Code, since it is no error.
const Denied = "denied"

type calledSkillKey struct{}

// CalledSkill returns the skill whose handler was given ctx, or a context made from it. Otherwise it returns nil.
func CalledSkill(ctx context.Context) *dag.Skill {
	called, _ := ctx.Value(calledSkillKey{}).(*dag.Skill)
	return called
}

// isCall reports whether the node is a call of a skill that got as far as having its arguments.
func (s *state) isCall() bool {
	n := s.node
	return s.isShown() && n.Skill() != nil && n.Same == nil && s.input != nil && (!n.InPreview() || !n.Step.Writes)
}

func wasDenied(n *dag.Node) bool { return n.Status == dag.Failed && n.Cause.Denied() }

// wasRefused reports whether a person said no. A question that expired stops a call in the same way, but that is a failure.
func (r *run) wasRefused(n *dag.Node) bool {
	return wasDenied(n) && r.errorAt(n.Cause).Code != skill.ApprovalExpired
}

// countEnd counts a call that has ended.
func (s *state) countEnd(step *skill.StepResult) {
	span := s.callSpan(step.Status)
	switch {
	case s.run.wasRefused(s.node):
		span.Status, span.Uncounted = Denied, true
	case step.Error != nil:
		span.Code = step.Error.Code
	case s.node.Status == dag.Cancelled:
		span.Code = skill.Cancelled
	}
	if s.counted || s.wasRefusedFromAbove() {
		span.Uncounted = true
	}
	s.count(span, s.ended)
}

// countDoubt counts a write in doubt, and each call that it is part of, as a call that did not succeed. It cannot wait for
// their end, which may never come. However the doubt is settled, they are not counted again. The write is logged
// once for each time that it is sent and left in doubt.
func (s *state) countDoubt() {
	r := s.run
	if r.abandoned || r.past != nil && r.past.resuming && s.mayRepeat() {
		// An idempotent write that a crash cut off is about to be sent again, which is only a retry.
		return
	}
	calls := s.markCounted()
	if calls != nil {
		r.record(record{Kind: counted}, s.node)
	}
	if calls != nil || s.node.Attempts > s.attemptsAtDoubt {
		s.logDoubt()
	}
	s.attemptsAtDoubt = s.node.Attempts
	for _, call := range calls {
		span := call.callSpan(string(dag.Waiting))
		span.Code = skill.OutcomeUnknown
		call.count(span, r.now)
	}
}

// markCounted marks a write in doubt and the calls that it is part of, and returns those that were not marked before.
func (s *state) markCounted() (calls []*state) {
	for n := s.node; n != nil; n = n.Parent() {
		call := s.run.state(n)
		if call.isCall() && !call.counted {
			call.counted = true
			calls = append(calls, call)
		}
		if n.Frame.Role == dag.Undo {
			// The calls above an undo have ended already.
			break
		}
	}
	return calls
}

func (s *state) callSpan(status string) Span {
	callee := s.node.Skill()
	return Span{Kind: CallSpan, Name: callee.ID, Version: callee.VersionText, Status: status, Cached: s.cached, Attempts: s.attempts}
}

func (s *state) count(span Span, until time.Duration) {
	r := s.run
	span.Waited = s.waited(until)
	if r.log != nil && !span.Uncounted {
		r.log.Count(store.Call{
			Skill: span.Name, Version: span.Version, At: r.origin.Add(until), Duration: until - s.started - span.Waited,
			Failed: span.Code != "", BadInput: s.hadBadInput(), Cached: span.Cached,
		})
		s.judgeCanary()
	}
	if r.Observer != nil {
		s.observeCall(span, until)
	}
}

// hadBadInput reports whether a call failed for its caller's arguments. When a service refuses arguments that the card
// let through, the fault is the card's, and so is bad input that the card gave to one of its own steps.
func (s *state) hadBadInput() bool {
	n := s.node
	if n.Status != dag.Failed || s.run.errorAt(n.Cause).Code != skill.InvalidInput {
		return false
	}
	last := s.run.state(n.Cause).last
	if last == nil {
		return n.Cause == n
	}
	return last.Unsent || !n.Cause.Skill().Binding.Remote
}

// wait is a stretch of a run's time that was spent waiting for a person: for an answer, or to have the run resumed.
type wait struct{ from, to time.Duration }

// beginWait notes a question at or below the node, and endWait that one has gone.
func (s *state) beginWait() {
	if s.asksUnder == 0 {
		s.waits = append(s.waits, wait{s.run.now, skill.Forever})
	}
	s.asksUnder++
}

func (s *state) endWait() {
	s.asksUnder--
	if s.asksUnder == 0 {
		s.waits[len(s.waits)-1].to = s.run.now
	}
}

// waited returns how much of the time from a call's start to until was spent waiting for a person.
func (s *state) waited(until time.Duration) (total time.Duration) {
	waits := slices.Clone(s.waits)
	if s.run.past != nil {
		waits = append(waits, s.run.past.stops...)
	}
	slices.SortFunc(waits, func(a, b wait) int { return cmp.Compare(a.from, b.from) })
	covered := s.started
	for _, w := range waits {
		from, to := max(w.from, covered), min(w.to, until)
		if to > from {
			total, covered = total+to-from, to
		}
	}
	return total
}

// stopsIn returns the times when no process drove a run. The last of them has yet to end.
func stopsIn(records []record) (stops []wait) {
	var latest time.Duration
	for _, rec := range records {
		at := duration(rec.AtMS)
		if rec.Kind == resumed && at > latest {
			stops = append(stops, wait{latest, at})
		}
		latest = max(latest, at)
	}
	return append(stops, wait{latest, skill.Forever})
}
