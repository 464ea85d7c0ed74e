package engine

import (
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// This file says what became of the writes of a run that did not succeed.

// isUndoAlreadyMade reports whether the node is an undo whose call the run has made in a step of its own. An undo that the
// journal shows to have begun is replayed as it went.
func (s *state) isUndoAlreadyMade(arguments uint64) bool {
	r := s.run
	return r.machine.EarlierCall(s.node, arguments) != nil && (r.past == nil || !r.past.undosBegun[s.node.Path()])
}

// undosBegunIn returns the paths of the undos that have done any work, or asked any question.
func undosBegunIn(records []record) map[string]bool {
	begun := map[string]bool{}
	for _, rec := range records {
		if write, _, isUndo := strings.Cut(rec.Path, dag.UndoLabel); isUndo && rec.Kind != stepped {
			begun[write+dag.UndoLabel] = true
		}
	}
	return begun
}

// failedWhileUndoing reports whether the run has failed after it began to undo its writes, so that a resume only goes on with that.
func (j *storedRun) failedWhileUndoing() bool {
	return slices.ContainsFunc(j.records, func(rec record) bool { return rec.Kind == ended && rec.End.Undone && rec.End.Status == dag.Failed })
}

// errUndoneLater is the error of a failed run whose undo a resume has finished. It leaves out the words of the failure, which were
// reported at the time and would now pass for news.
func (r *run) errUndoneLater() *skill.Error {
	err := r.shownFailure(r.machine.Root())
	err.Advice = ""
	err.Reword(wording.New(wording.RunUndoneLater))
	return err
}

// accountForWrites lists the writes that remain. If an undo has begun, the error also says which were undone, and why others were not.
func (r *run) accountForWrites(result *Result) {
	var undone, reversedByStep, left []string
	for _, write := range r.machine.WritesNotUndone() {
		result.WritesNotUndone = append(result.WritesNotUndone, write.Path())
		if result.Undone && !write.HasUndo() {
			result.Irreversible = append(result.Irreversible, write.Path())
		} else {
			left = append(left, write.Path())
		}
	}
	if !result.Undone {
		result.CanUndo = result.Status == dag.Cancelled && slices.ContainsFunc(r.machine.WritesNotUndone(), (*dag.Node).HasUndo)
		if result.CanUndo {
			addClause(result.Error, wording.UndoReverses, r.id)
		}
		return
	}
	for _, write := range r.machine.WritesUndone() {
		if write.ReversedByStep() {
			reversedByStep = append(reversedByStep, write.Path())
		} else {
			undone = append(undone, write.Path())
		}
	}
	addWrites(result.Error, wording.WritesUndone, undone)
	addWrites(result.Error, wording.WritesReversedByStep, reversedByStep)
	addWrites(result.Error, wording.WritesStillStand, left)
	addWrites(result.Error, wording.WritesHaveNoUndo, result.Irreversible)
}

// outerUndoError is the error of an undone run, for someone who cannot read the cards.
func (r *run) outerUndoError(err *skill.Error) *skill.Error {
	var left []string
	for _, write := range r.machine.WritesNotUndone() {
		if card := r.cardAround(write, nil); card != nil {
			write = card
		}
		left = append(left, write.Path())
	}
	addWrites(err, wording.WritesStillStand, slices.Compact(left))
	return err
}

func addWrites(err *skill.Error, key wording.Key, paths []string) {
	if len(paths) > 0 {
		addClause(err, key, strings.Join(paths[:min(len(paths), maxWarnings)], ", "))
	}
}
