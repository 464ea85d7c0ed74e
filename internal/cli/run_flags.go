package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/app"
)

// runFlags are those of the commands that start a run.
type runFlags struct {
	setup.RunOptions
	input nonEmptyFlag
}

func (c *cli) newRunFlags(cmd *cobra.Command) *runFlags {
	f, flags := &runFlags{}, cmd.Flags()
	flags.Var(&f.input, "input", "all the arguments, as `JSON|@FILE`; the file may be YAML, and @- reads standard input")
	c.saveFlag(cmd)
	flags.BoolVar(&f.DryRun, "dry-run", false, "check the plan and its input and show the steps, without running any")
	flags.BoolVar(&f.Preview, "preview", false, "run the reads and checks, and list the writes without making them")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "preview")
	flags.BoolVar(&f.AllowChanged, "allow-changed", false, "run a saved plan even if its skills have changed")
	flags.Var((*nonEmptyFlag)(&f.IdempotencyKey), "idempotency-key", "if a run already has this `KEY`, show it instead of running again")
	requestFlags(cmd, f)
	return f
}

// requestFlags are those that hold for every turn of a conversation too.
func requestFlags(cmd *cobra.Command, f *runFlags) {
	flags := cmd.Flags()
	flags.BoolVarP(
		&f.Yes,
		"yes",
		"y",
		false,
		"confirm the writes of a request's first plan; approvals and later plans still ask",
	)
	flags.BoolVar(&f.Sequential, "sequential", false, "run one step at a time")
	flags.Var((*nonEmptyFlag)(&f.Session), "session", "the `NAME` under which a conversation and remembered values are kept")
	flags.Var((*endUser)(&f.Caller), "as", "act for this end `USER`: an id, or JSON with id and claims")
	drivingFlags(cmd, &f.Driving)
}

func noAnswerFlag(cmd *cobra.Command, f *runFlags) {
	cmd.Flags().BoolVar(&f.NoAnswer, "no-answer", false, "print the plan's output, without asking the model to write an answer")
}

// drivingFlags are those of every command that drives a run, new or resumed.
func drivingFlags(cmd *cobra.Command, driving *engine.Driving) {
	cmd.Flags().Var((*count)(&driving.Parallel), "parallel", "the most calls to run at the same time (default: 1000)")
	cmd.Flags().Var((*duration)(&driving.Timeout), "timeout", "how long the run may take (default: limits.run_timeout)")
}

// endUser is the flag that names whom the local caller acts for.
type endUser skill.Caller

func (u *endUser) String() string { return u.ID }
func (u *endUser) Type() string   { return "string" }

func (u *endUser) Set(text string) error {
	user, err := app.ParseEndUser(text)
	if err == nil {
		u.ID, u.Claims = user.ID, user.Claims
	}
	return err
}

// input reads --input.
func (c *cli) input(flags *runFlags, pairs []string) (app.Input, error) {
	input, text := app.Input{Pairs: pairs}, string(flags.input)
	switch name, inFile := strings.CutPrefix(text, "@"); {
	case inFile:
		file, err := readFile(name, c.app().Limits().BodyBytes)
		input.Document = &file
		return input, err
	case app.IsDocument(text):
		return input, app.Invalidf("--input takes JSON, or a file's name after @; write --input @%s", text)
	case text != "":
		input.Document = &app.File{Name: "--input.json", Data: []byte(text)}
	}
	return input, nil
}

// start drives the new run that begin makes.
func (c *cli) start(ctx context.Context, flags *runFlags, begin func(context.Context, setup.RunOptions) (*setup.Result, error)) error {
	if err := c.checkSavePath(); err != nil {
		return err
	}
	return c.drive(ctx, flags.Driving, func(ctx context.Context, driving engine.Driving) (*setup.Result, error) {
		options := flags.RunOptions
		options.Driving = driving
		isJournalNew := c.app().MissingJournal() != nil
		run, err := begin(ctx, options)
		if err == nil && isJournalNew {
			c.app().WarnOfNewJournal(run)
		}
		return run, err
	})
}
