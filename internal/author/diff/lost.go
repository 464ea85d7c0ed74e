package diff

import (
	"maps"
	"slices"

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
	name := l.Skill
	if l.MovedFrom != "" {
		name += " (formerly " + l.MovedFrom + ")"
	}
	return l.Caller + " can no longer reach " + name + " " + inWays(l.Skill, l.Through)
}

// lostReach leaves out the callers and skills that were removed or broken, which no caller loses unnoticed.
func lostReach(before, after *catalog.Snapshot, skills []Skill) []Loss {
	losses, kept, newIDs := []Loss{}, choices(after), newIDsOf(skills)
	isUsable := func(id string) bool {
		s, err := after.Resolve(id)
		return err == nil && s.ID == id && s.Broken == ""
	}
	for _, was := range sortedPaths(slices.Collect(maps.Keys(choices(before)))) {
		now := was.afterMoves(newIDs)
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
	return pathsTo(snapshot, func(chosen *dag.Skill, choosable []*dag.Skill) []*dag.Skill {
		return append(offeredBy(chosen, choosable), chosen)
	})
}

// newIDsOf returns the new id of each skill that has moved.
func newIDsOf(skills []Skill) map[string]string {
	newIDs := map[string]string{}
	for _, s := range skills {
		if s.Status == Moved {
			newIDs[s.MovedFrom] = s.ID
		} else if s.namesake != nil {
			newIDs[s.ID] = s.namesake.ID
		}
	}
	return newIDs
}
