package engine

import (
	"errors"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/table"
)

// A batch is a step with for_each. This file has its outcomes, and the run's part in max_failures and in Retry.

var errNothingToRetry = errors.New("this run has no failed item that can be retried, so nothing was done")

// itemOutcomes returns outcomes.ID of a batch that has ended.
func (s *state) itemOutcomes() []any {
	r, items := s.run, s.node.Inner
	if s.outcomes != nil {
		return s.outcomes
	}
	s.outcomes = []any{}
	for i := 0; items != nil && i < len(items.Nodes); i++ {
		item := &items.Nodes[i]
		outcome := r.outcome(item)
		if r.afterFormat1 {
			outcome["item"], outcome["index"], outcome["output"] = s.items[i], value.Int(i), r.visible(item)
			if number, isRow := s.rowsOfBatch().numbers[i]; isRow {
				outcome["row"] = value.Int(number)
			}
		} else if item.Status == dag.Skipped {
			continue
		}
		s.outcomes = append(s.outcomes, outcome)
	}
	return s.outcomes
}

// recordIfSkippedItem keeps a skipped item for Report.SkippedItems.
func (s *state) recordIfSkippedItem() {
	r, n := s.run, s.node
	if n.Status != dag.Skipped || n.Item < 0 || n.InPreview() {
		return
	}
	rec := record{Kind: skipped}
	if card := r.cardAround(n, nil); card != nil {
		rec.Outside = &skill.Outside{Card: card.Path()}
	}
	r.record(rec, n)
}

// skippedItems holds, by path, the items that the records so far leave skipped.
type skippedItems map[string]skippedItem

type skippedItem struct{ isInsideCard bool }

func (items skippedItems) note(rec record) {
	switch {
	case rec.Kind == skipped:
		items[rec.Path] = skippedItem{isInsideCard: rec.Outside != nil}
	case rec.Step != nil && len(items) > 0:
		// A retry evaluates conditions again, so an item may run after all.
		for i, char := range rec.Path {
			if char == ']' {
				delete(items, rec.Path[:i+1])
			}
		}
	}
}

// outcomeOrders returns the orders of the fields of a batch's items and outputs.
func (r *run) outcomeOrders(n *dag.Node) table.Orders {
	if n == nil || !n.IsLoop() || n.Inner == nil || !r.afterFormat1 {
		return nil
	}
	s := r.state(n)
	return s.ordersOnce(ordersQuery{root: "outcomes"}, func() table.Orders {
		return n.Step.ForEach.Orders(stepEnv{s}).Then(r.outputOrders(n)...)
	})
}

// overrun gives a batch that max_failures has stopped its error. The items' own messages are among the warnings, where
// they are hidden from those who may not read them.
func (s *state) overrun() {
	r, n := s.run, s.node
	failure := skill.Errorf(
		r.errorAt(n.OverranAt()).Code,
		"the batch was stopped, since more of its items failed than max_failures allows (%d); "+
			"fix the cause, then run `skillrun runs retry %s` to retry the items that failed or did not start",
		*n.Step.MaxFailures,
		r.id,
	)
	failure.Retryable = false
	s.err = failure
}

// retryItems carries out Retry. It does nothing if there is no item to make again, as when the same request has come twice.
func (r *run) retryItems(answer Answer) {
	if !r.machine.CanRetry() {
		return
	}
	r.answers++
	r.record(record{Kind: retried, Answer: &answer}, nil)
	r.finished, r.keyOrder.known = false, nil
	r.apply(dag.Event{Verdict: dag.Retry})
}

// forget drops all that is known of a node that starts over, but for how often it has been tried and whether it has failed.
func (s *state) forget() {
	*s = state{run: s.run, node: s.node, attempts: s.attempts, hasFailedItself: s.hasFailedItself}
}

// reopen drops what followed from the end of a node that goes on.
func (s *state) reopen() {
	s.err, s.outcomes, s.orders.found, s.degraded = nil, nil, nil, false
	if s.hasFailedItself && !s.run.replaying {
		s.show()
	}
}

// unretried returns a run in which Retry found nothing to do.
func unretried(report *Report) *Result {
	result := report.outcome()
	result.Warnings = append(result.Warnings, errNothingToRetry.Error())
	return result
}
