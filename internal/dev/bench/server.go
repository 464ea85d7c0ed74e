package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/engine/setup"
	"skillrun/internal/app"
	"skillrun/internal/base/value"
	"skillrun/internal/server"
)

// peerChild is the argument that makes this program one of the bare servers.
const peerChild = "bare-server"

// servedCatalog has one caller, and a no-op read with schemas.
func (l *lab) servedCatalog() string {
	return l.folder(map[string]string{
		"skillrun.yaml": "callers: {bench: {token: " + benchToken + ", skills: [typed]}}",
		"typed.yaml":    "name: typed\ndescription: A benchmark's skill.\nhandler: {value: '${{ input }}'}\ninput: " + fiveFields + "\noutput: " + fiveFields,
	})
}

// service starts the server in this process, where it can be profiled and its goroutines counted.
func (l *lab) service() (address string, stop func()) {
	a := app.New(setup.Options{StateDir: l.folder(nil), Dir: l.servedCatalog()})
	service, listener := must(a.Serve(app.ServiceOptions{Shared: true})), listen()
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { check(server.Serve(ctx, listener, service, server.Options{Logger: slog.Default()})) })
	return listener.Addr().String(), func() { cancel(); serving.Wait(); check(a.Close()) }
}

func serveBare(modelURL string) {
	listener, routes := listen(), http.NewServeMux()
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(modelURL)))
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		// Otherwise the first word closes the request's body, and if the proxy is still reading that, it cuts the stream off.
		check(http.NewResponseController(w).EnableFullDuplex())
		proxy.ServeHTTP(w, r)
	})
	routes.HandleFunc("POST /v1/skills/{id}/call", echo)
	routes.Handle("/mcp", bareMCP())
	fmt.Println("http://" + listener.Addr().String())
	check(http.Serve(listener, routes))
}

func echo(w http.ResponseWriter, r *http.Request) {
	var body map[string]any
	check(json.NewDecoder(r.Body).Decode(&body))
	w.Header().Set("Content-Type", "application/json")
	check(json.NewEncoder(w).Encode(body))
}

// bareMCP is the SDK with one tool that validates nothing, set up as skillrun sets it up.
func bareMCP() http.Handler {
	tools := mcp.NewServer(&mcp.Implementation{Name: "bare"}, nil)
	tools.AddTool(
		&mcp.Tool{Name: "typed", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{
				Content:           []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}},
				StructuredContent: r.Params.Arguments,
			}, nil
		},
	)
	return mcp.NewStreamableHTTPHandler(
		func(*http.Request) *mcp.Server { return tools },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true},
	)
}

func callRequest() []byte {
	return post("/v1/skills/typed/call", jsonHeader(), value.JSON(smallObject()))
}

func toolRequest() []byte {
	header, body := toolCall("typed", smallObject())
	return post("/mcp", header, body)
}

// repeatedLoad sends one request again and again, whose answer repeats smallObject.
func repeatedLoad(address string, request []byte) *load {
	return &load{connections: connections, addresses: []string{address}, exchange: func(int64) ([]byte, string) { return request, `"Oslo"` }}
}

func serverRows(l *lab) {
	l.serverRow("A call over HTTP", callRequest(), "A bare JSON echo", 2.5)
	l.serverRow("A call over MCP", toolRequest(), "The Go SDK with one bare tool", 1.5)
}

func (l *lab) serverRow(work string, request []byte, peer string, target float64) {
	ours := l.serve("--log", "off", "--dir", l.servedCatalog(), "--state", l.folder(nil))
	defer ours.stop()
	theirs := spawn(must(os.Executable()), peerChild)
	defer theirs.stop()
	ourLoad, theirLoad := repeatedLoad(ours.address, request), repeatedLoad(theirs.address, request)
	times := l.raceLoads(ourLoad, theirLoad)
	compare(work+", with 32 clients", times[0], peer, times[1], target)
	compare(work+", in the server's processor time", ours.processorTime()/time.Duration(ourLoad.sent.Load()),
		peer, theirs.processorTime()/time.Duration(theirLoad.sent.Load()), target)
}

// leakRow compares what the server holds after half a million calls with what it held after a tenth of them.
func leakRow(l *lab) {
	address, stop := l.service()
	defer stop()
	calls := repeatedLoad(address, callRequest())
	after := func(count int64) (heap uint64, goroutines, files int) {
		for calls.sent.Load() < count {
			calls.sendFor(time.Second)
		}
		time.Sleep(time.Second) // for the journal's last commit
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return memory.HeapAlloc, runtime.NumGoroutine(), len(must(os.ReadDir("/dev/fd")))
	}
	heap, goroutines, files := after(50_000)
	heapNow, goroutinesNow, filesNow := after(500_000)
	const format = "%.1f MB of heap, %d goroutines, %d files"
	ratio := float64(heapNow) / float64(heap)
	ours, earlier := fmt.Sprintf(
		format,
		float64(heapNow)/1e6,
		goroutinesNow,
		filesNow,
	), fmt.Sprintf(
		format,
		float64(heap)/1e6,
		goroutines,
		files,
	)
	isFlat := ratio <= 1.2 && goroutinesNow <= goroutines && filesNow <= files
	row("A server after 500,000 calls", ours, "After 50,000: "+earlier, ratio, "flat", isFlat)
}
