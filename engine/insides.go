package engine

import (
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// A card's steps may fetch what its caller must never see, and their errors and warnings may repeat it. So beside each
// error and list of warnings the engine works out what someone is told who cannot read the card: a skill.Outside.
// This file makes those, and outside.go puts them in the place of the full account.

// failedCheck is the latest check that failed a call, with the message that it gave.
type failedCheck struct {
	*skill.Check
	message string
}

// cardAround returns the outermost call, up to and including top, whose card wrote or planned the step; or nil.
func (r *run) cardAround(n, top *dag.Node) (card *dag.Node) {
	for n != top && (top == nil || n.Original() != top) && n.Parent() != nil {
		n = n.Parent()
		if callee := n.Skill(); callee != nil && callee.Card != r.Requests {
			card = n
		}
	}
	return card
}

// outerError returns the failure at cause as a plan may know it whose step is top, and the step at which the plan sees it arise.
func (r *run) outerError(cause, top *dag.Node) (*skill.Error, *dag.Node) {
	err, card := r.errorAt(cause), r.cardAround(cause, top)
	closed := *err
	switch s, guarded := r.state(cause), r.blamed(cause); {
	case guarded == card:
		// The card's own guard tells nothing of its steps.
		return err, card
	case card == nil && !s.isCardFault():
		return err, cause
	case card == nil:
		card = cause
		closed.Reword(wording.New(wording.CardFault, card.Skill().ID))
	case s.isMeantForCaller():
		return err, card
	default:
		closed.Reword(wording.New(wording.FailedInside, card.Skill().ID, err.Code))
	}
	isForModel := r.modelPlanned(top)
	if isForModel {
		closed.Reword(wording.New(customerWords(err.Code)))
	}
	if card.Wrote {
		closed.Reword(wording.New(fateOfWrites(card), closed.Text()))
	}
	if !isForModel {
		addClause(&closed, wording.AskOperatorWhy, r.id)
	}
	return &closed, card
}

// fateOfWrites says what has become of the writes of a card that failed, without naming them.
func fateOfWrites(card *dag.Node) wording.Key {
	writes := card.Writes()
	switch {
	case !slices.ContainsFunc(writes, (*dag.Node).Undone):
		return wording.AfterAWrite
	case slices.ContainsFunc(writes, func(write *dag.Node) bool { return !write.Undone() }):
		return wording.AfterPartialUndo
	}
	return wording.AfterUndo
}

// modelPlanned reports whether a step is in a model's plan. The model is told of its failure, and may repeat that to a customer.
func (r *run) modelPlanned(n *dag.Node) bool {
	return n.Within(dag.Round) || r.Planning != nil && r.Planning.PlannedBy == "model"
}

// customerWords says what a code means, without naming cards, steps or commands.
func customerWords(code skill.Code) wording.Key {
	switch {
	case code == skill.NotFound:
		return wording.NothingFound
	case code == skill.InvalidInput:
		return wording.DetailsRefused
	case code == skill.Forbidden, code == skill.CheckFailed:
		return wording.NotPossible
	case code == skill.OutcomeUnknown:
		return wording.NotKnownIfDone
	case code.Transient():
		return wording.NotAvailableNow
	}
	return wording.OurFault
}

// checkThatFailed returns the check whose message is the call's failure, or nil.
func (s *state) checkThatFailed() *skill.Check {
	if s.failedCheck.Check == nil || s.err == nil || !strings.HasPrefix(s.err.Message, s.failedCheck.message) {
		return nil
	}
	return s.failedCheck.Check
}

// isCardFault reports whether a call failed in its card's own expressions, whose errors quote the values that they read.
func (s *state) isCardFault() bool {
	if s.node.Skill() == nil || s.node.Skill().Card == s.run.Requests || s.input == nil || s.err == nil || s.checkThatFailed() != nil {
		return false
	}
	handlerSaidSo := s.last != nil && s.last.Error != nil && !s.last.Unsent
	return !handlerSaidSo && (s.err.Code == skill.HandlerFailed || s.err.Code == skill.InvalidOutput)
}

// isMeantForCaller reports whether the failure of a step inside a card can be passed on as it is. That holds for a
// denial, for a wait that timed out, for a plan that repeats itself, for a check's fixed words, and for any check of a skill that
// the caller could have called itself. The message of a once_per or a quota counts as a check's.
func (s *state) isMeantForCaller() bool {
	callee, message := s.authorsMessage()
	if message == nil {
		return s.err != nil && s.err.Message == planRepeatsItself || s.node.Denied() || s.node.Step.Wait != nil && s.node.TimedOut()
	}
	return s.run.mayTell(callee, message)
}

// mayTell reports whether the caller may see a message of a card that it did not call.
func (r *run) mayTell(callee *dag.Skill, message *skill.Template) bool {
	_, isFixed := message.Literal()
	return isFixed || callee.Admits(r.Caller.Name) && (r.Permit == nil || r.Permit(r.Caller.Name, callee.ID))
}

// authorsMessage returns the template that worded the step's failure, with the skill whose card has it; or nil.
func (s *state) authorsMessage() (*dag.Skill, *skill.Template) {
	if check := s.checkThatFailed(); check != nil {
		return s.node.Skill(), check.Message
	}
	switch callee := s.refuser(); {
	case callee == nil:
	case s.err.Reason == skill.OncePerReason && callee.OncePer != nil:
		return callee, callee.OncePer.Message
	case s.err.Reason == skill.QuotaReason && callee.Quota != nil:
		return callee, callee.Quota.Message
	}
	return nil, nil
}

// outerFailure is shownFailure for someone who cannot read the cards.
func (r *run) outerFailure(n *dag.Node) *skill.Error {
	if n.Status != dag.Failed {
		return nil
	}
	return r.outerLocated(n.Cause, n)
}

func (r *run) outerLocated(cause, seenFrom *dag.Node) *skill.Error {
	err, at := r.outerError(cause, seenFrom)
	err = maskError(err, r.maskText)
	if path := at.RealPath(); at != seenFrom && path != "" && (seenFrom == nil || at.Original() != seenFrom) {
		err.Reword(wording.New(wording.Colon, r.withRow(path, at), err.Text()))
	}
	return err
}

// readableFailure returns a step's failure as the expressions beside it read it. A caller's plan must not get more
// from outcomes than the caller is told.
func (r *run) readableFailure(n *dag.Node) *skill.Error {
	if n.Status != dag.Failed || !r.HideInsides || n.Frame.Call != nil {
		return r.failureOf(n)
	}
	err, _ := r.outerError(n.Cause, n)
	return err
}

// outerWarnings returns a step's own warnings without those that tell of its card's insides.
func (s *state) outerWarnings() []string {
	warnings := s.ownWarnings()
	if s.innerWarnings != nil {
		isInner := func(warning string) bool { return slices.Contains(s.innerWarnings, warning) }
		warnings = slices.DeleteFunc(slices.Clone(warnings), isInner)
	}
	if callee := s.node.Skill(); len(warnings) == 0 && s.degraded && callee != nil && callee.Card != s.run.Requests {
		return []string{"this result is a fallback value, or is based on data that is out of date or incomplete"}
	}
	return warnings
}

// outerWarningsUnder returns the warnings of stepsUnder for someone who cannot read the cards. Nil stands for the whole run.
func (r *run) outerWarningsUnder(top *dag.Node) []string {
	if top == nil {
		top = r.machine.Root()
	}
	list := warningList{run: r}
	top.Walk(func(n *dag.Node) {
		if r.cardAround(n, top) != nil {
			return
		}
		s := r.state(n)
		failure := func() *skill.Error {
			err, _ := r.outerError(n.Cause, n)
			return err
		}
		list.addStep(s, s.outerWarnings(), failure)
	})
	return list.lines()
}

// outside returns how a step looks from outside the cards, or nil if it is a plain step that looks the same.
func (s *state) outside(step *skill.StepResult) *skill.Outside {
	r, n := s.run, s.node
	if !isNested(step.ID) && step.Error == nil && step.Warnings == nil && !s.degraded {
		return nil
	}
	outside := &skill.Outside{Card: r.cardAround(n, nil).Path()}
	// The steps of an agent's plans are inside its card, and yet its model gets this view of them.
	if n.Frame.Call == nil {
		outside.Error, outside.Warnings = step.Error, maskTexts(s.outerWarnings(), r.maskText)
		if n.Status == dag.Failed {
			outside.Error = r.outerFailure(n)
		}
	}
	return outside
}

// outsideOf returns how a run's result looks from outside the cards, or nil if it has nothing to tell.
func (r *run) outsideOf(result *Result) *skill.Outside {
	if result.Error == nil && len(result.Warnings) == 0 {
		return nil
	}
	outside := &skill.Outside{Error: result.Error, Warnings: slices.Concat(r.warnings, r.outerWarningsUnder(nil))}
	switch root, undoFailure := r.machine.Root(), r.machine.UndoFailure(); {
	case !r.finished:
	case undoFailure != nil:
		outside.Error = r.outerLocated(undoFailure, nil)
		outside.Error.Reword(wording.New(wording.NotUndone, outside.Error.Text()))
	case r.fatal != nil && result.Undone:
		outside.Error = r.outerUndoError(maskError(r.fatal, r.maskText))
	case r.fatal != nil:
	case root.Status == dag.Failed && r.onlyUndoes:
		outside.Error = r.outerUndoError(r.errUndoneLater())
	case root.Status == dag.Failed:
		outside.Error = r.outerFailure(root)
	case root.Status == dag.Cancelled && result.Undone:
		outside.Error = r.outerUndoError(r.errCancelled())
	}
	return outside
}

// closeRound gives the model that planned a round no more of its errors and warnings than the run's caller gets.
func (r *run) closeRound(round *skill.Round, n *dag.Node) {
	round.Error, round.Warnings = r.outerFailure(n), r.outerWarningsUnder(n)
	each(round.Steps, outerStep)
}
