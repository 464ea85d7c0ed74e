package engine

import (
	"encoding/json"
	"math"
	"strconv"
	"time"

	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// The three environments below are pointers in all but name, so using one allocates nothing.

// stepEnv evaluates the expressions of a step: its if, for_each, with and value.
type stepEnv struct{ *state }

// groupEnv evaluates the result of a group or a plan.
type groupEnv struct{ *state }

// cardEnv evaluates the expressions of the card that a node calls.
type cardEnv struct{ *state }

func (e stepEnv) Lookup(root, name string) (any, bool) { return e.inFrame(e.node.Frame, root, name) }

func (e groupEnv) Lookup(root, name string) (any, bool) { return e.inFrame(e.node.Inner, root, name) }

func (s *state) inFrame(frame *dag.Frame, root, name string) (any, bool) {
	r := s.run
	switch root {
	case "steps", "outcomes":
		return r.stepValue(frame.Find(name), root)
	case "call":
		call := map[string]any{"now": s.timeAfterWaits()}
		if frame.Call != nil {
			call["key"] = r.state(frame.Call).key()
		}
		return field(call, name)
	case "item", "index":
		item := s.node.CurrentItem()
		if item == nil {
			return nil, false
		}
		if root == "index" {
			return value.Int(item.Item), true
		}
		return r.states[item.Parent().ID].items[item.Item], true
	}
	if frame.Call != nil {
		return cardEnv{r.state(frame.Call)}.Lookup(root, name)
	}
	if root != "input" && root != dag.EventInput {
		return r.global(root, name)
	}
	plan := s.node
	for r.states[plan.ID].graph == nil {
		plan = plan.Parent()
	}
	if root == dag.EventInput {
		return field(r.states[plan.ID].input[root], name)
	}
	return field(r.states[plan.ID].input, name)
}

func (e cardEnv) Lookup(root, name string) (any, bool) {
	switch root {
	case "input":
		return field(e.input, name)
	case "steps", "outcomes":
		return e.run.stepValue(e.node.Steps().Find(name), root)
	case "output":
		return field(e.output, name)
	case "completeness":
		return share(e.completeness), true
	case "response":
		return e.last.field(name)
	case "call":
		return field(map[string]any{"key": e.key(), "now": e.timeAfterWaits()}, name)
	case "caller":
		return field(map[string]any{"id": e.run.Caller.ID, "key": e.run.Caller.Key(), "claims": e.run.Caller.Claims}, name)
	}
	return e.run.global(root, name)
}

func (s *state) Settings() *expr.Settings { return &s.run.settings }

// Choose gives the element that a person chose, which holds wherever the run meets the same list.
func (s *state) Choose(list []any) (int, bool) {
	index, ok := s.run.choices[value.Digest(list)]
	return index, ok
}

// key is call.key.
func (s *state) key() string { return callKey(s.run.id, s.node.Path()) }

func callKey(runID, path string) string { return value.Digest(runID, path)[:32] }

func field(v any, name string) (any, bool) {
	if name == "" {
		return v, true
	}
	object, _ := v.(map[string]any)
	v, ok := object[name]
	return v, ok
}

func share(fraction float64) json.Number {
	return json.Number(strconv.FormatFloat(math.Round(fraction*1e4)/1e4, 'f', -1, 64))
}

func (r *run) stepValue(n *dag.Node, root string) (any, bool) {
	switch {
	case n == nil:
		return nil, false
	case root == "steps":
		return r.visible(n), true
	case !n.IsLoop():
		return r.outcome(n), true
	case n.Inner != nil && !r.mayListOutcomes(len(n.Inner.Nodes)):
		return nil, false
	}
	return r.state(n).itemOutcomes(), true
}

func (r *run) outcome(n *dag.Node) map[string]any {
	s := r.states[n.ID]
	outcome := map[string]any{"status": string(n.Status), "error": nil, "degraded": s.degraded, "completeness": share(s.completeness)}
	if err := r.readableFailure(n); err != nil {
		failure := map[string]any{"code": string(err.Code), "message": err.Message, "retryable": err.Retryable}
		if err.Reason != "" {
			failure["reason"] = string(err.Reason)
		}
		if err.InputDiffers {
			failure["input_differs"] = true
		}
		outcome["error"] = failure
	}
	return outcome
}

func (r *run) global(root, name string) (any, bool) {
	switch root {
	case "vars":
		return field(r.vars, name)
	case "session":
		return field(r.session, name)
	case "run":
		if r.runFields == nil {
			now := r.settings.Now.In(r.settings.Location)
			r.runFields = map[string]any{"id": r.id, "now": now.Format(time.RFC3339), "today": now.Format(time.DateOnly)}
		}
		return field(r.runFields, name)
	}
	return nil, false
}
