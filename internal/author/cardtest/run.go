package cardtest

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/model/selector"
	"skillrun/planner"
)

// Report is what came of the tests of some cards.
type Report struct {
	Tests  []Outcome `json:"tests"`
	Passed int       `json:"passed"`
	Failed int       `json:"failed"`
	// Untaken are the checks whose condition held in no test, and Untested the skills that have no test.
	Untaken  []Untaken `json:"untaken_checks"`
	Untested []string  `json:"untested"`
}

// Outcome is what came of one test.
type Outcome struct {
	Skill   string `json:"skill"`
	Version string `json:"version"`
	Name    string `json:"name"`
	diag.Pos
	// Status is "passed" or "failed".
	Status     string    `json:"status"`
	Failures   diag.List `json:"failures"`
	DurationMS float64   `json:"duration_ms"`
	// Notes say where a test that passed may show less than it seems to.
	Notes []string `json:"notes,omitempty"`
}

// Untaken is a check that no test has taken.
type Untaken struct {
	Skill string `json:"skill"`
	diag.Pos
	If string `json:"if"`
}

const inMemory = ":memory:"

// Isolate points each SQLite connection that has an init script at a scratch database, which that script fills and which
// lasts until the handlers are closed. The configuration must be the caller's own, and not yet used.
func Isolate(cfg *config.Config) {
	for _, connection := range cfg.Connections {
		if isSQLite(connection) && connection.SQL.Init != nil {
			connection.SQL.DSN = inMemory
		}
	}
}

// isIsolated reports whether a connection's database is a scratch one.
func isIsolated(connection *config.Connection) bool {
	return isSQLite(connection) && connection.SQL.Init != nil && connection.SQL.DSN == inMemory
}

func isSQLite(connection *config.Connection) bool {
	return connection != nil && connection.SQL != nil && connection.SQL.Driver == "sqlite"
}

// Run runs the cards' tests, which are live if models are given. Those may reach the network and make writes, and run one after
// another. A card that cannot be served counts as one failed test. The error is that of ctx.
func Run(ctx context.Context, snapshot *catalog.Snapshot, cards []*dag.Skill, models planner.Models) (*Report, error) {
	live := models != nil
	report := &Report{Tests: []Outcome{}, Untaken: []Untaken{}, Untested: []string{}}
	if !live {
		ctx = selector.WordsOnly(ctx)
	}
	var trials []*trial
	for _, card := range cards {
		tests := read(snapshot, card)
		if card.Broken != "" {
			why := diag.Errorf(card.Node.Pos, "broken-skill", "%s cannot be used: %s", card.ID, card.Broken).
				WithHint("run `skillrun lint` and fix the errors that it reports")
			tests = []*test{{node: card.Node, name: "the card", found: diag.List{why}}}
		} else if tests == nil {
			report.Untested = append(report.Untested, card.ID)
		}
		for _, t := range tests {
			trials = append(trials, &trial{test: t, snapshot: snapshot, card: card, live: live, models: models})
		}
	}
	report.Tests = append(report.Tests, make([]Outcome, len(trials))...)
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	if live {
		group.SetLimit(1)
	}
	for i, t := range trials {
		group.Go(func() error {
			if ctx.Err() == nil {
				report.Tests[i] = t.outcome(ctx)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	report.tally(cards, trials)
	return report, nil
}

func (t *trial) outcome(ctx context.Context) Outcome {
	defer t.scratch.Close()
	started, found := time.Now(), t.found
	if !found.HasErrors() {
		found = t.perform(ctx)
	}
	outcome := Outcome{Skill: t.card.ID, Version: t.card.VersionText, Name: t.name, Pos: t.node.Pos, Status: "passed", Failures: diag.List{}}
	if len(found) > 0 {
		outcome.Status, outcome.Failures = "failed", masked(t.snapshot, found)
	} else {
		outcome.Notes = append(t.notes, t.unusedUndos()...)
	}
	outcome.DurationMS = float64(time.Since(started).Microseconds()) / 1000
	return outcome
}

// checkPlace identifies a check by where it is written. A run that is resumed has its own copy of each card, from the journal.
type checkPlace struct {
	diag.Pos
	condition string
}

func placeOf(check *skill.Check) checkPlace {
	return checkPlace{check.If.Node().Pos, check.If.Node().Text}
}

// tally lists a check that cards share, through their domain or connection, once.
func (r *Report) tally(cards []*dag.Skill, trials []*trial) {
	settled := map[checkPlace]bool{}
	for i, t := range trials {
		if len(r.Tests[i].Failures) > 0 {
			r.Failed++
			continue
		}
		r.Passed++
		for check := range t.held {
			settled[check] = true
		}
	}
	for _, card := range cards {
		for _, check := range card.Checks {
			if place := placeOf(check); !settled[place] && card.Broken == "" {
				settled[place] = true
				r.Untaken = append(r.Untaken, Untaken{card.ID, place.Pos, oneLine(place.condition)})
			}
		}
	}
}
