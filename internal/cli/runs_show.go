package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/base/screen"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

const (
	// timelineWidth is in columns, and maxValueShown in characters.
	timelineWidth = 24
	maxValueShown = 200
	maxStepsShown = 200
)

func (c *cli) runsShow() *cobra.Command {
	cmd := c.aboutRun(&cobra.Command{
		Use:   "show ID",
		Short: "Show a run's steps, its results and what the model was sent",
		Example: `  skillrun runs show ID
  skillrun runs show ID --failed
  skillrun runs show ID --full`,
	})
	whole := cmd.Flags().Bool("full", false, "show every step, value and prompt in full")
	onlyFailed := cmd.Flags().Bool("failed", false, "show only the steps that failed or are in doubt; --full adds plain repeats")
	return c.define(cmd, blankRun(), func(cmd *cobra.Command, args []string) error {
		report, err := c.app().ExplainRun(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if *onlyFailed {
			keepFailures(report)
		}
		c.print(report, func(out *screen.Screen) {
			hadRepeats := *onlyFailed && !*whole && dropRepeats(report)
			runView{out, report, *whole, c.inputChanges(&report.Result)}.print()
			if hadRepeats {
				out.Println(screen.Faint.Of("  Items that once_per refused as repeats are left out. Add --full to see them."))
			}
			if len(engine.Questions(report.Waiting)) > 0 {
				_ = out.Flush() // the report comes before what is said of it; Main reports a failure
				c.remindOfPlaceFlags()
			}
		})
		return nil
	})
}

// keepFailures removes the steps that have no error, and their attempts.
func keepFailures(report *engine.Report) {
	hasError := map[string]bool{}
	for _, step := range report.Steps {
		hasError[step.ID] = step.Error != nil
	}
	report.Steps = slices.DeleteFunc(report.Steps, func(step skill.StepResult) bool { return !hasError[step.ID] })
	report.Attempts = slices.DeleteFunc(report.Attempts, func(a engine.Attempt) bool { return !hasError[a.Step] })
	sortItems(report.Steps)
}

// dropRepeats removes the items that once_per refused, unless their input differs, and reports whether there were any.
func dropRepeats(report *engine.Report) bool {
	before := len(report.Steps)
	report.Steps = slices.DeleteFunc(report.Steps, func(step skill.StepResult) bool {
		return strings.Contains(step.ID, "[") && step.Error.Reason == skill.OncePerReason && !step.Error.InputDiffers
	})
	return len(report.Steps) < before
}

// sortItems puts the items of each batch in the order of its list, where the first of them stood.
func sortItems(steps []skill.StepResult) {
	firstSeen, places := map[string]int{}, map[string][]int{}
	for at, step := range steps {
		for rest := step.ID; rest != ""; {
			name, item, _ := strings.Cut(rest, "[")
			path := step.ID[:len(step.ID)-len(rest)] + name
			firstSeen[path] = cmp.Or(firstSeen[path], at+1)
			item, rest, _ = strings.Cut(item, "]")
			index, _ := strconv.Atoi(item) // a step that is no item counts as the first
			places[step.ID] = append(places[step.ID], firstSeen[path], index)
		}
	}
	slices.SortStableFunc(steps, func(a, b skill.StepResult) int { return slices.Compare(places[a.ID], places[b.ID]) })
}

// runView prints one report.
type runView struct {
	*screen.Screen
	report  *engine.Report
	whole   bool
	changes []engine.InputChange
}

func ms(milliseconds float64) time.Duration {
	return time.Duration(milliseconds * float64(time.Millisecond))
}

func (v runView) section(title string) {
	v.Println()
	v.Println(screen.Accent.Of(title))
}

// labelled writes indented text after a label, unless it is empty.
func (v runView) labelled(label, text string) {
	v.Paragraph(screen.Faint.Of(fmt.Sprintf("  %-10s ", label)), text)
}

func (v runView) brief(data any) string {
	if data == nil {
		return ""
	} else if v.whole {
		return value.JSON(data)
	}
	return value.Brief(data, maxValueShown)
}

func (v runView) print() {
	r := v.report
	v.Println(screen.Bold.Of(r.RunID), "  ", statusWord(r.Status, r.Held), "  ", oneLine(r.Title))
	v.labelled("started", localTime(r.Started)+", for "+roughly(ms(r.DurationMS)))
	v.labelled("caller", strings.TrimSuffix(r.Caller+" as "+r.User, " as "))
	v.labelled("session", r.Session)
	v.labelled("trace", r.TraceID)
	if u := r.Usage; u.ModelCalls > 0 {
		v.labelled("model", fmt.Sprintf("%s, %d tokens in, %d out", counted(u.ModelCalls, "call"), u.InputTokens, u.OutputTokens))
	}
	v.planning()
	steps := v.steps()
	v.timeline(steps)
	v.calls(steps)
	v.outcome()
}

func (v runView) planning() {
	exchanges := v.report.Exchanges
	if p := v.report.Planning; p != nil {
		v.section("Planned by " + p.PlannedBy)
		var rows []screen.Line
		for _, candidate := range p.Candidates {
			rows = append(rows, screen.Join(screen.Bold.Of("  "+candidate.ID), fmt.Sprintf("%.2f", candidate.Score), screen.Faint.Of(candidate.Why)))
		}
		v.Table(rows)
		exchanges = append(p.Exchanges[:len(p.Exchanges):len(p.Exchanges)], exchanges...)
	}
	for _, e := range exchanges {
		v.section(fmt.Sprintf("Model: %s (%d tokens in, %d out)", e.Purpose, e.Usage.InputTokens, e.Usage.OutputTokens))
		messages, system := slices.Concat(e.Request.Examples, e.Request.Messages), e.Request.System
		if !v.whole {
			// Earlier messages were shown with the exchange before.
			messages, system = messages[max(len(messages)-1, 0):], value.Shorten(oneLine(system), maxValueShown/2)
		}
		v.labelled("system", system)
		for _, message := range messages {
			v.labelled("sent", message.Text)
		}
		v.labelled("answered", e.Answer)
		v.labelled("failed", e.Error)
	}
}

// steps returns those to show: the first ones, and beyond them the first that failed or wait.
func (v runView) steps() (shown []skill.StepResult) {
	for i, step := range v.report.Steps {
		if v.whole || i < maxStepsShown || len(shown) < maxStepsShown+maxListed && (step.Error != nil || step.Status == string(dag.Waiting)) {
			shown = append(shown, step)
		}
	}
	return shown
}

func (v runView) timeline(steps []skill.StepResult) {
	if len(steps) == 0 {
		return
	}
	v.section("Timeline")
	steps = slices.Clone(steps)
	total, column := 0.0, 0
	for i, step := range steps {
		if !dag.Status(step.Status).Ended() {
			// A step has no duration until it ends, so it is drawn up to the run's latest record.
			step.DurationMS = max(v.report.DurationMS-step.StartedMS, 0)
			steps[i] = step
		}
		total, column = max(total, step.StartedMS+step.DurationMS), min(max(column, len(step.ID)), maxColumn)
	}
	for _, step := range steps {
		scale := timelineWidth / cmp.Or(total, 1)
		start := min(int(step.StartedMS*scale), timelineWidth-1)
		length := min(max(int(step.DurationMS*scale+0.5), 1), timelineWidth-start)
		bar, mark := "█", statusMark(dag.Status(step.Status))
		if step.Input == nil {
			bar = "·"
		}
		line := (&row{StepResult: step, since: v.report.Started.Add(ms(step.StartedMS))}).line(column, screen.Accent.Of("…"))
		v.Println(
			"  ",
			strings.Repeat(" ", start),
			mark.Style.Of(strings.Repeat(bar, length)),
			strings.Repeat(" ", timelineWidth-start-length+1),
			line,
		)
	}
	if hidden := len(v.report.Steps) - len(steps); hidden > 0 {
		v.Println(screen.Faint.Of("  …" + andMore(hidden) + "; --full shows all"))
	}
}

func (v runView) calls(steps []skill.StepResult) {
	attempts := map[string][]string{}
	for _, a := range v.report.Attempts {
		result := "answered"
		if a.Error != nil {
			result = coded(a.Error)
		}
		attempts[a.Step] = append(
			attempts[a.Step],
			fmt.Sprintf("at %s, took %s: %s", roughly(ms(a.StartedMS)), roughly(ms(a.DurationMS)), result),
		)
	}
	earlier := map[string]string{}
	for _, change := range v.changes {
		earlier[change.Step] = describeChange(change)
	}
	for _, step := range steps {
		if step.Input == nil && step.Error == nil {
			continue
		}
		v.section(strings.TrimSuffix(step.ID+"  "+step.Skill+"@"+step.Version, "  @"))
		v.labelled("from", step.Row)
		v.labelled("input", v.brief(step.Input))
		for i, attempt := range attempts[step.ID] {
			v.labelled(fmt.Sprint("attempt ", i+1), attempt)
		}
		v.labelled("output", v.brief(step.Output))
		v.labelled("error", coded(step.Error))
		v.labelled("earlier", earlier[step.ID])
	}
}

func (v runView) outcome() {
	r := v.report
	v.section("Outcome")
	for _, a := range r.Answers {
		subject := cmp.Or(a.Step, "the plan")
		if a.Action.IsAboutRun() {
			subject = "the run"
		}
		given := fmt.Sprintf("%s, by %s at %s: %s", subject, a.Giver(), roughly(ms(a.AtMS)), a.Reason)
		v.labelled(string(a.Action), strings.TrimSuffix(given, ": "))
	}
	v.labelled("status", string(r.Status))
	v.labelled("output", v.brief(r.Output))
	v.labelled("answer", r.Answer)
	if r.Status != dag.Waiting {
		v.labelled("error", coded(r.Error))
	}
	for _, totals := range r.Batches {
		v.labelled("batch", totals.Step+": "+describeTotals(totals, r.Preview != nil))
	}
	if len(r.Batches) > 0 && slices.ContainsFunc(r.Steps, func(step skill.StepResult) bool { return step.Error == nil }) {
		v.Println(screen.Faint.Of("  Add --failed to see only the steps that failed."))
	}
	v.labelled("standing", listed(r.WritesNotUndone))
	for _, warning := range r.Warnings {
		v.labelled("warning", warning)
	}
	for _, prompt := range r.Waiting {
		v.labelled("waiting", describeBesideWrites(prompt, r.RunID))
		printChoices(v.Screen, prompt.Choices)
		if prompt.Kind == dag.Confirmation {
			printConfirmation(v.Screen, prompt)
		}
	}
}
