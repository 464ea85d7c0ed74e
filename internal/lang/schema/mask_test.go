package schema

import (
	"fmt"
	"strings"
	"testing"

	"skillrun/internal/base/value"
)

func TestMask(t *testing.T) {
	s := mustCompile(t, `$defs: {secret: {type: string, x-sensitive: true}}
properties:
  pin: {$ref: '#/$defs/secret'}
  shown: {$ref: '#/$defs/secret', x-sensitive: false}
  cards: {type: array, items: {properties: {number: {x-sensitive: true}}}}
  login: {type: object, x-sensitive: true}
  tokens: {additionalProperties: {$ref: '#/$defs/secret'}}
  either: {anyOf: [{properties: {key: {x-sensitive: true}}}, {type: object}]}
  next: {$ref: '#'}
if: {required: [shown]}
then: {properties: {late: {x-sensitive: true}}}`)
	for given, want := range map[string]string{
		`{pin: 1234, shown: a, other: b}`:              `{"other":"b","pin":"***","shown":"a"} [1234]`,
		`{cards: [{number: b, bank: x}, {number: a}]}`: `{"cards":[{"bank":"x","number":"***"},{"number":"***"}]} [a b]`,
		`{cards: {number: a}}`:                         `{"cards":{"number":"***"}} [a]`,
		`{login: {user: a, keys: [b], on: true}}`:      `{"login":"***"} [a b]`,
		`{tokens: {x: a}, either: {key: a}}`:           `{"either":{"key":"***"},"tokens":{"x":"***"}} [a]`,
		`{next: [{next: {pin: a}}], late: b}`:          `{"late":"***","next":[{"next":{"pin":"***"}}]} [a b]`,
		`{pin: null}`:                                  `{"pin":null} []`,
	} {
		v := val(t, given)
		masked, hidden := s.Mask(v)
		if got := fmt.Sprint(value.JSON(masked), " ", hidden); got != want || !Equal(v, val(t, given)) {
			t.Errorf("%s:\n got %s\nwant %s", given, got, want)
		}
	}
}

func TestProblemsHideSensitiveValues(t *testing.T) {
	for src, given := range map[string]string{
		"{x-sensitive: true, type: integer}":                         "x2027",
		"{x-sensitive: true, type: integer, minimum: 9999}":          "2027",
		"{x-sensitive: true, type: integer, multipleOf: 5}":          "2027.5",
		"{x-sensitive: true, enum: [x2027]}":                         "x2027y",
		"{x-sensitive: true, format: date}":                          "03/01/2027",
		"{x-sensitive: true, properties: {b: {pattern: z}}}":         "{b: x2027}",
		"{x-sensitive: true, additionalProperties: {type: integer}}": "{x2027: y}",
		"{x-sensitive: true, additionalProperties: false}":           "{x2027: y}",
		"{allOf: [{pattern: z}, {x-sensitive: true}]}":               "x2027",
		"{type: array, items: {type: integer, x-sensitive: true}}":   "x2027",
		"{type: string, properties: {b: {x-sensitive: true}}}":       "{b: x2027}",
		"{if: true, then: {pattern: z}, x-sensitive: true}":          "x2027",
		"{$ref: '#/$defs/z', x-sensitive: true}":                     "x2027",
	} {
		s, _ := Compile(parse(t, "card.yaml", "$defs: {z: {pattern: z}}\nproperties: {a: "+src+"}"), nil)
		_, problems := s.Prepare(map[string]any{"a": val(t, given)}, false)
		if problems == nil || strings.Contains(fmt.Sprintf("%#v", problems), "2027") {
			t.Errorf("%s gave %#v", src, problems)
		}
	}
}
