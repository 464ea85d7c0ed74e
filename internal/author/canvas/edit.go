package canvas

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/config"
	"skillrun/internal/lang/yamlx"
)

// Edit is one thing that is done on a canvas.
type Edit struct {
	Op   string `json:"op" jsonschema:"add, remove, rename, set, connect, disconnect, or expose, which feeds an argument from a new input of the card"`
	Node string `json:"node,omitempty" jsonschema:"The key of the node that is changed or of the group that gets a step; $input is the card and its inputs"`
	Port string `json:"port,omitempty" jsonschema:"The slot, or on $input a card key such as owner, or an input with .type, .description, .default or .required"`
	Text string `json:"text,omitempty" jsonschema:"The skill to add, or $wait or $event for a wait; a new name; or the value to set, where empty clears a slot"`
	From *End   `json:"from,omitempty" jsonschema:"The outlet to connect or disconnect"`
	// Before lets an edit that reverses the last one give back the very bytes, which the edited text alone no longer tells.
	Before string `json:"before,omitempty" jsonschema:"The text before the last edit. If this edit reverses that one, it is the outcome"`
}

// editor makes the changes of one edit. After the first that fails, it makes none.
type editor struct {
	// drawing is the card as it was before the edit.
	*drawing
	// saved is the catalog without the draft, and snapshot is the catalog with it.
	saved, snapshot *catalog.Snapshot
	text            []byte
	// removed is the step or input that is being removed, whose own comments go with it.
	removed *yamlx.Node
	err     error
}

// Apply returns a workflow card's text after an edit, with its comments and layout. It makes an edit that the checker
// will object to, so that the objection can be shown, and fails only for one that cannot be written down.
func Apply(base *catalog.Snapshot, path, text string, edit Edit) (string, error) {
	e := &editor{saved: base, snapshot: base.Edit(path, text), text: []byte(text)}
	e.drawing = draw(e.snapshot, path)
	if e.drawing == nil {
		return "", fmt.Errorf("the canvas needs a workflow card of at most %d steps, with no faults in its YAML; edit the text", maxSteps)
	}
	e.apply(edit)
	if e.err != nil {
		return text, e.err
	}
	edited := base.Edit(path, string(e.text))
	after := draw(edited, path)
	if edit.Before != "" && after.sameAs(draw(base.Edit(path, edit.Before), path)) {
		return edit.Before, nil
	}
	switch edit.Op {
	case "rename":
		e.refuseNewErrors(edited, path)
	case "add":
		// The result is as it was.
	default:
		e.keepOutput(after, edit)
	}
	return string(e.text), e.err
}

// refuseNewErrors fails a rename that has left the card with more errors, as one does that a part of the card could not follow.
func (e *editor) refuseNewErrors(edited *catalog.Snapshot, path string) {
	errorsIn := func(snapshot *catalog.Snapshot) diag.List {
		_, found := snapshot.At(path)
		return slices.DeleteFunc(slices.Clone(found), func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	}
	before, after := errorsIn(e.snapshot), errorsIn(edited)
	if len(after) <= len(before) {
		return
	}
	isNew := func(d diag.Diagnostic) bool {
		return !slices.ContainsFunc(before, func(old diag.Diagnostic) bool { return old.Message == d.Message })
	}
	first := after[max(slices.IndexFunc(after, isNew), 0)]
	e.failf("this name would break line %d: %s; choose another, or edit the text", first.Line, first.Message)
}

func (e *editor) apply(edit Edit) {
	ops := []string{"add", "remove", "rename", "set", "connect", "disconnect", "expose"}
	switch n := e.byKey[edit.Node]; {
	case !slices.Contains(ops, edit.Op):
		e.failf("there is no edit %q; %s", edit.Op, diag.Suggest(edit.Op, ops))
	case edit.Op == "add" && edit.Node != inputKey:
		e.addStep(edit.Node, edit.Text)
	case n == nil:
		e.failf("the card has no step %q", edit.Node)
	case n.Key == inputKey:
		e.editInput(edit)
	case edit.Op == "set":
		e.fill(n, edit.Port, edit.Text)
	case edit.Op == "expose":
		e.expose(n, edit.Port)
	case edit.Op == "rename" && edit.Port != "":
		e.renameField(n, edit.Port, edit.Text)
	case edit.Op == "connect", edit.Op == "disconnect":
		e.join(*cmp.Or(edit.From, &End{}), n, edit.Port, edit.Op == "connect")
	case n.step == nil:
		e.failf("the result is not a step; change its fields")
	case edit.Op == "rename":
		e.renameStep(n, edit.Text)
	default:
		e.removeStep(n)
	}
}

func (e *editor) failf(format string, args ...any) {
	e.err = cmp.Or(e.err, fmt.Errorf(format, args...))
}

func (e *editor) change(do func(text []byte) ([]byte, error)) {
	if e.err != nil {
		return
	}
	edited, err := do(e.text)
	if err == nil {
		edited, err = yamlx.KeepComments(e.text, edited, func(line int) bool {
			return e.removed != nil && e.removed.Pos.Line <= line && line <= e.removed.End().Line
		})
	}
	if err != nil {
		e.err = err
		return
	}
	e.text = edited
}

func (e *editor) set(path []string, v *yamlx.Node) {
	// A new key of the card goes where people would look for it.
	order := []string{"name", "version", "owner", "description", "examples", "input", "output"}
	if at, card := slices.Index(order, path[0]), e.now(nil); at > 0 && card.Key(path[0]) == nil {
		for at--; at > 0 && card.Key(order[at]) == nil; {
			at--
		}
		e.change(func(text []byte) ([]byte, error) { return yamlx.AddAfter(text, order[at], path[0], node(nil)) })
	}
	e.change(func(text []byte) ([]byte, error) { return yamlx.Revise(text, path, v) })
}

func (e *editor) push(path []string, v *yamlx.Node) {
	e.change(func(text []byte) ([]byte, error) { return yamlx.Append(text, path, v) })
}

func (e *editor) remove(path []string) {
	e.change(func(text []byte) ([]byte, error) { return yamlx.Remove(text, path) })
}

// now returns what is at a path after the changes so far.
func (e *editor) now(path []string) *yamlx.Node {
	root, _ := yamlx.Parse("", e.text, yamlx.Limits{Bytes: len(e.text) + 1})
	return yamlx.At(root, path)
}

// prune removes the entry at a path, or the lists and maps around it that would be left empty, up to that many levels.
func (e *editor) prune(path []string, levels int) {
	if e.now(path) == nil {
		return
	}
	for ; levels > 0; levels-- {
		holder := e.now(path[:len(path)-1])
		if len(holder.Items)+len(holder.Fields) > 1 {
			break
		}
		path = path[:len(path)-1]
	}
	e.remove(path)
}

// discard is prune for a step or an input, which takes the comments on its own lines along.
func (e *editor) discard(path []string, levels int) {
	e.removed = e.now(path)
	e.prune(path, levels)
	e.removed = nil
}

// unlist takes a name out of the list at a path, and the list itself if nothing else is in it.
func (e *editor) unlist(path []string, name string) {
	if list := e.now(path); list != nil && list.Text == name {
		e.remove(path)
	} else if at := slices.Index(new(yamlx.Reader).Strings(list), name); at >= 0 {
		e.prune(under(path, strconv.Itoa(at)), 1)
	}
}

// enlist adds a name to the list at a path, unless it is there.
func (e *editor) enlist(path []string, name string) {
	if have := new(yamlx.Reader).Strings(e.now(path)); len(have) == 0 {
		e.set(path, yamlx.OneLine(node([]any{name})))
	} else if !slices.Contains(have, name) {
		e.push(path, node(name))
	}
}

// vacant returns stem, with a number if that is taken.
func vacant(stem string, taken func(string) bool) string {
	stem = strings.ReplaceAll(stem, "-", "_")
	if !isIdentifier(stem) {
		stem = "value"
	}
	name := stem
	for n := 2; taken(name); n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	return name
}

func (e *editor) isStep(id string) bool {
	return slices.ContainsFunc(e.Nodes, func(n *Node) bool { return n.step != nil && n.Name == id })
}

// The names that ask for a wait in place of a skill.
const (
	timeWait  = "$wait"
	eventWait = "$event"
)

// addStep adds a call of a skill, a wait, or a named value if there is no id, after the last step of the card or a group.
func (e *editor) addStep(group, id string) {
	path, result := stepsPath(), e.byKey[resultKey]
	if in := e.byKey[group]; in != nil && in.Kind == "group" {
		path, result = under(in.path, "steps"), in
	} else if group != "" {
		e.failf("%q is not a group of steps", group)
	}
	if len(e.byStep) >= maxSteps {
		e.failf("a canvas holds %d steps at most; move some into a card of their own", maxSteps)
	}
	var body yamlx.Field
	switch id {
	case "":
		body = pair("value", node(""))
	case timeWait:
		id, body = "wait", pair("wait", object(pair("for", node("1h"))))
	case eventWait:
		if len(e.events) == 0 {
			e.failf("there is no event to wait for; declare one under `events` in %s", config.FileName)
			return
		}
		id, body = "event", pair("wait", object(pair("event", node(e.events[0])), pair("timeout", node("1d"))))
	default:
		_, err := e.snapshot.ResolveIn(e.card.Card, id)
		e.err, body = cmp.Or(e.err, err), pair("skill", node(id))
	}
	e.push(path, object(pair("id", node(vacant(skill.DefaultStepID(id), e.isStep))), body))
	// A result that is not written is the last step's output, and that is now another step.
	for _, w := range e.Wires {
		if w.Kind == defaultWire && w.To.Node == result.Key {
			e.join(w.From, result, "result", true)
		}
	}
}

// spellOut turns a step that is only a skill's name into a map.
func (e *editor) spellOut(n *Node) {
	if n.step != nil && n.step.Node.Kind == yamlx.String {
		e.set(n.path, object(pair("skill", node(n.step.Node.Text))))
	}
}

// detach clears the far end of a wire whose source is going, if it was just that value. A condition or a loop is left
// for the checker to report, since without it a step would run when it was not meant to.
func (e *editor) detach(w Wire) {
	if w.Kind == afterWire || w.Kind == plainWire && w.To.Port != "if" && w.To.Port != "for_each" {
		e.join(w.From, e.byKey[w.To.Node], w.To.Port, false)
	}
}

func (e *editor) removeStep(n *Node) {
	for _, w := range e.Wires {
		if w.From.Node == n.Key {
			e.detach(w)
		}
	}
	if n.Dependency && n.Group == "" {
		e.discard(n.path, len(n.path)-1)
	} else {
		e.discard(n.path, 0)
	}
}

// fill writes text in a slot, or in a new field of the node's arguments, value or result.
func (e *editor) fill(n *Node, port, text string) {
	key, field, isField := strings.Cut(port, ".")
	slot, whole := n.slot(port), n.slot(key)
	holder := map[string]string{"skill": "with", "value": "value", "wait": "wait", "group": "result", "result": "result"}[n.Kind]
	if slot == nil && (key != holder || isField && field == "") {
		e.failf("%s has no slot %q", n.Key, port)
		return
	}
	if slot != nil && slot.Text == text {
		return
	}
	if port == "wait.event" {
		// A wait with no id is named after its event.
		e.setID(n, n.Name)
	}
	path := n.pathOf(port)
	switch {
	case text == "" && key == "wait":
		e.remove(path)
	case text == "" && key == "value" && (!isField || len(cmp.Or(e.now(n.pathOf(key)), object()).Fields) <= 1):
		e.set(n.pathOf(key), node(""))
	case text == "":
		e.prune(path, len(path)-len(n.path)-1)
	case isField && whole != nil && whole.Text != "" && whole.Text != "{}" && !whole.isOneStep():
		e.failf("%s is given as a whole; clear that before setting one field", key)
	case isField && whole != nil:
		e.set(n.pathOf(key), object(pair(field, valueOf(text, nil))))
	default:
		e.spellOut(n)
		e.set(path, valueOf(text, cmp.Or(slot, &Slot{}).takes))
	}
}

// join connects an outlet to a slot, or parts them. A port that ends in a dot asks for a new field.
func (e *editor) join(from End, to *Node, port string, connect bool) {
	source := e.byKey[from.Node]
	switch {
	case source == nil || source.outlet(from.Port) == nil:
		e.failf("%q has no output %q", from.Node, from.Port)
	case port == "after" && (source.step == nil || to.step == nil):
		e.failf("only a step can wait for another; connect this to an argument or a field")
	case port == "after" && connect:
		e.spellOut(to)
		e.enlist(to.pathOf(port), source.Name)
	case port == "after":
		e.unlist(to.pathOf(port), source.Name)
	case !connect:
		e.fill(to, port, "")
	case port == "if" || port == "for_each":
		e.fill(to, port, source.outlet(from.Port).Reads)
	default:
		if strings.HasSuffix(port, ".") {
			port += vacant(cmp.Or(from.Port, source.Name), func(name string) bool { return to.slot(port+name) != nil })
		}
		e.fill(to, port, "${{ "+source.outlet(from.Port).Reads+" }}")
	}
}
