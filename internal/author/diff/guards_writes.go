package diff

import (
	"slices"

	"skillrun/engine/catalog"
	"skillrun/internal/core/dag"
)

// agentWrites flags each new way for an agent to make a write, since that way may lack the checks of the earlier ones.
func (a *guardAudit) agentWrites(was, now *dag.Skill) {
	had := map[skillPath]bool{}
	for _, path := range offeredWrites(was, a.before) {
		had[path], had[path.afterMoves(a.newIDs)] = true, true
	}
	for _, path := range offeredWrites(now, a.after) {
		if !had[path] {
			a.flag(now.ID, "the agent gains the write "+path.skill+" "+inWays(path.skill, []string{path.through}), nil, nil)
		}
	}
}

// offeredWrites returns the ways in which an agent can make a write, for a caller who may use every skill.
func offeredWrites(agent *dag.Skill, snapshot *catalog.Snapshot) (paths []skillPath) {
	if !agent.Writes || agentKey(agent, "skills") == nil {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(snapshot.Skills()), func(s *dag.Skill) bool { return s.ID == agent.ID })
	for _, chosen := range offeredBy(agent, others) {
		for _, write := range writesFrom(chosen, others) {
			paths = append(paths, skillPath{skill: write.ID, through: chosen.ID})
		}
	}
	return paths
}

// undoing flags a change that may leave writes in place after a failure.
func (a *guardAudit) undoing(was, now *dag.Skill) {
	a.flagEdit(now.ID, "undo", was.Node.Get("undo").Value(), now.Node.Get("undo").Value())
	// The steps of a broken card are not fully known, and it cannot run.
	if undoesOnFailure(was) && !undoesOnFailure(now) && now.Broken == "" {
		a.flag(now.ID, "its workflow no longer undoes its writes after a failure", "on_failure: undo", nil)
	}
}

func undoesOnFailure(s *dag.Skill) bool { return s.Body != nil && s.Body.UndoOnFailure }
