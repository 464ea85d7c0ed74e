package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
)

// These are in characters. A search reads the words of every run that it passes, and one long text must not crowd out the rest.
const (
	maxInputWords = 500
	maxInputWord  = 100
)

// inputWords returns the values by which a search finds a run: those that its own calls were given, in order, after the names of
// the files that became their rows. They come from the steps of a run that has stopped, since a value may prove to be sensitive
// only at a later step. The steps inside a card are left out, since not everyone who can list the run may read them.
func (r *run) inputWords(steps []skill.StepResult) string {
	var words []string
	room := maxInputWords
	var gather func(v any)
	gather = func(v any) {
		switch v := v.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(v)) {
				gather(v[name])
			}
		case []any:
			for i := 0; i < len(v) && room > 0; i++ {
				gather(v[i])
			}
		case string, json.Number:
			word := value.Shorten(fmt.Sprint(v), maxInputWord)
			if room > 0 && !slices.Contains(words, word) {
				words, room = append(words, word), room-utf8.RuneCountInString(word)-1
			}
		}
	}
	for _, file := range r.fileRows {
		if file.isGiven {
			gather(r.maskText(file.File))
		}
	}
	for i := 0; i < len(steps) && room > 0; i++ {
		if step, isOuter := OuterStep(steps[i]); isOuter && step.Skill != "" {
			gather(step.Input)
		}
	}
	return strings.Map(spaceForControl, strings.Join(words, " "))
}

func spaceForControl(c rune) rune {
	if unicode.IsControl(c) {
		return ' '
	}
	return c
}
