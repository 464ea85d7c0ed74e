package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"skillrun/engine/setup"
	"skillrun/internal/app"
	"skillrun/internal/base/diag"
)

func (c *cli) execCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exec PLAN|REQUEST [NAME=VALUE...]",
		Short: "Run a request in words, or a plan file",
		Long: `Run a request in words, or a plan file.

A request is turned into a plan first. That needs a model, unless the request matches one of a
card's phrases. The plan's reads and checks run, and then you are asked to confirm its writes.

A plan file ends in .yaml, .yml or .json, or is - for standard input. Give its input as NAME=VALUE.
A plan file counts as reviewed, so its writes run without a confirmation.`,
		Example: `  skillrun exec "weekly sales report for north"
  skillrun exec trip.yaml seats=2`,
		Args:              takes(1, -1, "a plan file or a request"),
		ValidArgsFunction: completeDocuments,
	}
	flags := c.newRunFlags(cmd)
	noAnswerFlag(cmd, flags)
	return c.define(cmd, blankRun(), func(cmd *cobra.Command, args []string) error {
		if namesPlan(args) {
			return c.execPlan(cmd.Context(), flags, args[0], args[1:])
		}
		input, err := c.input(flags, nil)
		if err != nil {
			return err
		}
		return c.start(cmd.Context(), flags, func(ctx context.Context, options setup.RunOptions) (*setup.Result, error) {
			c.progress.doing("Planning")
			return c.app().Exec(ctx, strings.Join(args, " "), input, c.withPlanning(options))
		})
	})
}

// namesPlan reports whether the first argument is meant as a file. One that is missing must not go to a model.
func namesPlan(args []string) bool {
	name := args[0]
	wordsFollow := slices.ContainsFunc(args[1:], func(arg string) bool {
		_, _, isPair := app.SplitPair(arg)
		return !isPair
	})
	switch {
	case name == "-":
		return true
	case strings.ContainsFunc(name, unicode.IsSpace):
		return isFile(name) || app.IsDocument(name) && (hasFolder(name) || app.NearestDocument(name) != "")
	case app.IsDocument(name):
		return true
	case wordsFollow:
		return false
	}
	endings := []string{".yaml", ".yml", ".json"}
	misspelt := len(filepath.Ext(name)) > 2 && diag.Nearest(filepath.Ext(name), endings) != ""
	unfinished := slices.ContainsFunc(endings, func(ending string) bool { return isFile(name + ending) })
	return misspelt || unfinished || isFile(name) || hasFolder(name)
}

// hasFolder reports whether a name starts with a folder that exists, or as only a path does.
func hasFolder(name string) bool {
	first, _, nested := strings.Cut(filepath.ToSlash(name), "/")
	_, err := os.Stat(first)
	return nested && (err == nil || first == "" || first == "~")
}

func (c *cli) execPlan(ctx context.Context, flags *runFlags, name string, pairs []string) error {
	if name == "-" && flags.input == "@-" {
		return app.Invalidf("standard input cannot hold both the plan and --input; put one of them in a file")
	}
	plan, err := readFile(name, c.app().Limits().PlanBytes)
	if err != nil {
		return err
	}
	input, err := c.input(flags, pairs)
	if err != nil {
		return err
	}
	return c.start(ctx, flags, func(ctx context.Context, options setup.RunOptions) (*setup.Result, error) {
		return c.app().RunPlan(ctx, plan, input, options)
	})
}
