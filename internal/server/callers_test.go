package server

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"skillrun/engine/llm/llmtest"
	"skillrun/internal/core/config"
)

func TestEveryRouteAsEveryCaller(t *testing.T) {
	t.Parallel()
	model := llmtest.NewModel(slices.Repeat([]string{"Hello."}, 100)...)
	s := start(t, siteOptions{edit: true, files: clerkCard, model: model})
	powers := map[string]string{
		"owner": "run chat act_as approve edit admin", "bot": "run chat", "rival": "run chat", "idle": "", "front": "run chat act_as",
		"clerk": "approve", "admin": "admin", "editor": "edit",
	}
	// What each caller gets for an action on a run of bot's that waits for approval; all others get 404.
	onRun := map[string]map[string]int{
		"":         {"owner": 200, "bot": 200, "clerk": 200, "admin": 200},
		"/graph":   {"owner": 200, "bot": 200, "clerk": 200, "admin": 200},
		"/events":  {"owner": 200, "bot": 200, "clerk": 200, "admin": 200},
		"/approve": {"owner": 200, "bot": 403, "clerk": 200, "admin": 403},
		"/deny":    {"owner": 200, "bot": 403, "clerk": 200, "admin": 403},
		"/resolve": {"owner": 409, "bot": 409, "clerk": 409, "admin": 409},
		"/cancel":  {"owner": 200, "bot": 200, "clerk": 403, "admin": 200},
		"/resume":  {"owner": 200, "bot": 200, "clerk": 403, "admin": 200},
		"/undo":    {"owner": 200, "bot": 200, "clerk": 403, "admin": 200},
	}
	bodies := map[string]string{
		"/v1/search":            `{"request": "parcel"}`,
		"/v1/plans":             `{"request": "echo hi"}`,
		"/v1/runs":              `{"request": "echo hi"}`,
		"/v1/runs/{id}/resolve": `{"choose": 1}`,
	}
	bodies["/v1/chat"] = `{"message": "echo hi"}`
	bodies["/v1/chat/completions"] = `{"model": "shop.clerk", "messages": [{"role": "user", "content": "hi"}]}`
	bodies["/v1/agui/{agent}"] = `{"threadId": "t", "runId": "r", "messages": [{"role": "user", "content": "hi"}]}`
	for _, r := range new(Server).routes() {
		// A webhook's sender proves itself with a signature, in place of a token.
		mayBePublic := r.method == http.MethodGet || r.path == "/hooks/{name}"
		if r.who == public && (!mayBePublic || strings.HasPrefix(r.path, "/v1") || r.path == "/mcp" || r.path == "/metrics") {
			t.Errorf("%s %s is public", r.method, r.path)
		}
		for _, caller := range []string{"", "stranger", "unset", "owner", "bot", "rival", "idle", "front", "clerk", "admin", "editor"} {
			can, known := powers[caller]
			id, body := "shop.echo", ""
			action, isOnRun := strings.CutPrefix(r.path, "/v1/runs/{id}")
			if isOnRun {
				id = s.call("bot", "shop.refund", "").is(200, `"waiting"`).field("run_id")
			}
			if r.method == http.MethodPost {
				body = bodies[r.path]
			}
			namesAgent := r.path == "/v1/agui/{agent}" || r.path == "/v1/chat/completions"
			if r.path == "/v1/chat/{session}" {
				s.as("bot", "POST /v1/chat", `{"session": "bots", "message": "hi"}`).is(200)
			}
			got := s.as(
				caller,
				r.method+" "+strings.NewReplacer("{id}", id, "{$}", "", "{agent}", "shop.clerk", "{session}", "bots").Replace(r.path),
				body,
			)
			switch {
			case r.who != public && !known:
				got.is(401, "!shop")
			case slices.Contains(config.Powers(), string(r.who)) && !slices.Contains(strings.Fields(can), string(r.who)):
				got.is(403)
			case isOnRun && onRun[action][caller] != 0:
				got.is(onRun[action][caller])
			case isOnRun && onRun[action] != nil, r.path == "/v1/skills/{id}" && r.method == http.MethodGet && !strings.Contains(can, "run"):
				got.is(404, "!refund")
			case r.path == "/v1/chat/{session}" && caller != "bot", namesAgent && caller == "front":
				got.is(404)
			case r.path == "/v1/chat/{session}", r.path == "/v1/chat", r.path == "/v1/models":
				got.is(200)
			case bodies[r.path] != "" || r.path == "/v1/skills/{id}/call" || r.path == "/v1/skills" && r.method == http.MethodGet:
				got.is(200)
			case got.status == 401 || got.status >= 500:
				got.is(200)
			}
		}
	}
	s.as("", "GET /v1/nothing", "").is(401)
	s.as("", "GET /v1/me", "", "Authorization", "Bearer ").is(401)
	s.as("bot", "GET /v1/nothing", "").is(404)
	s.as("bot", "GET /v1/plans", "").is(405, "POST")
}

func TestACallerLearnsNothingOfOtherSkills(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{})
	s.as("rival", "GET /v1/skills", "").is(200, "salary", "vault", "hr.broken", "!salry", "!.yaml")
	s.call("rival", "hr.salry", "").is(404, `mean \"hr.salary`)
	s.call("rival", "hr.broken", "").is(503, "!salry")
	s.as("bot", "GET /v1/skills", "").is(200, "shop.inner", "!hr.", "!vault")
	s.as("bot", "GET /v1/skills/shop.payday", "").is(200, "!salary")
	s.as("bot", "POST /v1/search", `{"request": "wages vault", "top": 50}`).is(200, "shop.echo", "!hr.", "!shop.vault")
	s.as("bot", "POST /v1/plans", `{"request": "my wages"}`).is(503, "!salary")
	for _, id := range []string{"hr.salary", "salary", "hr.salry", "hr.salary@9", "hr.broken", "shop.vault", "shop.vaul"} {
		unknown := `there is no skill \"` + strings.TrimSuffix(id, "@9")
		s.call("bot", id, "").is(404, unknown, `!mean \"hr`, `!mean \"shop.v`)
		s.as("bot", "GET /v1/skills/"+id, "").is(404, unknown, `!mean \"hr`, `!mean \"shop.v`)
		s.as("bot", "POST /v1/runs", `{"plan": {"steps": [{"skill": "`+id+`"}]}}`).is(400, unknown, `!mean \"hr`, `!mean \"shop.v`)
		s.as("bot", "POST /v1/runs", `{"request": "`+id+`"}`).is(503, "!is a skill")
	}
	s.call("bot", "shop.payday", "").is(200, `"output":100`)
}

func TestAModelCannotChooseBeyondItsCaller(t *testing.T) {
	t.Parallel()
	const choice = "s1 = hr.salary()"
	s := start(t, siteOptions{model: llmtest.NewModel(choice, choice, choice)})
	s.as("bot", "POST /v1/runs", `{"request": "what does the parcel clerk earn"}`).is(502, "!100")
	s.as("owner", "GET /v1/runs", "").is(200, `"runs":[]`)
}

func TestCallersAndEndUsersShareNothing(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{})
	runs, traces := map[string]bool{}, map[string]bool{}
	for _, who := range [][]string{{"bot"}, {"rival"}, {"front"}, {"front", asName, "ada"}, {"front", asName, `{"id": "bob"}`}} {
		caller, as := who[0], slices.Clip(who[1:])
		s.as(caller, "GET /v1/runs", "", as...).is(200, `"runs":[]`)
		for run := range runs {
			s.as(caller, "GET "+run, "", as...).is(404)
		}
		s.call(caller, "shop.cached", "", as...).is(200, `"cached":false`)
		s.call(caller, "shop.cached", "", as...).is(200, `"cached":true`)
		keyed, talking := append(as, keyName, "k"), append(as, sessionName, "talk")
		run := s.call(caller, "shop.echo", `{"id": 1}`, keyed...).is(200).run()
		if runs[run] || s.call(caller, "shop.echo", `{"id": 1}`, keyed...).run() != run {
			t.Errorf("%v did not get a run of its own for its key, twice", who)
		}
		s.call(caller, "shop.echo", `{"id": 2}`, keyed...).is(409, "another input")
		s.as(caller, "GET "+run[:len(run)-1], "", as...).is(404)
		first := s.call(caller, "shop.whoami", "", talking...).is(200, `"kept":"nothing"`).run()
		s.call(caller, "shop.keep", "", talking...).is(200, `"succeeded"`)
		second := s.call(caller, "shop.whoami", "", talking...).is(200, `"kept":"something"`).run()
		trace := s.as(caller, "GET "+first, "").field("trace_id")
		if traces[trace] || s.as(caller, "GET "+second, "").field("trace_id") != trace {
			t.Errorf("the conversation of %v has no one trace of its own", who)
		}
		runs[run], traces[trace] = true, true
	}
	s.as("bot", "GET /v1/runs?caller=rival", "").is(200, `"runs":[]`)
	const asAda = `{"plan": "steps: [{skill: shop.whoami}]", "as": {"id": "ada", "claims": {"team": "sales"}}}`
	s.as("front", "POST /v1/runs", asAda).is(200, `"id":"ada"`, `"team":"sales"`)
	s.as("bot", "POST /v1/runs", asAda).is(403, "act_as")
	s.call("bot", "shop.whoami", "", asName, "ada").is(403)
	for _, name := range []string{"local", "bot", "front"} {
		s.call("front", "shop.whoami", "", asName, name).is(403)
	}
	s.call("front", "shop.whoami", "", asName, "").is(400)
}

func TestWhoMayAnswerWhat(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{})
	run := s.call("boss", "shop.refund", "").run()
	s.as("boss", "POST "+run+"/approve", "").is(403, "its own run")
	s.as("clerk", "POST "+run+"/approve", `{"digest": "other"}`).is(409, `"waiting":[`)
	s.as("clerk", "POST "+run+"/approve", "").is(200, `"count":1`, "!12345678")
	s.as("clerk", "POST "+run+"/approve", "").is(409)
	s.as("boss", "GET "+run, "").is(200, `"by":"clerk"`)
	s.as("owner", "POST "+s.call("owner", "shop.refund", "").run()+"/approve", "").is(200, "12345678")

	run = s.call("bot", "shop.write_off", "").run()
	s.as("clerk", "POST "+run+"/approve", "").is(403, "only boss")
	s.as("boss", "POST "+run+"/approve", "").is(200, `"count":3`)
	s.as("owner", "POST "+s.call("bot", "shop.write_off", "").run()+"/deny", `{"reason": "too much"}`).is(200, "too much", `"failed"`)

	s.as("bot", "POST /v1/runs", `{"request": "pay up", "yes": true, "preview": true}`).is(200, `"totals":[{"skill":"shop.pay","count":1`)
	run = s.as("bot", "POST /v1/runs", `{"request": "pay up"}`).is(200, `"kind":"confirmation"`, `"skill":"shop.pay","input"`).run()
	s.as("bot", "GET "+run, "").is(200, `!"digest":""`)
	s.as("bot", "POST "+run+"/approve", "").is(200, `"count":4`)
	s.as("bot", "POST "+run+"/undo", "").is(200, `"undone":true`)
	s.as("bot", "POST /v1/runs", `{"request": "pay up", "yes": true}`).is(200, `"count":5`)
	s.as("bot", "POST "+s.call("bot", "shop.pick", "").run()+"/resolve", `{"choose": 2}`).is(200, `"output":"blue"`)

	run = s.call("bot", "shop.pay", `{"lose": true}`).is(200, "outcome_unknown").run()
	s.as("bot", "POST "+run+"/resolve", `{"happened": false}`).is(403)
	s.as("admin", "POST "+run+"/resolve", `{"happened": true, "output": {"count": 9}}`).is(200, `"output":{"count":9}`)

	run = s.call("bot", "shop.pay", `{"lose": true}`).is(200, "outcome_unknown").run()
	s.as("bot", "POST "+run+"/cancel", "").is(200, `"stopping":"cancel"`, "a cancellation is recorded")
	s.as("bot", "GET "+run, "").is(200, `"cancelling":true`, `"cancel":false`, "a cancellation is recorded")
}

const holdThenPay = `{"wait": false, "plan": {"steps": [{"skill": "shop.hold"}, {"skill": "shop.pay", "after": "hold"}]}}`

func TestRevokingReachesRunsUnderWay(t *testing.T) {
	t.Parallel()
	for name, change := range map[string][2]string{"narrowed": {"[shop.*]", "[shop.hold]"}, "revoked": {"  bot:", "  # bot:"}} {
		t.Run(name, func(t *testing.T) {
			s := start(t, siteOptions{})
			paid := s.call("bot", "shop.pay", "").run()
			waiting, running := s.call("bot", "shop.refund", "").run(), s.as("bot", "POST /v1/runs", holdThenPay).is(202).run()
			<-s.entered
			s.edit("skillrun.yaml", change[0], change[1])
			s.release <- struct{}{}
			s.settled(running).is(200, `"code":"forbidden"`)
			s.as("owner", "POST "+running+"/resume", "").is(200, `"code":"forbidden"`)
			s.as("owner", "POST "+waiting+"/approve", "").is(200, `"code":"forbidden"`)
			s.call("bot", "shop.pay", "").is(map[string]int{"narrowed": 404, "revoked": 401}[name])
			s.as("bot", "POST "+paid+"/undo", "").is(map[string]int{"narrowed": 403, "revoked": 401}[name])
			if s.paid.Load() != 1 {
				t.Errorf("%d payments were made", s.paid.Load())
			}
		})
	}
}
