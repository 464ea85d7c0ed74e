package engine

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"skillrun/internal/core/dag"
)

// Preview is what a run would have written; see Job.Preview.
type Preview struct {
	Writes []PreviewedWrite `json:"writes"`
	// Totals has an entry for each skill among Writes and their inner writes.
	Totals []Total `json:"totals"`
}

// PreviewedWrite is a write that a plan names, or that was called directly.
type PreviewedWrite struct {
	PlannedWrite
	// Inner are the writes that the card's own steps would make, at any depth.
	Inner []PlannedWrite `json:"inner,omitempty"`
}

// Total adds up the writes of one skill.
type Total struct {
	Skill string `json:"skill"`
	Count int    `json:"count"`
	// Workflow says that the calls write only through their steps, which have totals of their own.
	Workflow bool `json:"workflow,omitempty"`
	// Sums are by argument, for those that are a known number wherever they are given, and are not named like an id.
	Sums map[string]json.Number `json:"sums,omitempty"`
}

// preview returns the writes that a run that is a preview has met.
func (r *run) preview() *Preview {
	var writes []PreviewedWrite
	for _, call := range r.machine.Root().PreviewedWrites() {
		if r.isIdleWorkflow(call) {
			continue
		}
		inner := r.plannedWrites(slices.DeleteFunc(call.InnerWrites(), r.isIdleWorkflow)...)
		if shown := r.state(call).ahead().write; shown != nil {
			// The inner writes say what becomes of the rows of a table.
			shown.countsLists = len(inner) > 0
		}
		for _, write := range r.plannedWrites(call) {
			if r.hasUncountedQuota(call) {
				write.Warnings = append(slices.Clip(write.Warnings), "a quota may refuse this: that depends on an earlier write or wait")
			}
			writes = append(writes, PreviewedWrite{write, inner})
		}
	}
	return newPreview(writes)
}

// isIdleWorkflow reports whether a previewed call is of a workflow that has steps which write, and would make none of them.
func (r *run) isIdleWorkflow(call *dag.Node) bool {
	body := call.Skill().Body
	if body == nil || !slices.ContainsFunc(body.Steps, func(step *dag.Step) bool { return step.Writes }) {
		return false
	}
	mayWrite := false
	call.Walk(func(n *dag.Node) {
		if !n.Step.Writes || n.Status != dag.Succeeded || n.Inner != nil {
			return
		}
		// With nothing inside it, the step was simulated or put off, unless it is a loop over a list that is known to be empty.
		ahead := r.state(n).ahead()
		mayWrite = mayWrite || !n.IsLoop() || ahead.list.and(ahead.output).level != certain
	})
	return !mayWrite
}

// plannedWrites puts calls into words, and masks them. It leaves out those that were put off.
func (r *run) plannedWrites(calls ...*dag.Node) (writes []PlannedWrite) {
	for _, call := range calls {
		if shown := r.state(call).ahead().write; shown != nil {
			write := r.plannedWrite(shown)
			write.Row, write.isWorkflow = r.rowText(call), call.Skill().Body != nil && len(call.InnerWrites()) > 0
			writes = append(writes, write)
		}
	}
	return maskWrites(writes, r.mask, r.maskText)
}

func newPreview(writes []PreviewedWrite) *Preview {
	var skills []string
	inputs, isWorkflow := map[string][]map[string]any{}, map[string]bool{}
	for _, outer := range writes {
		for _, write := range append([]PlannedWrite{outer.PlannedWrite}, outer.Inner...) {
			if inputs[write.Skill] == nil {
				skills = append(skills, write.Skill)
			}
			inputs[write.Skill] = append(inputs[write.Skill], write.Input)
			isWorkflow[write.Skill] = isWorkflow[write.Skill] || write.isWorkflow
		}
	}
	preview := &Preview{Writes: append([]PreviewedWrite{}, writes...), Totals: []Total{}}
	for _, id := range skills {
		total := Total{Skill: id, Count: len(inputs[id]), Workflow: isWorkflow[id], Sums: sumArguments(inputs[id])}
		preview.Totals = append(preview.Totals, total)
	}
	return preview
}

var (
	identifierName = regexp.MustCompile(`^(id|ID)$|_(id|no|number|code)$|[a-z](Id|ID)$`)
	// plainNumber leaves out exponents, with which a short number can take any time to add.
	plainNumber = regexp.MustCompile(`^-?[0-9]{1,40}(\.[0-9]{1,40})?$`)
)

// sumArguments adds exactly, and keeps as many decimals as the arguments have.
func sumArguments(inputs []map[string]any) map[string]json.Number {
	sums, decimals, unfit := map[string]*big.Rat{}, map[string]int{}, map[string]bool{}
	for _, input := range inputs {
		for name, argument := range input {
			number, _ := argument.(json.Number)
			if !plainNumber.MatchString(string(number)) {
				unfit[name] = true
				continue
			}
			amount, _ := new(big.Rat).SetString(string(number))
			if sums[name] != nil {
				amount.Add(amount, sums[name])
			}
			_, fraction, _ := strings.Cut(string(number), ".")
			sums[name], decimals[name] = amount, max(decimals[name], len(fraction))
		}
	}
	written := map[string]json.Number{}
	for name, sum := range sums {
		if !unfit[name] && !identifierName.MatchString(name) {
			written[name] = json.Number(sum.FloatString(decimals[name]))
		}
	}
	return written
}

// withoutInsides returns the preview for someone who cannot read the cards. It takes nil.
func (p *Preview) withoutInsides() *Preview {
	if p == nil {
		return nil
	}
	writes := slices.Clone(p.Writes)
	for i := range writes {
		writes[i].Inner, writes[i].isWorkflow = nil, false
	}
	return newPreview(writes)
}
