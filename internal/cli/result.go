package cli

import (
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/app"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/screen"
	"skillrun/internal/base/value"
	"skillrun/internal/base/value/bulk"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/yamlx"
)

// maxListed bounds the lists that are printed for a person; --json has them whole.
const maxListed = 20

func blankRun() any { return setup.Unstarted(dag.Failed) }

// printRun prints the result on stdout and all else on stderr. Its error is the run's exit code.
func (c *cli) printRun(run *setup.Result) error {
	c.print(run, func(out *screen.Screen) {
		switch {
		case run.Graph != nil:
			app.DiagramOfDryRun(run).Tree(out)
		case run.Preview != nil && (len(run.Preview.Writes) > 0 || run.Answer == ""):
			printPreview(out, run.Preview)
		case run.Answer != "":
			out.Data(run.Answer)
		case run.Status == dag.Succeeded:
			c.printValue(run.Output)
		}
	})
	_ = c.stdout.Flush() // the result comes before what is said of it; Main reports a failure
	for _, warning := range run.Warnings {
		c.warn(c.carryingSave(run.RunID, warning))
	}
	c.printInputChanges(&run.Result)
	c.printBatches(&run.Result)
	if run.Preview != nil {
		c.stderr.Println(screen.Faint.Of("This was a preview: nothing was written."))
	}
	switch run.Status {
	case dag.Succeeded:
		return c.saveResult(run)
	case setup.Planned:
		c.stderr.Println(screen.Faint.Of("This was a dry run: nothing ran."))
	case setup.Question, setup.NoSkill:
		c.printNoPlan(run.Question, run.Reason)
	case dag.Waiting:
		c.printWaiting(run.RunID, run.Waiting)
	case dag.Running:
		c.stderr.Println("Run ", run.RunID, " has not ended; `skillrun runs show ", run.RunID, "` shows its progress.")
		c.sayHowToSaveLater(run.RunID)
	case dag.Failed, dag.Cancelled:
		c.printUnfinished(&run.Result)
	}
	return exitOf(run.Status)
}

// printValue writes text as it is, and other values as YAML for a person or JSON for a program.
func (c *cli) printValue(v any) {
	switch text, isText := v.(string); {
	case isText:
		c.stdout.Data(text)
	case v == nil:
	case c.stdout.IsTerminal():
		c.stdout.Encoded(yamlx.Encode(yamlx.FromValue(v, diag.Pos{})))
	default:
		_ = bulk.WithJSON(v, func(data []byte) { c.stdout.Encoded(value.Indent(data)) }) // a value always has a JSON form
	}
}

func (c *cli) printNoPlan(question, reason string) {
	if question == "" {
		c.stderr.Paragraph(screen.Caution.Of("no skill fits: "), reason)
		c.stderr.Println("`skillrun list` shows what the catalog can do.")
		return
	}
	c.stderr.Paragraph(screen.Caution.Of("question: "), question)
	c.stderr.Println("Ask again, with the answer in the request.")
}

func (c *cli) printUnfinished(result *engine.Result) {
	if failure := result.Error; failure != nil {
		c.printError(c.carryingSave(result.RunID, coded(failure)))
	}
	if standing := result.WritesNotUndone; len(standing) > 0 && !result.Undone {
		c.warn("these writes were made, or may have been: " + listed(standing))
		if result.Status == dag.Failed {
			c.stderr.Println(screen.Faint.Of("`skillrun runs resume " + result.RunID + c.saveOption() +
				"` goes on without repeating them. Add --latest if you have corrected a card."))
		}
	}
	if result.Status == dag.Failed {
		c.stderr.Println(screen.Faint.Of("`skillrun runs show " + result.RunID + "` shows each step."))
	}
}

// coded writes a failure with its code; nil gives "".
func coded(failure *skill.Error) string {
	if failure == nil {
		return ""
	}
	return fmt.Sprintf("%s [%s]", failure.Message, failure.Code)
}

func listed(names []string) string {
	return strings.Join(names[:min(len(names), maxListed)], ", ") + andMore(len(names)-maxListed)
}

func andMore(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n)
}

// printWaiting says what a run waits for, and which command answers.
func (c *cli) printWaiting(runID string, prompts []engine.Prompt) {
	groups := byLoop(prompts)
	for _, group := range groups[:min(len(groups), maxListed)] {
		first := group[0]
		if first.Kind == dag.Confirmation && c.keyboard == nil {
			printConfirmation(c.stderr, first)
		}
		c.stderr.Paragraph(screen.Caution.Of("waiting: "), c.carryingSave(runID, describeBesideWrites(first, runID)))
		switch {
		case first.Kind == dag.Choice && c.keyboard == nil:
			printChoices(c.stderr, first.Choices)
		case len(group) > 1 && first.Kind == dag.Approval && !first.HasExpired():
			for _, prompt := range group[:min(len(group), maxListed)] {
				c.stderr.Println(itemLine(prompt))
			}
			if more := len(group) - maxListed; more > 0 {
				c.stderr.Println("  …", andMore(more), ", which `skillrun runs show ", runID, "` lists")
			}
			c.stderr.Println("  ", len(group), " items wait: `skillrun runs approve ", runID, c.saveOption(), " --step '", first.Loop(),
				"' --all --digest ", first.LoopDigest, "` approves them all.")
		case len(group) > 1:
			var others []string
			for _, prompt := range group[1:] {
				others = append(others, prompt.Step)
			}
			c.stderr.Println("  Also waiting in the same way: ", listed(others), ".")
		}
	}
	if more := len(groups) - maxListed; more > 0 {
		c.stderr.Println("`skillrun runs show ", runID, "` lists the other ", more, ".")
	}
	for _, hint := range c.wakingHints(runID, groups) {
		c.stderr.Println(screen.Faint.Of(hint))
	}
	c.remindOfPlaceFlags()
}

// remindOfPlaceFlags follows a suggested command, which lacks the flags that say where the project is.
func (c *cli) remindOfPlaceFlags() {
	if c.folder != "" || c.options.Dir != "" || c.options.StateDir != "" || c.options.Store != "" || c.options.Config != nil {
		c.stderr.Println(screen.Faint.Of("Give that command the same -C, --dir, --state, --store and --config as this one."))
	}
}

// wakingHints says what will wake a run that waits for events or times.
func (c *cli) wakingHints(runID string, groups [][]engine.Prompt) (hints []string) {
	hasMoment := false
	for _, group := range groups[:min(len(groups), maxListed)] {
		first := group[0]
		hasMoment = hasMoment || !first.Until.IsZero() && !first.Kind.IsForPerson()
		if first.Event != "" {
			hints = append(hints, "`"+first.EventCommand("JSON")+c.saveOption()+"` sends that event.")
		}
	}
	if hasMoment {
		hints = append(hints, "When its time comes, `skillrun serve` wakes the run, and so does `skillrun runs resume "+runID+c.saveOption()+"`.")
	}
	return hints
}

// byLoop gathers the prompts of one kind that come from one for_each. Each write in doubt stays apart, since it needs its own answer.
func byLoop(prompts []engine.Prompt) (groups [][]engine.Prompt) {
	place := map[string]int{}
	for _, prompt := range prompts {
		key := string(prompt.Kind) + " " + prompt.Loop()
		if prompt.Kind == dag.Outcome {
			key = prompt.Step
		}
		at, seen := place[key]
		if !seen {
			at, place[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], prompt)
	}
	return groups
}

func printChoices(out *screen.Screen, choices []any) {
	for i, choice := range choices {
		out.Println(screen.Accent.Of(fmt.Sprintf("%4d  ", i+1)), value.Text(choice))
	}
}
