// Package cardtest reads the tests that cards carry, and runs them through the engine with stand-ins for the world.
package cardtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/value/calendar"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
)

// Keys returns the keys of a test.
func Keys() []string { return []string{"name", "input", "given", "output", "expect", "fails", "turns"} }

// test is one item of a card's tests.
type test struct {
	node  *skill.Node
	name  string
	input map[string]any
	given
	output *skill.Node
	expect []*expr.Template
	fails  *skill.Node
	// turns is set for the test of a conversation, which has no input, output, expect or fails.
	turns []scriptedTurn
	// found are the mistakes in the test itself, which is not run if any is an error.
	found diag.List
}

// reader reads the tests of one card.
type reader struct {
	skill.Reader
	snapshot *catalog.Snapshot
	card     *dag.Skill
}

// Check returns the mistakes in a card's tests. None of them keeps the card from being served.
// The tests of a broken card are not judged, since its own errors would echo in them.
func Check(snapshot *catalog.Snapshot, card *dag.Skill) (found diag.List) {
	for _, t := range read(snapshot, card) {
		found.Add(t.found...)
	}
	return masked(snapshot, found)
}

func masked(snapshot *catalog.Snapshot, found diag.List) diag.List {
	masker := snapshot.Config.Masker
	for i := range found {
		found[i].Message, found[i].Hint = masker.Text(found[i].Message), masker.Text(found[i].Hint)
	}
	return found
}

// Scope returns what a card's expect conditions can read.
func Scope(snapshot *catalog.Snapshot, card *dag.Skill) dag.Scope {
	text := schema.Of(schema.String)
	failure := schema.ObjectOf(schema.Field{Name: "code", Type: skill.CodeType()}, schema.Field{Name: "message", Type: text})
	return snapshot.After(card, map[string]*schema.Type{
		"request": nil, "requests": schema.ListOf(nil), "error": failure.OrNull(),
		"warnings": schema.ListOf(text), "degraded": schema.Of(schema.Bool), "confirm": confirmType(card),
		"approval": approvalType(), "approvals": schema.ListOf(approvalType()), "waits": schema.ListOf(waitType()),
		"undos": schema.ListOf(undoType()),
	})
}

func read(snapshot *catalog.Snapshot, card *dag.Skill) (tests []*test) {
	list := card.Node.Get("tests")
	if list == nil || card.Broken != "" {
		return nil
	}
	r := &reader{snapshot: snapshot, card: card}
	items := r.List(list)
	if r.Found != nil {
		return []*test{{node: list, name: "tests", found: r.Found}}
	}
	lines := map[string]int{}
	for i, item := range items {
		r.Reader = skill.Reader{}
		t := r.test(item)
		t.name = cmp.Or(t.name, fmt.Sprint("test ", i+1))
		if line, taken := lines[t.name]; taken {
			r.Errorf(cmp.Or(item.Get("name"), item), rule, "the test at line %d has this name too", line).Hint = "say what is different about this one"
		}
		lines[t.name], t.found = item.Pos.Line, r.Found
		tests = append(tests, t)
	}
	return tests
}

// rule is the id of the findings that only a test can have.
const rule = "bad-test"

func (r *reader) test(n *skill.Node) *test {
	t := &test{node: n}
	if !r.Object(n, "a test", Keys()...) {
		return t
	}
	misspelt := r.Found != nil
	t.name = r.String(n.Get("name"))
	if n.Key("turns") != nil {
		r.conversation(t)
		return t
	}
	if key := n.Get("given").Key("calls"); key != nil {
		r.Errorf(key, rule, `"calls" is for a test that has "turns"`).Hint = `give the mock results of a card's own steps under "steps"`
	}
	t.input, t.given = r.object(n.Get("input")), r.given(n.Get("given"))
	t.output, t.fails = n.Get("output"), r.fails(n.Get("fails"))
	if t.output != nil && t.fails != nil {
		r.Errorf(n.Key("fails"), "conflicting-fields", `a test has both "output" and "fails"`).Hint = "a call that fails has no output: keep one of them"
	}
	if t.fails == nil && r.Found == nil && !misspelt {
		_, problems := r.card.Input.Prepare(t.input, r.card.DropExtra)
		r.report(cmp.Or(n.Get("input"), n), "this input would be refused", problems)
	}
	r.knownFields(t.output, r.card.Output.Type(), "the output of "+r.card.ID)
	if expect := n.Get("expect"); expect != nil {
		t.expect = r.conditions(expect, Scope(r.snapshot, r.card))
	}
	return t
}

func (r *reader) conditions(n *skill.Node, scope dag.Scope) (templates []*expr.Template) {
	for _, condition := range oneOrMore(n) {
		before := len(r.Found)
		template := r.Condition(condition)
		templates = append(templates, template)
		if len(r.Found) == before {
			r.Found.Add(template.CheckCondition(scope)...)
		}
	}
	return templates
}

func (r *reader) fails(n *skill.Node) *skill.Node {
	before := len(r.Found)
	if n != nil && (r.String(n) == "" || n.Kind == yamlx.Bool) && len(r.Found) == before {
		r.Errorf(n, rule, `"fails" must say how the call fails`).Hint = "write a part of the message, or a code such as not_found"
	}
	return n
}

func oneOrMore(n *skill.Node) []*skill.Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == yamlx.List:
		return n.Items
	}
	return []*skill.Node{n}
}

// object reads a map with free keys as a value.
func (r *reader) object(n *skill.Node) map[string]any {
	object := map[string]any{}
	for _, field := range r.Entries(n) {
		object[field.Key.Text] = field.Value.Value()
	}
	return object
}

// report adds a value's problems at their places under n. A misspelt field is not also reported as missing.
func (r *reader) report(n *skill.Node, what string, problems schema.Problems) {
	misspelt := slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.Unknown })
	for _, problem := range problems {
		if !problem.Missing || !misspelt {
			r.Errorf(yamlx.Descend(n, problem.Path), rule, "%s: %s", what, problem.Message).Hint = cmp.Or(
				problem.Hint,
				"correct the test, or the schema",
			)
		}
	}
}

// knownFields reports the keys under n that a value of that type does not have.
func (r *reader) knownFields(n *skill.Node, t *schema.Type, owner string) {
	if n == nil || t == nil {
		return
	}
	for _, item := range n.Items {
		r.knownFields(item, t.Element(), owner)
	}
	for _, given := range n.Fields {
		if field, known := t.Field(given.Key.Text); known {
			r.knownFields(given.Value, field.Type, owner)
		} else if !t.Open && t.May(schema.Object) {
			r.Errorf(given.Key, rule, "%s has no field %q here", owner, given.Key.Text).Hint = diag.Suggest(given.Key.Text, t.FieldNames())
		}
	}
}

// moment reads a date, or a date with a time, in the configured zone unless it names its own.
func (r *reader) moment(n *skill.Node, example string, layouts ...string) time.Time {
	text := r.String(n)
	for _, layout := range layouts {
		if at, err := calendar.Parse(layout, text, r.snapshot.Config.Location); err == nil {
			return at
		}
	}
	if text != "" {
		r.Errorf(n, rule, "%q cannot be read as a time", text).Hint = "write it as in " + example
	}
	return time.Time{}
}
