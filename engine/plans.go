package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"skillrun/engine/catalog"
	"skillrun/internal/core/dag"
)

// RunPlan is one of a run's plans, checked against the cards that the run had.
type RunPlan struct {
	// Under is what the paths of its steps start with: "" for the first plan, or a path such as "~round2".
	Under string
	Graph *dag.Graph
	// ByAgent says that an agent card made it, so that it is among that card's insides.
	ByAgent bool
	// Mask hides the run's x-sensitive values in a text.
	Mask func(string) string
}

// Plans returns a run's plan or call, and the plan of each round in it. One that no longer passes the checker, under
// today's configuration or with its secrets masked, is left out.
func (e *Engine) Plans(ctx context.Context, id string, today *catalog.Snapshot) ([]RunPlan, error) {
	journal, err := e.read(ctx, id)
	if err != nil {
		return nil, err
	}
	var plans []RunPlan
	var hidden hiddenValues
	add := func(under string, cards *catalog.Snapshot, plan []byte, call string, avoid dag.ExcludedVersions) {
		graph, err := e.graphOf(cards.Without(avoid), plan, call, dag.CheckOptions{AllowChanged: true, PinnedVersions: true})
		if err == nil {
			plans = append(plans, RunPlan{Under: under, Graph: graph, ByAgent: isNested(under), Mask: hidden.text})
		}
	}
	if journal.head.Plan != nil || journal.head.Call != "" {
		cards, call, avoid, err := e.cardsOf(ctx, journal, today)
		if err != nil {
			return nil, err
		}
		add("", cards, journal.head.Plan, call, avoid)
	}
	rounds := map[string]int{}
	for _, rec := range journal.records {
		for _, text := range rec.Hidden {
			hidden.add(text)
		}
		if a := rec.Attempt; rec.Kind == attempted && a.proposal() != nil {
			rounds[rec.Path]++
			add(dag.JoinPath(rec.Path, dag.RoundLabel(rounds[rec.Path])), today.OfRun(a.Cards), a.proposal().Plan, "", a.Avoid)
		}
	}
	return plans, nil
}

// errNoLongerFits says why a run's plan cannot be checked again. Without Latest, the findings are about the journal's copy of the
// cards, so they must not name files on disk.
func errNoLongerFits(how Resumption, cause error) error {
	if how.Latest {
		return &AnswerError{Message: "the run's plan no longer fits its cards and the configuration: " + cause.Error()}
	}
	dir, why := filepath.Clean(how.Snapshot.Config.Dir), cause.Error()
	if dir != "." {
		why = strings.ReplaceAll(why, dir+string(filepath.Separator), "")
	}
	message := fmt.Sprintf("the run no longer fits the configuration in %s; in the journal's copy of its cards, %s", dir, why)
	return &AnswerError{Message: message}
}

// cardsOf returns the cards that a run last took, under today's configuration, with the skill that it calls and the
// versions that it avoids.
func (e *Engine) cardsOf(
	ctx context.Context,
	journal *storedRun,
	today *catalog.Snapshot,
) (_ *catalog.Snapshot, call string, avoid dag.ExcludedVersions, err error) {
	files, err := e.Store.Files(ctx, journal.ID)
	if err != nil {
		return nil, "", nil, err
	}
	call, avoid = journal.head.Call, journal.head.Avoid
	for _, rec := range journal.records {
		if rec.Kind == resumed && rec.Resume.Cards != nil {
			files, call, avoid = rec.Resume.Cards, rec.Resume.Call, rec.Resume.Avoid
		}
	}
	return today.OfRun(files), call, avoid, nil
}
