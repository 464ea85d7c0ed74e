package engine

import (
	"hash/fnv"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
)

// prepareInput prepares the input of the whole run.
func (r *run) prepareInput() (map[string]any, *skill.Error) {
	given := r.Input
	if given == nil {
		given = map[string]any{}
	}
	plain, err := value.From(given)
	if err == nil {
		_, err = value.Measure(plain, r.limits.ValueDepth)
	}
	if err != nil {
		return nil, skill.Errorf(
			skill.InvalidInput,
			"the input cannot be used: %v; values are JSON, at most %d levels deep (limits.max_value_depth)",
			err,
			r.limits.ValueDepth,
		)
	}
	var input map[string]any
	var failure *skill.Error
	if callee := r.Graph.Root.Callee; callee != nil {
		input, r.inputFiles, failure = r.prepare(nil, callee.ID, r.inputSchemaOf(callee), plain.(map[string]any), callee.DropExtra)
	} else {
		input, r.inputFiles, failure = r.prepare(nil, "the plan", r.Graph.Plan.Input, plain.(map[string]any), false)
	}
	return input, failure
}

// inputSchemaOf returns what a call's arguments are held to.
func (r *run) inputSchemaOf(callee *dag.Skill) *schema.Schema {
	if r.afterFormat1 && callee.TakesNoArguments() {
		return schema.NoArguments()
	}
	return callee.Input
}

// prepare makes a valid input of a call's arguments, or the run's if call is nil. It also returns the headers of the files that
// it has read as rows.
func (r *run) prepare(
	call *dag.Node, what string, takes *schema.Schema, given map[string]any, dropExtra bool,
) (map[string]any, headers, *skill.Error) {
	read, tables, failure := r.withTables(takes.Type(), given)
	if failure != nil {
		r.hide(takes, given)
		return given, nil, failure
	}
	given = read.(map[string]any)
	input, problems := takes.Prepare(given, dropExtra)
	if problems != nil {
		r.hide(takes, given)
		placeProblems(problems, tables)
		return given, nil, r.badInput(what, problems)
	}
	r.hide(takes, input)
	r.noteRows(tables, input, call == nil || r.cardAround(call, nil) == nil)
	return input, headersOf(tables), nil
}

func (r *run) badInput(what string, problems schema.Problems) *skill.Error {
	return maskError(skill.WordedError(skill.InvalidInput, wording.BadInput, what, problems.Wording()), r.config.Masker.Text)
}

func notAdmitted(caller skill.Caller, callee *dag.Skill) *skill.Error {
	if callee.GivesToken {
		return skill.Errorf(
			skill.Forbidden,
			"%s fetches a token, and only its connection may call it; try it out with `skillrun doctor`",
			callee.ID,
		)
	}
	return skill.WordedError(skill.Forbidden, wording.NotAmongAllowedCallers, caller.Name, callee.ID)
}

// arguments evaluates and prepares a call's input, and returns its digest if the machine needs it.
func (s *state) arguments() (uint64, error) {
	r, step := s.run, s.node.Step
	callee := step.Callee
	if step.NeedsCaller && !r.admits(callee) {
		return 0, notAdmitted(r.Caller, callee)
	}
	if s.graph == nil {
		given, trim, err := s.given()
		if err != nil {
			return 0, err
		}
		s.inputBytes, err = s.countShown(given, true)
		if err != nil {
			return 0, err
		}
		input, read, failure := r.prepare(s.node, callee.ID, r.inputSchemaOf(callee), given, trim || callee.DropExtra)
		s.input = input
		if failure != nil {
			return 0, failure
		}
		if read != nil {
			s.orders.inputFiles = read
		}
	}
	// A write that stopped for its confirmation comes here twice.
	if !s.countedAsCall || !r.afterFormat1 {
		s.countedAsCall = true
		r.calls++
	}
	if r.calls > r.limits.Calls {
		return 0, r.overLimit("the number of calls in this run", r.limits.Calls, "calls", "max_calls")
	}
	if _, err := s.runChecks(dag.Input); err != nil || !s.node.NeedsDigest() {
		return 0, err
	}
	return digest(s.input), nil
}

func digest(parts ...any) uint64 {
	sum := fnv.New64a()
	sum.Write([]byte(value.Digest(parts...)))
	return sum.Sum64()
}

// given returns the arguments as the step writes them, and whether to trim them to those that the skill takes.
func (s *state) given() (given map[string]any, trim bool, err error) {
	step := s.node.Step
	if step.InheritsInput {
		return s.run.state(s.node.Frame.Call).input, true, nil
	}
	v, err := step.With.Eval(stepEnv{s})
	if err != nil {
		if ambiguity(err) == nil && skill.AsError(err).Code == skill.HandlerFailed {
			err = skill.Errorf(skill.InvalidInput, "%v", err)
		}
		return nil, false, err
	}
	given, isObject := v.(map[string]any)
	if v == nil || expr.IsAbsent(v) {
		return map[string]any{}, false, nil
	} else if !isObject {
		return nil, false, skill.Errorf(
			skill.InvalidInput,
			"%s: `with` must give an object, and gave %s",
			step.With.Node().Pos,
			value.Describe(v),
		)
	}
	if _, isMap := step.With.Fields(); isMap {
		return given, false, nil
	}
	return given, true, s.checkSpread(given)
}

// ready runs what stands between a call's dependencies and its handler: checks, the once_per key, the quota and approval.
func (s *state) ready(event *dag.Event) error {
	callee := s.node.Skill()
	if _, err := s.runChecks(dag.Ready); err != nil {
		return err
	}
	if err := s.workOutKey(); err != nil {
		return err
	}
	if err := s.workOutQuota(); err != nil {
		return err
	}
	prompt, err := s.approvalPrompt()
	if prompt == nil || err != nil {
		return err
	}
	s.approval = prompt
	s.approvalTerms, err = s.workOutApprovalTerms()
	if err != nil {
		return err
	}
	event.Verdict, event.Digest = dag.Approve, digest(callee.ID, s.input, prompt.Message, prompt.Facts)
	event.HasKeys = len(s.lastingKeys()) > 0
	return nil
}

// admits reports whether a card's allowed_callers let the run's caller use it.
func (r *run) admits(callee *dag.Skill) bool {
	return callee.Admits(r.Caller.Name) || r.rules.admitsAnyCaller
}
