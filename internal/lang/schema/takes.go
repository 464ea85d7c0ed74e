package schema

import (
	"sync"

	"skillrun/internal/base/diag"
	"skillrun/internal/lang/yamlx"
)

// Takes reports whether Prepare keeps an argument of this name, rather than refusing or dropping it.
func (s *Schema) Takes(name string) bool {
	if s == nil {
		return true
	}
	_, taken := s.root.typ.member(name)
	return taken
}

// TakesUnlisted reports whether Prepare may keep an argument that the schema does not name.
func (s *Schema) TakesUnlisted() bool {
	return s == nil || s.root.typ.Open && !s.root.typ.sealed || len(s.root.typ.patterns) > 0
}

// NoArguments returns the schema of an input that must be empty.
func NoArguments() *Schema { return noArguments() }

var noArguments = sync.OnceValue(func() *Schema {
	// The schema is fixed, and has no faults.
	compiled, _ := Compile(yamlx.FromValue(map[string]any{"type": "object", "additionalProperties": false}, diag.Pos{}), nil)
	return compiled
})
