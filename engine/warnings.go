package engine

import (
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

const (
	// maxWarnings keeps the warnings of a long for_each readable. Each step still has its own.
	maxWarnings = 50
	// maxDuplicateWarnings is how many of a step's once_per refusals are spelled out, beside those whose input differs from the
	// earlier call's. The rest are counted in one line.
	maxDuplicateWarnings = 2
	// maxItemsNamed is how many items may share a warning and still each be named.
	maxItemsNamed = 6
)

// warningList gathers the warnings of a run's steps, masked.
type warningList struct {
	run   *run
	shown []*shownWarning
	// count includes the warnings beyond maxWarnings.
	count int
	// duplicates counts the once_per refusals by step, and crowded lists the steps that have too many to spell out.
	duplicates map[string]int
	crowded    []string
	// alike holds the warnings of items, so that one which several items of a step have is said once.
	alike map[stepWarning]*shownWarning
}

type stepWarning struct{ step, warning string }

type shownWarning struct {
	text string
	// items are the items of the step that have the warning.
	step  string
	items []*dag.Node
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
	duplicate := ""
	switch {
	case n.MissedItsEvent():
		// If the run goes on, that is one of the two outcomes which the card provides for.
	case n.Status == dag.Failed && n.Tolerated() && n.Cause != nil:
		key := wording.WentOnWithout
		if n.InPreview() {
			key = wording.WouldGoOnWithout
		}
		err := failure()
		if err.Reason != skill.OncePerReason {
			own = append(own, wording.Warning(key, err.Message))
		} else if err.InputDiffers || l.countDuplicate(n) <= maxDuplicateWarnings {
			duplicate = wording.Warning(wording.RefusedAsDuplicate, err.Message)
		}
	case n.Status == dag.Skipped && n.Cause != nil:
		own = append(own, wording.Warning(wording.SkippedBecause, s.skipReason()))
	}
	for _, warning := range own {
		l.addOnce(n, warning)
	}
	if duplicate != "" {
		l.addAt(n, duplicate)
	}
}

// addOnce only counts a warning that an earlier item of the same step had.
func (l *warningList) addOnce(n *dag.Node, warning string) {
	name := stepWarning{pathWithoutItems(n), warning}
	first := l.alike[name]
	if first == nil {
		first = l.addAt(n, warning)
		if first == nil || name.step == n.Path() {
			return
		}
		if l.alike == nil {
			l.alike = map[stepWarning]*shownWarning{}
		}
		l.alike[name], first.step = first, name.step
	}
	if len(first.items) == 0 || first.items[len(first.items)-1] != n {
		first.items = append(first.items, n)
	}
}

func (l *warningList) addAt(n *dag.Node, warning string) *shownWarning {
	return l.add(strings.TrimPrefix(l.run.withRow(n.Path(), n).In(wording.English)+": "+warning, ": "))
}

// add returns nil if the list is full.
func (l *warningList) add(warning string) *shownWarning {
	l.count++
	if l.count > maxWarnings {
		return nil
	}
	shown := &shownWarning{text: l.run.maskText(warning)}
	l.shown = append(l.shown, shown)
	return shown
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
func (l *warningList) lines() (lines []string) {
	key := wording.MoreDuplicates
	if l.run.Preview {
		key = wording.MoreDuplicatesInPreview
	}
	for _, step := range l.crowded {
		l.add(step + ": " + wording.Warning(key, l.duplicates[step]-maxDuplicateWarnings, l.run.id))
	}
	for _, warning := range l.shown {
		lines = append(lines, warning.text)
		if len(warning.items) > 1 {
			lines = append(lines, warning.step+": "+l.sharedBy(warning.items))
		}
	}
	if l.count > maxWarnings {
		lines = append(lines, wording.Warning(wording.MoreWarnings, l.count-maxWarnings))
	}
	return lines
}

// sharedBy tells of the other items that have the first one's warning.
func (l *warningList) sharedBy(items []*dag.Node) string {
	if len(items) > maxItemsNamed {
		key := wording.MoreFailedAlike
		if slices.ContainsFunc(items, func(n *dag.Node) bool { return n.Status != dag.Failed }) {
			key = wording.MoreAlike
		}
		return wording.Warning(key, len(items), l.run.id)
	}
	var names []string
	for _, n := range items[1:] {
		names = append(names, l.run.withRow(n.Path(), n).In(wording.English))
	}
	return wording.Warning(wording.AlsoAt, strings.Join(names, ", "))
}
