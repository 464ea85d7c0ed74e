package chat_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"skillrun/engine"
	"skillrun/engine/llm"
	"skillrun/engine/llm/llmtest"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/dev/testserver"
	"skillrun/planner/chat"
)

func TestEachPromptStartsWithTheOneBefore(t *testing.T) {
	d := newDesk(t, "")
	d.say("Hello", chat.Replied, "Hello.")
	d.askToCancel()
	d.system = d.replica()
	d.say("yes", chat.Replied, plan(`s3 = nothing()`), plan(`s3 = len(s1.log)`), "Cancelled.")
	contains(t, d.lastMessage(), "s3 = 100")
	contains(t, d.lastRequest().System, "Be kind.")
	requests := d.model.Requests()
	for i, request := range requests[1:] {
		before := requests[i]
		if request.System != before.System || !slices.Equal(request.Messages[:len(before.Messages)], before.Messages) {
			t.Errorf("prompt %d does not start with the one before:\n%s", i+1, llmtest.Prompt(request))
		}
	}
}

func TestTheExampleEndsBeforeTheFirstRealMessage(t *testing.T) {
	d := newDesk(t, "")
	d.say("Hello", chat.Replied, "Hello.")
	d.say("Ship it", chat.Replied, "Ship what?")
	prompt := llmtest.Prompt(d.lastRequest())
	parts := strings.Split(prompt, "The example has ended")
	if len(parts) != 2 || !strings.Contains(parts[0], "ship_crate(") || strings.Contains(parts[1], "crate") {
		t.Fatalf("the prompt is:\n%s", prompt)
	}
	contains(t, parts[1], `User: "Hello"`, `User: "Ship it"`)
}

func TestProseStreamsAndPlansDoNot(t *testing.T) {
	d := newDesk(t, "")
	var pieces []string
	var steps []chat.Step
	reply := d.send(chat.Message{
		Text:    "My orders?",
		OnProse: func(piece string) { pieces = append(pieces, piece) },
		OnStep:  func(step chat.Step) { steps = append(steps, step) },
	}, chat.Replied, "Let me look.\n"+plan(`s1 = list_orders()`)+"\nYou have none.", "You have two orders.")
	if want := "Let me look.\n\nYou have two orders."; reply.Reply != want || strings.Join(pieces, "") != want || len(pieces) < 4 {
		t.Errorf("got %q in the pieces %q", reply.Reply, pieces)
	}
	if want := (chat.Step{ID: "s1", Skill: "list_orders", Title: "list_orders", Status: dag.Succeeded}); !slices.Contains(steps, want) {
		t.Errorf("the steps are %+v", steps)
	}
}

func TestAResentMessageGetsItsStoredReply(t *testing.T) {
	d := newDesk(t, "")
	d.queue(plan(`s1 = add_note(id="A100")`), "Noted.", "Bye.")
	first, _ := d.try(d.system, chat.Message{Text: "Note A100"}, "k")
	_, _ = d.try(d.system, chat.Message{Text: "Thanks"}, "l")
	again, err := d.try(d.replica(), chat.Message{Text: "Note A100"}, "k")
	if err != nil || again.Reply != "Noted." || !slices.Equal(again.Runs, first.Runs) || len(d.model.Requests()) != 3 {
		t.Errorf("got %+v, %v", again, err)
	}
	_, err = d.try(d.system, chat.Message{Text: "Note B200"}, "k")
	if !errors.Is(err, store.ErrKeyReused) {
		t.Errorf("another message under the key gave %v", err)
	}
	d.wrote("add_note A100")
}

// onEachJournal runs a test with the journal in SQLite and in PostgreSQL.
func onEachJournal(t *testing.T, test func(*desk)) {
	t.Run("sqlite", func(t *testing.T) { test(newDesk(t, "")) })
	t.Run("postgres", func(t *testing.T) {
		address := testserver.Postgres(t).NewDatabase(t)
		d := newDesk(t, "")
		d.options.Store = address
		d.system = d.replica()
		test(d)
	})
}

func TestADoubledYesConfirmsNothingMore(t *testing.T) {
	for _, key := range []string{"", "another"} {
		onEachJournal(t, func(d *desk) {
			d.askToCancel()
			second, doubled := d.replica(), make(chan *chat.Reply, 1)
			// The second "yes" arrives at another replica while the model is writing its next plan.
			d.model.Queue(llmtest.Answer{Text: plan(`s3=cancel(id="B200")`), AfterPiece: func(string) {
				go func() {
					reply, _ := d.try(second, chat.Message{Text: "yes"}, key)
					doubled <- reply
				}()
				time.Sleep(time.Second / 2)
			}})
			first, err := d.try(d.system, chat.Message{Text: "yes", OnProse: func(string) {}}, "")
			if again := <-doubled; err != nil || again == nil || again.Question == nil || again.Question.ID != first.Question.ID {
				d.Fatalf("got %+v and %+v, %v", first, again, err)
			}
			d.wrote("cancel A100")
		})
	}
}

func TestMessagesAtOnceAreTakenOneAtATime(t *testing.T) {
	onEachJournal(t, func(d *desk) {
		const count = 8
		replicas := []*setup.System{d.system, d.replica()}
		var group sync.WaitGroup
		for i := range count {
			d.queue("Right.")
			group.Go(func() {
				_, err := d.try(replicas[i%2], chat.Message{Text: fmt.Sprint("Message ", i)}, "")
				if err != nil {
					d.Error(err)
				}
			})
		}
		group.Wait()
		said, err := d.system.Conversation(d.Context(), skill.Caller{}, "s")
		if err != nil || len(said.Turns) != count || len(d.lastRequest().Messages) != 2*count-1 {
			d.Errorf("got %+v, %v", said, err)
		}
	})
}

func TestAConversationIsItsUsersOwn(t *testing.T) {
	onEachJournal(t, func(d *desk) {
		ctx, ada := d.Context(), skill.Caller{Name: "shop", ID: "ada"}
		d.queue(plan(`s1 = cancel(id="A100")`))
		asked, err := d.system.Chat(ctx, chat.Message{Text: "Cancel A100", Session: "s"}, setup.RunOptions{Caller: ada})
		if err != nil || asked.Question == nil {
			d.Fatalf("got %+v, %v", asked, err)
		}
		for _, other := range []skill.Caller{{Name: "shop", ID: "bo"}, {Name: "shop", ID: "shop"}, {Name: "bank", ID: "ada"}, {}} {
			listed, _ := d.system.Conversations(ctx, other, time.Time{}, 10)
			_, unread := d.system.Conversation(ctx, other, "s")
			press := button(asked, true)
			press.Session = "s"
			_, unanswered := d.system.Chat(ctx, press, setup.RunOptions{Caller: other})
			if len(listed) > 0 || unread == nil || unanswered == nil || d.system.DeleteConversation(ctx, other, "s") == nil {
				d.Errorf("%+v reached it", other)
			}
			d.queue("Yes to what?")
			_, err = d.system.Chat(ctx, chat.Message{Text: "yes", Session: "s"}, setup.RunOptions{Caller: other})
			if err != nil || strings.Contains(llmtest.Prompt(d.lastRequest()), "A100") {
				d.Errorf("%+v got %v, after the prompt:\n%s", other, err, d.lastMessage())
			}
		}
		listed, err := d.system.Conversations(ctx, ada, time.Time{}, 10)
		if err != nil || len(listed) != 1 || listed[0].Title != "Cancel A100" {
			d.Errorf("got %+v, %v", listed, err)
		}
		err = d.system.DeleteConversation(ctx, ada, "s")
		run, _ := d.system.Engine.Outcome(ctx, asked.Runs[0])
		if _, unread := d.system.Conversation(ctx, ada, "s"); err != nil || unread == nil || run.Status != dag.Failed {
			d.Errorf("the deletion gave %v, and left the run %s", err, run.Status)
		}
		_, err = d.system.Engine.Store.Prune(ctx, 0)
		listed, _ = d.system.Conversations(ctx, skill.Caller{}, time.Time{}, 10)
		if err != nil || len(listed) > 0 {
			d.Errorf("pruning left %+v, %v", listed, err)
		}
		d.wrote()
	})
}

// silent is a model that never answers.
type silent struct{}

func (silent) Generate(ctx context.Context, _ llm.Request) (llm.Reply, error) {
	<-ctx.Done()
	return llm.Reply{}, ctx.Err()
}

func TestAFailingModelEndsOnlyItsTurn(t *testing.T) {
	for code, failure := range map[skill.Code]llmtest.Answer{
		skill.RateLimited:   {Fail: llm.RateLimited},
		skill.Unavailable:   {Text: "Your note has been", BreakOff: true},
		skill.InvalidOutput: {Text: "Your note has been", Fail: llm.CutOff},
	} {
		d := newDesk(t, "")
		d.queue(plan(`s1 = add_note(id="A100")`))
		d.model.Queue(failure)
		reply, err := d.try(d.system, chat.Message{Text: "Note A100", OnProse: func(string) {}}, "")
		if err != nil || reply.Status != chat.Failed || reply.Error.Code != code {
			t.Fatalf("want %s, got %+v, %v", code, reply, err)
		}
		d.say("Note A100", chat.Replied, "Noted.")
		d.wrote("add_note A100")
	}

	d := newDesk(t, "")
	d.options.LLM = silent{}
	slow := setup.RunOptions{Session: "s", Driving: engine.Driving{Timeout: 50 * time.Millisecond}}
	reply, err := d.replica().Chat(t.Context(), chat.Message{Text: "Hello?", Agent: "support"}, slow)
	if err != nil || reply.Error == nil || reply.Error.Code != skill.Timeout {
		t.Fatalf("got %+v, %v", reply, err)
	}
	d.say("Anyone there?", chat.Replied, "I am.")
}

func TestAConversationOf500TurnsGoesOn(t *testing.T) {
	const contextTokens = 12_000
	d := newDesk(t, fmt.Sprintf("limits: {context_tokens: %d}", contextTokens))
	compactions, before := 0, ""
	for i := 1; i <= 500; i++ {
		d.say(fmt.Sprint("How is order ", i), chat.Replied, plan(fmt.Sprintf(`s%d = get_order(id="%[1]d")`, i)), "It is on its way.")
		prompt := llmtest.Prompt(d.lastRequest())
		if len(prompt) > 4*contextTokens {
			t.Fatalf("the prompt of turn %d has %d bytes", i, len(prompt))
		}
		if !strings.HasPrefix(prompt, before) {
			compactions++
		}
		before = prompt
	}
	if compactions == 0 || compactions > 100 {
		t.Errorf("the provider's cache was lost %d times", compactions)
	}
	d.system = d.replica()
	d.say("And the first?", chat.Replied, plan(`s501 = s1.log[99]`), "There.")
	contains(t, d.lastMessage(), `s501 = "event 100"`)
}
