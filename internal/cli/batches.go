package cli

import (
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/base/screen"
	"skillrun/internal/core/dag"
)

// printBatches prints the totals of the batches in which an item failed, and the command that retries them.
func (c *cli) printBatches(result *engine.Result) {
	for _, totals := range result.Batches {
		c.stderr.Println(screen.Bold.Of(totals.Step), ": ", describeTotals(totals, result.Preview != nil))
	}
	if !slices.ContainsFunc(result.Batches, func(totals engine.BatchTotals) bool { return totals.CanRetry }) {
		return
	}
	option := c.saveOption()
	if option != "" && result.Status == dag.Succeeded {
		// This result takes the path that was given.
		option = " --save NEW_PATH"
	}
	c.stderr.Println("`skillrun runs retry ", result.RunID, option, "` runs the failed items again, and repeats no write.")
}

func describeTotals(totals engine.BatchTotals, isPreview bool) string {
	parts, items := countItems(totals, isPreview)
	return "of " + counted(items, "item") + ", " + strings.Join(parts, ", ") + "."
}

// countItems words how many items ended in each way, as in "2 failed", and adds them up.
func countItems(totals engine.BatchTotals, isPreview bool) (parts []string, items int) {
	for _, kind := range []struct {
		count          int
		did, previewed string
	}{
		{totals.Succeeded, "succeeded", "would run"},
		{totals.Duplicates - totals.Changed, "refused by once_per", "would be refused by once_per"},
		{totals.Changed, "refused by once_per with a different input", "would be refused by once_per with a different input"},
		{totals.OverQuota, "refused by a quota", "would be refused by a quota"},
		{totals.Failed - totals.OverQuota, "failed", "would fail"},
		{totals.Skipped, "skipped", "would be skipped"},
		{totals.Unfinished, "not finished", "would not finish"},
	} {
		words := kind.did
		if isPreview {
			words = kind.previewed
		}
		if kind.count > 0 {
			items, parts = items+kind.count, append(parts, fmt.Sprint(kind.count, " ", words))
		}
	}
	return parts, items
}
