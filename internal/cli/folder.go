package cli

import (
	"os"
	"strings"

	"skillrun/internal/app"
	"skillrun/internal/base/fsx"
	"skillrun/internal/base/screen"
)

// enterFolder carries out -C, once.
func (c *cli) enterFolder() error {
	if c.folder == "" || c.hasEntered {
		return nil
	}
	if err := os.Chdir(c.folder); err != nil {
		return app.Invalidf("-C %s: %v", c.folder, fsx.Cause(err))
	}
	c.hasEntered = true
	// The programs that cards run inherit PWD.
	return os.Setenv("PWD", fsx.Absolute("."))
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
