package cardtest

import (
	"cmp"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// failed is the rule of a test that ran and did not pass.
const failed = "test-failed"

// shownLength bounds a value in a message.
const shownLength = 200

// judge returns the ways in which a result departs from what the test expects.
func (t *trial) judge(result *engine.Result) (found diag.List) {
	if t.blocked != nil {
		return diag.List{*t.blocked}
	}
	failure := result.Error
	switch {
	case result.Status == dag.Waiting && failure == nil:
		return diag.List{
			diag.Errorf(t.node.Pos, failed, "the call waits for a person to choose, at %s", result.Waiting[0].Step).
				WithHint("give one(…) a list of exactly one"),
		}
	case t.fails == nil && failure != nil && !t.expectsError():
		return diag.List{diag.Errorf(t.node.Pos, failed, "the call failed with %s: %s", failure.Code, failure.Message)}
	case t.fails == nil:
	case failure == nil && len(t.card.Checks) > 0 && len(t.held) == 0:
		return diag.List{
			diag.Errorf(
				t.fails.Pos,
				failed,
				"the call should fail with %q, but every check passed, and it gave %s",
				t.fails.Text,
				show(result.ShownOutput),
			),
		}
	case failure == nil:
		return diag.List{
			diag.Errorf(t.fails.Pos, failed, "the call should fail with %q, and succeeded with %s", t.fails.Text, show(result.ShownOutput)),
		}
	case t.fails.Text != string(failure.Code) && !strings.Contains(oneLine(failure.Message), oneLine(t.fails.Text)):
		found.Add(
			diag.Errorf(t.fails.Pos, failed, "the call should fail with %q, and failed with %s: %s", t.fails.Text, failure.Code, failure.Message),
		)
	}
	if t.output != nil {
		found.Add(differences("output", t.output, result.Output, t.card.Output.Type())...)
	}
	return append(found, unmet(t.expect, t.ending(result))...)
}

// unmet returns a finding for each condition that does not hold.
func unmet(conditions []*expr.Template, env expr.Env) (found diag.List) {
	for _, condition := range conditions {
		at := condition.Node()
		holds, err := condition.Test(env)
		if err != nil {
			found.Add(diag.Errorf(at.Pos, failed, "%v", err))
		} else if !holds {
			found.Add(diag.Errorf(at.Pos, failed, "`%s` is false", oneLine(at.Text)).WithHint("%s", facts(condition, env)))
		}
	}
	return found
}

// expectsError reports whether the test judges a failure by its conditions alone.
func (t *trial) expectsError() bool { return t.output == nil && reads(t.expect, "error") }

func reads(conditions []*expr.Template, name string) bool {
	isName := func(ref expr.Ref) bool { return ref.Root == name }
	return slices.ContainsFunc(conditions, func(c *expr.Template) bool { return slices.ContainsFunc(c.Refs(), isName) })
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func show(v any) string { return value.Shorten(value.JSON(v), shownLength) }

// ending is what the card's expressions read at the end, with the names that only a test has.
type ending struct {
	expr.Env
	own expr.Values
}

func (e ending) Lookup(root, name string) (any, bool) {
	if _, isOwn := e.own[root]; isOwn {
		return e.own.Lookup(root, name)
	}
	return e.Env.Lookup(root, name)
}

func (t *trial) ending(result *engine.Result) ending {
	warnings := []any{}
	for _, warning := range result.Warnings {
		warnings = append(warnings, warning)
	}
	own := expr.Values{
		"output": result.Output, "request": nil, "requests": append([]any{}, t.requests...), "error": nil,
		"warnings": warnings, "degraded": len(result.Steps) > 0 && result.Steps[0].Degraded,
	}
	own["approvals"], own["approval"] = t.approvalValues()
	own["waits"], own["undos"] = t.waitValues(), t.undos
	own["confirm"] = t.confirmSentences()
	if count := len(t.requests); count > 0 {
		own["request"] = t.requests[count-1]
	}
	if failure := result.Error; failure != nil {
		own["error"] = map[string]any{"code": string(failure.Code), "message": failure.Message}
	}
	return ending{t.env, own}
}

// facts words the values that a condition compared and read.
func facts(condition *expr.Template, env expr.Env) string {
	var said []string
	for _, fact := range condition.Facts(env) {
		text := "missing"
		if !expr.IsAbsent(fact.Value) {
			text = show(fact.Value)
		}
		if line := fact.Text + " is " + text; !slices.Contains(said, line) {
			said = append(said, line)
		}
	}
	return cmp.Or(strings.Join(said, "; "), "it does not read any value, so it is always false")
}
