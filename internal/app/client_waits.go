package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// Waits tells of the first thing that a run waits for, and counts them all.
type Waits struct {
	Kind  dag.Question `json:"kind"`
	Event string       `json:"event,omitempty"`
	Until time.Time    `json:"until,omitzero"`
	Count int          `json:"count"`
	// Key is that of the event, as far as the run's own page shows it.
	Key string `json:"key,omitempty"`
	// By is who may approve, and Stopping is as in engine.Result.
	By       []string      `json:"by,omitempty"`
	Stopping engine.Action `json:"stopping,omitempty"`
}

// AddWaits says what each waiting run of a listing waits for. It passes over a run that cannot be read, whose own page says why.
func (c *Client) AddWaits(ctx context.Context, listing *RunListing) { listing.addWaits(ctx, c.ShowRun) }

// AddWaits is that of Client, for the owner of the process.
func (a *App) AddWaits(ctx context.Context, listing *RunListing) { listing.addWaits(ctx, a.ShowRun) }

func (listing *RunListing) addWaits(ctx context.Context, show func(context.Context, string) (*engine.Report, error)) {
	for i, run := range listing.Runs {
		if run.Status != store.Waiting {
			continue
		}
		report, err := show(ctx, run.RunID)
		if err == nil && len(report.Waiting) > 0 {
			first := report.Waiting[0]
			listing.Runs[i].Waits = &Waits{
				Kind: first.Kind, Event: first.Event, Key: first.Key, Until: first.Until, Count: len(report.Waiting),
				By: first.By, Stopping: report.Stopping,
			}
		}
	}
}

// SendAwaitedEvent sends the event that a step of a run waits for, under that step's key. It is refused once the wait is over,
// and a second one for the same wait is a repeat, so that neither can end a later wait or start a card again.
func (c *Client) SendAwaitedEvent(ctx context.Context, id, step string, data map[string]any) (*Receipt, error) {
	_, err := c.find(ctx, id)
	if err != nil {
		return nil, err
	}
	report, err := c.wholeReport(ctx, id)
	if err != nil {
		return nil, err
	}
	waits := awaitedEvents(report)
	at := slices.IndexFunc(waits, func(wait engine.Prompt) bool { return wait.Step == step })
	if at < 0 {
		return nil, &engine.AnswerError{Message: "that step does not wait for an event now, so nothing was sent; look at the run again"}
	}
	wait := waits[at]
	err = c.maySendTo(wait)
	if err != nil {
		return nil, err
	}
	// After a resume or a retry, a step can wait a second time.
	var began float64
	for _, shown := range report.Steps {
		if shown.ID == step {
			began = shown.StartedMS
		}
	}
	eventID := value.Digest(id, step, began, wait.Until.Format(time.RFC3339Nano))
	return c.SendEvent(ctx, engine.Event{Name: wait.Event, Key: wait.Key, ID: eventID, Data: data})
}

// sendableEvents returns, by step, the schema of the data of each event that SendAwaitedEvent would take.
func (c *Client) sendableEvents(ctx context.Context, shown *engine.Report) (map[string]any, error) {
	schemas := map[string]any{}
	if !slices.ContainsFunc(awaitedEvents(shown), func(wait engine.Prompt) bool { return c.maySendTo(wait) == nil }) {
		return schemas, nil
	}
	report := shown
	if !c.readsCards() {
		var err error
		report, err = c.wholeReport(ctx, shown.RunID)
		if err != nil {
			return nil, err
		}
	}
	cfg := c.service.snapshot().Config
	for _, wait := range awaitedEvents(report) {
		if declared := cfg.Event(wait.Event); declared != nil && c.maySendTo(wait) == nil {
			schemas[wait.Step] = declared.Data.Document()
		}
	}
	return schemas, nil
}

// wholeReport has the keys of the waits inside cards, which the client may not be shown.
func (c *Client) wholeReport(ctx context.Context, id string) (*engine.Report, error) {
	ctx, done := c.withAccount(ctx)
	defer done()
	return c.service.app.ShowRun(ctx, id)
}

func awaitedEvents(report *engine.Report) []engine.Prompt {
	return slices.DeleteFunc(slices.Clone(report.Waiting), func(wait engine.Prompt) bool {
		return wait.Event == "" || report.Status.Ended() || report.Cancelled()
	})
}

func (c *Client) maySendTo(wait engine.Prompt) error {
	err := c.MaySend(wait.Event)
	if err == nil && strings.Contains(wait.Key, config.Mask) {
		return refusef(skill.InvalidInput, "the key of this wait is masked in the journal; send the event by its name, with the key")
	}
	return err
}
