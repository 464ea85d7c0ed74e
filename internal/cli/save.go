package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/app"
	"skillrun/internal/base/files"
	"skillrun/internal/base/screen"
	"skillrun/internal/base/value"
)

// saving says where a run's result goes if it is a file, and whose file that is. path is "" without --save.
type saving struct {
	path   string
	caller skill.Caller
}

// checkPath refuses a path that cannot be used, before the run has written anything.
func (s saving) checkPath() error {
	if s.path == "" {
		return nil
	}
	if _, err := os.Lstat(s.path); err == nil {
		return app.Invalidf("%s exists; remove it, or give --save another path", s.path)
	}
	if folder, err := os.Stat(filepath.Dir(s.path)); err != nil || !folder.IsDir() {
		return app.Invalidf("there is no folder %s; create it, or give --save another path", filepath.Dir(s.path))
	}
	return nil
}

// saveResult saves the result of a run that has succeeded. If that is a file and it is not saved, it prints the command that would.
func (c *cli) saveResult(run *setup.Result) error {
	path := c.saving.path
	file, isFile := files.From(run.Output)
	switch {
	case run.Preview != nil:
	case !isFile && path != "":
		c.printError("the run succeeded, but its result is not a file, so nothing was saved")
		return exitFailed
	case path != "":
		saved, err := c.app().SaveFile(context.Background(), c.saving.caller, file.Ref, path, false)
		if err != nil {
			c.printError(fmt.Sprintf("the run succeeded, but its result was not saved: %v", err))
			c.printHowToSave(file)
			return exitFailed
		}
		c.printSaved(c.stderr, saved)
	case isFile && !c.json:
		c.printHowToSave(file)
	}
	return nil
}

func (c *cli) printHowToSave(file files.File) {
	command := "skillrun file " + file.Ref + " " + value.ShellQuote(file.Name)
	if user := c.saving.caller.ID; user != "" {
		command += " --as " + value.ShellQuote(user)
	}
	c.stderr.Println(screen.Faint.Of("`" + command + "` saves this file. `call` and `exec` do that themselves with --save PATH."))
	c.remindOfPlaceFlags()
}

func (c *cli) printSaved(out *screen.Screen, saved *app.Saved) {
	out.Println("Wrote ", counted(int(saved.Size), "byte"), " to ", c.asSeenFromStart(saved.Path), ".")
}
