package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/app"
	"skillrun/internal/base/screen"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

func (c *cli) runsResume() *cobra.Command {
	cmd := c.aboutRun(&cobra.Command{
		Use:   "resume ID",
		Short: "Continue a run that failed, was cancelled or was interrupted",
		Long: `Continue a run that failed, was cancelled, or was left by a process that died. Steps that finished
are not repeated.`,
		Example: `  skillrun runs resume ID`,
	})
	how := &engine.Resumption{}
	cmd.Flags().BoolVar(&how.Latest, "latest", false, "use the current cards instead of those that the run started with")
	return c.resuming(cmd, how, nil)
}

func (c *cli) runsApprove() *cobra.Command {
	cmd := c.aboutRun(&cobra.Command{
		Use:   "approve ID",
		Short: "Approve a waiting call, or confirm a plan's writes",
		Long: `Approve a call that waits for approval, or confirm a plan's writes, and then continue the run.
"skillrun runs show ID" shows the question.`,
		Example: `  skillrun runs approve ID
  skillrun runs approve ID --step book`,
	})
	return c.deciding(cmd, engine.Approve)
}

func (c *cli) runsDeny() *cobra.Command {
	cmd := c.aboutRun(&cobra.Command{
		Use:     "deny ID",
		Short:   "Refuse a waiting call, or a plan's writes",
		Long:    `Refuse a call that waits for approval, or a plan's writes. A denial is final.`,
		Example: `  skillrun runs deny ID --reason 'over budget'`,
	})
	return c.deciding(cmd, engine.Deny)
}

func (c *cli) deciding(cmd *cobra.Command, action engine.Action) *cobra.Command {
	answer := answerFlags(cmd, action)
	cmd.Flags().BoolVar(&answer.All, "all", false, "answer for every waiting item of one for_each")
	cmd.Flags().StringVar(&answer.Reason, "reason", "", "your reason, as `TEXT` to record with the run")
	return c.resuming(cmd, &engine.Resumption{Answer: answer}, nil)
}

func answerFlags(cmd *cobra.Command, action engine.Action) *engine.Answer {
	answer := &engine.Answer{Action: action, By: skill.Local}
	cmd.Flags().Var((*nonEmptyFlag)(&answer.Step), "step", "the `PATH` of the step to answer, if several are waiting")
	cmd.Flags().
		Var((*nonEmptyFlag)(&answer.Digest), "digest", "the `DIGEST` printed with the question; the answer is refused if the question changed")
	return answer
}

func (c *cli) runsResolve() *cobra.Command {
	cmd := c.aboutRun(&cobra.Command{
		Use:   "resolve ID",
		Short: "Say whether an uncertain write happened, or choose among matches",
		Long: `A write is in doubt when it was sent and no clear answer came back. skillrun does not guess. Find
out from the service what happened, and then give --happened or --not-happened.

--not-happened sends the write again. To give up instead, first run "skillrun runs undo ID", and then
resolve. "skillrun runs cancel ID" gives up too, but leaves the run's earlier writes standing.
The exit code says how the run then stands, so it is 1 for a run that you gave up.

A run also waits when a step needs one match and found several. Pick one with --choose.`,
		Example: `  skillrun runs resolve ID --happened --output '{"reference": "BK1001"}'
  skillrun runs resolve ID --not-happened
  skillrun runs resolve ID --choose 2`,
	})
	answer, flags := answerFlags(cmd, engine.Choose), cmd.Flags()
	happened := flags.Bool("happened", false, "the write happened")
	notHappened := flags.Bool("not-happened", false, "the write did not happen, so send it again unless the run is being stopped")
	flags.Var((*count)(&answer.Choice), "choose", "the number of the match to use, counting from 1")
	var output nonEmptyFlag
	flags.Var(&output, "output", "with --happened, the skill's output as `JSON`")
	return c.resuming(cmd, &engine.Resumption{Answer: answer}, func() (err error) {
		switch chosen := answer.Choice > 0; {
		case *happened && !*notHappened && !chosen:
			answer.Action = engine.Happened
		case *notHappened && !*happened && !chosen:
			answer.Action = engine.NotHappened
		case *happened || *notHappened || !chosen:
			return app.Invalidf("give exactly one of --happened, --not-happened and --choose N")
		}
		if output == "" {
			return nil
		} else if !*happened {
			return app.Invalidf("--output goes with --happened")
		}
		answer.Output, err = value.Decode([]byte(output))
		if err != nil && strings.Contains(string(output), engine.OutputBlank) {
			return app.Invalidf(`in --output, replace each %s by what the service returned, with text in double quotes`, engine.OutputBlank)
		} else if err != nil {
			return app.Invalidf(`--output is not JSON (%v); write it in single quotes, as in '{"id": "A1"}' or '"some text"'`, err)
		}
		return nil
	})
}

func (c *cli) runsRetry() *cobra.Command {
	cmd := c.aboutRun(&cobra.Command{
		Use:   "retry ID",
		Short: "Retry the items that failed in a batch",
		Long: `Retry the failed items of a run's for_each steps, and the items that a stopped batch did not reach.
No write that happened is repeated.`,
		Example: `  skillrun runs retry ID`,
	})
	return c.resuming(cmd, commanded(engine.Retry), nil)
}

func (c *cli) runsCancel() *cobra.Command {
	cmd := c.aboutRun(&cobra.Command{
		Use:   "cancel ID",
		Short: "Stop a run",
		Long: `Stop a run. Writes that have already started are allowed to finish, and nothing is undone.
"skillrun runs undo ID" reverses a run's writes.`,
		Example: `  skillrun runs cancel ID`,
	})
	return c.resuming(cmd, commanded(engine.Cancel), nil)
}

func (c *cli) runsUndo() *cobra.Command {
	cmd := c.aboutRun(&cobra.Command{
		Use:   "undo ID",
		Short: "Reverse a run's writes",
		Long: `Reverse a run's writes, last first. Each write is reversed by the skill that its card names under
"undo". Writes that cannot be reversed are listed, and the exit code is then 1.`,
		Example: `  skillrun runs undo ID`,
	})
	return c.resuming(cmd, commanded(engine.Undo), nil)
}

func commanded(action engine.Action) *engine.Resumption {
	return &engine.Resumption{Answer: &engine.Answer{Action: action, By: skill.Local}}
}

// resuming defines a command that drives a run on. finishFlags, if there is one, completes how from the flags.
func (c *cli) resuming(cmd *cobra.Command, how *engine.Resumption, finishFlags func() error) *cobra.Command {
	drivingFlags(cmd, &how.Driving)
	if how.Answer == nil || how.Answer.Action != engine.Cancel && how.Answer.Action != engine.Undo {
		c.saveFlag(cmd)
	}
	return c.define(cmd, blankRun(), func(cmd *cobra.Command, args []string) error {
		if err := c.checkSavePath(); err != nil {
			return err
		}
		if finishFlags != nil {
			if err := finishFlags(); err != nil {
				return err
			}
		}
		resume := func(ctx context.Context, driving engine.Driving) (*setup.Result, error) {
			how.Driving = driving
			return c.app().ResumeRun(ctx, args[0], *how)
		}
		run, err := c.follow(cmd.Context(), how.Driving, resume)
		if c.nameQuestion(cmd.Context(), how.Answer, err) {
			run, err = c.follow(cmd.Context(), how.Driving, resume)
		}
		if err != nil {
			c.listWaiting(app.Waiting(err))
			return err
		}
		if isPartlyUndone(how.Answer, run) {
			c.print(run, func(out *screen.Screen) { out.Println("Run ", run.RunID, " is undone as far as it can be.") })
			_ = c.stdout.Flush() // the result comes before what is said of it; Main reports a failure
			c.warn(run.Error.Message)
			return exitFailed
		}
		if done := accomplished(how.Answer, run); done != "" {
			c.print(run, func(out *screen.Screen) { out.Println("Run ", run.RunID, " ", done, ".") })
			c.printWritesLeft(run)
			if run.Status == dag.Running {
				c.sayHowToSaveLater(run.RunID)
			}
			return nil
		}
		c.acknowledge(how.Answer, run)
		if isStoppedAsAsked(how.Answer, run) {
			c.print(run, func(*screen.Screen) {})
			c.warn(run.Warnings...)
			c.printBatches(&run.Result)
			c.printWritesLeft(run)
			return exitOf(run.Status)
		}
		return c.printRun(run)
	})
}

// acknowledge says that an answer was taken, where the error that follows could pass for its refusal.
func (c *cli) acknowledge(answer *engine.Answer, run *setup.Result) {
	switch {
	case answer == nil:
	case answer.Action == engine.Deny:
		c.stderr.Println("Your denial was recorded. Run ", run.RunID, " ", standing(run.Status), ".")
	case resolvesDoubt(answer) && (run.Status == dag.Cancelled || run.Status == dag.Failed):
		outcome := standing(run.Status)
		if run.Undone {
			outcome = "is " + undoneWord(len(run.WritesNotUndone))
		}
		c.stderr.Println("Your answer was recorded. Run ", run.RunID, " ", outcome, ".")
	}
}

func resolvesDoubt(answer *engine.Answer) bool {
	return answer != nil && (answer.Action == engine.Happened || answer.Action == engine.NotHappened)
}

// isStoppedAsAsked reports whether an answer has let a cancellation or an undo take effect, which is no error.
func isStoppedAsAsked(answer *engine.Answer, run *setup.Result) bool {
	return resolvesDoubt(answer) && run.Status == dag.Cancelled
}

// printWritesLeft says what remains of a run that a person has cancelled or undone.
func (c *cli) printWritesLeft(run *setup.Result) {
	if len(run.WritesNotUndone) > 0 {
		c.warn("these writes have not been undone: " + listed(run.WritesNotUndone))
	}
	if run.CanUndo {
		c.stderr.Println(screen.Faint.Of(wording.New(wording.UndoReverses, run.RunID).In(wording.English) + "."))
	}
}

// undoneWord words how far an undo has got, given how many writes remain.
func undoneWord(remaining int) string {
	if remaining > 0 {
		return "not fully undone"
	}
	return "undone"
}

// nameQuestion mends an answer that was refused for lack of a digest. At a terminal it shows the question, and gives
// the answer that question's digest if the person agrees. It reports whether it did.
func (c *cli) nameQuestion(ctx context.Context, answer *engine.Answer, err error) bool {
	refusal, isRefusal := errors.AsType[*engine.AnswerError](err)
	keys := c.person()
	if !isRefusal || refusal.Unnamed == nil || keys == nil {
		return false
	}
	asker := &asker{keyboard: keys}
	for _, prompt := range refusal.Unnamed {
		asker.show(prompt)
	}
	if asker.pick(ctx, "This is the run's current question. Is your answer meant for it?", no, yes, no) != yes {
		return false
	}
	answer.Digest = refusal.Unnamed[0].Digest
	if answer.All {
		answer.Digest = cmp.Or(refusal.Unnamed[0].LoopDigest, answer.Digest)
	}
	return true
}

// isPartlyUndone reports whether an undo was asked for, and has left only writes that have no undo.
func isPartlyUndone(answer *engine.Answer, run *setup.Result) bool {
	return answer != nil && answer.Action == engine.Undo && run.Status.Ended() &&
		len(run.Irreversible) > 0 && len(run.Irreversible) == len(run.WritesNotUndone)
}

// accomplished words what a command has done if that is all that was asked of it, whatever the run's status.
func accomplished(answer *engine.Answer, run *setup.Result) string {
	switch {
	case answer == nil:
	case run.Status == dag.Running:
		return "is running in another process, and your request was passed to it"
	case answer.Action == engine.Cancel && run.Status == dag.Cancelled:
		return "is cancelled"
	case answer.Action == engine.Undo && run.Undone && len(run.WritesNotUndone) == 0 && run.Status != dag.Waiting:
		return "is undone"
	}
	return ""
}

// standing words how a run stands once an answer has been taken.
func standing(status dag.Status) string {
	switch status {
	case dag.Waiting:
		return "is still waiting"
	case dag.Succeeded:
		return "went on without that call, and succeeded"
	}
	return "has ended as " + string(status)
}

// listWaiting shows the calls that an answer could name.
func (c *cli) listWaiting(prompts []engine.Prompt) {
	prompts = engine.Questions(prompts)
	var rows []screen.Line
	for _, prompt := range prompts[:min(len(prompts), maxListed)] {
		detail := value.Brief(prompt.Input, maxValueShown)
		if prompt.Kind == dag.Choice {
			detail = strconv.Itoa(len(prompt.Choices)) + " to choose from"
		}
		if prompt.Kind == dag.Approval && len(prompt.Facts) > 0 {
			detail += " where " + value.Brief(prompt.Facts, maxValueShown)
		}
		if prompt.Kind == dag.Approval && prompt.Message != "" {
			detail += " (" + oneLine(prompt.Message) + ")"
		}
		kind, digest := screen.Caution.Of(string(prompt.Kind)), screen.Faint.Of("--digest "+prompt.Digest)
		rows = append(rows, screen.Join(kind, screen.Bold.Of(prompt.Step), prompt.Skill, detail, digest))
	}
	c.stderr.Table(rows)
	if len(prompts) > maxListed {
		c.stderr.Println("…", andMore(len(prompts)-maxListed))
	}
}
