package planner

import (
	"cmp"
	"context"
	_ "embed" // for the prompt's fixed text
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/value/calendar"
	"skillrun/internal/base/wording"
	"skillrun/internal/model/selector"
)

//go:embed instructions.txt
var rules string

const (
	requestRules = "Your first message must be a plan. In place of steps it may hold `ask \"question\"` if a required value is not in " +
		"the request and no skill can find it, or `none \"reason\"` if no skill fits. Once the results serve the request, answer in prose."
	conversationRules = "This is a conversation. Reply in prose to ask the user something, to answer, or when no skill is needed. " +
		"Prose before a plan is shown to the user, so write none unless it tells them what they should know before they confirm."

	// bestFew is how many skills are added for a later message or a need, and how many an Outcome reports.
	bestFew = 8
	// leastSignatureTokens bounds how many signatures can fit in a number of tokens.
	leastSignatureTokens = 40
	// timeStep is how old the time that a conversation was last told may be.
	timeStep = 10 * time.Minute
)

// refresh appends what has changed since the model was last told: the skills and the instructions. The first time,
// it writes the prefix, which is the same for all of a caller's requests.
func (p *planning) refresh() {
	t, fits := p.transcript, p.allFit()
	instructions := strings.TrimSpace(strings.ReplaceAll(p.mask(p.Instructions), "\r\n", "\n"))
	digest := value.Digest(instructions)[:digestLength]
	if t.prefix == "" {
		t.Append(p.prefix(fits, instructions, digest))
	}
	if t.instructions != digest {
		t.Append(Entry{Kind: noteEntry, Instructions: digest, Text: "Your instructions have changed. They are now:\n" + instructions})
	}
	gone := map[string]string{}
	var stillShown []*skill.Card
	for _, id := range slices.Sorted(maps.Keys(t.shown)) {
		switch current := p.byID[id]; {
		case t.shown[id] == "":
		case current == nil || !p.offers(current.Card):
			gone[id] = ""
		default:
			stillShown = append(stillShown, current.Card)
		}
	}
	if len(gone) > 0 {
		text := "These skills can no longer be used: " + strings.Join(slices.Sorted(maps.Keys(gone)), ", ")
		t.Append(Entry{Kind: noteEntry, Shown: gone, Text: text})
	}
	if fits {
		stillShown = p.offered
	}
	p.show("New or changed skills:", stillShown)
	if t.told.IsZero() {
		p.tellTime()
	}
}

func (p *planning) prefix(fits bool, instructions, digest string) Entry {
	entry := Entry{Kind: prefixEntry, Instructions: digest}
	parts := []string{strings.TrimSpace(strings.ReplaceAll(rules, "\r\n", "\n")), requestRules}
	if p.Conversation {
		parts[1] = conversationRules
	}
	if fits {
		var signatures string
		signatures, entry.Shown = p.signatures(p.offered)
		parts = append(parts, "Skills:"+cmp.Or(signatures, " none"))
	} else {
		parts = append(parts, index(p.offered, p.Config.Limits.IndexTokens))
	}
	parts = slices.DeleteFunc(append(parts, instructions), func(part string) bool { return part == "" })
	entry.Text = p.mask(strings.Join(parts, "\n\n"))
	return entry
}

// allFit reports whether every offered skill is shown in full.
func (p *planning) allFit() bool {
	limits := &p.Config.Limits
	return limits.Candidates == 0 && len(p.fitting(p.offered, limits.CatalogTokens)) == len(p.offered)
}

// fitting returns the first cards whose signatures keep to a number of tokens together.
func (p *planning) fitting(cards []*skill.Card, tokens int) []*skill.Card {
	for i, card := range cards {
		tokens -= p.signatureOf(card).tokens
		if tokens < 0 {
			return cards[:i]
		}
	}
	return cards
}

// signatures returns a line for each card that the model has not seen as it now is, and their digests by id.
func (p *planning) signatures(cards []*skill.Card) (lines string, digests map[string]string) {
	var text strings.Builder
	digests = map[string]string{}
	for _, card := range cards {
		signature := p.signatureOf(card)
		if p.transcript.shown[card.ID] != signature.digest && digests[card.ID] == "" {
			text.WriteString("\n" + signature.text)
			digests[card.ID] = signature.digest
		}
	}
	return text.String(), digests
}

// show appends the signatures that the model has not seen, and reports whether there were any.
func (p *planning) show(heading string, cards []*skill.Card) bool {
	lines, digests := p.signatures(cards)
	if lines != "" {
		p.transcript.Append(Entry{Kind: noteEntry, Shown: digests, Text: p.mask(heading + lines)})
	}
	return lines != ""
}

// tellTime gives a request only the date, so that the same request has the same prompt all day.
func (p *planning) tellTime() {
	told := p.transcript.told.In(p.now.Location())
	if calendar.Day(told).Equal(calendar.Day(p.now)) && (!p.Conversation || p.now.Sub(told) < timeStep) {
		return
	}
	text := fmt.Sprintf("Today is %s and tomorrow is %s, in UTC%s.",
		p.now.Format("Monday 2006-01-02"), calendar.Day(p.now).AddDate(0, 0, 1).Format(time.DateOnly), p.now.Format("-07:00"))
	if p.Conversation {
		text += " The time is " + p.now.Format("15:04") + "."
	}
	p.transcript.Append(Entry{Kind: noteEntry, Time: p.now, Text: text})
}

// showBest appends the skills that best fit a message, and warns of one that is not set up. If all are shown already,
// a request is only told their names, without which a small model loses its way among the rest.
func (p *planning) showBest(ctx context.Context, message string) {
	fits := p.allFit()
	if fits && p.Conversation && !slices.ContainsFunc(p.cards, p.lacksSetup) {
		return
	}
	most := cmp.Or(p.Config.Limits.Candidates, bestFew)
	if p.transcript.turn == 0 && !fits {
		most = cmp.Or(p.Config.Limits.Candidates, p.Config.Limits.CatalogTokens/leastSignatureTokens+1)
	}
	// A short message may say nothing without the one before it.
	if n := len(p.History); n > 0 {
		message = p.History[n-1].Request + "\n" + message
	} else if n := len(p.transcript.said); n > 0 {
		message = p.transcript.said[n-1] + "\n" + message
	}
	if fits {
		most = 0
	}
	ranking := p.rank(ctx, p.mask(message), most)
	ranking.Candidates = slices.DeleteFunc(ranking.Candidates, func(c selector.Candidate) bool { return c.Score == 0 })
	best := p.fitting(cardsOf(ranking.Candidates), p.Config.Limits.CatalogTokens)
	if !p.show("Skills that may fit the next message:", best) && len(p.transcript.shown) == 0 {
		p.transcript.Note("No skill matches the words of the next message: use need.")
	}
	if fits && !p.Conversation && len(best) > 0 {
		var ids []string
		for _, card := range best {
			ids = append(ids, card.ID)
		}
		p.transcript.Note("Likely skills: " + strings.Join(ids, ", "))
	}
	for _, card := range ranking.Missed {
		p.transcript.Note(card.ID + " is not set up. If the user needs it, say so, and do not use another skill in its place.")
	}
	ranking.Candidates = ranking.Candidates[:min(len(best), bestFew)]
	p.transcript.ranking = ranking
}

// rank returns the top so many skills for a text, best first, or as many as the scores speak for if top is zero.
func (p *planning) rank(ctx context.Context, text string, top int) selector.Ranking {
	query := selector.Query{Request: text, Allow: p.offers, Miss: p.lacksSetup, Max: p.Config.Limits.Candidates, Top: top}
	ranking := p.selector.Rank(ctx, query)
	for _, card := range ranking.Missed {
		ranking.Warnings = append(ranking.Warnings, wording.Warning(wording.BetterSkillNotReady, card.ID, p.Unready(p.Link(card))))
	}
	if p.noMeaning != nil {
		ranking.Warnings = append(ranking.Warnings, wording.Warning(wording.ChosenByKeywords, p.noMeaning.Error()))
	}
	return ranking
}

func cardsOf(candidates []selector.Candidate) []*skill.Card {
	cards := make([]*skill.Card, len(candidates))
	for i, candidate := range candidates {
		cards[i] = candidate.Card
	}
	return cards
}

// showNeeded appends the skills that a model asks for by name, by domain or in its own words.
func (p *planning) showNeeded(ctx context.Context, needs []string) {
	most := cmp.Or(p.Config.Limits.Candidates, bestFew)
	unseen := func(card *skill.Card) bool { return p.offers(card) && p.transcript.shown[card.ID] == "" }
	var cards []*skill.Card
	for _, need := range needs[:min(len(needs), p.Config.Limits.ModelSteps)] {
		need = strings.TrimSuffix(strings.TrimSpace(need), ".*")
		named, query := p.named(need), selector.Query{Request: need, Allow: unseen, Max: most}
		if slices.ContainsFunc(p.Domains(), func(d *skill.Domain) bool { return d.Name == need }) {
			inDomain := func(card *skill.Card) bool { return card.DomainName() == need && unseen(card) }
			query = selector.Query{Request: p.latestMessage(), Allow: inDomain, Top: cmp.Or(p.Config.Limits.Candidates, 4*bestFew)}
		}
		if len(named) == 0 {
			named = cardsOf(p.selector.Rank(ctx, query).Candidates)
		}
		cards = append(cards, named...)
	}
	// One is shown however long it is, or it could never be seen.
	fitting := max(len(p.fitting(cards, p.Config.Limits.CatalogTokens)), min(len(cards), 1))
	if !p.show("More skills:", cards[:fitting]) {
		p.transcript.Note("There are no such skills beyond those shown.")
	}
}

// named returns the offered card with an id, or else those with that bare name.
func (p *planning) named(name string) []*skill.Card {
	if s := p.byID[name]; s != nil && p.offers(s.Card) {
		return []*skill.Card{s.Card}
	}
	var cards []*skill.Card
	for _, card := range p.offered {
		if card.Name == name {
			cards = append(cards, card)
		}
	}
	return cards
}
