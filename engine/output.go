package engine

import (
	"cmp"
	"fmt"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/schema"
)

// lowCompleteness is the share of filled output fields under which a result gets a warning.
const lowCompleteness = 0.5

// runChecks runs the card's checks of one stage in order, until one fails or asks to wait.
func (s *state) runChecks(stage dag.Stage) (wait *skill.Check, err error) {
	for _, check := range s.node.Skill().ChecksAt(stage) {
		if s.putsOff(check) {
			s.tryPutOffCheck(check)
			continue
		}
		message, holds, err := s.test(check)
		switch {
		case err != nil && stage == dag.Response && s.last != nil && s.last.Error != nil:
			// The answer to a failed request need not have the fields that the check looks for.
		case err != nil:
			return nil, err
		case !holds:
		case check.Verdict == skill.Warn:
			s.warn(message)
		case check.Verdict == skill.Wait:
			return check, nil
		default:
			return nil, s.checkFailure(check, message)
		}
	}
	return nil, nil
}

func (s *state) test(check *skill.Check) (message string, holds bool, err error) {
	holds, err = check.If.Test(cardEnv{s})
	if holds {
		if s.run.rules.checkHeld != nil {
			s.run.rules.checkHeld(check)
		}
		message, err = check.Message.Text(cardEnv{s})
		if err != nil && ambiguity(err) == nil {
			// The check has spoken; a fault in its wording must not silence it.
			message, err = fmt.Sprintf("the check `%s` is true, but its message has an error: %v", check.If.Node().Text, err), nil
		}
	}
	return message, holds, err
}

// checkFailure words a failure in the check's terms. What it shows of a write is left in s.finding.
func (s *state) checkFailure(check *skill.Check, message string) *skill.Error {
	s.failedCheck = failedCheck{check, message}
	failure := skill.Errorf(cmp.Or(check.Code, skill.CheckFailed), "%s", message)
	// A card's own words are shown as they are, in every language.
	failure.Wording = wording.Verbatim(message)
	if check.Code == skill.OutcomeUnknown {
		// classify gives the code back if this is a write. A connection's checks also see reads, whose outcome is of no concern.
		failure.Code = skill.CheckFailed
	}
	s.finding, failure.Fate = s.findingOf(check), skill.Happened
	if s.last != nil && s.last.Error != nil {
		handler := s.last.Error
		failure.Fate, failure.RetryAfter = handler.Fate, handler.failure().RetryAfter
		if check.Code == "" && handler.Code.Transient() && !check.Refused {
			failure.Code, failure.Retryable = handler.Code, handler.Retryable
		}
	}
	if s.finding == refusal {
		failure.Fate = skill.Refused
	}
	return failure
}

// finishCall turns a handler's answer, or a workflow's steps, into the call's output.
func (s *state) finishCall(event *dag.Event) error {
	callee, last := s.node.Skill(), s.last
	s.finding = unchecked
	if last != nil && last.Response == nil {
		return last.Error.failure()
	}
	if last != nil && callee.Binding.Plans {
		if handed, err := s.propose(event); handed || err != nil {
			return err
		}
	}
	if last != nil && last.Response.Notice != "" {
		s.tellOperator(last.Response.Notice)
	}
	if wait, err := s.runChecks(dag.Response); wait != nil || err != nil {
		return s.poll(wait, event, err)
	}
	if last != nil && last.Error != nil {
		return last.Error.failure()
	}
	s.finding = responsePassed
	if err := s.shape(s.rawOutput()); err != nil {
		return err
	}
	if wait, err := s.runChecks(dag.Output); wait != nil || err != nil {
		return s.poll(wait, event, err)
	}
	s.finding = undisputed
	if last != nil {
		for _, warning := range last.Response.Warnings {
			s.warn(warning)
		}
	}
	if last != nil && last.Response.CutOff != "" {
		if s.node.Fresh {
			return skill.Errorf(skill.InvalidOutput, "%s; a write cannot be based on part of a result", last.Response.CutOff)
		}
		s.degraded = true
		s.warn(last.Response.CutOff)
	}
	s.err = nil
	return nil
}

func (s *state) rawOutput() (any, error) {
	switch callee := s.node.Skill(); {
	case callee.Body != nil:
		return s.resultOf(s.node.Inner, callee.Result, cardEnv{s})
	case callee.Result != nil:
		return callee.Result.Eval(cardEnv{s})
	}
	return s.last.Response.Body, nil
}

// shape holds a result to the card's output schema, and keeps it.
func (s *state) shape(v any, err error) error {
	if err != nil {
		if ambiguity(err) == nil && skill.AsError(err).Code == skill.HandlerFailed {
			return skill.Errorf(skill.InvalidOutput, "%v", err)
		}
		return err
	}
	callee := s.node.Skill()
	v, tables, failure := s.run.withTables(callee.Output.Type(), v)
	if failure != nil {
		return asOutputFailure(failure)
	}
	if tables != nil {
		s.orders.outputSource = ordersOf(tables)
		s.run.noteRows(tables, v, false)
	}
	// A caller's budget needs more than the size, which is all that has been measured of a response.
	if s.last != nil && callee.Result == nil && s.last.size > 0 && !s.run.capped && tables == nil {
		s.output, err = v, s.run.countResult(value.Weight{Bytes: s.last.size})
	} else {
		err = s.keep(v, nil)
	}
	if err != nil {
		return err
	}
	s.run.hide(callee.Output, s.output)
	shaped, problems := s.fitOutput()
	if problems != nil {
		placeProblems(problems, tables)
		return skill.Errorf(skill.InvalidOutput, "the result of %s does not fit its output: %v", callee.ID, problems)
	}
	s.output, s.completeness = shaped, callee.Output.Completeness(shaped)
	return nil
}

// fitOutput converts the output to the card's schema. An imported schema is only what the service says of itself, so there a
// code that is no number does not fail a call that worked.
func (s *state) fitOutput() (any, schema.Problems) {
	callee := s.node.Skill()
	shaped, problems := callee.Output.Shape(s.output)
	if problems == nil || !callee.IsImported() {
		return shaped, problems
	}
	problemsLeft := callee.Output.ProblemsBesideCodes(shaped)
	if problemsLeft == nil {
		s.warn(fmt.Sprintf("a code was kept as text, although %v; declare it a string in the output of %s", problems, callee.ID))
	}
	return shaped, problemsLeft
}

// poll asks for another attempt if a check said to wait.
func (s *state) poll(wait *skill.Check, event *dag.Event, err error) error {
	if err != nil {
		return err
	}
	// run_timeout stands still between long polls, so they need an end of their own.
	if r := s.run; r.machine.IsLongPoll(s.node, wait.Every) {
		s.longPolls++
		if s.longPolls >= r.limits.Polls {
			message := fmt.Sprintf("it was still not ready after %d polls; poll less often, or %s",
				s.longPolls, skill.RaiseHint("max_polls"))
			return &skill.Error{Code: skill.Timeout, Message: message}
		}
		s.terms = &waitCondition{length: min(wait.Every, dag.LongestWait), hasLength: true}
	}
	// An undo is outside the run's deadline, so its polls need an end of their own.
	s.polled += wait.Every
	if s.polled > s.run.Timeout && s.node.Within(dag.Undo) {
		return &skill.Error{Code: skill.Timeout, Message: fmt.Sprintf("it was still not ready after %s", s.run.Timeout)}
	}
	s.err, s.warnings = nil, nil
	event.Verdict, event.Failure.RetryAfter = dag.Again, wait.Every
	return nil
}

// classify settles the fate of a failure at the Output stage, and whether a fallback may stand in.
func (s *state) classify(failure *skill.Error) (_ *skill.Error, replaceable bool) {
	callee := s.node.Skill()
	answered := s.last == nil || s.last.Error == nil
	switch {
	case s.finding == refusal:
		return failure, true
	case s.isUnproven():
		return unknownOutcome(failure), false
	case callee.HandlerWrites() && answered:
		failure = failure.With(skill.Happened)
		failure.Retryable = false
		failure.Reword(wording.New(wording.Aside, failure.Text(), wording.New(wording.WriteWentThrough)))
		return failure, false
	case failure.Code.Transient():
		return failure, true
	case callee.Writes:
		return failure, false
	case answered:
		return failure, spoilsOutput(failure.Code)
	}
	return failure, s.last.Error.Code == skill.HandlerFailed || s.last.Error.Code == skill.InvalidOutput
}

// spoilsOutput reports whether a read that was answered, and failed with this code, gave a bad output.
func spoilsOutput(code skill.Code) bool {
	return code == skill.InvalidOutput || code == skill.CheckFailed || code == skill.HandlerFailed
}

// standIn takes a fallback's result as the call's own.
func (s *state) standIn() error {
	fallback, call := s.node.StandIn()
	s.last = nil
	var err error
	source := wording.New(wording.StandInValue)
	if call == nil {
		err = s.shape(fallback.Value.Eval(cardEnv{s}))
	} else {
		source, err = wording.New(wording.ResultOf, call.Step.Callee.ID), s.shape(s.run.visible(call), nil)
	}
	if err == nil {
		s.degrade(source)
	}
	return err
}

// degrade says what stands in for the call's own result, and why.
func (s *state) degrade(source *wording.Text) {
	cause := s.node.Replacing()
	warning := wording.Warning(wording.StandsIn, source, s.node.Skill().ID, s.run.errorAt(cause).Message)
	s.degraded = true
	s.warn(warning)
	if cause != s.node || s.err.Code == skill.InvalidOutput {
		s.innerWarnings = append(s.innerWarnings, warning)
	}
}

// tellOperator gives a warning that is not for callers who cannot read the card.
func (s *state) tellOperator(notice string) {
	r := s.run
	notice = r.maskText(notice)
	s.warn(notice)
	s.innerWarnings = append(s.innerWarnings, notice)
	if r.Logger != nil {
		r.Logger.Warn("skill_notice", "skill", s.node.Skill().ID, "why", notice)
	}
}
