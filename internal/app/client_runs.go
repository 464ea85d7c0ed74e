package app

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// row returns what a list would show of the run with exactly that id.
func (s *Service) row(ctx context.Context, id string) (*store.Stored, error) {
	return s.app.system.Engine.Store.ReadWithoutRecords(ctx, id)
}

func (c *Client) seesAllRuns() bool { return c.Can(config.CanApprove) || c.Can(config.CanAdmin) }

// seesOwnRuns is false for a caller that can only chat, since the runs of its turns hold raw results.
func (c *Client) seesOwnRuns() bool { return c.Can(config.CanRun) || c.seesAllRuns() }

// endUser returns the end user to whose runs the client is confined, or nil if it may have started runs for any user.
func (c *Client) endUser() *string {
	if user := c.User(); user != "" && !c.Can(config.CanActAs) {
		return &user
	}
	return nil
}

// find checks that the client may see a run, and reports whether the run is its own. A run that it may not see is reported as
// not existing.
func (c *Client) find(ctx context.Context, id string) (own bool, err error) {
	run, err := c.service.row(ctx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return false, err
	}
	user := c.endUser()
	own = err == nil && run.Caller == c.caller.Name && (user == nil || *user == run.User)
	if err != nil || !c.seesOwnRuns() || !own && !c.seesAllRuns() {
		return false, Refusal(skill.NotFound, wording.NoSuchRun)
	}
	return own, nil
}

// Runs lists the runs that match the filter and that the client may see.
func (c *Client) Runs(ctx context.Context, filter store.Filter) (*RunListing, error) {
	return c.listVisible(ctx, filter, c.service.app.Runs)
}

// RunsWithProblems is Runs for those that failed, or that lately got past an error.
func (c *Client) RunsWithProblems(ctx context.Context, filter store.Filter) (*RunListing, error) {
	return c.listVisible(ctx, filter, c.runReader().listProblems)
}

type lister func(context.Context, store.Filter) (*RunListing, error)

func (c *Client) listVisible(ctx context.Context, filter store.Filter, list lister) (*RunListing, error) {
	if !c.seesOwnRuns() {
		return &RunListing{Runs: []RunSummary{}}, nil
	}
	if !c.seesAllRuns() {
		user := c.endUser()
		if filter.Caller != "" && filter.Caller != c.caller.Name || user != nil && filter.User != nil && *user != *filter.User {
			return &RunListing{Runs: []RunSummary{}}, nil
		}
		filter.Caller = c.caller.Name
		if user != nil {
			filter.User = user
		}
	}
	// Otherwise the list would tell which skills a card calls, and which keys it waits for.
	filter.OuterOnly = !c.readsCards()
	return list(ctx, filter)
}

// ShowRun reads a run's report from the journal. Only an admin gets the exchanges with models, since they contain the cards'
// prompts.
func (c *Client) ShowRun(ctx context.Context, id string) (*engine.Report, error) {
	own, err := c.find(ctx, id)
	if err != nil {
		return nil, err
	}
	ctx, done := c.withAccount(ctx)
	defer done()
	report, err := c.service.app.ShowRun(ctx, id)
	if err != nil {
		return nil, err
	}
	c.hideInsides(report, own)
	if !c.Can(config.CanAdmin) {
		report.Exchanges = nil
		if report.Planning != nil {
			report.Planning.Exchanges = nil
		}
	}
	return report, nil
}

// Follow is engine.Follow for a run that the client may see, for as long as it may.
func (c *Client) Follow(ctx context.Context, id string, after int, tell func([]engine.Progress) error) error {
	if _, err := c.find(ctx, id); err != nil {
		return err
	}
	ctx, done := c.withAccount(ctx)
	defer done()
	changed := c.service.Changed()
	return c.service.app.system.Engine.Follow(ctx, id, after, func(news []engine.Progress) error {
		if err := c.Recheck(ctx); err != nil {
			return err
		}
		if latest := c.service.Changed(); latest != changed {
			if _, err := c.find(ctx, id); err != nil {
				return err
			}
			changed = latest
		}
		return tell(c.visibleProgress(news))
	})
}

// RunAction is what a client does with an existing run. If it has no Answer, the run is resumed.
type RunAction struct {
	Answer *engine.Answer
	// Latest resumes with the current cards, in place of those that the run started with.
	Latest bool
	// State is as in engine.Resumption.
	State string
	// Detach is as in RunRequest.
	Detach bool
}

// ActOnRun answers, cancels, undoes, retries or resumes a run, and drives it until it ends or waits again.
func (c *Client) ActOnRun(ctx context.Context, id string, action RunAction) (*setup.Result, error) {
	own, err := c.find(ctx, id)
	if err != nil {
		return nil, err
	}
	how := engine.Resumption{Latest: action.Latest, State: action.State, Allow: func(p engine.Prompt) error { return c.mayAnswer(p, own) }}
	if action.Answer != nil {
		answer := *action.Answer
		answer.By, answer.User = c.caller.Name, c.User()
		how.Answer = &answer
	}
	if err := c.mayResume(ctx, id, how, own); err != nil {
		return nil, err
	}
	resume := func(ctx context.Context, driving engine.Driving) (*setup.Result, error) {
		how.Driving = driving
		run, err := c.service.app.ResumeRun(ctx, id, how)
		if err == nil {
			c.hideInsides(&run.Result, own)
		}
		return run, c.hideInsidesOfRefusal(ctx, id, err)
	}
	var run *setup.Result
	if how.Answer != nil && how.Answer.Action == engine.Cancel {
		// A cancel must work even when the server is at its limit of runs, so it is not counted against that limit.
		cancelling, done := c.withAccount(context.WithoutCancel(ctx))
		run, err = resume(cancelling, engine.Driving{})
		done()
	} else {
		run, err = c.drive(ctx, action.Detach, resume)
	}
	if err != nil {
		return nil, err
	}
	if run.Status == dag.Running && !action.Detach {
		c.await(ctx, run, own)
	}
	if !own {
		run.Output = run.ShownOutput
	}
	return run, nil
}

// await waits for a run that another goroutine or process is driving, and copies its outcome into run. If ctx ends first, run
// is left as it was.
func (c *Client) await(ctx context.Context, run *setup.Result, own bool) {
	ctx, done := c.withAccount(ctx)
	defer done()
	e := c.service.app.system.Engine
	if e.Follow(ctx, run.RunID, math.MaxInt, func([]engine.Progress) error { return c.service.ctx.Err() }) != nil {
		return
	}
	if outcome, err := e.Outcome(ctx, run.RunID); err == nil && outcome.Status != dag.Running {
		c.hideInsides(outcome, own)
		run.Result = *outcome
	}
}

// mayResume makes the permission checks that hold for every question. mayAnswer makes the rest, once the question is known.
func (c *Client) mayResume(ctx context.Context, id string, how engine.Resumption, own bool) error {
	switch answer := how.Answer; {
	case how.Latest:
		return c.Needs(config.CanAdmin)
	case answer != nil && !answer.Action.IsAboutRun(), c.Can(config.CanAdmin):
		return nil
	case !own:
		return c.Needs(config.CanAdmin)
	case answer != nil && answer.Action == engine.Undo:
		return c.mayUndo(ctx, id)
	}
	return c.Needs(config.CanRun)
}

// mayUndo keeps a caller from reversing a write that it could no longer make.
func (c *Client) mayUndo(ctx context.Context, id string) error {
	ctx, done := c.withAccount(ctx)
	defer done()
	report, err := c.service.app.ShowRun(ctx, id)
	if err != nil {
		return err
	}
	var chosen []string
	for _, step := range report.Steps {
		if !step.Wrote || step.Skill == "" || slices.ContainsFunc(chosen, func(above string) bool { return strings.HasPrefix(step.ID, above) }) {
			continue
		}
		if !permits(c.service.snapshot(), c.caller.Name, step.Skill) {
			return refusef(skill.Forbidden, "the caller %s may no longer use %s, so it cannot undo it; ask an admin", c.caller.Name, step.Skill)
		}
		if slices.ContainsFunc(report.Steps, func(s skill.StepResult) bool { return strings.HasPrefix(s.ID, step.ID+"/") }) {
			chosen = append(chosen, step.ID+"/")
		}
	}
	return c.Needs(config.CanRun)
}

// MayAnswer says why the client may not answer a question of its own run, or returns nil.
func (c *Client) MayAnswer(p engine.Prompt) error { return c.mayAnswer(p, true) }

func (c *Client) mayAnswer(p engine.Prompt, own bool) error {
	switch {
	case c.isOwner() && !c.acting:
		return nil
	case p.Kind != dag.Approval && c.Can(config.CanAdmin):
		return nil
	case (p.Kind == dag.Confirmation || p.Kind == dag.Choice) && own:
		return c.Needs(config.CanRun)
	case own && p.Kind == dag.Outcome:
		return Refusal(skill.Forbidden, wording.OwnDoubt)
	case own:
		return Refusal(skill.Forbidden, wording.OwnApproval)
	}
	return c.Needs(config.CanApprove)
}
