package app

import (
	"context"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/core/store"
)

// runReader reads the runs of a listing as one reader may see them, so that a list tells no more than a run's own page.
// It passes over a run that cannot be read, whose page says why.
type runReader struct {
	app        *App
	readsCards bool
}

func (a *App) runReader() runReader    { return runReader{a, true} }
func (c *Client) runReader() runReader { return runReader{c.service.app, c.readsCards()} }

// problemsSearched is how many runs are read for one page of those with problems. No index says which got past an error.
const problemsSearched = 500

// listProblems lists the failed runs that a filter chooses, and those among its latest runs that have warnings or a write in doubt.
func (r runReader) listProblems(ctx context.Context, filter store.Filter) (*RunListing, error) {
	failed, latest := filter, filter
	failed.Status, latest.Limit = store.Failed, problemsSearched
	listing, err := r.app.Runs(ctx, failed)
	if err != nil || filter.Status == store.Failed {
		return listing, err
	}
	if filter.Status != "" {
		listing = &RunListing{Runs: []RunSummary{}}
	}
	others, err := r.app.Runs(ctx, latest)
	if err != nil {
		return nil, err
	}
	others.Runs = slices.DeleteFunc(others.Runs, func(run RunSummary) bool {
		if run.Status == store.Failed || run.Status == store.Running {
			return true
		}
		ending := r.ending(ctx, run.RunID)
		return len(ending.Warnings) == 0 && ending.Error.Code != skill.OutcomeUnknown
	})
	listing.merge(others.Runs, filter.Limit)
	return listing, nil
}

// merge adds runs to a page that holds size of them at most, or all if that is 0.
func (listing *RunListing) merge(more []RunSummary, size int) {
	runs := append(listing.Runs, more...)
	slices.SortFunc(runs, func(a, b RunSummary) int { return strings.Compare(b.RunID, a.RunID) })
	listing.Runs = slices.CompactFunc(runs, func(a, b RunSummary) bool { return a.RunID == b.RunID })
	if size > 0 && len(listing.Runs) > size {
		listing.Runs, listing.Next = listing.Runs[:size], listing.Runs[size-1].RunID
	}
}

func (r runReader) ending(ctx context.Context, id string) engine.Ending {
	ending, _ := r.app.system.Engine.Ending(ctx, id)
	if !r.readsCards {
		ending.HideInsides()
	}
	return ending
}

// AddEndings says what went wrong in each run of a listing that has ended.
func (a *App) AddEndings(ctx context.Context, listing *RunListing) {
	a.runReader().addEndings(ctx, listing)
}

func (r runReader) addEndings(ctx context.Context, listing *RunListing) {
	for i := range listing.Runs {
		r.addEnding(ctx, &listing.Runs[i])
	}
}

func (r runReader) addEnding(ctx context.Context, run *RunSummary) {
	if run.Ended.IsZero() {
		return
	}
	ending := r.ending(ctx, run.RunID)
	if run.Status == store.Failed {
		run.ErrorCode, run.Denied = ending.Error.Code, ending.Denied
	}
	if ending.Undone {
		run.Undone, run.WritesLeft = true, len(ending.WritesNotUndone)
	}
	for _, totals := range ending.Batches {
		run.FailedItems += totals.Failed
		run.OverQuotaItems += totals.OverQuota
		run.DuplicateItems += totals.Duplicates
		run.ChangedItems += totals.Changed
	}
}

// AddInputs sets the InputValues and InputWords of each run of a listing that has stopped. One that runs again may since have found a value
// among them to be sensitive.
func (a *App) AddInputs(ctx context.Context, listing *RunListing) {
	for i, run := range listing.Runs {
		if run.Status != store.Running {
			values, _ := a.system.Engine.Store.InputValues(ctx, run.RunID)
			listing.Runs[i].InputValues, listing.Runs[i].InputWords = values, strings.Join(values, " ")
		}
	}
}

// AddDetails is AddEndings and AddInputs, for a listing that the client was given.
func (c *Client) AddDetails(ctx context.Context, listing *RunListing) {
	c.runReader().addEndings(ctx, listing)
	c.service.app.AddInputs(ctx, listing)
}
