package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/schema"
)

// A call that once_per refuses may be a correction of the call that holds the key, and not a copy. This file compares their inputs.

// keyedInput is what the journal tells of a call's input.
type keyedInput struct {
	Skill  string         `json:"skill"`
	Masked map[string]any `json:"input"`
	// Digest is a writeDigest, which covers the x-sensitive fields too. A run of format 1 has none for a workflow.
	Digest string `json:"digest"`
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
	return &keyedInput{Skill: callee.ID, Masked: masked, Digest: writeDigest(callee.ID, s.input)}
}

// noteKeyHeld keeps the input of a call that has taken its key, if no intent will hold it. A workflow's reaches the journal only
// with its first write, and a test's may never.
func (s *state) noteKeyHeld() {
	if s.node.Skill().HandlerWrites() && s.run.Trial == nil {
		return
	}
	holders := &s.run.holderInputs
	holders.mu.Lock()
	defer holders.mu.Unlock()
	holders.of(s.run.id).byPath[s.node.RealPath()] = s.keyedInput()
}

// recordClaims journals the input of each workflow whose key the write has taken, for other runs to compare theirs with.
func (t *task) recordClaims() {
	for _, n := range coveredBy(t.node, hasOncePer) {
		if call := t.run.state(n); n != t.node && !call.isClaimRecorded {
			call.isClaimRecorded = true
			t.run.record(record{Kind: claimed, Claim: call.keyedInput()}, n)
		}
	}
}

// isOwner reports whether the run's messages are for whoever owns the journal.
func (r *run) isOwner() bool { return r.Caller.Name == skill.Local && !r.HideInsides }

// inputOfHolder returns the input of the call that holds a key. It returns nil if the journal does not tell, or if the call was
// somebody else's, whose input could be guessed from which refusals say that it differs. It does not need the run's lock.
func (r *run) inputOfHolder(ctx context.Context, holder string) *keyedInput {
	runID, path, _ := strings.Cut(holder, " ")
	if !r.isOwner() && runID != r.id {
		holding, err := r.Store.ReadWithoutRecords(ctx, runID)
		if err != nil || holding.Caller != r.Caller.Name || holding.User != endUser(r.Caller) {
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
		if rec.Claim != nil {
			w.byPath[rec.Path] = rec.Claim
		}
		if rec.Step == nil || rec.Intent == nil && (!rec.Step.Wrote || w.byPath[rec.Path] != nil) {
			continue
		}
		input := &keyedInput{Skill: rec.Step.Skill}
		input.Masked, _ = rec.Step.Input.(map[string]any)
		if rec.Intent != nil {
			input.Digest = rec.Intent.Digest
		}
		w.byPath[rec.Path] = input
	}
}

// noteDifference adds to a refusal that the call's input differs from an earlier one, which may be nil. It names no value,
// since cards, models and other callers read the refusal; see Engine.InputChanges.
func (s *state) noteDifference(refusal *skill.Error, holder string, earlier *keyedInput) *skill.Error {
	own := s.keyedInput()
	if own == nil || earlier == nil || earlier.Digest == writeDigest(earlier.Skill, s.input) {
		return refusal
	}
	var fields []*wording.Text
	for _, name := range differingFields(own.Masked, earlier.Masked) {
		fields = append(fields, wording.Verbatim(name))
	}
	// Texts are compared, since a number that is only written another way changes the digest too.
	if earlier.Digest != "" && s.node.Skill().Input.HasSensitive() && value.JSON(own.Masked) == value.JSON(earlier.Masked) {
		fields = append(fields, wording.New(wording.ASensitiveField))
	}
	if fields == nil {
		return refusal
	}
	refusal.InputDiffers, refusal.Guard.KeyHolder = true, holder
	if s.run.isOwner() {
		refusal.Reword(wording.New(wording.InputDiffersIn, refusal.Text(), wording.Join(wording.Comma, fields...)))
	} else {
		refusal.Reword(wording.New(wording.InputDiffers, refusal.Text()))
	}
	return refusal
}

// differingFields returns, in order, the names that two inputs give different values, or that only one has.
func differingFields(a, b map[string]any) []string {
	both := map[string]any{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return schema.Equal(a[name], b[name]) })
}

// differingCall is a call that once_per refused for a different input. Of the earlier call it has only the place.
type differingCall struct {
	Path  string         `json:"path"`
	Row   string         `json:"row,omitempty"`
	Input map[string]any `json:"input"`
	// KeyHolder is that of skill.Guard.
	KeyHolder string `json:"key_holder"`
}

// differingCall returns nil unless such a refusal arose at this step. The call may be a workflow that the step is part of.
func (s *state) differingCall() *differingCall {
	r, n := s.run, s.node
	if n.Status != dag.Failed || n.Cause != n || !r.errorAt(n).InputDiffers {
		return nil
	}
	call := r.blamed(n)
	input := r.state(call).keyedInput()
	if input == nil {
		return nil
	}
	return &differingCall{call.Path(), r.rowText(call), input.Masked, r.errorAt(n).Guard.KeyHolder}
}
