package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"skillrun/internal/base/value"
)

// toKind converts a scalar to one of the kinds, if nothing is lost.
func toKind(v any, kinds Kind) (any, bool) {
	switch v := v.(type) {
	case json.Number:
		return string(v), kinds&String != 0
	case bool:
		return strconv.FormatBool(v), kinds&String != 0
	case string:
		text := folded(v)
		if text == "true" || text == "false" {
			return text == "true", kinds&Bool != 0
		}
		number := numberIn(text)
		if kinds&numberKind(string(number)) == 0 {
			return nil, false
		}
		if kinds&fraction == 0 {
			number = json.Number(canonical(number))
		}
		return number, true
	}
	return nil, false
}

// numberIn respells a number as people type it (+5, 03, .5) the way JSON does. Other text comes out as no number.
func numberIn(text string) json.Number {
	sign := ""
	if after, negative := strings.CutPrefix(text, "-"); negative {
		sign, text = "-", after
	} else {
		text = strings.TrimPrefix(text, "+")
	}
	whole, rest := cutDigits(text)
	if whole == "" && !strings.HasPrefix(rest, ".") {
		return ""
	}
	whole = strings.TrimLeft(whole, "0")
	if whole == "" {
		whole = "0"
	}
	return json.Number(sign + whole + rest)
}

// narrowed returns text with full-width characters in their usual form and no space around it.
func narrowed(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			text = width.Fold.String(text)
			break
		}
	}
	return strings.TrimSpace(text)
}

func folded(text string) string { return strings.ToLower(narrowed(text)) }

// enumValue returns the one value of the enum that v means: itself, or the same in another type, case or width, or an alias.
func (t *Type) enumValue(v any) (any, bool) {
	if among(t.Enum, v) {
		return v, true
	}
	if kindOf(v)&(String|Number|Bool) == 0 {
		return nil, false
	}
	text := folded(value.Text(v))
	isText := func(name string) bool { return folded(name) == text }
	var meant []any
	for _, option := range t.Enum {
		if kindOf(option)&(List|Object) != 0 {
			continue
		}
		converted, ok := toKind(v, kindOf(option))
		if name := value.Text(option); ok && Equal(converted, option) || isText(name) || slices.ContainsFunc(t.Aliases[name], isText) {
			meant = append(meant, option)
		}
	}
	if len(meant) != 1 {
		return nil, false
	}
	return meant[0], true
}
