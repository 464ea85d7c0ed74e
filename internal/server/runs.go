package server

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/internal/app"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// waiting is part of every body that drives a run.
type waiting struct {
	Wait *bool `json:"wait,omitempty" jsonschema:"false answers 202 as soon as the run is under way"`
}

func (w waiting) detach() bool { return w.Wait != nil && !*w.Wait }

// acting is part of every body that acts on a run.
type acting struct {
	State string `json:"state,omitempty" jsonschema:"The state of the run as it was shown; the action is refused if it has changed"`
	waiting
}

func (a acting) act(answer *engine.Answer) app.RunAction {
	return app.RunAction{Answer: answer, State: a.State, Detach: a.detach()}
}

type runBody struct {
	Request  string          `json:"request,omitempty" jsonschema:"What is wanted, in words; give this or plan"`
	Plan     json.RawMessage `json:"plan,omitempty" jsonschema:"A plan, as an object or as YAML text"`
	Input    json.RawMessage `json:"input,omitempty" jsonschema:"The plan's arguments, as an object"`
	Session  string          `json:"session,omitempty" jsonschema:"The conversation that the run belongs to"`
	As       *app.EndUser    `json:"as,omitempty" jsonschema:"The end user that the caller acts for; needs act_as"`
	Yes      bool            `json:"yes,omitempty" jsonschema:"Run a request's first plan without confirming its writes"`
	NoAnswer bool            `json:"no_answer,omitempty" jsonschema:"End a request with its first round that succeeds, and have no model word an answer"`
	DryRun   bool            `json:"dry_run,omitempty" jsonschema:"Check everything, and run nothing"`
	Preview  bool            `json:"preview,omitempty" jsonschema:"Run the reads and the checks, and list the writes in place of making them"`
	waiting
}

func startRun(x *exchange) (any, error) {
	body, err := decode[runBody](x)
	if err != nil {
		return nil, err
	}
	if (body.Request == "") == (body.Plan == nil) {
		return nil, app.Invalidf(`give exactly one of "request" and "plan"`)
	}
	x.client, err = x.client.As(body.As)
	if err != nil {
		return nil, err
	}
	wanted := app.RunRequest{
		Request: body.Request, Plan: app.PlanFile(body.Plan), Input: app.InputOf(body.Input),
		RunOptions: setup.RunOptions{Session: body.Session, Yes: body.Yes, NoAnswer: body.NoAnswer, DryRun: body.DryRun, Preview: body.Preview},
		Detach:     body.detach(),
	}
	return x.start(wanted)
}

func (x *exchange) start(wanted app.RunRequest) (_ any, err error) {
	wanted.IdempotencyKey, err = x.header(keyName)
	if err != nil {
		return nil, err
	}
	session, err := x.header(sessionName)
	if err != nil {
		return nil, err
	}
	wanted.Session = cmp.Or(wanted.Session, session)
	return x.answerRun(x.client.Start(x.r.Context(), wanted))
}

// answerRun sends a run with 200 however it went, or with 202 while it is still running.
func (x *exchange) answerRun(run *setup.Result, err error) (any, error) {
	if err == nil && run.Status == dag.Running {
		x.status = http.StatusAccepted
		x.w.Header().Set("Location", "/v1/runs/"+run.RunID)
	}
	return run, err
}

func runStatuses() []string {
	return []string{store.Running, store.Waiting, store.Succeeded, store.Failed, store.Cancelled}
}

func listRuns(x *exchange) (any, error) {
	size, err := x.pageSize(runsPage)
	if err != nil {
		return nil, err
	}
	get := x.query.Get
	filter := store.Filter{
		Status:  get("status"),
		Caller:  get("caller"),
		Session: get("session"),
		Title:   get("title"),
		Match:   get("match"),
		Before:  get("cursor"),
		Limit:   size,
	}
	if filter.Status != "" && !slices.Contains(runStatuses(), filter.Status) {
		return nil, app.Invalidf("no run has the status %q; %s", filter.Status, diag.Suggest(filter.Status, runStatuses()))
	}
	filter.Asking = get("asking") == "true"
	if x.query.Has("user") {
		filter.User = new(get("user"))
	}
	filter.Skill = get("skill")
	filter.Since, err = x.moment("since")
	if err == nil {
		filter.Until, err = x.moment("until")
	}
	if err != nil {
		return nil, err
	}
	list := x.client.Runs
	if get("problems") == "true" {
		list = x.client.RunsWithProblems
	}
	listing, err := list(x.r.Context(), filter)
	if err == nil && get("details") == "true" {
		x.client.AddDetails(x.r.Context(), listing)
	}
	if err == nil && get("waits") == "true" {
		x.client.AddWaits(x.r.Context(), listing)
	}
	return listing, err
}

func showRun(x *exchange) (any, error) { return x.client.ViewRun(x.r.Context(), x.r.PathValue("id")) }

func (x *exchange) act(act app.RunAction) (any, error) {
	return x.answerRun(x.client.ActOnRun(x.r.Context(), x.r.PathValue("id"), act))
}

// addressed is part of every answer to a run's question.
type addressed struct {
	Step   string `json:"step,omitempty" jsonschema:"The path of the waiting call; needed when several wait"`
	All    bool   `json:"all,omitempty" jsonschema:"Answer every waiting item of one for_each"`
	Digest string `json:"digest,omitempty" jsonschema:"The digest of the question that was shown or, with all, its loop_digest; needed once the step or run has had another question"`
	acting
}

func (a addressed) act(answer engine.Answer) app.RunAction {
	answer.Step, answer.All, answer.Digest = a.Step, a.All, a.Digest
	return a.acting.act(&answer)
}

type decisionBody struct {
	Reason string `json:"reason,omitempty" jsonschema:"Kept in the journal"`
	addressed
}

func decide(action engine.Action) func(*exchange) (any, error) {
	return func(x *exchange) (any, error) {
		body, err := decode[decisionBody](x)
		if err != nil {
			return nil, err
		}
		return x.act(body.act(engine.Answer{Action: action, Reason: body.Reason}))
	}
}

type resolveBody struct {
	Happened *bool `json:"happened,omitempty" jsonschema:"Whether the write in doubt happened; give this or choose"`
	Output   any   `json:"output,omitempty" jsonschema:"What a write that happened returned"`
	Choose   *int  `json:"choose,omitempty" jsonschema:"Which of the choices is meant, from 1"`
	addressed
}

func resolve(x *exchange) (any, error) {
	body, err := decode[resolveBody](x)
	switch {
	case err != nil:
		return nil, err
	case (body.Happened == nil) == (body.Choose == nil):
		return nil, app.Invalidf(`give exactly one of "happened" (true or false) and "choose" (a number)`)
	case body.Happened != nil && *body.Happened:
		return x.act(body.act(engine.Answer{Action: engine.Happened, Output: body.Output}))
	case body.Output != nil:
		return nil, app.Invalidf(`"output" goes only with "happened": true`)
	case body.Choose != nil:
		return x.act(body.act(engine.Answer{Action: engine.Choose, Choice: *body.Choose}))
	}
	return x.act(body.act(engine.Answer{Action: engine.NotHappened}))
}

func command(action engine.Action) func(*exchange) (any, error) {
	return func(x *exchange) (any, error) {
		body, err := decode[acting](x)
		if err != nil {
			return nil, err
		}
		return x.act(body.act(&engine.Answer{Action: action}))
	}
}

type resumeBody struct {
	Latest bool `json:"latest,omitempty" jsonschema:"Take today's cards; needs admin"`
	acting
}

func resume(x *exchange) (any, error) {
	body, err := decode[resumeBody](x)
	if err != nil {
		return nil, err
	}
	return x.act(app.RunAction{Latest: body.Latest, State: body.State, Detach: body.detach()})
}
