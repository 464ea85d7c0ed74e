package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"skillrun/engine/setup"
	"skillrun/internal/app"
	"skillrun/internal/base/files"
	"skillrun/internal/base/screen"
	"skillrun/internal/base/value"
)

// saveFlag is that of every command that can finish a run and print its result.
func (c *cli) saveFlag(cmd *cobra.Command) {
	cmd.Flags().Var((*nonEmptyFlag)(&c.savePath), "save", "save a result that is a file at this `PATH`, which must not exist")
}

// checkSavePath refuses a path that cannot be used, before the run has written anything.
func (c *cli) checkSavePath() error {
	path := c.savePath
	if path == "" {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return app.Invalidf("%s exists; remove it, or give --save another path", path)
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return app.Invalidf("there is no folder %s; create it, or give --save another path", filepath.Dir(path))
	}
	return nil
}

// saveOption returns --save as it was given, with a space before it, or "".
func (c *cli) saveOption() string {
	if c.savePath == "" {
		return ""
	}
	return " --save " + value.ShellQuote(c.savePath)
}

// carryingSave adds --save, if it was given, to each command in a text that would continue the run.
func (c *cli) carryingSave(runID, text string) string {
	for _, verb := range []string{"approve", "resolve", "resume", "retry"} {
		command := "`skillrun runs " + verb + " " + runID
		text = strings.ReplaceAll(text, command, command+c.saveOption())
	}
	return text
}

// sayHowToSaveLater is for a run that another process will finish.
func (c *cli) sayHowToSaveLater(runID string) {
	if c.savePath != "" {
		c.stderr.Println("Nothing was saved. Once the run has succeeded, `skillrun runs resume ", runID, c.saveOption(), "` saves its result.")
	}
}

// saveResult saves the result of a run that has succeeded. If that is a file and it is not saved, it prints the command that would.
func (c *cli) saveResult(run *setup.Result) error {
	path := c.savePath
	file, isFile := files.From(run.Output)
	switch {
	case run.Preview != nil:
	case !isFile && path != "":
		c.printError("the run succeeded, but its result is not a file, so nothing was saved")
		return exitFailed
	case path != "":
		saved, err := c.app().SaveRunFile(context.Background(), run.RunID, file.Ref, path)
		if err != nil {
			c.printError(fmt.Sprintf("the run succeeded, but its result was not saved: %v", err))
			c.printHowToSave(run.RunID, file)
			return exitFailed
		}
		c.printSaved(c.stderr, saved)
	case isFile && !c.json:
		c.printHowToSave(run.RunID, file)
	}
	return nil
}

// printHowToSave relies on the resume of a run that has succeeded, which only prints its result again.
func (c *cli) printHowToSave(runID string, file files.File) {
	command := "skillrun runs resume " + runID + " --save " + value.ShellQuote(file.Name)
	c.stderr.Println(screen.Faint.Of("`" + command + "` saves this file, and runs nothing again."))
	c.remindOfPlaceFlags()
}

func (c *cli) printSaved(out *screen.Screen, saved *app.Saved) {
	out.Println("Wrote ", counted(int(saved.Size), "byte"), " to ", c.asSeenFromStart(saved.Path), ".")
}
