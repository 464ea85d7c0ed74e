package app

import (
	"cmp"
	"context"
	"time"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/core/config"
	"skillrun/internal/core/store"
)

// ScheduleSummary is one schedule of the configuration.
type ScheduleSummary struct {
	Name     string `json:"name"`
	Skill    string `json:"skill"`
	Cron     string `json:"cron"`
	Timezone string `json:"timezone"`
	Calendar string `json:"calendar,omitempty"`
	// Next is absent if the calendar cannot tell. Problem says why the schedule will not fire.
	Next    time.Time `json:"next,omitzero"`
	Problem string    `json:"problem,omitempty"`
	// Last is its latest run that the journal still has.
	Last *RunSummary `json:"last,omitempty"`
}

// ScheduleListing has the schedules in the order written.
type ScheduleListing struct {
	Schedules []ScheduleSummary `json:"schedules"`
}

// Schedules tells when each schedule fires next, and how it last went.
func (a *App) Schedules(ctx context.Context) (*ScheduleListing, error) {
	system, snapshot, err := a.ready()
	if err != nil {
		return nil, err
	}
	cfg, listing := snapshot.Config, &ScheduleListing{Schedules: []ScheduleSummary{}}
	for _, schedule := range cfg.Schedules {
		summary := ScheduleSummary{
			Name: schedule.Name, Skill: schedule.Call.Get("skill").Text, Cron: schedule.Cron,
			Timezone: cmp.Or(schedule.Location, cfg.Location).String(), Calendar: schedule.Calendar,
		}
		next, problem := nextFiring(cfg, schedule, time.Now())
		if problem == nil {
			_, found := engine.ScheduleGraph(snapshot, schedule)
			problem = found.Err()
		}
		if problem == nil {
			summary.Next = next
		} else {
			summary.Problem = cfg.Masker.Text(problem.Error())
		}
		runs, err := system.Engine.Store.List(ctx, store.Filter{Caller: skill.Local, Title: engine.ScheduleTitle(schedule), Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(runs) > 0 {
			summary.Last = new(summarizeRun(runs[0]))
			a.runReader().addEnding(ctx, summary.Last)
		}
		listing.Schedules = append(listing.Schedules, summary)
	}
	return listing, nil
}

// nextFiring returns the first due time that is on a working day. It fails if that is beyond the schedule's calendar.
func nextFiring(cfg *config.Config, schedule config.Schedule, after time.Time) (time.Time, error) {
	calendar := cfg.Calendars[schedule.Calendar]
	for {
		due := schedule.Next(after.In(cfg.Location))
		if calendar == nil || due.IsZero() {
			return due, nil
		}
		working, err := calendar.IsWorkday(due)
		if working || err != nil {
			return due, err
		}
		// Where midnight is skipped, the end of the day could be read as a time before due.
		after = later(due, time.Date(due.Year(), due.Month(), due.Day(), 23, 59, 59, 0, due.Location()))
	}
}
