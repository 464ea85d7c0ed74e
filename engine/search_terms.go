package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/schema"
)

// These are in characters. A search reads the values of every run that it passes, and one long text must not crowd out the rest.
const (
	maxInputValues = 500
	maxInputValue  = 100
)

// searchTerms returns what a search finds a run by. The terms come from the masked steps of a run that has stopped, since a value
// may prove to be sensitive only at a later step.
func (r *run) searchTerms(steps []skill.StepResult) store.SearchTerms {
	terms := store.SearchTerms{Values: r.inputValues(steps)}
	for _, step := range steps {
		awaited, _ := step.Input.(map[string]any)
		key, hasKey := awaited["key"].(string)
		if step.Skill != "" || !hasKey {
			continue
		}
		if _, isOuter := OuterStep(step); isOuter {
			terms.Keys = append(terms.Keys, key)
		} else {
			terms.InnerKeys = append(terms.InnerKeys, key)
		}
	}
	return terms
}

// inputValues returns the values that the run's own calls were given, in order, after the names of the files that became their rows.
// The steps inside a card are left out, since not everyone who can list the run may read them.
func (r *run) inputValues(steps []skill.StepResult) []string {
	values := valueList{room: maxInputValues}
	for _, file := range r.fileRows {
		if file.isGiven {
			values.add(r.maskText(file.File), nil)
		}
	}
	inputs := map[string]*schema.Type{}
	r.machine.Root().Walk(func(n *dag.Node) {
		if callee := n.Step.Callee; callee != nil {
			inputs[callee.ID] = callee.Input.Type()
		}
	})
	for i := 0; i < len(steps) && values.room > 0; i++ {
		if step, isOuter := OuterStep(steps[i]); isOuter && step.Skill != "" {
			values.add(step.Input, inputs[step.Skill])
		}
	}
	return values.texts
}

// valueList collects distinct texts and numbers until it has no room left.
type valueList struct {
	texts []string
	room  int
}

// add takes an object's fields in the order in which its type lists them, and then the others by name. The type may be nil.
func (l *valueList) add(v any, t *schema.Type) {
	switch v := v.(type) {
	case map[string]any:
		listed := t.FieldNames()
		isListed := func(name string) bool { return slices.Contains(listed, name) }
		for _, name := range slices.Concat(listed, slices.DeleteFunc(slices.Sorted(maps.Keys(v)), isListed)) {
			field, _ := t.Field(name)
			l.add(v[name], field.Type)
		}
	case []any:
		for i := 0; i < len(v) && l.room > 0; i++ {
			l.add(v[i], t.Element())
		}
	case string, json.Number:
		text := value.Shorten(fmt.Sprint(v), maxInputValue)
		if l.room > 0 && !slices.Contains(l.texts, text) {
			l.texts, l.room = append(l.texts, text), l.room-utf8.RuneCountInString(text)-1
		}
	}
}
