package planner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/schema"
)

const (
	// maxKeptBytes bounds a result that later plans can read.
	maxKeptBytes = 4 << 20
	// shownCalls is how many calls of a loop that did not succeed are listed.
	shownCalls = 50
	// shapeLength bounds the description of a value's shape, and shapeSample the elements of a list that it is taken from.
	shapeLength, shapeSample = 400, 20

	undoneRemark = " (its change was undone)"
)

// Run is what came of a plan. Its values are masked.
type Run struct {
	skill.Round
	Outline Outline
	// Sensitive are the x-sensitive values that it met, which stay masked for the rest of the transcript.
	Sensitive []string
	// Withdrawn, if it is set, says why the plan was stopped, and is shown in place of its error.
	Withdrawn string
}

// AddResults tells the model what came of its plan, and keeps the results for later plans to read.
func (t *Transcript) AddResults(snapshot *catalog.Snapshot, run Run) {
	w := resultsWriter{Transcript: t, snapshot: snapshot, run: run, entry: Entry{Kind: resultsEntry, Sensitive: t.hide(run.Sensitive)}}
	w.line("Results:")
	for _, named := range run.Named {
		if !slices.Contains(run.Outline.Carried, named.Name) {
			w.step(named)
		}
	}
	switch {
	case run.Withdrawn != "":
		w.line(run.Withdrawn)
	case run.Error != nil && !w.toldFailure:
		w.line("The plan " + w.failure(run.Error))
	case run.Error == nil && run.Outline.Returns:
		w.value("The plan's result", "", t.masker.Value(run.Output), "")
	}
	for _, warning := range run.Warnings {
		w.line("Warning: " + w.quote(warning))
	}
	w.whole.WriteString(localTimes(w.whole.String(), snapshot.Config.Location))
	w.entry.Text, w.entry.Short = strings.TrimSpace(w.whole.String()), strings.TrimSpace(w.short.String())
	w.entry.Masked = strings.Contains(w.entry.Text, config.Mask)
	t.Append(w.entry)
}

// AddWait tells the model why its plan has not ended. The plan's names stay taken until its results come.
func (t *Transcript) AddWait(outline Outline, why string) {
	t.Append(Entry{Kind: noteEntry, Text: why, Reserved: outline.Names})
}

// resultsWriter writes every value as JSON on one line, so that none can pass for a part of the prompt.
type resultsWriter struct {
	*Transcript
	snapshot     *catalog.Snapshot
	run          Run
	entry        Entry
	whole, short strings.Builder
	toldFailure  bool
}

func (w *resultsWriter) line(text string) {
	w.whole.WriteString(text + "\n")
	w.short.WriteString(value.Shorten(text, shapeLength) + "\n")
}

func (w *resultsWriter) quote(message string) string {
	message = w.Mask(message)
	if short := value.Shorten(message, w.snapshot.Config.Limits.ResultTokens); short != message {
		message = short + " (cut short)"
	}
	return value.JSON(message)
}

func (w *resultsWriter) failure(err *skill.Error) string {
	return fmt.Sprintf("failed (%s): %s", err.Code, w.quote(err.Message))
}

func (w *resultsWriter) step(named skill.NamedResult) {
	calls, isStale := callsAt(named.Path, w.run.Steps)
	wrote := 0
	for _, call := range calls {
		if call.Wrote && !call.Undone && call.Skill != "" {
			w.entry.Writes, wrote = append(w.entry.Writes, writeOf(call.Skill, w.masker.Value(call.Input))), wrote+1
		}
	}
	if named.Status != string(dag.Succeeded) {
		w.unfinished(named, calls)
		return
	}
	output := named.Value
	if len(calls) > 0 && calls[0].ID == named.Path && output == nil {
		output = calls[0].Output
	}
	output = w.masker.Value(output)
	result := w.trace(Result{Name: named.Name, Turn: w.turn, Stale: isStale && wrote == 0}, calls)
	readAs, remark := named.Name, ""
	if data := value.JSON(output); len(data) <= maxKeptBytes {
		result.Value = []byte(data)
	} else {
		readAs = ""
	}
	if wrote > 0 {
		remark = " (its change was made)"
	} else if slices.ContainsFunc(calls, func(call skill.StepResult) bool { return call.Undone }) {
		remark = undoneRemark
	} else if result.Stale {
		remark = " (this may be out of date; if a write depends on it, call its skill again in that plan)"
	}
	w.value(named.Name, readAs, output, remark)
	w.entry.Results = append(w.entry.Results, result)
}

// trace gives a result the age and the doubts of those that it was worked out from.
func (w *resultsWriter) trace(result Result, calls []skill.StepResult) Result {
	for _, name := range w.run.Outline.Reads[result.Name] {
		source := w.results[name]
		if at := slices.IndexFunc(w.entry.Results, func(r Result) bool { return r.Name == name }); at >= 0 {
			source = &w.entry.Results[at]
		}
		if source == nil {
			continue
		}
		result.Stale = result.Stale || source.Stale
		if len(calls) == 0 {
			result.Turn, result.Model = min(result.Turn, source.Turn), cmp.Or(result.Model, source.Model)
		}
	}
	if len(calls) > 0 {
		if callee, err := w.snapshot.Resolve(calls[len(calls)-1].Skill); err == nil && asksModel(callee) {
			result.Model = callee.ID
		}
	}
	return result
}

// unfinished tells of a step that has no result. The calls of it that failed or wrote come first.
func (w *resultsWriter) unfinished(named skill.NamedResult, calls []skill.StepResult) {
	var lines, others []string
	for _, call := range calls {
		name := named.Name + strings.TrimPrefix(call.ID, named.Path)
		switch {
		case call.Error != nil && (w.run.Withdrawn == "" || call.Wrote):
			w.toldFailure = w.toldFailure || w.run.Error != nil && call.Error.Code == w.run.Error.Code
			lines = append(lines, name+" "+w.failure(call.Error)+w.fateOf(call))
		case call.Wrote:
			lines = append(lines, name+" was called with "+value.Brief(w.masker.Value(call.Input), shapeLength)+w.fateOf(call))
		case call.Reason != "":
			others = append(others, name+" was skipped: "+call.Reason)
		}
	}
	lines = append(lines, others...)
	for _, line := range lines[:min(len(lines), shownCalls)] {
		w.line(line)
	}
	if more := len(lines) - shownCalls; more > 0 {
		w.line(fmt.Sprintf("… and %d more calls of %s", more, named.Name))
	} else if len(lines) == 0 {
		w.line(named.Name + " has no result")
	}
}

func (w *resultsWriter) fateOf(call skill.StepResult) string {
	isUndoneInside := func(step skill.StepResult) bool { return step.Undone && strings.HasPrefix(step.ID, call.ID+"/") }
	switch {
	case call.Undone:
		return undoneRemark
	case call.Error != nil && call.Wrote && slices.ContainsFunc(w.run.Steps, isUndoneInside):
		return " (only some of its changes were undone, so it must not be tried again)"
	case call.Wrote && call.Error != nil:
		return " (its change was made, or may have been, and must not be tried again)"
	case call.Wrote:
		return " (its change was made)"
	}
	return ""
}

// value shows a value whole if it fits, and otherwise says how to get the rest. readAs is "" if no plan can read it.
func (w *resultsWriter) value(label, readAs string, v any, remark string) {
	text, limit := value.JSON(v), w.snapshot.Config.Limits.ResultTokens
	cure := "To get the rest, make the call again, and filter or slice its result in the same plan."
	if readAs != "" {
		cure = fmt.Sprintf("A plan can read any part of it with an expression, such as a field, a slice or a filter of %s.", readAs)
	}
	size := fmt.Sprintf("%d bytes, shaped %s", len(text), shapeOf(v))
	if list, isList := v.([]any); isList {
		size = fmt.Sprintf("%d items, %s", len(list), size)
	}
	if len(text) <= shapeLength {
		w.short.WriteString(label + " = " + text + remark + "\n")
	} else {
		fmt.Fprintf(&w.short, "%s is no longer shown (%s)%s. %s\n", label, size, remark, cure)
	}
	if estimateTokens(text) <= limit {
		w.whole.WriteString(label + " = " + text + remark + "\n")
		return
	}
	// The start is only to show what the value is like, so it takes a small part of the room.
	for room := limit; room > 0 && estimateTokens(text) > limit/8; room /= 2 {
		text = value.JSON(startOf(v, room))
	}
	fmt.Fprintf(&w.whole, "%s is too large to show (%s)%s. %s It starts: %s\n", label, size, remark, cure, value.Shorten(text, limit))
}

func shapeOf(v any) string {
	w := signatureWriter{output: true, left: shownFields}
	w.kind(schema.TypeOf(sampleOf(v)), 0)
	return value.Shorten(cmp.Or(w.String(), "text"), shapeLength)
}

func sampleOf(v any) any {
	return mapParts(v, shapeSample, sampleOf)
}

// startOf cuts each text in a value to room characters, and each list and object in proportion.
func startOf(v any, room int) any {
	if text, isText := v.(string); isText {
		return value.Shorten(text, max(room, shapeSample))
	}
	most := room/shapeSample + 1
	if _, isObject := v.(map[string]any); isObject {
		most = max(most, shapeSample)
	}
	return mapParts(v, most, func(part any) any { return startOf(part, room) })
}

// mapParts changes the first so many parts of a list or an object, and drops the rest. Any other value stays as it is.
func mapParts(v any, most int, change func(any) any) any {
	switch v := v.(type) {
	case []any:
		kept := make([]any, min(len(v), most))
		for i := range kept {
			kept[i] = change(v[i])
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v))[:min(len(v), most)] {
			kept[key] = change(v[key])
		}
		return kept
	}
	return v
}
