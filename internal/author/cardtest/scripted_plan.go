package cardtest

import (
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/dag"
	"skillrun/internal/model/planlines"
)

// scriptedSkills warns of each skill that a scripted answer's plan calls and the catalog lacks. It is no error, because a test
// may script such a mistake to see the model put it right.
func (r *reader) scriptedSkills(answer *skill.Node) {
	options := planlines.Options{IsSkill: r.isSkill}
	message := planlines.Split(answer.Text, options)
	if !message.HasPlan {
		return
	}
	read, _ := planlines.Read(message.Plan, options)
	for _, name := range calledIn(read.Plan) {
		if _, err := r.resolve(name); err != nil && !r.isSkill(name) {
			r.Errorf(answer, rule, "the scripted plan cannot run: %v", err).Severity = diag.Warning
		}
	}
}

// isSkill reports whether a card has that id or that name, in any domain, since a model may leave the domain out.
func (r *reader) isSkill(name string) bool {
	_, err := r.resolve(name)
	return err == nil || slices.ContainsFunc(r.snapshot.Skills(), func(s *dag.Skill) bool { return s.ID == name || s.Name == name })
}

// calledIn returns the skills that the steps of a plan or a group name, at any depth.
func calledIn(plan *skill.Node) (names []string) {
	steps := plan.Get("steps")
	if steps == nil {
		return nil
	}
	for _, step := range steps.Items {
		if name := step.Get("skill"); name != nil {
			names = append(names, name.Text)
		}
		names = append(names, calledIn(step)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
