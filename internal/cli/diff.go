package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"skillrun/internal/app"
	"skillrun/internal/author/diff"
	"skillrun/internal/base/screen"
)

func (c *cli) diffCommand() *cobra.Command {
	var request app.DiffRequest
	var format choice
	cmd := &cobra.Command{
		Use:   "diff REF|DIR",
		Short: "Compare the catalog with an earlier one, and show what would break",
		Long: `Compare the catalog with a git revision or another folder. The report lists the skills that changed,
the cards and saved plans that this breaks, and the version number that each change needs.

The exit code is 1 if a change may break callers and the card's version was not raised to match, or
if a guard changed. A guard is a rule that protects a call, such as a check or an approval.`,
		Example: `  skillrun diff main
  skillrun diff origin/main --format markdown --plans plans/`,
		Args:              takes(1, 1, "a git revision or a folder"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	format.define(cmd, cmd.Flags(), "format", "the output format (default: text)", "text", "json", "markdown")
	cmd.Flags().
		StringArrayVar(&request.Plans, "plans", nil, "check the saved plans at this `PATH`; can be repeated (default: the working folder)")
	cmd.Flags().BoolVar(&request.AcceptGuards, "accept-guards", false, "do not fail because guards changed; use it after a review")
	blank := diff.Report{
		Skills:   []diff.Skill{},
		Broken:   []diff.Broken{},
		Routes:   []diff.Route{},
		Guards:   []diff.Guard{},
		Reach:    []diff.Reach{},
		Lost:     []diff.Loss{},
		Warnings: []string{},
	}
	return c.define(cmd, blank, func(cmd *cobra.Command, args []string) error {
		if err := c.useFormat(&format); err != nil {
			return err
		}
		request.Base = args[0]
		report, err := c.app().Diff(interruptible(cmd.Context()), request)
		if err != nil {
			return err
		}
		if format.value == "markdown" {
			c.stdout.Data(report.Markdown(c.mask))
		} else {
			c.print(report, func(out *screen.Screen) { printDiff(out, report) })
			c.warn(report.Warnings...)
		}
		if report.Failed {
			return exitFailed
		}
		return exitDone
	})
}

func printDiff(out *screen.Screen, report *diff.Report) {
	for _, s := range report.Skills {
		out.Println(screen.Accent.Of(s.Status+" "), screen.Bold.Of(s.ID), " ", s.Versions())
		for _, change := range s.Changes {
			if change.Bump == diff.Major {
				out.Println("  ", screen.Bad.Of("breaking: "), oneLine(change.Text))
			} else {
				out.Println("  ", oneLine(change.Text))
			}
		}
		if s.UsedBy != nil {
			out.Println("  used by ", strings.Join(s.UsedBy, ", "))
		}
		if verdict := s.Verdict(); !s.OK {
			out.Println("  ", screen.Bad.Of("error: "), verdict)
		} else if verdict != "" {
			out.Println("  ", screen.Faint.Of(verdict))
		}
	}
	for _, broken := range report.Broken {
		out.Println(screen.Caution.Of("breaks "), "the ", broken.Kind, " ", screen.Bold.Of(broken.Name))
		for _, d := range broken.Diagnostics {
			out.Println("  ", d.String())
		}
	}
	for _, route := range report.Routes {
		out.Println(screen.Caution.Of("routing: "), route.String())
	}
	for _, guard := range report.Guards {
		out.Println(screen.Bad.Of("guard "), screen.Bold.Of(guard.Subject), ": ", guard.Change)
		for _, side := range guard.Sides() {
			out.Println("  ", strings.ReplaceAll(side, "\n", " "))
		}
	}
	for _, reach := range report.Reach {
		out.Println(screen.Caution.Of("reach: "), reach.String())
	}
	for _, loss := range report.Lost {
		out.Println(screen.Caution.Of("reach: "), loss.String())
	}
	if len(report.Skills)+len(report.Broken)+len(report.Routes)+len(report.Guards)+len(report.Reach)+len(report.Lost) > 0 {
		out.Println()
	}
	out.Println(report.Summary())
}
