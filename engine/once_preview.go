package engine

import (
	"context"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// A preview takes no once_per key, but refuses the writes that a key would refuse. What other runs hold is looked up by a
// task and journalled, and what the preview's own writes would take is kept in memory.

// foreseeKey notes the once_per key of a previewed write, if it is sure that the write is made, and with what key.
func (s *state) foreseeKey() error {
	r, ahead, once := s.run, s.ahead(), s.node.Skill().OncePer
	if once == nil || !r.afterFormat1 {
		return nil
	}
	mayHaveExpired := ahead.changes.waited && once.Within != skill.Forever
	if ahead.conditional || mayHaveExpired || s.cardOutlook().certaintyOf(once.Key).level != certain {
		s.keyStatus = keySettled
		return nil
	}
	return s.workOutKey()
}

// foreseenKeys returns the calls whose keys a previewed write would take.
func (s *state) foreseenKeys() (calls []*state) {
	if !s.node.Skill().HandlerWrites() || s.ahead().conditional {
		return nil
	}
	for _, n := range coveredBy(s.node, hasOncePer) {
		if call := s.run.state(n); n.InPreview() && call.keyStatus == keyWanted {
			calls = append(calls, call)
		}
	}
	return calls
}

// lookUpForeseenKeys returns the refusal of a previewed write whose key is taken or that would go over a quota, or nil.
// It is called without the run's lock.
func (t *task) lookUpForeseenKeys(ctx context.Context) *storedError {
	r := t.run
	r.mu.Lock()
	calls, quotas := t.foreseenKeys(), t.foreseenQuotas()
	r.mu.Unlock()
	for _, call := range calls {
		holder, err := r.Store.Holder(ctx, call.scoped(call.onceKey), call.claimant())
		if err != nil {
			failure := skill.Errorf(skill.Unavailable, "the once_per key of %s could not be looked up: %v", call.node.Skill().ID, err)
			return maskedError(failure.With(skill.Refused), r.config.Masker)
		}
		if holder != "" {
			return maskedError(call.errKeyTaken(ctx, call.onceKey, holder), r.config.Masker)
		}
	}
	return maskedError(t.lookUpQuotas(ctx, quotas), r.config.Masker)
}

// foreseenKeysLookedUp refuses a previewed write if another run or an earlier write has one of its keys, or else if it does not
// fit a quota. Otherwise it gives it the keys and the amounts.
func (s *state) foreseenKeysLookedUp(refusal *storedError) dag.Event {
	if refusal != nil && refusal.Reason != skill.QuotaReason {
		return s.failed(dag.Ready, refusal.failure())
	}
	calls, taken := s.foreseenKeys(), s.ahead().changes.keys
	for _, call := range calls {
		if holder := taken[call.contest()]; holder != nil && holder != call.node {
			return s.failed(dag.Ready, call.errComesSecond(holder))
		}
	}
	if refusal != nil {
		return s.failed(dag.Ready, refusal.failure())
	}
	s.countForeseenQuotas()
	for _, call := range calls {
		taken[call.contest()] = call.node
	}
	s.ahead().changes.add(s)
	return dag.Event{Node: s.node}
}

// planRepeatsItself names no card and no key, so that a model can be told it even of a write inside a card.
const planRepeatsItself = "the plan repeats itself: another of its calls makes this same write, which is allowed only once. " +
	"That is a mistake in the plan, and not a refusal of the request; make the call only once"

// errComesSecond refuses a previewed call whose key an earlier one would take. The card's message is not used, since it tells of a
// write that has been made.
func (s *state) errComesSecond(first *dag.Node) *skill.Error {
	if step := stepOfPlan(s.node); s.run.modelPlanned(step) && step != stepOfPlan(first) {
		return s.errRefused(skill.OncePerReason, "", wording.Verbatim(planRepeatsItself))
	}
	why := wording.New(wording.ComesFirst, s.run.withRow(first.RealPath(), first))
	refusal := s.errRefused(skill.OncePerReason, "", s.onlyOnce(s.onceKey, why))
	earlier := s.run.state(first).keyedInput()
	refusal = s.noteDifference(refusal, s.run.id+" "+first.Path(), earlier)
	if refusal.InputDiffers {
		s.run.record(record{Kind: claimed, Claim: earlier}, first)
	}
	return refusal
}

// stepOfPlan returns the nearest node, at or above n, that a plan has and not a card.
func stepOfPlan(n *dag.Node) *dag.Node {
	for n.Frame.Call != nil {
		n = n.Frame.Call
	}
	return n
}
