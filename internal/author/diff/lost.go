package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"skillrun/engine/catalog"
	"skillrun/internal/core/dag"
)

// Loss is a skill that is still in the catalog, and that a caller can no longer use in some of the ways that it could.
type Loss struct {
	Caller string `json:"caller"`
	Skill  string `json:"skill"`
	// MovedFrom is the skill's earlier id, if it had another.
	MovedFrom string `json:"moved_from,omitempty"`
	// Through are the ways that are gone: the skill itself, or an agent that offered it.
	Through []string `json:"through"`
}

func (l Loss) String() string {
	text := l.Caller + " can no longer reach " + l.Skill + " " + inWays(l.Skill, l.Through)
	if l.MovedFrom != "" {
		text += "; it was " + l.MovedFrom
	}
	return text
}

// lostReach leaves out the callers and skills that were removed or broken, which no caller loses unnoticed.
func lostReach(before, after *catalog.Snapshot, skills []Skill) []Loss {
	losses, kept, newIDs := []Loss{}, choices(after), newIDsOf(skills)
	isUsable := func(id string) bool {
		s, err := after.Resolve(id)
		return err == nil && s.ID == id && s.Broken == ""
	}
	for _, was := range sortedPaths(slices.Collect(maps.Keys(choices(before)))) {
		now := skillPath{was.caller, cmp.Or(newIDs[was.skill], was.skill), cmp.Or(newIDs[was.through], was.through)}
		if kept[now] || after.Config.Caller(now.caller) == nil || !isUsable(now.skill) || !isUsable(now.through) {
			continue
		}
		if last := len(losses) - 1; last < 0 || losses[last].Caller != now.caller || losses[last].Skill != now.skill {
			losses = append(losses, Loss{Caller: now.caller, Skill: now.skill})
		}
		loss := &losses[len(losses)-1]
		loss.Through = append(loss.Through, now.through)
		if now.skill != was.skill {
			loss.MovedFrom = was.skill
		}
	}
	return losses
}

// choices returns the skills that each caller can choose, and have its agents choose.
func choices(snapshot *catalog.Snapshot) map[skillPath]bool {
	ways := map[skillPath]bool{}
	for _, caller := range snapshot.Config.Callers {
		choosable := choosableBy(caller, snapshot)
		for _, chosen := range choosable {
			for _, s := range append(offeredBy(chosen, choosable), chosen) {
				ways[skillPath{caller.Name, s.ID, chosen.ID}] = true
			}
		}
	}
	return ways
}

// newIDsOf returns the new id of each skill that has moved. A card with no `history` is known by its name in another domain.
func newIDsOf(skills []Skill) map[string]string {
	newIDs := map[string]string{}
	for _, s := range skills {
		if s.Status == Moved {
			newIDs[s.MovedFrom] = s.ID
		}
		if s.Status != Removed {
			continue
		}
		at := slices.IndexFunc(skills, func(other Skill) bool { return other.Status == Added && hasNameOf(other.ID, s.was) })
		if at >= 0 {
			newIDs[s.ID] = skills[at].ID
		}
	}
	return newIDs
}

func hasNameOf(id string, card *dag.Skill) bool { return strings.HasSuffix("."+id, "."+card.Name) }
