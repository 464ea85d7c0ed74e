package app

import (
	"context"
	"time"

	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/model/agent"
)

// Usage is the calls of one version of a skill.
type Usage struct {
	Skill   string `json:"skill"`
	Version string `json:"version"`
	// Start is that of the hour or day, in a series.
	Start time.Time `json:"start,omitzero"`
	Calls int       `json:"calls"`
	// Failures counts the calls that did not succeed, among them writes in doubt.
	Failures int `json:"failures"`
	// BadInput counts the failures that were the caller's fault.
	BadInput     int       `json:"bad_input"`
	SuccessRate  float64   `json:"success_rate"`
	CacheHits    int       `json:"cache_hits"`
	MeanMS       float64   `json:"mean_ms"`
	P50MS        float64   `json:"p50_ms"`
	P95MS        float64   `json:"p95_ms"`
	InputTokens  int       `json:"input_tokens"`
	OutputTokens int       `json:"output_tokens"`
	LastUsed     time.Time `json:"last_used"`
}

// Stats is usage by skill and version.
type Stats struct {
	Skills []Usage `json:"skills"`
}

// Stats sums the calls that the filter chooses.
func (a *App) Stats(ctx context.Context, filter store.StatsFilter) (*Stats, error) {
	e, err := a.journal()
	if err != nil {
		return nil, err
	}
	rows, err := e.Store.Stats(ctx, filter)
	stats := &Stats{Skills: make([]Usage, len(rows))}
	ms := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	for i, s := range rows {
		stats.Skills[i] = Usage{
			Skill: s.Skill, Version: s.Version, Start: s.Start, Calls: s.Calls, Failures: s.Failures, BadInput: s.BadInput,
			SuccessRate: float64(s.Calls-s.Failures) / float64(max(s.Calls, 1)), CacheHits: s.CacheHits,
			MeanMS: ms(s.Mean), P50MS: ms(s.P50), P95MS: ms(s.P95),
			InputTokens: s.InputTokens, OutputTokens: s.OutputTokens, LastUsed: s.LastUsed,
		}
	}
	return stats, err
}

// Idle is a skill that has not been called lately.
type Idle struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	Owner   string `json:"owner,omitempty"`
	// LastUsed is null for a skill that was never called.
	LastUsed *time.Time `json:"last_used"`
}

// Unused lists idle skills.
type Unused struct {
	Skills []Idle `json:"unused"`
}

// Unused returns the catalog's skills that have had no call for a time. A skill that one in use may yet call,
// such as its undo or one of an agent's skills, counts as in use. So does an assistant that people have talked to.
func (a *App) Unused(ctx context.Context, period time.Duration) (*Unused, error) {
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	agents, err := system.Engine.Store.AgentsLastUsed(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := system.Engine.Store.Stats(ctx, store.StatsFilter{})
	lastUsed := map[string]*time.Time{}
	for _, row := range rows {
		lastUsed[row.Skill+"@"+row.Version] = &row.LastUsed
	}
	for _, s := range snapshot.Current() {
		at, hasTalked := agents[s.ID]
		if last := lastUsed[s.Ref()]; hasTalked && (last == nil || at.After(*last)) {
			lastUsed[s.Ref()] = &at
		}
	}
	var called []*dag.Skill
	for _, s := range snapshot.Skills() {
		if last := lastUsed[s.Ref()]; last != nil && time.Since(*last) < period {
			called = append(called, s)
		}
	}
	inUse := map[string]bool{}
	for len(called) > 0 {
		var offered []*dag.Skill
		for _, s := range snapshot.Needed(called) {
			if !inUse[s.Ref()] {
				inUse[s.Ref()], offered = true, append(offered, agent.Usable(s.Card, snapshot.Current())...)
			}
		}
		called = offered
	}
	unused := &Unused{Skills: []Idle{}}
	for _, s := range snapshot.Skills() {
		if !inUse[s.Ref()] {
			unused.Skills = append(unused.Skills, Idle{s.ID, s.VersionText, s.Owner, lastUsed[s.Ref()]})
		}
	}
	return unused, err
}
