package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
)

// Reach is a write that a caller can now set off in a way that it could not before.
type Reach struct {
	Caller string `json:"caller"`
	Write  string `json:"write"`
	// Through are the skills that the caller would choose: the write itself, or a workflow or an agent that leads to it.
	Through []string `json:"through"`
}

func (r Reach) String() string {
	return r.Caller + " can now reach " + r.Write + " " + inWays(r.Write, r.Through)
}

func inWays(reached string, through []string) string {
	var ways []string
	others := slices.DeleteFunc(slices.Clone(through), func(id string) bool { return id == reached })
	if len(others) < len(through) {
		ways = append(ways, "directly")
	}
	if len(others) > 0 {
		ways = append(ways, "through "+strings.Join(others, " or "))
	}
	return strings.Join(ways, " or ")
}

// skillPath is one way in which a caller can set off a skill.
type skillPath struct{ caller, skill, through string }

func sortedPaths(paths []skillPath) []skillPath {
	slices.SortFunc(paths, func(a, b skillPath) int {
		return cmp.Or(cmp.Compare(a.caller, b.caller), cmp.Compare(a.skill, b.skill), cmp.Compare(a.through, b.through))
	})
	return paths
}

// afterMoves returns the path with the new ids of the skills that have moved.
func (p skillPath) afterMoves(newIDs map[string]string) skillPath {
	return skillPath{p.caller, cmp.Or(newIDs[p.skill], p.skill), cmp.Or(newIDs[p.through], p.through)}
}

func newReach(before, after *catalog.Snapshot, skills []Skill) []Reach {
	old, newIDs := writePaths(before), newIDsOf(skills)
	for was := range maps.Clone(old) {
		old[was.afterMoves(newIDs)] = true
	}
	var added []skillPath
	for w := range writePaths(after) {
		if !old[w] {
			added = append(added, w)
		}
	}
	added = sortedPaths(added)
	reach := []Reach{}
	for i, w := range added {
		if i == 0 || added[i-1].caller != w.caller || added[i-1].skill != w.skill {
			reach = append(reach, Reach{Caller: w.caller, Write: w.skill})
		}
		last := &reach[len(reach)-1]
		last.Through = append(last.Through, w.through)
	}
	return reach
}

func writePaths(snapshot *catalog.Snapshot) map[skillPath]bool {
	return pathsTo(snapshot, writesFrom)
}

func writesFrom(chosen *dag.Skill, choosable []*dag.Skill) []*dag.Skill {
	return slices.DeleteFunc(reachedFrom(chosen, choosable), func(s *dag.Skill) bool { return !s.HandlerWrites() })
}

// pathsTo returns a path for each caller, each skill that it can choose, and each skill that this choice leads to.
func pathsTo(snapshot *catalog.Snapshot, leadsTo func(chosen *dag.Skill, choosable []*dag.Skill) []*dag.Skill) map[skillPath]bool {
	ways := map[skillPath]bool{}
	for _, caller := range snapshot.Config.Callers {
		choosable := choosableBy(caller, snapshot)
		for _, chosen := range choosable {
			for _, reached := range leadsTo(chosen, choosable) {
				ways[skillPath{caller.Name, reached.ID, chosen.ID}] = true
			}
		}
	}
	return ways
}

func choosableBy(caller *config.Caller, snapshot *catalog.Snapshot) []*dag.Skill {
	if !caller.Has(config.CanChat) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(snapshot.Skills()), func(s *dag.Skill) bool {
		return s.Broken != "" || !caller.MayUse(s.ID) || !s.Admits(caller.Name)
	})
}

// offeredBy returns the skills that an agent can choose, which are only among those that its caller can.
func offeredBy(agent *dag.Skill, choosable []*dag.Skill) (offered []*dag.Skill) {
	globs := textsOf(agentKey(agent, "skills"))
	if len(globs) == 0 {
		return nil
	}
	for _, s := range choosable {
		if skill.MatchesAny(globs, s.ID) || s.DomainName() == agent.DomainName() && skill.MatchesAny(globs, s.Name) {
			offered = append(offered, s)
		}
	}
	return offered
}

// reachedFrom returns every skill that a call may lead to.
func reachedFrom(chosen *dag.Skill, choosable []*dag.Skill) []*dag.Skill {
	reached := slices.Clone(chosen.Closure())
	for i := 0; i < len(reached); i++ {
		if !reached[i].Writes {
			continue
		}
		for _, s := range offeredBy(reached[i], choosable) {
			if !slices.Contains(reached, s) {
				reached = append(reached, s.Closure()...)
			}
		}
	}
	return reached
}
