package engine

import (
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// A preview refuses no write on account of what an earlier one may change. But the earlier write is made first, and is
// not taken back, so the person must know beforehand that the later one may be refused, and whether it would be now.

// risk is what a person is told of a write that has not passed all its checks.
type risk struct {
	// refusal is the first reason for which it would be refused as things stand, or nil.
	refusal *foreseenRefusal
	// followsWrite says that something was put off until after a write, and undoes that the plan undoes its writes if it fails.
	followsWrite, undoes bool
	// isUntried says that something could not be checked even as things stand.
	isUntried bool
	// isPartway says that the refusal would come after one of the card's own steps has written.
	isPartway bool
	// hidesSentence says that the write's sentence may tell of something that the caller is not allowed to see.
	hidesSentence bool
}

// foreseenRefusal has a check's message if the caller may see it, and otherwise only the code.
type foreseenRefusal struct {
	message string
	code    skill.Code
}

// listedWrite returns the write of the plan that the node is or is part of, or nil. followsOwnWrite says that this card
// has already simulated a write, on which its author may have meant the node to depend.
func (s *state) listedWrite() (write *state, followsOwnWrite bool) {
	for n := s.node; n != nil && n.InPreview(); n = n.Parent() {
		if n.Skill() != nil && n.Step.Writes {
			write, followsOwnWrite = s.run.state(n), n.Simulated()
		}
		if n.Frame.Role == dag.Round {
			break
		}
	}
	return write, followsOwnWrite
}

// noteRisk notes that the node may refuse the write that it is part of. refusal is nil unless it would do so now.
func (s *state) noteRisk(refusal *foreseenRefusal) {
	write, followsOwnWrite := s.listedWrite()
	if write == nil || followsOwnWrite && (refusal == nil || s.mayNotStopItsCard()) || !s.run.afterFormat1 {
		return
	}
	ahead := write.ahead()
	if ahead.risk.refusal == nil {
		ahead.risk.refusal, ahead.risk.isPartway = refusal, followsOwnWrite
	}
	ahead.risk.followsWrite = len(ahead.changes.domains) > 0
	for n := write.node; n != nil; n = n.Parent() {
		ahead.risk.undoes = ahead.risk.undoes || n.Frame.Block != nil && n.Frame.Block.UndoOnFailure
	}
}

// mayNotStopItsCard reports whether the node may never be reached, or its card would go on after its failure.
func (s *state) mayNotStopItsCard() bool {
	write, _ := s.listedWrite()
	for n := s.node; n != write.node; n = n.Parent() {
		if n.Step.ContinueOnError {
			return true
		}
	}
	return s.ahead().conditional
}

// isMeantToChange reports whether a value is one that an earlier step of the same card is there to change, as when a
// workflow upgrades a fare and then changes its flight. What it is now says nothing.
func (s *state) isMeantToChange(read certainty) bool {
	_, followsOwnWrite := s.listedWrite()
	return followsOwnWrite && read.isTarget
}

// tryPutOffCheck finds out what a check that was put off would say as things stand.
func (s *state) tryPutOffCheck(check *skill.Check) {
	if check.Verdict != skill.Fail || !s.run.afterFormat1 {
		return
	}
	ahead, reads := s.ahead(), s.cardOutlook().certaintyOf(check.If)
	var holds bool
	var err error
	if reads.level != unknown {
		holds, err = check.If.Test(cardEnv{s})
	}
	switch {
	case reads.level == unknown || err != nil:
		ahead.hasUntriedCheck = true
		if write, followsOwnWrite := s.listedWrite(); write != nil && !followsOwnWrite {
			write.ahead().risk.isUntried = true
		}
		s.noteRisk(nil)
	case holds && s.isMeantToChange(reads):
		// It may be the check that keeps a later one's message from the caller.
		ahead.hasUntriedCheck = true
	case holds:
		// A check on the caller guards the very data that the sentence would show.
		ahead.risk.hidesSentence = ahead.risk.hidesSentence || check.Reads("caller") && s.node.Deps != nil
		s.noteRisk(s.refusalBy(check))
	case reads.level == provisional:
		s.noteRisk(nil)
	}
}

func (s *state) refusalBy(check *skill.Check) *foreseenRefusal {
	refusal := &foreseenRefusal{code: skill.CheckFailed}
	write, _ := s.listedWrite()
	// A check that could not be tried may be the one that keeps this message from the caller.
	mayTell := !s.ahead().hasUntriedCheck && (write == s || s.run.mayTell(s.node.Skill(), check.Message))
	if mayTell && s.cardOutlook().certaintyOf(check.Message).level != unknown {
		// A message that cannot be worked out leaves the code to speak.
		refusal.message, _ = check.Message.Text(cardEnv{s})
	}
	return refusal
}

// failureAsThingsStand returns the failure of a read that is being put off, or nil if the plan would get past it.
func (s *state) failureAsThingsStand() *foreseenRefusal {
	callee := s.node.Skill()
	if s.err == nil || s.isMeantToChange(s.ahead().output) || s.node.Step.ContinueOnError || callee != nil && len(callee.Fallbacks) > 0 {
		return nil
	}
	refusal := &foreseenRefusal{code: s.err.Code}
	if check := s.checkThatFailed(); check != nil && s.run.mayTell(callee, check.Message) {
		refusal.message = s.failedCheck.message
	}
	return refusal
}

// spoils reports whether a write's title and arguments must be shown in place of its sentence.
func (r *risk) spoils(sentence gappedText) bool {
	isBlank := func(part any) bool { return part == any(blank{}) }
	return r.hidesSentence || r.refusal != nil && slices.ContainsFunc(sentence, isBlank)
}

func (r *risk) addTo(text string, language wording.Language) string {
	fate := wording.New(wording.EarlierChangesStay)
	if r.undoes {
		fate = wording.New(wording.EarlierChangesUndone)
	}
	switch {
	case r.isPartway:
		return wording.New(wording.RefusedPartway, text, r.refusal.words()).In(language)
	case r.refusal != nil && r.followsWrite:
		return wording.New(wording.RefusedUnlessChanged, text, r.refusal.words(), fate).In(language)
	case r.refusal != nil:
		return wording.New(wording.RefusedAsThingsStand, text, r.refusal.words()).In(language)
	case r.followsWrite && r.isUntried:
		return wording.New(wording.MayYetBeRefused, text, fate).In(language)
	case r.followsWrite:
		return wording.New(wording.CheckedAgain, text).In(language)
	}
	return text
}

func (f *foreseenRefusal) words() *wording.Text {
	if f.message != "" {
		return wording.Verbatim(f.message)
	}
	return wording.New(customerWords(f.code))
}

// subject is what shownWrite.subject has of the risk. It is empty if nothing is shown.
func (r *risk) subject() (parts []any) {
	if r.followsWrite {
		parts = append(parts, r.undoes)
	}
	if r.refusal != nil {
		parts = append(parts, r.refusal.message, string(r.refusal.code))
	}
	return parts
}
