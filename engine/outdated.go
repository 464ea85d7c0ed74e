package engine

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/schema"
)

// A run keeps the vars and cards that it started with. This file tells whoever continues it that today's are different.

// isAskedToGoOn reports whether somebody has asked for the run to do more of its work, and waits for the result.
func (how Resumption) isAskedToGoOn() bool {
	isStopping := how.Answer != nil && (how.Answer.Action == Cancel || how.Answer.Action == Undo)
	return !isStopping && !how.Unattended && !how.onWorker && !how.waking
}

// warnIfOutdated names changed vars whatever the result, since a limit that was lowered makes nothing fail. It names changed
// cards only if something failed. The warnings are not journalled, and not for those who cannot read the cards.
func (r *run) warnIfOutdated(result *Result) {
	var warnings []string
	if names := r.changedVars(); names != nil {
		warnings = append(warnings, wording.Warning(wording.KeepsOldVars, strings.Join(names, ", ")))
	}
	if result.Status == dag.Failed || slices.ContainsFunc(result.Batches, func(totals BatchTotals) bool { return totals.Failed > 0 }) {
		if paths := r.changedFiles(); paths != nil {
			warnings = append(warnings, wording.Warning(wording.KeepsOldCards, strings.Join(paths, ", ")))
		}
	}
	if warnings != nil && result.Outside == nil {
		result.Outside = &skill.Outside{Error: result.Error, Warnings: result.Warnings}
	}
	result.Warnings = append(slices.Clip(result.Warnings), warnings...)
}

func (r *run) changedVars() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(r.vars)) {
		if !schema.Equal(r.vars[name], r.today.Config.Vars[name]) {
			names = append(names, "vars."+name)
		}
	}
	return names
}

// changedFiles returns the paths of the run's cards, domains and schemas that have been edited or removed.
func (r *run) changedFiles() (paths []string) {
	var current []*dag.Skill
	for _, used := range dag.Closure(r.Graph.Uses) {
		if same, err := r.today.Resolve(used.Ref()); err == nil {
			current = append(current, same)
		}
	}
	kept, today := r.Snapshot.Files(r.Graph.Uses), r.today.Files(current)
	for _, path := range slices.Sorted(maps.Keys(kept)) {
		if !bytes.Equal(kept[path], today[path]) {
			paths = append(paths, path)
		}
	}
	return paths
}
