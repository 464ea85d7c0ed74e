// Package wording holds what the server says to people as a key and fields, and puts that into words in the reader's
// language when it is shown. Its tables are the one place that has the English and the Chinese of such a message.
package wording

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// Language is one that the tables have, or "" if the reader has asked for none of them.
type Language string

// The languages of the tables.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// maxHeader is far more than a browser sends, and bounds the time that parsing takes.
const maxHeader = 256

// Accepted returns the language that an Accept-Language header prefers.
func Accepted(header string) Language {
	if header == "" || len(header) > maxHeader {
		return ""
	}
	// A header that cannot be read asks for nothing.
	tags, _, _ := language.ParseAcceptLanguage(header)
	for _, tag := range tags {
		base, _, _ := tag.Raw()
		if known := Language(base.String()); known == English || known == Chinese {
			return known
		}
	}
	return ""
}

// Key names a sentence of the tables. Journals keep it with its fields, so a key keeps its name and their order.
type Key string

// Text is a message that is not in any language yet. It never changes, and nil is the empty text.
// It is also an error, whose message is its English.
type Text struct {
	Key    Key     `json:"key,omitempty"`
	Fields []*Text `json:"fields,omitempty"`
	// Verbatim is the whole of a text with no key: a name, a value, or somebody's own words.
	Verbatim string `json:"verbatim,omitempty"`
}

// New returns a sentence with its fields. A field that is not a *Text is printed, and reads the same in every language.
func New(key Key, fields ...any) *Text {
	text := &Text{Key: key}
	for _, field := range fields {
		part, isText := field.(*Text)
		if !isText {
			part = Verbatim(fmt.Sprint(field))
		}
		text.Fields = append(text.Fields, part)
	}
	return text
}

// Verbatim returns words that are never translated.
func Verbatim(words string) *Text { return &Text{Verbatim: words} }

// Translated returns a text whose words come from outside the tables, as a card's `confirm` sentences do.
func Translated(words func(Language) string) *Text {
	return New(eachLanguage, words(English), words(Chinese))
}

// Join links texts by a sentence of two fields, such as Comma.
func Join(link Key, texts ...*Text) *Text {
	if len(texts) == 0 {
		return nil
	}
	joined := texts[0]
	for _, next := range texts[1:] {
		joined = New(link, joined, next)
	}
	return joined
}

// In puts the text into words. Any language but Chinese gets English.
func (t *Text) In(language Language) string {
	var words strings.Builder
	t.write(&words, language)
	return words.String()
}

func (t *Text) Error() string { return t.In(English) }

func (t *Text) write(words *strings.Builder, language Language) {
	if t == nil {
		return
	}
	words.WriteString(t.Verbatim)
	rest := sentences()[t.Key].in(language)
	for {
		before, place, hasField := strings.Cut(rest, "{")
		words.WriteString(before)
		if !hasField {
			return
		}
		if index := int(place[0] - '1'); index < len(t.Fields) {
			t.Fields[index].write(words, language)
		}
		rest = place[len("1}"):]
	}
}

// Has reports whether the text is, or holds, one of some sentences.
func (t *Text) Has(keys ...Key) bool {
	return t != nil && (slices.Contains(keys, t.Key) || slices.ContainsFunc(t.Fields, func(field *Text) bool { return field.Has(keys...) }))
}

// For returns the text if it is still a wording of a message, and otherwise nil. A message may have been masked or added
// to without its wording, which must then be neither shown nor stored.
func (t *Text) For(message string) *Text {
	if t != nil && (t.In(English) == message || t.In(Chinese) == message) {
		return t
	}
	return nil
}

// Restate returns a message in a language if the text is its wording, and otherwise as it is.
func (t *Text) Restate(message string, language Language) string {
	if t.For(message) == nil {
		return message
	}
	return t.In(language)
}

// Masked returns the text with each of its verbatim parts masked.
func (t *Text) Masked(mask func(string) string) *Text {
	if t == nil {
		return nil
	}
	masked := &Text{Key: t.Key, Verbatim: mask(t.Verbatim)}
	for _, field := range t.Fields {
		masked.Fields = append(masked.Fields, field.Masked(mask))
	}
	return masked
}

// OfFailure returns the wording of a failure's message. One that has none keeps its English, and in Chinese it follows
// a heading that says what its code means.
func OfFailure(code, message string, own *Text) *Text {
	if own.For(message) != nil {
		return own
	}
	if _, known := sentences()[Key(code)]; known {
		return New(Key(code), message)
	}
	return Verbatim(message)
}
