package app

import (
	"context"
	"time"

	"skillrun/engine/setup"
	"skillrun/internal/core/store"
)

// Spending sums the tokens that models have used since a time, and their cost, by one of setup.SpendingGroups.
func (a *App) Spending(ctx context.Context, by string, since time.Time) (*setup.Spending, error) {
	system, _, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	return system.Spending(ctx, by, since)
}

// SpendingOverview is the Overview of all skills, with up to limit groups of Spending.
func (a *App) SpendingOverview(ctx context.Context, by string, since time.Time, limit int) (*Overview, error) {
	spending, err := a.Spending(ctx, by, since)
	if err != nil {
		return nil, err
	}
	overview, err := a.Overview(ctx, store.StatsFilter{Since: since}, limit)
	if err != nil {
		return nil, err
	}
	overview.Spending = &SpendingPage{Spending: *spending}
	overview.Spending.Groups, overview.Spending.More = firstOf(spending.Groups, limit)
	return overview, nil
}

// SpendingPage is the groups that have spent most, and the number of the rest. Its total is that of all.
type SpendingPage struct {
	setup.Spending
	More int `json:"more"`
}
