// Package lint finds what is legal in a catalog and still likely to go wrong: cards that a model will misread or
// confuse, and calls that are less safe than they look. It adds its warnings to the errors of the parser and the checker.
package lint

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/author/cardtest"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/parallel"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/model/selector"
)

// Linter checks one snapshot. It is safe for concurrent use.
type Linter struct {
	snapshot *catalog.Snapshot
	settings settings
	ranking  func() ranking
}

// ranking is the cards among which a request is routed.
type ranking struct {
	*selector.Selector
	cards []*skill.Card
	// whole says that no card is left out for its errors.
	whole bool
}

// New returns a linter that has done no work yet.
func New(snapshot *catalog.Snapshot) *Linter {
	l := &Linter{snapshot: snapshot, settings: settingsOf(snapshot.Config)}
	l.ranking = sync.OnceValue(func() ranking {
		r := ranking{whole: !slices.ContainsFunc(snapshot.Skills(), func(s *dag.Skill) bool { return s.Broken != "" })}
		for _, s := range snapshot.Current() {
			r.cards = append(r.cards, s.Card)
		}
		r.Selector = selector.New(r.cards, selector.Options{})
		return r
	})
	return l
}

// All returns every finding in the configuration and the cards, in order.
func (l *Linter) All() diag.List {
	found, skills := l.snapshot.Findings(), l.snapshot.Skills()
	faulty := filesWithErrors(found)
	paths := domainFiles(skills)
	files := make([]file, len(skills)+len(paths))
	// The index is built on one processor, so the checks that do not need it run meanwhile. With no embedder it cannot fail.
	go func() { _ = l.ranking().Warm(context.Background()) }()
	parallel.Each(files, func(i int, _ file) {
		if i < len(skills) {
			files[i] = l.cardText(skills[i])
		} else {
			files[i] = l.textAt(paths[i-len(skills)])
		}
	})
	parallel.Each(skills, func(i int, s *dag.Skill) { files[i] = l.card(s, files[i], l.ranking, faulty) })
	return l.conclude(found, append(files, l.configuration()))
}

// File returns the findings of the file at a path of the catalog, as All would give them for edited: the linter's own
// snapshot, or one that Edit has made of it. It checks only that file, and reuses the linter's index of the other cards,
// so keep one linter while one file changes. For a domain or a schema, it is as slow as All.
func (l *Linter) File(edited *catalog.Snapshot, path string) diag.List {
	next := New(edited)
	s, found := edited.At(path)
	if path == config.FileName {
		found = next.conclude(edited.ConfigFindings, []file{next.configuration()})
	} else if s == nil {
		found = next.All()
	} else {
		ranked := sync.OnceValue(func() ranking { return l.ranking().with(s, edited) })
		found = next.conclude(found, []file{next.card(s, next.cardText(s), ranked, filesWithErrors(found))})
	}
	name := edited.NameOf(path)
	return slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.File != name })
}

// with returns the ranking after an edit to one card.
func (r ranking) with(s *dag.Skill, edited *catalog.Snapshot) ranking {
	if slices.Contains(r.cards, s.Card) {
		return r
	}
	versions := edited.Versions(s.ID)
	isCurrent := s.Broken == "" && len(versions) > 0 && versions[0] == s.Card
	r.cards = slices.DeleteFunc(slices.Clone(r.cards), func(c *skill.Card) bool { return c.Path == s.Path || isCurrent && c.ID == s.ID })
	if isCurrent {
		at, _ := slices.BinarySearchFunc(r.cards, s.Card, func(a, b *skill.Card) int { return strings.Compare(a.ID, b.ID) })
		r.cards = slices.Insert(r.cards, at, s.Card)
	}
	r.Selector = r.Next(r.cards, selector.Options{})
	return r
}

// Plan adds lint's findings to those that the checker gave for a plan with that name and text. graph is nil if it failed.
func (l *Linter) Plan(name, text string, graph *dag.Graph, found diag.List) diag.List {
	f := l.text(name, text)
	if graph != nil {
		s := subject{Linter: l, blocks: []*dag.Block{graph.Root.Group}, pins: graph.Plan.Pins}
		f.found.Add(s.run(onSteps)...)
		f.found.Add(l.unfitVars(nil, s.blocks)...)
	}
	return l.conclude(found, []file{f})
}

// file is what the rules found in one file, and the comments in it that silence them.
type file struct {
	found    diag.List
	silences []suppression
}

// cardText, like card, passes over an installed card: how that is written is its author's concern.
func (l *Linter) cardText(s *dag.Skill) file {
	if s.Grants != nil {
		return file{}
	}
	return l.textAt(s.Path)
}

// card adds the rules' findings to those in a card's text, unless it has errors: what they would say may be an echo of those.
func (l *Linter) card(s *dag.Skill, f file, ranked func() ranking, faulty map[string]bool) file {
	if s.Grants != nil || faulty[s.Node.Pos.File] || l.snapshot.Config.Partial || !slices.Contains(l.snapshot.Versions(s.ID), s.Card) {
		return f
	}
	hasErrors := f.found.HasErrors()
	// No rule reads the tests, so their mistakes cause no echo.
	f.found.Add(cardtest.Check(l.snapshot, s)...)
	if hasErrors {
		return f
	}
	f.found.Add(l.unfitVars(s, s.Blocks())...)
	on := onSteps | onCards
	if s.Offered() {
		on |= onOffered
	}
	c := subject{Linter: l, Skill: s, ranked: ranked, blocks: s.Blocks()}
	f.found.Add(c.run(on)...)
	return f
}

func (l *Linter) textAt(path string) file {
	text, _ := l.snapshot.TextAt(path)
	return l.text(l.snapshot.NameOf(path), text)
}

// text checks what needs no valid file.
func (l *Linter) text(name, text string) (f file) {
	f.silences, f.found = readSilences(name, text, l.settings)
	f.found.Add(pastedCredentials(name, text)...)
	return f
}

func (l *Linter) configuration() file {
	name := l.snapshot.NameOf(config.FileName)
	text, _ := l.snapshot.Config.Text(name)
	f := l.text(name, text)
	f.found = slices.Concat(f.found, maskedCredentials(name, text), l.settings.found)
	if !l.snapshot.Config.Partial {
		_, notice := engine.NoticeGraph(l.snapshot)
		f.found = slices.Concat(f.found, notice, l.unmatchedRoutes())
		_, notice = engine.FailureNoticeGraph(l.snapshot)
		f.found.Add(notice...)
		for _, event := range l.snapshot.Config.Events {
			_, found := engine.StartGraph(l.snapshot, event)
			f.found.Add(found...)
		}
		for _, schedule := range l.snapshot.Config.Schedules {
			_, found := engine.ScheduleGraph(l.snapshot, schedule)
			f.found.Add(found...)
		}
	}
	return f
}

// conclude applies the comments and the configured severities, neither of which can touch an error.
func (l *Linter) conclude(checked diag.List, files []file) diag.List {
	all, silenced := slices.Clone(checked), map[suppression]bool{}
	for _, f := range files {
		all.Add(f.found...)
		for _, s := range f.silences {
			silenced[s] = true
		}
	}
	kept := all[:0]
	for _, d := range all {
		if d.Severity == diag.Warning {
			if l.settings.off[d.Rule] || silenced[suppression{d.File, d.Line, d.Rule}] {
				continue
			}
			if l.settings.raised[d.Rule] {
				d.Severity = diag.Error
			}
		}
		d.Message, d.Hint = l.hide(d.Message), l.hide(d.Hint)
		kept.Add(d)
	}
	return kept.Sorted()
}

func (l *Linter) hide(text string) string {
	return HideCredentials(l.snapshot.Config.Masker.Text(text))
}

func filesWithErrors(found diag.List) map[string]bool {
	files := map[string]bool{}
	for _, d := range found {
		files[d.File] = files[d.File] || d.Severity == diag.Error
	}
	return files
}

// domainFiles returns the path that each domain's _domain.yaml would have.
func domainFiles(skills []*dag.Skill) (paths []string) {
	for _, s := range skills {
		if top, _, nested := strings.Cut(s.Path, "/"); nested {
			paths = append(paths, top)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	for i, top := range paths {
		paths[i] = path.Join(top, "_domain.yaml")
	}
	return paths
}
