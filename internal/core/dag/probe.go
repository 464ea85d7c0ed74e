package dag

import (
	"maps"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
)

// Scope is what the expressions at one place of a card or a plan can read.
type Scope struct{ scope }

// After returns the scope of a card's checks, with further names.
func (l *Linker) After(s *Skill, further map[string]*schema.Type) Scope {
	in := scope{checker: &checker{Linker: l, owner: s}, input: s.Input.Type(), block: s.Body, extra: further}
	if s.Binding.Workflow == nil {
		in.block = s.Deps
		in = in.with("response", responseType(s, nil))
	}
	return Scope{in.withOutput(s.Output.Type())}
}

// CardScopes checks a card anew, and returns the scope of each of its templates.
func (l *Linker) CardScopes(card *skill.Card) map[*expr.Template]Scope {
	l.Link(card)
	l.mu.Lock()
	defer l.mu.Unlock()
	scopes := map[*expr.Template]Scope{}
	l.checkCard(newSkill(card), scopes)
	l.finishBatch()
	return scopes
}

// PlanScopes is CardScopes for a plan, which may have errors.
func (l *Linker) PlanScopes(plan *skill.Plan) map[*expr.Template]Scope {
	c := &checker{Linker: l, resolved: map[string]resolution{}, scopes: map[*expr.Template]Scope{}}
	c.workflow(plan, scope{checker: c, input: plan.Input.Type()})
	return c.scopes
}

// ResolveIn is Resolve for a name that is written in a card, or in a plan if from is nil.
func (l *Linker) ResolveIn(from *skill.Card, ref string) (*Skill, error) {
	card, err := l.lookUp(ref, from)
	if err != nil {
		return nil, err
	}
	return l.Link(card), nil
}

// Names returns the top-level names that can be read, or the names that may follow steps, outcomes, vars or secrets.
func (s Scope) Names(root string) (names []string) {
	switch root {
	case "":
		return slices.DeleteFunc(s.roots(), func(name string) bool {
			_, used, problem := s.Type(expr.Ref{Root: name})
			return problem != nil && (used == 0 || len(s.Names(name)) == 0)
		})
	case "vars":
		return slices.Sorted(maps.Keys(s.names.Vars))
	case "secrets":
		if s.secrets {
			return s.names.Secrets
		}
	case "steps", "outcomes":
		for block := s.block; block != nil; block = block.outer {
			names = append(names, slices.Sorted(maps.Keys(block.byID))...)
		}
	}
	return names
}

// Step returns the step that an id means, or nil.
func (s Scope) Step(id string) *Step { return s.block.Find(id) }

// Calls returns the steps of the card's dependencies, workflow, fallbacks and undo that call a skill.
func (s *Skill) Calls() (calls []*Step) {
	for _, block := range slices.Concat([]*Block{s.Deps, s.Body, s.undo}, s.fallbacks) {
		block.Walk(func(step *Step) {
			if step.Skill != nil {
				calls = append(calls, step)
			}
		})
	}
	return calls
}
