package cardtest

import (
	"maps"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/schema"
)

func undoType() *schema.Type {
	text := schema.Of(schema.String)
	return schema.ObjectOf(
		schema.Field{Name: "step", Type: text, Required: true}, schema.Field{Name: "skill", Type: text, Required: true},
		schema.Field{Name: "input", Required: true}, schema.Field{Name: "output", Required: true},
	)
}

func (t *trial) noteUndo(write string, undo skill.StepResult) {
	// A step's input and output have a JSON form.
	noted, _ := value.From(map[string]any{"step": write, "skill": undo.Skill, "input": undo.Input, "output": undo.Output})
	t.undos = append(t.undos, noted)
}

// unusedUndos words a note for each stand-in of an undo that never ran, in a test of a failure that says nothing about undos.
// Other stand-ins may well go unused, as when a test shows that a step is never reached.
func (t *trial) unusedUndos() (notes []string) {
	if t.fails == nil && !t.expectsError() || reads(t.expect, "undos") {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(t.steps)) {
		isUndo := func(card *dag.Skill) bool { return card.Undo != nil && card.Undo.Node == t.steps[name].step.Node }
		if !t.used[name] && slices.ContainsFunc(t.card.Closure(), isUndo) {
			notes = append(notes, "the undo "+name+` has a stand-in, but never ran; to require it, read undos under "expect"`)
		}
	}
	return notes
}
