package app

import (
	"context"
	"os"
	"slices"

	"skillrun/engine/catalog"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/author/cardtest"
	"skillrun/internal/core/dag"
)

// TestRequest says which cards' tests to run.
type TestRequest struct {
	// IDs are ids, domains or globs; none means every card.
	IDs []string
	// Live lets tests ask the real model, reach the network and make writes.
	Live bool
}

// Test runs cards' tests, with a scratch folder in place of the state folder.
func (a *App) Test(ctx context.Context, request TestRequest) (*cardtest.Report, error) {
	var report *cardtest.Report
	err := a.isolated(func(system *setup.System, snapshot *catalog.Snapshot) error {
		cards, err := pick(snapshot, request.IDs)
		if err != nil {
			return err
		}
		if request.Live {
			report, err = cardtest.Run(ctx, snapshot, cards, system.Handlers)
		} else {
			report, err = cardtest.Run(ctx, snapshot, cards, nil)
		}
		return err
	})
	return report, err
}

// isolated calls use with a catalog whose tests leave the state folder and the databases as they are.
func (a *App) isolated(use func(*setup.System, *catalog.Snapshot) error) error {
	scratch, err := os.MkdirTemp("", "skillrun-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	options := a.options
	options.StateDir = scratch
	aside := apart(options)
	defer aside.Close()
	system, snapshot, err := aside.ready()
	if err != nil {
		return err
	}
	cardtest.Isolate(snapshot.Config)
	return use(system, snapshot)
}

// apart returns an App that keeps no journal and no log, and reads its catalog once.
func apart(options setup.Options) *App {
	options.NoJournal, options.Watch, options.Logger = true, false, nil
	return New(options)
}

// pick returns every version of the skills that the ids, domains or globs name.
func pick(snapshot *catalog.Snapshot, names []string) ([]*dag.Skill, error) {
	all := snapshot.Skills()
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(all), (*dag.Skill).Withheld), nil
	}
	picked := map[*dag.Skill]bool{}
	for _, name := range names {
		matched := false
		for _, s := range all {
			if s.DomainName() == name && name != "" || skill.MatchesAny([]string{name}, s.ID) {
				picked[s], matched = true, true
			}
		}
		if !matched {
			s, err := resolve(snapshot, name)
			if err != nil {
				return nil, err
			}
			picked[s] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *dag.Skill) bool { return !picked[s] }), nil
}
