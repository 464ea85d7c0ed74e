package store

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"
)

// A history is the id under which a once_per keeps its keys, or a quota its totals. A card that is renamed, or whose `history` is
// edited, writes under another one, while runs and replicas with older copies of it may go on writing under the first. So two
// histories that may be the same card's are linked, and each then counts the records of the other.
//
// Links are made when a card first writes under a history. They are not followed further, since two new cards may both be linked to
// one that was removed. A history and its links are a row of claims that never expires, so that it begins only once.

// The ids of those rows lie between these two. Every other id in claims is a bare hash.
const historiesFrom, historiesTo = "history:", "history;"

type history struct {
	Environment string `json:"environment"`
	Guard       string `json:"guard"`
	Skill       string `json:"skill"`
	// Cards are the ids of the cards that have written under it. Current leaves out those whose place another has taken.
	Cards   []string `json:"cards"`
	Current []string `json:"current"`
	// Linked are the histories whose records count too. Guessed are those of them that no card is known to share with this one.
	Linked  []string `json:"linked"`
	Guessed []string `json:"guessed"`
	// Until is a time by which all its records have expired.
	Until int64 `json:"until"`

	changed bool
}

func (h *history) id() []byte {
	return append([]byte(historiesFrom), digest(h.Environment, h.Guard, h.Skill)...)
}

func (h *history) add(list *[]string, id string) {
	if !slices.Contains(*list, id) {
		*list, h.changed = append(*list, id), true
	}
}

func (h *history) remove(list *[]string, id string) {
	if at := slices.Index(*list, id); at >= 0 {
		*list, h.changed = slices.Delete(*list, at, at+1), true
	}
}

// Writer is the card whose guard takes a key or a part of a quota. It may be an older copy than the catalog has.
type Writer struct {
	// Guard is once_per or quota.
	Guard, Card string
	// Named are the histories that the catalog's cards of that id name.
	Named []string
	// IsNew says that the card's author has declared it to be no earlier card's successor.
	IsNew bool
	// Catalog returns Named for every card that has the guard, by its id. Most writes do not call it.
	Catalog func() map[string][]string
}

// isKnownTo reports whether the writer has nothing to add to a history.
func (w *Writer) isKnownTo(own *history) bool {
	isUnlinked := func(named string) bool { return named != own.Skill && !slices.Contains(own.Linked, named) }
	hasJoined := slices.Contains(own.Current, w.Card) || w.Named == nil && slices.Contains(own.Cards, w.Card)
	return hasJoined && !slices.ContainsFunc(w.Named, isUnlinked) && (!w.IsNew || len(own.Guessed) == 0)
}

// join adds the writer to its history, and links that to the others that may be the same card's.
func (w *Writer) join(own *history, others []*history) {
	catalog := w.Catalog()
	isGone := func(card string) bool { return catalog[card] == nil }
	// A copy of a card stands for the card that has its id now, or has taken over its history. If there is none, it may be any card.
	isHeir := func(card string) bool {
		return !isGone(card) && (card == w.Card || card != own.Skill && slices.Contains(catalog[card], own.Skill))
	}
	mayBeAny := !slices.ContainsFunc(slices.Collect(maps.Keys(catalog)), isHeir)
	// A card that takes the place of another has that one's links.
	takesOver := !isGone(w.Card) && slices.ContainsFunc(own.Current, isGone)
	guesses := !w.IsNew && !takesOver && !slices.Contains(own.Cards, w.Card)
	for _, other := range others {
		switch {
		case slices.Contains(w.Named, other.Skill) || slices.Contains(other.Cards, w.Card):
			own.link(other)
			own.remove(&own.Guessed, other.Skill)
			other.remove(&other.Guessed, own.Skill)
		case w.IsNew && slices.Contains(own.Guessed, other.Skill):
			own.remove(&own.Guessed, other.Skill)
			own.remove(&own.Linked, other.Skill)
			other.remove(&other.Linked, own.Skill)
		case guesses && (mayBeAny || other.hasLostCard(catalog) || slices.ContainsFunc(other.Cards, isHeir)):
			if !slices.Contains(own.Linked, other.Skill) {
				own.add(&own.Guessed, other.Skill)
			}
			own.link(other)
		}
	}
	for _, named := range w.Named {
		// The journal has no row for a history that only an earlier release has written under.
		if named != own.Skill {
			own.add(&own.Linked, named)
		}
	}
	own.add(&own.Cards, w.Card)
	if takesOver && !slices.Contains(own.Current, w.Card) {
		own.Current = slices.DeleteFunc(own.Current, isGone)
	}
	if !isGone(w.Card) || !slices.ContainsFunc(own.Current, isHeir) {
		own.add(&own.Current, w.Card)
	}
}

func (h *history) link(other *history) {
	h.add(&h.Linked, other.Skill)
	if other.Environment == h.Environment {
		other.add(&other.Linked, h.Skill)
	}
}

// hasLostCard reports whether more of the history's cards have left the catalog than have come to name it.
func (h *history) hasLostCard(catalog map[string][]string) bool {
	lost := 0
	for _, card := range h.Current {
		if catalog[card] == nil {
			lost++
		}
	}
	for card, named := range catalog {
		if slices.Contains(named, h.Skill) && !slices.Contains(h.Current, card) {
			lost--
		}
	}
	return lost > 0
}

// historyUse is a writer's use of a history. With no writer, nothing is linked or noted.
type historyUse struct {
	by                 *Writer
	environment, skill string
}

// counted returns the histories whose records count for the writer, its own first. It changes nothing.
func (u historyUse) counted(c *conn) ([]string, error) {
	if u.by == nil {
		return []string{u.skill}, nil
	}
	own, err := u.read(c)
	if err == nil && !u.by.isKnownTo(own) {
		own, _, err = u.joined(c)
	}
	if err != nil {
		return nil, err
	}
	return append([]string{u.skill}, own.Linked...), nil
}

// open is counted for a write whose record lasts for the time within, and stores the links. The caller must hold a lock that a rival
// write under any history would need, so that the later of the two sees the links that the earlier has made.
func (u historyUse) open(c *conn, now int64, within time.Duration) ([]string, error) {
	if u.by == nil {
		return []string{u.skill}, nil
	}
	own, err := u.read(c)
	if err == nil && (!u.by.isKnownTo(own) || own.Until < expiry(now, within)) {
		// A tenth is added so that most writes have nothing to store.
		own, err = u.save(c, expiry(expiry(now, within), within/10))
	}
	if err != nil {
		return nil, err
	}
	return append([]string{u.skill}, own.Linked...), nil
}

func (u historyUse) save(c *conn, until int64) (*history, error) {
	c.lockKeys(digest(historiesFrom))
	own, others, err := u.joined(c)
	if err != nil {
		return nil, err
	}
	own.Until, own.changed = max(own.Until, until), true
	for _, h := range append(others, own) {
		if h.changed {
			data, _ := json.Marshal(h) // strings and numbers always have a JSON form
			c.queue(`INSERT INTO claims (id, owner, expires) VALUES (?, ?, ?) ON CONFLICT (id)
				DO UPDATE SET owner = excluded.owner, expires = excluded.expires`, h.id(), string(data), int64(math.MaxInt64))
		}
	}
	return own, c.send()
}

func (u historyUse) empty() *history {
	return &history{Environment: u.environment, Guard: u.by.Guard, Skill: u.skill}
}

func (u historyUse) read(c *conn) (own *history, err error) {
	var row string
	own = u.empty()
	found, err := c.one("SELECT owner FROM claims WHERE id = ?", []any{own.id()}, &row)
	if found && json.Unmarshal([]byte(row), own) != nil {
		return nil, errMalformed
	}
	return own, err
}

// joined returns the writer's history and the guard's others, as they are once it has joined. Those with no environment are included.
func (u historyUse) joined(c *conn) (own *history, others []*history, err error) {
	rows, err := column[string](c, "SELECT owner FROM claims WHERE id > ? AND id < ? ORDER BY id", []byte(historiesFrom), []byte(historiesTo))
	if err != nil {
		return nil, nil, err
	}
	own = u.empty()
	for _, row := range rows {
		h := new(history)
		switch {
		case json.Unmarshal([]byte(row), h) != nil:
			return nil, nil, errMalformed
		case h.Guard != u.by.Guard:
		case h.Skill == u.skill && h.Environment == u.environment:
			own = h
		case h.Skill != u.skill && (h.Environment == "" || h.Environment == u.environment):
			others = append(others, h)
		}
	}
	u.by.join(own, others)
	return own, others, nil
}

// GuessedHistories returns those that may still have records, and that count for a writer only because it may be their card renamed.
func (s *Store) GuessedHistories(ctx context.Context, by *Writer, environment, skill string) (guessed []string, err error) {
	err = s.db.read(ctx, func(c *conn) error {
		guessed = nil
		use := historyUse{by, environment, skill}
		own, err := use.read(c)
		if err != nil || by.isKnownTo(own) && len(own.Guessed) == 0 {
			return err
		}
		now, err := c.now()
		if err != nil {
			return err
		}
		own, others, err := use.joined(c)
		for _, other := range others {
			if other.Until > now && slices.Contains(own.Guessed, other.Skill) {
				guessed = append(guessed, other.Skill)
			}
		}
		return err
	})
	slices.Sort(guessed)
	return slices.Compact(guessed), err
}
