package app

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/core/store"
)

// RunSummary is one run in a list.
type RunSummary struct {
	RunID   string    `json:"run_id"`
	Status  string    `json:"status"`
	Started time.Time `json:"started"`
	// Ended is absent while the run is running or waiting.
	Ended   time.Time `json:"ended,omitzero"`
	Title   string    `json:"title"`
	Caller  string    `json:"caller"`
	User    string    `json:"user,omitempty"`
	Session string    `json:"session,omitempty"`
	// Held says that a live process is driving the run.
	Held bool `json:"held"`
	// Waits is set only by AddWaits.
	Waits *Waits `json:"waits,omitempty"`
	// AddEndings sets these to the sums of the run's engine.BatchTotals. ChangedItems are among DuplicateItems, and OverQuotaItems
	// among FailedItems.
	FailedItems    int `json:"failed_items,omitempty"`
	OverQuotaItems int `json:"over_quota_items,omitempty"`
	DuplicateItems int `json:"duplicate_items,omitempty"`
	ChangedItems   int `json:"changed_items,omitempty"`
	// ErrorCode is that of a run that failed. AddEndings sets it too.
	ErrorCode skill.Code `json:"error_code,omitempty"`
	// Denied says that the run failed because a person said no.
	Denied bool `json:"denied,omitempty"`
	// Undone is as in engine.Result, and WritesLeft counts the writes that the undo has not reversed. AddEndings sets them too.
	Undone     bool `json:"undone,omitempty"`
	WritesLeft int  `json:"writes_left,omitempty"`
	// InputValues are the masked values that the run's own calls were given, and InputWords joins them. Only AddInputs sets them.
	InputValues []string `json:"-"`
	InputWords  string   `json:"input_words,omitempty"`
}

func summarizeRun(r store.Run) RunSummary {
	return RunSummary{
		RunID: r.ID, Status: r.Status, Started: r.Started, Ended: r.Ended, Title: r.Title, Caller: r.Caller, User: r.User,
		Session: r.Session, Held: r.Held,
	}
}

// RunListing is a page of runs, newest first.
type RunListing struct {
	Runs []RunSummary `json:"runs"`
	// Next, if there are more runs, is the Before of the next page.
	Next string `json:"next,omitempty"`
}

// journal returns the engine, for what needs only its journal and so works whatever faults the cards have.
func (a *App) journal() (*engine.Engine, error) {
	system, err := a.openWithJournal()
	if err != nil {
		return nil, err
	}
	return system.Engine, nil
}

// maxMatch bounds the words of a search, each of which is a term of a query.
const maxMatch = 600

// Runs lists the runs that the filter chooses.
func (a *App) Runs(ctx context.Context, filter store.Filter) (*RunListing, error) {
	e, err := a.journal()
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(filter.Skill, "*@") {
		return nil, Invalidf("%q is not the id of a skill; give a whole id with no version, as in travel.book_flight", filter.Skill)
	}
	if len(filter.Match) > maxMatch || strings.ContainsRune(filter.Match, 0) || !utf8.ValidString(filter.Match) {
		return nil, Invalidf("match must be UTF-8 text, of %d bytes at most", maxMatch)
	}
	size := filter.Limit
	if size > 0 {
		filter.Limit++
	}
	runs, err := e.Runs(ctx, filter)
	listing := &RunListing{Runs: make([]RunSummary, 0, len(runs))}
	if size > 0 && len(runs) > size {
		runs, listing.Next = runs[:size], runs[size-1].ID
	}
	for _, r := range runs {
		listing.Runs = append(listing.Runs, summarizeRun(r))
	}
	return listing, err
}

// ShowRun reads a run's report from the journal. id may be the start of the run's id.
func (a *App) ShowRun(ctx context.Context, id string) (*engine.Report, error) {
	system, err := a.openWithJournal()
	if err != nil {
		return nil, err
	}
	return system.Show(ctx, id)
}

// ExplainRun is ShowRun for the owner of the process, with warnings of the events that the run has missed.
func (a *App) ExplainRun(ctx context.Context, id string) (*engine.Report, error) {
	report, err := a.ShowRun(ctx, id)
	if err != nil {
		return nil, err
	}
	return report, a.system.Engine.WarnOfMissedEvents(ctx, report, a.system.Snapshot().Config, func(string) bool { return true })
}

// InputChanges is for the owner of the process: it says how a run's calls differ from those whose once_per keys refused them.
func (a *App) InputChanges(ctx context.Context, id string) ([]engine.InputChange, error) {
	system, err := a.openWithJournal()
	if err != nil {
		return nil, err
	}
	return system.Engine.InputChanges(ctx, id)
}

// ResumeRun goes on with a run, after acting on how.Answer if there is one. It sets how.Snapshot.
func (a *App) ResumeRun(ctx context.Context, id string, how engine.Resumption) (*setup.Result, error) {
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	how.Snapshot = snapshot
	result, err := system.Engine.Resume(ctx, id, how)
	if err != nil {
		return nil, err
	}
	return &setup.Result{Result: *result}, nil
}

// MoveRuns lets runs go on under this configuration, although they started under another.
func (a *App) MoveRuns(ctx context.Context, move engine.Move) (*engine.Moved, error) {
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	return system.Engine.Move(ctx, snapshot.Config, move)
}

// Waiting returns what a run waits for, if err says that an answer fitted none of it, or more than one.
func Waiting(err error) []engine.Prompt {
	if refusal, ok := errors.AsType[*engine.AnswerError](err); ok {
		return refusal.Waiting
	}
	return nil
}

// Pruned counts the runs that PruneRuns removed.
type Pruned struct {
	Runs int `json:"pruned"`
}

// PruneRuns removes the runs that ended longer ago than olderThan.
func (a *App) PruneRuns(ctx context.Context, olderThan time.Duration) (*Pruned, error) {
	e, err := a.journal()
	if err != nil {
		return nil, err
	}
	count, err := e.Store.Prune(ctx, olderThan)
	if err == nil {
		err = a.system.PruneFiles(ctx, olderThan)
	}
	return &Pruned{count}, err
}
