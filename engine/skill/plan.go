package skill

import (
	"strings"

	"skillrun/internal/lang/yamlx"
)

type yamlReader = yamlx.Reader

// Plan is a list of steps: a plan file, a model's answer or a workflow card's handler.
type Plan struct {
	// Node is the plan as written, which is also the form in which it is saved.
	Node            *Node
	Request, Reason string
	Unmet           []string
	Input           *Schema
	Steps           []*Step
	Sequential      bool
	Result          *Template
	UndoOnFailure   bool
	// Pins are by skill id.
	Pins map[string]Pin
}

// Pin records the behaviour that a skill had when the plan was made.
type Pin struct {
	Version string `json:"version"`
	Digest  string `json:"digest"`
	Node    *Node  `json:"-"`
}

// Step is a call (Skill), a named expression (Value), a group (Steps) or a Wait.
// A step that is none of them was written wrongly, and the parser has said so.
type Step struct {
	Node *Node
	ID   string

	// Skill's text is an id, a bare name or id@version.
	Skill *Node
	With  *Template
	Value *Template
	Steps []*Step
	Wait  *Waiting
	// Result is a group's output.
	Result *Template

	If, ForEach     *Template
	After           []*Node
	ContinueOnError bool
	// MaxFailures, if it is set, is how many items may fail before the step does.
	MaxFailures *int
}

// PlanKeys returns the keys of a plan file.
func PlanKeys() []string {
	return []string{"request", "reason", "unmet", "input", "mode", "steps", "result", "on_failure", "pins"}
}

// StepKeys returns the keys of a step.
func StepKeys() []string {
	return []string{"id", "skill", "with", "value", "steps", "wait", "result", "if", "for_each", "after", "on_error", "max_failures"}
}

// ParsePlan reads a plan. It returns what it could read even beside errors, so that the checker can report the rest.
func ParsePlan(n *Node) (*Plan, Diagnostics) {
	var r Reader
	if !r.Object(n, "a plan", PlanKeys()...) {
		return &Plan{Node: n}, r.Found
	}
	n = r.Mended(n, PlanKeys()...)
	plan := r.workflow(n, "a plan")
	plan.Request, plan.Reason, plan.Unmet = r.String(n.Get("request")), r.String(n.Get("reason")), r.Strings(n.Get("unmet"))
	plan.Input = r.inputSchema(n.Get("input"), nil)
	plan.Result = r.Template(n.Get("result"))
	for _, entry := range r.Entries(n.Get("pins")) {
		if pin := entry.Value; r.Object(pin, "a pin", "version", "digest") {
			if plan.Pins == nil {
				plan.Pins = map[string]Pin{}
			}
			plan.Pins[entry.Key.Text] = Pin{r.String(r.Require(pin, "a pin", "version")), r.String(r.Require(pin, "a pin", "digest")), entry.Key}
		}
	}
	return plan, r.Found
}

// Workflow is the Kind whose block is a list of steps.
func Workflow(block *Node, _ *Card) (Binding, Diagnostics) {
	var r Reader
	binding := Binding{Effect: Read, IgnoresInput: true, Workflow: &Plan{Node: block}}
	if key := block.Key("result"); key != nil {
		r.Errorf(key, "unknown-field", `a workflow has no "result" of its own`).Hint = `move "result" out to the top of the card, beside "handler"`
	} else if r.Object(block, "a workflow", "steps", "mode", "on_failure") {
		binding.Workflow = r.workflow(block, "a workflow")
	}
	return binding, r.Found
}

func (r *Reader) workflow(n *Node, what string) *Plan {
	return &Plan{
		Node:          n,
		Steps:         r.someSteps(r.Require(n, what, "steps")),
		Sequential:    r.OneOf(n.Get("mode"), "parallel", "sequential") == "sequential",
		UndoOnFailure: r.OneOf(n.Get("on_failure"), "stop", "undo") == "undo",
	}
}

func (r *Reader) someSteps(n *Node) []*Step {
	if n != nil && n.Kind == yamlx.List && len(n.Items) == 0 {
		r.Errorf(n, "missing-field", "there are no steps").Hint = "add at least one, such as `- skill: NAME`"
	}
	return r.steps(r.List(n))
}

func (r *Reader) steps(items []*Node) []*Step {
	var steps []*Step
	for _, item := range items {
		if step := r.step(item); step != nil {
			steps = append(steps, step)
		}
	}
	return steps
}

func (r *Reader) step(n *Node) *Step {
	if n.Kind == yamlx.String {
		return &Step{Node: n, ID: DefaultStepID(n.Text), Skill: n}
	}
	before := len(r.Found)
	if !r.Object(n, "a step", StepKeys()...) {
		return nil
	}
	misspelt := len(r.Found) > before
	if misspelt {
		n = r.Mended(n, StepKeys()...)
	}
	step := &Step{
		Node: n, ID: r.String(n.Get("id")),
		If: r.Condition(n.Get("if")), ForEach: r.Condition(n.Get("for_each")),
		After:           r.scalars(n.Get("after")),
		ContinueOnError: r.OneOf(n.Get("on_error"), "fail", "continue") == "continue",
		MaxFailures:     r.maxFailures(n),
	}
	switch body := r.oneKeyOf(n, "a step", misspelt, "skill", "value", "steps", "wait"); body {
	case "wait":
		r.wait(step)
	case "skill":
		r.call(step)
	case "value":
		step.Value = r.Template(n.Get("value"))
	case "steps":
		step.Steps, step.Result = r.someSteps(r.Require(n, "a group", "steps")), r.Template(n.Get("result"))
	}
	if key := n.Key("with"); key != nil && n.Key("skill") == nil && !misspelt {
		r.Errorf(key, "misplaced-field", `only a step with "skill" takes "with"`).Hint = `remove "with", or name the skill to call`
	}
	if key := n.Key("result"); key != nil && n.Key("steps") == nil {
		r.Errorf(key, "misplaced-field", `only a group of "steps" has a "result"`).
			Hint = "check its indentation: the result of a plan or a card goes at the top level"
	}
	switch id := n.Get("id"); {
	case step.ID == "" && (step.Value != nil || step.Steps != nil):
		r.Errorf(n, "missing-field", `this step has no "id"`).Hint = "add one, so that other steps can read it as steps.ID"
	case id != nil && step.ID != "" && !isName(step.ID, "_"):
		r.Errorf(id, "bad-name", "%q cannot be a step's id", step.ID).Hint = "use a letter, then letters, digits and _"
	}
	return step
}

// call reads the skill and with of step.Node.
func (r *Reader) call(step *Step) {
	name := r.Require(step.Node, "a call", "skill")
	if r.String(name) == "" {
		return
	}
	step.Skill = name
	if step.ID == "" {
		step.ID = DefaultStepID(name.Text)
	}
	if with := step.Node.Get("with"); with != nil && with.Kind != yamlx.Null {
		step.With = r.Template(with)
	}
}

// DefaultStepID returns the id of a step that calls the skill and names no id.
func DefaultStepID(skill string) string {
	id, _, _ := strings.Cut(skill, "@")
	return strings.ReplaceAll(id[strings.LastIndexByte(id, '.')+1:], "-", "_")
}
