package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"skillrun/engine/llm"
	"skillrun/engine/llm/llmtest"
	"skillrun/internal/base/value"
	"skillrun/planner/chat"
)

// cashier is a model that goes only by its prompt, so that it answers a retry as it would have the first time.
// It notes the order unasked, then pays, and plans a step again only if it has not been shown its result.
func cashier(request llm.Request) llmtest.Answer {
	_, prompt, _ := strings.Cut(llmtest.Prompt(request), "The example has ended")
	switch {
	case !strings.Contains(prompt, "\ns1 = {"):
		return llmtest.Answer{Text: "```plan\ns1 = note(name=\"note\")\n```"}
	case !strings.Contains(prompt, "\ns2 = {"):
		return llmtest.Answer{Text: "```plan\ns2 = pay(name=\"pay\")\n```"}
	}
	return llmtest.Answer{Text: "It is paid."}
}

func TestKilledTurnsRepeatNoWriteAndLoseNoTurn(t *testing.T) {
	t.Parallel()
	dir, service := t.TempDir(), &ledger{requested: func() {}}
	bank, model := httptest.NewServer(service), llmtest.NewServer(cashier)
	defer bank.Close()
	defer model.Close()
	// Each call has a key of its own, so the service applies a write twice if two plans make it.
	const keyed = ", headers: {Idempotency-Key: '${{ call.key }}'}}}\nidempotent: 1h"
	for name, text := range map[string]string{
		"note.yaml": payCard("note", bank.URL, keyed),
		"pay.yaml":  payCard("pay", bank.URL, keyed),
		"desk.yaml": "{name: desk, description: Helps., handler: {agent: {skills: [note, pay], unattended: [note]}}}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// send returns nil if the process was killed before it had replied. A lifetime of zero spares it.
	send := func(session, message string, lifetime time.Duration) *chat.Reply {
		cmd := exec.Command("skillrun", "chat", "desk", "--session", session, "--json", "--log", "off", "--dir", ".")
		var printed bytes.Buffer
		cmd.Dir, cmd.Stdin, cmd.Stdout = dir, strings.NewReader(message), &printed
		cmd.Env = append(os.Environ(), "SKILLRUN_MODEL=openai/stand-in", "OPENAI_BASE_URL="+model.URL+"/v1")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if lifetime > 0 {
			defer time.AfterFunc(lifetime, func() { _ = cmd.Process.Kill() }).Stop()
		}
		_ = cmd.Wait()
		var reply *chat.Reply
		if value.DecodeInto(printed.Bytes(), &reply) != nil && lifetime == 0 {
			t.Fatalf("%q got %s", message, &printed)
		}
		return reply
	}

	random, killed := rand.New(rand.NewPCG(3, 4)), 0
	// turnTime follows how long a turn takes, so that the kills fall all over one however busy the machine is.
	turnTime := 100 * time.Millisecond
	say := func(session, message string) *chat.Reply {
		reply := send(session, message, time.Duration(1+random.Int64N(int64(turnTime))))
		if reply != nil {
			turnTime = turnTime * 2 / 3
			return reply
		}
		killed, turnTime = killed+1, turnTime*11/10
		return send(session, message, 0)
	}
	for round := 0; killed < *kills; round++ {
		session := fmt.Sprint("round ", round)
		service.mu.Lock()
		service.applied, service.keys = map[string]int{}, map[string]bool{}
		service.mu.Unlock()
		reply := say(session, "Note it and pay")
		// A process that died just as it printed its question has that asked once more.
		for asked := 0; reply.Status == chat.Waiting && asked < 3; asked++ {
			reply = say(session, "yes")
		}
		service.mu.Lock()
		applied := fmt.Sprint(service.applied)
		service.mu.Unlock()
		if reply.Reply != "It is paid." || applied != "map[note:1 pay:1]" {
			t.Fatalf("round %d: the service applied %s, and the reply is %s", round, applied, value.JSON(reply))
		}
	}
}
