package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
)

// maxChangeShown is how many characters of a changed value are printed.
const maxChangeShown = 60

// inputChanges returns how the calls that once_per refused differ from the earlier ones, in the order of their lists.
func (c *cli) inputChanges(result *engine.Result) []engine.InputChange {
	if !slices.ContainsFunc(result.Steps, func(step skill.StepResult) bool { return step.Error != nil && step.Error.InputDiffers }) {
		return nil
	}
	changes, err := c.app().InputChanges(context.Background(), result.RunID)
	if err != nil {
		c.warn("the earlier calls' inputs could not be read: " + err.Error())
	}
	steps, places := slices.Clone(result.Steps), map[string]int{}
	sortItems(steps)
	for at, step := range steps {
		places[step.ID] = at
	}
	slices.SortStableFunc(changes, func(a, b engine.InputChange) int { return places[a.Step] - places[b.Step] })
	return changes
}

func (c *cli) printInputChanges(result *engine.Result) {
	changes := c.inputChanges(result)
	for _, change := range changes[:min(len(changes), maxListed)] {
		step := change.Step
		if change.Row != "" {
			step += " (" + change.Row + ")"
		}
		c.stderr.Println(step, " differs from ", describeChange(change))
	}
	if more := len(changes) - maxListed; more > 0 {
		c.stderr.Println("…", andMore(more), ", which `skillrun runs show ", result.RunID, " --failed --full` lists")
	}
}

func describeChange(change engine.InputChange) string {
	shown := func(v any) string {
		if v == nil {
			return "not given"
		}
		return value.Brief(v, maxChangeShown)
	}
	var fields []string
	for _, field := range change.Fields {
		fields = append(fields, fmt.Sprintf("%s was %s and is now %s", field.Name, shown(field.Earlier), shown(field.Now)))
	}
	return strings.TrimSuffix(change.EarlierStep+" in run "+change.EarlierRun+": "+strings.Join(fields, "; "), ": ")
}
