package cli

import (
	"fmt"
	"maps"
	"slices"

	"skillrun/engine"
	"skillrun/internal/base/screen"
	"skillrun/internal/lang/yamlx"
)

// printConfirmation prints all that a confirmation is about, however much that is, since a yes covers it all.
func printConfirmation(out *screen.Screen, prompt engine.Prompt) {
	if prompt.Plan != nil {
		// The engine wrote this JSON, so it parses.
		plan, _ := yamlx.Parse(".json", prompt.Plan, yamlx.Limits{Bytes: len(prompt.Plan)})
		out.Encoded(yamlx.Encode(plan))
	}
	for i, write := range prompt.Writes {
		printWrite(out, numbered(i), write)
	}
	for _, argument := range prompt.Invented {
		out.Println(screen.Caution.Of(argument.OwnValue()))
	}
	for _, part := range prompt.Unmet {
		out.Paragraph(screen.Caution.Of("no skill can do this part: "), part)
	}
}

// describeBesideWrites is Prompt.Describe for a place that lists the writes itself.
func describeBesideWrites(prompt engine.Prompt, runID string) string {
	prompt.Writes = nil
	return prompt.Describe(runID)
}

func numbered(index int) screen.Span { return screen.Accent.Of(fmt.Sprintf("%3d. ", index+1)) }

// printWrite indents the further lines of a text, so that none can pass for another write.
func printWrite(out *screen.Screen, lead screen.Span, write engine.PlannedWrite) {
	text := write.Text
	if write.Row != "" {
		text = "(" + write.Row + ") " + text
	}
	out.Paragraph(lead, text)
	for _, warning := range write.Warnings {
		out.Paragraph(screen.Caution.Of("     warning: "), warning)
	}
}

func printPreview(out *screen.Screen, preview *engine.Preview) {
	if len(preview.Writes) == 0 {
		out.Println("It would make no write.")
		return
	}
	for i, write := range preview.Writes {
		printWrite(out, numbered(i), write.PlannedWrite)
		for _, inner := range write.Inner {
			printWrite(out, screen.Faint.Of("     - "), inner)
		}
	}
	out.Println()
	var rows []screen.Line
	for _, total := range preview.Totals {
		count := counted(total.Count, "write")
		if total.Workflow {
			count = counted(total.Count, "call") + " of this workflow"
		}
		for _, name := range slices.Sorted(maps.Keys(total.Sums)) {
			count += fmt.Sprintf(", %s %s in all", name, total.Sums[name])
		}
		rows = append(rows, screen.Join(screen.Bold.Of(total.Skill), count))
	}
	out.Table(rows)
}
