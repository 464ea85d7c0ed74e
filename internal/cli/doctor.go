package cli

import (
	"github.com/spf13/cobra"

	"skillrun/internal/app"
	"skillrun/internal/base/screen"
	"skillrun/internal/core/dag"
)

func (c *cli) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that the journal, models, secrets and connections work",
		Long: `Check the cards, the journal, and every model, secret, connection, caller and webhook in the configuration.

Each model is asked one short question. Each connection is opened, signs in if it needs to, and
lists its tools if it is an MCP server. No other skill is called.

The exit code is 1 if a check fails, if there are cards and none is ready, or if a caller or a webhook
lacks its secret. Any other setting that is missing is only listed, since skills that do not need it
still work.`,
		Example: `  skillrun doctor
  skillrun doctor --config _production.yaml`,
		Args: takes(0, 0, ""),
	}
	return c.define(cmd, app.Checkup{Checks: []app.Check{}}, func(cmd *cobra.Command, _ []string) error {
		ctx := interruptible(cmd.Context())
		c.showProgress(ctx, "Checking")
		checkup, err := c.app().Doctor(ctx)
		c.progress.finish(nil)
		if err != nil {
			return err
		}
		c.print(checkup, func(out *screen.Screen) {
			marks := map[app.Health]dag.Status{app.Healthy: dag.Succeeded, app.Faulty: dag.Failed}
			for _, check := range checkup.Checks {
				out.Println(statusMark(marks[check.Status]), " ", check.Kind, " ", screen.Bold.Of(check.Name), ": ", oneLine(check.Message))
			}
		})
		if !checkup.OK {
			return exitFailed
		}
		return nil
	})
}
