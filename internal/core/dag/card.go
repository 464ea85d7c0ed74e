package dag

import (
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
)

// checkCard checks every expression and call of a card, and fills in the rest of its Skill.
func (l *Linker) checkCard(s *Skill, scopes map[*expr.Template]Scope) {
	c := &checker{Linker: l, owner: s, scopes: scopes, columns: optionalColumns(s.Input.Type())}
	if !standsAlone(s.Card) {
		c.resolved = map[string]resolution{}
	}
	before := scope{checker: c, input: s.Input.Type()}
	if len(s.DependsOn) > 0 {
		s.Deps = c.block(s.DependsOn, before.inheriting())
		before.block = s.Deps
	}
	after := c.handler(before)
	c.checks(after)
	c.policy(before)
	s.checked, s.used = s.findCheckedSteps(), s.findUsedArguments(c.reads)
	c.settle()
	if s.Undo != nil {
		l.undos = append(l.undos, func() {
			s.undo = c.lone(s.Undo, after)
			c.handOver()
		})
	}
	c.handOver()
}

func (c *checker) handOver() {
	c.confine()
	c.owner.Found.Add(c.found...)
	c.owner.Uses, c.owner.Reads, c.found = c.uses, c.reads, nil
}

func (s scope) inheriting() scope {
	s.inherit = true
	return s
}

// lone checks a fallback's or an undo's call as a block of its own.
func (c *checker) lone(step *skill.Step, in scope) *Block {
	unnamed := *step
	unnamed.ID = ""
	block := c.block([]*skill.Step{&unnamed}, in.inheriting())
	c.share(block)
	return block
}

// handler checks the handler and the result, and returns the scope of what follows them.
func (c *checker) handler(in scope) scope {
	s := c.owner
	var body *schema.Type
	made := s.Binding.Body
	if workflow := s.Binding.Workflow; workflow == nil {
		body = c.leaf(in)
		in = in.with("response", responseType(s, body))
	} else if c.withinStepLimit(workflow) {
		s.Body, body = c.workflow(workflow, in.with("call", schema.ObjectOf(fields(schema.String, "key", "now")...)))
		in.block = s.Body
		for _, step := range s.Body.Steps {
			if s.Deps.Find(step.ID) != nil {
				c.errorf(step.idPos(), "duplicate-step", "a dependency has the id %q too", step.ID).Hint = "give the step an `id` of its own"
			}
		}
	}
	if s.Result != nil {
		made, body = s.Result, in.check(s.Result)
	}
	c.fitsOutput(made, body)
	if s.Output != nil {
		body = s.Output.Type()
	}
	return in.withOutput(body)
}

func responseType(s *Skill, body *schema.Type) *schema.Type {
	return schema.ObjectOf(append([]schema.Field{{Name: "body", Type: body}}, s.Binding.Response...)...)
}

func (s scope) withOutput(output *schema.Type) scope {
	return s.with("output", output).with("completeness", schema.Of(schema.Number))
}

func (c *checker) leaf(in scope) (body *schema.Type) {
	binding := &c.owner.Binding
	body = binding.Output.Type()
	in.secrets = binding.Secrets
	in = in.with("call", schema.ObjectOf(fields(schema.String, "key", "now")...))
	for name, t := range binding.Names {
		in.extra[name] = t
	}
	for _, template := range binding.Templates {
		if t := in.check(template); template == binding.Body {
			body = t
		}
	}
	return body
}

// fitsOutput reports a result that is known to break the card's output schema. made is nil for a workflow's last step.
func (c *checker) fitsOutput(made *expr.Template, t *schema.Type) {
	s := c.owner
	at := s.Pos("output")
	if made != nil {
		at = made.Node().Pos
	}
	if c.misspeltOutput(made) {
		return
	}
	reason, ok := schema.FitsOutput(t, s.Output.Type())
	if ok {
		return
	}
	problem := c.errorf(at, "type-mismatch", "the result does not fit the card's output: %s", reason)
	problem.Hint = "change `result`, or the `output` schema"
	// A constant is how a card stands in for a skill that is not built yet.
	if _, constant := made.Literal(); made != nil && constant && s.Result == nil {
		problem.Severity = diag.Warning
	}
}

// misspeltOutput reports the keys of a result that were surely meant as fields of the output, which would stay empty.
func (c *checker) misspeltOutput(made *expr.Template) (found bool) {
	written, _ := made.Fields()
	output := c.owner.Output.Type()
	for _, field := range written {
		if _, declared := output.Field(field.Key.Text); declared {
			continue
		}
		if meant := diag.Slip(field.Key.Text, output.FieldNames()); meant != "" && made.Node().Key(meant) == nil {
			problem := c.errorf(field.Key.Pos, "unknown-field", "the card's output has no field %q", field.Key.Text)
			problem.Hint, problem.Fix, found = diag.Suggest(field.Key.Text, []string{meant}), yamlx.Respell(field.Key, output.FieldNames()), true
		}
	}
	return found
}

func (c *checker) checks(in scope) {
	s := c.owner
	for _, check := range s.Checks {
		in.checkCondition(check.If)
		in.check(check.Message)
		stage := Input
		for _, m := range mentionsIn(check.If, check.Message) {
			stage = max(stage, Ready)
			if s.Deps.Find(m.id) == nil {
				stage = Response
			}
		}
		if check.Reads("output") || check.Reads("completeness") {
			stage = Output
		} else if check.Reads("response") {
			stage = Response
		}
		s.checks[stage] = append(s.checks[stage], check)
	}
}

func (c *checker) policy(in scope) {
	s := c.owner
	if s.Approval != nil {
		in.checkCondition(s.Approval.If)
		in.check(s.Approval.Message)
		c.length(s.Approval.Expires, in)
		if s.Approval.Escalate != nil {
			c.length(s.Approval.Escalate.After, in)
		}
	}
	for _, sentence := range s.Confirm {
		in.check(sentence.Text)
	}
	if s.OncePer != nil {
		in.check(s.OncePer.Key)
		in.check(s.OncePer.Message)
	}
	if s.Quota != nil {
		c.quota(s.Quota, in)
	}
	for _, fallback := range s.Fallbacks {
		var block *Block
		if fallback.Call != nil {
			block = c.lone(fallback.Call, in)
		} else if fallback.Value != nil {
			if reason, ok := schema.FitsOutput(in.check(fallback.Value), s.Output.Type()); !ok {
				c.errorf(fallback.Value.Node().Pos, "type-mismatch", "this value does not fit the card's output: %s", reason).Hint = "give it the fields of `output`"
			}
		}
		s.fallbacks = append(s.fallbacks, block)
	}
}

// settle works out what the card takes on from those that it uses, and reports the keys that this makes wrong.
func (c *checker) settle() {
	s := c.owner
	s.degradable = s.Cache > 0 || len(s.Fallbacks) > 0 || s.Binding.Remote
	for _, used := range c.uses {
		s.Writes, s.degradable, s.depth = s.Writes || used.Writes, s.degradable || used.degradable, max(s.depth, used.depth)
	}
	if s.Body != nil {
		s.depth++
		if s.depth == c.limits.Depth+1 {
			c.errorf(s.Pos("handler"), "too-deep", "workflows are nested %d deep here, over the limit of %d", s.depth, c.limits.Depth).Hint =
				"flatten one of them, or " + skill.RaiseHint("max_depth")
		}
	}
	if !s.Writes && len(s.Confirm) > 0 && !c.found.HasErrors() {
		c.errorf(s.Pos("confirm"), "misplaced-field", `"confirm" is for writes, and this card is a read`).
			Hint = "add `effect: write` if it changes something, or remove the key"
	}
	if !s.Writes || c.wantReads() {
		return
	}
	if s.Cache > 0 && s.Pos("cache").File == s.Node.Pos.File {
		c.errorf(s.Pos("cache"), "misplaced-field", `"cache" is for reads, and this card calls a write`).Hint = "remove it, or cache the reads that it calls"
	}
	if slices.ContainsFunc(s.Fallbacks, func(f skill.Fallback) bool { return f.Call == nil }) && s.Pos("fallback").File == s.Node.Pos.File {
		const message = "a write cannot fall back to a cached or fixed value, because that would report success when nothing was written"
		c.errorf(s.Pos("fallback"), "misplaced-field", message).Hint =
			"fall back to another skill, or remove it"
	}
	for _, phrase := range s.Phrases {
		for _, slot := range phrase.Slots {
			if field, known := s.Input.Type().Field(slot); known && !skill.Constrained(field.Type) {
				c.errorf(phrase.Node.Pos, "bad-phrase", "the slot {%s} accepts any text, which is not safe in a card that writes", slot).Hint =
					"give the argument an enum, a format or a pattern"
			}
		}
	}
}

// StaleAge returns the age up to which a result is of use, to the cache or to a fallback; 0 if none is kept.
func (s *Skill) StaleAge() (age time.Duration) {
	if s.Writes {
		return 0
	}
	for _, fallback := range s.Fallbacks {
		age = max(age, fallback.Stale)
	}
	return max(age, s.Cache)
}
