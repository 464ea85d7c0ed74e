package cli

import (
	"context"

	"github.com/spf13/cobra"

	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/internal/app"
	"skillrun/internal/base/screen"
	"skillrun/internal/core/dag"
)

func (c *cli) eventCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "event NAME [FIELD=VALUE...]",
		Short: "Send an event to the runs that wait for it",
		Long: `Send an event, and continue the runs that it wakes or starts. NAME must be declared under "events"
in skillrun.yaml.

The event is stored first, so a run that has started but is not waiting yet still receives it. A run
that starts later does not.`,
		Example:           `  skillrun event parcel_received --key 1Z999 --input '{"intact": true}'`,
		Args:              takes(1, -1, "an event's name"),
		ValidArgsFunction: c.completeEvent,
	}
	var event engine.Event
	flags := &runFlags{}
	cmd.Flags().Var((*nonEmptyFlag)(&event.Key), "key", "the `KEY` that the waiting step expects, such as an order's number")
	cmd.Flags().Var((*nonEmptyFlag)(&event.ID), "id", "a unique `ID`; a second event with the same id is ignored")
	cmd.Flags().Var(&flags.input, "input", "the event's data as `JSON|@FILE`; a file may be YAML, and @- reads standard input")
	drivingFlags(cmd, &flags.Driving)
	c.saveFlag(cmd)
	return c.define(cmd, app.Delivered{Runs: []*setup.Result{}}, func(cmd *cobra.Command, args []string) error {
		data, err := c.input(flags, args[1:])
		if err != nil {
			return err
		}
		if err := c.checkSavePath(); err != nil {
			return err
		}
		event.Name = args[0]
		var delivered *app.Delivered
		_, err = c.follow(cmd.Context(), flags.Driving, func(ctx context.Context, driving engine.Driving) (last *setup.Result, err error) {
			delivered, err = c.app().SendEvent(ctx, event, data, driving)
			if delivered != nil && len(delivered.Runs) > 0 {
				last = delivered.Runs[len(delivered.Runs)-1]
			}
			return last, err
		})
		if delivered == nil {
			return err
		}
		return c.printDelivered(delivered, err)
	})
}

// printDelivered ends as the worst of the runs did. failure is why one could not be taken up, which leaves the event stored.
func (c *cli) printDelivered(delivered *app.Delivered, failure error) error {
	c.print(delivered, func(*screen.Screen) {})
	switch {
	case delivered.Repeat:
		c.stderr.Println("An event with this id was already received, so this one is ignored.")
	case len(delivered.Due) == 0:
		c.stderr.Println("The event is stored. No run is waiting for its key. A run that has already started gets it if it waits before ",
			localTime(delivered.KeptUntil), "; a run that starts later does not.")
	case len(delivered.Runs) == 0 && failure == nil:
		c.stderr.Println("The event is stored, and another process is handling it.")
	}
	worst := dag.Succeeded
	if failure != nil {
		worst = dag.Failed
		c.warn("the event is stored, but " + failure.Error())
		c.sayWhereDotenvIs(failure.Error())
	}
	if len(delivered.Runs) == 0 && c.savePath != "" {
		c.warn("this command finished no run, so nothing was saved")
	}
	for _, run := range delivered.Runs {
		// An error is only an exit code. For a run that succeeded, it says that the result was not saved.
		var exit error
		if !c.json {
			exit = c.printRun(run)
		} else if run.Status == dag.Succeeded {
			exit = c.saveResult(run)
		}
		if run.Status == dag.Failed || run.Status == dag.Succeeded && exit != nil {
			worst = dag.Failed
		} else if worst == dag.Succeeded {
			worst = run.Status
		}
	}
	return exitOf(worst)
}

func (c *cli) completeEvent(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		names = c.app().EventNames()
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
