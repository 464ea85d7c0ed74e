package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// What once_per and quota remember is kept under a card's id. A card that was moved or renamed would start with nothing, and
// repeat its writes. So a guard with no records of its own refuses to start while the journal has those of a guard like it that
// no card has any more, until its card says under `history` whose records it means.

// guardHistory is the history of one of a card's guards.
type guardHistory struct {
	store.History
	card   *dag.Skill
	within time.Duration
}

func historiesOf(card *dag.Skill, environment string) (all []guardHistory) {
	add := func(guard, id string, within time.Duration, shapedBy ...string) {
		var shape []any
		for _, key := range shapedBy {
			shape = append(shape, card.Node.Get(guard).Get(key).Value())
		}
		history := store.History{Environment: environment, Guard: guard, Skill: id, Shape: value.Digest(shape...)}
		all = append(all, guardHistory{history, card, within})
	}
	if once := card.OncePer; once != nil {
		add(string(skill.OncePerReason), once.History, once.Within, "key")
	}
	if quota := card.Quota; quota != nil {
		add(string(skill.QuotaReason), quota.History, quota.Within, "amount", "max", "per")
	}
	return all
}

// errIfLost returns an error if the guard seems to have left its records behind under another id.
func (h guardHistory) errIfLost(stored []store.History, today *catalog.Snapshot) error {
	hasOwn := slices.ContainsFunc(stored, func(own store.History) bool { return own.Guard == h.Guard && own.Skill == h.Skill })
	if hasOwn || h.card.Node.Get(h.Guard).Key("history") != nil {
		return nil
	}
	for _, other := range stored {
		isAlike := other.Shape == h.Shape || strings.HasSuffix("."+other.Skill, "."+h.card.Name)
		if other.Guard == h.Guard && isAlike && !isClaimed(other, today) {
			return skill.Errorf(skill.Forbidden, "%[1]s will not write, because its %[2]s knows nothing of the writes of %[3]s, which no card "+
				"has as its id any more; if the card was moved or renamed, set `history: %[3]s` under its %[2]s, and otherwise `history: %[1]s`",
				h.card.ID, h.Guard, other.Skill)
		}
	}
	return nil
}

func isClaimed(history store.History, today *catalog.Snapshot) bool {
	return len(today.Versions(history.Skill)) > 0 || slices.ContainsFunc(today.Skills(), func(card *dag.Skill) bool {
		return card.ID == history.Skill || slices.ContainsFunc(historiesOf(card, ""), func(h guardHistory) bool {
			return h.Guard == history.Guard && h.Skill == history.Skill
		})
	})
}

// openHistories must come before a write takes the keys and quotas that cover it. It is called without the run's lock.
func (t *task) openHistories() error {
	r := t.run
	if r.Store == nil {
		return nil
	}
	for _, n := range coveredBy(t.node, func(callee *dag.Skill) bool { return callee.OncePer != nil || callee.Quota != nil }) {
		for _, history := range historiesOf(n.Skill(), r.environment) {
			if err := r.openHistory(history); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) openHistory(h guardHistory) error {
	isNoted, err := r.Store.HistoryIsNoted(r.handlersContext, h.History, h.within)
	if isNoted || err != nil {
		return err
	}
	stored, err := r.Store.Histories(r.handlersContext, h.Environment)
	if err == nil {
		err = h.errIfLost(stored, r.today)
	}
	if err != nil {
		return err
	}
	return r.Store.NoteHistory(r.handlersContext, h.History, h.within)
}

// LostHistories returns the errors that the catalog's writes would fail with because a card seems to have been moved away from
// the records of its once_per or quota.
func (e *Engine) LostHistories(ctx context.Context, snapshot *catalog.Snapshot) (refusals []error, err error) {
	if e.Store == nil {
		return nil, nil
	}
	stored, err := e.Store.Histories(ctx, snapshot.Config.Environment)
	if len(stored) == 0 || err != nil {
		return nil, err
	}
	for _, card := range snapshot.Current() {
		for _, history := range historiesOf(card, snapshot.Config.Environment) {
			if refusal := history.errIfLost(stored, snapshot); refusal != nil {
				refusals = append(refusals, refusal)
			}
		}
	}
	return refusals, nil
}
