package engine

import (
	"math/big"
	"slices"

	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// A preview takes nothing from a quota. When it ends, it adds up its writes in order against what the journal holds then.
// That decides nothing of its course, so a replay does not depend on it.

// foreseeQuota notes what a previewed write would take from its card's quota, if that is known.
func (s *state) foreseeQuota() (err error) {
	quota := s.node.Skill().Quota
	if quota == nil || !s.run.Preview || s.cardOutlook().certaintyOf(quota.Amount, quota.Max, quota.Per).level == unknown {
		return nil
	}
	use, err := s.quotaUse()
	s.ahead().quota = use
	if use != nil && s.run.Store != nil {
		s.readQuotaLater(*use)
	}
	return err
}

// quotaReading is how much of a quota the journal has counted. used is nil if that could not be read.
type quotaReading struct {
	used *big.Rat
	// advice goes with a refusal.
	advice string
}

// readQuotaLater reads a quota's total once, outside the run's lock and before the run ends.
func (s *state) readQuotaLater(use store.QuotaUse) {
	r, name := s.run, quotaName{use.Skill, use.Per}
	if r.quotaReadings[name] != nil {
		return
	}
	if r.quotaReadings == nil {
		r.quotaReadings = map[quotaName]*quotaReading{}
	}
	reading := &quotaReading{}
	r.quotaReadings[name] = reading
	r.storeLater(func() {
		used, err := r.Store.QuotaUsed(r.handlersContext, use)
		if err == nil {
			reading.used, reading.advice = used, s.adviceOnQuota(use)
		}
	})
}

// quotaForecast holds the totals of the quotas that a preview has met, with its own writes so far.
type quotaForecast struct {
	run  *run
	used map[quotaName]*big.Rat
}

type quotaName struct{ skill, per string }

// warning counts a write and those inside its card. It returns why a quota would or might refuse it, or "".
func (f *quotaForecast) warning(write *dag.Node) (warning string) {
	r := f.run
	if r.Store == nil {
		return ""
	}
	// A workflow pays only with its first write, so its use is pending until one of those has fitted.
	var pending []*store.QuotaUse
	for _, call := range slices.Concat([]*dag.Node{write}, write.InnerWrites()) {
		use := r.state(call).ahead().quota
		if use == nil && call.Skill().Quota != nil {
			warning = "a quota may refuse this: what it takes depends on an earlier write"
		}
		if use != nil {
			used := f.usedOf(use)
			if used == nil {
				return "a quota may refuse this: the journal could not be read"
			}
			left := new(big.Rat).Sub(use.Max, used)
			if left.Sign() < 0 {
				left.SetInt64(0)
			}
			switch isOver := left.Cmp(use.Amount) < 0; {
			case isOver && call == write:
				advice := r.quotaReadings[quotaName{use.Skill, use.Per}].advice
				return "this would be refused: " + r.state(call).errOverQuota(use, left, "", advice).Message
			case isOver:
				return "this would be refused: a write inside " + write.Skill().ID + " would go over its quota"
			}
			pending = append(pending, use)
		}
		if call.Skill().Body == nil {
			for _, paid := range pending {
				used := f.used[quotaName{paid.Skill, paid.Per}]
				used.Add(used, paid.Amount)
			}
			pending = nil
		}
	}
	return warning
}

// usedOf returns the total that a use counts against, or nil if it is not known.
func (f *quotaForecast) usedOf(use *store.QuotaUse) *big.Rat {
	name := quotaName{use.Skill, use.Per}
	if reading := f.run.quotaReadings[name]; f.used[name] == nil && reading.used != nil {
		f.used[name] = new(big.Rat).Set(reading.used)
	}
	return f.used[name]
}
