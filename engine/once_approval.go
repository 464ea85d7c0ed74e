package engine

import (
	"context"
	"errors"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// Nobody is asked to approve a write that once_per is certain to refuse. A task looks its keys up first, and the answer is journalled.

// lastingKeys returns the calls whose keys a write would take, apart from keys that could expire while it waits for approval.
func (s *state) lastingKeys() (calls []*state) {
	r, callee := s.run, s.node.Skill()
	if !r.afterFormat1 || r.Trial != nil || s.node.InPreview() || !callee.Writes || callee.Binding.Plans {
		return nil
	}
	for _, n := range coveredBy(s.node, hasOncePer) {
		if call := r.state(n); call.keyStatus == keyWanted && n.Skill().OncePer.Within == skill.Forever {
			calls = append(calls, call)
		}
	}
	return calls
}

// precedesApproval reports whether the task is the look-up before an approval, and not that of a preview.
func (t *task) precedesApproval() bool { return t.op == dag.LookUpKeys && !t.node.InPreview() }

// lookUpLastingKeys returns the refusal of a write whose key is held for good, or nil. If the journal cannot tell, the approver
// is asked, and the claim decides. It is called without the run's lock.
func (t *task) lookUpLastingKeys(ctx context.Context) *storedError {
	r := t.run
	r.mu.Lock()
	calls := t.lastingKeys()
	r.mu.Unlock()
	for _, call := range calls {
		if holder := call.finalHolder(ctx); holder != "" {
			return maskedError(call.errKeyTaken(ctx, call.onceKey, holder), r.config.Masker)
		}
	}
	return nil
}

// finalHolder returns who has the call's key, if its run has ended; or "". Any other run may yet free the key.
func (s *state) finalHolder(ctx context.Context) string {
	r, key := s.run, s.scoped(s.onceKey)
	holder, err := r.Store.Holder(ctx, key, s.claimant())
	runID, _, _ := strings.Cut(holder, " ")
	if err != nil || holder == "" || runID == r.id {
		return ""
	}
	holding, err := r.Store.ReadWithoutRecords(ctx, runID)
	// Only a run that has ended is pruned.
	hasEnded := errors.Is(err, store.ErrNotFound) || err == nil && dag.Status(holding.Status).Ended()
	if !hasEnded {
		return ""
	}
	// The run may have freed the key as it ended.
	if since, _ := r.Store.Holder(ctx, key, s.claimant()); since != holder {
		return ""
	}
	return holder
}
