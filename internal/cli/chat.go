package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/app"
	"skillrun/internal/base/screen"
	"skillrun/internal/core/dag"
	"skillrun/internal/eval"
	"skillrun/planner/chat"
)

// chatFlags are those of the chat command.
type chatFlags struct {
	runFlags
	agent          string
	byHand, delete bool
	answers, now   nonEmptyFlag
}

func (c *cli) chatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chat [AGENT]",
		Short: "Talk to an assistant in the terminal",
		Long: `Talk to an assistant in the terminal. AGENT is the id of an agent card. Without it, the assistant
can use every skill in the catalog. This command needs a model.

With --session, the conversation continues where that session stopped. Edits to cards take effect
between turns. Ctrl-C stops the current turn, and Ctrl-D leaves.

From a pipe, each line is one message, and the line after a question is its answer. With --json,
each turn is printed as one line. If any turn fails, the exit code is 1 once the input ends.`,
		Example: `  skillrun chat shop.support --session ada
  echo 'Cancel order A1003' | skillrun chat --session ada --by-hand`,
		Args: takes(0, 1, ""),
	}
	flags := &chatFlags{}
	requestFlags(cmd, &flags.runFlags)
	cmd.Flags().
		BoolVar(&flags.byHand, "by-hand", false, "play the model yourself: save each prompt to a file, and exit with 3 until you answer it")
	cmd.Flags().Var(&flags.answers, "answers", "the `FOLDER` for the files of --by-hand (default: cache/answers in the state folder)")
	cmd.Flags().
		Var(&flags.now, "now", "tell the model that it is now this `TIME`; cards still use the real clock")
	cmd.Flags().BoolVar(&flags.delete, "delete", false, "delete the conversation that --session names, and exit")
	return c.define(cmd, blankReply(), func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			flags.agent = args[0]
		}
		if flags.Session == "" && (flags.byHand || flags.delete) {
			return app.Invalidf("--by-hand and --delete need the conversation's name; give it with --session NAME")
		}
		now, err := time.Parse(time.RFC3339, string(flags.now))
		if flags.now != "" && err != nil {
			return app.Invalidf("--now must be a time with its offset, such as 2024-05-15T15:00:00-05:00, not %q", flags.now)
		}
		conversations, err := c.app().Chat(app.ChatOptions{ByHand: flags.byHand, Answers: string(flags.answers), Now: now})
		if err != nil {
			return err
		}
		c.warnOfOtherUser(cmd.Context(), conversations, flags)
		if flags.delete {
			return conversations.Delete(cmd.Context(), flags.RunOptions)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		return c.converse(ctx, conversations, flags)
	})
}

// warnOfOtherUser catches a forgotten --as. A server must not do this: its callers' end users know nothing of each other.
func (c *cli) warnOfOtherUser(ctx context.Context, conversations *app.Chat, flags *chatFlags) {
	user, found := conversations.OtherUser(ctx, flags.RunOptions)
	if !found {
		return
	}
	began := "without --as"
	if user != "" {
		began = "with --as " + user
	}
	c.warn("the session " + flags.Session + " began " + began + "; each end user has a separate conversation, so this is not that one")
	_ = c.stderr.Flush() // there is nowhere left to say so
}

func blankReply() *chat.Reply {
	return &chat.Reply{Status: chat.Failed, Runs: []string{}, Warnings: []string{}}
}

// converse takes a turn for each line of input. A script learns from the exit code that one failed; a person has seen it.
func (c *cli) converse(ctx context.Context, conversations *app.Chat, flags *chatFlags) error {
	keys := c.person()
	if keys == nil {
		// A file's last line may lack its line break.
		lines := io.MultiReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), strings.NewReader("\n"))
		keys = &keyboard{out: screen.Plain(io.Discard, c.mask), input: bufio.NewReader(lines)}
	} else {
		keys.out.Println(screen.Faint.Of("Say what you want done. Ctrl-C stops a turn, and Ctrl-D leaves."))
		// A question that is still waiting must be seen, since the first message answers it.
		if said, err := conversations.Read(ctx, flags.RunOptions); err == nil && said.Question != nil {
			keys.out.Paragraph(screen.Caution.Of("question: "), said.Question.Text)
		}
		if !c.json && c.stdout.IsTerminal() {
			keys.editor = screen.NewEditor()
			defer keys.editor.Close()
		}
	}
	exit := exitDone
	for {
		keys.ended, keys.stop = false, nil
		text, ok := keys.readLine(ctx, cursor)
		if !ok {
			return exit
		}
		if text == "" {
			continue
		}
		keys.editor.Remember(text)
		failed, err := c.turn(ctx, conversations, text, flags)
		if failed && c.person() == nil {
			exit = exitFailed
		}
		if c.stdout.Flush() != nil || err != nil {
			return err // Main reports a failure to write
		}
		_ = c.stderr.Flush() // there is nowhere left to say so
	}
}

// chatTurn is a turn's line of JSON.
type chatTurn struct {
	Message  string      `json:"message"`
	Reloaded *app.Reload `json:"reloaded,omitempty"`
	*chat.Reply
	// Prompt and Answer are set under --by-hand, for a prompt that waits for its answer.
	Prompt string `json:"prompt_file,omitempty"`
	Answer string `json:"answer_file,omitempty"`
}

// turn sends one message, and prints what came of it. It returns an error only if no later message could do better.
func (c *cli) turn(ctx context.Context, conversations *app.Chat, text string, flags *chatFlags) (failed bool, err error) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	ctx = interruptible(ctx)
	if c.keyboard != nil {
		c.keyboard.stop = end
	}
	turn := chatTurn{Message: text, Reloaded: conversations.Reload(), Reply: blankReply()}
	turn.Session = flags.Session
	c.printReload(turn.Reloaded)
	live := &liveTurn{cli: c, ctx: ctx}
	options := flags.RunOptions
	options.Watch, options.Ask = live.watch, live.askStaffQuestions()
	var unanswered *eval.UnansweredError
	message := chat.Message{Text: text, Agent: flags.agent, Deliver: func(reply *chat.Reply) error {
		live.finish()
		turn.Reply, flags.Session = reply, reply.Session
		if errors.As(reply.Cause, &unanswered) {
			return unanswered
		}
		c.printTurn(turn)
		return c.stdout.Flush()
	}}
	if !c.json {
		message.OnProse = live.write
	}
	c.showProgress(ctx, "Thinking")
	_, err = conversations.Say(ctx, message, options)
	live.finish()
	switch {
	case unanswered != nil || errors.As(err, &unanswered):
		turn.Prompt, turn.Answer, turn.Status, turn.Error = unanswered.Prompt, unanswered.Answer, "unanswered", nil
		if c.json {
			c.printJSON(turn)
		}
		c.stderr.Println("Write the answer to ", unanswered.Prompt, " in ", unanswered.Answer, ", and send the same message again.")
		return false, exitWaiting
	case err == nil:
		return turn.Error != nil, nil
	case errors.As(err, new(*dag.ResolveError)), errors.As(err, new(*chat.ConflictError)):
		return true, err
	}
	failure := app.Classify(err)
	c.printFailure(failure)
	if c.json {
		c.stdout.Encoded(c.marshal(failureDocument(turn, failure)))
	}
	return true, nil
}

// printTurn prints what has not been streamed.
func (c *cli) printTurn(turn chatTurn) {
	switch {
	case c.json:
		c.stdout.Encoded(c.marshal(turn))
	case turn.Question != nil:
		c.stdout.Data(turn.Question.Text)
	}
	_ = c.stdout.Flush() // the reply comes before what is said of it; Main reports a failure
	if !c.json {
		c.warn(turn.Warnings...)
	}
	if turn.Error != nil {
		c.printError(coded(turn.Error))
	}
}

// liveTurn takes turns on the screen between a turn's prose and the progress of its plans.
type liveTurn struct {
	*cli
	ctx context.Context
	// inLine says that prose has been written, and its last line has not been ended.
	inLine bool
}

func (t *liveTurn) write(piece string) {
	if !t.inLine {
		t.finish()
		piece = strings.TrimLeft(piece, "\n")
	}
	t.inLine = true
	t.stdout.Piece(piece)
	_ = t.stdout.Flush() // Main reports a failure
}

// watch is Driving.Watch.
func (t *liveTurn) watch(step skill.StepResult) {
	if t.progress == nil {
		t.finish()
		t.showProgress(t.ctx, "Thinking")
	}
	if t.progress != nil {
		t.progress.watch(step)
	}
}

// finish ends the prose's line, or leaves the progress on the screen as it stands.
func (t *liveTurn) finish() {
	if t.inLine {
		t.stdout.Println()
		_ = t.stdout.Flush() // Main reports a failure
	}
	t.progress.finish(nil)
	t.inLine, t.progress = false, nil
}

// askStaffQuestions returns a Driving.Ask for the person at a terminal, who can also approve and settle writes in doubt.
// Confirmations and choices are the conversation's own, and are answered by the next message.
func (t *liveTurn) askStaffQuestions() func(context.Context, []engine.Prompt) []engine.Answer {
	keys := t.person()
	if keys == nil {
		return nil
	}
	asker := &asker{keyboard: keys, settled: map[promptKey]engine.Action{}}
	return func(ctx context.Context, prompts []engine.Prompt) []engine.Answer {
		defer t.progress.pause()()
		return asker.ask(ctx, slices.DeleteFunc(slices.Clone(prompts), func(p engine.Prompt) bool {
			return p.Kind == dag.Confirmation || p.Kind == dag.Choice
		}))
	}
}

func (c *cli) printReload(reload *app.Reload) {
	if reload == nil {
		return
	}
	for _, group := range []struct {
		verb  string
		files []string
	}{{"added", reload.Added}, {"changed", reload.Changed}, {"removed", reload.Removed}} {
		if len(group.files) > 0 {
			c.stderr.Println(screen.Faint.Of("reloaded: " + group.verb + " " + listed(group.files)))
		}
	}
	c.warn(reload.Faults...)
	_ = c.stderr.Flush() // there is nowhere left to say so
}
