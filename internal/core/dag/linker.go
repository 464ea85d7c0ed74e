package dag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
)

// Cards is the catalog as the linker sees it.
type Cards interface {
	// Versions returns the usable cards with an id, highest version first.
	Versions(id string) []*skill.Card
	// Broken reports whether a file with errors claims the id, or its highest version.
	Broken(id string) bool
	// Faulty returns a wanted version that a file with errors gives for the id, or nil.
	Faulty(id string, wanted func(*semver.Version) bool) *semver.Version
	IDs() []string
}

// Names are what the configuration declares for expressions.
type Names struct {
	Vars    map[string]any
	Secrets []string
	// Calendars are in order.
	Calendars []string
	// Events holds the schema of each event's data, which may be nil.
	Events map[string]*skill.Schema
}

// Linker checks cards against each other, each once and only when it is needed, and checks plans against them.
// It is safe for concurrent use.
type Linker struct {
	cards  Cards
	names  Names
	limits skill.Limits

	// Started says that the cards and plans are those of a run that has begun. Such a run must be able to go on, so a dropped
	// field is only a warning, and a card that takes no arguments may be given some. It is set before the linker is first used.
	Started bool

	// avoid is set on one of another linker's views.
	avoid ExcludedVersions
	views sync.Map

	mu     sync.RWMutex
	linked map[*skill.Card]*Skill
	// open is the chain of cards being linked, and batch all those linked since it was last empty.
	open, batch []*Skill
	// undos wait until the chain is empty, since two cards may well undo each other.
	undos []func()
}

// NewLinker returns a linker that has linked nothing yet.
func NewLinker(cards Cards, names Names, limits skill.Limits) *Linker {
	return &Linker{cards: cards, names: names, limits: limits, linked: map[*skill.Card]*Skill{}}
}

// Next returns a linker for a catalog in which the cards with the changed ids came, went or changed.
// It keeps every skill that the change cannot touch.
func (l *Linker) Next(cards Cards, changed []string) *Linker {
	l.mu.RLock()
	defer l.mu.RUnlock()
	seekers := map[string][]string{}
	for _, s := range l.linked {
		for _, id := range s.sought {
			seekers[id] = append(seekers[id], s.ID)
		}
	}
	stale := map[string]bool{}
	for queue := slices.Clone(changed); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !stale[id] {
			stale[id], queue = true, append(queue, seekers[id]...)
		}
	}
	next := &Linker{cards: cards, names: l.names, limits: l.limits, linked: make(map[*skill.Card]*Skill, len(l.linked))}
	for card, s := range l.linked {
		if !stale[s.ID] && s.Broken == "" {
			next.linked[card] = s
		}
	}
	return next
}

// Link returns the card linked to those that it uses. The result is the same each time.
func (l *Linker) Link(card *skill.Card) *Skill {
	l.mu.RLock()
	s := l.linked[card]
	l.mu.RUnlock()
	if s != nil {
		return s
	}
	if standsAlone(card) {
		return l.linkAlone(card)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s = l.link(card)
	l.finishBatch()
	return s
}

func (l *Linker) finishBatch() {
	for ; len(l.undos) > 0; l.undos = l.undos[1:] {
		l.undos[0]()
	}
	markBroken(l.batch)
	l.batch = nil
}

func standsAlone(card *skill.Card) bool {
	return len(card.DependsOn)+len(card.Fallbacks) == 0 && card.Undo == nil && card.Binding.Workflow == nil
}

// linkAlone does its work outside the lock, so that most of a catalog links in parallel.
func (l *Linker) linkAlone(card *skill.Card) *Skill {
	s := newSkill(card)
	l.checkCard(s, nil)
	markBroken([]*Skill{s})
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.linked[card] == nil {
		l.linked[card] = s
	}
	return l.linked[card]
}

func (l *Linker) link(card *skill.Card) *Skill {
	if s := l.linked[card]; s != nil {
		return s
	}
	s := newSkill(card)
	l.linked[card], l.open, l.batch = s, append(l.open, s), append(l.batch, s)
	l.checkCard(s, nil)
	l.open = l.open[:len(l.open)-1]
	return s
}

// linkFrom links a card that the one being linked calls at a position. It returns nil if that closes a cycle.
// Each card of the cycle gets the same finding wherever linking began.
func (l *Linker) linkFrom(card *skill.Card) *Skill {
	start := slices.IndexFunc(l.open, func(s *Skill) bool { return s.Card == card })
	if start < 0 {
		return l.link(card)
	}
	cycle := l.open[start:]
	first := slices.Index(cycle, slices.MinFunc(cycle, func(a, b *Skill) int { return strings.Compare(a.Ref(), b.Ref()) }))
	cycle = slices.Concat(cycle[first:], cycle[:first+1])
	ids := make([]string, len(cycle))
	for i, s := range cycle {
		ids[i] = s.ID
	}
	message := "these skills call each other in an endless loop: " + strings.Join(ids, " → ")
	cycle[0].Found.Add(diag.Errorf(callSite(cycle[0].Card, cycle[1].Card), "cycle", "%s", message).WithHint("remove one of the calls"))
	for _, s := range cycle {
		s.Broken = message
	}
	return nil
}

// callSite returns where one card first names another.
func callSite(from, to *skill.Card) diag.Pos {
	steps := slices.Clone(from.DependsOn)
	if workflow := from.Binding.Workflow; workflow != nil {
		steps = append(steps, workflow.Steps...)
	}
	for _, fallback := range from.Fallbacks {
		steps = append(steps, fallback.Call)
	}
	for ; len(steps) > 0; steps = steps[1:] {
		if step := steps[0]; step != nil && step.Skill == nil {
			steps = append(steps, step.Steps...)
		} else if step != nil && skill.DefaultStepID(step.Skill.Text) == skill.DefaultStepID(to.Name) {
			return step.Skill.Pos
		}
	}
	return from.Node.Pos
}

// markBroken settles which of the newly linked skills cannot be served.
func markBroken(batch []*Skill) {
	users := map[*Skill][]*Skill{}
	var queue []*Skill
	for _, s := range batch {
		s.Found = s.Found.Sorted()
		if s.Found.HasErrors() {
			s.Broken, _, _ = strings.Cut(s.Found.Error(), "\n")
		}
		if len(s.Wants) > 0 {
			s.withhold()
		}
		for _, used := range s.Uses {
			users[used] = append(users[used], s)
			if used.Broken != "" {
				queue = append(queue, used)
			}
		}
		if s.Broken != "" {
			queue = append(queue, s)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0]] {
			if user.Broken == "" {
				user.Broken, queue = needsBroken(queue[0].ID), append(queue, user)
				if lacking := cmp.Or(user.usesUngranted, queue[0].Ungranted()); lacking != nil {
					user.usesUngranted, user.Broken = lacking, "it needs "+lacking.ID+": "+lacking.whyUngranted()
				}
			}
		}
	}
}

func needsBroken(id string) string { return fmt.Sprintf("it needs %s, whose card has errors", id) }
