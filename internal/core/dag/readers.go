package dag

import (
	"slices"

	"skillrun/internal/lang/expr"
)

// OutputReader says, in words, what cannot do without a write's output, or returns "" if nothing needs it.
func (m *Machine) OutputReader(write *Node) string {
	if !m.reversed || write.Within(Undo) {
		return write.outputReader(true)
	}
	// A run that is being undone starts no step, but a workflow must finish if its own undo is to be used.
	if write.undoReadsOutput() {
		return "its undo"
	}
	for above := write.Parent(); above != nil; above = above.Parent() {
		if s := above.Skill(); s != nil && s.undo != nil {
			return write.outputReader(false)
		}
	}
	return ""
}

func (n *Node) undoReadsOutput() bool {
	return n.Skill() != nil && n.Skill().undo != nil && readsRoot(n.Skill().undo, "output")
}

// outputReader is OutputReader for a run that goes on. An output that is only handed on whole, as the result of the run, is not needed.
// byOutcomes counts a read through `outcomes` too, which gives a blank for a missing output and so cannot stop the run.
func (n *Node) outputReader(byOutcomes bool) string {
	if n.undoReadsOutput() && n.undoneOnFailure() {
		return "its undo"
	}
	for _, follower := range n.followers {
		if reader := follower.outputReader(byOutcomes); reader != "" {
			return reader
		}
	}
	frame := n.Frame
	switch frame.Role {
	case Items, Fallback:
		return frame.Owner.outputReader(byOutcomes)
	case Top, Undo, Round:
		return ""
	}
	if reader := frame.useOf(n.Step).reader; reader != nil {
		return "the step " + frame.node(reader).Path()
	}
	if byOutcomes && frame.useOf(n.Step).inOutcomes {
		return "an expression on outcomes." + n.Step.ID
	}
	return n.readerAbove(byOutcomes)
}

// outputUse is what the steps of a block, and its result, read of one step's output.
type outputUse struct {
	// reader is the first step that reads it.
	reader *Step
	// fields may have repeats.
	fields []string
	// resultNeedsField says that the result reads a field of it, and does not provide for a null.
	inResult, resultNeedsField bool
	// inOutcomes says that a step or the result reads it as the output of an outcome.
	inOutcomes bool
	// outcomeFields are those that may be read in that way.
	outcomeFields []string
}

// useOf works out the uses of all the block's steps at once, since every write asks for its own.
func (f *Frame) useOf(step *Step) outputUse {
	f.Block.usesOnce.Do(func() { f.Block.uses = f.Block.outputUses(f.result()) })
	return f.Block.uses[step.ID]
}

func (b *Block) outputUses(result *expr.Template) map[string]outputUse {
	uses := map[string]outputUse{}
	for _, step := range b.Steps {
		for _, m := range mentions(step.Step) {
			if m.output && uses[m.id].reader == nil {
				uses[m.id] = outputUse{reader: step}
			}
		}
	}
	ofSteps := b.Refs()
	outcomeFields, readsOutcomeOutputs := fieldsOfOutputs(append(b.templates(), result))
	for i, ref := range slices.Concat(ofSteps, result.Refs()) {
		// A list of outcomes is taken apart by other expressions, so any that reads a field `output` may be reading this one.
		if ref.Root == "outcomes" && readsOutcomeOutputs && (len(ref.Path) == 1 || len(ref.Path) > 1 && ref.Path[1] == "output") {
			use := uses[ref.Name()]
			use.inOutcomes, use.outcomeFields = true, outcomeFields
			uses[ref.Name()] = use
		}
		if ref.Root != "steps" {
			continue
		}
		use, isField := uses[ref.Name()], len(ref.Path) > 1
		if isField {
			use.fields = append(use.fields, ref.Path[1])
		}
		if i >= len(ofSteps) {
			use.inResult, use.resultNeedsField = true, use.resultNeedsField || isField && !ref.Guarded
		}
		uses[ref.Name()] = use
	}
	return uses
}

// fieldsOfOutputs is Template.FieldsUnder("output") for several templates.
func fieldsOfOutputs(templates []*expr.Template) (fields []string, isRead bool) {
	for _, template := range templates {
		some, reads := template.FieldsUnder("output")
		fields, isRead = append(fields, some...), isRead || reads
	}
	return fields, isRead
}

// readerAbove is outputReader for the card or the group that the node's step is written in.
func (n *Node) readerAbove(byOutcomes bool) string {
	frame, owner := n.Frame, n.Frame.Owner
	isOutput := func(ref expr.Ref) bool { return ref.Root == "steps" && ref.Name() == n.Step.ID }
	use := frame.useOf(n.Step)
	inResult := use.inResult || frame.result() == nil && frame.Block.Last == n.Step
	switch {
	case frame.Role == Dependencies && slices.ContainsFunc(owner.Skill().Reads, isOutput):
		return owner.Skill().ID
	case frame.Role == Dependencies || !inResult:
		return ""
	case frame.Role == Workflow && (owner.Skill().Output != nil || use.resultNeedsField):
		return "the result of " + owner.Skill().ID
	case use.resultNeedsField:
		return "the plan's result"
	}
	return owner.outputReader(byOutcomes)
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
	for _, template := range b.templates() {
		refs = append(refs, template.Refs()...)
	}
	return refs
}

// templates returns those of the block's steps, at any depth. Some are nil.
func (b *Block) templates() (all []*expr.Template) {
	b.Walk(func(step *Step) { all = append(all, step.ownTemplates()...) })
	return all
}

func (s *Step) ownTemplates() []*expr.Template {
	return append(s.Wait.Templates(), s.If, s.ForEach, s.With, s.Value, s.Result)
}

// Refs returns what the step reads, with the steps of its group.
func (s *Step) Refs() (refs []expr.Ref) {
	for _, template := range append(s.ownTemplates(), s.Group.templates()...) {
		refs = append(refs, template.Refs()...)
	}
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
	if n.Frame.Block != nil {
		for _, name := range n.Frame.useOf(n.Step).fields {
			add(name)
		}
	}
	if n.Item >= 0 {
		n = n.Parent()
	}
	for _, name := range n.Frame.useOf(n.Step).outcomeFields {
		if declared == nil || slices.Contains(declared, name) {
			add(name)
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
