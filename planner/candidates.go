package planner

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"skillrun/engine/skill"
	"skillrun/planner/selector"
)

const (
	// turnsRanked is how many earlier requests help to choose the candidates.
	turnsRanked = 3
	// signatureRoom is in characters, and comes to about 300 tokens of English.
	signatureRoom = 1100
)

// rank returns the candidates best first. Of the query it reads only Top and Unordered.
func (j *job) rank(ctx context.Context, query selector.Query) selector.Ranking {
	query.Request, query.Allow, query.Miss, query.Max = j.Text, j.offers, j.lacksSetup, j.Config.Limits.Candidates
	ranking := j.selector.Rank(ctx, query)
	for _, card := range ranking.Missed {
		ranking.Warnings = append(ranking.Warnings, card.ID+" may fit the request better, but is not ready to run: "+j.Unready(j.Link(card)))
	}
	if j.noMeaning != nil {
		ranking.Warnings = append(ranking.Warnings, "skills were chosen by words alone: "+j.noMeaning.Error())
	}
	if query.Top > 0 {
		return ranking
	}
	j.trim(&ranking)
	if len(j.History) == 0 {
		return ranking
	}
	// The text may be a new subject, or say nothing without what came before, so both readings get their share.
	var earlier []string
	for _, turn := range j.History[max(0, len(j.History)-turnsRanked):] {
		earlier = append(earlier, turn.Request)
	}
	query.Request = strings.Join(append(earlier, j.Text), "\n")
	whole := j.selector.Rank(ctx, query)
	j.trim(&whole)
	ranking.Candidates = interleave(query.Max, whole.Candidates, ranking.Candidates)
	near := slices.Concat(whole.Near, ranking.Near)
	ranking.Near = nil
	for _, card := range near {
		if !holds(ranking.Candidates, card) && !slices.Contains(ranking.Near, card) {
			ranking.Near = append(ranking.Near, card)
		}
	}
	return ranking
}

// trim moves the weakest of the candidates that do not lead among those that are only named, while the signatures are too long.
func (j *job) trim(ranking *selector.Ranking) {
	all := 0
	for _, candidate := range ranking.Candidates {
		all += j.signatureLength(candidate.Card)
	}
	for i := len(ranking.Candidates) - 1; i >= 0 && all > signatureRoom; i-- {
		if weak := ranking.Candidates[i]; !weak.Leads {
			ranking.Candidates, ranking.Near = slices.Delete(ranking.Candidates, i, i+1), slices.Insert(ranking.Near, 0, weak.Card)
			all -= j.signatureLength(weak.Card)
		}
	}
}

func (s *shelf) signatureLength(card *skill.Card) int {
	length, known := s.lengths.Load(card)
	if !known {
		length, _ = s.lengths.LoadOrStore(card, utf8.RuneCountInString(Signature(s.Link(card))))
	}
	return length.(int)
}

// interleave takes from each list in turn, each card once, until it has limit.
func interleave(limit int, lists ...[]selector.Candidate) []selector.Candidate {
	var all []selector.Candidate
	for place := range limit {
		for _, list := range lists {
			if place < len(list) && len(all) < limit && !holds(all, list[place].Card) {
				all = append(all, list[place])
			}
		}
	}
	return all
}

func holds(candidates []selector.Candidate, card *skill.Card) bool {
	return slices.ContainsFunc(candidates, func(c selector.Candidate) bool { return c.Card == card })
}

// more returns the skills, not shown yet, that a model asks for by name, by domain or in its own words.
func (j *job) more(ctx context.Context, needs []string) []selector.Candidate {
	limit := j.Config.Limits.Candidates
	fresh := func(card *skill.Card) bool { return j.offers(card) && !holds(j.outcome.Candidates, card) }
	var lists [][]selector.Candidate
	for _, need := range needs[:min(len(needs), limit)] {
		need = strings.TrimSuffix(strings.TrimSpace(need), ".*")
		query := selector.Query{Request: need, Allow: fresh, Max: limit}
		if named := j.named(need); len(named) > 0 {
			query.Allow, query.Top = func(card *skill.Card) bool { return slices.Contains(named, card) && fresh(card) }, limit
		} else if slices.ContainsFunc(j.Domains(), func(d *skill.Domain) bool { return d.Name == need }) {
			query = selector.Query{Request: j.Text, Top: limit, Allow: func(card *skill.Card) bool { return card.DomainName() == need && fresh(card) }}
		}
		found := j.selector.Rank(ctx, query).Candidates
		for i := range found {
			found[i].Why = "the model asked for " + need
		}
		lists = append(lists, found)
	}
	return interleave(limit, lists...)
}

// named returns the offered card with an id, or else those with that bare name.
func (j *job) named(name string) []*skill.Card {
	if s := j.byID[name]; s != nil && j.offers(s.Card) {
		return []*skill.Card{s.Card}
	}
	var cards []*skill.Card
	for _, card := range j.offered {
		if card.Name == name {
			cards = append(cards, card)
		}
	}
	return cards
}
