package diff

import (
	"cmp"
	"slices"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

// Guard is a change that may let through what used to be stopped, so a person must review it. Nothing can prove that an
// edited condition is stricter, so any edit to one counts.
type Guard struct {
	// Subject is a skill's id, or a part of the configuration such as "caller web".
	Subject string `json:"subject"`
	Change  string `json:"change"`
	// Before and After are empty for what was absent.
	Before string `json:"before"`
	After  string `json:"after"`
}

// guardAudit gathers the guards that differ between two states of a catalog.
type guardAudit struct {
	before, after *catalog.Snapshot
	newIDs        map[string]string
	found         []Guard
}

func changedGuards(before, after *catalog.Snapshot, skills []Skill) []Guard {
	audit := &guardAudit{before: before, after: after, newIDs: newIDsOf(skills), found: []Guard{}}
	earlier, current := byID(before), byID(after)
	for id, versions := range current {
		for _, pair := range versionsToAudit(earlier[id], versions) {
			audit.card(pair[0], pair[1])
			audit.historyChanges(pair[0], pair[1])
		}
	}
	audit.movedCards(earlier, current, skills)
	audit.configuration()
	audit.overlays()
	slices.SortFunc(audit.found, func(a, b Guard) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Change, b.Change),
			cmp.Compare(a.Before, b.Before), cmp.Compare(a.After, b.After))
	})
	return slices.Compact(audit.found)
}

// versionsToAudit pairs each version of a skill with what its callers used to get. A version that is new is held to the
// earlier highest one, since a pin can reach it even if it is not the highest now.
func versionsToAudit(earlier, current []*dag.Skill) (pairs [][2]*dag.Skill) {
	if len(earlier) == 0 {
		return nil
	}
	for i, now := range current {
		same := slices.IndexFunc(earlier, func(s *dag.Skill) bool { return s.Version.Equal(now.Version) })
		if same >= 0 {
			pairs = append(pairs, [2]*dag.Skill{earlier[same], now})
		}
		if same < 0 || i == 0 && same > 0 {
			pairs = append(pairs, [2]*dag.Skill{earlier[0], now})
		}
	}
	return pairs
}

// flag records a change. A nil value stands for something that is absent.
func (a *guardAudit) flag(subject, change string, before, after any) {
	show := func(v any) string {
		if v == nil {
			return ""
		}
		return a.after.Config.Masker.Text(a.before.Config.Masker.Text(value.Text(v)))
	}
	a.found = append(a.found, Guard{Subject: subject, Change: change, Before: show(before), After: show(after)})
}

// flagEdit records that something which was there has been removed or changed.
func (a *guardAudit) flagEdit(subject, what string, before, after any) {
	switch {
	case before == nil || same(before, after):
	case after == nil:
		a.flag(subject, what+" was removed", before, nil)
	default:
		a.flag(subject, what+" changed", before, after)
	}
}

// flagWider records that a list of globs now lets in a name that it did not.
func (a *guardAudit) flagWider(subject, what string, before, after []string) {
	isNew := func(glob string) bool { return !slices.Contains(before, glob) && !skill.MatchesAny(before, glob) }
	if slices.ContainsFunc(after, isNew) {
		a.flag(subject, what+" is wider", listOrNil(before), listOrNil(after))
	}
}

func listOrNil(names []string) any {
	if len(names) == 0 {
		return nil
	}
	return value.JSON(names)
}

// textsOf returns the texts of a node that is one text or a list of them.
func textsOf(n *skill.Node) []string {
	return new(skill.Reader).Strings(n)
}
