package wording

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sync"
)

// A warning is plain English wherever it goes: handlers, caches, journals and masks all take it as a string. So its sentence is
// found again when it is shown, by the same table that made it. Whatever was masked in it stays masked.

// Warning returns the English of a sentence of warningSentences.
func Warning(key Key, fields ...any) string { return New(key, fields...).In(English) }

// WarningsIn returns warnings in a language. One that the table lacks, such as a card's own, stays as it is. A warning may quote
// the English of any of the failures.
func WarningsIn(warnings []string, language Language, failures ...*Text) []string {
	if language != Chinese || len(warnings) == 0 {
		return warnings
	}
	quoted := map[string]*Text{}
	for _, failure := range failures {
		quoted[failure.In(English)] = failure
	}
	restated := make([]string, len(warnings))
	for i, warning := range warnings {
		restated[i] = cmp.Or(recognizeWarning(warning, quoted), Verbatim(warning)).In(language)
	}
	return restated
}

// recognizeWarning allows for the path of a step before the sentence.
func recognizeWarning(warning string, quoted map[string]*Text) *Text {
	if parts := placedWarning().FindStringSubmatch(warning); parts != nil {
		if text := recognize(parts[2], quoted, 0); text != nil {
			return New(Colon, recognizeRows(parts[1]), text)
		}
	}
	return recognize(warning, quoted, 0)
}

var (
	placedWarning = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(\S+(?: \(.+?, row \d+\))??): (.*)$`) })
	itemWithRow   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\S+) \((.+?), row (\d+)\)`) })
)

// recognizeRows returns the text of some paths, each of which may be followed by its row in a file.
func recognizeRows(paths string) *Text {
	return Translated(func(language Language) string {
		return itemWithRow().ReplaceAllString(paths, New(Aside, "${1}", New(RowOfFile, "${2}", "${3}")).In(language))
	})
}

// maxNesting bounds the work on a field that a service wrote, which could repeat a sentence's start any number of times.
const maxNesting = 2

// recognize returns the text whose English is a message, or nil.
func recognize(message string, quoted map[string]*Text, nesting int) *Text {
	if text := quoted[message]; text != nil || nesting > maxNesting {
		return text
	}
	for _, known := range patterns() {
		fields := known.english.FindStringSubmatch(message)
		if fields == nil {
			continue
		}
		if known.key == AlsoAt {
			return New(AlsoAt, recognizeRows(fields[1]))
		}
		text := &Text{Key: known.key}
		for _, field := range fields[1:] {
			text.Fields = append(text.Fields, cmp.Or(recognize(field, quoted, nesting+1), Verbatim(field)))
		}
		return text
	}
	return nil
}

type pattern struct {
	key Key
	// english has a group for each field. The English of these sentences has its fields in order.
	english *regexp.Regexp
}

var patterns = sync.OnceValue(func() (all []pattern) {
	keys := append(slices.Sorted(maps.Keys(warningSentences())), ReadsSkipped, ReadsFailed, CallTimedOut, NotReady, BreakerOpen)
	// A field at the very start is a name. Otherwise that sentence would claim any other that quotes it.
	first, field := regexp.MustCompile(`^\\\{1\\\}`), regexp.MustCompile(`\\\{\d\\\}`)
	for _, key := range keys {
		english := first.ReplaceAllLiteralString(regexp.QuoteMeta(sentences()[key].english), `(\S+)`)
		all = append(all, pattern{key, regexp.MustCompile(`(?s)^` + field.ReplaceAllLiteralString(english, `(.*?)`) + `$`)})
	}
	return all
})
