package lint

import (
	"slices"
	"strings"
	"time"

	"skillrun/internal/base/diag"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// varCheck finds the values of vars that a run would fail on, such as a duration that cannot be read. The checker leaves this
// to lint, because a card must link in the same way whatever the environment holds.
type varCheck struct {
	config *config.Config
	// judged holds the templates that have been looked at.
	judged map[*expr.Template]bool
	found  diag.List
}

// unfitVars checks the steps of a plan, or all of a card if one is given.
func (l *Linter) unfitVars(card *dag.Skill, blocks []*dag.Block) diag.List {
	c := varCheck{config: l.snapshot.Config, judged: map[*expr.Template]bool{}}
	if card != nil && !slices.ContainsFunc(card.Reads, func(ref expr.Ref) bool { return ref.Root == "vars" }) {
		return nil
	}
	for _, block := range blocks {
		c.steps(block, nil)
	}
	if card != nil {
		for template := range l.snapshot.CardScopes(card.Card) {
			c.arguments(template, nil)
		}
	}
	return c.found
}

// steps passes over the vars that the `if` of a step or of its groups reads, which may be there to keep such a value away.
func (c *varCheck) steps(block *dag.Block, outerConditions []expr.Ref) {
	if block == nil {
		return
	}
	for _, step := range block.Steps {
		c.arguments(step.If, outerConditions)
		tested := slices.Concat(outerConditions, step.If.Refs())
		for _, template := range append(step.Wait.Templates(), step.ForEach, step.With, step.Value) {
			c.arguments(template, tested)
		}
		if wait := step.Wait; wait != nil {
			c.waitTerm(wait.Length, tested, func(v any) error {
				_, err := dag.WaitLength(v)
				return err
			})
			c.waitTerm(wait.Until, tested, func(v any) error {
				_, err := dag.WaitEnd(v, time.Now(), c.config.Location)
				return err
			})
		}
		c.steps(step.Group, tested)
	}
}

// isKnown reports whether a read is of a var that is set and has not been tested.
func (c *varCheck) isKnown(ref expr.Ref, tested []expr.Ref) bool {
	isSame := func(other expr.Ref) bool { return other.Root == ref.Root && other.Name() == ref.Name() }
	return ref.Root == "vars" && ref.Name() != "" && c.config.Lacks(nil, []string{ref.Name()}, "", "") == "" &&
		!slices.ContainsFunc(tested, isSame)
}

func (c *varCheck) arguments(template *expr.Template, tested []expr.Ref) {
	if c.judged[template] {
		return
	}
	c.judged[template] = true
	isKnown := func(ref expr.Ref) bool { return c.isKnown(ref, tested) }
	for _, unfit := range template.UnfitArguments(expr.Values{"vars": c.config.Vars}, isKnown) {
		c.report(unfit.Pos, unfit.Problem, unfit.Cure)
	}
}

func (c *varCheck) waitTerm(template *expr.Template, tested []expr.Ref, read func(any) error) {
	var names []string
	for _, ref := range template.Refs() {
		if !c.isKnown(ref, tested) {
			return
		}
		names = append(names, "vars."+ref.Name())
	}
	if names == nil {
		return
	}
	v, err := template.Eval(expr.Values{"vars": c.config.Vars})
	if err != nil {
		return
	}
	if err := read(v); err != nil {
		hint := "correct " + strings.Join(slices.Compact(names), " or ") + " in " + config.FileName + ", or the environment variable that sets it"
		c.report(template.Node().Pos, err.Error(), hint)
	}
}

func (c *varCheck) report(at diag.Pos, problem, hint string) {
	c.found.Add(diag.Errorf(at, "bad-var", "%s", c.config.Masker.Text(problem)).WithHint("%s", hint))
}
