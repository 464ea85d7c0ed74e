package diff

import (
	"maps"
	"slices"
	"strings"

	"skillrun/internal/core/dag"
)

// moves returns the earlier id of each new skill whose `history` takes over that of a skill that is gone.
func moves(old, current map[string][]*dag.Skill) map[string]string {
	earlierIDs := map[string]string{}
	ids := slices.Sorted(maps.Keys(current))
	for _, earlierID := range slices.Sorted(maps.Keys(old)) {
		if len(current[earlierID]) > 0 {
			continue
		}
		at := slices.IndexFunc(ids, func(id string) bool {
			return len(old[id]) == 0 && earlierIDs[id] == "" && keptHistories(old[earlierID][0], current[id][0]) != nil
		})
		if at >= 0 {
			earlierIDs[ids[at]] = earlierID
		}
	}
	return earlierIDs
}

// keptHistories returns the keys of the guards whose records both cards share.
func keptHistories(was, now *dag.Skill) (keys []string) {
	for key, history := range histories(was) {
		if histories(now)[key] == history {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// addedCards returns the highest version of each skill that is new, in the order of their ids.
func addedCards(old, current map[string][]*dag.Skill) (added []*dag.Skill) {
	for _, id := range slices.Sorted(maps.Keys(current)) {
		if len(old[id]) == 0 && len(current[id]) > 0 {
			added = append(added, current[id][0])
		}
	}
	return added
}

// namesakes returns the new cards that have a card's name in another domain, which is all that shows a move without `history`.
func namesakes(was *dag.Skill, added []*dag.Skill) []*dag.Skill {
	return slices.DeleteFunc(slices.Clone(added), func(now *dag.Skill) bool { return now.Name != was.Name })
}

// followName looks for a removed skill under its name. If `history` can announce the move, that is the advice.
func (s *Skill) followName(added []*dag.Skill) {
	found := namesakes(s.was, added)
	if len(found) == 0 {
		return
	}
	s.namesake = found[0]
	var settings []string
	for _, key := range slices.Sorted(maps.Keys(histories(s.was))) {
		saysItIsNew := s.namesake.Node.Get(key).Key("history") != nil && histories(s.namesake)[key] == s.namesake.ID
		if histories(s.namesake)[key] != "" && !saysItIsNew {
			settings = append(settings, "`history: "+histories(s.was)[key]+"` under its "+key)
		}
	}
	if !s.OK && settings != nil {
		s.Advice, s.advisesHistory = "if it moved to "+s.namesake.ID+", say so in that card: set "+strings.Join(settings, " and "), true
	}
}

// compareMoved compares a skill's versions under its earlier id with those under its new one. The card's `history` announces the
// new id, so only its other changes need a version bump.
func compareMoved(old, current []*dag.Skill) []Skill {
	was, now := old[0], current[0]
	s := changed(was, now)
	s.Status, s.MovedFrom, s.Breaking = Moved, was.ID, true
	move := []Change{{"its id was " + was.ID + ", and callers must use the new one", Major}}
	for _, key := range keptHistories(was, now) {
		move = append(move, Change{"its " + key + " history carries over", None})
	}
	s.Changes = append(move, s.Changes...)
	others := slices.DeleteFunc(compareVersions(old, current), func(other Skill) bool { return other.was == was })
	return append([]Skill{s}, others...)
}

// checkUsersMoved fails a move that leaves a card or a plan broken.
func (s *Skill) checkUsersMoved(broken []Broken) {
	isUser := func(b Broken) bool { return slices.Contains(s.UsedBy, b.Name) }
	if s.Status == Moved && s.OK && slices.ContainsFunc(broken, isUser) {
		s.OK, s.Advice = false, "write "+s.ID+" in the cards and plans that still call "+s.MovedFrom
	}
}

// passOverMove leaves out the guards of a moved card in which only `history` differs, since compareMoved tells of that.
func (c *changes) passOverMove() {
	if c.was.ID == c.now.ID {
		return
	}
	for _, key := range keptHistories(c.was, c.now) {
		c.told[key] = same(withoutHistory(c.was.Node.Get(key)), withoutHistory(c.now.Node.Get(key)))
	}
}
