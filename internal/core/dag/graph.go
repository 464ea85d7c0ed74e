// Package dag checks steps into a graph, and holds the state machine that walks it.
// Plans, workflows, dependencies, fallbacks and undos are all lists of steps, and share one checker.
package dag

import (
	"slices"
	"sync"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
)

// Graph is a plan that has passed the checker. It is immutable and can be run many times at once.
type Graph struct {
	Plan *skill.Plan
	// Root stands for the whole plan, as a group with no id.
	Root *Step
	// Uses are the skills that the plan's own steps call.
	Uses []*Skill
	// Vars are the names that the plan's own expressions read from vars.
	Vars []string
	// UsesCalendars says that those expressions ask about working days.
	UsesCalendars bool
	// Sensitive are the texts of the x-sensitive values that the plan spells out.
	Sensitive []string
	// Avoids is what the linker that checked it did without.
	Avoids ExcludedVersions

	top *Block
	// options are those that a plan was checked with, and pin the "@VERSION" that a call was asked for with.
	options CheckOptions
	pin     string
}

// Top returns the block whose only step is Root.
func (g *Graph) Top() *Block { return g.top }

// Block is a checked list of steps.
type Block struct {
	// Steps are in topological order, ties in written order.
	Steps []*Step
	// Last is the step that was written last, whose output is the default result.
	Last          *Step
	Result        *expr.Template
	Sequential    bool
	UndoOnFailure bool
	// Shares, by step, says which calls are merged; it is nil if none has dependencies.
	Shares []*Share

	byID  map[string]*Step
	outer *Block
	// uses is filled by Frame.useOf.
	uses     map[string]outputUse
	usesOnce sync.Once
}

// Step is a checked step.
type Step struct {
	*skill.Step
	// Index is the step's place in its block's Steps.
	Index int
	// Callee is set for a call, and Group for a group.
	Callee *Skill
	Group  *Block
	// Waits are the steps of the same block that must end first.
	Waits []*Step
	// Writes says that the step, or something that it calls, is a write.
	Writes bool
	// InheritsInput says that the call has no arguments of its own, and gets its card's input.
	InheritsInput bool
	// NeedsCaller says that only the run's caller can satisfy the callee's allowed_callers.
	NeedsCaller bool
	// PerItem says that the condition is asked for each item.
	PerItem bool

	block *Block
	next  []*Step
	// sources are the Waits whose values the step reads.
	sources []*Step
	// needs are the steps, of any enclosing block, that it reads unguarded.
	needs []*Step
	// steers says that the output reaches a write.
	steers bool
	// spreads is what the checker knows of an object that gives all the arguments.
	spreads *schema.Type
	// item is the type of the elements of a for_each.
	item, output *schema.Type
}

// MayCall reports whether the step, or anything that it calls, names a skill.
func (s *Step) MayCall(id string) bool {
	return s.hasCall(func(callee *Skill) bool {
		return slices.ContainsFunc(callee.Closure(), func(used *Skill) bool { return used.ID == id })
	})
}

// Stage is a point in a call at which expressions are evaluated.
type Stage uint8

// The stages of a step, in order.
const (
	Condition Stage = iota
	List
	Value
	Input
	Ready
	Response
	Output
	StandIn
	Result
	Collect
	Copy
	Resolved
)

// Skill is a card linked to the cards that it uses.
type Skill struct {
	*skill.Card
	// VersionText is Version, written out once.
	VersionText string
	// Writes says that the card, or any of its steps, dependencies or fallbacks, is a write.
	Writes bool
	// Found are the card's own findings.
	Found diag.List
	// Broken says why the skill cannot be served, or is "".
	Broken string
	// Wants are the grants for lack of which an installed card is Broken.
	Wants         []skill.Want
	usesUngranted *Skill
	// Uses are the skills that its steps, dependencies, fallbacks and undo call.
	Uses []*Skill
	// Deps and Body are its depends_on and workflow, or nil.
	Deps, Body *Block
	// Reads lists what its templates read.
	Reads []expr.Ref

	checks    [Output + 1][]*skill.Check
	fallbacks []*Block
	undo      *Block
	// checked are the dependencies on whose reads its checks rest.
	checked []*Step
	used    usedArguments
	// sought are the ids whose coming or going would change what its names mean.
	sought []string
	depth  int
	// degradable says that its result may be cached, a fallback's or cut off.
	degradable bool
	behaviour  func() string
	closure    func() []*Skill
}

func newSkill(card *skill.Card) *Skill {
	s := &Skill{Card: card, VersionText: card.Version.String(), Writes: card.Effect == skill.Write}
	s.behaviour = sync.OnceValue(s.digestBehaviour)
	s.closure = sync.OnceValue(func() []*Skill { return Closure([]*Skill{s}) })
	return s
}

// Unusable stands for a card that cannot be linked, so that it can be listed with the reason.
func Unusable(card *skill.Card, found diag.List, why string) *Skill {
	s := newSkill(card)
	s.Found, s.Broken = found, why
	return s
}

// ChecksAt returns the card's checks that run at Input, Ready, Response or Output.
func (s *Skill) ChecksAt(stage Stage) []*skill.Check { return s.checks[stage] }

// HandlerWrites reports whether an attempt at the card's own handler is a write.
func (s *Skill) HandlerWrites() bool {
	return s.Effect == skill.Write && s.Body == nil && !s.Binding.Plans
}

// OverallEffect is Write if anything that a call does is a write.
func (s *Skill) OverallEffect() skill.Effect {
	if s.Writes {
		return skill.Write
	}
	return skill.Read
}

// Closure returns the skill and all that it uses, at any depth. The result must not be changed.
func (s *Skill) Closure() []*Skill { return s.closure() }

// Closure returns the skills and all that they use, each once, in an order that depends only on the cards.
func Closure(skills []*Skill) []*Skill {
	var all []*Skill
	seen := map[*Skill]bool{}
	add := func(more []*Skill) {
		for _, s := range more {
			if !seen[s] {
				seen[s], all = true, append(all, s)
			}
		}
	}
	add(skills)
	for i := 0; i < len(all); i++ {
		add(all[i].Uses)
	}
	return all
}

// Needs returns the names of the secrets and vars that the card itself reads.
func (s *Skill) Needs() (secrets, vars []string) {
	return namesUnder("secrets", s.Reads), namesUnder("vars", s.Reads)
}

func namesUnder(root string, refs []expr.Ref) []string {
	var names []string
	for _, ref := range refs {
		if ref.Root == root && ref.Name() != "" {
			names = append(names, ref.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Type returns what is known of the step's output.
func (s *Step) Type() *schema.Type { return s.output }

// Find returns the step that an id means in this block or one around it.
func (b *Block) Find(id string) *Step {
	for ; b != nil; b = b.outer {
		if step := b.byID[id]; step != nil {
			return step
		}
	}
	return nil
}

func (b *Block) writes() bool {
	return b != nil && slices.ContainsFunc(b.Steps, func(s *Step) bool { return s.Writes })
}

// Walk calls visit for each step of the block and of its groups.
func (b *Block) Walk(visit func(*Step)) {
	if b == nil {
		return
	}
	for _, step := range b.Steps {
		visit(step)
		step.Group.Walk(visit)
	}
}

// Blocks returns all of the skill's steps: its dependencies, workflow, undo and fallbacks. Some blocks may be nil.
func (s *Skill) Blocks() []*Block { return append([]*Block{s.Deps, s.Body, s.undo}, s.fallbacks...) }
