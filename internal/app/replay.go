package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/engine/llm"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/planner"
)

// ReplayRun plays a run's journalled responses through today's cards. It calls no skill.
func (a *App) ReplayRun(ctx context.Context, id string) (*engine.Rehearsal, error) {
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	return system.Engine.Rehearse(ctx, id, snapshot)
}

// Replanning is what a model answered when it was asked a run's prompt again.
type Replanning struct {
	RunID string `json:"run_id"`
	// Outcomes are the commonest first.
	Outcomes []Tally   `json:"outcomes"`
	Usage    llm.Usage `json:"usage"`
}

// Tally counts the answers that came to the same thing.
type Tally struct {
	// Outcome is a plan's calls with their arguments, or why there is no plan.
	Outcome string `json:"outcome"`
	Count   int    `json:"count"`
	// Original says that the run's own answer came to this.
	Original bool `json:"original"`
}

// ReplanRun asks the model a run's first prompt again, several times, and counts the outcomes. It runs nothing.
func (a *App) ReplanRun(ctx context.Context, id string, times int) (*Replanning, error) {
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	report, err := system.Engine.Show(ctx, id)
	if err != nil {
		return nil, err
	}
	if report.Planning == nil || len(report.Planning.Exchanges) == 0 {
		return nil, Invalidf("no model planned run %s, so there is no prompt to ask again; leave --plan out to replay its steps", report.RunID)
	}
	if first := report.Planning.Exchanges[0]; first.Request.System == "" {
		return nil, Invalidf(
			"run %s is a part of a conversation, whose prompts are not kept with it; leave --plan out to replay its steps",
			report.RunID,
		)
	}
	model, err := system.Handlers.Model(snapshot.Config, "")
	if err != nil {
		return nil, Invalidf("%v", err)
	}
	first, reader := report.Planning.Exchanges[0], &oneAnswer{}
	judge := &planner.Planner{Models: reader}
	outcomeOf := func(answer string) string {
		reader.text, reader.given = answer, false
		return summarizeOutcome(judge.Plan(ctx, snapshot, planner.Request{Text: report.Planning.Request, Caller: report.Caller}))
	}
	replanning, original := &Replanning{RunID: report.RunID}, outcomeOf(first.Answer)
	for range times {
		reply, err := model.Generate(ctx, first.Request)
		replanning.Usage.Add(reply.Usage)
		if failure, ok := errors.AsType[*llm.Error](
			err,
		); ok &&
			(failure.Kind == llm.CutOff || failure.Kind == llm.Empty || failure.Kind == llm.Refused) {
			replanning.count("no whole answer: "+failure.Message, original)
		} else if err != nil {
			return nil, err
		} else {
			replanning.count(outcomeOf(reply.Text), original)
		}
	}
	slices.SortStableFunc(replanning.Outcomes, func(a, b Tally) int { return cmp.Compare(b.Count, a.Count) })
	return replanning, nil
}

func (r *Replanning) count(outcome, original string) {
	at := slices.IndexFunc(r.Outcomes, func(t Tally) bool { return t.Outcome == outcome })
	if at < 0 {
		at, r.Outcomes = len(r.Outcomes), append(r.Outcomes, Tally{Outcome: outcome, Original: outcome == original})
	}
	r.Outcomes[at].Count++
}

func summarizeOutcome(outcome *planner.Outcome, err error) string {
	switch {
	case err != nil:
		return "an answer that needs another turn"
	case outcome.Status == planner.Question:
		return "a question"
	case outcome.Status == planner.NoSkill:
		return "no skill fits"
	}
	var calls []string
	outcome.Graph.Root.Group.Walk(func(step *dag.Step) {
		if step.Callee != nil && step.With == nil {
			calls = append(calls, step.Callee.ID)
		} else if step.Callee != nil {
			calls = append(calls, step.Callee.ID+" "+step.With.Canonical(nil))
		}
	})
	return strings.Join(calls, "; ")
}

// oneAnswer is a model that gives its text once, so that a planner reads an answer that is already in hand.
type oneAnswer struct {
	text  string
	given bool
}

func (m *oneAnswer) Generate(context.Context, llm.Request) (llm.Reply, error) {
	if m.given {
		return llm.Reply{}, errors.New("there is no second answer")
	}
	m.given = true
	return llm.Reply{Text: m.text}, nil
}

func (m *oneAnswer) Model(*config.Config, string) (llm.Model, error) { return m, nil }

func (m *oneAnswer) Embedder(*config.Config) (llm.Embedder, string, error) {
	return nil, "", config.ErrNoModel
}
