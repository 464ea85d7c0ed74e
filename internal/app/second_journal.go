package app

import (
	"cmp"
	"path/filepath"

	"skillrun/engine/catalog"
	"skillrun/engine/setup"
	"skillrun/internal/base/fsx"
	"skillrun/internal/core/config"
	"skillrun/internal/core/store"
)

// errSecondJournal returns an error if the journal would be made in the working folder by default, while the catalog has one beside
// it or in it. The new one would know nothing of the writes that once_per and quota have counted.
func errSecondJournal(system *setup.System) error {
	cfg, journal := system.Snapshot().Config, system.Engine.Store
	if journal == nil || journal.Address() != "" || !cfg.StateIsDefault || cfg.Dir == "" || store.HasJournal(cfg.StateDir) {
		return nil
	}
	catalogDir := fsx.Absolute(cfg.Dir)
	for _, project := range []string{filepath.Dir(catalogDir), catalogDir} {
		existing := filepath.Join(project, config.DefaultStateDir)
		if existing != cfg.StateDir && store.HasJournal(existing) {
			return Invalidf("there is already a journal near this catalog, and a new one here would not know what was already written; "+
				"pass `-C %s` in place of --dir to work in that project, `--state %s` to use only its journal, or `--state %s` to start a new one",
				project, existing, config.DefaultStateDir)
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
