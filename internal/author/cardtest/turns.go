package cardtest

import (
	"cmp"
	"slices"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
	"skillrun/internal/model/agent"
)

// This file reads the tests of a conversation, and converse.go runs them.

// TurnKeys returns the keys of one of a test's turns.
func TurnKeys() []string { return []string{"user", "model", "given", "expect"} }

// TurnGivenKeys returns the keys of a turn's given.
func TurnGivenKeys() []string { return []string{"calls", "run"} }

// ClockKeys returns the keys of a turn's given.run.
func ClockKeys() []string { return []string{"now", "today"} }

// CallKeys returns the keys of a stand-in under given.calls.
func CallKeys() []string { return []string{"skill", "input", "output", "error"} }

// scriptedTurn is one message of the person's, with what the model answers and what must come of it.
type scriptedTurn struct {
	node  *skill.Node
	user  string
	model []*skill.Node
	calls []givenCall
	// now is the time from this turn on, or zero if the test gives none.
	now    time.Time
	expect []*expr.Template
}

// givenCall ends each call of a skill whose arguments include input.
type givenCall struct {
	callee *dag.Skill
	input  *skill.Node
	answer
}

func (c givenCall) fits(callee *dag.Skill, input map[string]any) bool {
	return c.callee.ID == callee.ID && (c.input == nil || differences("input", c.input, input, callee.Input.Type()) == nil)
}

// TurnScope returns what the conditions of a turn can read.
func TurnScope(snapshot *catalog.Snapshot, card *dag.Skill) dag.Scope {
	text := schema.Of(schema.String)
	field := func(name string, t *schema.Type) schema.Field {
		return schema.Field{Name: name, Type: t, Required: true}
	}
	failure := schema.ObjectOf(field("code", skill.CodeType()), field("message", text))
	calls := schema.ListOf(schema.ObjectOf(field("skill", text), field("input", nil), field("output", nil)))
	return snapshot.After(card, map[string]*schema.Type{
		"reply": text, "question": nil, "calls": calls, "writes": calls, "error": failure.OrNull(), "warnings": schema.ListOf(text),
		"failures":  schema.ListOf(schema.ObjectOf(field("skill", text), field("input", nil), field("error", failure))),
		"rejection": text, "undos": schema.ListOf(undoType()),
	})
}

// conversation reads a test that has turns.
func (r *reader) conversation(t *test) {
	n := t.node
	err := agent.CanConverse(r.card)
	if err != nil {
		r.Errorf(n.Key("turns"), rule, "%s", skill.AsError(err).Message)
	}
	for _, key := range []*skill.Node{n.Key("input"), n.Key("output"), n.Key("fails"), n.Key("expect")} {
		if key != nil {
			r.Errorf(key, "conflicting-fields", `a test has both "turns" and %q`, key.Text).Hint = `give each turn its own "expect"`
		}
	}
	for _, key := range []*skill.Node{n.Get("given").Key("response"), n.Get("given").Key("steps")} {
		if key != nil {
			r.Errorf(key, rule, "a test that has turns cannot use given.%s", key.Text).Hint = `give the outputs of its skills under "calls"`
			return
		}
	}
	t.given = r.given(n.Get("given"))
	now := t.now
	for i, item := range r.List(n.Get("turns")) {
		turn := r.scriptedTurn(item)
		switch clock := item.Get("given").Get("run"); {
		case turn.now.IsZero():
			turn.now = now
		case i > 0 && now.IsZero():
			r.Errorf(clock, rule, "this turn has a time, but the turns before it have none").Hint = "give the test its starting time under given.run"
		case turn.now.Before(now):
			r.Errorf(clock, rule, "this is earlier than the time before it, %s", now.Format(time.RFC3339)).Hint = "move the clock only forward"
		}
		now, t.turns = turn.now, append(t.turns, turn)
	}
	if t.turns == nil && r.Found == nil {
		r.Errorf(n.Key("turns"), rule, "the test has no turns").Hint = "write one, as in [{user: Hello, model: Hello!}]"
	}
}

func (r *reader) scriptedTurn(n *skill.Node) scriptedTurn {
	turn := scriptedTurn{node: n}
	if !r.Object(n, "a turn", TurnKeys()...) {
		return turn
	}
	turn.user, turn.model = r.String(r.Require(n, "a turn", "user")), oneOrMore(n.Get("model"))
	for _, answer := range turn.model {
		r.String(answer)
	}
	if given := n.Get("given"); given != nil && r.Object(given, `a turn's "given"`, TurnGivenKeys()...) {
		turn.calls = r.givenCalls(given.Get("calls"))
		if run := given.Get("run"); r.Object(run, `a turn's "run"`, ClockKeys()...) {
			turn.now = r.clock(run)
		}
	}
	turn.expect = r.conditions(n.Get("expect"), TurnScope(r.snapshot, r.card))
	if !reads(turn.expect, "rejection") {
		for _, answer := range turn.model {
			r.scriptedSkills(answer)
		}
	}
	return turn
}

func (r *reader) givenCalls(n *skill.Node) (calls []givenCall) {
	for _, item := range r.List(n) {
		if !r.Object(item, "a call", CallKeys()...) {
			continue
		}
		callee := r.callee(r.Require(item, "a call", "skill"))
		if callee == nil {
			continue
		}
		call := givenCall{callee: callee, input: item.Get("input")}
		r.object(call.input)
		r.knownFields(call.input, callee.Input.Type(), "the input of "+callee.ID)
		switch {
		case item.Key("error") == nil:
			call.Body = r.givenOutput(cmp.Or(item.Get("output"), &skill.Node{Pos: item.Pos}), callee)
		case item.Key("output") != nil:
			r.Errorf(item.Key("error"), "conflicting-fields", `a call has both "output" and "error"`).Hint = "keep one of them"
		default:
			call.failure = r.failure(item.Get("error"))
		}
		calls = append(calls, call)
	}
	return calls
}

// callee resolves a skill's name as a step of the card would, or returns nil.
func (r *reader) callee(n *skill.Node) *dag.Skill {
	name := r.String(n)
	if name == "" {
		return nil
	}
	callee, err := r.resolve(name)
	if err != nil {
		r.Errorf(n, rule, "%v", err)
		return nil
	}
	return callee
}

func (r *reader) resolve(name string) (*dag.Skill, error) {
	callee, err := r.snapshot.Resolve(r.card.DomainName() + "." + name)
	if err != nil {
		return r.snapshot.Resolve(name)
	}
	return callee, nil
}

// givenOutput reads the output of a call in a conversation. It may leave fields out, and have the mask for any value.
func (r *reader) givenOutput(n *skill.Node, callee *dag.Skill) any {
	before := len(r.Found)
	r.knownFields(n, callee.Output.Type(), "the output of "+callee.ID)
	shaped, problems := callee.Output.Shape(n.Value())
	if problems == nil || len(r.Found) > before {
		return shaped
	}
	isExcused := func(p schema.Problem) bool { return p.Missing || yamlx.Descend(n, p.Path).Text == config.Mask }
	r.report(n, "this does not fit the output of "+callee.ID, slices.DeleteFunc(problems, isExcused))
	return n.Value()
}
