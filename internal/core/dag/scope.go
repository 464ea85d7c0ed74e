package dag

import (
	"maps"
	"slices"
	"strconv"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
)

// scope is the names that an expression can read at one place, with their types.
type scope struct {
	*checker
	block *Block
	input *schema.Type

	inLoop bool
	item   *schema.Type
	// testedColumns are the optional columns that the conditions of the steps around this place compare with null.
	testedColumns []*schema.Type
	// extra are the names that exist only here, such as response.
	extra   map[string]*schema.Type
	secrets bool
	// inherit gives the card's input to a call that has no with.
	inherit bool
}

func (s scope) with(name string, t *schema.Type) scope {
	extra := map[string]*schema.Type{name: t}
	maps.Copy(extra, s.extra)
	s.extra = extra
	return s
}

func (s scope) check(template *expr.Template) *schema.Type {
	if template == nil {
		return nil
	}
	t, found := template.Check(s)
	s.note(template, found)
	return t
}

func (s scope) checkCondition(template *expr.Template) {
	if template != nil {
		s.note(template, template.CheckCondition(s))
	}
}

func (s scope) note(template *expr.Template, found diag.List) {
	if s.scopes != nil {
		s.scopes[template] = Scope{s}
	}
	s.found.Add(found...)
	s.checkColumns(template)
	s.reads = append(s.reads, template.Refs()...)
}

func fields(kind schema.Kind, names ...string) []schema.Field {
	all := make([]schema.Field, len(names))
	for i, name := range names {
		all[i] = schema.Field{Name: name, Type: schema.Of(kind), Required: true}
	}
	return all
}

func runType() *schema.Type {
	t := schema.ObjectOf(fields(schema.String, "id", "now", "today")...)
	t.Fields[1].Type.Format, t.Fields[2].Type.Format = "date-time", "date"
	return t
}

func outcomeType(step *Step) *schema.Type {
	status := &schema.Type{Kind: schema.String, Enum: []any{string(Succeeded), string(Failed), string(Skipped)}}
	reason := &schema.Type{Kind: schema.String, Enum: []any{string(skill.OncePerReason), string(skill.QuotaReason)}}
	failure := schema.ObjectOf(
		schema.Field{Name: "code", Type: skill.CodeType(), Required: true},
		schema.Field{Name: "message", Type: schema.Of(schema.String), Required: true},
		schema.Field{Name: "retryable", Type: schema.Of(schema.Bool), Required: true},
		schema.Field{Name: "reason", Type: reason},
		schema.Field{Name: "input_differs", Type: schema.Of(schema.Bool)},
	)
	t := schema.ObjectOf(
		append(
			[]schema.Field{{Name: "status", Type: status, Required: true}, {Name: "error", Type: failure.OrNull()}},
			slices.Concat(fields(schema.Bool, "degraded"), fields(schema.Number, "completeness"))...)...)
	if step.ForEach != nil {
		return schema.ListOf(schema.ObjectOf(slices.Concat(itemOutcomeFields(step), t.Fields)...))
	}
	return t
}

// EventInput is the input in which a plan gets the event that started it. The plan may read it by that name alone.
const EventInput = "event"

func (s scope) startsFromEvent() bool {
	_, declared := s.input.Field(EventInput)
	return declared && s.owner == nil
}

// Type implements expr.Scope.
func (s scope) Type(ref expr.Ref) (*schema.Type, int, *diag.Diagnostic) {
	if s.givesUp() {
		return nil, len(ref.Path), nil
	}
	if t, ok := s.extra[ref.Root]; ok {
		return t, 0, nil
	}
	switch root := ref.Root; {
	case root == "input":
		return s.input, 0, nil
	case root == EventInput && s.startsFromEvent():
		event, _ := s.input.Field(EventInput)
		return event.Type, 0, nil
	case root == "steps" || root == "outcomes":
		step := s.block.Find(ref.Name())
		if step == nil {
			return nil, 1, s.unknownStep(root+".", ref.Name(), ref.Pos)
		}
		if root == "outcomes" {
			return outcomeType(step), 1, nil
		}
		return step.output, 1, nil
	case root == "item" && s.inLoop:
		return s.item, 0, nil
	case root == "index" && s.inLoop:
		return schema.Of(schema.Integer), 0, nil
	case root == "call" && ref.Name() != "key":
		return callType(), 0, nil
	case root == "run":
		return runType(), 0, nil
	case root == "vars" && s.options.HideVars:
		problem := diag.Errorf(ref.Pos, "unknown-name", `"vars" cannot be read here`).
			WithHint("this plan's caller has no permission to read cards or vars; give the value as an input instead")
		return nil, 0, &problem
	case root == "session", root == "vars" && ref.Name() == "":
		return schema.Of(schema.Object), 0, nil
	case root == "caller" && s.owner != nil:
		return schema.ObjectOf(append(fields(schema.String, "id", "key"), fields(schema.Object, "claims")...)...), 0, nil
	case root == "vars":
		return s.variable(ref)
	case root == "secrets" && s.secrets:
		return schema.Of(schema.String), 1, undeclared(ref, "secret", s.names.Secrets)
	}
	return nil, 0, s.unknownName(ref)
}

// variable gives a scalar no type, since another configuration may take it from the environment as text.
func (s scope) variable(ref expr.Ref) (*schema.Type, int, *diag.Diagnostic) {
	v, declared := s.names.Vars[ref.Name()]
	if !declared {
		return nil, 1, undeclared(ref, "var", slices.Sorted(maps.Keys(s.names.Vars)))
	}
	object, _ := v.(map[string]any)
	if len(object) == 0 {
		return nil, 1, nil
	}
	t := schema.ObjectOf()
	for _, name := range slices.Sorted(maps.Keys(object)) {
		t.Fields = append(t.Fields, schema.Field{Name: name})
	}
	return t, 1, nil
}

func undeclared(ref expr.Ref, what string, declared []string) *diag.Diagnostic {
	if slices.Contains(declared, ref.Name()) {
		return nil
	}
	problem := diag.Errorf(ref.Pos, "unknown-name", "there is no %s %q", what, ref.Name()).
		WithHint("declare it under `%s` in skillrun.yaml", ref.Root)
	if nearest := diag.Nearest(ref.Name(), declared); nearest != "" {
		problem = problem.WithHint("did you mean %q?", nearest)
	}
	return &problem
}

// unknownStep reports an id that is written at a position after prefix.
func (s scope) unknownStep(prefix, id string, at diag.Pos) *diag.Diagnostic {
	var ids []string
	problem := diag.Errorf(at, "unknown-step", "there is no step %q here", id)
	for block := s.block; block != nil; block = block.outer {
		for _, step := range block.Steps {
			if step.ID == "" {
				// A step that the parser could not name may be the one that is meant.
				problem.Severity = diag.Warning
				continue
			}
			ids = append(ids, step.ID)
			if step.Skill != nil && (step.Skill.Text == id || step.Callee != nil && step.Callee.Name == id) {
				problem.Hint = "the step that calls it has the id " + step.ID
			}
			if slices.ContainsFunc(step.Steps, func(inner *skill.Step) bool { return inner.ID == id }) {
				problem.Hint = "it is inside the group " + step.ID + ", whose result is read as steps." + step.ID
			}
		}
		if problem.Hint != "" || len(s.found) > maxSuggestions {
			return &problem
		}
	}
	problem.Hint = diag.Suggest(id, ids)
	if len(ids) == 0 && s.owner != nil {
		problem.Hint = "list the skill under depends_on to read its output"
	}
	if meant := diag.Slip(id, ids); meant != "" && problem.Severity == diag.Error {
		problem.Fix = &diag.Fix{Old: prefix + id, New: prefix + meant}
	}
	return &problem
}

// maxSuggestions keeps a huge plan that is wrong throughout from taking quadratic time.
const maxSuggestions = 100

func (s scope) unknownName(ref expr.Ref) *diag.Diagnostic {
	problem := diag.Errorf(ref.Pos, "unknown-name", "%q cannot be read here", ref.Root)
	switch ref.Root {
	case "item", "index":
		problem.Hint = "it exists only in a step with for_each"
	case "response":
		problem.Hint = "it exists only in the result, checks and undo of a card that is not a workflow"
	case "output", "completeness":
		problem.Hint = "it exists only in checks and undo"
	case "call":
		problem.Hint = "call.key exists only in a card's handler"
	case "caller":
		problem.Hint = "it exists only in cards"
	case "secrets":
		problem.Hint = "only http and command handlers may read secrets"
	case "env":
		problem.Hint = "only skillrun.yaml reads the environment: declare the value there, under `secrets` or `vars`"
	default:
		problem.Message, problem.Hint = "there is no name "+strconv.Quote(ref.Root), s.nameHint(ref.Root)
	}
	return &problem
}

func (s scope) roots() []string {
	roots := []string{"input", "steps", "outcomes", "item", "index", "run", "call", "caller", "session", "vars", "secrets"}
	for _, name := range slices.Sorted(maps.Keys(s.extra)) {
		if !slices.Contains(roots, name) {
			roots = append(roots, name)
		}
	}
	return roots
}

func (s scope) nameHint(name string) string {
	if _, isArgument := s.input.Field(name); isArgument {
		return "write input." + name
	}
	if s.block.Find(name) != nil {
		return "write steps." + name
	}
	if _, isField := s.item.Field(name); isField {
		return "write item." + name
	}
	if nearest := diag.Nearest(name, s.roots()); nearest != "" {
		return "did you mean " + strconv.Quote(nearest) + "?"
	}
	return "put it in quotes if it is text; a value is read as input.NAME or steps.ID"
}
