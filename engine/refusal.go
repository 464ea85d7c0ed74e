package engine

import (
	"cmp"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// The once_per and the quota of a workflow are taken by its first write, so their refusal arises at a step inside the card.
// This file makes such refusals, and traces them back to the call that has the guard.

// errRefused is the refusal of one of the call's guards. message is the card's own, or "" for the standard words.
func (s *state) errRefused(reason skill.Reason, message string, standard *wording.Text) *skill.Error {
	failure := skill.Errorf(skill.CheckFailed, "%s", cmp.Or(message, standard.In(wording.English)))
	if message == "" && standard.Key != "" {
		failure.Wording = standard
	}
	failure.Reason, failure.Guard = reason, skill.Guard{Skill: s.node.Skill().ID, UsedMessage: message != ""}
	return failure
}

// blamed returns the call whose guard gave the failure at cause, or else cause.
func (r *run) blamed(cause *dag.Node) *dag.Node {
	guarded := r.errorAt(cause).Guard.Skill
	for n := cause; n != nil && guarded != ""; n = n.Parent() {
		if callee := n.Skill(); callee != nil && callee.ID == guarded {
			return n
		}
	}
	return cause
}

// wasRefusedFromAbove reports whether the call failed only because a guard of a workflow around it refused that workflow.
func (s *state) wasRefusedFromAbove() bool {
	n := s.node
	if n.Status != dag.Failed {
		return false
	}
	guarded := s.run.blamed(n.Cause)
	for above := n.Parent(); above != nil; above = above.Parent() {
		if above == guarded {
			return true
		}
	}
	return false
}

// refuser returns the skill whose guard's message words the step's failure, or nil.
func (s *state) refuser() *dag.Skill {
	if s.err == nil || !s.err.Guard.UsedMessage {
		return nil
	}
	return s.run.blamed(s.node).Skill()
}
