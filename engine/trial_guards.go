package engine

import (
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// A write that has a stand-in makes no attempt, so it takes its once_per keys and quotas here. That happens under the run's
// lock, since the call ends at once, and nothing else waits for a scratch store.

// guardStandIn returns the refusal of a write that has a stand-in, or nil.
func (t *Trial) guardStandIn(s *state) error {
	if !s.node.Skill().Writes {
		return nil
	}
	if s.node.Deps != nil || !guardsReadDependencies(s.node.Skill()) {
		// A guard is passed over if it needs what the test has no other reason to give, such as a claim of the caller's.
		_ = s.workOutKey()
		_ = s.workOutQuota()
	}
	refusal, isDecided := t.refusals[s.claimant()]
	if !isDecided {
		refusal = s.takeGuards()
		if t.refusals == nil {
			t.refusals = map[string]error{}
		}
		t.refusals[s.claimant()] = refusal
	}
	return refusal
}

func (s *state) takeGuards() error {
	r := s.run
	for _, n := range coveredBy(s.node, hasOncePer) {
		if call := r.state(n); call.keyStatus == keyWanted {
			if err := call.claim(call.onceKey); err != nil {
				return err
			}
		}
	}
	for _, n := range coveredBy(s.node, hasQuota) {
		if call := r.state(n); call.quota != nil && !n.Worked() {
			if err := call.takeQuota(call.quota, call.quotaMessage); err != nil {
				return err
			}
		}
	}
	return nil
}

// freeGuards gives back what a call took if it has ended having written nothing. The next stand-in may want it at once.
func (s *state) freeGuards() {
	r := s.run
	if s.node.Worked() || s.node.InDoubt() {
		return
	}
	// If one of these fails, a later write is refused, and the test says so.
	if s.keyStatus != keyNotReached {
		_ = r.Store.Release(r.handlersContext, s.scoped(s.onceKey), s.claimant())
	}
	if s.quota != nil {
		_ = r.Store.ReturnQuota(r.handlersContext, *s.quota)
	}
}

// runsDependenciesForGuards reports whether a call with a stand-in runs its dependencies, because its guards read them.
func (t *Trial) runsDependenciesForGuards(callee *dag.Skill) bool {
	if !guardsReadDependencies(callee) {
		return false
	}
	lacksStandIn := func(step *dag.Step) bool { return step.Callee != nil && !t.HasStandIn(step) }
	return t.ChecksWrites || !slices.ContainsFunc(callee.Deps.Steps, lacksStandIn)
}

func guardsReadDependencies(callee *dag.Skill) bool {
	var templates []*skill.Template
	if once := callee.OncePer; once != nil {
		templates = append(templates, once.Key)
	}
	if quota := callee.Quota; quota != nil {
		templates = append(templates, quota.Amount, quota.Max, quota.Per)
	}
	readsStep := func(ref expr.Ref) bool { return ref.Root == "steps" || ref.Root == "outcomes" }
	return callee.Deps != nil && slices.ContainsFunc(templates, func(t *skill.Template) bool {
		return slices.ContainsFunc(t.Refs(), readsStep)
	})
}
