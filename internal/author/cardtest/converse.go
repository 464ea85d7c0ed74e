package cardtest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
	"skillrun/planner"
	"skillrun/planner/chat"
)

// dialogue is a trial of a test that has turns. It goes through the loop of every other conversation, on a scratch journal.
type dialogue struct {
	*trial
	script script
	// standIns are those in force, with the latest turn's first.
	standIns []givenCall
	// decided holds the stand-in of each call so far, or nil. A run that goes on in a later turn is replayed, and must find the same.
	decided map[string]*answer
	// ended are the calls of the model's plans that have ended in this turn.
	ended []skill.StepResult
	// rejection says why the turn's last plan was not run, and is empty if it was.
	rejection string
}

// converse takes the turns until one fails, and returns how it did.
func (t *trial) converse(ctx context.Context, runner *engine.Engine, rules *engine.Trial) diag.List {
	d := &dialogue{trial: t, standIns: t.given.calls, decided: map[string]*answer{}}
	loop, options := d.prepare(runner, rules)
	for i, turn := range t.turns {
		d.script.answers, d.standIns, d.ended, d.rejection = turn.model, slices.Concat(turn.calls, d.standIns), nil, ""
		d.undos, rules.Now = []any{}, turn.now
		// The key keeps a turn from passing for a resend of the one before.
		options.Job.IdempotencyKey = fmt.Sprint(i)
		reply, err := loop.Say(ctx, chat.Message{Text: turn.user, Session: "test", Agent: t.card.Ref()}, options)
		if err != nil {
			reply = &chat.Reply{Error: skill.AsError(err)}
		}
		if found := d.judgeTurn(turn, reply); len(found) > 0 {
			return found
		}
		t.passedTurns++
	}
	return nil
}

func (d *dialogue) prepare(runner *engine.Engine, rules *engine.Trial) (*chat.Loop, chat.Options) {
	snapshot, plans := d.snapshot, &planner.Planner{Models: d.models}
	if !d.live {
		snapshot, plans.Models = snapshot.AssumingSetUp(), &d.script
	}
	plans.Now = rules.Present
	loop := &chat.Loop{
		Engine: runner, Planner: plans, Snapshot: func() *catalog.Snapshot { return snapshot },
		Request: func(_ context.Context, text string, _ skill.Caller) (planner.Request, error) {
			return planner.Request{
				Text: text, Caller: d.caller.Name, Refuse: func(*dag.Skill) string { return "" },
				OnChecked: func(problems []string) { d.rejection = strings.Join(problems, "; ") },
			}, nil
		},
	}
	// Each plan is a run of its own, so they cannot share an id.
	rules.RunID, rules.Given, rules.ChecksWrites, rules.Resumable = "", d.callGiven, true, true
	job := engine.Job{Caller: d.caller, Sequential: true, Trial: rules, Driving: engine.Driving{Watch: d.noteStep}}
	return loop, chat.Options{Job: job}
}

func (d *dialogue) callGiven(n *dag.Node, input map[string]any) (output any, failure *skill.Error, given bool) {
	call := value.Digest(n.Path(), n.Skill().ID, input)
	stand, isDecided := d.decided[call]
	if !isDecided {
		at := slices.IndexFunc(d.standIns, func(c givenCall) bool { return c.fits(n.Skill(), input) })
		if at >= 0 {
			stand = &d.standIns[at].answer
		}
		d.decided[call] = stand
	}
	if stand == nil {
		return nil, nil, false
	}
	copied := turn([]answer{*stand}, 0)
	d.noteDoubt(n.Skill(), copied.failure)
	return copied.Body, copied.failure, true
}

func (d *dialogue) noteStep(step skill.StepResult) {
	_, isOuter := engine.OuterStep(step)
	hasEnded := step.Status == string(dag.Succeeded) || step.Status == string(dag.Failed)
	isNoted := slices.ContainsFunc(d.ended, func(s skill.StepResult) bool { return s.ID == step.ID })
	if isOuter && step.Skill != "" && hasEnded && !isNoted {
		d.ended = append(d.ended, step)
	}
}

func (d *dialogue) judgeTurn(turn scriptedTurn, reply *chat.Reply) diag.List {
	switch {
	case d.blocked != nil:
		return diag.List{*d.blocked}
	case d.script.unanswered != "":
		return diag.List{diag.Errorf(turn.node.Pos, failed, `the model is asked, and the turn has no answer left under "model"`).
			WithHint("add one, or pass --live. The model was last told:\n%s", d.script.unanswered)}
	case reply.Error != nil && !reads(turn.expect, "error"):
		return diag.List{diag.Errorf(turn.node.Pos, failed, "the turn failed with %s: %s", reply.Error.Code, reply.Error.Message)}
	case !d.live && reply.Error == nil && d.rejection != "" && !reads(turn.expect, "rejection"):
		return diag.List{diag.Errorf(turn.node.Pos, failed, "the model's plan was rejected, so it did not run: %s", d.rejection).
			WithHint(`correct the plan under "model", or read rejection under "expect" if that is what you are testing`)}
	case !d.live && len(d.script.answers) > 0:
		const message = "the turn ended with %s, before the model was asked for this answer"
		unused := diag.Errorf(d.script.answers[0].Pos, failed, message, endingOf(reply))
		if reply.Question != nil && len(d.standIns) > 0 {
			unused = unused.WithHint("a stand-in skips a read's checks on its result; if one should refuse, give the stand-in its `error`")
		}
		return diag.List{unused}
	}
	return unmet(turn.expect, d.turnValues(reply))
}

func endingOf(reply *chat.Reply) string {
	switch {
	case reply.Error != nil:
		return "the error " + show(reply.Error.Message)
	case reply.Question != nil:
		return "the question " + show(reply.Question.Text)
	}
	return "the reply " + show(reply.Reply)
}

func (d *dialogue) turnValues(reply *chat.Reply) expr.Values {
	lists := map[string][]any{"calls": {}, "writes": {}, "failures": {}}
	for _, step := range d.ended {
		if step.Error != nil {
			lists["failures"] = append(lists["failures"], map[string]any{"skill": step.Skill, "input": step.Input, "error": step.Error})
			continue
		}
		call := map[string]any{"skill": step.Skill, "input": step.Input, "output": step.Output}
		lists["calls"] = append(lists["calls"], call)
		if step.Effect == skill.Write {
			lists["writes"] = append(lists["writes"], call)
		}
	}
	// All of these have a JSON form, since the journal has stored them.
	values, _ := value.From(map[string]any{
		"calls": lists["calls"], "writes": lists["writes"], "failures": lists["failures"],
		"reply": reply.Reply, "question": reply.Question, "error": reply.Error, "warnings": append([]string{}, reply.Warnings...),
		"rejection": d.rejection, "undos": d.undos,
	})
	return values.(map[string]any)
}

// script is the model of a test that is not live. It gives a turn's answers in order.
type script struct {
	answers []*skill.Node
	// unanswered is the end of the prompt that came when none was left.
	unanswered string
}

func (s *script) Model(*config.Config, string) (llm.Model, error) { return s, nil }

func (s *script) Embedder(*config.Config) (llm.Embedder, string, error) {
	return nil, "", config.ErrNoModel
}

func (s *script) Generate(_ context.Context, request llm.Request) (llm.Reply, error) {
	if len(s.answers) == 0 {
		told := request.Messages[len(request.Messages)-1].Text
		s.unanswered = value.Shorten(strings.TrimSpace(told), 5*shownLength)
		return llm.Reply{}, &llm.Error{Kind: llm.BadRequest, Message: "the test has no answer left"}
	}
	next := s.answers[0]
	s.answers = s.answers[1:]
	return llm.Reply{Text: next.Text, Usage: llm.Usage{ModelCalls: 1}}, nil
}
