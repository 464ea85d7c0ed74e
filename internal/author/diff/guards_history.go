package diff

import (
	"fmt"
	"maps"
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
)

// histories returns the ids under which the journal remembers a card's writes, by the key of the guard.
func histories(s *dag.Skill) map[string]string {
	ids := map[string]string{}
	if s.OncePer != nil {
		ids["once_per"] = s.OncePer.History
	}
	if s.Quota != nil {
		ids["quota"] = s.Quota.History
	}
	return ids
}

// withoutHistory returns a guard as it is written, less the key that historyChanges judges.
func withoutHistory(guard *skill.Node) any {
	fields, isObject := guard.Value().(map[string]any)
	if !isObject {
		return guard.Value()
	}
	fields = maps.Clone(fields)
	delete(fields, "history")
	return fields
}

// historyChanges flags each guard that a card keeps under another history.
func (a *guardAudit) historyChanges(was, now *dag.Skill) {
	current := histories(now)
	for key, history := range histories(was) {
		if current[key] != "" && current[key] != history {
			change := fmt.Sprintf("its %s history changed; the card still counts every history that it has written under, "+
				"but to stay in the old one, set `history: %s` under %[1]s", key, history)
			a.flag(now.ID, change, history, current[key])
		}
	}
}

// movedCards looks at the cards that are gone or newly deprecated. A new card that takes over the history of one, or else has
// its name, is held to its guards.
func (a *guardAudit) movedCards(earlier, current map[string][]*dag.Skill, skills []Skill) {
	added := addedCards(earlier, current)
	hasNewWrite := slices.ContainsFunc(added, func(now *dag.Skill) bool { return now.Writes })
	for id, versions := range earlier {
		was, isGone := versions[0], len(current[id]) == 0
		if !isGone && (was.Deprecated != "" || current[id][0].Deprecated == "") {
			continue
		}
		heirs := slices.DeleteFunc(slices.Clone(added), func(now *dag.Skill) bool { return keptHistories(was, now) == nil })
		if len(heirs) == 0 {
			heirs = namesakes(was, added)
		}
		for _, now := range heirs {
			a.card(was, now)
		}
		if hasNewWrite && !slices.ContainsFunc(skills, func(s Skill) bool { return s.was == was && s.advisesHistory }) {
			a.leftHistories(was, heirs, isGone)
		}
	}
}

// leftHistories flags each history of a retired card that no heir takes over. An heir that lacks the guard is flagged for that.
func (a *guardAudit) leftHistories(was *dag.Skill, heirs []*dag.Skill, isGone bool) {
	for key, history := range histories(was) {
		isSettled := func(now *dag.Skill) bool { return histories(now)[key] == history || histories(now)[key] == "" }
		if slices.ContainsFunc(heirs, isSettled) {
			continue
		}
		fate := "will not carry over to a new id"
		if isGone {
			fate = "has lost its card, so a new card with " + key + " counts those writes too, unless it sets `history` to its own id"
		}
		change := fmt.Sprintf("its %s history %s; "+
			"if the card was moved or renamed, set `history: %s` under the new card's %[1]s", key, fate, history)
		a.flag(was.ID, change, was.Node.Get(key).Value(), nil)
	}
}
