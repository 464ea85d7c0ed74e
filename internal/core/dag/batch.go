package dag

import (
	"skillrun/engine/skill"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
)

// Tolerated reports whether the run goes on past a failure of the node.
func (n *Node) Tolerated() bool {
	if n.Item >= 0 && n.Step.MaxFailures != nil {
		return true
	}
	// Later steps would take a wait that never began for one that has ended.
	if n.Step.Wait != nil && !n.MissedItsEvent() {
		return false
	}
	return n.Step.ContinueOnError && n.overranAt == nil
}

// OverranAt returns where the failure arose with which max_failures stopped the node's items, or nil.
func (n *Node) OverranAt() *Node { return n.overranAt }

// countFailure stops a batch once more of its items have failed than max_failures allows. The failure is the batch's own.
//
// An item counts as soon as it is sure to fail. Its end would not do, for that may wait for a read to be withdrawn, which takes
// no time in a replay. One that had failed before a retry does not count, or it would keep the later items from ever being reached.
func (m *Machine) countFailure(item, cause *Node) {
	f, limit := item.Frame, item.Step.MaxFailures
	if item.Item < 0 || limit == nil || item.counted || item.failedBefore || f.halted {
		return
	}
	item.counted = true
	f.failures++
	if f.failures > *limit {
		f.Owner.overranAt, f.failed = cause, f.Owner
		m.tell(Overrun, f.Owner)
		m.spread(f)
	}
}

func (c *checker) quota(quota *skill.Quota, in scope) {
	in.check(quota.Per)
	in.check(quota.Message)
	for _, template := range []*expr.Template{quota.Amount, quota.Max} {
		t := in.check(template)
		if !t.May(schema.Number) && !t.May(schema.Integer) && !t.May(schema.String) {
			c.errorf(template.Node().Pos, "type-mismatch", "a quota needs a number, and this is %s", t).Hint = "give the amount as a number"
		}
	}
}

// itemOutcomeFields are those that an entry of outcomes has only if it is an item's.
func itemOutcomeFields(step *Step) []schema.Field {
	return []schema.Field{
		{Name: "item", Type: step.item, Required: true},
		{Name: "index", Type: schema.Of(schema.Integer), Required: true},
		{Name: "row", Type: schema.Of(schema.Integer)},
		{Name: "output", Type: step.output.Element().OrNull()},
	}
}
