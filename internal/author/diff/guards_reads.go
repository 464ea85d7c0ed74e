package diff

import (
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// whatGuardsRead flags a change to a var or a step that a guard rests on, such as a threshold under vars.
func (a *guardAudit) whatGuardsRead(was, now *dag.Skill) {
	for _, ref := range throughSteps(was, guardRefs(was)) {
		if ref.Root == "vars" {
			a.guardedVar(now.ID, ref.Name())
		}
		step := stepRead(was, ref)
		if step == nil {
			continue
		}
		a.flagEdit(now.ID, "the dependency "+step.ID+", which a guard reads,", definition(step), definition(stepRead(now, ref)))
		for _, used := range skillsUsedBy(step) {
			_, vars := used.Needs()
			for _, name := range vars {
				a.guardedVar(now.ID, name)
			}
		}
	}
}

// guardedVar flags a change to a var, or to any of them if name is "".
func (a *guardAudit) guardedVar(id, name string) {
	written := func(config *skill.Node) any {
		if name == "" {
			return config.Get("vars").Value()
		}
		return config.Get("vars").Get(name).Value()
	}
	a.flagEdit(id, "vars."+name+", which a guard reads,", written(a.before.Config.Written), written(a.after.Config.Written))
}

// guardRefs returns what the card's checks and its other guards read.
func guardRefs(s *dag.Skill) (refs []expr.Ref) {
	for _, check := range s.Checks {
		refs = append(refs, check.If.Refs()...)
	}
	var reader skill.Reader
	if s.Approval != nil {
		refs = append(refs, s.Approval.If.Refs()...)
	}
	for _, key := range []string{"confirm", "once_per", "quota"} {
		refs = append(refs, reader.Template(s.Node.Get(key)).Refs()...)
	}
	return refs
}

// throughSteps returns refs with all that the card's steps among them read in turn.
func throughSteps(s *dag.Skill, refs []expr.Ref) []expr.Ref {
	refs, followed := slices.Clone(refs), map[*dag.Step]bool{}
	for i := 0; i < len(refs); i++ {
		step := stepRead(s, refs[i])
		if step != nil && !followed[step] {
			followed[step] = true
			refs = append(refs, step.Refs()...)
		}
	}
	return refs
}

// stepRead returns the dependency or the step of the card's workflow that ref reads, or nil.
func stepRead(s *dag.Skill, ref expr.Ref) *dag.Step {
	if ref.Root != "steps" && ref.Root != "outcomes" {
		return nil
	}
	for _, block := range []*dag.Block{s.Deps, s.Body} {
		if step := block.Find(ref.Name()); step != nil {
			return step
		}
	}
	return nil
}

// definition returns all that decides what a step makes of the values that it reads, or nil for no step.
func definition(step *dag.Step) any {
	if step == nil {
		return nil
	}
	parts := map[string]any{"step": step.Node.Value()}
	for _, used := range skillsUsedBy(step) {
		written := map[string]any{}
		for _, key := range workKeys() {
			if part := used.Node.Get(key); part != nil {
				written[key] = part.Value()
			}
		}
		parts[used.ID] = written
	}
	return parts
}

// workKeys returns the keys of a card that decide what a call sends and gives.
func workKeys() []string { return []string{"depends_on", "handler", "result", "fallback"} }

// skillsUsedBy returns those that a step or its group calls, at any depth.
func skillsUsedBy(step *dag.Step) []*dag.Skill {
	var callees []*dag.Skill
	add := func(step *dag.Step) {
		if step.Callee != nil {
			callees = append(callees, step.Callee)
		}
	}
	add(step)
	step.Group.Walk(add)
	return dag.Closure(callees)
}
