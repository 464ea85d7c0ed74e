package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/model/planlines"
)

// maxRepairs bounds how often in a row a model is told what is wrong with its answer.
const maxRepairs = 2

// next asks the model until it has a checked plan, a question, a refusal or a reply.
func (p *planning) next(ctx context.Context, model llm.Model) error {
	t, limits := p.transcript, &p.Config.Limits
	p.outcome.PlannedBy, p.outcome.Candidates, p.outcome.Warnings = ByModel, t.ranking.Candidates, t.ranking.Warnings
	t.ranking.Candidates, t.ranking.Warnings = nil, nil
	mayPlan := p.checkPlanLimit()
	// question is the latest draft whose faults only the user can mend. It will do if no better one comes.
	var question *draft
	var previous string
	for purpose, repairs, needs := "plan", 0, 0; ; {
		message, err := p.ask(ctx, model, purpose)
		if errors.Is(ctx.Err(), context.Canceled) {
			return ctx.Err()
		}
		failure, _ := errors.AsType[*llm.Error](err)
		// Prose that the user has begun to read cannot be taken back.
		if failure != nil && (failure.Kind == llm.Empty || failure.Kind == llm.CutOff) && repairs < maxRepairs && !p.isShowingProse {
			purpose, repairs = "retry", repairs+1
			t.Note("Your answer was empty or too long. Write a short one.")
			continue
		}
		if err != nil {
			return p.giveUp(question, &ModelError{err})
		}
		t.AddAnswer(message.Text)
		if !message.HasPlan {
			p.outcome.Status, p.outcome.Reply = Replied, message.Prose
			return nil
		}
		d := p.read(message.Plan)
		if !mayPlan && d.Plan != nil {
			d.Question, d.problems = "", []string{noMorePlans}
		}
		if len(d.Needs) > 0 && needs < limits.Rounds && message.Plan != previous {
			purpose, needs, previous = "more skills", needs+1, message.Plan
			p.showNeeded(ctx, d.Needs)
			continue
		}
		if p.OnChecked != nil {
			p.OnChecked(d.problems)
		}
		if len(d.problems) == 0 {
			p.accept(d)
			return nil
		}
		if d.Question != "" {
			question = d
		}
		p.show("More skills:", d.called)
		t.Note("Nothing was run. Fix this, and write the whole plan again:\n- " + strings.Join(d.problems, "\n- "))
		// A model that repeats itself would only say so a third time.
		if repairs == maxRepairs || purpose == "repair" && message.Plan == previous {
			return p.giveUp(question, &PlanError{d.problems})
		}
		purpose, repairs, previous = "repair", repairs+1, message.Plan
	}
}

const noMorePlans = "No more plans can be run for this message. Say what was done and what was not."

// checkPlanLimit reports whether another plan may run, and otherwise tells the model and warns the user.
func (p *planning) checkPlanLimit() bool {
	t, most := p.transcript, cmp.Or(p.MaxPlans, p.Config.Limits.Rounds)
	if t.plans < most {
		return true
	}
	p.outcome.Warnings = append(p.outcome.Warnings, fmt.Sprintf("the limit of %d rounds (max_rounds) was reached", most))
	if t.entries[len(t.entries)-1].Text != noMorePlans {
		t.Note(noMorePlans)
	}
	return false
}

func (p *planning) giveUp(question *draft, err error) error {
	if question == nil {
		return err
	}
	p.transcript.AddAnswer(question.Question)
	p.accept(question)
	return nil
}

// mustPlan reports whether prose would be no answer, since nothing has been looked up yet.
func (p *planning) mustPlan() bool { return !p.Conversation && !p.transcript.HasResults() }

// ask sends the transcript to the model, and streams the prose of its answer.
func (p *planning) ask(ctx context.Context, model llm.Model, purpose string) (planlines.Message, error) {
	t := p.transcript
	t.compact(p.Config.Limits.ContextTokens)
	p.refresh()
	request := llm.Request{System: t.prefix, Messages: t.messages(), Temperature: new(0.0)}
	addExample(&request, p.Conversation)
	request.Grammar = p.mask(grammar(p.shownSkills(), t.lastNumber+1, p.Config.Limits.ModelSteps, !p.mustPlan()))
	p.isShowingProse = false
	prose := planlines.ProseFilter{Options: p.readOptions(), OnProse: func(piece string) {
		if !p.isShowingProse && p.outcome.Prose != "" {
			piece = "\n\n" + piece
		}
		p.isShowingProse, p.outcome.Prose = p.OnProse != nil, p.outcome.Prose+piece
		if p.OnProse != nil {
			p.OnProse(piece)
		}
	}}
	started := time.Now()
	var reply llm.Reply
	var err error
	if p.OnProse == nil {
		reply, err = model.Generate(ctx, request)
	} else {
		reply, err = llm.Stream(ctx, model, request, prose.Write)
	}
	answer := p.mask(reply.Text)
	p.report(skill.Exchange{Purpose: purpose, Request: request, Answer: answer, Usage: reply.Usage}, started, err)
	if err != nil {
		return planlines.Message{}, err
	}
	if p.OnProse == nil {
		prose.Write(answer)
	}
	prose.Close()
	message := planlines.Split(answer, p.readOptions())
	if !message.HasPlan && p.mustPlan() {
		message.HasPlan, message.Plan = true, answer
	}
	return message, nil
}

func (p *planning) report(exchange skill.Exchange, started time.Time, err error) {
	spec, _ := p.Config.Model("") // A program may supply a model that the configuration does not name.
	exchange.Model = spec.Use
	exchange.Took(started)
	if err != nil {
		exchange.Error = p.Config.Masker.Text(err.Error())
	}
	p.outcome.Exchanges = append(p.outcome.Exchanges, exchange)
	p.outcome.Usage.Add(exchange.Usage)
}

func (p *planning) shownSkills() []*dag.Skill {
	var skills []*dag.Skill
	for _, card := range p.offered {
		if p.transcript.shown[card.ID] != "" {
			skills = append(skills, p.Link(card))
		}
	}
	return skills
}

func (p *planning) accept(d *draft) {
	switch o := p.outcome; {
	case d.Question != "":
		o.Status, o.Question = Question, d.Question
	case d.graph != nil:
		o.Status, o.Graph, o.Reason, o.Invented, o.Outline = Planned, d.graph, d.graph.Plan.Reason, d.invented, d.outline()
		o.Unattended = d.unattended()
		o.Confirm = slices.ContainsFunc(d.graph.Uses, func(s *dag.Skill) bool { return s.Writes && !slices.Contains(o.Unattended, s.ID) })
	case d.Reason != "":
		o.Status, o.Reason = NoSkill, d.Reason
	default:
		o.Status, o.Reason = NoSkill, "no skill fits the request"
	}
}

func (p *planning) readOptions() planlines.Options {
	return planlines.Options{
		Request: p.userWords(),
		IsSkill: func(name string) bool { return len(p.named(name)) > 0 },
		IsTaken: func(name string) bool { return p.transcript.results[name] != nil || p.transcript.reserved[name] },
	}
}
