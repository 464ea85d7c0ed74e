// Package app has one method for each thing that a user can do. A surface, such as the command line, decodes what it
// was given, calls one method and encodes the answer. Classify tells it what an error means.
package app

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"skillrun/engine/catalog"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/app/telemetry"
)

// App is one catalog with its state. It is safe for concurrent use.
type App struct {
	options setup.Options

	// editing is held while a card's file is read, changed and written.
	editing sync.Mutex

	telemetry telemetry.Telemetry

	once    sync.Once
	system  *setup.System
	openErr error
	// secondJournal is the result of errSecondJournal.
	secondJournal error
}

// New returns an App that opens its catalog when a method first needs it.
func New(options setup.Options) *App { return &App{options: options} }

// Close releases what was opened. An error may mean that the end of a run was not journalled.
func (a *App) Close() error {
	a.once.Do(func() {})
	if a.system == nil {
		return nil
	}
	return errors.Join(a.system.Close(), a.telemetry.Close())
}

// open returns the system, whatever faults its files have.
func (a *App) open() (*setup.System, error) {
	a.once.Do(func() {
		a.telemetry.Tracer, a.openErr = telemetry.NewTracer()
		if a.telemetry != (telemetry.Telemetry{}) {
			a.options.Observer = &a.telemetry
		}
		if a.openErr == nil {
			a.openErr = cmp.Or(errProjectAsCatalog(a.options), errStateWithoutCatalog(a.options))
		}
		if a.openErr == nil {
			a.system, a.openErr = setup.Open(context.Background(), a.options)
		}
		if a.openErr != nil {
			a.openErr = Invalidf("%v", a.openErr)
			return
		}
		a.secondJournal = errSecondJournal(a.system, a.options.Dir)
		if a.secondJournal != nil {
			a.system.Engine.Store.RefuseToCreate(a.secondJournal)
		}
		a.system.Engine.Permit = func(caller, id string) bool { return permits(a.system.Snapshot(), caller, id) }
	})
	return a.system, a.openErr
}

// ready returns the system and the snapshot that one request is served from. It fails if the configuration has errors.
func (a *App) ready() (*setup.System, *catalog.Snapshot, error) {
	system, err := a.open()
	if err != nil {
		return nil, nil, err
	}
	snapshot := system.Snapshot()
	if snapshot.ConfigFindings.HasErrors() {
		return nil, nil, findingsError(snapshot, snapshot.ConfigFindings)
	}
	return system, snapshot, nil
}

// Ready returns the error that every method would meet: a missing catalog, or a configuration with errors.
func (a *App) Ready() error {
	_, _, err := a.ready()
	return err
}

// Limits returns the bounds on what a surface reads: the configured ones, or the defaults if there is no catalog.
func (a *App) Limits() skill.Limits {
	if system, _ := a.open(); system != nil {
		return system.Snapshot().Config.Limits
	}
	return skill.DefaultLimits()
}
