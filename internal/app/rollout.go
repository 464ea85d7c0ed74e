package app

import (
	"context"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/internal/base/parallel"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// Rollout is how a version that has, or has had, a rollout stands.
type Rollout struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	// State is canary, promoted or rolled_back; or else sole, if there is no lower version to share with.
	State string `json:"state"`
	// Percent is its share of runs now, and Previous the version that has the rest.
	Percent  float64 `json:"percent"`
	Previous string  `json:"previous,omitempty"`
	// Calls and Successes count the latest calls, at most MinCalls.
	Calls      int     `json:"calls"`
	Successes  int     `json:"successes"`
	MinCalls   int     `json:"min_calls"`
	MinSuccess float64 `json:"min_success"`
}

// Rollouts lists rollouts.
type Rollouts struct {
	Rollouts []Rollout `json:"rollouts"`
}

// Rollouts returns those of the highest version of each skill, or of one skill if id is set.
func (a *App) Rollouts(ctx context.Context, id string) (*Rollouts, error) {
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	var skills []*dag.Skill
	if id == "" {
		skills = snapshot.Current()
	} else if found, err := usable(snapshot, id); err != nil {
		return nil, err
	} else {
		skills = append(skills, found)
	}
	switches, err := system.Engine.Switches(ctx)
	all := &Rollouts{Rollouts: []Rollout{}}
	for _, s := range skills {
		if err == nil && (s.Rollout != nil || switches[engine.RolloutSwitch(s.Card)] != "") {
			rollout := describeRollout(snapshot, switches, s)
			rollout.Calls, rollout.Successes, err = system.Engine.Store.Canary(ctx, s.Ref())
			all.Rollouts = append(all.Rollouts, rollout)
		}
	}
	return all, err
}

func describeRollout(snapshot *catalog.Snapshot, switches engine.Switches, s *dag.Skill) Rollout {
	rollout := Rollout{
		ID:       s.ID,
		Version:  s.VersionText,
		State:    switches[engine.RolloutSwitch(s.Card)],
		Percent:  100,
		Previous: previous(snapshot, s),
	}
	if s.Rollout != nil {
		rollout.MinCalls, rollout.MinSuccess = s.Rollout.MinCalls, s.Rollout.MinSuccess
	}
	switch {
	case switches.IsCanary(snapshot, s.Card):
		rollout.State, rollout.Percent = "canary", s.Rollout.Percent
	case rollout.State == engine.RolledBack:
		rollout.Percent = 0
	case rollout.State == "":
		rollout.State = "sole"
	}
	return rollout
}

func previous(snapshot *catalog.Snapshot, s *dag.Skill) string {
	for _, card := range snapshot.Versions(s.ID) {
		if card.Version.LessThan(s.Version) {
			return card.Version.String()
		}
	}
	return ""
}

// SetRollout gives a version (by default the highest) every run, or none, at once in every process that shares the journal.
// state is engine.Promoted or engine.RolledBack. If shown is set, a rollout whose State is neither that nor state is left alone.
func (a *App) SetRollout(ctx context.Context, id, state, shown string) (*Rollouts, error) {
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	s, err := usable(snapshot, id)
	if err != nil {
		return nil, err
	}
	if state == engine.RolledBack && previous(snapshot, s) == "" {
		name, _, _ := strings.Cut(id, "@")
		return nil, Invalidf("%s has no lower version to go back to; add one, or stop the skill with `skillrun disable %s`", s.Ref(), name)
	}
	if shown != "" {
		switches, err := system.Engine.Switches(ctx)
		if err != nil {
			return nil, err
		}
		if now := describeRollout(snapshot, switches, s).State; now != shown && now != state {
			return nil, conflict(wording.RolloutChanged, s.Ref())
		}
	}
	if err := system.Engine.Store.SetSwitch(ctx, engine.RolloutSwitch(s.Card), state); err != nil {
		return nil, err
	}
	return a.Rollouts(ctx, s.Ref())
}

func (s *Service) standing() *catalog.Snapshot {
	return s.app.system.Engine.StableCatalog(s.ctx, s.snapshot())
}

// rolloutPoll is how soon tools are described anew after a rollback or a promotion, which any process can make.
const rolloutPoll = 500 * time.Millisecond

// followRollouts signals a change whenever a promotion or a rollback changes which version of a skill is the stable one.
func (s *Service) followRollouts(last *catalog.Snapshot) {
	for parallel.Sleep(s.ctx, rolloutPoll) == nil {
		now := s.standing()
		if now != last && len(now.MultiVersionCards()) > 0 {
			s.announceChange()
		}
		last = now
	}
}
