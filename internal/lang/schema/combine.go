package schema

import (
	"cmp"
	"maps"
	"slices"
)

// maxCombined bounds the types that one combination makes, since recursive types can ask for them without end.
const maxCombined = 5000

// maxUnionFields bounds the fields that Union matches up, which takes time by the square of their number.
const maxUnionFields = 1000

// Union returns the type of a value that has either type. Of objects with very many fields, it lists none.
func Union(a, b *Type) *Type {
	c := combiner{boundsFields: true}
	either := c.either(a, b)
	c.finish()
	return either
}

// combiner makes unions and intersections. It hands a type out before filling it in, so that types can form cycles.
type combiner struct {
	pending map[*Type]func() Type
	made    []*Type
	known   map[combination]*Type
	// boundsFields applies maxUnionFields.
	boundsFields bool
}

type combination struct {
	a, b *Type
	how  byte
}

// postpone says how to fill in t. The function may force only types that describe the same value as t.
func (c *combiner) postpone(t *Type, fill func() Type) {
	if c.pending == nil {
		c.pending, c.known = map[*Type]func() Type{}, map[combination]*Type{}
	}
	c.pending[t] = fill
	c.made = append(c.made, t)
}

func (c *combiner) force(t *Type) *Type {
	if fill, waiting := c.pending[t]; waiting {
		delete(c.pending, t)
		*t = fill()
	}
	return t
}

func (c *combiner) finish() {
	for i := 0; i < len(c.made); i++ {
		c.force(c.made[i])
	}
}

// derive returns the one type for a combination, or the looser fallback when too many have been made.
func (c *combiner) derive(key combination, fallback *Type, fill func() Type) *Type {
	if t, ok := c.known[key]; ok {
		return t
	}
	if len(c.known) >= maxCombined {
		return fallback
	}
	t := new(Type)
	c.postpone(t, fill)
	c.known[key] = t
	return t
}

func (c *combiner) either(a, b *Type) *Type {
	switch {
	case a == nil || b == nil:
		return nil
	case a == b:
		return a
	}
	return c.derive(combination{a, b, '|'}, nil, func() Type { return c.union(c.force(a), c.force(b)) })
}

func (c *combiner) both(a, b *Type) *Type {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	return c.derive(combination{a, b, '&'}, a, func() Type { return c.intersection(c.force(a), c.force(b)) })
}

func (c *combiner) withoutDefault(t *Type) *Type {
	if _, waiting := c.pending[t]; !waiting && !t.hasDefault() {
		return t
	}
	return c.derive(combination{t, nil, '-'}, nil, func() Type {
		bare := *c.force(t)
		bare.clearDefault()
		return bare
	})
}

func (t *Type) clearDefault() { t.Default, t.HasDefault, t.writtenDefault = nil, false, nil }

func (c *combiner) union(a, b *Type) Type {
	if a.Kind&^Null == 0 {
		a, b = b, a
	}
	t := *a
	t.Kind |= b.Kind
	t.Description = cmp.Or(a.Description, b.Description)
	t.Verbatim, t.Sensitive = a.Verbatim || b.Verbatim, a.Sensitive || b.Sensitive
	if b.Kind&^Null == 0 {
		return t
	}
	if a.Meaning != b.Meaning {
		t.Meaning = ""
	}
	if !b.HasDefault || !Equal(a.Default, b.Default) {
		t.clearDefault()
	}
	overlap := a.Kind&b.Kind&^Null != 0
	t.Format, t.Pattern = shared(a.Format, b.Format, overlap), shared(a.Pattern, b.Pattern, overlap)
	t.Enum, t.Aliases = nil, nil
	if a.Enum != nil && b.Enum != nil {
		added := slices.DeleteFunc(slices.Clone(b.Enum), func(v any) bool { return among(a.Enum, v) })
		t.Enum, t.Aliases = slices.Concat(a.Enum, added), mergeAliases(a, b)
	}

	switch aHolds, bHolds := a.holdsElements(), b.holdsElements(); {
	case aHolds && bHolds:
		t.Elem, t.tuple = c.either(a.Elem, b.Elem), nil
	case bHolds:
		t.Elem, t.tuple = b.Elem, b.tuple
	}
	switch {
	case a.May(Object) && b.May(Object) && c.boundsFields && len(a.Fields)+len(b.Fields) > maxUnionFields:
		t.Fields, t.Elem, t.Open, t.sealed, t.patterns, t.choices = nil, nil, true, false, nil, nil
	case a.May(Object) && b.May(Object):
		t.Fields = mergeFields(a, b, c.eitherField)
		t.Open, t.invites, t.sealed, t.patterns = a.Open || b.Open, a.invites || b.invites, false, nil
		t.choices = slices.Concat(a.forms(), b.forms())
	case b.May(Object):
		t.Fields, t.Open, t.invites, t.sealed, t.patterns, t.choices = b.Fields, b.Open, b.invites, b.sealed, b.patterns, b.choices
	}
	return t
}

func (t *Type) holdsElements() bool { return t.May(List) || t.May(Object) && t.Open }

// maxForms keeps the union of a long list of literal objects small.
const maxForms = 200

func (t *Type) forms() []*Type {
	if t.choices == nil || len(t.choices) >= maxForms {
		return []*Type{t}
	}
	return t.choices
}

// shared returns the format or pattern that still holds for its own kind of value in a union.
func shared(a, b string, overlap bool) string {
	if a == b || !overlap && (a == "" || b == "") {
		return cmp.Or(a, b)
	}
	return ""
}

// eitherField merges a field with its namesake in the other object, if it has one.
func (c *combiner) eitherField(field Field, namesake *Field, other *Type) Field {
	switch {
	case namesake != nil:
		field.Type, field.Declared = c.either(field.Type, namesake.Type), field.Declared || namesake.Declared
	case other.Open:
		field.Type = c.either(field.Type, other.rest())
	default:
		field.Type = c.withoutDefault(field.Type)
	}
	field.Required = field.Required && namesake != nil && namesake.Required
	return field
}

func (c *combiner) bothFields(field Field, namesake *Field, _ *Type) Field {
	if namesake == nil {
		return field
	}
	field.Type, field.Required = c.both(field.Type, namesake.Type), field.Required || namesake.Required
	return field
}

func mergeFields(a, b *Type, merge func(field Field, namesake *Field, other *Type) Field) []Field {
	unmatched := make(map[string]*Field, len(b.Fields))
	for i := range b.Fields {
		unmatched[b.Fields[i].Name] = &b.Fields[i]
	}
	var fields []Field
	for _, field := range a.Fields {
		fields = append(fields, merge(field, unmatched[field.Name], b))
		delete(unmatched, field.Name)
	}
	for _, field := range b.Fields {
		if unmatched[field.Name] != nil {
			fields = append(fields, merge(field, nil, a))
		}
	}
	return fields
}

func mergeAliases(a, b *Type) map[string][]string {
	if a.Aliases == nil {
		return b.Aliases
	}
	merged := maps.Clone(a.Aliases)
	for text, aliases := range b.Aliases {
		merged[text] = slices.Concat(merged[text], aliases)
	}
	return merged
}

// intersection describes a value that has both types. Where only one can speak, a does.
func (c *combiner) intersection(a, b *Type) Type {
	t := *a
	t.Kind &= b.Kind
	t.Format, t.Pattern = cmp.Or(a.Format, b.Format), cmp.Or(a.Pattern, b.Pattern)
	t.Description, t.Meaning = cmp.Or(a.Description, b.Description), cmp.Or(a.Meaning, b.Meaning)
	t.Verbatim, t.Sensitive = a.Verbatim || b.Verbatim, a.Sensitive || b.Sensitive
	t.Aliases, t.Table = mergeAliases(a, b), cmp.Or(a.Table, b.Table)
	if !a.HasDefault {
		t.Default, t.HasDefault, t.writtenDefault = b.Default, b.HasDefault, b.writtenDefault
	}
	if a.Enum == nil {
		t.Enum = b.Enum
	} else if b.Enum != nil {
		t.Enum = slices.DeleteFunc(slices.Clone(a.Enum), func(v any) bool { return !among(b.Enum, v) })
		if len(t.Enum) == 0 {
			t.Kind, t.Enum = t.Kind&Null, nil
		}
	}

	t.Fields = mergeFields(a, b, c.bothFields)
	t.invites, t.sealed = a.invites || b.invites, a.sealed || b.sealed
	t.Open = t.May(Object) && (a.Open && b.Open || t.invites)
	t.patterns = slices.Concat(a.patterns, b.patterns)
	if !t.May(List) || t.invites && t.May(Object) {
		t.Elem = c.both(a.rest(), b.rest())
	} else {
		t.Elem = c.both(a.items(), b.items())
	}
	if a.tuple == nil {
		t.tuple = b.tuple
	}
	if a.choices == nil {
		a, b = b, a
	}
	t.choices = nil
	for _, choice := range a.choices {
		t.choices = append(t.choices, c.both(choice, b))
	}
	return t
}
