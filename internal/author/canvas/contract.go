package canvas

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/author/saveplan"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
)

func inputPath(name string) []string { return []string{"input", "properties", name} }

func requiredPath() []string { return []string{"input", "required"} }

func (e *editor) isInput(name string) bool { return yamlx.At(e.card.Node, inputPath(name)) != nil }

// editInput changes one of the card's own keys, or one of its inputs, whose port for set is NAME.KEY.
func (e *editor) editInput(edit Edit) {
	name, key := edit.Port, ""
	if dot := strings.LastIndexByte(name, '.'); edit.Op == "set" && dot >= 0 {
		name, key = name[:dot], name[dot+1:]
	}
	switch {
	case edit.Op == "add":
		e.addInput(vacant(cmp.Or(edit.Text, "value"), e.isInput), object(pair("type", node("string"))), true)
	case edit.Op == "set" && slices.Contains(cardKeys(), edit.Port):
		e.setKey(edit.Port, edit.Text)
	case !e.isInput(name):
		e.failf("the card does not spell out an input %q; edit the text", name)
	case edit.Op == "rename":
		e.renameInput(name, edit.Text)
	case edit.Op == "remove":
		e.removeInput(name)
	case key == "required" && edit.Text == "true":
		if field, _ := e.card.Input.Type().Field(name); field.Type != nil && field.Type.HasDefault {
			e.failf("%q has a default, so it can always be left out; clear the default to require it", name)
		}
		e.enlist(requiredPath(), name)
	case key == "required":
		e.unlist(requiredPath(), name)
	case key == "type":
		e.setType(name, edit.Text)
	case key != "default" && key != "description":
		e.failf("an input can be added, renamed or removed, or have its type, description, default or required set")
	case edit.Text == "":
		e.remove(under(inputPath(name), key))
	case key == "default":
		field, _ := e.card.Input.Type().Field(name)
		e.set(under(inputPath(name), key), valueOf(edit.Text, field.Type))
	default:
		e.setText(under(inputPath(name), key), edit.Text)
	}
}

// typeSource returns the keyword from which an input's type follows, or "" if the type can be chosen.
func typeSource(card *dag.Skill, name string) string {
	for _, keyword := range []string{"$ref", "enum", "const", "allOf", "anyOf", "oneOf"} {
		if yamlx.At(card.Node, inputPath(name)).Key(keyword) != nil {
			return keyword
		}
	}
	return ""
}

func inputOutlets(card *dag.Skill) []Outlet {
	outlets := outletsOf("input", card.Input.Type())
	for i, outlet := range outlets {
		outlets[i].FixedType = typeSource(card, outlet.Port) != ""
	}
	return outlets
}

// setType changes an input's type. One that could be null still can.
func (e *editor) setType(name, text string) {
	path := under(inputPath(name), "type")
	switch keyword := typeSource(e.card, name); {
	case keyword != "":
		e.failf("the type of %q follows from its %s; edit the text", name, keyword)
	case text == "" || text == "any":
		e.remove(path)
	case slices.Contains(new(yamlx.Reader).Strings(e.now(path)), "null"):
		e.set(path, yamlx.OneLine(node([]any{text, "null"})))
	default:
		e.set(path, node(text))
	}
}

// setText writes prose, with the last line break that a block of text has and that a form does not show.
func (e *editor) setText(path []string, text string) {
	text = strings.TrimSpace(text)
	if old := e.now(path); old != nil && strings.HasSuffix(old.Text, "\n") {
		text += "\n"
	}
	e.set(path, node(text))
}

// cardKeys are those that the input's node has as slots, beside its outlets.
func cardKeys() []string { return []string{"name", "description", "version", "owner", "examples"} }

// cardSlots shows a list with an item on each line.
func cardSlots(card *yamlx.Node) (slots []*Slot) {
	for _, key := range cardKeys() {
		text := strings.Join(new(yamlx.Reader).Strings(card.Get(key)), "\n")
		slots = append(slots, &Slot{Port: key, Field: Field{Type: "string"}, Text: strings.TrimSpace(text)})
	}
	return slots
}

func (e *editor) setKey(key, text string) {
	var lines []any
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	switch {
	case key == "name" && !skill.IsName(strings.TrimSpace(text)):
		e.failf("%q cannot be a card's name; use an English letter, then letters, digits, _ or -, as in send_report", text)
	case lines == nil:
		e.remove([]string{key})
	case key == "examples":
		e.set([]string{key}, node(lines))
	default:
		e.setText([]string{key}, text)
	}
}

func (e *editor) addInput(name string, rules *yamlx.Node, required bool) {
	if input := e.card.Node.Get("input"); input.Key("$ref") != nil {
		e.failf("the card's input is a $ref; add to the schema that it names")
	}
	if required {
		e.enlist(requiredPath(), name)
	}
	e.set(inputPath(name), rules)
}

func (e *editor) removeInput(name string) {
	for _, w := range e.Wires {
		if w.From == (End{inputKey, name}) {
			e.detach(w)
		}
	}
	e.unlist(requiredPath(), name)
	e.discard(inputPath(name), 0)
}

// expose gives an argument from a new input of the card, which has the argument's schema.
func (e *editor) expose(n *Node, port string) {
	argument, isArgument := strings.CutPrefix(port, "with.")
	if !isArgument || n.slot(port) == nil || n.step.Callee == nil {
		e.failf("only an argument of a skill can become an input of the card")
		return
	}
	rules := node(saveplan.ArgumentSchema(n.step.Callee, argument))
	slices.SortStableFunc(rules.Fields, func(a, b yamlx.Field) int {
		first := []string{"description", "enum", "type"}
		return slices.Index(first, b.Key.Text) - slices.Index(first, a.Key.Text)
	})
	for i, field := range rules.Fields {
		if field.Value.Kind == yamlx.List {
			rules.Fields[i].Value = yamlx.OneLine(field.Value)
		}
	}
	name := vacant(argument, e.isInput)
	e.addInput(name, rules, n.slot(port).Required)
	e.fill(n, port, "${{ input."+name+" }}")
}

// keepOutput has the output schema follow the result, so that other cards can be checked against it. It declares what
// is new, and changes only those declarations that are just as it would have written them.
func (e *editor) keepOutput(after *drawing, edit Edit) {
	if after == nil {
		return
	}
	was, is := e.declarations(), after.declarations()
	if e.card.Node.Key("output") == nil && (len(is) > len(was) || edit.Node == resultKey && edit.Op == "connect") {
		// The whole result is declared, since a schema of the new field alone would hide the others.
		clear(was)
	}
	for _, slot := range slices.Concat(e.byKey[resultKey].Slots, after.byKey[resultKey].Slots) {
		old, wanted, path := was[slot.Port], is[slot.Port], []string{"output"}
		if reflect.DeepEqual(old.Value(), wanted.Value()) {
			continue
		}
		levels := 0
		if name, isField := strings.CutPrefix(slot.Port, "result."); isField {
			path, levels = []string{"output", "properties", name}, 2
		}
		output, written := e.now(path[:1]), e.now(path)
		switch isOurs := reflect.DeepEqual(written.Value(), old.Value()); {
		case !isOurs || written == nil && output != nil && output.Key("properties") == nil:
		case wanted == nil:
			e.prune(path, levels)
		default:
			e.set(path, wanted)
		}
	}
}

// declarations returns a schema for each slot of the result that is filled.
func (d *drawing) declarations() map[string]*yamlx.Node {
	maySkip := false
	for _, block := range []*dag.Block{d.card.Deps, d.card.Body} {
		block.Walk(func(s *dag.Step) { maySkip = maySkip || s.If != nil || s.ContinueOnError || s.MaxFailures != nil })
	}
	declared := map[string]*yamlx.Node{}
	for _, slot := range d.byKey[resultKey].Slots {
		if slot.template == nil {
			continue
		}
		t := d.typeOf(slot.template)
		if maySkip && t != nil && !t.May(schema.Null) {
			t = t.OrNull()
		}
		declared[slot.Port] = saveplan.SchemaOf(t)
		if !t.May(schema.List | schema.Object) {
			declared[slot.Port] = yamlx.OneLine(declared[slot.Port])
		}
	}
	return declared
}
