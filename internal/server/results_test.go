package server

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestATableIsExportedForExcel(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{})
	const table = `"headings": ["客户", "=n", "客户"], "rows": [["=1+1", 12345678901234567890, null], ["a,b", -5, {"x": 1}]]`
	got := s.as("clerk", "POST /v1/tables", `{"format": "csv", `+table+"}").is(200).text
	if want := "\ufeff客户,'=n,客户\n'=1+1,12345678901234567890,\n\"a,b\",-5,\"{\"\"x\"\":1}\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	s.as("clerk", "POST /v1/tables", `{"format": "xlsx", `+table+"}").is(200, "xl/workbook.xml")
	s.as("clerk", "POST /v1/tables", `{"format": "pdf", `+table+"}").is(400, "csv, tsv or xlsx")
	s.as("clerk", "POST /v1/tables", `{"format": "csv", "headings": ["a"], "rows": [[1], []]}`).is(400, "row 2")
}

func TestARunTellsItsColumnsAndNoneFromInsideACard(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: `-- shop/rows.yaml --
{name: rows, description: Gives rows., handler: {value: [{zone: a, margin: 1, city: b}]}}
-- shop/report.yaml --
name: report
description: Gives less.
handler: {workflow: {steps: [rows]}}
result: {found: '${{ map(steps.rows, {zone: .zone, city: .city}) }}'}
`})
	run := s.call("bot", "shop.report", "").is(200).run()
	s.as("bot", "GET "+run, "").is(200, `"columns":[["zone","city"]]`, "!margin", `"files":true`)
	s.as("owner", "GET "+run, "").is(200, `"columns":[["zone","city"],["zone","margin","city"]]`, `"files":false`)
}

func TestAListTellsWhatWentWrongButNotInsideACard(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: `-- shop/weigh.yaml --
name: weigh
description: Weighs.
input: {properties: {kg: {type: integer}}}
checks: [{if: input.kg > 1, fail: Too heavy.}]
handler: {value: 1}
-- shop/load.yaml --
name: load
description: Loads.
input: {properties: {van: {type: string}}}
handler: {workflow: {steps: [{skill: weigh, for_each: [1, 7001, 7002], with: {kg: '${{ item }}'}, on_error: continue}]}}
result: loaded
`})
	const plan = `{"plan": "steps: [{skill: shop.weigh, for_each: [1, 2], with: {kg: '${{ item }}'}, on_error: continue}]"}`
	batch := s.as("bot", "POST /v1/runs", plan).is(200, `"succeeded"`).run()
	s.call("bot", "shop.weigh", `{"kg": 9}`).is(200, `"failed"`)
	s.call("bot", "shop.weigh", `{"kg": 0}`).is(200, `"succeeded"`)
	s.call("bot", "shop.load", `{"van": "blue"}`).is(200, `"succeeded"`)

	const list = "GET /v1/runs?details=true"
	s.as("owner", list, "").is(200, `"failed_items":2`, `"failed_items":1`, `"input_words":"blue"`)
	s.as("bot", list, "").is(200, `!"failed_items":2`, `"failed_items":1`, `"input_words":"blue"`)
	s.as("owner", list+"&problems=true", "").is(200, "shop.load", `"input_words":"9"`, "plan:", `!"input_words":"0"`)
	s.as("owner", list+"&problems=true&status=succeeded", "").is(200, "shop.load", `!"failed"`)
	next := s.as("owner", list+"&problems=true&limit=2", "").is(200, "!plan:").field("next")
	s.as("owner", list+"&problems=true&limit=2&cursor="+next, "").is(200, "plan:", "!shop.load", `!"next"`)

	s.as("bot", "GET "+batch, "").is(200, "!idle_ms")
	s.as("bot", "POST "+batch+"/retry", "{}").is(200)
	s.as("bot", "GET "+batch, "").is(200, `"idle_ms":`)
}

func TestACardsRulesKeepItsInsides(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: `-- shop/lend.yaml --
name: lend
description: Lends money.
input: {required: [sum], properties: {sum: {type: number}}}
checks:
  - {if: input.sum > 7001, fail: That is too much.}
  - {if: input.sum > 7002, fail: 'The vault lacks ${{ input.sum }}.'}
approval: {if: input.sum > 7003, by: [clerk], expires: 1h}
handler: {value: lent}
`})
	s.as("owner", "GET /v1/skills/shop.lend", "").is(200, "7001", "7002", "7003", "vault")
	s.as("bot", "GET /v1/skills/shop.lend", "").is(200, "That is too much.", `"by":["clerk"],"expires_ms":3600000`, "!700", "!vault")
}

func TestAnAwaitedEventEndsOnlyItsOwnWait(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: `-- skillrun.yaml --
callers: {bot: {token: bot-token, skills: ['*']}}
events: {knock: {data: {required: [loud], properties: {loud: {type: boolean}}}}}
-- shop/listen.yaml --
{name: listen, description: Waits., handler: {workflow: {steps: [{id: one, wait: {event: knock, key: door, timeout: 1h}}]}}}
`})
	const plan = `{"plan": "steps: [{id: one, wait: {event: knock, key: door, timeout: 1h}}, ` +
		`{id: two, after: one, wait: {event: knock, key: door, timeout: 1h}}]"}`
	const knock = `{"step": "one", "data": {"loud": true}}`
	run := s.as("owner", "POST /v1/runs", plan).is(200, `"waiting"`).run()
	s.as("owner", "GET /v1/runs?waits=true", "").is(200, `"title":"plan: one, two"`, `"waits":{"kind":"event","event":"knock","until"`)
	s.as("owner", "GET "+run, "").is(200, `"send":{"one":{"properties":{"loud"`)
	s.as("owner", "POST "+run+"/send", `{"step": "one"}`).is(400, "loud")
	s.as("owner", "POST "+run+"/send", knock).is(200, "stored")
	s.await("GET "+run, `"send":{"two"`)
	s.as("owner", "POST "+run+"/send", knock).is(409, "nothing was sent")
	s.as("bot", "POST "+run+"/send", knock).is(404)

	own := s.call("bot", "shop.listen", "").is(200, `"waiting"`).run()
	s.as("bot", "GET "+own, "").is(200, `"send":{}`)
	s.as("bot", "GET /v1/runs?waits=true", "").is(200, `"event":"knock"`, "!door")
	s.as("owner", "GET /v1/runs?waits=true&caller=bot", "").is(200, `"key":"door"`)
	s.as("owner", "GET /v1/runs?match=door&caller=bot", "").is(200, "shop.listen", "!plan: one")
	s.as("bot", "GET /v1/runs?match=door", "").is(200, `"runs":[]`)
	s.as("bot", "POST "+own+"/send", `{"step": "listen/one", "data": {"loud": true}}`).is(403)
	s.as("owner", "POST "+own+"/cancel", "{}").is(200, `"cancelled"`)
	s.as("owner", "GET /v1/runs?match=door&status=cancelled", "").is(200, "shop.listen")
	s.as("bot", "GET /v1/runs?match=door", "").is(200, `"runs":[]`)
}

func TestSchedulesTellTheirNextWorkingDay(t *testing.T) {
	t.Parallel()
	day := func(from int) string { return time.Now().UTC().AddDate(0, 0, from).Format(time.DateOnly) }
	year := time.Now().Year()
	s := start(t, siteOptions{files: fmt.Sprintf(`-- skillrun.yaml --
calendars:
  closed: {years: [%d, %d, %d], holidays: [%s..%s], workdays: [%s]}
  old: {years: 2001}
schedules:
  - {name: later, cron: '@every 1s', timezone: Asia/Shanghai, calendar: closed, skill: shop.pay}
  - {name: beyond, cron: '@daily', calendar: old, skill: shop.pay}
`, year-1, year, year+1, day(-2), day(60), day(61))})
	s.as("owner", "GET /v1/schedules", "").is(200, `"next":"`+day(61)+`T00:00:00+08:00"`, "is beyond the calendar", `!"last"`)
}

func TestOnlyThoseWhoReadCardsAreToldOfAMissedEvent(t *testing.T) {
	s := start(t, siteOptions{files: `-- skillrun.yaml --
callers: {bot: {token: bot-token, skills: ['*'], events: [knock]}}
events: {knock: {}}
-- shop/listen.yaml --
{name: listen, description: Waits., handler: {workflow: {steps: [{wait: {event: knock, key: door}}]}}}
`})
	s.as("bot", "POST /v1/events/knock", `{"key": "door"}`).is(200, "only for runs that have already started")
	run := s.call("bot", "shop.listen", "").is(200, `"waiting"`).run()
	s.as("owner", "GET "+run, "").is(200, "before the run started", "skillrun event knock --key 'door'")
	s.as("bot", "GET "+run, "").is(200, "!before the run started", "!door")
}

func TestAnEventThatNoRunTakesIsLoggedAndCounted(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: `-- skillrun.yaml --
events: {knock: {}, unlock: {}}
-- shop/open.yaml --
name: open
description: Waits.
input: {properties: {pin: {type: string, x-sensitive: true}}}
handler: {workflow: {steps: [{wait: {event: unlock, key: '${{ input.pin }}'}}]}}
`})
	s.call("owner", "shop.open", `{"pin": "pin-1"}`).is(200, `"waiting"`)
	s.as("owner", "POST /v1/events/unlock", `{"key": "pin-1"}`).is(200)
	s.await("GET /v1/runs?status=succeeded", "shop.open")
	if line := s.lastUnclaimed.Load(); line != nil {
		t.Errorf("an event that a run took was logged: %s", line)
	}
	for name, logged := range map[string]string{"knock": "event=knock key=pin-2 ", "unlock": "event=unlock key=*** "} {
		s.as("owner", "POST /v1/events/"+name, `{"key": "pin-2"}`).is(200)
		if line, _ := s.lastUnclaimed.Load().(string); !strings.Contains(line, logged) {
			t.Errorf("the log says %q, want %q", line, logged)
		}
	}
	s.as("owner", "GET /metrics", "").is(200, "skillrun_events_unclaimed 2")
}
