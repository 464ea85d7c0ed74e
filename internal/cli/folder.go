package cli

import (
	"os"
	"path/filepath"
	"strings"

	"skillrun/internal/app"
	"skillrun/internal/base/fsx"
	"skillrun/internal/base/screen"
)

// enterFolder carries out -C, once. The words are the command's arguments and the values of its flags.
func (c *cli) enterFolder(words ...string) error {
	if c.folder == "" || c.hasEntered {
		return nil
	}
	for _, word := range words {
		if err := errIfInBoth(word, c.folder); err != nil {
			return err
		}
	}
	if err := os.Chdir(c.folder); err != nil {
		return app.Invalidf("-C %s: %v", c.folder, fsx.Cause(err))
	}
	c.hasEntered = true
	// The programs that cards run inherit PWD.
	return os.Setenv("PWD", fsx.Absolute("."))
}

// errIfInBoth refuses a word, such as plan.yaml or rows=@fees.csv, that names one file here and another in the folder.
// The shell completes the first, and the command would read the second.
func errIfInBoth(word, folder string) error {
	name := word
	if _, path, isMarked := app.CutFileMark(word); isMarked {
		name = path
	}
	other := filepath.Join(folder, name)
	here, notHere := os.Stat(name)
	there, notThere := os.Stat(other)
	if !filepath.IsAbs(name) && notHere == nil && notThere == nil && !here.IsDir() && !os.SameFile(here, there) {
		return app.Invalidf("with -C, %s could be %s or %s; write the whole path", name, fsx.Absolute(name), fsx.Absolute(other))
	}
	return nil
}

// asSeenFromStart returns a path that holds in the folder where the command was typed.
func (c *cli) asSeenFromStart(path string) string {
	if c.hasEntered {
		return fsx.Absolute(path)
	}
	return path
}

// sayWhereDotenvIs follows a message that tells the user to set something in .env. The message itself names no folder, since
// callers of a server get it too.
func (c *cli) sayWhereDotenvIs(message string) {
	if c.opened == nil || c.namedDir() == "" || !strings.Contains(message, " .env") {
		return
	}
	if places := c.opened.DotenvPlaces(); places != "" {
		c.stderr.Println(screen.Faint.Of(places))
	}
}
