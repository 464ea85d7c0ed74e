package app

import (
	"cmp"
	"path/filepath"
	"slices"

	"skillrun/engine/catalog"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/base/fsx"
	"skillrun/internal/core/config"
	"skillrun/internal/core/store"
)

// errSecondJournal returns an error if the journal would be made in the working folder by default, while the catalog has one beside
// it or in it. The new one would know nothing of the writes that once_per and quota have counted.
func errSecondJournal(system *setup.System, dir string) error {
	cfg, journal := system.Snapshot().Config, system.Engine.Store
	if journal == nil || journal.Address() != "" || !cfg.StateIsDefault || cfg.Dir == "" || store.HasJournal(cfg.StateDir) {
		return nil
	}
	catalogDir := fsx.Absolute(cfg.Dir)
	inPlace := " in place of --dir"
	if dir == "." || dir == setup.DefaultDir {
		// Those are found without the flag.
		inPlace = ""
	}
	for _, project := range []string{filepath.Dir(catalogDir), catalogDir} {
		existing := filepath.Join(project, config.DefaultStateDir)
		if existing != cfg.StateDir && store.HasJournal(existing) {
			return Invalidf("there is already a journal near this catalog, and a new one here would not know what was already written; "+
				"pass `-C %s`%s to work in that project, `--state %s` to use only its journal, or `--state %s` to start a new one",
				project, inPlace, existing, config.DefaultStateDir)
		}
	}
	return nil
}

// openWithJournal is open for an action that reads the journal or its files. In the wrong folder it would find nothing, and not say why.
func (a *App) openWithJournal() (*setup.System, error) {
	system, err := a.open()
	return system, cmp.Or(err, a.secondJournal)
}

// readyWithJournal is ready for such an action.
func (a *App) readyWithJournal() (*setup.System, *catalog.Snapshot, error) {
	system, snapshot, err := a.ready()
	return system, snapshot, cmp.Or(err, a.secondJournal)
}

// WarnOfNewJournal is for a run that began when there was no journal. It warns if the run met a once_per or a quota, since those
// knew of no earlier write, as in a fresh clone of a project.
func (a *App) WarnOfNewJournal(run *setup.Result) {
	if run.RunID == "" || a.MissingJournal() != nil {
		return
	}
	met := map[string]bool{}
	for _, step := range run.Steps {
		met[step.Skill] = met[step.Skill] || step.Input != nil
	}
	if run.Preview != nil {
		for _, total := range run.Preview.Totals {
			met[total.Skill] = true
		}
	}
	snapshot := a.system.Snapshot()
	for id, isMet := range met {
		if isMet && slices.ContainsFunc(snapshot.Versions(id), func(card *skill.Card) bool { return card.OncePer != nil || card.Quota != nil }) {
			run.Warnings = append(run.Warnings, "the journal in "+snapshot.Config.StateDir+" is new, so once_per and quota know of no "+
				"earlier write; if these cards have run elsewhere, pass --state or --store to use that journal")
			return
		}
	}
}
