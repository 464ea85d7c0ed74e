package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/xeipuuv/gojsonschema"

	"skillrun/internal/base/wording"
)

// lazyValidator enforces the keywords of one rule that the walk does not follow. It is compiled when a value first needs it.
type lazyValidator struct {
	once   sync.Once
	schema *gojsonschema.Schema
	err    error
}

// ownValidator compiles the rule's validator on first use. It is given only references into its own document, so it
// has nothing to fetch.
func (r *rule) ownValidator() (*gojsonschema.Schema, error) {
	v := &r.validator
	v.once.Do(func() {
		w := &writer{forValidator: true}
		document := w.words(r, func(role role) bool { return role == delegated })
		w.define(document)
		v.schema, v.err = newValidator(document)
	})
	return v.schema, v.err
}

func newValidator(document any) (*gojsonschema.Schema, error) {
	registerFormats()
	loader := gojsonschema.NewSchemaLoader()
	loader.Draft, loader.AutoDetect = gojsonschema.Draft7, false
	return loader.Compile(gojsonschema.NewRawLoader(document))
}

// formatPrefix keeps our formats apart from the library's, whose table is shared by the whole program.
const formatPrefix = "skillrun:"

var registerFormats = sync.OnceFunc(func() {
	for name, format := range formats() {
		gojsonschema.FormatCheckers.Add(formatPrefix+name, format)
	}
})

// IsFormat lets all but text pass, where the library's own formats refuse numbers.
func (f format) IsFormat(v any) bool {
	text, isText := v.(string)
	return !isText || f.holds(text)
}

func stockFormat(name string) func(string) bool {
	return func(text string) bool { return gojsonschema.FormatCheckers.IsFormat(name, text) }
}

// respell adapts one schema's keywords to the validator.
func respell(schema map[string]any) {
	if name, ok := schema["format"].(string); ok {
		schema["format"] = formatPrefix + name
	}
	// A double negation hides why an item or a name failed, so each of these keywords adds exactly one error to its own.
	for _, name := range []string{"contains", "propertyNames"} {
		if sub, ok := schema[name]; ok {
			schema[name] = map[string]any{"not": map[string]any{"not": sub}}
		}
	}
	// The validator compares values as float64, but bounds exactly.
	for _, name := range []string{"const", "enum"} {
		if !holdsNumber(schema[name], roundsOff) {
			continue
		}
		members := []any{schema[name]}
		if name == "enum" {
			members = schema[name].([]any)
		}
		branches := make([]any, len(members))
		for i, member := range members {
			branches[i] = map[string]any{"const": member}
			if number, ok := member.(json.Number); ok {
				branches[i] = map[string]any{"type": "number", "minimum": number, "maximum": number}
			}
		}
		others, _ := schema["allOf"].([]any)
		schema["allOf"] = append(others, map[string]any{"anyOf": branches})
		delete(schema, name)
	}
}

// roundsOff reports whether a float64 cannot tell the number from its neighbours.
func roundsOff(number json.Number) bool {
	const exactDigits = 15
	rounded, _ := number.Float64()
	return len(number) > exactDigits || !Equal(number, json.Number(strconv.FormatFloat(rounded, 'g', -1, 64)))
}

// judge asks the validator about a value that holds only plain values and numbers within range.
func (r *rule) judge(v any) []finding {
	validator, err := r.ownValidator()
	var result *gojsonschema.Result
	if err == nil {
		result, err = validator.Validate(gojsonschema.NewRawLoader(v))
	}
	if err != nil {
		return []finding{{text: wording.Verbatim("cannot be checked: " + err.Error())}}
	}
	var found []finding
	errs := result.Errors()
	for i := 0; i < len(errs); i++ {
		e := errs[i]
		switch e.Type() {
		case "number_all_of", "number_any_of", "condition_then", "condition_else":
			continue // Their causes follow.
		case "invalid_property_name":
			i++
		case "contains":
			if list, _ := e.Value().([]any); len(list) > 0 {
				i++
			}
		}
		found = append(found, findingOf(e))
	}
	// The errors come in random order, and only the first are kept.
	slices.SortFunc(found, func(a, b finding) int { return comparePaths(a.path, b.path) })
	return found
}

func findingOf(e gojsonschema.ResultError) finding {
	const separator = "\x00"
	f := finding{path: strings.Split(e.Context().String(separator), separator)[1:], got: e.Value(), shows: true}
	detail := func(name string) string {
		if number, ok := e.Details()[name].(*big.Float); ok {
			return number.Text('f', -1)
		}
		return fmt.Sprint(e.Details()[name])
	}
	field := func(name string) []string { return append(f.path, detail(name)) }
	switch e.Type() {
	case "required":
		return finding{path: field("property"), missing: true}
	case "missing_dependency":
		return finding{path: field("dependency"), missing: true}
	case "additional_property_not_allowed", "invalid_property_name":
		return finding{path: field("property"), unknown: true}
	case "invalid_type":
		var kinds Kind
		for _, name := range strings.Split(strings.Trim(detail("expected"), "[]"), ",") {
			kinds |= kindNamed(name)
		}
		f.want = Of(kinds)
	case "enum", "const":
		f.text = wording.New(wording.MustBe, strings.ReplaceAll(shorten(detail("allowed")), ", ", " or "))
	case "format":
		f.format = strings.TrimPrefix(detail("format"), formatPrefix)
	case "pattern":
		f.text, f.pattern = wording.New(wording.MustMatch, shorten(detail("pattern"))), true
	case "multiple_of":
		f.text = wording.New(wording.MultipleOf, detail("multiple"))
	case "number_gte":
		f.text = wording.New(wording.AtLeast, detail("min"))
	case "number_gt":
		f.text = wording.New(wording.MoreThan, detail("min"))
	case "number_lte":
		f.text = wording.New(wording.AtMost, detail("max"))
	case "number_lt":
		f.text = wording.New(wording.LessThan, detail("max"))
	case "string_gte", "array_min_items", "array_min_properties":
		f.text, f.size = wording.New(wording.HaveAtLeast, counted(detail("min"), f.got)), true
	case "string_lte", "array_max_items", "array_max_properties":
		f.text, f.size = wording.New(wording.HaveAtMost, counted(detail("max"), f.got)), true
	case "false":
		f.text, f.shows = wording.New(wording.NotAllowed), false
	default:
		f.text, f.shows = wording.Verbatim(verdict(e.Type())), false
	}
	return f
}

func verdict(errorType string) string {
	switch errorType {
	case "contains":
		return "must have an item that fits the schema under contains"
	case "unique":
		return repeatsItem
	case "array_no_additional_items":
		return "has too many items"
	case "number_one_of":
		return "must have exactly one of its allowed forms"
	}
	return "is not allowed by its schema"
}
