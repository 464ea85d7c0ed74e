// Package cli is the command line: flags, printing and exit codes. Each command decodes its arguments, calls one
// method of package app and prints the answer. To add one, write its file and list it in commands.
package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"skillrun/engine/setup"
	"skillrun/internal/app"
	"skillrun/internal/app/temporal"
	"skillrun/internal/base/screen"
	"skillrun/internal/core/config"
)

// cli is the state of one invocation.
type cli struct {
	// options holds the global flags, which a command may add to before it first calls app.
	options setup.Options
	// folder is the value of -C, and hasEntered says that the process has moved there.
	folder     string
	hasEntered bool
	json       bool
	log        choice
	// temporal is the address of Temporal, and cluster the connection to it.
	temporal string
	cluster  *temporal.Cluster
	// stdout is for results only.
	stdout, stderr *screen.Screen
	// blanks holds each command's JSON document with nothing in it, in which a failure is printed.
	blanks map[*cobra.Command]any

	// savePath is where a run's result goes if it is a file. It is "" without --save.
	savePath string

	opened *app.App
	// began says that the arguments were understood, and printed that the JSON document is out.
	began, printed bool
	keyboard       *keyboard
	progress       *progress
}

func (c *cli) commands() map[string][]*cobra.Command {
	return map[string][]*cobra.Command{
		writing: {
			c.initCommand(),
			c.demoCommand(),
			c.newCommand(),
			c.lintCommand(),
			c.listCommand(),
			c.showCommand(),
			c.graphCommand(),
			c.testCommand(),
			c.examplesCommand(),
			c.schemaCommand(),
			c.importCommand(),
			c.exportCommand(),
			c.addCommand(),
			c.updateCommand(),
			c.removeCommand(),
			c.diffCommand(),
			c.lspCommand(),
		},
		running: {
			c.searchCommand(),
			c.planCommand(),
			c.execCommand(),
			c.callCommand(),
			c.eventCommand(),
			c.chatCommand(),
			c.evalCommand(),
			c.serveCommand(),
			c.mcpCommand(),
		},
		operating: {
			c.runsCommand(),
			c.fileCommand(),
			c.statsCommand(),
			c.rolloutCommand(),
			c.disableCommand(),
			c.enableCommand(),
			c.loginCommand(),
			c.logoutCommand(),
			c.doctorCommand(),
			c.workerCommand(),
			c.versionCommand(),
		},
	}
}

// The groups of commands, by their titles in the help.
const (
	writing   = "Write skills:"
	running   = "Plan and run:"
	operating = "Operate:"
)

// Main runs the command line, and returns its exit code.
func Main(args []string) int {
	c := newCLI()
	root := c.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err != nil && !c.began {
		c.json = c.json || asksForJSON(args)
		err = app.Invalidf("%v\nSee `%s --help`.", err, cmd.CommandPath())
	}
	code := c.conclude(cmd, err)
	// A reader that has had enough, such as head, is no failure.
	if err := c.stdout.Flush(); err != nil && !errors.Is(err, syscall.EPIPE) {
		c.printError("the output could not be written: " + err.Error())
		code = cmp.Or(code, exitFailed)
	}
	if c.opened != nil {
		if err := c.opened.Close(); err != nil {
			c.warn(err.Error())
		}
	}
	if c.cluster != nil {
		c.cluster.Close()
	}
	_ = c.stderr.Flush() // there is nowhere left to say so
	return int(code)
}

func newCLI() *cli {
	c := &cli{options: setup.Options{Masker: &config.Masker{}}, blanks: map[*cobra.Command]any{}}
	c.stdout, c.stderr = screen.New(os.Stdout, c.resultMasker().Text), screen.New(os.Stderr, c.mask)
	return c
}

func (c *cli) mask(text string) string { return c.options.Masker.Text(text) }

// resultMasker is for what a command gives, which a script may go on to store. It leaves ordinary words alone.
func (c *cli) resultMasker() *config.Masker { return c.options.Masker.Distinct() }

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "skillrun",
		Short: "Check skills, plan requests with them, and run the plans",
		Long: `skillrun runs skills: the things that an AI agent can do, such as looking up an order or sending a
refund. You describe each skill in a YAML file called a card, and keep the cards in a folder called
the catalog. A language model turns a request into a plan of calls to those skills, and skillrun
checks the plan before it runs. Every run is recorded in a database called the journal.

Start with the examples below, which need no model. Add --help to any command to learn more.`,
		Example: `  skillrun init
  skillrun lint
  skillrun exec "weekly sales report for north"`,
		Version:       app.Version().Version,
		SilenceErrors: true, SilenceUsage: true,
	}
	flags := root.PersistentFlags()
	flags.VarP((*nonEmptyFlag)(&c.folder), "chdir", "C", "run as if skillrun had been started in this `FOLDER`")
	flags.StringVar(&c.options.Dir, "dir", "", "the `FOLDER` that holds the cards (default: SKILLRUN_DIR, or manifests)")
	flags.StringArrayVar(&c.options.Config, "config", nil, "a YAML `FILE` whose settings override skillrun.yaml; can be repeated")
	flags.StringVar(&c.options.StateDir, "state", "", "the state `FOLDER`, where runs are recorded (default: SKILLRUN_STATE, or .skillrun)")
	flags.StringVar(
		&c.options.Store,
		"store",
		"",
		"keep the journal in PostgreSQL at this `URL`, to share it between machines (default: SKILLRUN_STORE)",
	)
	flags.StringVar(&c.options.Model, "model", "", "the `MODEL`: PROVIDER/NAME, or a name under models (default: SKILLRUN_MODEL)")
	flags.StringVar(&c.temporal, "temporal", "", "send runs to the workers of the Temporal server at `HOST:PORT` (default: SKILLRUN_TEMPORAL)")
	flags.BoolVar(&c.json, "json", false, "print the result as one JSON document")
	c.log.define(
		root,
		flags,
		"log",
		"how calls are logged on stderr (default: SKILLRUN_LOG, or live progress on a terminal)",
		"text",
		"json",
		"off",
	)
	// These fail only for a flag that does not exist.
	_, _, _ = root.MarkPersistentFlagDirname("chdir"), root.MarkPersistentFlagDirname("dir"), root.MarkPersistentFlagDirname("state")
	commands := c.commands()
	for _, group := range []string{writing, running, operating} {
		root.AddGroup(&cobra.Group{ID: group, Title: group})
		for _, cmd := range commands[group] {
			cmd.GroupID = group
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID(operating)
	root.SetCompletionCommandGroupID(operating)
	return root
}

// define gives a command its action, and the blank form of its JSON document.
func (c *cli) define(cmd *cobra.Command, blank any, action func(cmd *cobra.Command, args []string) error) *cobra.Command {
	c.blanks[cmd] = blank
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.log.orFrom("SKILLRUN_LOG"); err != nil {
			return err
		}
		c.began = true
		words := slices.Clone(args)
		cmd.Flags().Visit(func(flag *pflag.Flag) { words = append(words, flag.Value.String()) })
		if err := c.enterFolder(words...); err != nil {
			return err
		}
		if !slices.Contains([]string{"serve", "mcp", "worker", "lsp"}, cmd.Name()) {
			cmd.SetContext(c.waitForEmbeddings(cmd.Context()))
		}
		return action(cmd, args)
	}
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	return cmd
}

func (c *cli) app() *app.App {
	if c.opened == nil {
		_ = c.enterFolder() // only tab completion has not done so yet, and it reports nothing
		options := c.options
		options.Dir, options.Logger, options.Store = c.catalogDir(), c.logger(), cmp.Or(options.Store, os.Getenv("SKILLRUN_STORE"))
		if settings := c.temporalOptions(); settings.Address != "" {
			c.cluster = temporal.New(settings)
			options.Cluster = c.cluster
		}
		c.opened = app.New(options)
	}
	return c.opened
}

// namedDir is the catalog's folder if the user named one.
func (c *cli) namedDir() string { return cmp.Or(c.options.Dir, os.Getenv("SKILLRUN_DIR")) }

// catalogDir lets commands work from inside a catalog too.
func (c *cli) catalogDir() string {
	if dir := c.namedDir(); dir != "" {
		return dir
	}
	if _, err := os.Stat(setup.DefaultDir); err != nil && isFile(config.FileName) {
		return "."
	}
	return setup.DefaultDir
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}
