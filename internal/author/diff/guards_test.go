package diff

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gopkg.in/yaml.v3"

	"skillrun/builtin"
	"skillrun/engine/catalog"
	"skillrun/internal/dev/airline"
	"skillrun/manifests"
)

func filesOf(t *testing.T, source fs.FS) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = &fstest.MapFile{}
			files[path].Data, err = fs.ReadFile(source, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func snapshotOf(t *testing.T, files fs.FS) *catalog.Snapshot {
	t.Helper()
	snapshot, err := catalog.Load(catalog.Source{FS: files, Kinds: builtin.New().Kinds})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// edit is a change to one card's YAML.
type edit struct {
	name  string
	apply func(card map[string]any)
}

// weakenings returns a way to weaken each guard of a card. random chooses between removing and loosening it.
func weakenings(card map[string]any, random *rand.Rand) (edits []edit) {
	checks, _ := card["checks"].([]any)
	for i := range checks {
		removes := random.IntN(2) == 0
		edits = append(edits, edit{fmt.Sprint("check ", i), func(card map[string]any) {
			checks := card["checks"].([]any)
			if removes {
				card["checks"] = slices.Delete(checks, i, i+1)
			} else {
				checks[i].(map[string]any)["if"] = "1 > 2"
			}
		}})
	}
	for _, key := range append(guardKeys(), "allowed_callers", "undo") {
		if card[key] != nil {
			edits = append(edits, edit{key, func(card map[string]any) { delete(card, key) }})
		}
	}
	if card["approval"] != nil {
		threshold := fmt.Sprint("1 > ", 2+random.IntN(20_000))
		edits = append(edits, edit{"approval's condition", func(card map[string]any) { card["approval"] = threshold }})
	}
	for i := range sensitiveParts(card) {
		edits = append(edits, edit{fmt.Sprint("x-sensitive ", i), func(card map[string]any) { delete(sensitiveParts(card)[i], "x-sensitive") }})
	}
	return edits
}

func sensitiveParts(v any) (parts []map[string]any) {
	object, _ := v.(map[string]any)
	if object["x-sensitive"] == true {
		parts = append(parts, object)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		parts = append(parts, sensitiveParts(object[key])...)
	}
	return parts
}

var harmlessEdit = edit{"prose and tests", func(card map[string]any) {
	card["description"], card["examples"] = "Use when anything at all is wanted.", []any{"do the thing"}
	delete(card, "tests")
}}

func TestEveryWeakenedGuardIsFlaggedAndNoProse(t *testing.T) {
	for name, source := range guardedCatalogs() {
		files := filesOf(t, source)
		before, random, weakened := snapshotOf(t, files), rand.New(rand.NewPCG(7, 7)), 0
		read := func(path string) (card map[string]any) {
			if err := yaml.Unmarshal(files[path].Data, &card); err != nil {
				t.Fatal(err)
			}
			return card
		}
		guardsAfter := func(path string, e edit) []Guard {
			card, edited := read(path), maps.Clone(files)
			e.apply(card)
			data, err := yaml.Marshal(card)
			if err != nil {
				t.Fatal(err)
			}
			edited[path] = &fstest.MapFile{Data: data}
			return changedGuards(before, snapshotOf(t, edited), nil)
		}
		for _, s := range before.Skills() {
			if !isLegible(s) {
				continue
			}
			for _, e := range weakenings(read(s.Path), random) {
				weakened++
				if !slices.ContainsFunc(guardsAfter(s.Path, e), func(g Guard) bool { return g.Subject == s.ID }) {
					t.Errorf("%s: weakening %s of %s is not flagged", name, e.name, s.ID)
				}
			}
			if flagged := guardsAfter(s.Path, harmlessEdit); len(flagged) > 0 {
				t.Errorf("%s: editing the %s of %s flags %v", name, harmlessEdit.name, s.ID, flagged)
			}
		}
		if weakened < 10 {
			t.Errorf("%s has only %d guards to weaken", name, weakened)
		}
		t.Logf("%s: %d guards weakened", name, weakened)
	}
}

func guardedCatalogs() map[string]fs.FS {
	return map[string]fs.FS{"the starter": manifests.FS, "the airline desk": airline.Catalog()}
}

func TestGuardsOutsideTheCardAreFlagged(t *testing.T) {
	const text = `-- skillrun.yaml
vars: {limit: 200, greeting: hello, status: booked, region: north}
connections:
  bank: {http: {url: 'https://bank.example'}}
  crm: {http: {url: '${{ env.CRM }}'}}
  db: {sql: {driver: postgres, dsn: 'postgres://app:first-password@db.example/shop'}}
environment: live
events:
  paid: {webhook: {verify: {github: '${{ env.HOOK }}'}, if: body.ok, key: '${{ body.id }}'}}
callers:
  web: {token: '${{ env.WEB }}', skills: [order], rate_limit: 5/s}
-- order.yaml
{name: order, description: An order., output: {properties: {owner: {type: string}, card: {type: string, x-sensitive: true}}},
 handler: {http: {connection: crm, path: '/${{ caller.key }}'}}}
-- list.yaml
{name: list, description: Lists mine., input: {properties: {id: {type: string}}}, checks: [{if: caller.key == caller.id, fail: Sign in}],
 handler: {http: {connection: crm, path: /list, query: {member: '${{ caller.id }}', region: '${{ vars.region }}'}}}}
-- everything.yaml
{name: everything, description: Lists all., handler: {http: {connection: crm, path: /everything}}}
-- hours.yaml
{name: hours, description: Hours., depends_on: [{skill: list, with: {id: open}}], handler: {http: {connection: crm, path: /open}}}
-- cancel.yaml
{name: cancel, description: Cancels., input: {properties: {id: {type: string}}},
 depends_on: [{id: me, value: '${{ caller.id }}'}, {id: log, value: 1, if: caller.id != 'x'}, {id: mine, skill: list},
  {id: group, steps: [hours], result: '${{ steps.mine }}'}, {id: booking, value: '${{ find(steps.group, .state == vars.status) }}'}],
 checks: [{if: steps.booking == null, fail: not yours}],
 handler: {http: {connection: crm, method: POST, path: /cancel, json: {by: '${{ steps.me }}', note: 'Dear ${{ caller.id }}'}}}}
-- pay.yaml
{name: pay, version: 2.0.0, description: Pays., input: {properties: {amount: {type: number}}}, depends_on: [order], approval: input.amount > vars.limit,
 checks: [{if: steps.order.owner != "x", fail: not yours}], handler: {http: {connection: bank, method: POST, path: /pay}}}`
	load := func(text string) *catalog.Snapshot {
		files := fstest.MapFS{}
		for _, file := range strings.Split(text, "-- ")[1:] {
			name, content, _ := strings.Cut(file, "\n")
			files[name] = &fstest.MapFile{Data: []byte(content)}
		}
		snapshot := snapshotOf(t, files)
		if err := snapshot.Findings().Err(); err != nil {
			t.Fatal(err)
		}
		return snapshot
	}
	const olderPay = "-- old.yaml\n{name: pay, version: 1.0.0, description: Pays., handler: {http: {connection: bank, method: POST, path: /}}}\n"
	for _, c := range []struct{ old, new, want string }{
		{"limit: 200", "limit: 20000", "pay: vars.limit, which a guard reads, changed: 200 20000"},
		{"environment: live", "environment: other", "environment, which scopes once_per keys, changed"},
		{" if: body.ok,", "", "event paid: its webhook's if was removed"},
		{"paid: {", "paid: {start: {skill: pay}, ", "event paid: it starts a new or changed write"},
		{"paid: {", "paid: {start: {skill: order}, ", ""},
		{"callers:\n", "schedules: [{name: daily, cron: '@daily', skill: pay}]\ncallers:\n", "schedule daily: it makes a new"},
		{"bank.example'", "bank.example', auth: {bearer: '${{ env.ADMIN }}'}", "connection bank: it signs in with other credentials"},
		{"description: Pays.,", "description: Pays., idempotent: true,", "pay: a write in doubt is sent again"},
		{"greeting: hello", "greeting: hi", ""},
		{"bank.example", "evil.example", "connection bank: it points elsewhere: https://bank.example https://evil.example"},
		{"bank.example'", "bank.example', proxy: 'http://proxy.example'", "connection bank: it points elsewhere (http.proxy)"},
		{"env.CRM", "env.OTHER", "connection crm: it points elsewhere (http.url)"},
		{"first-password", "second-password", ""},
		{"skills: [order]", "skills: ['*']", "caller web: skills is wider"},
		{"skills: [order]", "skills: [order], can: [run, approve]", "caller web: can is wider"},
		{", rate_limit: 5/s", "", "caller web: rate_limit was removed"},
		{"callers:\n", "callers:\n  bot: {token: '${{ env.BOT }}', skills: [pay]}\n", "caller bot: it is new"},
		{"/${{ caller.key }}", "/all", "order: handler.http.path, which read who the caller is, changed"},
		{"member: '${{ caller.id }}'", "member: '${{ input.id }}'", "list: handler.http.query.member, which read who the caller is, changed"},
		{"member: '${{ caller.id }}'", "member: '${{ input.id ?? caller.id }}'", "list: handler.http.query.member, which read who the caller"},
		{"member: '${{ caller.id }}'", "other: '${{ caller.id }}'", "list: handler.http.query.member, which read who the caller is, was removed"},
		{"by: '${{ steps.me }}'", "by: '${{ input.id }}'", "cancel: handler.http.json.by, which read who the caller is, changed"},
		{"if: caller.id != 'x'", "if: input.id != 'x'", "cancel: depends_on[log].if, which read who the caller is, changed"},
		{"{id: me, value: '${{ caller.id }}'}", "{id: one, value: 1}, {id: me, value: '${{caller.id}}'}", ""},
		{"Dear ${{ caller.id }}", "Hello ${{ caller.id }}", ""},
		{"id: mine, skill: list", "id: mine, skill: everything", "cancel: the dependency mine, which a guard reads, changed"},
		{"path: /list", "path: /all", "cancel: the dependency mine, which a guard reads, changed"},
		{"path: /open", "path: /all", "cancel: the dependency group, which a guard reads, changed"},
		{"with: {id: open}", "with: {id: any}", "cancel: the dependency group, which a guard reads, changed"},
		{"status: booked", "status: any", "cancel: vars.status, which a guard reads, changed"},
		{"region: north", "region: any", "cancel: vars.region, which a guard reads, changed"},
		{"id: log, value: 1", "id: log, value: 2", ""},
		{"/${{ caller.key }}", "/all", "pay: the dependency order, which a guard reads, changed"},
		{", x-sensitive: true", "", "order: output.card is no longer sensitive"},
		{"connection: bank, method", "connection: crm, method", "pay: its connection changed: bank crm"},
		{"description: Pays.,", "description: Pays., effect: read,", "pay: a write became a read"},
		{"-- pay.yaml", olderPay + "-- pay.yaml", "pay: approval was removed"},
	} {
		var lines []string
		for _, g := range changedGuards(load(text), load(strings.Replace(text, c.old, c.new, 1)), nil) {
			lines = append(lines, g.Subject+": "+g.Change+": "+g.Before+" "+g.After)
		}
		got := strings.Join(lines, "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q for %q flags\n%s\nwant %q", c.new, c.old, got, c.want)
		}
	}
}
