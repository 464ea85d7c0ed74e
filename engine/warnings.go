package engine

import (
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

const (
	// maxWarnings keeps the warnings of a long for_each readable. Each step still has its own.
	maxWarnings = 50
	// maxDuplicateWarnings is how many of a step's once_per refusals are spelled out. The rest are counted in one line.
	maxDuplicateWarnings = 2
)

// warningList gathers the warnings of a run's steps, masked.
type warningList struct {
	run   *run
	shown []string
	// count includes the warnings beyond maxWarnings.
	count int
	// duplicates counts the once_per refusals by step, and crowded lists the steps that have too many to spell out.
	duplicates map[string]int
	crowded    []string
}

// addStep adds what the run should say of a step, given its own warnings and its failure.
func (l *warningList) addStep(s *state, own []string, failure func() *skill.Error) {
	n := s.node
	if n.InPreview() && !l.run.Preview {
		// The real step gives them again.
		return
	}
	if s.graph != nil && s.graph.Plan != nil {
		for _, part := range s.graph.Plan.Unmet {
			l.add(wording.Warning(wording.PartUnmet, part))
		}
	}
	switch {
	case n.Status == dag.Failed && n.Tolerated() && n.Cause != nil:
		key := wording.WentOnWithout
		if n.InPreview() {
			key = wording.WouldGoOnWithout
		}
		err := failure()
		if err.Reason != skill.OncePerReason || l.countDuplicate(n) <= maxDuplicateWarnings {
			own = append(own, wording.Warning(key, err.Message))
		}
	case n.Status == dag.Skipped && n.Cause != nil:
		own = append(own, wording.Warning(wording.SkippedBecause, s.skipReason()))
	}
	for _, warning := range own {
		l.add(strings.TrimPrefix(l.run.withRow(n.Path(), n).In(wording.English)+": "+warning, ": "))
	}
}

func (l *warningList) add(warning string) {
	l.count++
	if l.count <= maxWarnings {
		l.shown = append(l.shown, l.run.maskText(warning))
	}
}

// countDuplicate returns how many items of the node's step once_per has refused, with this one.
func (l *warningList) countDuplicate(n *dag.Node) int {
	if l.duplicates == nil {
		l.duplicates = map[string]int{}
	}
	step := pathWithoutItems(n)
	l.duplicates[step]++
	if l.duplicates[step] == maxDuplicateWarnings+1 {
		l.crowded = append(l.crowded, step)
	}
	return l.duplicates[step]
}

// lines ends the list, and returns it.
func (l *warningList) lines() []string {
	key := wording.MoreDuplicates
	if l.run.Preview {
		key = wording.MoreDuplicatesInPreview
	}
	for _, step := range l.crowded {
		l.add(step + ": " + wording.Warning(key, l.duplicates[step]-maxDuplicateWarnings, l.run.id))
	}
	if l.count > maxWarnings {
		return append(l.shown, wording.Warning(wording.MoreWarnings, l.count-maxWarnings))
	}
	return l.shown
}
