package app

import (
	"context"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
)

// RunView is a run's report, with what the client that reads it can do about the run.
type RunView struct {
	engine.Report
	Offers  Offers     `json:"offers"`
	Columns [][]string `json:"columns" jsonschema:"The column orders of the run's tables; a table has the first that names exactly its fields"`
}

// Offers tell a user interface which actions to show. Each action is still checked when it is taken.
type Offers struct {
	Cancel bool           `json:"cancel"`
	Resume bool           `json:"resume"`
	Retry  bool           `json:"retry" jsonschema:"A retry would make some item of a batch again"`
	Files  bool           `json:"files" jsonschema:"The run's files are this caller's, so it can download them"`
	Send   map[string]any `json:"send" jsonschema:"By step, the schema of each awaited event that this caller may send"`
	Undo   []string       `json:"undo" jsonschema:"The steps whose writes an undo would reverse; empty if there is no undo to offer"`
	Answer []string       `json:"answer" jsonschema:"The digests of the questions that this caller may answer"`
	// Cancelling and Denied say why an action that the status suggests is not on offer.
	Cancelling bool `json:"cancelling" jsonschema:"The run was told to stop, and waits for calls under way or a write in doubt"`
	Denied     bool `json:"denied" jsonschema:"The run failed because a person said no"`
}

// ViewRun is ShowRun with the client's offers.
func (c *Client) ViewRun(ctx context.Context, id string) (*RunView, error) {
	own, err := c.find(ctx, id)
	if err != nil {
		return nil, err
	}
	report, err := c.ShowRun(ctx, id)
	if err != nil {
		return nil, err
	}
	if c.readsCards() {
		maySend := func(name string) bool { return c.MaySend(name) == nil }
		if err := c.service.app.system.Engine.WarnOfMissedEvents(ctx, report, c.service.snapshot().Config, maySend); err != nil {
			return nil, err
		}
	}
	may := func(answer *engine.Answer) bool {
		return c.mayResume(ctx, id, engine.Resumption{Answer: answer}, own) == nil
	}
	offers := Offers{Undo: []string{}, Answer: []string{}, Denied: endedByDenial(report)}
	isDriven := report.Status == dag.Running && report.Held
	offers.Cancelling = isDriven && report.Cancelled() || report.Stopping != ""
	offers.Cancel = !report.Status.Ended() && !offers.Cancelling && may(&engine.Answer{Action: engine.Cancel})

	reversible := c.reversibleWrites(report)
	isBeingUndone := isDriven && report.Undone || report.Stopping == engine.Undo
	if len(reversible) > 0 && !isBeingUndone && may(&engine.Answer{Action: engine.Undo}) {
		offers.Undo = reversible
	}
	stopped := report.Status != dag.Succeeded && report.Status != dag.Waiting && !isDriven
	expired := report.Error != nil && report.Error.Code == skill.ApprovalExpired
	isFinal := offers.Denied || expired
	if report.Undone {
		// Such a run can only go on with its undo.
		isFinal = len(reversible) == 0
	}
	offers.Resume = stopped && !isFinal && may(nil)
	offers.Retry = report.CanRetry() && may(&engine.Answer{Action: engine.Retry})
	offers.Files = c.Can(config.CanRun) && report.Caller == c.caller.Name && report.User == c.User()
	offers.Send, err = c.sendableEvents(ctx, report)
	if err != nil {
		return nil, err
	}

	for _, question := range slices.Concat(report.Waiting, report.Broken) {
		if question.Kind.IsForPerson() && question.Admits(c.caller.Name) && c.mayAnswer(question, own) == nil {
			offers.Answer = append(offers.Answer, question.Digest)
		}
	}
	return &RunView{Report: *report, Offers: offers, Columns: report.Columns()}, nil
}

// endedByDenial reports whether the last thing that anyone said of a failed run is the denial that it failed with.
func endedByDenial(report *engine.Report) bool {
	if report.Status != dag.Failed || report.Error == nil || report.Error.Code != skill.Forbidden || len(report.Answers) == 0 {
		return false
	}
	return report.Answers[len(report.Answers)-1].Action == engine.Deny
}

// reversibleWrites returns the steps whose writes still stand and whose cards have an undo. A card that is no longer
// served counts, since the run keeps its own copy.
func (c *Client) reversibleWrites(report *engine.Report) (steps []string) {
	snapshot := c.service.snapshot()
	for _, step := range report.Steps {
		if !step.Wrote || step.Undone || step.Skill == "" || strings.Contains(step.ID, dag.UndoLabel) {
			continue
		}
		card, err := snapshot.Resolve(step.Skill + "@" + step.Version)
		hasUndo := err != nil || card.Undo != nil
		if !hasUndo && !c.readsCards() {
			// This client does not see the steps inside a card, so the card stands for them.
			hasUndo = slices.ContainsFunc(card.Closure(), func(used *dag.Skill) bool { return used.Undo != nil })
		}
		if hasUndo {
			steps = append(steps, step.ID)
		}
	}
	return steps
}
