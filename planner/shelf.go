package planner

import (
	"errors"
	"sync"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/config"
	"skillrun/engine/dag"
	"skillrun/engine/skill"
	"skillrun/planner/selector"
)

// shelf is a snapshot's skills, ready to be searched.
type shelf struct {
	*catalog.Snapshot
	cards []*skill.Card
	// open holds the cards that are ready and offered, and name no callers.
	open     func() map[*skill.Card]*dag.Skill
	byID     map[string]*dag.Skill
	selector *selector.Selector
	// lengths holds those of signatures, by card.
	lengths sync.Map
	// noMeaning says why an embedding model that is set up cannot be used.
	noMeaning error
}

// Selector returns the one that ranks a snapshot's current cards, whether or not they are ready to run.
func (p *Planner) Selector(snapshot *catalog.Snapshot) *selector.Selector {
	return p.shelfOf(snapshot).selector
}

func (p *Planner) shelfOf(snapshot *catalog.Snapshot) *shelf {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.latest != nil && p.latest.Snapshot == snapshot {
		return p.latest
	}
	skills := snapshot.Current()
	s := &shelf{Snapshot: snapshot, cards: make([]*skill.Card, len(skills)), byID: make(map[string]*dag.Skill, len(skills))}
	for i, current := range skills {
		s.cards[i], s.byID[current.ID] = current.Card, current
	}
	s.open = sync.OnceValue(s.findOpen)
	options := selector.Options{CacheDir: p.CacheDir, Routes: snapshot.Config.Routes, StoreRequests: p.Batch}
	if p.Batch {
		options.Patience = 24 * time.Hour
	}
	if p.Models != nil {
		if embedder, name, err := p.Models.Embedder(snapshot.Config); err == nil {
			options.Embedder, options.EmbedderName = embedder, name
		} else if !errors.Is(err, config.ErrNoModel) {
			s.noMeaning = err
		}
	}
	if p.latest == nil {
		s.selector = selector.New(s.cards, options)
	} else {
		s.selector = p.latest.selector.Next(s.cards, options)
	}
	p.latest = s
	return s
}

func (s *shelf) findOpen() map[*skill.Card]*dag.Skill {
	open := make(map[*skill.Card]*dag.Skill, len(s.cards))
	for _, current := range s.Current() {
		if len(current.AllowedCallers) == 0 && new(Request).Offers(s.Snapshot, current) {
			open[current.Card] = current
		}
	}
	return open
}

// permits reports whether the caller may use a skill.
func (r *Request) permits(s *dag.Skill) bool {
	return (r.Caller == "" || s.Admits(r.Caller)) && r.allows(s)
}

func (r *Request) allows(s *dag.Skill) bool {
	return (r.Sees == nil || r.Sees(s.Card)) && (r.Refuse == nil || r.Refuse(s) == "")
}

// Offers reports whether a model may be told of a skill, and use it, for this request.
func (r *Request) Offers(snapshot *catalog.Snapshot, s *dag.Skill) bool {
	return s.Offered() && r.permits(s) && snapshot.Unready(s) == ""
}

func (j *job) offers(card *skill.Card) bool {
	if s := j.open()[card]; s != nil {
		return j.allows(s)
	}
	return j.Offers(j.Snapshot, j.Link(card))
}

// lacksSetup reports whether a card would be offered if it were ready to run.
func (j *job) lacksSetup(card *skill.Card) bool {
	s := j.Link(card)
	return card.Offered() && j.permits(s) && j.Unready(s) != ""
}
