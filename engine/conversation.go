package engine

import (
	"context"
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// This file has what a conversation needs of the engine. Each plan of a conversation is an ordinary run.

// namedResults returns what became of each step that is written at the top of the plan for which a node stands.
func (r *run) namedResults(plan *dag.Node) []skill.NamedResult {
	if plan.Inner == nil {
		return nil
	}
	var results []skill.NamedResult
	for i := range plan.Inner.Nodes {
		n := &plan.Inner.Nodes[i]
		result := skill.NamedResult{Name: n.Step.ID, Path: n.Path(), Status: string(n.Status)}
		if n.Status == dag.Succeeded && (n.Skill() == nil || !r.state(n).isShown()) {
			result.Value = r.mask(withoutSensitiveFields(n, r.visible(n)))
		}
		results = append(results, result)
	}
	return results
}

// withoutSensitiveFields masks the x-sensitive fields in the output of a call, or in those of a loop's calls.
func withoutSensitiveFields(n *dag.Node, output any) any {
	callee := n.Step.Callee
	if callee == nil || !callee.Output.HasSensitive() {
		return output
	}
	mask := func(v any) any {
		masked, _ := callee.Output.Mask(v)
		return masked
	}
	items, _ := output.([]any)
	if !n.IsLoop() {
		return mask(output)
	}
	items = slices.Clone(items)
	each(items, mask)
	return items
}

// observed returns nil unless the run is a plan of a conversation, and has ended.
func (r *run) observed() *skill.Observed {
	if r.Planning == nil || r.Planning.Conversation == "" || !r.finished {
		return nil
	}
	root := r.machine.Root()
	return &skill.Observed{
		Named:     r.namedResults(root),
		Sensitive: slices.DeleteFunc(r.hidden.all(), func(text string) bool { return r.secrets().Finds(text) }),
		Denied:    root.Status == dag.Failed && wasDenied(root),
	}
}

// PrepareCall does all that comes before a job's one call reaches its handler, and runs nothing: it chooses the card's
// version, admits the caller, prepares the input and applies the checks on it. run.now is the time that is given.
// vet is asked about the version first, and must refuse one with dependencies.
func (e *Engine) PrepareCall(ctx context.Context, job Job, now time.Time, vet func(*dag.Skill) error) (*skill.Call, error) {
	ctx, done := beginRequest(ctx)
	defer done()
	job = job.withCaller()
	r, err := e.seededRun(ctx, job, "", now, job.rolloutSeed(""))
	if err != nil {
		return nil, err
	}
	r.endSetup()
	callee := r.Graph.Root.Callee
	err = vet(callee)
	if err != nil {
		return nil, err
	}
	switches, err := e.Switches(ctx)
	if err != nil {
		return nil, err
	}
	if why := switches.Refuse(callee); why != "" {
		return nil, skill.Errorf(skill.Unavailable, "%s cannot be used: %s", callee.ID, why)
	}
	if e.Store != nil {
		err = r.loadSession()
		if err != nil {
			return nil, err
		}
	}
	env := preparedEnv{Values: expr.Values{
		"input": r.input, "caller": map[string]any{"id": r.Caller.ID, "key": r.Caller.Key(), "claims": r.Caller.Claims},
	}, run: r}
	for _, check := range slices.Concat(callee.ChecksAt(dag.Input), callee.ChecksAt(dag.Ready)) {
		err = r.refusalBy(check, env)
		if err != nil {
			return nil, err
		}
	}
	return &skill.Call{Card: callee.Card, Input: r.input, Env: env}, nil
}

// refusalBy returns the error of a check that fails a call, or nil.
func (r *run) refusalBy(check *skill.Check, env expr.Env) error {
	holds, err := check.If.Test(env)
	if holds && r.rules.checkHeld != nil {
		r.rules.checkHeld(check)
	}
	if err != nil || !holds || check.Verdict != skill.Fail {
		return err
	}
	message, err := check.Message.Text(env)
	if err != nil {
		return err
	}
	return skill.Errorf(skill.Forbidden, "%s", message)
}

// preparedEnv evaluates a card's templates outside any run.
type preparedEnv struct {
	expr.Values
	run *run
}

func (e preparedEnv) Lookup(root, name string) (any, bool) {
	if _, own := e.Values[root]; own {
		return e.Values.Lookup(root, name)
	}
	return e.run.global(root, name)
}

func (e preparedEnv) Settings() *expr.Settings {
	settings := e.run.settings
	settings.Meter = nil
	return &settings
}
