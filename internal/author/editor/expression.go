package editor

import (
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/author/cardtest"
	"skillrun/internal/author/keydocs"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/yamlx"
)

// scope returns what the innermost template around the cursor can read.
func (q *question) scope() (_ dag.Scope, known bool) {
	var scopes map[*expr.Template]dag.Scope
	switch {
	case q.kind == keydocs.Plan:
		plan, _ := skill.ParsePlan(q.root)
		scopes = q.snapshot.PlanScopes(plan)
	case q.card == nil:
		return dag.Scope{}, false
	case len(q.path) > 2 && q.path[0] == "tests" && q.path[2] == "turns":
		return cardtest.TurnScope(q.snapshot, q.snapshot.Link(q.card.Card)), true
	case len(q.path) > 0 && q.path[0] == "tests":
		return cardtest.Scope(q.snapshot, q.snapshot.Link(q.card.Card)), true
	default:
		scopes = q.snapshot.CardScopes(q.card.Card)
	}
	for _, n := range slices.Backward(q.nodes) {
		for template, scope := range scopes {
			if template.Node().Pos == n.Pos {
				return scope, true
			}
		}
	}
	if q.card == nil {
		return dag.Scope{}, false
	}
	// A check or a handler that is half written has no template yet.
	return q.snapshot.After(q.snapshot.Link(q.card.Card), nil), true
}

// inExpression completes the end of an expression's text.
func (q *question) inExpression(text string) Completion {
	completion := Completion{Typed: trailing(text, isNameRune)}
	text = strings.TrimSuffix(text, completion.Typed)
	scope, known := q.scope()
	receiver, isMember := strings.CutSuffix(text, ".")
	switch {
	case isMember && known:
		completion.Items = q.members(scope, strings.TrimSuffix(receiver, "?"))
	case !isMember:
		if known {
			for _, name := range scope.Names("") {
				completion.Items = append(completion.Items, q.rootItem(name))
			}
		}
		for _, f := range expr.Functions() {
			completion.Items = append(completion.Items, Item{Label: f.Name, Kind: Function, Detail: f.Signature, Doc: f.Meaning})
		}
	}
	return completion
}

func (q *question) rootItem(name string) Item {
	return Item{Label: name, Kind: Name, Source: posOf(q.root.Key(name)), Doc: map[string]string{
		"input": "The arguments, with their defaults filled in.", "steps": "Each step's output, by its id.",
		"outcomes": "How each step ended: its status and error, and for each item of a batch also item, index, row and output.",
		"item":     "The current element of for_each.", "index": "The place of the current element, from 0.",
		"run": "The run's id, and its time and day.", "call": "This call's idempotency key, and the present time.",
		"approval": "The last approval that was asked.", "approvals": "Each approval that was asked.",
		"caller": "Who is asking.", "session": "What this conversation remembers.",
		"vars": "The configuration's vars.", "secrets": "The configuration's secrets, which are masked in all output.",
		"response": "The handler's answer.", "output": "The card's result.", "completeness": "The share of the output's fields that are filled.",
		"request": "What the handler was last given to send.", "requests": "What the handler was given to send, attempt by attempt.",
		"confirm": "The card's `confirm`, with its values filled in.",
		"waits":   "The `step`, `event` and `key` of each wait for an event.",
		"undos":   "The `step`, `skill`, `input` and `output` of each undo that succeeded.",
		"error":   "The call's failure, or null.", "warnings": "The run's warnings.", "degraded": "Whether the result is a stand-in, stale or cut off.",
	}[name]}
}

// members returns what can follow a dot after the text.
func (q *question) members(scope dag.Scope, text string) []Item {
	switch receiver := operandBefore(text); receiver {
	case "steps", "outcomes":
		return q.steps(scope)
	case "vars", "secrets":
		return q.configured(receiver, scope.Names(receiver))
	case "":
		// In map(rows, .name), the dot follows an element of the first argument.
		return q.typeOf(scope, firstArgument(text)).child("0").fields()
	default:
		return q.typeOf(scope, receiver).fields()
	}
}

// steps leaves out those that the cursor stands in, since no step can read itself.
func (q *question) steps(scope dag.Scope) (items []Item) {
	for _, id := range scope.Names("steps") {
		step := scope.Step(id)
		if !slices.ContainsFunc(q.nodes[1:], func(n *skill.Node) bool { return n.Kind == yamlx.Map && n.Pos == step.Node.Pos }) {
			items = append(items, stepItem(id, step))
		}
	}
	return items
}

// stepsAround returns the other steps of the lists that the cursor stands in.
func (q *question) stepsAround() (items []Item) {
	for i, name := range q.path[:len(q.path)-1] {
		if name != "steps" && name != "depends_on" {
			continue
		}
		plan, _ := skill.ParsePlan(
			&skill.Node{Kind: yamlx.Map, Fields: []yamlx.Field{{Key: &skill.Node{Kind: yamlx.String, Text: "steps"}, Value: q.nodes[i+1]}}},
		)
		for _, step := range plan.Steps {
			if step.Node != q.nodes[i+2] && step.ID != "" {
				items = append(items, Item{Label: step.ID, Kind: Name, Source: step.Node.Pos})
			}
		}
	}
	return items
}

// typeOf has the checker type an expression, and finds the schema behind a plain reference.
func (q *question) typeOf(scope dag.Scope, text string) (t typed) {
	template, _ := expr.CompileBare(&skill.Node{Kind: yamlx.String, Text: text})
	if ref, plain := template.Reference(); plain {
		path := ref.Path
		switch ref.Root {
		case "input", "output":
			t.source = q.root.Get(ref.Root)
		case "steps":
			t.source, path = outputOf(scope.Step(ref.Name())).source, path[min(1, len(path)):]
		}
		for _, name := range path {
			t.source = t.source.Get("properties").Get(name)
		}
	}
	t.typ, _ = template.Check(scope)
	return t
}

// operandBefore returns the chain of names, calls and indexes that text ends with.
func operandBefore(text string) string {
	start := scanBack(text, func(c rune) bool { return !isNameRune(c) && c != '.' && c != '?' })
	return strings.TrimLeft(text[start:], "?")
}

// firstArgument returns that of the innermost call around the end of text which has a second one.
func firstArgument(text string) string {
	for {
		start := scanBack(text, func(rune) bool { return false })
		if start == 0 {
			return ""
		}
		depth := 0
		for i, c := range text[start:] {
			depth += nesting(c)
			if c == ',' && depth == 0 && text[start-1] == '(' {
				return text[start : start+i]
			}
		}
		text = text[:start-1]
	}
}

// scanBack returns the offset after the last character of text that opens a bracket which stays open, or that stops
// and stands in no brackets.
func scanBack(text string, stops func(rune) bool) int {
	depth, runes := 0, []rune(text)
	for i, c := range slices.Backward(runes) {
		depth -= nesting(c)
		if depth < 0 || depth == 0 && nesting(c) == 0 && stops(c) {
			return len(string(runes[:i+1]))
		}
	}
	return 0
}

func nesting(c rune) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}
