package dag

import (
	"maps"
	"slices"

	"skillrun/internal/lang/expr"
)

// usedArguments says which of a card's arguments can bear on what a call does.
type usedArguments struct {
	// named are those that the card reads by name, itself or through a call that inherits its input.
	named []string
	// all says that an expression reads the input as a whole.
	all bool
	// passedOn says that a program outside the catalog gets the whole input, and may use any of it.
	passedOn bool
}

// findUsedArguments needs the card's dependencies and fallbacks to have been checked, and reads to be what its templates read.
func (s *Skill) findUsedArguments(reads []expr.Ref) (used usedArguments) {
	if !s.Binding.IgnoresInput {
		used.named, used.passedOn = slices.Clone(s.Input.Type().FieldNames()), true
	}
	// The undo is linked later, so what it would inherit is not known.
	if s.Undo != nil {
		reads, used.passedOn = slices.Concat(reads, s.Undo.With.Refs()), used.passedOn || s.Undo.With == nil
	}
	for _, ref := range reads {
		switch {
		case ref.Root != "input":
		case ref.Name() == "":
			used.all = true
		default:
			used.named = append(used.named, ref.Name())
		}
	}
	for _, block := range append([]*Block{s.Deps}, s.fallbacks...) {
		block.Walk(func(step *Step) {
			if step.InheritsInput && step.Callee != nil {
				used.inherit(step.Callee)
			}
		})
	}
	return used
}

func (u *usedArguments) inherit(heir *Skill) {
	// A declared argument is validated, even if nothing reads it.
	u.named = slices.Concat(u.named, heir.used.named, heir.Input.Type().FieldNames())
	if heir.Input.TakesUnlisted() {
		u.all, u.passedOn = u.all || heir.used.all, u.passedOn || heir.used.passedOn
	}
}

// TakesNoArguments reports whether the card declares no input, and nothing in it could use an argument.
func (s *Skill) TakesNoArguments() bool {
	return s.Input == nil && s.Node.Get("input").Value() == nil && len(s.used.named) == 0 && !s.used.all && !s.used.passedOn
}

// UsableArguments returns a call's input without the arguments that cannot change what it does. Calls that agree in
// these are certain to be the same.
func (s *Skill) UsableArguments(input map[string]any) map[string]any {
	if s.used.passedOn {
		return input
	}
	return s.TellingArguments(input)
}

// TellingArguments returns the arguments that the card is known to use. Only these show that two calls are about
// different things: a program that gets undeclared arguments may well ignore them.
func (s *Skill) TellingArguments(input map[string]any) map[string]any {
	if s.used.all {
		return input
	}
	telling := make(map[string]any, len(input))
	maps.Copy(telling, input)
	maps.DeleteFunc(telling, func(name string, _ any) bool { return !slices.Contains(s.used.named, name) })
	return telling
}
