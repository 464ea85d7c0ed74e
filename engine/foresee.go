package engine

import (
	"maps"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// previewCounts are what the previews before a run's questions have counted against its limits. They are kept apart from
// the run's own counts, so that a plan that needs confirming may be as large as one that does not.
type previewCounts struct{ calls, planSteps int }

// foresee is evaluate for a node of a preview. What is known is worked out as usual. What needs the result of a write
// is left unknown, and so is what fails on a value that a write may change.
func (s *state) foresee(stage dag.Stage) dag.Event {
	r, ahead := s.run, s.ahead()
	if !r.Preview {
		r.swapCounts()
		defer r.swapCounts()
	}
	if s.isMoot(stage) {
		return dag.Event{Node: s.node, Verdict: dag.Dropped}
	}
	reads := s.certaintyAt(stage)
	ahead.output = ahead.output.and(reads)
	if reads.refusal != nil {
		s.noteRisk(reads.refusal)
	}
	if stage == dag.List {
		ahead.list = reads
	}
	var event dag.Event
	switch writes := s.node.Step.Writes; {
	case writes && stage == dag.Input:
		event = s.foreseeInput()
	case writes && stage == dag.Ready:
		event = s.foreseeWrite()
	case writes && stage == dag.Condition && reads.level == unknown:
		ahead.conditional = true
		return dag.Event{Node: s.node}
	case writes && stage == dag.List && reads.level == unknown:
		// One item, of which nothing is known, stands for all.
		ahead.conditional, ahead.repeated, s.items = true, true, []any{nil}
		return dag.Event{Node: s.node, Count: 1}
	case s.node.Step.Wait != nil && (stage == dag.Value || reads.level == unknown):
		ahead.changes.anything, ahead.changes.waited = true, true
		s.noteDelay(reads)
		return s.leaveUnknown()
	case reads.level == unknown:
		return s.leaveUnknown()
	case stage == dag.Input:
		event = s.foreseeRead()
	default:
		event = s.workOut(stage)
		ahead.made = ahead.made || stage == dag.Ready && event.Verdict != dag.Fail
	}
	if event.Verdict == dag.Again && r.machine.IsLongPoll(s.node, event.Failure.RetryAfter) {
		return s.leaveUnknown()
	}
	if (event.Verdict == dag.Fail || event.Verdict == dag.Again) && r.fatal == nil && s.mayYetPass(stage, reads) {
		return s.putOff(stage)
	}
	return event
}

func (r *run) swapCounts() {
	r.calls, r.previewed.calls = r.previewed.calls, r.calls
	r.planSteps, r.previewed.planSteps = r.previewed.planSteps, r.planSteps
}

// certaintyAt returns the certainty of what a stage reads.
func (s *state) certaintyAt(stage dag.Stage) certainty {
	r, n := s.run, s.node
	switch stage {
	case dag.Condition:
		return s.stepOutlook().certaintyOf(n.Step.If)
	case dag.List:
		return s.stepOutlook().certaintyOf(n.Step.ForEach)
	case dag.Value:
		return s.stepOutlook().certaintyOf(n.Step.Value)
	case dag.Input:
		return s.noteArguments()
	case dag.Result:
		if n.Step.Group.Result == nil {
			return r.state(n.Inner.Last()).ahead().output
		}
		return s.groupOutlook().certaintyOf(n.Step.Group.Result)
	case dag.Copy:
		return r.state(n.Same).ahead().output
	case dag.StandIn:
		if _, call := n.StandIn(); call != nil {
			return r.state(call).ahead().output
		}
	case dag.Output:
		if n.Step.Writes && n.Skill().Body != nil {
			s.ahead().changes.add(s)
			return s.ahead().output
		}
	}
	return r.certaintyOfFrames(n.Deps, n.Inner)
}

// noteArguments notes the certainty of each argument of a call, and returns the least.
func (s *state) noteArguments() (least certainty) {
	step, arguments := s.node.Step, map[string]certainty{}
	fields, isMap := step.With.Fields()
	switch {
	case step.InheritsInput:
		maps.Copy(arguments, s.run.state(s.node.Frame.Call).ahead().arguments)
		maps.DeleteFunc(arguments, func(name string, _ certainty) bool { return !step.Callee.Input.Takes(name) })
	case isMap:
		for _, field := range fields {
			arguments[field.Key.Text] = s.stepOutlook().certaintyOf(field.Value)
		}
	default:
		least = s.stepOutlook().certaintyOf(step.With)
		for _, name := range step.Callee.Input.Type().FieldNames() {
			arguments[name] = least
		}
	}
	s.ahead().arguments = arguments
	for _, name := range sortedNames(arguments) {
		least = least.and(arguments[name])
	}
	return least
}

func sortedNames[T any](byName map[string]T) []string { return slices.Sorted(maps.Keys(byName)) }

// foreseeRead is the Input of a read whose arguments are known. One that comes after a write is made early only if a
// later write needs it.
func (s *state) foreseeRead() dag.Event {
	n, ahead := s.node, s.ahead()
	if n.AfterWrite() && !n.Fresh {
		return s.leaveUnknown()
	}
	event := s.workOut(dag.Input)
	if n.AfterWrite() && (s.followsWriteOfOwnCard() || ahead.changes.mayChange(s)) {
		ahead.output = ahead.output.and(certainty{level: provisional, isTarget: ahead.changes.targets(s)})
	}
	return event
}

// followsWriteOfOwnCard reports whether a card that the step is part of has simulated a write. Its author put the two
// together, so one is taken to bear on the other.
func (s *state) followsWriteOfOwnCard() bool {
	for call := s.node.Frame.Call; call != nil; call = call.Frame.Call {
		if call.Simulated() {
			return true
		}
	}
	return false
}

// foreseeInput is the Input of a write, some of whose arguments may be unknown.
func (s *state) foreseeInput() dag.Event {
	ahead := s.ahead()
	if ahead.output.level != unknown || !ahead.hasUnknownArgument() && s.stepOutlook().certaintyOf(s.node.Step.With).level != unknown {
		event := s.workOut(dag.Input)
		ahead.pattern = s.input
		return event
	}
	s.markStarted()
	err := s.knownArguments()
	if err == nil {
		_, err = s.runChecks(dag.Input)
	}
	if err != nil {
		return s.failed(dag.Input, err)
	}
	return dag.Event{Node: s.node, Digest: digest(s.node.Path())}
}

// knownArguments makes the call's pattern, and an input of the arguments that are known.
func (s *state) knownArguments() error {
	r, ahead, step := s.run, s.ahead(), s.node.Step
	callee, given := step.Callee, map[string]any{}
	if _, isMap := step.With.Fields(); isMap {
		pattern, err := s.stepOutlook().pattern(step.With)
		if err != nil {
			return err
		}
		given = pattern.(map[string]any)
	} else if step.InheritsInput {
		given = r.state(s.node.Frame.Call).ahead().pattern
	} else {
		for name, argument := range ahead.arguments {
			given[name] = blank{source: argument.source}
		}
	}

	s.input, ahead.pattern = map[string]any{}, map[string]any{}
	for _, name := range sortedNames(given) {
		if !callee.Input.Takes(name) {
			continue
		}
		if ahead.arguments[name].level == unknown {
			ahead.pattern[name] = given[name]
			continue
		}
		field, _ := callee.Input.Type().Field(name)
		argument, _, failure := r.withTables(field.Type, given[name])
		if failure != nil {
			return failure
		}
		r.hide(callee.Input, map[string]any{name: argument})
		argument, problems := callee.Input.PrepareField(name, argument)
		if problems != nil {
			return r.badInput(callee.ID, problems)
		}
		if argument != nil {
			s.input[name] = argument
		}
	}
	for _, name := range callee.Input.Type().FieldNames() {
		field, _ := callee.Input.Type().Field(name)
		if field.Type != nil && field.Type.HasDefault && s.input[name] == nil && ahead.pattern[name] == nil {
			s.input[name] = field.Type.Default
		}
	}
	maps.Copy(ahead.pattern, s.input)
	_, err := s.countShown(s.input, true)
	return err
}

// foreseeWrite is the Ready of a write. Approval is left to the real call.
func (s *state) foreseeWrite() dag.Event {
	_, err := s.runChecks(dag.Ready)
	if err == nil {
		err = s.foreseeKey()
	}
	if err == nil {
		err = s.foreseeQuota()
	}
	if err != nil {
		return s.failed(dag.Ready, err)
	}
	ahead, callee := s.ahead(), s.node.Skill()
	ahead.write = s.showWrite()
	if s.node.Parent() == nil && callee.Binding.Plans {
		// An agent at the top of a preview is run, and the writes are those of its plan.
		return dag.Event{Node: s.node}
	}
	ahead.output = certainty{level: unknown, source: titleOf(callee)}
	if len(s.foreseenKeys()) > 0 || len(s.foreseenQuotas()) > 0 {
		return dag.Event{Node: s.node, Verdict: dag.Keyed}
	}
	if callee.Body == nil {
		ahead.changes.add(s)
	}
	return dag.Event{Node: s.node}
}

// putsOff reports whether a check of a write cannot be settled until earlier writes have been made.
func (s *state) putsOff(check *skill.Check) bool {
	if !s.node.InPreview() || !s.node.Step.Writes {
		return false
	}
	return s.ahead().conditional || s.cardOutlook().certaintyOf(check.If).level != certain ||
		s.cardOutlook().certaintyOf(check.Message).level == unknown
}

// mayYetPass reports whether a stage that failed in a preview might pass, or never be reached, in the real run.
func (s *state) mayYetPass(stage dag.Stage, reads certainty) bool {
	ahead := s.ahead()
	if s.node.Step.Writes {
		// A check that was not put off has read only what is certain.
		return s.checkThatFailed() == nil && (ahead.conditional || reads.level == provisional || stage == dag.Ready && reads.level == unknown)
	}
	return ahead.conditional || ahead.output.level == provisional
}

// putOff ends a node that may yet pass. If it is a write it is not shown, so a person is asked when the run reaches it.
func (s *state) putOff(stage dag.Stage) dag.Event {
	if stage == dag.Output && s.err != nil {
		s.warn(wording.Warning(wording.PutOff, s.err.Message))
	}
	if refusal := s.failureAsThingsStand(); refusal != nil {
		s.ahead().output.refusal = refusal
		s.noteRisk(refusal)
	}
	s.err = nil
	return s.leaveUnknown()
}

func (s *state) leaveUnknown() dag.Event {
	ahead := s.ahead()
	s.output, ahead.output = nil, ahead.output.and(certainty{level: unknown})
	return dag.Event{Node: s.node, Verdict: dag.Unknown}
}

// isShownInPreview reports whether a node of a preview has a line among the run's steps. The reads that were made do, and
// so does a refusal that no real step reports.
func (s *state) isShownInPreview() bool {
	n := s.node
	isRefusal := s.run.Preview && n.Status == dag.Failed && n.Cause == n && n.Step.ID != ""
	return isRefusal || s.foresight != nil && s.foresight.made
}
