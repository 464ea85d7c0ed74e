// Package diff compares two states of a catalog: what changed, whom that breaks, which version bump it needs, and which
// guards a person must review.
package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"

	"skillrun/engine/catalog"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
)

// Report is how a catalog differs from an earlier state of it.
type Report struct {
	// Base names the earlier state.
	Base   string   `json:"base"`
	Skills []Skill  `json:"skills"`
	Broken []Broken `json:"broken"`
	Routes []Route  `json:"routing"`
	Guards []Guard  `json:"guards"`
	Reach  []Reach  `json:"reach"`
	Lost   []Loss   `json:"lost_reach"`
	// Configuration lists the top-level keys of skillrun.yaml that differ.
	Configuration []string `json:"configuration"`
	// GuardsAccepted says that a person has reviewed Guards, so they do not fail the comparison.
	GuardsAccepted bool `json:"guards_accepted"`
	// Warnings say what could not be compared.
	Warnings []string `json:"warnings"`
	// Failed says that some skill is not OK, or that guards changed and were not accepted.
	Failed bool `json:"failed"`
}

// The statuses of a Skill.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
	Moved   = "moved"
)

// Skill is one version of a skill that came, went, moved or changed.
type Skill struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	// MovedFrom is the earlier id of a skill that is Moved.
	MovedFrom string   `json:"moved_from,omitempty"`
	From      string   `json:"from,omitempty"`
	To        string   `json:"to,omitempty"`
	Changes   []Change `json:"changes"`
	// Breaking says that callers may break. UsedBy then lists the cards and plans that call the skill.
	Breaking bool     `json:"breaking"`
	UsedBy   []string `json:"used_by,omitempty"`
	Needed   Bump     `json:"bump_needed"`
	Made     Bump     `json:"bump_made"`
	// OK is false for a breaking change that was not announced. Advice says what to do, also about a lesser bump.
	OK     bool   `json:"ok"`
	Advice string `json:"advice,omitempty"`

	// was is the earlier card, if there is one.
	was *dag.Skill
	// namesake is the new card that a Removed skill seems to have become.
	namesake *dag.Skill
	// advisesHistory says that Advice is to set `history` in the namesake.
	advisesHistory bool
}

// Change is one difference in a card.
type Change struct {
	Text string `json:"text"`
	// Bump is Major for a change that may break callers.
	Bump Bump `json:"bump"`
}

// Plan is a saved plan, with the way to check it against a catalog.
type Plan struct {
	Name  string
	Check func(*catalog.Snapshot) (*dag.Graph, diag.List)
}

// Compare returns how after differs from before. It reads no secret, and routes by words alone.
func Compare(ctx context.Context, before, after *catalog.Snapshot, plans []Plan) *Report {
	report := &Report{Skills: []Skill{}, Warnings: []string{}}
	if before.ConfigFindings.HasErrors() {
		report.Warnings = append(report.Warnings, "the earlier configuration has errors, so cards that depend on it may not have been compared")
	}
	old, current := byID(before), byID(after)
	if len(old) == 0 {
		report.Warnings = append(
			report.Warnings,
			"the earlier catalog has no cards; if it was in another folder then, compare with a copy of that folder",
		)
	}
	for id, earlierID := range moves(old, current) {
		report.Skills = append(report.Skills, compareMoved(old[earlierID], current[id])...)
		delete(old, earlierID)
		delete(current, id)
	}
	added := addedCards(old, current)
	for id := range old {
		current[id] = slices.Clip(current[id])
	}
	for id, versions := range current {
		report.Skills = append(report.Skills, compareVersions(old[id], versions)...)
	}
	slices.SortStableFunc(report.Skills, func(a, b Skill) int { return cmp.Compare(a.ID, b.ID) })
	var users map[*dag.Skill][]string
	report.Broken, users = impact(before, after, plans)
	for i := range report.Skills {
		s := &report.Skills[i]
		if s.Breaking {
			s.UsedBy = slices.Compact(users[s.was])
		}
		if s.Status == Removed && len(current[s.ID]) == 0 {
			s.followName(added)
		}
		s.checkUsersMoved(report.Broken)
		report.Failed = report.Failed || !s.OK
	}
	report.Routes = []Route{}
	if len(report.Skills) > 0 || !same(before.Config.Routes, after.Config.Routes) || !sameDomains(before, after) {
		report.Routes = rerouted(ctx, before, after)
	}
	report.Guards, report.Reach = changedGuards(before, after, report.Skills), newReach(before, after, report.Skills)
	report.Lost = lostReach(before, after, report.Skills)
	report.Configuration = slices.DeleteFunc(config.Keys(), func(key string) bool {
		return same(before.Config.Written.Get(key).Value(), after.Config.Written.Get(key).Value())
	})
	report.Failed = report.Failed || len(report.Guards) > 0
	return report
}

// AcceptGuards records that a person has reviewed the changes to guards.
func (r *Report) AcceptGuards() {
	r.GuardsAccepted = true
	r.Failed = slices.ContainsFunc(r.Skills, func(s Skill) bool { return !s.OK })
}

// byID returns each skill's versions, highest first.
func byID(snapshot *catalog.Snapshot) map[string][]*dag.Skill {
	skills := map[string][]*dag.Skill{}
	for _, s := range snapshot.Skills() {
		skills[s.ID] = append(skills[s.ID], s)
	}
	return skills
}

// compareVersions compares each earlier version of one skill with the one that its callers get now.
func compareVersions(old, current []*dag.Skill) (skills []Skill) {
	compared := map[*dag.Skill]bool{}
	pair := func(was, now *dag.Skill) {
		compared[now] = true
		if s := changed(was, now); len(s.Changes) > 0 || s.From != s.To {
			skills = append(skills, s)
		}
	}
	if len(old) > 0 && len(current) > 0 {
		pair(old[0], current[0])
	}
	for i, was := range old {
		now := successor(was.Version, current)
		switch {
		case i == 0 && len(current) > 0 && (now == nil || now == current[0] || !now.Version.Equal(was.Version)):
		case now != nil:
			pair(was, now)
		default:
			skills = append(skills, removed(was, current))
		}
	}
	for _, now := range current {
		if !compared[now] {
			skills = append(skills, Skill{ID: now.ID, Status: Added, To: now.VersionText, Changes: []Change{}, OK: true})
		}
	}
	return skills
}

// successor returns the same version, or else the highest with the same major number, or nil.
func successor(version *semver.Version, current []*dag.Skill) *dag.Skill {
	at := slices.IndexFunc(current, func(s *dag.Skill) bool { return s.Version.Equal(version) })
	if at < 0 {
		at = slices.IndexFunc(current, func(s *dag.Skill) bool { return s.Version.Major() == version.Major() })
	}
	if at < 0 {
		return nil
	}
	return current[at]
}

// removed counts as announced if the skill was deprecated, could not be used, or lives on in another version.
func removed(was *dag.Skill, others []*dag.Skill) Skill {
	s := Skill{ID: was.ID, Status: Removed, From: was.VersionText, Changes: []Change{}, Breaking: was.Broken == "", was: was}
	s.OK = !s.Breaking || was.Deprecated != "" || len(others) > 0
	if !s.OK {
		s.Advice = "bring it back with `deprecated:` and what to use instead, and remove it in a later change"
	}
	return s
}

func changed(was, now *dag.Skill) Skill {
	s := Skill{ID: now.ID, Status: Changed, From: was.VersionText, To: now.VersionText, Made: bumpBetween(was.Version, now.Version), was: was}
	s.Changes = changesIn(was, now)
	slices.SortStableFunc(s.Changes, func(a, b Change) int { return cmp.Compare(b.Bump, a.Bump) })
	if len(s.Changes) > 0 {
		s.Needed = s.Changes[0].Bump
	}
	enough := s.Needed.after(was.Version)
	lacks := s.Needed != None && s.Made < bumpBetween(was.Version, &enough)
	s.Breaking = s.Needed == Major
	if lacks {
		s.Advice = "set version to " + enough.String()
	}
	s.OK = !s.Breaking || !lacks
	if !isLegible(now) && was.Broken == "" {
		s.OK, s.Advice = false, "run `skillrun lint` and fix the errors that it reports"
	}
	return s
}
