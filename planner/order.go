package planner

import (
	"slices"

	"skillrun/engine/dag"
	"skillrun/engine/skill"
	"skillrun/internal/wire"
	"skillrun/internal/yamlx"
)

// order has each write wait for the one before it, and each read for the last write in its domain.
// The block's steps are in an order in which they can run, so no wait that is added closes a cycle.
func (d *draft) order(block *dag.Block) {
	var writes []*dag.Step
	for _, step := range block.Steps {
		if step.Group != nil {
			d.order(step.Group)
		}
		for _, write := range slices.Backward(writes) {
			if step.Writes || slices.ContainsFunc(domainsOf(step), func(domain string) bool { return slices.Contains(domainsOf(write), domain) }) {
				waitFor(step, write)
				break
			}
		}
		if step.Writes {
			writes = append(writes, step)
		}
	}
}

func domainsOf(step *dag.Step) []string {
	var domains []string
	note := func(step *dag.Step) {
		if step.Callee != nil {
			domains = append(domains, step.Callee.DomainName())
		}
	}
	note(step)
	step.Group.Walk(note)
	return domains
}

func waitFor(step, other *dag.Step) {
	if slices.Contains(step.Waits, other) {
		return
	}
	n := step.Node
	if n.Kind == yamlx.String { // a bare name is short for a call
		*n = *yamlx.FromValue(map[string]any{"skill": n.Text}, n.Pos)
	}
	wire.Set(n, "after", &yamlx.Node{Kind: yamlx.List, Pos: n.Pos, Items: append(slices.Clone(step.After), wire.Text(other.ID, n.Pos))})
}

// gatherResult gives a plan in lines a result that loses no answer, where the last step's output alone would.
func (d *draft) gatherResult() {
	if d.Document || d.graph.Plan.Result != nil {
		return
	}
	flow := flowOf(d.graph)
	shown := slices.Clone(flow.steps)
	for _, step := range flow.steps {
		// What only decides whether a step runs is worth seeing, above all when it did not.
		used := flow.sources(step.With, step.Value, step.ForEach)
		shown = slices.DeleteFunc(shown, func(other *dag.Step) bool { return slices.Contains(used, other) })
	}
	if len(shown) == 1 && shown[0] == d.graph.Root.Group.Last {
		return
	}
	result := &yamlx.Node{Kind: yamlx.Map, Pos: d.Plan.Pos}
	for _, step := range shown {
		key := step.ID
		if step.Callee != nil && !slices.ContainsFunc(shown, func(other *dag.Step) bool {
			return other != step && (other.ID == step.Callee.Name || other.Callee != nil && other.Callee.Name == step.Callee.Name)
		}) {
			key = skill.DefaultStepID(step.Callee.Name)
		}
		wire.Set(result, key, wire.Text(wire.Marked("steps."+step.ID), d.Plan.Pos))
	}
	wire.Set(d.Plan, "result", result)
}
