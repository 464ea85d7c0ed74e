package engine

import (
	"cmp"
	"slices"

	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/expr"
)

// certainty says how far a value in a preview can be relied on.
type certainty struct {
	level certaintyLevel
	// source is the title of the write that an unknown value waits for, if that is known.
	source string
	// refusal is set if the value is unknown because its read fails as things stand.
	refusal *foreseenRefusal
	// isTarget says that the value comes from a read of the very thing that an earlier write is about.
	isTarget bool
}

type certaintyLevel uint8

const (
	certain certaintyLevel = iota
	// provisional is a value that was read now, and that an earlier write of the plan may change. It is shown, but
	// nothing is refused on account of it.
	provisional
	// unknown is a value that only a write will give.
	unknown
)

// and returns the certainty of a value that is made of two others.
func (c certainty) and(other certainty) certainty {
	refusal, isTarget := cmp.Or(c.refusal, other.refusal), c.isTarget || other.isTarget
	if other.level > c.level {
		c = other
	}
	c.refusal, c.isTarget = refusal, isTarget
	return c
}

// foresight is what a preview knows of one node beside its values.
type foresight struct {
	// changes is shared by all the nodes of the preview.
	changes *changes
	// output is that of the node's output, list that of its for_each, and arguments those of its input's fields.
	output, list certainty
	arguments    map[string]certainty
	// pattern is the call's input, with blanks for what is unknown.
	pattern map[string]any
	// conditional says that an earlier write's result decides whether the node runs, and repeated how often.
	conditional, repeated bool
	// ownDelay is what the node adds to the delay of those after it, and delay its own, once that has been needed.
	ownDelay delay
	delay    *delay
	// made says that the node is a read that is really made.
	made bool
	// write is set once the checks of a write have passed.
	write *shownWrite
	risk  risk
	// hasUntriedCheck says that a failing check of the write could not be tried even as things stand.
	hasUntriedCheck bool
	// quota is what the write would take, in a run that is a preview, and isCounted says that it has fitted.
	quota     *store.QuotaUse
	isCounted bool
}

// ahead returns the foresight of a node. Outside a preview all is certain.
func (s *state) ahead() *foresight {
	if s.foresight != nil {
		return s.foresight
	}
	if !s.node.InPreview() {
		return &foresight{}
	}
	if parent := s.node.Parent(); parent != nil && parent.InPreview() {
		above := s.run.state(parent).ahead()
		s.foresight = &foresight{changes: above.changes, conditional: above.conditional, repeated: above.repeated}
	} else {
		s.foresight = &foresight{changes: newChanges()}
	}
	return s.foresight
}

// outlook is a place where expressions stand, as a preview sees it.
type outlook struct {
	*state
	env expr.Env
	// frame is where steps are found, and call is the node whose input is read, or nil in a plan.
	frame *dag.Frame
	call  *dag.Node
}

func (s *state) stepOutlook() outlook {
	return outlook{s, stepEnv{s}, s.node.Frame, s.node.Frame.Call}
}

func (s *state) groupOutlook() outlook {
	return outlook{s, groupEnv{s}, s.node.Inner, s.node.Frame.Call}
}

func (s *state) cardOutlook() outlook { return outlook{s, cardEnv{s}, s.node.Steps(), s.node} }

// certaintyOf returns that of the least certain value that the templates read.
func (o outlook) certaintyOf(templates ...*expr.Template) (least certainty) {
	for _, template := range templates {
		for _, ref := range template.Refs() {
			least = least.and(o.certaintyOfRef(ref))
		}
	}
	return least
}

func (o outlook) certaintyOfRef(ref expr.Ref) (least certainty) {
	r := o.run
	switch ref.Root {
	case "steps", "outcomes":
		if step := o.frame.Find(ref.Name()); step != nil {
			return r.state(step).ahead().output
		}
	case "item", "index":
		if item := o.node.CurrentItem(); item != nil {
			return r.state(item.Parent()).ahead().list
		}
	case "input":
		if o.call == nil {
			return least
		}
		arguments := r.state(o.call).ahead().arguments
		if ref.Name() != "" {
			return arguments[ref.Name()]
		}
		for _, name := range sortedNames(arguments) {
			least = least.and(arguments[name])
		}
	}
	return least
}

// certaintyOfFrames returns that of the least certain output among the nodes of some frames, which may be nil.
func (r *run) certaintyOfFrames(frames ...*dag.Frame) (least certainty) {
	for _, frame := range frames {
		for i := 0; frame != nil && i < len(frame.Nodes); i++ {
			least = least.and(r.state(&frame.Nodes[i]).ahead().output)
		}
	}
	return least
}

// pattern evaluates as much of a template as is known, and leaves blanks for the rest.
func (o outlook) pattern(template *expr.Template) (any, error) {
	least := o.certaintyOf(template)
	if least.level != unknown {
		return template.Eval(o.env)
	}
	if fields, isMap := template.Fields(); isMap {
		object := make(map[string]any, len(fields))
		for _, field := range fields {
			v, err := o.pattern(field.Value)
			if err != nil {
				return nil, err
			}
			if !expr.IsAbsent(v) {
				object[field.Key.Text] = v
			}
		}
		return object, nil
	}
	if items, isList := template.Items(); isList {
		var list []any
		for _, item := range items {
			v, err := o.pattern(item)
			if err != nil {
				return nil, err
			}
			if !expr.IsAbsent(v) {
				list = append(list, v)
			}
		}
		return list, nil
	}
	if len(template.Parts()) > 1 {
		return o.textPattern(template)
	}
	return o.blankFor(template, least), nil
}

// textPattern is pattern for a template that is written as a text.
func (o outlook) textPattern(template *expr.Template) (gappedText, error) {
	var text gappedText
	for _, part := range template.Parts() {
		least := o.certaintyOf(part.Expr)
		switch {
		case part.Expr == nil:
			text = append(text, part.Text)
		case least.level != unknown:
			known, err := part.Expr.Text(o.env)
			if err != nil {
				return nil, err
			}
			text = append(text, known)
		default:
			switch gap := o.blankFor(part.Expr, least).(type) {
			case gappedText:
				text = append(text, gap...)
			case blank:
				text = append(text, gap)
			default:
				text = append(text, blank{source: least.source})
			}
		}
	}
	return text, nil
}

// blankFor returns the pattern of one expression whose value is unknown.
func (o outlook) blankFor(expression *expr.Template, least certainty) any {
	gap := blank{source: least.source}
	ref, isPlain := expression.Reference()
	switch {
	case !isPlain:
	case ref.Root == "input" && len(ref.Path) == 1:
		return o.run.state(o.call).ahead().pattern[ref.Name()]
	case ref.Root == "steps" && len(ref.Path) > 1 && o.frame.Find(ref.Name()).Step.Writes:
		gap.field = ref.Path[len(ref.Path)-1]
	}
	return gap
}

// changes is what the writes that a preview has simulated are about. It tells the reads that they may change from
// those that are about something else, so that cancelling one order puts off no check on another.
type changes struct {
	// names and values are those of the arguments of the writes and of their dependencies.
	names, values, domains map[string]bool
	// anything says that a write has an argument that is not known, or that the plan has waited.
	anything bool
	// waited says that it has waited, and keys holds the calls that would have taken each once_per key.
	waited bool
	keys   map[contest]*dag.Node
}

func newChanges() *changes {
	return &changes{names: map[string]bool{}, values: map[string]bool{}, domains: map[string]bool{}, keys: map[contest]*dag.Node{}}
}

func (c *changes) add(write *state) {
	c.domains[write.node.Skill().DomainName()] = true
	c.anything = c.anything || write.ahead().hasUnknownArgument()
	inputs := []map[string]any{write.input}
	for i := 0; write.node.Deps != nil && i < len(write.node.Deps.Nodes); i++ {
		inputs = append(inputs, write.run.state(&write.node.Deps.Nodes[i]).input)
	}
	for _, input := range inputs {
		for name := range input {
			c.names[name] = true
		}
		for _, text := range identifiersIn(input) {
			c.values[text] = true
		}
	}
}

// mayChange reports whether the writes may change what a read gives. They may if it is their target. If they
// only have other values for one of its arguments, they are about something else. Failing both, the domain decides.
func (c *changes) mayChange(read *state) bool {
	switch {
	case c.targets(read):
		return true
	case slices.ContainsFunc(sortedNames(read.tellingArguments()), func(name string) bool { return c.names[name] }):
		return false
	}
	return c.domains[read.node.Skill().DomainName()]
}

// targets reports whether the writes share a value with a read, or nothing tells what one side is about.
func (c *changes) targets(read *state) bool {
	values := identifiersIn(read.tellingArguments())
	return c.anything || len(values) == 0 || slices.ContainsFunc(values, func(text string) bool { return c.values[text] })
}

func (s *state) tellingArguments() map[string]any {
	if !s.run.afterFormat1 {
		return s.input
	}
	return s.node.Skill().TellingArguments(s.input)
}

// identifiersIn returns the texts and numbers in a value, any of which may name a thing.
func identifiersIn(v any) (texts []string) {
	switch v := v.(type) {
	case nil, bool:
	case map[string]any:
		for _, field := range v {
			texts = append(texts, identifiersIn(field)...)
		}
	case []any:
		for _, element := range v {
			texts = append(texts, identifiersIn(element)...)
		}
	default:
		texts = append(texts, value.Text(v))
	}
	return texts
}

func (f *foresight) hasUnknownArgument() bool {
	for _, argument := range f.arguments {
		if argument.level == unknown {
			return true
		}
	}
	return false
}

func titleOf(callee *dag.Skill) string { return cmp.Or(callee.Title, callee.ID) }
