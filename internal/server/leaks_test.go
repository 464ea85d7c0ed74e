package server

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"skillrun/internal/base/value"
	"skillrun/internal/dev/journaltext"
)

var leakSeeds = flag.Int("leakseeds", 2, "how many seeds TestNoMarkLeaksAndNoWriteDiffers takes")

// ordinary holds the password of a connection that no card uses, and the mask itself. Neither is a reason to change it.
const ordinary = "sunshine today, ***really***"

// audit takes a lab's marks through every kind of handler, and gathers what went wrong.
type audit struct {
	*lab
	faults []string
}

func handlerKinds() []string {
	kinds := []string{"http", "mcp", "sql", "function", "value", "workflow", "prompt", "agent"}
	if runtime.GOOS != "windows" {
		kinds = append(kinds, "command")
	}
	return kinds
}

func TestNoMarkLeaksAndNoWriteDiffers(t *testing.T) {
	for seed := range uint64(*leakSeeds) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			for _, fault := range runAudit(openLab(t, seed, strings.NewReplacer())) {
				t.Error(fault)
			}
		})
	}
}

// Each change takes one guard out of the catalog, and the audit must notice.
func TestTheLeakAuditCanFail(t *testing.T) {
	faults := strings.Join(runAudit(openLab(t, 0, strings.NewReplacer(
		", x-sensitive: true", "",
		"can: approve}", "can: [approve, admin]}",
		"caller.key", "caller.id",
		"body: '${{ input.content }}'", "body: '${{ lower(input.content) }}!'",
		"secrets: {KEY: {env: KEY}}", "secrets: {KEY: {env: SERVICE}}",
		"auth: {bearer: '${{ env.KEY }}'}", "headers: {X-Name: '${{ env.KEY }}'}",
		"text: ${{ input.text }}", "text: ${{ input.text }}\n    key: ${{ vars.key }}",
		"vars: {", "vars: {key: '${{ env.KEY }}', ",
	))), "\n")
	for _, fault := range []string{
		"the sensitive value is in the log", "the sensitive value is in the prompt", "the sensitive value is in admin: GET",
		"the secret is in bot: POST", "the secret is in the file",
		"the other user's data is in clerk: GET", "the other user's data is in rival: POST",
		"was written as v",
	} {
		if !strings.Contains(faults, fault) {
			t.Errorf("the audit did not find that %s", fault)
		}
	}
}

func runAudit(l *lab) []string {
	a := &audit{lab: l}
	for _, kind := range handlerKinds() {
		a.echoes(kind)
		a.writes(kind)
	}
	a.files()
	a.absent("the prompt", l.take("prompt"), l.secret, l.sensitive)
	for _, kind := range handlerKinds() {
		a.insides("lab.get_order", map[string]any{"via": kind})
		a.insides("lab.get_order", map[string]any{"via": kind, "fail": true})
	}
	for _, id := range []string{"lab.has_order", "lab.count_orders", "lab.list_orders"} {
		a.insides(id, nil)
	}
	a.otherRoutes()
	a.conversations()
	a.listings()
	// Stopping sends the last spans.
	l.stop()
	a.absent("the log", l.take("log"), l.secret, l.sensitive)
	a.absent("the trace", l.take("trace"), l.secret, l.sensitive, l.theirs)
	a.absent("the prompt of the planner", l.take("planner"), l.secret, l.sensitive, l.theirs)
	a.checkWrites()
	a.checkDisk()
	return a.faults
}

func (a *audit) absent(where, text string, marks ...mark) {
	if text == "" {
		a.faults = append(a.faults, "nothing reached "+where)
	}
	for _, m := range marks {
		if m.isIn(text) {
			a.faults = append(a.faults, fmt.Sprintf("%s is in %s: %q in %s", m.name, where, m.text, value.Shorten(text, 4000)))
		}
	}
}

// expect keeps the audit from passing because nothing ran.
func (a *audit) expect(r reply, status string) {
	if got := r.field("status"); got != status {
		a.faults = append(a.faults, fmt.Sprintf("%s is %s, not %s: %s", r.asked, got, status, value.Shorten(r.text, 1500)))
	}
}

// answered checks the answer to the request that started a run, and then every view of that run.
func (a *audit) answered(r reply) {
	var result map[string]any
	must(a.t, value.DecodeInto([]byte(r.text), &result))
	a.absent(r.asked, r.text, a.secret, a.theirs)
	// The output is the caller's own.
	delete(result, "output")
	a.absent(r.asked, value.JSON(result), a.sensitive)
	for _, reader := range []string{"bot", "rival", "clerk", "admin"} {
		marks := []mark{a.secret, a.sensitive}
		if reader != "admin" {
			marks = append(marks, a.theirs)
		}
		for _, view := range []string{"", "/events", "/graph"} {
			shown := a.as(reader, "GET "+r.run()+view, "")
			a.absent(shown.asked, shown.text, marks...)
		}
	}
}

func (a *audit) overMCP(id string, input map[string]any) {
	call := map[string]any{"name": strings.ReplaceAll(id, ".", "__"), "arguments": input}
	r := a.as("bot", "POST /mcp", value.JSON(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	r.is(200, "skillrun/run_id")
	a.absent("MCP's answer for "+id, r.text, a.secret, a.sensitive, a.theirs)
}

func (a *audit) echoes(kind string) {
	id := "lab.echo_" + kind
	// The last two pads put the marks where a message is cut, at its end and at its start.
	for _, pad := range []int{-1, 0, 260 + a.intN(35), 180 + a.intN(80)} {
		input := map[string]any{"v": a.sensitive.text, "text": ordinary, "fail": pad >= 0, "pad": strings.Repeat("!", max(pad, 0))}
		r := a.call("bot", id, value.JSON(input))
		if pad < 0 || kind == "prompt" || kind == "agent" {
			a.expect(r, "succeeded")
		} else {
			a.expect(r, "failed")
		}
		a.answered(r)
		if pad != 0 {
			a.overMCP(id, input)
		}
	}
}

func (a *audit) plan(steps string, input map[string]any) reply {
	plan := "input: {properties: {v: {type: string, x-sensitive: true}, text: {type: string}}}\nsteps:\n" + steps
	return a.as("bot", "POST /v1/runs", value.JSON(map[string]any{"plan": plan, "input": input}))
}

// writes saves what a handler gave, at once and after a resume. Only what masking changed may be refused.
func (a *audit) writes(kind string) {
	input := map[string]any{"v": a.sensitive.text, "text": ordinary}
	get := "- {id: got, skill: lab.echo_" + kind + ", with: '${{ input }}'}\n"
	for _, field := range []string{"text", "v", "token"} {
		hasToken := slices.Contains([]string{"http", "mcp", "command", "workflow"}, kind)
		want := "succeeded"
		switch {
		case field == "token" && !hasToken:
			continue
		case field == "token", field == "v" && (kind == "prompt" || kind == "agent"):
			want = "failed"
		}
		save := fmt.Sprintf("skill: lab.save, with: {as: %s, content: '${{ steps.got.%s }}'}}\n", field, field)
		r := a.plan(get+"- {"+save, input)
		a.expect(r, want)
		a.answered(r)

		r = a.plan(get+"- {id: ok, skill: lab.sign_off, after: [got]}\n- {after: [ok], "+save, input)
		a.expect(r, "waiting")
		r = a.as("clerk", "POST "+r.run()+"/approve", "{}")
		a.expect(r, want)
		a.absent(r.asked, r.text, a.secret, a.sensitive, a.theirs)
	}
}

func (a *audit) files() {
	r := a.call("bot", "lab.download", "{}")
	a.expect(r, "succeeded")
	var file struct{ Output struct{ Ref string } }
	must(a.t, value.DecodeInto([]byte(r.text), &file))
	content := a.as("bot", "GET /v1/files/"+file.Output.Ref, "").is(200, "made for")
	a.absent("the file that was fetched", content.text, a.secret)
	a.expect(a.plan("- {skill: lab.download}\n- {skill: lab.upload, with: {file: '${{ steps.download }}'}}\n", nil), "failed")
}

// insides calls a card whose steps hold the other user's data, directly and from a plan that asks for the error.
func (a *audit) insides(id string, input map[string]any) {
	a.answered(a.call("bot", id, value.JSON(input)))
	a.overMCP(id, input)
	r := a.plan(fmt.Sprintf("- {id: order, skill: %s, with: %s, on_error: continue}\n- {id: why, value: '${{ outcomes.order }}'}\n",
		id, strings.Replace(value.JSON(input), "null", "{}", 1)), nil)
	a.expect(r, "succeeded")
	a.answered(r)
}

func (a *audit) otherRoutes() {
	for _, read := range []string{"vars", "vars.theirs"} {
		r := a.plan("- {id: all, value: '${{ "+read+" }}'}\n", nil)
		a.absent(r.asked, r.text, a.theirs)
	}
	r := a.as("bot", "POST /v1/runs", `{"request": "where is my order"}`)
	a.expect(r, "failed")
	a.answered(r)

	// An approver must see the call that waits inside a card, and its caller must not.
	r = a.call("bot", "lab.close_order", "{}")
	a.expect(r, "waiting")
	a.absent(r.asked, r.text+a.as("bot", "GET "+r.run(), "").text+a.as("bot", "GET "+r.run()+"/events", "").text, a.theirs)
	a.overMCP("lab.close_order", nil)
	a.as("clerk", "GET "+r.run(), "").is(200, a.theirs.text)

	a.expect(a.call("bot", "lab.save_note", value.JSON(map[string]any{"text": a.theirs.text}), "Skillrun-As", "1001"), "succeeded")
	a.call("bot", "lab.read_notes", "{}", "Skillrun-As", "1001").is(200, a.theirs.text)
	r = a.call("rival", "lab.read_notes", "{}", "Skillrun-As", "1001")
	a.absent(r.asked, r.text, a.theirs)
	for _, route := range []string{"/v1/skills/lab.get_order", "/v1/skills/lab.get_order/graph", "/v1/graph"} {
		r = a.as("bot", "GET "+route, "").is(200)
		a.absent(r.asked, r.text, a.secret, a.sensitive, a.theirs)
	}
	a.absent("the metrics", a.as("admin", "GET /metrics", "").is(200).text, a.secret, a.sensitive, a.theirs)
}

// listings reads every route that takes no id, so a new one is audited without being named here.
func (a *audit) listings() {
	// The bot itself gave the other user's data as an input, while it acted for that user.
	const detailed = "/v1/runs?details=true&waits=true&limit=200"
	a.absent("the rival's runs", a.as("rival", "GET "+detailed, "").is(200).text, a.secret, a.sensitive, a.theirs)
	paths := []string{detailed + "&user="}
	for _, listing := range new(Server).routes() {
		if listing.method == "GET" && !strings.Contains(listing.path, "{") {
			paths = append(paths, listing.path)
		}
	}
	a.as("bot", "GET "+paths[0], "").is(200, "input_words", `!"next"`)
	for _, path := range paths {
		r := a.as("bot", "GET "+path, "")
		a.absent(r.asked, r.text, a.secret, a.sensitive, a.theirs)
		r = a.as("admin", "GET "+path, "")
		a.absent(r.asked, r.text, a.secret, a.sensitive)
	}
}

// conversations has a card with insides fail in a turn of each chat API. The model repeats to the person what it is told.
func (a *audit) conversations() {
	const messages = `"messages": [{"id": "1", "role": "user", "content": "where is my order"}]`
	for route, body := range map[string]string{
		"/v1/chat":               `{"agent": "lab.assistant", "session": "plain", "message": "where is my order"}`,
		"/v1/agui/lab.assistant": `{"threadId": "events", "runId": "r", ` + messages + `}`,
		"/v1/chat/completions":   `{"model": "lab.assistant", "stream": true, ` + messages + `}`,
	} {
		r := a.as("bot", "POST "+route, body).is(200, "s1")
		a.absent(r.asked, r.text, a.secret, a.theirs)
	}
	for _, route := range []string{"/v1/chat", "/v1/chat/plain", "/v1/chat/events"} {
		r := a.as("bot", "GET "+route, "").is(200, "where is my order")
		a.absent(r.asked, r.text, a.secret, a.theirs)
	}
}

func (a *audit) checkWrites() {
	for field, source := range map[string]string{"v": a.sensitive.text, "text": ordinary, "token": a.secret.text} {
		for _, written := range a.written[field] {
			if written != source {
				a.faults = append(a.faults, fmt.Sprintf("%q was written as %s, in place of %q", written, field, source))
			}
		}
	}
	if len(a.written["text"]) != 2*len(handlerKinds()) {
		a.faults = append(a.faults, fmt.Sprintf("the ordinary text was written %d times", len(a.written["text"])))
	}
}

// checkDisk reads the journal and the stored files, which may hold anything but the secret.
func (a *audit) checkDisk() {
	must(a.t, filepath.WalkDir(a.state, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if a.secret.isIn(string(data)) {
			a.faults = append(a.faults, "the secret is in the file "+entry.Name())
		}
		return err
	}))
	journal, err := journaltext.Read(a.state)
	must(a.t, err)
	if a.secret.isIn(journal) {
		a.faults = append(a.faults, "the secret is in a run's records")
	}
}
