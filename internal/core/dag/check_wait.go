package dag

import (
	"maps"
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
)

// waitTerm checks one of the values that say what ends a wait.
func (c *checker) waitTerm(template *expr.Template, in scope, kinds schema.Kind, what, hint string) {
	if t := in.check(template); template != nil && !t.May(kinds) {
		c.errorf(template.Node().Pos, "type-mismatch", "this must be %s, and it is %s", what, t).Hint = hint
	}
}

func (c *checker) length(template *expr.Template, in scope) {
	c.waitTerm(template, in, schema.String|schema.Number|schema.Integer, "a length of time", "write one such as 90s, 2h or 14d")
}

// wait checks a step's wait, and returns the type of its output: the event's data, or null.
func (c *checker) wait(wait *skill.Waiting, in scope) *schema.Type {
	const timeHint = "write one such as 2027-01-03T09:30:00, or an expression that gives one"
	c.waitTerm(wait.Key, in, schema.String|schema.Number|schema.Integer, "text or a number",
		"name the one field that the event's sender knows too")
	c.length(wait.Length, in)
	c.waitTerm(wait.Until, in, schema.String, "a time", timeHint)
	if literal, constant := wait.Until.Literal(); wait.Until != nil && constant {
		text, isText := literal.(string)
		if _, isTime := expr.ParseTime(text, time.UTC); isText && !isTime {
			c.errorf(wait.Until.Node().Pos, "invalid-value", "%s is not a date or a time", value.JSON(text)).Hint = timeHint
		}
	}
	c.waitFitsTimeout(wait)
	if wait.Event == nil {
		return schema.Of(schema.Null)
	}
	return c.eventType(wait.Event)
}

func (c *checker) eventType(name *skill.Node) *schema.Type {
	if c.owner == nil && (c.options.ByModel || c.options.HideVars) {
		// The plan could otherwise read the data of any event whose key it can guess.
		c.errorf(name.Pos, "unknown-event", "this plan cannot wait for an event").
			Hint = "its caller has no permission to read cards; call a skill that waits for the event instead"
		return nil
	}
	if c.owner != nil && !c.owner.Grants.Allows(skill.GrantEvents, name.Text) {
		c.want(skill.GrantEvents, name.Text, name.Pos)
		return nil
	}
	data, declared := c.names.Events[name.Text]
	if !declared {
		problem := c.errorf(name.Pos, "unknown-event", "there is no event %q", name.Text)
		problem.Hint = "declare it under `events` in skillrun.yaml"
		names := slices.Sorted(maps.Keys(c.names.Events))
		if nearest := diag.Nearest(name.Text, names); nearest != "" {
			problem.Hint, problem.Fix = diag.Suggest(name.Text, []string{nearest}), yamlx.Respell(name, names)
		}
		return nil
	}
	if data == nil {
		return schema.Of(schema.Object)
	}
	return data.Type()
}

// waitFitsTimeout warns of a wait that its workflow's timeout would cut short, as one from a domain's defaults easily does.
func (c *checker) waitFitsTimeout(wait *skill.Waiting) {
	if c.owner == nil || c.owner.Timeout == 0 || wait.Length == nil {
		return
	}
	written := wait.Length.Node()
	length, err := yamlx.ParseDuration(written.Text)
	if err == nil && length > c.owner.Timeout {
		c.found.Add(diag.Warnf(written.Pos, "wait-outlasts-timeout", "the card's timeout of %s is shorter than this wait of %s",
			c.owner.Timeout, written.Text).WithHint("a workflow's timeout includes the time that it waits; raise the card's timeout"))
	}
}

// callType is that of `call` outside a handler, where it has no idempotency key.
func callType() *schema.Type { return schema.ObjectOf(fields(schema.String, "now")...) }
