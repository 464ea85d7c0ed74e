package app

import (
	"context"
	"time"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/config"
)

// The statuses of a Receipt.
const (
	eventStored   = "stored"
	eventRepeated = "repeat"
	eventIgnored  = "ignored"
)

const noRunWaits = "no run is waiting for this event's key; it is kept only for runs that have already started"

// Receipt tells a sender what became of its event. It names no run, since the runs are other callers'.
type Receipt struct {
	Status    string    `json:"status" jsonschema:"stored; repeat, if the event had come before; or ignored, if a webhook's if did not hold"`
	EventID   string    `json:"event_id,omitempty" jsonschema:"The journal's name for the event or, for a repeat, for the first one"`
	Why       string    `json:"why,omitempty" jsonschema:"What a webhook's if lacked; that only its body made it a repeat; or that no run waits"`
	KeptUntil time.Time `json:"kept_until,omitzero" jsonschema:"If no run waits for the event, until when one that has already started can get it"`
}

func receiptOf(delivery *engine.Delivery) *Receipt {
	receipt := &Receipt{Status: eventStored, EventID: delivery.EventID, KeptUntil: delivery.KeptUntil}
	if !delivery.KeptUntil.IsZero() {
		receipt.Why = noRunWaits
	}
	if delivery.Repeat {
		receipt.Status = eventRepeated
	}
	return receipt
}

// MaySend fails unless the client may send the events of a name. It does not say whether there are any.
func (c *Client) MaySend(name string) error {
	switch grant := c.grant(); {
	case c.acting:
		return refusef(skill.Forbidden, "a caller cannot send events while it acts for an end user")
	case c.isOwner(), grant != nil && skill.MatchesAny(grant.Events, name):
		return nil
	}
	return refusef(skill.Forbidden, "the caller %s may not send this event: it needs its name under its events in %s",
		c.caller.Name, config.FileName)
}

// SendEvent stores an event. The runs that it wakes or starts go on in the background.
func (c *Client) SendEvent(ctx context.Context, event engine.Event) (*Receipt, error) {
	err := c.MaySend(event.Name)
	if err != nil {
		return nil, err
	}
	delivery, err := c.service.Deliver(ctx, event)
	if err != nil {
		return nil, err
	}
	return receiptOf(delivery), nil
}

// SendEvent is Deliver for an event whose data is given as a command's input.
func (a *App) SendEvent(ctx context.Context, event engine.Event, data Input, driving engine.Driving) (*Delivered, error) {
	_, snapshot, err := a.ready()
	if err != nil {
		return nil, err
	}
	declared := snapshot.Config.Event(event.Name)
	if declared == nil {
		cure := "declare it under `events` in " + config.FileName
		if names := a.EventNames(); len(names) > 0 {
			cure = diag.Suggest(event.Name, names)
		}
		return nil, refusef(skill.NotFound, "there is no event %q; %s", event.Name, cure)
	}
	event.Data, err = data.values(snapshot, declared.Data, func(name, _ string) (any, error) {
		return nil, Invalidf("an event cannot carry a file; give %s as text", name)
	})
	if err != nil {
		return nil, err
	}
	return a.Deliver(ctx, event, driving)
}

// EventNames returns the events that the configuration declares, or none if it cannot be read.
func (a *App) EventNames() (names []string) {
	_, snapshot, err := a.ready()
	if err != nil {
		return nil
	}
	for _, event := range snapshot.Config.Events {
		names = append(names, event.Name)
	}
	return names
}
