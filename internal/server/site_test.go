package server

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/txtar"

	"skillrun/builtin"
	"skillrun/engine/llm"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/app"
	"skillrun/internal/base/value"
)

// site is a running server with the catalog of testdata/catalog.txtar. Each caller's token is its name and "-token".
type site struct {
	t        *testing.T
	url, dir string
	stop     func()
	client   *http.Client
	service  *app.Service
	// entered is told as the skill hold starts, which ends when it gets from release. paid counts the calls of pay.
	entered, release chan struct{}
	paid             atomic.Int32
	reloads          chan string
	// unverified counts the log's lines on wrong signatures, and repeatedBodies those on requests dropped for their body.
	unverified, repeatedBodies atomic.Int32
	lastUnclaimed              atomic.Value
	described                  *http.ServeMux
}

type siteOptions struct {
	Options
	// files is a txtar of further files.
	files, dir, state string
	maxRuns           int
	edit              bool
	model             llm.Model
	// tune changes the options that the catalog is opened with.
	tune func(*setup.Options)
}

func writeFiles(t *testing.T, dir, archive string) {
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, file.Data, 0o644))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, o siteOptions) *site {
	s := &site{
		t: t, dir: cmp.Or(o.dir, t.TempDir()), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}},
		entered: make(chan struct{}, 100), release: make(chan struct{}, 100), reloads: make(chan string, 100),
	}
	if o.dir == "" {
		catalog, err := os.ReadFile("testdata/catalog.txtar")
		must(t, err)
		writeFiles(t, s.dir, string(catalog)+o.files)
	}
	handlers := builtin.New()
	handlers.Register("hold", builtin.Func{Effect: skill.Read, Call: func(ctx context.Context, _ *skill.Call, _ map[string]any) (any, error) {
		s.entered <- struct{}{}
		select {
		case <-s.release:
			return "released", nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}})
	handlers.Register("nap", builtin.Func{Effect: skill.Read, Call: func(context.Context, *skill.Call, map[string]any) (any, error) {
		time.Sleep(20 * time.Millisecond)
		return true, nil
	}})
	handlers.Register("pay", builtin.Func{Effect: skill.Write, Call: func(_ context.Context, _ *skill.Call, args map[string]any) (any, error) {
		if args["lose"] == true {
			return nil, skill.Errorf(skill.Timeout, "no answer came")
		}
		return map[string]any{"count": s.paid.Add(1)}, nil
	}})
	options := setup.Options{
		Dir:      s.dir,
		StateDir: cmp.Or(o.state, t.TempDir()),
		Handlers: handlers,
		LLM:      o.model,
		Getenv: func(name string) string {
			return map[string]string{"SKILLRUN_TOKEN": "owner-token"}[name]
		},
	}
	if o.tune != nil {
		o.tune(&options)
	}
	a := app.New(options)
	service, err := a.Serve(app.ServiceOptions{Shared: true, Edit: o.edit, MaxRuns: o.maxRuns, Logger: slog.New(slog.NewTextHandler(s, nil))})
	must(t, err)
	s.service = service
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, listener, service, o.Options) }()
	s.url, s.stop = "http://"+listener.Addr().String(), sync.OnceFunc(func() {
		s.client.CloseIdleConnections()
		cancel()
		must(t, <-ended)
		must(t, a.Close())
	})
	t.Cleanup(s.stop)
	sharedDescription.Do(func() { sharedDescription.ServeMux = s.readDescription() })
	s.described = sharedDescription.ServeMux
	return s
}

// Write takes the server's log.
func (s *site) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "msg=reload") {
		s.reloads <- string(line)
	}
	if strings.Contains(string(line), "msg=webhook_unverified event=") {
		s.unverified.Add(1)
	}
	if strings.Contains(string(line), "msg=event_unclaimed") {
		s.lastUnclaimed.Store(string(line))
	}
	if strings.Contains(string(line), "msg=webhook_body_repeated event=") {
		s.repeatedBodies.Add(1)
	}
	return len(line), nil
}

// edit replaces text in a file of the catalog, and returns the log's line on the reload.
func (s *site) edit(name, old, text string) string {
	path := filepath.Join(s.dir, name)
	data, _ := os.ReadFile(path)
	if !strings.Contains(string(data), old) {
		s.t.Fatalf("%s does not hold %q", name, old)
	}
	must(s.t, os.WriteFile(filepath.Join(s.dir, ".new"), []byte(strings.Replace(string(data), old, text, 1)), 0o644))
	must(s.t, os.Rename(filepath.Join(s.dir, ".new"), path))
	return <-s.reloads
}

// promise is what the description says that one operation answers, by status.
type promise struct {
	http.Handler
	schemas map[string]*jsonschema.Resolved
}

// sharedDescription holds the routes of /openapi.json. Every server has the same, and reading them takes longer than most tests do.
var sharedDescription struct {
	sync.Once
	*http.ServeMux
}

func (s *site) readDescription() *http.ServeMux {
	var description struct {
		Paths map[string]map[string]struct {
			Responses map[string]struct {
				Content map[string]struct{ Schema *jsonschema.Schema }
			}
		}
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}
	must(s.t, json.Unmarshal([]byte(s.as("owner", "GET /openapi.json", "").is(200).text), &description))
	mux := http.NewServeMux()
	for path, operations := range description.Paths {
		for method, operation := range operations {
			p := &promise{schemas: map[string]*jsonschema.Resolved{}}
			for status, response := range operation.Responses {
				if described := response.Content["application/json"].Schema; described != nil {
					if name, isRef := strings.CutPrefix(described.Ref, "#/components/schemas/"); isRef {
						described = description.Components.Schemas[name]
					}
					var err error
					p.schemas[status], err = described.Resolve(nil)
					must(s.t, err)
				}
			}
			if path == "/" {
				path = "/{$}"
			}
			mux.Handle(strings.ToUpper(method)+" "+path, p)
		}
	}
	return mux
}

type reply struct {
	t      *testing.T
	asked  string
	status int
	header http.Header
	text   string
}

// as sends a request with headers in pairs, and holds every JSON answer to the OpenAPI description.
func (s *site) as(caller, line, body string, headers ...string) reply {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	must(s.t, err)
	if caller != "" {
		request.Header.Set("Authorization", "Bearer "+caller+"-token")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := s.client.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	r := reply{s.t, caller + ": " + line, response.StatusCode, response.Header, string(text)}
	if s.described == nil || path == "/mcp" || response.Header.Get("Content-Type") != "application/json" {
		return r
	}
	handler, _ := s.described.Handler(request)
	if p, known := handler.(*promise); known {
		var answer any
		must(s.t, json.Unmarshal(text, &answer))
		if err := cmp.Or(p.schemas[strconv.Itoa(r.status)], p.schemas["default"]).Validate(answer); err != nil {
			s.t.Errorf("%s: the answer is not as described: %v\n%s", r.asked, err, text)
		}
	}
	return r
}

func (s *site) call(caller, id, input string, headers ...string) reply {
	s.t.Helper()
	return s.as(caller, "POST /v1/skills/"+id+"/call", input, headers...)
}

// is checks the status, and that the body holds each text; or lacks it, if it starts with "!".
func (r reply) is(status int, texts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("%s: got %d, want %d: %s", r.asked, r.status, status, r.text)
	}
	holds(r.t, r.text, texts...)
	return r
}

func holds(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if wanted, unwanted := strings.CutPrefix(text, "!"); strings.Contains(got, wanted) == unwanted {
			t.Errorf("want %s in %s", text, got)
		}
	}
}

func (r reply) field(name string) string {
	var fields map[string]any
	must(r.t, value.DecodeInto([]byte(r.text), &fields))
	return value.Text(fields[name])
}

// run returns the path of the run in the answer.
func (r reply) run() string { return "/v1/runs/" + r.field("run_id") }

// settled waits for a run to end or wait, and returns it.
func (s *site) settled(run string) reply {
	s.as("owner", "GET "+run+"/events", "").is(200, "event: run")
	return s.as("owner", "GET "+run, "")
}
