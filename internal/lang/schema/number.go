package schema

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Exact arithmetic on a number costs time by its digits and its exponent, so both are bounded.
const (
	maxNumberLength = 1000
	maxExponent     = 1000
	// A number this short with no exponent is within the range of a float64.
	safeNumberLength = 300
)

// numberKind returns Integer or fraction, or 0 if text is not a JSON number within range.
func numberKind(text string) Kind {
	whole, rest := cutDigits(strings.TrimPrefix(text, "-"))
	if whole == "" || len(whole) > 1 && whole[0] == '0' || len(text) > maxNumberLength {
		return 0
	}
	var decimals string
	if after, found := strings.CutPrefix(rest, "."); found {
		decimals, rest = cutDigits(after)
		if decimals == "" {
			return 0
		}
	}
	if rest != "" && rest[0] != 'e' && rest[0] != 'E' {
		return 0
	}
	exponent := 0
	if rest != "" || len(text) > safeNumberLength {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			return 0
		}
	}
	if rest != "" {
		var err error
		exponent, err = strconv.Atoi(rest[1:])
		if err != nil || exponent > maxExponent || exponent < -maxExponent {
			return 0
		}
	}
	places := len(strings.TrimRight(decimals, "0"))
	if places == 0 {
		if exponent >= 0 || whole == "0" {
			return Integer
		}
		places = len(strings.TrimRight(whole, "0")) - len(whole)
	}
	if places <= exponent {
		return Integer
	}
	return fraction
}

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && text[end] >= '0' && text[end] <= '9' {
		end++
	}
	return text[:end], text[end:]
}

// canonical gives equal numbers one spelling, which for a whole number is its plain digits.
func canonical(number json.Number) string {
	text := string(number)
	if text != "-0" && !strings.ContainsAny(text, ".eE") || numberKind(text) == 0 {
		return text
	}
	exact, _ := new(big.Rat).SetString(text)
	return exact.RatString()
}

// inRange reports whether every number in v can be computed with.
func inRange(v any) bool {
	return !holdsNumber(v, func(number json.Number) bool { return numberKind(string(number)) == 0 })
}

func holdsNumber(v any, matches func(json.Number) bool) bool {
	switch v := v.(type) {
	case json.Number:
		return matches(v)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return holdsNumber(item, matches) })
	case map[string]any:
		for _, field := range v {
			if holdsNumber(field, matches) {
				return true
			}
		}
	}
	return false
}

// Equal compares values as JSON Schema does, and numbers by every digit.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		return ok && (a == b || canonical(a) == canonical(b))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	}
	return a == b
}

func among(options []any, v any) bool {
	return slices.ContainsFunc(options, func(option any) bool { return Equal(option, v) })
}

// identity is the same for two values exactly when they are equal.
func identity(v any) string { return string(appendIdentity(nil, v)) }

func appendIdentity(id []byte, v any) []byte {
	switch v := v.(type) {
	case string:
		return append(append(strconv.AppendInt(append(id, '"'), int64(len(v)), 10), ':'), v...)
	case json.Number:
		return append(append(id, canonical(v)...), ',')
	case bool:
		return strconv.AppendBool(id, v)
	case []any:
		id = append(id, '[')
		for _, item := range v {
			id = appendIdentity(id, item)
		}
		return append(id, ']')
	case map[string]any:
		id = append(id, '{')
		for _, name := range slices.Sorted(maps.Keys(v)) {
			id = appendIdentity(appendIdentity(id, name), v[name])
		}
		return append(id, '}')
	}
	return append(id, "null"...)
}

// exceeds compares two numbers that are within range.
func exceeds(a, b string) bool {
	x, _ := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y) > 0
}
