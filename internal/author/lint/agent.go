package lint

import (
	"skillrun/internal/core/config"
	"skillrun/internal/model/agent"
)

// unmatchedSkills is silent while a card has errors, since that may be the one which is meant.
func unmatchedSkills(s *subject) {
	if s.Kind != agent.Key || !s.ranked().whole {
		return
	}
	for _, pattern := range agent.Unmatched(s.Card, s.snapshot.Current()) {
		s.warnf(pattern.Pos, "no skill that this agent can use matches %q", pattern.Text).
			Hint = "write a skill's id, or a domain as in travel.*; hidden and deprecated skills do not count, nor do writes under `effect: read`"
	}
}

// callerLacksSkill passes over a pattern, which asks for whatever the caller has, and a skill whose allowed_callers shuts the caller out.
func callerLacksSkill(s *subject) {
	if s.Kind != agent.Key {
		return
	}
	for entry, named := range agent.Named(s.Card, s.snapshot) {
		for _, caller := range s.snapshot.Config.Callers {
			hasAgent := caller.Has(config.CanChat) && caller.MayUse(s.ID) && s.Admits(caller.Name)
			if hasAgent && named.Offered() && named.Admits(caller.Name) && !caller.MayUse(named.ID) {
				s.warnf(entry.Pos, "the caller %s may use this agent but not %s, so the agent works without it for that caller", caller.Name, named.ID).
					Hint = "add " + named.ID + " to callers." + caller.Name + ".skills in " + config.FileName
			}
		}
	}
}
