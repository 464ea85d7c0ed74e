package cli

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"skillrun/internal/app"
	"skillrun/internal/author/cardtest"
	"skillrun/internal/base/screen"
)

func (c *cli) testCommand() *cobra.Command {
	var request app.TestRequest
	var junit, session, caller, user nonEmptyFlag
	cmd := &cobra.Command{
		Use:   "test [ID...]",
		Short: "Run the tests written in the cards",
		Long: `Run the cases under each card's "tests" key. They need no secret, model or network, and do not
change the state folder.

Name skills, domains or patterns such as 'travel.*'. With no name, every card is tested.`,
		Example: `  skillrun test
  skillrun test travel.book_flight --junit report.xml
  skillrun test --record ada`,
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return c.completeID(cmd, nil, typed)
		},
	}
	cmd.Flags().Var(&junit, "junit", "also write the results to `FILE` as JUnit XML")
	cmd.Flags().BoolVar(&request.Live, "live", false, "use the real model, and really make the calls (writes too) that a test does not mock")
	cmd.Flags().Var(&session, "record", "save the conversation of this `SESSION` as a test in its agent card, then run the tests")
	cmd.Flags().Var(&caller, "caller", "the `NAME` of the caller whose conversation --record reads")
	cmd.Flags().Var(&user, "as", "the id of the end `USER` whose conversation --record reads")
	blank := cardtest.Report{Tests: []cardtest.Outcome{}, Untaken: []cardtest.Untaken{}, Untested: []string{}}
	return c.define(cmd, blank, func(cmd *cobra.Command, ids []string) error {
		request.IDs = ids
		if session != "" || caller != "" || user != "" {
			id, err := c.recordTest(cmd, app.RecordRequest{Session: string(session), Caller: string(caller), User: string(user)}, ids)
			if err != nil {
				return err
			}
			request.IDs = []string{id}
		}
		report, err := c.app().Test(interruptible(cmd.Context()), request)
		if err != nil {
			return err
		}
		c.print(report, func(out *screen.Screen) { printTests(out, report) })
		if junit != "" {
			if err := writeJUnit(string(junit), report); err != nil {
				return err
			}
		}
		if report.Failed > 0 {
			return exitFailed
		}
		return exitDone
	})
}

// recordTest saves a conversation as a test, and returns the id of the card that got it.
func (c *cli) recordTest(cmd *cobra.Command, request app.RecordRequest, ids []string) (string, error) {
	switch {
	case request.Session == "":
		return "", app.Invalidf("--caller and --as say whose conversation is recorded; name it with --record SESSION")
	case len(ids) > 1:
		return "", app.Invalidf("--record adds a test to one card; name that one, or none for the conversation's own")
	case len(ids) == 1:
		request.Agent = ids[0]
	}
	recorded, err := c.app().RecordTest(cmd.Context(), request)
	if err != nil {
		return "", err
	}
	c.stderr.Println(
		"Added a test of ",
		counted(recorded.Turns, "turn"),
		" to ",
		recorded.File,
		". Read it for personal data before you commit it.",
	)
	why := "A test stops at the first turn that failed, has not ended or came with files."
	if recorded.Diverged != "" {
		why = "Turn " + strconv.Itoa(recorded.Turns+1) + " does not replay as it happened: " + oneLine(recorded.Diverged) +
			". A card may have changed since, or one call gave two results in a turn, of which a test holds only the first."
	}
	if recorded.LeftOut > 0 {
		c.stderr.Println("Left out ", counted(recorded.LeftOut, "turn"), ". ", why)
	}
	return recorded.ID, nil
}

func writeJUnit(name string, report *cardtest.Report) error {
	document, err := report.JUnit()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(name), 0o777)
	}
	if err == nil {
		err = os.WriteFile(name, document, 0o666)
	}
	return err
}

func printTests(out *screen.Screen, report *cardtest.Report) {
	for _, test := range report.Tests {
		if len(test.Failures) == 0 {
			out.Println(screen.Good.Of("ok    "), test.Skill, ": ", test.Name)
			for _, note := range test.Notes {
				out.Println("      ", screen.Caution.Of("note: "), note)
			}
			continue
		}
		out.Println(screen.Bad.Of("FAIL  "), screen.Bold.Of(test.Skill+": "+test.Name))
		for _, failure := range test.Failures {
			out.Println("      ", screen.Faint.Of(failure.Pos.String()+": "), oneLine(failure.Message))
			for line := range strings.Lines(failure.Hint) {
				out.Println("        ", strings.TrimSuffix(line, "\n"))
			}
		}
	}
	if len(report.Untaken) > 0 {
		out.Println()
		out.Println(screen.Caution.Of("No test triggers these checks:"))
		for _, check := range report.Untaken {
			out.Println("  ", screen.Faint.Of(check.String()+": "), check.Skill, ": ", check.If)
		}
	}
	verdict := screen.Good.Of("all passed")
	if report.Failed > 0 {
		verdict = screen.Bad.Of(strconv.Itoa(report.Failed) + " failed")
	}
	summary := screen.Join("Ran ", counted(len(report.Tests), "test"), ": ", verdict, ".")
	if len(report.Tests) == 0 {
		summary = screen.Join(`There are no tests; add some under "tests" in a card.`)
	} else if out.Println(); len(report.Untested) > 0 {
		summary = screen.Join(summary, " Cards with no tests of their own: ", strconv.Itoa(len(report.Untested)), ".")
	}
	out.Println(summary)
}
