package engine

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/lang/schema"
)

// A call that once_per refuses may be a correction of the call that holds the key, and not a copy. This file compares their inputs.

// keyedInput is what the journal tells of a call's input.
type keyedInput struct {
	skill  string
	masked map[string]any
	// digest is a writeDigest, which covers the x-sensitive fields too. The journal has none for a workflow.
	digest string
}

// holderInputs holds the inputs of the calls that may hold a key, by run, so that a batch reads an earlier run only once.
// It has its own lock, since refusals are made both with and without the run's.
type holderInputs struct {
	mu   sync.Mutex
	runs map[string]*writeInputs
}

// writeInputs are those in the records of one run that have been read so far.
type writeInputs struct {
	records int
	decoder recordDecoder
	byPath  map[string]*keyedInput
}

// of must be called with the lock.
func (h *holderInputs) of(runID string) *writeInputs {
	if h.runs == nil {
		h.runs = map[string]*writeInputs{}
	}
	if h.runs[runID] == nil {
		h.runs[runID] = &writeInputs{byPath: map[string]*keyedInput{}}
	}
	return h.runs[runID]
}

// keyedInput returns nil if a preview is not certain of the call's input.
func (s *state) keyedInput() *keyedInput {
	if s.node.InPreview() {
		for _, argument := range s.ahead().arguments {
			if argument.level != certain {
				return nil
			}
		}
	}
	callee := s.node.Skill()
	input, _ := callee.Input.Mask(s.input)
	masked, _ := s.run.secrets().Value(input).(map[string]any)
	return &keyedInput{skill: callee.ID, masked: masked, digest: writeDigest(callee.ID, s.input)}
}

// noteKeyHeld keeps the input of a call that has taken its key, if no intent will hold it. A workflow's is not journalled until it
// ends, and a test's may never be.
func (s *state) noteKeyHeld() {
	if s.node.Skill().HandlerWrites() && s.run.Trial == nil {
		return
	}
	holders := &s.run.holderInputs
	holders.mu.Lock()
	defer holders.mu.Unlock()
	holders.of(s.run.id).byPath[s.node.RealPath()] = s.keyedInput()
}

// isOwner reports whether the run's messages are for whoever owns the journal.
func (r *run) isOwner() bool { return r.Caller.Name == skill.Local && !r.HideInsides }

// inputOfHolder returns the input of the call that holds a key. It returns nil if the journal does not tell, or if the call was
// somebody else's, whose input could be guessed from which refusals say that it differs. It does not need the run's lock.
func (r *run) inputOfHolder(ctx context.Context, holder string) *keyedInput {
	runID, path, _ := strings.Cut(holder, " ")
	if !r.isOwner() && runID != r.id {
		withoutRecords, err := r.Store.ReadFrom(ctx, runID, math.MaxInt32)
		if err != nil || withoutRecords.Caller != r.Caller.Name || withoutRecords.User != endUser(r.Caller) {
			return nil
		}
	}
	r.holderInputs.mu.Lock()
	defer r.holderInputs.mu.Unlock()
	known := r.holderInputs.of(runID)
	if known.byPath[path] != nil {
		return known.byPath[path]
	}
	stored, err := r.Store.ReadFrom(ctx, runID, known.records)
	if err != nil {
		return nil
	}
	records, err := known.decoder.decode(stored, &header{})
	if err != nil {
		return nil
	}
	known.add(records)
	return known.byPath[path]
}

func (w *writeInputs) add(records []record) {
	w.records += len(records)
	for _, rec := range records {
		if rec.Step == nil || rec.Intent == nil && (!rec.Step.Wrote || w.byPath[rec.Path] != nil) {
			continue
		}
		input := &keyedInput{skill: rec.Step.Skill}
		input.masked, _ = rec.Step.Input.(map[string]any)
		if rec.Intent != nil {
			input.digest = rec.Intent.Digest
		}
		w.byPath[rec.Path] = input
	}
}

// noteDifference adds to a refusal that the call's input differs from an earlier one, which may be nil. It names no value.
func (s *state) noteDifference(refusal *skill.Error, earlier *keyedInput) *skill.Error {
	own := s.keyedInput()
	if own == nil || earlier == nil || earlier.digest == writeDigest(earlier.skill, s.input) {
		return refusal
	}
	both := map[string]any{}
	maps.Copy(both, own.masked)
	maps.Copy(both, earlier.masked)
	var fields []*wording.Text
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if !schema.Equal(own.masked[name], earlier.masked[name]) {
			fields = append(fields, wording.Verbatim(name))
		}
	}
	// Texts are compared, since a number that is only written another way changes the digest too.
	if earlier.digest != "" && s.node.Skill().Input.HasSensitive() && value.JSON(own.masked) == value.JSON(earlier.masked) {
		fields = append(fields, wording.New(wording.ASensitiveField))
	}
	refusal.InputDiffers = fields != nil
	switch {
	case fields == nil:
	case s.run.isOwner():
		refusal.Reword(wording.New(wording.InputDiffersIn, refusal.Text(), wording.Join(wording.Comma, fields...)))
	default:
		refusal.Reword(wording.New(wording.InputDiffers, refusal.Text()))
	}
	return refusal
}
