package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/planner"
)

// A request is a conversation of one turn, which no list shows. Its questions are its runs' own, so whoever answers or
// resumes a run goes on with the request too.

// requestSettings are those of a request's Options that a later process needs.
type requestSettings struct {
	Caller      skill.Caller `json:"caller"`
	Session     string       `json:"session,omitempty"`
	TraceID     string       `json:"trace_id,omitempty"`
	HideInsides bool         `json:"hide_insides,omitempty"`
	Sequential  bool         `json:"sequential,omitempty"`
	Served      bool         `json:"served,omitempty"`
	NoAnswer    bool         `json:"no_answer,omitempty"`
	Preview     bool         `json:"preview,omitempty"`
}

// Exec runs the first plan that a model has made for a request, and goes on until the model answers or a run waits.
// The result is that of the last run, with the steps, warnings and usage of all. An error means that nothing ran.
func (l *Loop) Exec(ctx context.Context, request string, first *planner.Outcome, options Options) (*engine.Result, error) {
	ctx, job := whileDriving(ctx), &options.Job
	if job.TraceID == "" && job.Session == "" && skill.TraceParent(ctx) == "" {
		job.TraceID = engine.NewTraceID()
	}
	d := &driver{Loop: l, conversation: &conversation{transcript: *first.Transcript}, Options: options}
	d.name = store.Unlisted + store.NewID(time.Now())
	session := sessionOf(job.Caller, d.name)
	if l.Engine.Store != nil {
		var err error
		d.held, _, err = l.hold(ctx, session)
		if err != nil {
			return nil, err
		}
		defer l.release(ctx, d.held, nil)
	}
	d.add(record{Used: first.Usage, Opened: &turnStart{Time: time.Now(), Message: first.Graph.Plan.Request, Request: &requestSettings{
		Caller: job.Caller, Session: job.Session, TraceID: job.TraceID,
		HideInsides: job.HideInsides, Sequential: job.Sequential, Served: job.Served, NoAnswer: options.NoAnswer, Preview: job.Preview,
	}}})
	result, isNew, err := d.start(ctx, first, request, job.IdempotencyKey)
	if err != nil {
		return nil, err
	}
	if !isNew {
		return l.goOn(ctx, result, job.Driving)
	}
	return d.finishRequest(ctx)
}

// GoOn goes on with the request that a run belongs to, now that the run has been resumed or asked for again, and returns
// what Exec would. For any other run, it returns the result that it is given.
func (l *Loop) GoOn(ctx context.Context, result *engine.Result, driving engine.Driving) (*engine.Result, error) {
	if ctx.Value(drivingKey{}) != nil {
		return result, nil
	}
	return l.goOn(whileDriving(ctx), result, driving)
}

type drivingKey struct{}

// whileDriving marks the context of a driver, which goes on by itself after the runs that it resumes.
func whileDriving(ctx context.Context) context.Context {
	return context.WithValue(ctx, drivingKey{}, true)
}

func (l *Loop) goOn(ctx context.Context, result *engine.Result, driving engine.Driving) (*engine.Result, error) {
	if result.Observed == nil || result.Undone {
		return result, nil
	}
	report, err := l.Engine.Show(ctx, result.RunID)
	if err != nil {
		return nil, err
	}
	session, isRequest := requestOf(report)
	if !isRequest {
		return result, nil
	}
	held, c, err := l.hold(ctx, session)
	if err != nil {
		return nil, err
	}
	defer l.release(ctx, held, nil)
	if len(c.plans) == 0 {
		return result, nil
	}
	settings := c.lastTurn().Request
	driving.Started = nil
	d := &driver{Loop: l, conversation: c, name: session.ID, held: held, Options: Options{NoAnswer: settings.NoAnswer, Job: engine.Job{
		Snapshot: l.Snapshot(), Caller: settings.Caller, Session: settings.Session, TraceID: settings.TraceID,
		HideInsides: settings.HideInsides, Sequential: settings.Sequential, Served: settings.Served, Preview: settings.Preview, Driving: driving,
	}}}
	last := c.plans[len(c.plans)-1]
	isLast := last.RunID == result.RunID || last.RunID == "" && !slices.Contains(c.lastTurn().runs, result.RunID)
	if isLast {
		// A failed run that a resume has mended has new results to tell.
		d.note(last, result)
	}
	if closed := c.lastTurn().closed; closed != nil && last.Told {
		return d.resultOfRequest(ctx, closed.Reply)
	}
	d.add(record{Reopened: true})
	return d.finishRequest(ctx)
}

func requestOf(report *engine.Report) (session store.Session, isRequest bool) {
	if report.Planning == nil {
		return session, false
	}
	name := report.Planning.Conversation
	return store.Session{Caller: report.Caller, User: report.User, ID: name}, strings.HasPrefix(name, store.Unlisted)
}

// finishRequest takes the request's turn to its end, or to a run that waits.
func (d *driver) finishRequest(ctx context.Context) (*engine.Result, error) {
	answer, isOver := d.answerRequest(ctx)
	reply := Reply{Status: Replied, Reply: d.transcript.Mask(answer), Warnings: d.warnings}
	if isOver {
		d.add(record{Closed: &turnEnd{Reply: reply}})
	}
	err := d.save(ctx)
	if err != nil {
		reply.Warnings = append(reply.Warnings, "the end of the request could not be saved in the journal: "+err.Error())
	}
	return d.resultOfRequest(ctx, reply)
}

// answerRequest reports false if a run has yet to end. If the model fails, the request ends as its last run did.
func (d *driver) answerRequest(ctx context.Context) (answer string, isOver bool) {
	for {
		last := d.plans[len(d.plans)-1]
		if !last.Told {
			result, err := d.resultOf(ctx, last)
			switch {
			case err != nil:
				d.warnings = append(d.warnings, "the request could not continue: "+err.Error())
				return "", false
			case result == nil:
			case !result.Status.Ended() || result.Status == dag.Cancelled:
				return "", false
			default:
				d.tell(last, result)
				// What the model would do after a previewed write depends on a result that does not exist.
				wouldWrite := result.Preview != nil && len(result.Preview.Writes) > 0
				if wouldWrite || result.Observed != nil && result.Observed.Denied || d.NoAnswer && result.Status == dag.Succeeded {
					return "", true
				}
			}
		}
		outcome, err := d.think(ctx)
		if err == nil && outcome.Graph != nil {
			_, _, err = d.start(ctx, outcome, d.lastTurn().Message, "")
		}
		switch {
		case err != nil && last.Status == dag.Failed:
			d.warnings = append(d.warnings, fmt.Sprintf("no other way could be planned: %v", err))
		case err != nil:
			d.warnings = append(d.warnings, fmt.Sprintf("%s: %v", planner.NoAnswerWarning, err))
		case outcome.Graph != nil:
			continue
		case outcome.Status == planner.Question:
			d.warnings = append(d.warnings, "no further plan was run: the model needs to know: "+outcome.Question)
		case outcome.Status == planner.NoSkill:
			d.warnings = append(d.warnings, "no further plan was run: no skill fits: "+outcome.Reason)
		}
		if d.NoAnswer {
			return "", true
		}
		return outcome.Words(), true
	}
}

// resultOfRequest joins the results of the request's runs.
func (d *driver) resultOfRequest(ctx context.Context, reply Reply) (*engine.Result, error) {
	runs := d.lastTurn().runs
	var joined engine.Result
	var standing []string
	steps, warnings := []skill.StepResult{}, []string{}
	for i, id := range runs {
		result := d.results[id]
		if result == nil {
			var err error
			result, err = d.Engine.Outcome(context.WithoutCancel(ctx), id)
			if err != nil {
				return nil, err
			}
		}
		joined = *d.asSeen(result)
		steps, warnings = append(steps, joined.Steps...), append(warnings, joined.Warnings...)
		if i == len(runs)-1 {
			break
		}
		if joined.Error != nil {
			warnings = append(warnings, wording.Warning(wording.PlannedAgain, i+1, joined.Error.Message))
		}
		for _, step := range joined.Steps {
			if step.Wrote && !step.Undone {
				standing = append(standing, step.ID)
			}
		}
	}
	if joined.Status == dag.Failed || joined.Status == dag.Cancelled {
		joined.WritesNotUndone = append(standing, joined.WritesNotUndone...)
	}
	if len(runs) > 1 {
		joined.Runs = runs
	}
	joined.Steps, joined.Warnings = steps, append(warnings, reply.Warnings...)
	joined.Answer, joined.Usage, joined.Outside = reply.Reply, d.lastTurn().used, nil
	return &joined, nil
}

// Describe adds to the report of a request's run what the run itself does not hold: the model's answer and the ids of the
// request's other runs. While the model is still at work, the run counts as running.
func (l *Loop) Describe(ctx context.Context, report *engine.Report) error {
	session, isRequest := requestOf(report)
	if !isRequest {
		return nil
	}
	_, records, isHeld, err := l.Engine.Store.ReadConversation(ctx, session)
	var c conversation
	err = cmp.Or(err, c.read(records))
	last := c.lastTurn()
	if err != nil || last == nil {
		return err
	}
	if len(last.runs) > 1 {
		report.Runs = last.runs
	}
	if last.closed != nil {
		report.Answer, report.Usage = last.closed.Reply.Reply, last.used
		report.Warnings = append(report.Warnings, last.closed.Reply.Warnings...)
	} else if isHeld && report.Status.Ended() {
		report.Status, report.Held = dag.Running, true
	} else if report.Status == dag.Succeeded && c.plans[len(c.plans)-1].Status != dag.Waiting {
		report.Warnings = append(
			report.Warnings,
			"the request was interrupted before it was answered; `skillrun runs resume "+report.RunID+"` continues it",
		)
	}
	return nil
}
