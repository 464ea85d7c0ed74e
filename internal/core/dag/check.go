package dag

import (
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
)

// CheckOptions says who a plan is for. The zero value checks a plan file, as lint does.
type CheckOptions struct {
	// Caller is checked against allowed_callers, if it is set.
	Caller string
	// Refuse returns why a step of the plan may not call a skill, or "".
	Refuse func(*Skill) string
	// Sees, if it is set, makes the other skills unknown to the plan.
	Sees SkillFilter
	// HideVars keeps the plan from reading vars, which are for those who can read the cards.
	HideVars bool
	// ByModel holds the plan to the limit on a model's steps.
	ByModel bool
	// AllowChanged passes over the plan's pins.
	AllowChanged bool
	// PinnedVersions, beside AllowChanged, still takes the versions that the pins name.
	PinnedVersions bool
	// Patience, unless it is zero, is how long the check may take. It then also stops after many faults.
	Patience time.Duration
}

// checker holds one pass over one plan or card.
type checker struct {
	*Linker
	options CheckOptions
	pins    map[string]skill.Pin
	// owner is the card being checked, or nil for a plan.
	owner     *Skill
	resolved  map[string]resolution
	uses      []*Skill
	reads     []expr.Ref
	sensitive []string
	found     diag.List
	// columns are the input's optional columns, and filteredColumns those that a predicate has compared with null.
	columns, filteredColumns []*schema.Type
	// scopes, unless it is nil, gathers the scope of each template.
	scopes map[*expr.Template]Scope
	effort
}

type resolution struct {
	skill *Skill
	err   *ResolveError
}

func (c *checker) errorf(at diag.Pos, rule, format string, args ...any) *diag.Diagnostic {
	c.found.Add(diag.Errorf(at, rule, format, args...))
	return &c.found[len(c.found)-1]
}

// Check proves that a plan fits the catalog. The graph is nil if any finding is an error.
func (l *Linker) Check(plan *skill.Plan, options CheckOptions) (*Graph, diag.List) {
	c := &checker{Linker: l, options: options, resolved: map[string]resolution{}, columns: optionalColumns(plan.Input.Type())}
	if !options.AllowChanged || options.PinnedVersions {
		c.pins = plan.Pins
	}
	if !c.withinStepLimit(plan) {
		return nil, c.found
	}
	c.began, c.start = time.Now(), plan.Node.Pos
	block, output := c.workflow(plan, scope{checker: c, input: plan.Input.Type()})
	if !options.AllowChanged {
		c.checkPins()
	}
	c.found = c.found.Sorted()
	if c.found.HasErrors() {
		return nil, c.found
	}
	root := &Step{Step: &skill.Step{Node: plan.Node}, Group: block, Writes: block.writes(), output: output}
	graph := l.newGraph(plan, root, c.uses)
	graph.Vars, graph.Sensitive, graph.options = namesUnder("vars", c.reads), c.sensitive, options
	graph.UsesCalendars = readsCalendars(c.reads)
	return graph, c.found
}

// CallGraph returns the graph of one call, whose arguments are the run's input.
func (l *Linker) CallGraph(callee *Skill) *Graph {
	root := &Step{
		Step: &skill.Step{Node: callee.Node, ID: skill.DefaultStepID(callee.Name)}, Callee: callee,
		Writes: callee.Writes, NeedsCaller: len(callee.AllowedCallers) > 0, output: callee.Output.Type(),
	}
	graph := l.newGraph(nil, root, []*Skill{callee})
	(&checker{Linker: l}).share(graph.top)
	return graph
}

func (l *Linker) newGraph(plan *skill.Plan, root *Step, uses []*Skill) *Graph {
	root.block = &Block{Steps: []*Step{root}, Last: root}
	return &Graph{Plan: plan, Root: root, Uses: uses, Avoids: l.avoid, top: root.block}
}

func (c *checker) withinStepLimit(plan *skill.Plan) bool {
	limit, key := c.limits.Steps, "max_steps"
	if c.options.ByModel {
		limit, key = c.limits.ModelSteps, "max_model_steps"
	}
	count := countSteps(plan.Steps)
	if count > limit {
		c.errorf(plan.Node.Pos, "too-large", "there are %d steps, over the limit of %d", count, limit).Hint =
			"use for_each in place of repeated steps, or " + skill.RaiseHint(key)
	}
	return count <= limit
}

func countSteps(steps []*skill.Step) int {
	count := len(steps)
	for _, step := range steps {
		count += countSteps(step.Steps)
	}
	return count
}

// workflow checks a plan's or a workflow card's steps, and returns them with the type of their result.
func (c *checker) workflow(plan *skill.Plan, in scope) (*Block, *schema.Type) {
	block := c.block(plan.Steps, in)
	block.Sequential, block.UndoOnFailure = plan.Sequential, plan.UndoOnFailure
	if !c.gaveUp {
		c.share(block)
	}
	return block, c.result(block, plan.Result, in)
}

func (c *checker) result(block *Block, result *expr.Template, in scope) *schema.Type {
	block.Result, in.block = result, block
	if result != nil {
		return in.check(result)
	}
	if block.Last == nil {
		return nil
	}
	return block.Last.output
}

// block checks steps that stand inside in.block.
func (c *checker) block(written []*skill.Step, in scope) *Block {
	block := &Block{outer: in.block, byID: make(map[string]*Step, len(written)), Steps: make([]*Step, len(written))}
	slab := make([]Step, len(written))
	for i, source := range written {
		step := &slab[i]
		*step = Step{Step: source, Index: i, block: block}
		block.Steps[i], block.Last = step, step
		if first := block.byID[step.ID]; first != nil {
			c.errorf(step.idPos(), "duplicate-step", "the step at line %d has the id %q too", first.Node.Pos.Line, step.ID).Hint = "give each step an `id` of its own"
		} else if step.ID != "" {
			block.byID[step.ID] = step
		}
	}
	c.order(block)
	in.block = block
	for _, step := range block.Steps {
		c.step(step, in)
	}
	for _, step := range slices.Backward(block.Steps) {
		for _, source := range step.sources {
			source.steers = source.steers || step.Writes || step.steers
		}
	}
	return block
}

func (s *Step) idPos() diag.Pos {
	if id := s.Node.Get("id"); id != nil {
		return id.Pos
	}
	return s.Node.Pos
}

func (c *checker) step(step *Step, in scope) {
	if c.givesUp() {
		return
	}
	for _, name := range step.After {
		if in.block.Find(name.Text) == nil && !c.givesUp() {
			c.found.Add(*in.unknownStep("", name.Text, name.Pos))
		}
	}
	if step.ForEach != nil {
		list := in.check(step.ForEach)
		if !list.May(schema.List) {
			c.errorf(step.ForEach.Node().Pos, "type-mismatch", "for_each needs a list, and this is %s", list).Hint = listHint(list)
		}
		step.item = list.Element()
		in.item, in.inLoop = step.item, true
		step.PerItem = slices.ContainsFunc(step.If.Refs(), func(ref expr.Ref) bool { return ref.Root == "item" || ref.Root == "index" })
	}
	in.checkCondition(step.If)
	in = in.under(step.If)

	switch {
	case step.Skill != nil:
		step.InheritsInput = in.inherit && step.With == nil
		step.Callee = c.callee(step)
		c.arguments(step, in)
		if step.Callee != nil {
			step.Writes, step.output = step.Callee.Writes, step.Callee.Output.Type()
		}
	case step.Value != nil:
		step.output = in.check(step.Value)
	case step.Wait != nil:
		step.output = c.wait(step.Wait, in)
	case step.Steps != nil:
		step.Group = c.block(step.Steps, in)
		step.Writes, step.output = step.Group.writes(), c.result(step.Group, step.Result, in)
	}
	if step.ForEach != nil {
		step.output = schema.ListOf(step.output)
	}
}

func listHint(t *schema.Type) string {
	for _, field := range t.Fields {
		if field.Type != nil && field.Type.Kind&^schema.Null == schema.List {
			return "did you mean its field ." + field.Name + "?"
		}
	}
	return "write an expression that gives a list, such as steps.ID"
}
