package engine

import (
	"math/big"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/expr"
)

func hasQuota(callee *dag.Skill) bool { return callee.Quota != nil }

// workOutQuota evaluates what the call will take from its card's quota.
func (s *state) workOutQuota() error {
	use, err := s.quotaUse()
	if err == nil {
		s.quota = use
	}
	if use != nil {
		s.quotaMessage = s.refusalMessage(s.node.Skill().Quota.Message)
	}
	return err
}

// quotaUse returns nil if the card has no quota.
func (s *state) quotaUse() (use *store.QuotaUse, err error) {
	callee := s.node.Skill()
	quota := callee.Quota
	if quota == nil {
		return nil, nil
	}
	use = &store.QuotaUse{
		Environment: s.run.environment, Skill: quota.History, Owner: s.claimant(), Amount: big.NewRat(1, 1), Within: quota.Within,
		By: writerOf(callee.Card, skill.QuotaReason, s.run.today),
	}
	if quota.Period != "" {
		// A run may have a time zone of its own, but all runs must agree on when a total starts again.
		zone := s.run.today.Config.Location
		use.Until = func(now time.Time) time.Time { return quota.Period.End(now.In(zone)) }
	}
	use.Max, err = s.quantity("max", quota.Max)
	if err == nil && quota.Amount != nil {
		use.Amount, err = s.quantity("amount", quota.Amount)
	}
	if err == nil && quota.Per != nil {
		use.Per, err = quota.Per.Text(cardEnv{s})
	}
	if err != nil {
		return nil, err
	}
	return use, nil
}

func (s *state) quantity(key string, template *expr.Template) (*big.Rat, error) {
	v, err := template.Eval(cardEnv{s})
	if err != nil {
		return nil, err
	}
	if expr.IsAbsent(v) {
		v = nil
	}
	exact := skill.Quantity(v)
	if exact == nil {
		return nil, skill.Errorf(
			skill.InvalidInput,
			"the %s of the quota of %s must be a number of zero or more, with at most 40 digits, and is %s",
			key,
			s.node.Skill().ID,
			value.Brief(v, 60),
		)
	}
	return exact, nil
}

// takeQuotas takes from the quota of the write, and of each skill that it is part of. It is called without the run's lock.
func (t *task) takeQuotas() error {
	r := t.run
	for _, n := range coveredBy(t.node, hasQuota) {
		r.mu.Lock()
		// A workflow pays once, with its first write.
		s := r.state(n)
		use, message, hasPaid := s.quota, s.quotaMessage, n.Worked()
		r.mu.Unlock()
		if hasPaid {
			continue
		}
		if err := s.takeQuota(use, message); err != nil {
			return err
		}
	}
	return nil
}

func (s *state) takeQuota(use *store.QuotaUse, message string) error {
	r, callee := s.run, s.node.Skill()
	if r.Store == nil {
		return skill.Errorf(skill.Forbidden, "%s has a quota, but %v", callee.ID, errNoJournal)
	}
	left, err := r.Store.TakeQuota(r.handlersContext, *use)
	if err != nil {
		return err
	}
	if left != nil {
		return s.errOverQuota(use, left, message, s.adviceOnQuota(*use))
	}
	return nil
}

// adviceOnQuota is adviceOnRefusal for a use that does not fit.
func (s *state) adviceOnQuota(use store.QuotaUse) string {
	r := s.run
	return s.adviceOnRefusal(r.handlersContext, use.By, use.Skill, func(history string) bool {
		used, err := r.Store.QuotaUsed(r.handlersContext, store.QuotaUse{Environment: use.Environment, Skill: history, Per: use.Per})
		return err == nil && used != nil && used.Sign() > 0
	})
}

// errOverQuota returns the refusal. Any advice becomes a warning of the run.
func (s *state) errOverQuota(use *store.QuotaUse, left *big.Rat, message, advice string) *skill.Error {
	r := s.run
	r.historyAdvice.add(advice)
	detail := ""
	// What is left tells of other callers' writes, which only the owner may know of.
	if r.Caller.Name == skill.Local {
		detail = ": it needs " + decimalText(use.Amount) + ", and " + decimalText(left) + " of " + decimalText(use.Max) + " is left"
	}
	cure := "try again when earlier calls no longer count"
	switch {
	case neverFits(use):
		cure = "do not try again"
	case use.Until != nil:
		now := time.Now()
		if r.Trial != nil {
			now = r.Trial.Present()
		}
		cure = "try again from " + use.Until(now).Format(time.RFC3339)
	}
	return s.errRefused(skill.QuotaReason, message, wording.Verbatim(s.node.Skill().ID+" would go over its quota"+detail+"; "+cure))
}

// neverFits reports whether no passing of time makes room for a use that a quota has refused.
func neverFits(use *store.QuotaUse) bool {
	return use.Within == skill.Forever || use.Amount.Cmp(use.Max) > 0
}

func decimalText(number *big.Rat) string {
	places, _ := number.FloatPrec()
	return number.FloatString(places)
}

// returnQuota gives back what a call took if it ended having written nothing, and the run is still this process's.
func (s *state) returnQuota() {
	r, use := s.run, s.quota
	if use == nil || s.node.Worked() || r.log == nil {
		return
	}
	r.storeLater(func() {
		if r.log.Flush(r.handlersContext) == nil {
			// If this fails the amount stays taken, which errs on the safe side.
			_ = r.Store.ReturnQuota(r.handlersContext, *use)
		}
	})
}
