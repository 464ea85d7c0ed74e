package dag

import (
	"slices"

	"skillrun/internal/lang/expr"
)

// OutputReader says, in words, what cannot do without the node's output, or returns "" if nothing needs it. An output
// that is only handed on whole, as the result of the run, is not needed.
func (n *Node) OutputReader() string {
	if n.Skill() != nil && n.Skill().undo != nil && n.undoneOnFailure() && readsRoot(n.Skill().undo, "output") {
		return "its undo"
	}
	for _, follower := range n.followers {
		if reader := follower.OutputReader(); reader != "" {
			return reader
		}
	}
	frame := n.Frame
	switch frame.Role {
	case Items, Fallback:
		return frame.Owner.OutputReader()
	case Top, Undo, Round:
		return ""
	}
	for _, step := range frame.Block.Steps {
		if slices.ContainsFunc(mentions(step.Step), func(m mention) bool { return m.output && m.id == n.Step.ID }) {
			return "the step " + frame.node(step).Path()
		}
	}
	return n.readerAbove()
}

// readerAbove is OutputReader for the card or the group that the node's step is written in.
func (n *Node) readerAbove() string {
	frame, owner := n.Frame, n.Frame.Owner
	isOutput := func(ref expr.Ref) bool { return ref.Root == "steps" && ref.Name() == n.Step.ID }
	isField := func(ref expr.Ref) bool { return isOutput(ref) && len(ref.Path) > 1 && !ref.Guarded }
	result := frame.result()
	inResult := slices.ContainsFunc(result.Refs(), isOutput) || result == nil && frame.Block.Last == n.Step
	switch {
	case frame.Role == Dependencies && slices.ContainsFunc(owner.Skill().Reads, isOutput):
		return owner.Skill().ID
	case frame.Role == Dependencies || !inResult:
		return ""
	case frame.Role == Workflow && (owner.Skill().Output != nil || slices.ContainsFunc(result.Refs(), isField)):
		return "the result of " + owner.Skill().ID
	case slices.ContainsFunc(result.Refs(), isField):
		return "the plan's result"
	}
	return owner.OutputReader()
}

// undoneOnFailure reports whether a later failure could undo the node's write with nobody asking.
func (n *Node) undoneOnFailure() bool {
	for above := n.Parent(); above != nil; above = above.Parent() {
		if above.undoesOnFailure() {
			return true
		}
	}
	return false
}

func readsRoot(block *Block, root string) bool {
	return slices.ContainsFunc(block.Refs(), func(ref expr.Ref) bool { return ref.Root == root })
}

// Refs returns what the expressions of the block's steps read, at any depth.
func (b *Block) Refs() []expr.Ref {
	var refs []expr.Ref
	b.Walk(func(step *Step) {
		for _, template := range append(step.Wait.Templates(), step.If, step.ForEach, step.With, step.Value, step.Result) {
			refs = append(refs, template.Refs()...)
		}
	})
	return refs
}

// OutputFields returns the fields of a call's output that its card requires, or that its undo or the steps beside it read. If there
// are none, it returns all that the card declares.
func (n *Node) OutputFields() (names []string) {
	var declared []string
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if output := n.Skill().Output.Type(); output != nil {
		for _, field := range output.Fields {
			declared = append(declared, field.Name)
			if field.Required {
				add(field.Name)
			}
		}
	}
	if undo := n.Skill().undo; undo != nil {
		for _, ref := range undo.Refs() {
			if ref.Root == "output" && ref.Name() != "" {
				add(ref.Name())
			}
		}
	}
	if block := n.Frame.Block; block != nil {
		for _, ref := range append(block.Refs(), n.Frame.result().Refs()...) {
			if ref.Root == "steps" && ref.Name() == n.Step.ID && len(ref.Path) > 1 {
				add(ref.Path[1])
			}
		}
	}
	if names == nil {
		return declared
	}
	return names
}

// result returns the expression that makes a result of the frame's steps, or nil.
func (f *Frame) result() *expr.Template {
	if f.Role == Group || f.Owner == nil || f.Owner.Skill() == nil {
		return f.Block.Result
	}
	return f.Owner.Skill().Result
}
