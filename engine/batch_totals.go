package engine

import (
	"regexp"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// BatchTotals counts the items of a batch by how they ended. A batch inside another is counted once, over all of the outer items.
type BatchTotals struct {
	// Step is the batch's path, without the indexes of outer items.
	Step      string `json:"step"`
	Succeeded int    `json:"succeeded"`
	// Duplicates were refused by once_per, and are not among Failed.
	Duplicates int `json:"duplicates"`
	// Changed are those of Duplicates whose input differs from the earlier call's.
	Changed int `json:"changed,omitempty"`
	Failed  int `json:"failed"`
	// OverQuota are those of Failed that a quota refused.
	OverQuota int `json:"over_quota,omitempty"`
	Skipped   int `json:"skipped"`
	// Unfinished were stopped, or never reached.
	Unfinished int `json:"unfinished"`
	// CanRetry says that Retry would run an item again that may then succeed: not a duplicate, one that a check refused for its input,
	// or one for which a quota will never have room.
	CanRetry bool `json:"can_retry"`
	// InCard says that the batch is a step of a card, so that HideInsides leaves it out.
	InCard bool `json:"in_card,omitempty"`
}

var itemIndex = regexp.MustCompile(`\[[0-9]+\]`)

func pathWithoutItems(n *dag.Node) string { return itemIndex.ReplaceAllString(n.Path(), "") }

// batchTotals returns the totals of the batches that call skills and have an item that failed, in a run that has ended.
func (r *run) batchTotals() (all []BatchTotals) {
	var steps []*dag.Step
	batches := map[*dag.Step][]*dag.Node{}
	r.machine.Root().Walk(func(n *dag.Node) {
		if !n.IsLoop() || n.Inner == nil || n.Same != nil || n.Step.Value != nil || n.InPreview() != r.Preview {
			return
		}
		if batches[n.Step] == nil {
			steps = append(steps, n.Step)
		}
		batches[n.Step] = append(batches[n.Step], n)
	})
	for _, step := range steps {
		var totals BatchTotals
		for _, batch := range batches[step] {
			for i := range batch.Inner.Nodes {
				r.countItem(&totals, &batch.Inner.Nodes[i])
			}
		}
		if totals.Failed+totals.Duplicates == 0 {
			continue
		}
		first := batches[step][0]
		totals.Step, totals.InCard = pathWithoutItems(first), r.cardAround(first, nil) != nil
		totals.CanRetry = totals.CanRetry && r.machine.CanRetry()
		all = append(all, totals)
	}
	return all
}

func (r *run) countItem(totals *BatchTotals, item *dag.Node) {
	switch {
	case item.Status == dag.Succeeded:
		totals.Succeeded++
		return
	case item.Status == dag.Skipped:
		totals.Skipped++
		return
	case item.Status != dag.Failed:
		totals.Unfinished++
	case r.failureOf(item).Reason == skill.OncePerReason:
		totals.Duplicates++
		if r.failureOf(item).InputDiffers {
			totals.Changed++
		}
	default:
		totals.Failed++
		if r.failureOf(item).Reason == skill.QuotaReason {
			totals.OverQuota++
		}
	}
	totals.CanRetry = totals.CanRetry || r.mayPassOnRetry(item)
}

// retryMayHelp reports whether Retry would run something again that may then succeed.
func (r *run) retryMayHelp() (mayHelp bool) {
	if r.machine.CanRetry() {
		r.machine.Root().Walk(func(n *dag.Node) { mayHelp = mayHelp || r.mayPassOnRetry(n) })
	}
	return mayHelp
}

func (r *run) mayPassOnRetry(item *dag.Node) bool {
	if !item.IsRetried() {
		return false
	}
	if item.Status != dag.Failed {
		return true
	}
	switch r.failureOf(item).Reason {
	case skill.OncePerReason:
		return false
	case skill.QuotaReason:
		use := r.state(r.blamed(item.Cause)).quota
		return use == nil || !neverFits(use)
	}
	return !r.failsAlike(item)
}

// failsAlike reports whether a check refused an item over values that a retry leaves as they are.
func (r *run) failsAlike(item *dag.Node) bool {
	if item.Cause != item {
		return false
	}
	check := r.state(item).checkThatFailed()
	if check == nil {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(check.If.Refs(), item.Step.With.Refs()), func(ref expr.Ref) bool {
		return !slices.Contains([]string{"input", "item", "index", "vars", "run"}, ref.Root)
	})
}

func outerBatches(batches []BatchTotals) []BatchTotals {
	return slices.DeleteFunc(slices.Clone(batches), func(totals BatchTotals) bool { return totals.InCard })
}
