package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"skillrun/internal/app"
	"skillrun/internal/base/screen"
)

func (c *cli) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Create a catalog to start from",
		Long: `Create a catalog of working example cards in DIR. The default is the folder "manifests", where the
other commands look for it. If you choose another folder, work inside it or pass it as --dir.

init also writes the JSON Schemas that editors use for completion. It never overwrites a file: if
one exists with different content, nothing is written. Otherwise the missing files are added.

So that keys are not committed, init adds .env to .gitignore in DIR, and in the working folder if
that holds DIR.`,
		Example: `  skillrun init
  skillrun init --minimal
  skillrun init --ci github`,
		Args:              takes(0, 1, ""),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	minimal := cmd.Flags().Bool("minimal", false, "create one card instead of the whole starter catalog")
	var ci choice
	ci.define(cmd, cmd.Flags(), "ci", "also create a CI workflow that checks the catalog on this service", app.CIServices()...)
	return c.define(cmd, app.Written{Files: []string{}}, func(_ *cobra.Command, args []string) error {
		usual := c.catalogDir()
		if len(args) > 0 && c.options.Dir != "" && filepath.Clean(args[0]) != filepath.Clean(usual) {
			return app.Invalidf("%s and --dir %s both name the catalog's folder; give one of them", args[0], usual)
		} else if len(args) > 0 {
			c.options.Dir = args[0]
		}
		written, err := c.app().Init(app.InitRequest{Minimal: *minimal, CI: ci.value})
		if err != nil {
			return err
		}
		c.print(written, func(out *screen.Screen) {
			if len(written.Ignores) > 0 {
				out.Println("Added .env to ", strings.Join(written.Ignores, " and "), ", so that keys are not committed.")
			}
			for _, warning := range written.Warnings {
				out.Println(screen.Caution.Of("warning: "), warning)
			}
			if written.CI != "" {
				out.Println(written.CI, " checks the catalog; its first line says what to set.")
			}
			if len(written.Files) == 0 && written.CI != "" {
				return
			} else if len(written.Files) == 0 {
				out.Println("The catalog is in ", written.Dir, " already. Try:")
			} else {
				out.Println("Wrote ", counted(len(written.Files), "file"), " in ", written.Dir, ". Try:")
			}
			c.options.Dir = ""
			if filepath.Clean(written.Dir) != filepath.Clean(c.catalogDir()) {
				out.Println("  cd ", written.Dir)
			}
			out.Println("  skillrun list")
			out.Println(`  skillrun exec "`, written.Request, `"`)
			if written.CI == "" {
				out.Println("To check every change in CI, run this again with --ci github or --ci gitlab.")
			}
		})
		return nil
	})
}
