package engine

import (
	"context"
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// unmetWait is a step that waits or waited for an event, and has had none.
type unmetWait struct {
	step   string
	topic  store.Topic
	isOpen bool
}

// unmetWaitsAmong returns one wait for each topic: one that is open if any is, or else the last. The steps must not have been masked.
func unmetWaitsAmong(steps []skill.StepResult) (waits []unmetWait) {
	places := map[store.Topic]int{}
	for _, step := range steps {
		input, _ := step.Input.(map[string]any)
		name, _ := input["event"].(string)
		if step.Skill != "" || name == "" || step.Status == string(dag.Succeeded) {
			continue
		}
		wait := unmetWait{step.ID, store.Topic{Name: name, Key: value.Text(input["key"])}, step.Status == string(dag.Waiting)}
		if at, seen := places[wait.topic]; !seen {
			places[wait.topic], waits = len(waits), append(waits, wait)
		} else if !waits[at].isOpen {
			waits[at] = wait
		}
	}
	return waits
}

// WarnOfMissedEvents adds a warning for each wait whose event is stored, but came before the run started or too late for the
// wait. The warnings show the event's key and data, so they are only for someone who may read the cards. maySend leaves out
// the events of some names.
func (e *Engine) WarnOfMissedEvents(ctx context.Context, report *Report, cfg *config.Config, maySend func(name string) bool) error {
	waits := slices.DeleteFunc(slices.Clone(report.unmetWaits), func(wait unmetWait) bool {
		return cfg.Event(wait.topic.Name) == nil || !maySend(wait.topic.Name)
	})
	if len(waits) == 0 {
		return nil
	}
	topics := make([]store.Topic, len(waits))
	for i, wait := range waits {
		topics[i] = wait.topic
	}
	unclaimed, err := e.Store.LatestUnclaimed(ctx, report.environment, topics)
	if err != nil {
		return err
	}
	for _, wait := range waits {
		stored, isStored := unclaimed[wait.topic]
		isEarly := !stored.Received.After(report.eventsSince)
		// An open wait is about to take an event that is not early.
		if !isStored || wait.isOpen && !isEarly || len(report.Warnings) >= maxWarnings {
			continue
		}
		var event Event
		if err := value.DecodeInto(stored.Content, &event); err != nil {
			return damaged(report.RunID, err)
		}
		masked, _ := cfg.Event(wait.topic.Name).Data.Mask(event.Data)
		data, received := value.JSON(report.hidden.value(masked)), stored.Received.In(cfg.Location).Format(time.RFC3339)
		warning := wording.Warning(wording.EventCameTooLate, received, data)
		if wait.isOpen {
			prompt := Prompt{Event: wait.topic.Name, Key: report.hidden.text(wait.topic.Key)}
			warning = wording.Warning(wording.EventCameTooEarly, received, prompt.EventCommand(value.ShellQuote(data)))
		} else if isEarly {
			warning = wording.Warning(wording.EventWasTooEarly, received, data)
		}
		report.Warnings = append(report.Warnings, wait.step+": "+warning)
	}
	return nil
}
