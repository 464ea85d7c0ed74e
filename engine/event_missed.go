package engine

import (
	"context"
	"slices"
	"time"

	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/config"
)

// WarnOfMissedEvents adds a warning for each wait whose event is stored, but came before the run started. The warnings show the
// event's key and data, so they are only for someone who may read the cards. maySend leaves out the events of some names.
func (e *Engine) WarnOfMissedEvents(ctx context.Context, report *Report, cfg *config.Config, maySend func(name string) bool) error {
	if !slices.ContainsFunc(report.Waiting, func(wait Prompt) bool { return wait.Event != "" }) {
		return nil
	}
	missed, err := e.Store.MissedEvents(ctx, report.RunID, report.eventsSince)
	if err != nil {
		return err
	}
	for _, wait := range report.Waiting {
		stored, isMissed := missed[wait.Step]
		declared := cfg.Event(wait.Event)
		if !isMissed || declared == nil || !maySend(wait.Event) || len(report.Warnings) >= maxWarnings {
			continue
		}
		var event Event
		if err := value.DecodeInto(stored.Content, &event); err != nil {
			return damaged(report.RunID, err)
		}
		data, _ := declared.Data.Mask(event.Data)
		input := value.ShellQuote(value.JSON(report.hidden.value(data)))
		received := stored.Received.In(cfg.Location).Format(time.RFC3339)
		report.Warnings = append(report.Warnings, wait.Step+": "+wording.Warning(wording.EventCameTooEarly, received, wait.EventCommand(input)))
	}
	return nil
}
