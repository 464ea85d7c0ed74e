package app

import (
	"fmt"
	"path/filepath"

	"skillrun/engine/setup"
	"skillrun/internal/base/fsx"
	"skillrun/internal/core/config"
	"skillrun/internal/core/store"
)

// A project's folder holds the catalog's folder, the state folder and .env. This file explains what went wrong when a command
// was given the one for another.

// errProjectAsCatalog refuses a project's folder as the catalog, in which every card would be misnamed and the configuration missed.
func errProjectAsCatalog(options setup.Options) error {
	dir := options.Dir
	inner := filepath.Join(dir, setup.DefaultDir)
	if options.FS != nil || dir == "" || exists(filepath.Join(dir, config.FileName)) || !exists(filepath.Join(inner, config.FileName)) {
		return nil
	}
	return fmt.Errorf("%s is a project's folder, and its cards are in %s; pass `-C %[1]s` in place of --dir", dir, inner)
}

// errStateWithoutCatalog is for someone who names a state folder from outside its project, and so has no use for a new catalog.
func errStateWithoutCatalog(options setup.Options) error {
	if options.FS != nil || options.StateDir == "" || options.Dir == "" || exists(options.Dir) {
		return nil
	}
	advice := "pass -C with your project's folder"
	if project := filepath.Dir(filepath.Clean(options.StateDir)); exists(filepath.Join(project, setup.DefaultDir)) {
		advice = "pass `-C " + project + "`"
	}
	return fmt.Errorf("there is no catalog at %s, and --state names only the journal; %s", options.Dir, advice)
}

// MissingJournal returns an error if the state folder has no journal, which is otherwise read as an empty one.
func (a *App) MissingJournal() error {
	system, _ := a.open()
	if system == nil || system.Engine.Store == nil || system.Engine.Store.Address() != "" {
		return nil
	}
	state := system.Snapshot().Config.StateDir
	switch inner := filepath.Join(state, config.DefaultStateDir); {
	case store.HasJournal(state):
		return nil
	case store.HasJournal(inner):
		return fmt.Errorf("there is no journal in %s, but there is one in %s; pass `-C %[1]s` in place of --dir and --state", state, inner)
	}
	return fmt.Errorf("there is no journal in %s; nothing has run yet, or you need -C with another project's folder", state)
}

// DotenvPlaces says where .env was looked for, or returns "" if the catalog cannot be opened.
func (a *App) DotenvPlaces() string {
	system, _ := a.open()
	if system == nil {
		return ""
	}
	here, catalogDir := fsx.Absolute("."), fsx.Absolute(system.Snapshot().Config.Dir)
	places := ".env was looked for in " + here
	if catalogDir != here {
		places += " and in " + catalogDir
	}
	if project := filepath.Dir(catalogDir); project != here && exists(filepath.Join(project, ".env")) {
		return fmt.Sprintf("%s. To use the one in %s, pass `-C %[2]s` in place of --dir and --state.", places, project)
	}
	return places + "."
}
