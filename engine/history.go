package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/core/store"
)

// What once_per and quota remember is kept under a history, which is the card's id unless it names another. The store links the
// histories that may be one card's, so that no rename or edit repeats a write. This file tells it what the catalog holds today, and
// tells the owner of the links that are only a guess.

// historyOf returns the history of a card's guard, or "" if it has no such guard.
func historyOf(card *skill.Card, guard skill.Reason) string {
	switch {
	case guard == skill.OncePerReason && card.OncePer != nil:
		return card.OncePer.History
	case guard == skill.QuotaReason && card.Quota != nil:
		return card.Quota.History
	}
	return ""
}

// writerOf describes a card, which may be a run's older copy, beside today's catalog.
func writerOf(card *skill.Card, guard skill.Reason, today *catalog.Snapshot) *store.Writer {
	writer := &store.Writer{Guard: string(guard), Card: card.ID, Catalog: func() map[string][]string { return namedHistories(today, guard) }}
	latest := card
	for _, version := range today.Versions(card.ID) {
		if history := historyOf(version, guard); history != "" {
			if writer.Named == nil {
				latest = version
			}
			writer.Named = append(writer.Named, history)
		}
	}
	namesItself := latest.Node.Get(string(guard)).Key("history") != nil && historyOf(latest, guard) == card.ID
	writer.IsNew = namesItself && historyOf(card, guard) == card.ID
	return writer
}

// namedHistories returns the histories of a guard, by the id of the card. A card with errors is taken to keep its own.
func namedHistories(today *catalog.Snapshot, guard skill.Reason) map[string][]string {
	named := map[string][]string{}
	for _, card := range today.Skills() {
		history := historyOf(card.Card, guard)
		if history == "" && card.Broken != "" {
			history = card.ID
		}
		if history != "" {
			named[card.ID] = append(named[card.ID], history)
		}
	}
	return named
}

func adviceOnGuess(by *store.Writer, guessed string) string {
	return fmt.Sprintf("the %[1]s of %[2]s also counts the writes of %[3]s, in case that card was moved or renamed; "+
		"if it was, set `history: %[3]s` under %[1]s, and if this is a different write, set `history: %[2]s`", by.Guard, by.Card, guessed)
}

// adviceOnRefusal returns what the owner can do about a refusal that rests on a guessed history, or "". Nobody else can edit the card,
// and a model would pass the advice on to a customer. It does not need the run's lock.
func (s *state) adviceOnRefusal(ctx context.Context, by *store.Writer, history string, hasRecord func(history string) bool) string {
	r := s.run
	if !r.isOwner() || r.modelPlanned(s.node) {
		return ""
	}
	// If the journal cannot be read, the refusal stands without advice.
	guessed, _ := r.Store.GuessedHistories(ctx, by, r.environment, history)
	if at := slices.IndexFunc(guessed, hasRecord); at >= 0 {
		return adviceOnGuess(by, guessed[at])
	}
	return ""
}

// adviceList holds each result of adviceOnRefusal once. It has its own lock, since refusals are made both with and without the run's.
type adviceList struct {
	mu    sync.Mutex
	texts []string
}

func (l *adviceList) add(advice string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if advice != "" && !slices.Contains(l.texts, advice) {
		l.texts = append(l.texts, advice)
	}
}

func (l *adviceList) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.texts)
}

// HistoryAdvice names each once_per and quota that counts the writes of a card that is gone, and says how to settle whether it should.
func (e *Engine) HistoryAdvice(ctx context.Context, snapshot *catalog.Snapshot) (advice []string, err error) {
	if e.Store == nil {
		return nil, nil
	}
	for _, card := range snapshot.Current() {
		for _, guard := range []skill.Reason{skill.OncePerReason, skill.QuotaReason} {
			history := historyOf(card.Card, guard)
			if history == "" {
				continue
			}
			by := writerOf(card.Card, guard, snapshot)
			guessed, err := e.Store.GuessedHistories(ctx, by, snapshot.Config.Environment, history)
			if err != nil {
				return nil, err
			}
			for _, other := range guessed {
				advice = append(advice, adviceOnGuess(by, other))
			}
		}
	}
	return advice, nil
}
