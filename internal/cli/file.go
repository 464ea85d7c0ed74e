package cli

import (
	"github.com/spf13/cobra"

	"skillrun/engine/skill"
	"skillrun/internal/app"
	"skillrun/internal/base/screen"
)

func (c *cli) fileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "file REF PATH",
		Short: "Save a file that a skill returned",
		Long: `Save a file that a skill returned. A skill returns a file as {name, type, size, ref}. Give that ref
as REF, and the place to save the file as PATH.`,
		Example: `  skillrun file REF orders.csv
  skillrun file "$(skillrun call export_orders --json | jq -r .output.ref)" orders.csv`,
		Args: takes(2, 2, "a file's ref and the path to save it at"),
	}
	var caller skill.Caller
	force := cmd.Flags().Bool("force", false, "overwrite PATH if it exists")
	cmd.Flags().Var((*endUser)(&caller), "as", "the end `USER` for whom the skill ran")
	cmd.Flags().Var((*nonEmptyFlag)(&caller.Name), "caller", "the `NAME` of the server's caller for whom the skill ran")
	return c.define(cmd, app.Saved{}, func(cmd *cobra.Command, args []string) error {
		saved, err := c.app().SaveFile(cmd.Context(), caller, args[0], args[1], *force)
		if err != nil {
			return err
		}
		c.print(saved, func(out *screen.Screen) { c.printSaved(out, saved) })
		return nil
	})
}
