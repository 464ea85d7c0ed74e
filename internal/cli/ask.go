package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"skillrun/engine"
	"skillrun/internal/base/screen"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

// What a person can answer.
const (
	yes   = "yes"
	no    = "no"
	each  = "each"
	later = "later"
)

// asker puts a run's prompts to the person at the terminal.
type asker struct {
	*keyboard
	// settled holds the prompts that were denied, and with no action those that were left for later.
	settled map[promptKey]engine.Action
	// denied says that the last answer was a denial, and yet the run went on.
	denied bool
}

type promptKey struct{ step, digest string }

// ask is Driving.Ask. A denial is passed on last, and alone at first: it may end the run, and void all other answers.
func (a *asker) ask(ctx context.Context, prompts []engine.Prompt) (answers []engine.Answer) {
	open := slices.DeleteFunc(slices.Clone(prompts), func(p engine.Prompt) bool {
		_, settled := a.settled[promptKey{p.Step, p.Digest}]
		return settled
	})
	chosen := map[string]bool{}
	for _, group := range byLoop(open) {
		if a.ended || len(a.denials(prompts)) > 0 {
			break
		}
		if len(group) > 1 && group[0].Kind == dag.Approval {
			answers = append(answers, a.approveTogether(ctx, group)...)
			continue
		}
		for _, prompt := range group {
			// One choice serves every step that met the same list.
			if prompt.Kind != dag.Choice || !chosen[prompt.Digest] {
				chosen[prompt.Digest] = true
				answers = append(answers, a.one(ctx, prompt)...)
			}
		}
	}
	if ctx.Err() != nil {
		return []engine.Answer{{Action: engine.Cancel}}
	}
	if answers != nil {
		a.denied = false
		return answers
	}
	answers = a.denials(prompts)
	if !a.denied {
		answers = answers[:min(len(answers), 1)]
	}
	a.denied = true
	return answers
}

func (a *asker) denials(prompts []engine.Prompt) (answers []engine.Answer) {
	for _, prompt := range prompts {
		if a.settled[promptKey{prompt.Step, prompt.Digest}] == engine.Deny {
			answers = append(answers, prompt.Reply(engine.Deny))
		}
	}
	return answers
}

// reply returns the answer to pass on now, if there is one.
func (a *asker) reply(prompt engine.Prompt, action engine.Action) []engine.Answer {
	if action == "" || action == engine.Deny {
		a.settled[promptKey{prompt.Step, prompt.Digest}] = action
		return nil
	}
	return []engine.Answer{prompt.Reply(action)}
}

func approval(word string) engine.Action {
	return map[string]engine.Action{yes: engine.Approve, no: engine.Deny}[word]
}

func (a *asker) one(ctx context.Context, prompt engine.Prompt) []engine.Answer {
	if a.ended {
		return nil
	}
	a.show(prompt)
	switch prompt.Kind {
	case dag.Confirmation:
		return a.reply(prompt, approval(a.pick(ctx, "This plan makes changes. Run it?", no, yes, no, later)))
	case dag.Approval:
		return a.reply(prompt, approval(a.pick(ctx, "Approve it?", no, yes, no, later)))
	case dag.Choice:
		return a.choose(ctx, prompt)
	}
	word := a.pick(ctx, "Did it happen?", later, yes, no, later)
	if word == yes && prompt.OutputReadBy != "" {
		return a.happenedWithOutput(ctx, prompt)
	}
	return a.reply(prompt, map[string]engine.Action{yes: engine.Happened, no: engine.NotHappened}[word])
}

// show prints all that a person must see to answer the question.
func (a *asker) show(prompt engine.Prompt) {
	a.out.Println()
	switch prompt.Kind {
	case dag.Confirmation:
		printConfirmation(a.out, prompt)
	case dag.Approval:
		a.printCall(prompt, "needs approval")
	case dag.Choice:
		a.out.Println(screen.Bold.Of(prompt.Step), "  ", screen.Caution.Of(prompt.Message))
		printChoices(a.out, prompt.Choices)
	default:
		a.printCall(prompt, "is in doubt")
	}
}

// happenedWithOutput asks what a write returned, which the run cannot go on without.
func (a *asker) happenedWithOutput(ctx context.Context, prompt engine.Prompt) []engine.Answer {
	a.out.Println("Its result is read by ", prompt.OutputReadBy, ".")
	if strings.HasPrefix(prompt.OutputForm, "{") {
		a.out.Println("It has the form ", prompt.OutputForm, ".")
	}
	for {
		line, _ := a.readLine(ctx, "What did it return? Give JSON, or press Enter to answer later:")
		if line == "" {
			return a.reply(prompt, "")
		}
		output, err := value.Decode([]byte(line))
		if err == nil && output != nil {
			answer := prompt.Reply(engine.Happened)
			answer.Output = output
			return []engine.Answer{answer}
		}
	}
}

// approveTogether shows every item, however many there are, since yes approves them all.
func (a *asker) approveTogether(ctx context.Context, group []engine.Prompt) (answers []engine.Answer) {
	a.out.Println()
	a.out.Println(
		screen.Bold.Of(group[0].Loop()),
		"  ",
		group[0].Skill,
		"  ",
		screen.Caution.Of(fmt.Sprintf("needs approval for %d items", len(group))),
	)
	for _, prompt := range group {
		a.out.Println(itemLine(prompt))
	}
	word := a.pick(ctx, fmt.Sprintf("Approve all %d?", len(group)), no, yes, no, each, later)
	for _, prompt := range group {
		if word == each {
			answers = append(answers, a.one(ctx, prompt)...)
		} else {
			answers = append(answers, a.reply(prompt, approval(word))...)
		}
	}
	return answers
}

// itemLine is all that an approver must see of one item of a for_each.
func itemLine(prompt engine.Prompt) screen.Line {
	line := screen.Join("  ", screen.Accent.Of(prompt.Step), "  ", value.JSON(prompt.Input))
	if len(prompt.Facts) > 0 {
		line = screen.Join(line, screen.Faint.Of("  where "), value.JSON(prompt.Facts))
	}
	if prompt.Message != "" {
		line = screen.Join(line, "  ", oneLine(prompt.Message))
	}
	return line
}

func (a *asker) printCall(prompt engine.Prompt, state string) {
	a.out.Println(screen.Bold.Of(prompt.Step), "  ", prompt.Skill, "  ", screen.Caution.Of(state))
	a.out.Paragraph(screen.Span{Text: "  "}, prompt.Message)
	input, _ := prompt.Input.(map[string]any)
	for _, values := range []map[string]any{input, prompt.Facts} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			a.out.Println("  ", screen.Faint.Of(name+": "), value.JSON(values[name]))
		}
	}
}

func (a *asker) choose(ctx context.Context, prompt engine.Prompt) []engine.Answer {
	for {
		line, _ := a.readLine(ctx, fmt.Sprintf("Which one? 1 to %d, or [l]ater (Enter):", len(prompt.Choices)))
		if line == "" || line == later || line == later[:1] {
			return a.reply(prompt, "")
		}
		if n, _ := strconv.Atoi(width.Fold.String(line)); n >= 1 && n <= len(prompt.Choices) {
			answer := prompt.Reply(engine.Choose)
			answer.Choice = n
			return []engine.Answer{answer}
		}
	}
}
