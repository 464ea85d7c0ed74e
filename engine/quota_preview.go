package engine

import (
	"context"
	"math/big"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// A run that is a preview takes nothing from a quota, but refuses the writes that would not fit. The task that looks up a write's
// once_per keys decides that too, and its answer is journalled. Those tasks go one at a time, so each counts the writes before it.

// quotaForecast holds the totals of the quotas that a preview has met. Only the current look-up uses it.
type quotaForecast struct {
	// stored is what the journal had counted, and foreseen what the preview's own writes would add.
	stored, foreseen map[quotaName]*big.Rat
}

type quotaName struct{ skill, per string }

func nameOfQuota(use *store.QuotaUse) quotaName { return quotaName{use.Skill, use.Per} }

// foreseeQuota notes what a previewed write would take from its card's quota, if it is sure that the write is made, and with what.
func (s *state) foreseeQuota() (err error) {
	ahead, quota := s.ahead(), s.node.Skill().Quota
	if quota == nil || !s.run.Preview || s.run.Store == nil {
		return nil
	}
	mayHaveRoomByThen := ahead.changes.waited && quota.Within != skill.Forever
	if ahead.conditional || mayHaveRoomByThen || s.cardOutlook().certaintyOf(quota.Templates()...).level != certain {
		return nil
	}
	ahead.quota, err = s.quotaUse()
	s.quotaMessage = s.refusalMessage(quota.Message)
	return err
}

// foreseenQuotas returns the calls from whose quotas a previewed write would take. A workflow pays once, with its first write.
func (s *state) foreseenQuotas() (calls []*state) {
	if !s.node.Skill().HandlerWrites() || s.ahead().conditional {
		return nil
	}
	for _, n := range coveredBy(s.node, hasQuota) {
		if call := s.run.state(n); call.ahead().quota != nil && !call.ahead().isCounted {
			calls = append(calls, call)
		}
	}
	return calls
}

// lookUpQuotas returns the refusal of a previewed write that would not fit, or nil. It is called without the run's lock.
func (t *task) lookUpQuotas(ctx context.Context, calls []*state) *skill.Error {
	forecast := &t.run.quotaForecast
	for _, call := range calls {
		use := call.ahead().quota
		name := nameOfQuota(use)
		if forecast.stored[name] == nil {
			used, err := t.run.Store.QuotaUsed(ctx, *use)
			if err != nil {
				return skill.Errorf(skill.Unavailable, "the quota of %s could not be looked up: %v", call.node.Skill().ID, err).With(skill.Refused)
			}
			addToTotal(&forecast.stored, name, used)
		}
		left := new(big.Rat).Sub(use.Max, forecast.stored[name])
		if foreseen := forecast.foreseen[name]; foreseen != nil {
			left.Sub(left, foreseen)
		}
		if left.Sign() < 0 {
			left.SetInt64(0)
		}
		if left.Cmp(use.Amount) < 0 {
			return call.errOverQuota(use, left, call.quotaMessage, call.adviceOnQuota(*use))
		}
	}
	return nil
}

// countForeseenQuotas adds a previewed write that has fitted to its totals.
func (s *state) countForeseenQuotas() {
	for _, call := range s.foreseenQuotas() {
		ahead := call.ahead()
		ahead.isCounted = true
		addToTotal(&s.run.quotaForecast.foreseen, nameOfQuota(ahead.quota), ahead.quota.Amount)
	}
}

func addToTotal(totals *map[quotaName]*big.Rat, name quotaName, amount *big.Rat) {
	if *totals == nil {
		*totals = map[quotaName]*big.Rat{}
	}
	sum := new(big.Rat).Set(amount)
	if before := (*totals)[name]; before != nil {
		sum.Add(sum, before)
	}
	(*totals)[name] = sum
}

// hasUncountedQuota reports whether a previewed write, or one inside its card, has a quota that the preview could not judge.
func (r *run) hasUncountedQuota(write *dag.Node) bool {
	return r.Store != nil && slices.ContainsFunc(append(write.InnerWrites(), write), func(call *dag.Node) bool {
		return hasQuota(call.Skill()) && !r.state(call).ahead().isCounted && !r.isIdleWorkflow(call)
	})
}
