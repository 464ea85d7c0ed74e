package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"skillrun/engine"
	"skillrun/internal/app"
	"skillrun/internal/base/screen"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

const (
	defaultListed = 20
	defaultKept   = 30 * 24 * time.Hour
	aRunID        = "a run's id"
	// whatColumns is what the other columns of a list of runs leave of 100, and minInputShown what an input gets regardless.
	whatColumns, minInputShown = 39, 12
)

func (c *cli) runsCommand() *cobra.Command {
	cmd := c.listingRuns(&cobra.Command{
		Use:   "runs",
		Short: "List, inspect, approve and resume runs",
		Long: `A run is one execution of a plan or a skill. Runs are recorded in the journal, so you can inspect
one afterwards, answer one that waits for a person, or resume one that stopped. With no subcommand,
the latest runs are listed.`,
		Example: `  skillrun runs
  skillrun runs --asking
  skillrun runs show ID`,
	})
	cmd.Args = subcommandsOnly
	cmd.AddCommand(c.runsList(), c.runsShow(), c.runsResume(), c.runsApprove(), c.runsDeny(),
		c.runsResolve(), c.runsRetry(), c.runsCancel(), c.runsUndo(), c.runsMove(), c.runsReplay(), c.runsPrune())
	return cmd
}

func (c *cli) runsList() *cobra.Command {
	return c.listingRuns(&cobra.Command{
		Use:   "list",
		Short: "List runs, newest first",
		Example: `  skillrun runs list --status failed --since 7d
  skillrun runs list --skill shop.refund_order --user ada
  skillrun runs list --match A1001`,
	})
}

// listingRuns gives a command the flags and the action that list runs.
func (c *cli) listingRuns(cmd *cobra.Command) *cobra.Command {
	cmd.Args = takes(0, 0, "")
	filter, status, flags := store.Filter{Limit: defaultListed}, choice{}, cmd.Flags()
	status.define(
		cmd,
		flags,
		"status",
		"only the runs with this status",
		store.Running,
		store.Waiting,
		store.Succeeded,
		store.Failed,
		store.Cancelled,
	)
	flags.BoolVar(&filter.Asking, "asking", false, "only the runs that wait for a person")
	flags.Var((*nonEmptyFlag)(&filter.Caller), "caller", "only the runs of the caller with this `NAME`")
	flags.Var((*nonEmptyFlag)(&filter.Session), "session", "only the runs of the session with this `NAME`")
	var user string
	flags.Var((*nonEmptyFlag)(&user), "user", "only the runs for the end user with this `ID`")
	flags.Var((*nonEmptyFlag)(&filter.Skill), "skill", "only the runs that used the skill with this `ID`, even inside a card")
	flags.Var((*nonEmptyFlag)(&filter.Match), "match", "only the runs with all these `WORDS`, as in their title, input, user or event keys")
	flags.Var((*moment)(&filter.Since), "since", "only the runs that started at or after this `TIME`, such as 7d or 2026-03-01")
	flags.Var((*moment)(&filter.Until), "until", "only the runs that started before this `TIME`")
	flags.Var((*nonEmptyFlag)(&filter.Before), "before", "only the runs older than the one with this `ID`")
	flags.Var((*count)(&filter.Limit), "limit", "the most runs to list")
	return c.define(cmd, app.RunListing{Runs: []app.RunSummary{}}, func(cmd *cobra.Command, _ []string) error {
		filter.Status = status.value
		if user != "" {
			filter.User = &user
		}
		listing, err := c.app().Runs(cmd.Context(), filter)
		if err == nil {
			c.app().AddWaits(cmd.Context(), listing)
			c.app().AddEndings(cmd.Context(), listing)
			c.print(listing, func(out *screen.Screen) {
				c.app().AddInputs(cmd.Context(), listing)
				c.printRuns(out, listing)
			})
			c.warnOfUnsearchedRuns(cmd.Context(), filter)
		}
		return err
	})
}

// warnOfUnsearchedRuns says that a search may have missed a run. The input of one that has not stopped may yet prove to be sensitive.
func (c *cli) warnOfUnsearchedRuns(ctx context.Context, filter store.Filter) {
	if filter.Match == "" || cmp.Or(filter.Status, store.Running) != store.Running {
		return
	}
	filter.Match, filter.Status, filter.Limit = "", store.Running, 1
	if running, err := c.app().Runs(ctx, filter); err == nil && len(running.Runs) > 0 {
		c.warn("a run's input and event keys are searched only once the run has stopped; " +
			"`skillrun runs list --status running` lists those that have not")
	}
}

func (c *cli) printRuns(out *screen.Screen, listing *app.RunListing) {
	if len(listing.Runs) == 0 {
		if err := c.app().MissingJournal(); err != nil {
			c.warn(err.Error())
		} else {
			c.stderr.Println("There are no such runs in the journal.")
		}
		return
	}
	rows := []screen.Line{heading("RUN", "STATUS", "STARTED", "TOOK", "WHAT")}
	for _, run := range listing.Runs {
		took := ""
		if !run.Ended.IsZero() {
			took = roughly(run.Ended.Sub(run.Started))
		}
		status := statusWord(dag.Status(run.Status), run.Held)
		title, notes := oneLine(run.Title), describeWaits(run.Waits)+describeEnding(run)
		what := title + c.describeInput(title, run.InputValues, whatColumns-screen.Width(title+notes)) + notes
		rows = append(rows, screen.Join(screen.Bold.Of(run.RunID), status, localTime(run.Started), took, what))
	}
	out.Table(rows)
	if listing.Next != "" {
		_ = out.Flush() // the list comes before what is said of it; Main reports a failure
		c.stderr.Println(screen.Faint.Of("There are more: add --before " + listing.Next + ", or a higher --limit."))
	}
}

// describeInput returns the values that follow a run's title, as many as there is room for. Only the first is ever cut short.
// It leaves out what a request has said already, but not a word so short that the title may have it by chance.
func (c *cli) describeInput(title string, values []string, room int) string {
	const lead, more, shortWord = " · ", " …", 3
	room = max(room-screen.Width(lead+more), minInputShown)
	isInTitle := func(word string) bool { return len(word) > shortWord && strings.Contains(title, word) }
	var shown string
	for _, text := range values {
		text = strings.Join(slices.DeleteFunc(strings.Fields(c.mask(text)), isInTitle), " ")
		switch {
		case text == "":
		case shown == "" && utf8.RuneCountInString(text) > room:
			return lead + value.Shorten(text, room)
		case shown == "":
			shown = text
		case screen.Width(shown+" "+text) > room:
			return lead + shown + more
		default:
			shown += " " + text
		}
	}
	if shown == "" {
		return ""
	}
	return lead + shown
}

// describeEnding returns the words that follow the title of a run in which something went wrong, or "".
func describeEnding(run app.RunSummary) (text string) {
	counts, _ := countItems(engine.BatchTotals{
		Failed: run.FailedItems, OverQuota: run.OverQuotaItems, Duplicates: run.DuplicateItems, Changed: run.ChangedItems,
	}, false)
	if counts != nil {
		counts[0] = "items: " + counts[0]
	}
	if run.Undone {
		counts = append(counts, undoneWord(run.WritesLeft))
	}
	if counts != nil {
		text = " (" + strings.Join(counts, ", ") + ")"
	}
	if run.ErrorCode != "" {
		text += " [" + string(run.ErrorCode) + "]"
	}
	return text
}

// describeWaits returns the words that follow a waiting run's title, or "".
func describeWaits(waits *app.Waits) string {
	if waits == nil {
		return ""
	}
	text := " (waits" + map[dag.Question]string{
		dag.Confirmation: " for a confirmation", dag.Approval: " for an approval", dag.Choice: " for a choice",
		dag.Outcome: " to be told whether a write happened", dag.EventWait: " for the event " + waits.Event,
	}[waits.Kind]
	if len(waits.By) > 0 {
		text += " by " + strings.Join(waits.By, " or ")
	}
	if waits.Key != "" {
		text += " with the key " + value.Brief(waits.Key, maxColumn)
	}
	if !waits.Until.IsZero() {
		text += " until " + localTime(waits.Until)
	}
	if waits.Count > 1 {
		text += fmt.Sprintf(", and for %d more", waits.Count-1)
	}
	return text + map[engine.Action]string{engine.Cancel: "; is then cancelled", engine.Undo: "; is then undone"}[waits.Stopping] + ")"
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

func statusWord(status dag.Status, held bool) screen.Span {
	if status == dag.Running && !held {
		return screen.Caution.Of("running (no process)")
	}
	return statusMark(status).Style.Of(string(status))
}

func (c *cli) runsPrune() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete old runs from the journal",
		Long: `Delete the runs that ended long ago, and shrink the journal. A run that is waiting or running is
never deleted.`,
		Example: `  skillrun runs prune
  skillrun runs prune --older-than 7d`,
		Args: takes(0, 0, ""),
	}
	age := defaultKept
	cmd.Flags().Var((*duration)(&age), "older-than", "delete the runs that ended at least this long ago, such as 7d")
	return c.define(cmd, app.Pruned{}, func(cmd *cobra.Command, _ []string) error {
		pruned, err := c.app().PruneRuns(cmd.Context(), age)
		if err == nil {
			c.print(pruned, func(out *screen.Screen) { out.Println("Removed ", counted(pruned.Runs, "run"), ".") })
		}
		return err
	})
}

// completeRun offers the latest runs.
func (c *cli) completeRun(cmd *cobra.Command, args []string, _ string) (found []string, _ cobra.ShellCompDirective) {
	if listing, err := c.app().Runs(cmd.Context(), store.Filter{Limit: defaultListed}); err == nil && len(args) == 0 {
		for _, run := range listing.Runs {
			found = append(found, cobra.CompletionWithDesc(run.RunID, run.Status+": "+screen.Escape(oneLine(run.Title))))
		}
	}
	return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// aboutRun makes a run's id the command's one argument.
func (c *cli) aboutRun(cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = takes(1, 1, aRunID), c.completeRun
	return cmd
}
