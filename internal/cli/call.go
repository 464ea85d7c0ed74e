package cli

import (
	"context"

	"github.com/spf13/cobra"

	"skillrun/engine/setup"
)

func (c *cli) callCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "call ID [NAME=VALUE...]",
		Short: "Run one skill directly, without planning",
		Long: `Run one skill with the arguments that you give, and print its result. "skillrun show ID" lists the
arguments that a skill takes.

Write each argument as NAME=VALUE. The value is converted to the type that the card asks for. Write
an object or a list as JSON, or repeat the name for each item of a list. To give a file, write
NAME=@PATH.`,
		Example: `  skillrun call dates.count_days from=2027-01-01 to=2027-03-01
  skillrun call shop.refund_order order_id=A1003 --preview
  skillrun call dates.count_days --input @dates.yaml --json`,
		Args:              takes(1, -1, "a skill's id"),
		ValidArgsFunction: c.completeCall,
	}
	flags := c.newRunFlags(cmd)
	return c.define(cmd, blankRun(), func(cmd *cobra.Command, args []string) error {
		input, err := c.input(flags, args[1:])
		if err != nil {
			return err
		}
		return c.start(cmd.Context(), flags, func(ctx context.Context, options setup.RunOptions) (*setup.Result, error) {
			return c.app().Call(ctx, args[0], input, options)
		})
	})
}
