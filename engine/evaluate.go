package engine

import (
	"errors"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// evaluate works out one stage of a node. It does no I/O, and gives the same answer when a run is resumed.
func (s *state) evaluate(stage dag.Stage) dag.Event {
	switch {
	case s.node.InPreview():
		return s.foresee(stage)
	case s.node.NeedsConfirmation():
		return s.holdIfUnconfirmed(stage, s.workOut(stage))
	}
	return s.workOut(stage)
}

// workOut is evaluate, with no regard to previews and confirmations.
func (s *state) workOut(stage dag.Stage) dag.Event {
	r, event := s.run, dag.Event{Node: s.node}
	if s.isMoot(stage) {
		return dag.Event{Node: s.node, Verdict: dag.Dropped}
	}
	s.markStarted()
	if err := s.guardAltered(stage); err != nil {
		return s.failed(stage, err)
	}
	defer s.traceAltered(stage)
	r.evaluating, r.stage = s, stage
	var err error
	opens := 0
	switch stage {
	case dag.Condition:
		var holds bool
		holds, err = s.node.Step.If.Test(stepEnv{s})
		if !holds {
			event.Verdict = dag.False
		}
	case dag.List:
		event.Count, err = s.list()
		opens = event.Count * s.node.Step.Width()
	case dag.Value:
		if s.node.Step.Wait != nil {
			err = s.workOutWait()
		} else {
			err = s.keep(s.node.Step.Value.Eval(stepEnv{s}))
		}
	case dag.Input:
		event.Digest, err = s.arguments()
		if err == nil && s.isUndoAlreadyMade(event.Digest) {
			event.Verdict = dag.AlreadyMade
		}
	case dag.Ready:
		err = s.ready(&event)
	case dag.Output:
		err = s.finishCall(&event)
	case dag.StandIn:
		err = s.standIn()
	case dag.Result:
		err = s.keep(s.resultOf(s.node.Inner, s.node.Step.Group.Result, groupEnv{s}))
	case dag.Collect:
		s.collect()
	case dag.Copy:
		same := r.state(s.node.Same)
		s.output, s.degraded, s.completeness = same.output, same.degraded, same.completeness
	case dag.Resolved:
		s.err = nil
	}
	r.evaluating = nil
	if errors.Is(err, errStopped) {
		return dag.Event{Node: s.node, Verdict: dag.Dropped}
	}
	if over := s.countNodes(opens); over != nil {
		err = over
	}
	if err != nil {
		return s.failed(stage, err)
	}
	return event
}

// isMoot reports whether a stage belongs to a step that can no longer start. A loop may have queued thousands of them.
func (s *state) isMoot(stage dag.Stage) bool {
	if stage == dag.Result {
		// The steps of a group have ended by now, so only a run that is over a limit drops its result.
		return s.run.fatal != nil && s.node.Step.Group.Result != nil
	}
	return isStepsOwn(stage) && s.node.Frame.Halted() && (s.run.interrupted || stage == dag.List)
}

func ambiguity(err error) []any {
	if fault, ok := errors.AsType[*expr.Error](err); ok {
		return fault.Choices
	}
	return nil
}

// ambiguousArgument returns the argument of a call in which one(…) met several things, or "" if that was elsewhere.
func ambiguousArgument(stage dag.Stage, err error) string {
	if fault, ok := errors.AsType[*expr.Error](err); ok && stage == dag.Input {
		return fault.Field
	}
	return ""
}

// failed keeps the error, and returns what the machine needs to know of it.
func (s *state) failed(stage dag.Stage, err error) dag.Event {
	if choices := ambiguity(err); choices != nil {
		argument := ambiguousArgument(stage, err)
		_, err = s.countShown(choices, isStepsOwn(stage))
		if err == nil {
			s.choices, s.choiceFor = choices, argument
			return dag.Event{Node: s.node, Verdict: dag.Ambiguous}
		}
	}
	failure := skill.AsError(err)
	if _, over := s.countShown(failure.Message, isStepsOwn(stage)); over != nil && isStepsOwn(stage) {
		failure = skill.AsError(over)
	}
	replaceable := false
	if stage == dag.Output {
		failure, replaceable = s.classify(failure)
		if failure.Fate == skill.Unknown && s.node.Skill().HandlerWrites() && s.doubt == nil {
			s.doubt = failure
		}
	}
	if stage != dag.StandIn || s.node.Wrote {
		s.err = failure
	}
	return dag.Event{Node: s.node, Verdict: dag.Fail, Failure: dag.Failure{
		Code: failure.Code, Fate: failure.Fate, Retryable: failure.Retryable, RetryAfter: failure.RetryAfter, Replaceable: replaceable,
		Uncounted: stage == dag.Output && s.isUncounted(failure),
	}}
}

func (s *state) list() (int, error) {
	template := s.node.Step.ForEach
	v, err := template.Eval(stepEnv{s})
	if err != nil {
		return 0, err
	}
	list, isList := v.([]any)
	switch limit := s.run.limits.Items; {
	case expr.IsAbsent(v):
	case !isList:
		return 0, skill.Errorf(
			skill.InvalidInput,
			"%s: for_each needs a list, and got %s; write `?? []` after it if it may be missing",
			template.Node().Pos,
			value.Describe(v),
		)
	case len(list) > limit:
		return 0, s.run.overLimit("the list of this for_each", limit, "items", "max_items")
	}
	// A list that is only named is in memory already, and has been counted.
	if _, named := template.Reference(); !named {
		err = s.countValue(list, true)
		if err != nil {
			return 0, err
		}
	}
	s.items, s.batchRows, s.filesBeforeList = list, nil, len(s.run.fileRows)
	return len(list), nil
}

func (s *state) collect() {
	outputs := make([]any, 0, len(s.items))
	for i := range s.items {
		if item := &s.node.Inner.Nodes[i]; item.Status != dag.Skipped {
			outputs = append(outputs, s.run.visible(item))
		}
	}
	s.output = outputs
}

// keep makes a value the node's output, and counts it against the run's limits.
func (s *state) keep(v any, err error) error {
	if err != nil {
		return err
	}
	if expr.IsAbsent(v) {
		v = nil
	}
	s.output, s.completeness = v, 1
	step := s.node.Step
	passesOn := step.Group != nil && step.Group.Result == nil
	if passesOn && s.node.Parent() == nil {
		return s.run.holdOutput(v)
	}
	return s.countValue(v, step.Callee == nil && !passesOn)
}

// resultOf evaluates the result of a frame of steps, which by default is its last step's output.
func (s *state) resultOf(frame *dag.Frame, result *expr.Template, env expr.Env) (any, error) {
	if result == nil {
		return s.run.visible(frame.Last()), nil
	}
	v, err := result.Eval(env)
	if fault, ok := errors.AsType[*expr.Error](err); !ok || !fault.Missing {
		return v, err
	}
	// In a result, whatever is read from a skipped step is null.
	if fields, isMap := result.Fields(); isMap {
		object := make(map[string]any, len(fields))
		for _, field := range fields {
			v, err = s.resultOf(frame, field.Value, env)
			if err != nil {
				return nil, err
			} else if !expr.IsAbsent(v) {
				object[field.Key.Text] = v
			}
		}
		return object, nil
	}
	readsSkipped := func(ref expr.Ref) bool {
		return ref.Root == "steps" && !ref.Guarded && frame.Find(ref.Name()).Status != dag.Succeeded
	}
	if _, plain := result.Reference(); plain && slices.ContainsFunc(result.Refs(), readsSkipped) {
		return nil, nil
	}
	return nil, err
}
