package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"skillrun/engine/setup"
	"skillrun/internal/app"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// exitCode is also the error of a command that has printed all it has to say.
type exitCode int

const (
	exitDone exitCode = iota
	exitFailed
	exitRefused
	exitWaiting
	exitNoSkill
)

func (e exitCode) Error() string { return "exit status " + strconv.Itoa(int(e)) }

// exitOf is the exit code of a run or a plan.
func exitOf(status dag.Status) exitCode {
	switch status {
	case dag.Succeeded, setup.Planned:
		return exitDone
	case dag.Waiting, dag.Running, setup.Question:
		return exitWaiting
	case setup.NoSkill:
		return exitNoSkill
	}
	return exitFailed
}

// conclude prints a command's error, and returns its exit code.
func (c *cli) conclude(cmd *cobra.Command, err error) exitCode {
	if code, said := errors.AsType[exitCode](err); said || err == nil {
		return code
	}
	failure := app.Classify(err)
	if c.opened != nil && errors.Is(err, store.ErrNotFound) {
		if missing := c.opened.MissingJournal(); missing != nil {
			failure.Message = "no such run: " + missing.Error()
		}
	}
	c.printFailure(failure)
	if c.json && !c.printed {
		c.printJSON(failureDocument(c.blanks[cmd], failure))
	}
	if failure.Refused {
		return exitRefused
	}
	return exitFailed
}

func (c *cli) printFailure(failure *app.Failure) {
	if failure.Findings == nil {
		c.printError(failure.Message)
		c.sayWhereDotenvIs(failure.Message)
	}
	printFindings(c.stderr, failure.Findings)
}

// failureDocument keeps the fields of a command's usual document, so that a program can read either alike.
func failureDocument(blank any, failure *app.Failure) map[string]any {
	plain, _ := value.From(blank)
	document, isObject := plain.(map[string]any)
	if !isObject {
		document = map[string]any{}
	}
	document["status"], document["error"] = dag.Failed, failure
	if failure.Findings != nil {
		document["diagnostics"] = failure.Findings
	}
	return document
}
