package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/proto"

	"skillrun/engine"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/dev/testserver"
)

const clusterSecret = "the-banks-own-secret"

// cluster is a real PostgreSQL and Temporal, whose processes share nothing else but the catalog.
type cluster struct {
	t                  *testing.T
	postgres, temporal *testserver.Server
	env                []string
}

func newCluster(t *testing.T, archive string) *cluster {
	c := &cluster{t: t, postgres: testserver.Postgres(t), temporal: testserver.Temporal(t)}
	c.env = []string{
		"SKILLRUN_STORE=" + c.postgres.NewDatabase(t), "SKILLRUN_TEMPORAL=" + c.temporal.Addr, "SKILLRUN_DIR=" + catalogOf(t, archive),
		"SKILLRUN_TOKEN=" + ownersToken, "BANK=" + clusterSecret,
	}
	return c
}

func (c *cluster) start(args ...string) *served {
	s := startProcess(c.t, c.env, append(args, "--state", c.t.TempDir())...)
	s.Token = ownersToken
	return s
}

func (c *cluster) replica() *served { return c.start("serve", "--addr", "127.0.0.1:0") }

// command runs skillrun to its end, and returns its exit code and what it printed.
func (c *cluster) command(args ...string) (int, []byte) {
	cmd := exec.CommandContext(c.t.Context(), "skillrun", append(args, "--json", "--state", c.t.TempDir())...)
	cmd.Env = append(cmd.Environ(), c.env...)
	printed, _ := cmd.Output()
	return cmd.ProcessState.ExitCode(), printed
}

func (c *cluster) run(code int, args ...string) (run engine.Report) {
	c.t.Helper()
	got, printed := c.command(args...)
	if got != code || value.DecodeInto(printed, &run) != nil {
		c.t.Fatalf("%v exits with %d: %.2000s", args, got, printed)
	}
	return run
}

func (c *cluster) history(runID string) (events []byte) {
	connected, err := client.Dial(client.Options{HostPort: c.temporal.Addr})
	must(c.t, err)
	defer connected.Close()
	for all := connected.GetWorkflowHistory(c.t.Context(), runID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); all.HasNext(); {
		event, err := all.Next()
		must(c.t, err)
		events, err = proto.MarshalOptions{}.MarshalAppend(events, event)
		must(c.t, err)
	}
	return events
}

func TestNoKillInAClusterRepeatsAWrite(t *testing.T) {
	t.Parallel()
	var writes atomic.Int64
	books := &ledger{applied: map[string]int{}, keys: map[string]bool{}, requested: func() { writes.Add(1) }}
	// The bank is slow to answer, so that a kill finds writes in flight.
	bank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		books.ServeHTTP(w, r)
		time.Sleep(200 * time.Millisecond)
	}))
	defer bank.Close()
	c := newCluster(
		t,
		"-- pay.yaml --\n"+payCard(
			"pay",
			bank.URL,
			"}}",
		)+"\n-- skillrun.yaml --\ntimezone: UTC\nschedules: [{skill: pay, with: {name: scheduled}, cron: "+
			time.Now().
				UTC().
				Add(-time.Minute).
				Format("4 15 * * *")+
			"}]",
	)
	workers := []*served{c.start("worker"), c.start("worker"), c.start("worker")}
	replicas := []*served{c.replica(), c.replica()}
	var accepted sync.Map
	// busy starts runs on each replica, and returns in the middle of them.
	busy := func(batch string) {
		until := writes.Load() + 5
		for n := range 4 {
			var run engine.Result
			body := fmt.Sprintf(
				`{"wait": false, "plan": "mode: sequential\nsteps: [{skill: pay, for_each: [a, b, c], with: {name: '%s-%d-${{ item }}'}}]"}`,
				batch,
				n,
			)
			eventually(t, "a run to start", func() bool { return replicas[n%2].ask(http.MethodPost, "/v1/runs", body, &run) == nil })
			accepted.Store(run.RunID, true)
		}
		eventually(t, "writes", func() bool { return writes.Load() >= until })
	}
	for i := range workers {
		busy(fmt.Sprint("worker", i))
		workers[i].kill()
		workers[i] = c.start("worker")
	}
	for i := range replicas {
		busy(fmt.Sprint("replica", i))
		replicas[i].kill()
		replicas[i] = c.replica()
	}
	for i, server := range []*testserver.Server{c.postgres, c.temporal} {
		busy(fmt.Sprint("server", i))
		server.Kill()
		server.Start()
	}
	books.audit(t, replicas[0], "", &accepted)
	if books.applied["scheduled"] != 1 {
		t.Errorf("the schedule fired %d times", books.applied["scheduled"])
	}
}

func TestAClusterKeepsDataOutOfTemporal(t *testing.T) {
	t.Parallel()
	const size = 20 << 20
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Key") != clusterSecret {
			http.Error(w, "a private complaint", http.StatusBadRequest)
			return
		}
		_, _ = w.Write(bytes.Repeat([]byte("private "), size/8))
	}))
	defer service.Close()
	c := newCluster(t, fmt.Sprintf(`-- skillrun.yaml --
secrets: {BANK: {env: BANK}}
-- vault/fetch.yaml --
{name: fetch, description: Fetches., handler: {http: {url: '%s', headers: {Key: '${{ input.wrong == true ? "" : secrets.BANK }}'}}}}
-- measure.yaml --
{name: measure, description: Measures., input: {properties: {note: {type: string}}}, approval: true, `+
		`depends_on: [{id: all, skill: vault.fetch, with: {wrong: false}}], handler: {value: '${{ len(steps.all) }}'}}
`, service.URL))
	c.env = append(c.env, "SKILLRUN_TEMPORAL_DOMAINS=vault")
	c.start("worker", "--domain", "vault")
	// Only the domain's worker has the secret that works.
	c.env = append(c.env, "BANK=another-secret")
	c.start("worker")

	id := c.run(3, "call", "measure", "note=private").RunID
	if run := c.run(0, "runs", "approve", id); value.Text(run.Output) != fmt.Sprint(size) {
		t.Errorf("got %v", run.Output)
	}
	if run := c.run(0, "runs", "show", id); run.Status != dag.Succeeded {
		t.Errorf("it is shown as %s", run.Status)
	}
	failed := c.run(1, "call", "vault.fetch", "--input", `{"wrong": true}`)
	history := slices.Concat(c.history(id), c.history(failed.RunID))
	if !strings.Contains(failed.Error.Message, "private") || !bytes.Contains(history, []byte("skillrun.vault")) {
		t.Errorf("the test does not reach what it means to: %v", failed.Error)
	}
	if bytes.Contains(history, []byte("private")) || bytes.Contains(history, []byte("secret")) || len(history) > 100_000 {
		t.Errorf("the history holds data: %.3000q", history)
	}

	for _, down := range []struct {
		server *testserver.Server
		name   string
	}{{c.temporal, "Temporal"}, {c.postgres, "PostgreSQL"}} {
		down.server.Kill()
		if code, printed := c.command(
			"call",
			"vault.fetch",
		); code == 0 || !bytes.Contains(printed, []byte(down.server.Addr)) ||
			bytes.Contains(printed, []byte(testserver.Password)) {
			t.Errorf("without %s it exits with %d: %s", down.name, code, printed)
		} else {
			t.Logf("%s", printed)
		}
	}
}
