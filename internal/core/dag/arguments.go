package dag

import (
	"slices"

	"skillrun/internal/base/diag"
	"skillrun/internal/base/files"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
)

// arguments checks what a call passes against what its skill takes.
func (c *checker) arguments(step *Step, in scope) {
	written, isMap := step.With.Fields()
	switch {
	case step.Callee == nil:
		in.check(step.With)
	case step.InheritsInput:
		c.objectArguments(step, in.input, step.Skill.Pos, "this card's input")
	case step.With == nil || isMap:
		c.namedArguments(step, written, in)
	default:
		at, object := step.With.Node().Pos, in.check(step.With)
		if !object.May(schema.Object) {
			c.errorf(at, "type-mismatch", `"with" must give named arguments, and this is %s`, object).Hint = "write each on its own line, as `name: value`"
			return
		}
		c.objectArguments(step, object, at, "this value")
	}
}

func mustBeGiven(field schema.Field) bool {
	return field.Required && (field.Type == nil || !field.Type.HasDefault)
}

func (c *checker) namedArguments(step *Step, written []expr.Field, in scope) {
	callee, before := step.Callee, len(c.found)
	takes := callee.Input.Type()
	given := make([]string, 0, len(written))
	for _, argument := range written {
		name := argument.Key.Text
		field, known := takes.Field(name)
		literal, isLiteral := argument.Value.Literal()
		if !isLiteral || literal != nil || field.Type.May(schema.Null) {
			given = append(given, name)
		}
		if callee.TakesNoArguments() && !callee.DropExtra && !c.Started {
			c.errorf(argument.Key.Pos, "unknown-argument", "%s takes no argument %q", callee.ID, name).Hint = "it takes no arguments at all"
			continue
		}
		if !known && !callee.Input.Takes(name) && !callee.DropExtra {
			problem := c.errorf(argument.Key.Pos, "unknown-argument", "%s takes no argument %q", callee.ID, name)
			problem.Hint, problem.Fix = diag.Suggest(name, takes.FieldNames()), yamlx.Respell(argument.Key, takes.FieldNames())
			given = append(given, diag.Nearest(name, takes.FieldNames()))
			continue
		}
		if _, _, isTable := files.TableSource(field.Type, literal); isTable {
			// Its rows are checked when the run reads it.
			continue
		}
		if !isLiteral {
			c.fits(step, name, in.check(argument.Value), field.Type, argument.Value.Node().Pos)
		} else if literal != nil && callee.Input.Takes(name) {
			_, problems := callee.Input.PrepareField(name, literal)
			c.badLiterals(step, problems)
			_, hidden := callee.Input.Mask(map[string]any{name: literal})
			c.sensitive = append(c.sensitive, hidden...)
		}
	}
	if takes == nil {
		return
	}
	for _, field := range takes.Fields {
		if mustBeGiven(field) && !slices.Contains(given, field.Name) {
			c.errorf(step.Skill.Pos, "missing-argument", "%s needs the argument %q", callee.ID, field.Name).Hint = "add it under `with`" + about(
				field,
			)
		}
	}
	// Only the whole can show a fault between arguments, such as one that needs another.
	if literal, isLiteral := step.With.Literal(); isLiteral && len(c.found) == before && !files.HasTable(takes, literal) {
		object, _ := literal.(map[string]any)
		_, problems := callee.Input.Prepare(object, callee.DropExtra)
		c.badLiterals(step, problems)
	}
}

func about(field schema.Field) string {
	if field.Type == nil || field.Type.Description == "" {
		return ""
	}
	return ": " + field.Type.Description
}

func (c *checker) badLiterals(step *Step, problems schema.Problems) {
	for _, problem := range problems {
		c.errorf(yamlx.Descend(step.With.Node(), problem.Path).Pos, "bad-argument", "for %s, %s", step.Callee.ID, problem.Message).Hint = problem.Hint
	}
}

func (c *checker) fits(step *Step, name string, from, to *schema.Type, at diag.Pos) {
	reason, ok := schema.Fits(from, to)
	if ok {
		return
	}
	problem := c.errorf(at, "type-mismatch", "this value does not fit the argument %q of %s: %s", name, step.Callee.ID, reason)
	switch {
	case !from.May(^(schema.List | schema.Null)) && !to.May(schema.List):
		problem.Hint = "take one element with one(…) or first(…), or call the skill for each with for_each"
	case !from.May(^(schema.Object | schema.Null)) && !to.May(schema.Object) && len(from.Fields) > 0:
		problem.Hint = "pass one of its fields; " + diag.Suggest(name, from.FieldNames())
	default:
		problem.Hint = "pass a value that fits" + about(schema.Field{Type: to})
	}
}

// objectArguments checks an object that is trimmed to the fields that the skill takes.
func (c *checker) objectArguments(step *Step, object *schema.Type, at diag.Pos, what string) {
	takes := step.Callee.Input.Type()
	if object == nil || takes == nil {
		return
	}
	before := len(c.found)
	for _, field := range takes.Fields {
		if given, ok := object.Field(field.Name); ok {
			c.fits(step, field.Name, given.Type, field.Type, at)
		} else if mustBeGiven(field) && !object.Open {
			c.errorf(at, "missing-argument", "%s needs the argument %q, which %s does not have", step.Callee.ID, field.Name, what).Hint =
				"name the arguments under `with`"
		}
	}
	if len(c.found) == before {
		c.droppedFields(step, object, at)
	}
}
