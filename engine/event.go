package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/yamlx"
)

// unclaimedRetry is how long a sender is told to stay away while too many events are unclaimed.
const unclaimedRetry = time.Minute

// Event is news from outside, such as a carrier's word that a parcel has come. Its JSON is part of the journal's format.
type Event struct {
	// Name is that of an entry of the configuration's events.
	Name string `json:"name"`
	// Key says what the event is about. It ends the waits that have the same name and key.
	Key string `json:"key"`
	// ID is the sender's name for the event, if it has one. A second event with the same Name and ID changes nothing.
	ID string `json:"id"`
	// Data holds values as encoding/json reads them with UseNumber.
	Data map[string]any `json:"data"`
	// OtherIDs tell a repeat just as ID does. The hash of a webhook's body is one.
	OtherIDs []string `json:"-"`
}

// Delivery says that an event is on disk.
type Delivery struct {
	// EventID is the journal's name for the event or, for a Repeat, for the earlier one.
	EventID string `json:"event_id"`
	Repeat  bool   `json:"repeat"`
	// KeptUntil is set if no run waits for the event and it starts none. A run that has already started gets it if it
	// begins to wait before then.
	KeptUntil time.Time `json:"kept_until,omitzero"`
	// RepeatedID is what made it a Repeat: the event's ID if that had come before, or else the first of its OtherIDs that had.
	RepeatedID string `json:"-"`
	// Due is what the event has made due. Any server takes it up, or else pass each to Engine.TakeUpDue.
	Due []store.Due `json:"-"`
}

// Deliver checks an event and puts it on disk. It runs nothing. A refusal is a *skill.Error: not_found for a name that is not
// declared, invalid_input for a bad key, id or data, and rate_limited while too many events of that name are unclaimed.
func (e *Engine) Deliver(ctx context.Context, snapshot *catalog.Snapshot, event Event) (*Delivery, error) {
	if e.Store == nil {
		return nil, errNoJournal
	}
	cfg := snapshot.Config
	declared := cfg.Event(event.Name)
	if declared == nil {
		return nil, skill.Errorf(skill.NotFound, "there is no event %q; declare it under `events` in %s",
			value.Shorten(event.Name, 80), config.FileName)
	}
	content, err := event.content(cfg, declared)
	if err != nil {
		return nil, err
	}
	senderIDs := slices.DeleteFunc(append([]string{event.ID}, event.OtherIDs...), func(id string) bool { return id == "" })
	added, err := e.Store.AddEvent(ctx, store.Arrival{
		Topic: store.Topic{Name: event.Name, Key: event.Key}, Environment: cfg.Environment, Content: content, SenderIDs: senderIDs,
		Starts: declared.Start != nil, Lifetime: cfg.Limits.EventLifetime(), MaxUnclaimed: cfg.Limits.UnclaimedEvents,
	})
	if errors.Is(err, store.ErrTooManyEvents) {
		refusal := skill.Errorf(
			skill.RateLimited,
			"%d events named %s are already stored with no run waiting for them; send this one again later, or %s",
			cfg.Limits.UnclaimedEvents,
			event.Name,
			skill.RaiseHint("max_unclaimed_events"),
		)
		refusal.RetryAfter = unclaimedRetry
		return nil, refusal
	}
	if err != nil {
		return nil, err
	}
	delivery := &Delivery{EventID: added.ID, Repeat: added.Repeat, RepeatedID: added.RepeatedID}
	for _, run := range added.Waiting {
		delivery.Due = append(delivery.Due, store.Due{Run: run})
	}
	if declared.Start != nil && !added.Repeat {
		delivery.Due = append(delivery.Due, store.Due{Event: added.ID})
	}
	if len(delivery.Due) == 0 && !added.Repeat {
		delivery.KeptUntil = time.Now().Add(cfg.Limits.EventLifetime()).Truncate(time.Second).In(cfg.Location)
	}
	return delivery, nil
}

// content checks the event, and returns it as the journal keeps it: fitted to its schema, and with no secret in it.
func (event Event) content(cfg *config.Config, declared *config.Event) ([]byte, error) {
	switch {
	case len(event.Key) > maxName || len(event.ID) > maxName:
		return nil, skill.Errorf(skill.InvalidInput, "an event's key and id have %d bytes at most", maxName)
	case event.Key == "" && declared.Start == nil:
		return nil, skill.Errorf(
			skill.InvalidInput,
			"the event %s needs a key, such as an order number, to find the runs that wait for it",
			event.Name,
		)
	case event.Data == nil:
		event.Data = map[string]any{}
	}
	var data any = event.Data
	size, err := value.Measure(data, cfg.Limits.ValueDepth)
	if errors.Is(err, value.ErrForeign) {
		data, err = value.From(data)
		if err == nil {
			size, err = value.Measure(data, cfg.Limits.ValueDepth)
		}
	}
	if err != nil {
		return nil, skill.Errorf(skill.InvalidInput, "the data of the event %s cannot be used: %v", event.Name, err)
	}
	if size > cfg.Limits.EventBytes {
		return nil, skill.Errorf(skill.InvalidInput, "the data of the event %s is over the limit of %d bytes; send less, or %s",
			event.Name, cfg.Limits.EventBytes, skill.RaiseHint("max_event_bytes"))
	}
	prepared, problems := declared.Data.Prepare(data.(map[string]any), true)
	if problems != nil {
		return nil, skill.Errorf(skill.InvalidInput, "the data does not fit the event %s: %s",
			event.Name, cfg.Masker.Text(problems.Error()))
	}
	event.Data, _ = cfg.Masker.Value(prepared).(map[string]any)
	event.Key, event.ID = cfg.Masker.Text(event.Key), cfg.Masker.Text(event.ID)
	return value.Marshal(event)
}

// StartGraph checks the call that an event starts. Without a `with`, the event's data are the arguments.
func StartGraph(snapshot *catalog.Snapshot, event *config.Event) (*dag.Graph, diag.List) {
	if event.Start == nil {
		return nil, nil
	}
	text, data := map[string]any{"type": "string"}, any(map[string]any{"type": "object"})
	if event.Data != nil {
		data = event.Data.Node().Value()
	}
	input := map[string]any{dag.EventInput: map[string]any{
		"required":   []any{"name", "key", "id", "data"},
		"properties": map[string]any{"name": text, "key": text, "id": text, "data": data},
	}}
	return configuredCall(snapshot, "event "+event.Name, input, withDefault(event.Start, "${{ event.data }}"))
}

// withDefault gives a {skill, with} block arguments if it has none.
func withDefault(call *skill.Node, with string) *skill.Node {
	if call.Get("with") != nil {
		return call
	}
	step := *call
	step.Fields = slices.Concat(step.Fields, yamlx.FromValue(map[string]any{"with": with}, call.Pos).Fields)
	return &step
}

// startFor starts the run of an event. The run's idempotency key is the event's id, so a process that dies before it has noted
// the start leaves nothing to be done twice.
func (e *Engine) startFor(ctx context.Context, id string, snapshot *catalog.Snapshot, driving Driving) (*Result, error) {
	stored, err := e.Store.ClaimStart(ctx, id)
	if stored == nil {
		return nil, err
	}
	var event Event
	err = value.DecodeInto(stored.Content, &event)
	if err != nil {
		return nil, damaged(id, err)
	}
	declared := snapshot.Config.Event(event.Name)
	if declared == nil || declared.Start == nil {
		// The configuration no longer has the event start anything.
		return nil, e.Store.EventStarted(ctx, id)
	}
	graph, found := e.Fit(ctx, snapshot, func(cards *catalog.Snapshot) (*dag.Graph, diag.List) { return StartGraph(cards, declared) })
	if graph == nil {
		return nil, found
	}
	job := Job{Snapshot: snapshot, Graph: graph, IdempotencyKey: "event " + id, Served: true, Driving: driving}
	job.startingEventAt = stored.Received
	fields := map[string]any{"name": event.Name, "key": event.Key, "id": cmp.Or(event.ID, id), "data": event.Data}
	job.Input = map[string]any{dag.EventInput: fields}
	started := false
	job.Started = func(runID string) {
		// If this fails the event is due again, and its key then finds the run.
		started, _ = true, e.Store.EventStarted(context.WithoutCancel(ctx), id)
		if driving.Started != nil {
			driving.Started(runID)
		}
	}
	result, err := e.Run(ctx, job)
	if !started && (err == nil || errors.Is(err, store.ErrKeyReused)) {
		return nil, e.Store.EventStarted(ctx, id)
	}
	return result, err
}
