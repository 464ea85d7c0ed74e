package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"skillrun/internal/core/config"
	"skillrun/internal/core/store"
)

// InputChange tells how a call that once_per refused differs from the call that has the key.
type InputChange struct {
	// Step is the refused call's path, and Row the row of a file that it came from, if any.
	Step, Row               string
	EarlierRun, EarlierStep string
	// Fields is empty if only x-sensitive values differ, or if the earlier run has been pruned.
	Fields []ChangedField
}

// ChangedField has both values of an argument, masked. One that was not given is nil.
type ChangedField struct {
	Name         string
	Earlier, Now any
}

// InputChanges compares a run's refused calls with the earlier ones, which may be any caller's. It is only for the owner of the
// journal. A run records just where the earlier call is, so nothing else that is made from the run can hold an earlier value.
func (e *Engine) InputChanges(ctx context.Context, id string) ([]InputChange, error) {
	journal, err := e.read(ctx, id)
	if err != nil {
		return nil, err
	}
	var hidden hiddenValues
	inputs := map[string]*writeInputs{journal.ID: callInputs(journal.records, &hidden)}
	refusals := differingCalls(journal.records)
	for _, call := range refusals {
		runID, _, _ := strings.Cut(call.KeyHolder, " ")
		if inputs[runID] != nil {
			continue
		}
		earlier, err := e.read(ctx, runID)
		if errors.Is(err, store.ErrNotFound) {
			earlier = &storedRun{}
		} else if err != nil {
			return nil, err
		}
		inputs[runID] = callInputs(earlier.records, &hidden)
	}
	var changes []InputChange
	for _, call := range refusals {
		change := InputChange{Step: call.Path, Row: hidden.text(call.Row)}
		change.EarlierRun, change.EarlierStep, _ = strings.Cut(call.KeyHolder, " ")
		if earlier := inputs[change.EarlierRun].byPath[change.EarlierStep]; earlier != nil {
			change.Fields = changedFields(earlier.Masked, call.Input, &hidden)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// differingCalls returns those of each step's latest record, since a retry may have got past an earlier refusal.
func differingCalls(records []record) (refusals []*differingCall) {
	seen := map[string]bool{}
	for _, rec := range slices.Backward(records) {
		if rec.Step == nil || seen[rec.Path] {
			continue
		}
		seen[rec.Path] = true
		if rec.Differing != nil {
			refusals = append(refusals, rec.Differing)
		}
	}
	slices.Reverse(refusals)
	return refusals
}

// callInputs returns the inputs of a run's calls that may hold a key, and adds its x-sensitive values to hidden.
func callInputs(records []record, hidden *hiddenValues) *writeInputs {
	inputs := &writeInputs{byPath: map[string]*keyedInput{}}
	inputs.add(records)
	for _, rec := range records {
		hidden.addAll(rec.Hidden, nil)
	}
	return inputs
}

func changedFields(earlier, now map[string]any, hidden *hiddenValues) (fields []ChangedField) {
	for _, name := range differingFields(earlier, now) {
		field := ChangedField{name, hidden.value(earlier[name]), hidden.value(now[name])}
		if field.Now == config.Mask && field.Earlier != nil {
			// The card may have marked the field as x-sensitive only since the earlier call.
			field.Earlier = config.Mask
		}
		fields = append(fields, field)
	}
	return fields
}
