package app

import (
	"slices"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
)

// logUnclaimed tells the operator of an event that no run waits for. Its sender is otherwise the only one to know.
func (s *Service) logUnclaimed(event engine.Event, delivery *engine.Delivery) {
	snapshot, key := s.snapshot(), config.Mask
	if !mayBeSensitive(snapshot, event.Name) {
		key = snapshot.Config.Masker.Text(event.Key)
	}
	s.options.Logger.Warn("event_unclaimed", "event", event.Name, "key", key, "event_id", delivery.EventID, "why", noRunWaits)
}

// mayBeSensitive reports whether an event's key could be an x-sensitive value, of the event's data or of a card that waits for it.
func mayBeSensitive(snapshot *catalog.Snapshot, name string) bool {
	if declared := snapshot.Config.Event(name); declared == nil || declared.Data.HasSensitive() {
		return true
	}
	hasSensitive := func(s *dag.Skill) bool { return s.Input.HasSensitive() || s.Output.HasSensitive() }
	waitsForIt := func(s *dag.Skill) (waits bool) {
		for _, block := range s.Blocks() {
			block.Walk(func(step *dag.Step) {
				waits = waits || step.Wait != nil && step.Wait.Event != nil && step.Wait.Event.Text == name
			})
		}
		return waits
	}
	return slices.ContainsFunc(snapshot.Current(), func(card *dag.Skill) bool {
		return slices.ContainsFunc(card.Closure(), hasSensitive) && slices.ContainsFunc(card.Closure(), waitsForIt)
	})
}
