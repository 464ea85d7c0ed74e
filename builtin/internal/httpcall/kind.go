// Package httpcall is the http handler kind. It escapes each value for its place in the request, keeps credentials
// from other hosts, and never sends a write twice.
package httpcall

import (
	"cmp"
	"net/http"
	"strings"

	"skillrun/builtin/internal/leaf"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/files"
	"skillrun/internal/core/config"
	"skillrun/internal/lang/schema"
)

// Keys returns the keys of an http block.
func Keys() []string {
	return []string{
		"url", "connection", "path", "hosts", "method", "query", "headers", "json", "form", "repeat", "multipart", "body",
		"pages", "done_at",
	}
}

// endpoint is a decoded http block.
type endpoint struct {
	client *Client
	files  *files.Keeper
	cfg    *config.Config
	// connection is "" for a card with a url. service is then empty, as it is when the connection is faulty.
	connection string
	service    *config.HTTP

	method         string
	address        address
	hosts          hosts
	allowlist      *allowlist
	query, headers *skill.Template
	// bodyKey is "json", "form", "multipart", "body" or "".
	bodyKey string
	body    *skill.Template
	// repeat names the lists of a form that are sent as a=1&a=2.
	repeat []string
	pages  *paging
	// doneAt are the addresses to which a redirect proves that a write was done.
	doneAt []address
	// signs says that the query or the headers read request.
	signs bool
}

// Kind returns the http kind for a configuration.
func Kind(c *Client, keeper *files.Keeper, cfg *config.Config) skill.Kind {
	return func(n *skill.Node, card *skill.Card) (skill.Binding, skill.Diagnostics) {
		var r skill.Reader
		e := &endpoint{client: c, files: keeper, cfg: cfg, service: &config.HTTP{}, allowlist: allowlistOf(card)}
		binding := skill.Binding{
			Secrets: true, Remote: true, Build: e.build, Handler: e.handle, Pretend: e.pretend, Host: requestHost,
			Concurrency: leaf.CallsToAService, IgnoresInput: true,
			Response: []schema.Field{
				{Name: "status", Type: schema.Of(schema.Integer), Required: true},
				{Name: "headers", Type: &schema.Type{Kind: schema.Object, Elem: schema.Of(schema.String), Open: true}, Required: true},
				{Name: "cookies", Type: &schema.Type{Kind: schema.Object, Elem: schema.Of(schema.String), Open: true}, Required: true},
			},
		}
		if !r.Object(n, `"http"`, Keys()...) {
			return binding, r.Found
		}
		e.readTarget(&r, n, &binding)
		e.wantHosts(n, &binding)
		e.readBody(&r, n)
		e.repeat = r.Strings(n.Get("repeat"))
		if len(e.repeat) > 0 && e.bodyKey != "form" {
			r.Errorf(n.Key("repeat"), "misplaced-field", `"repeat" applies only to the lists in a "form", and this request has no "form"`).Hint = "remove it"
		}
		e.readMethod(&r, n.Get("method"))
		e.query, e.headers = leaf.Map(&r, n.Get("query")), readHeaders(&r, n.Get("headers"))
		e.doneAt = readDoneAt(&r, n.Get("done_at"))
		sent := r.Templates
		e.readEffect(&r, n, card, &binding)
		e.readPages(&r, n, card, &binding)
		e.declareNames(&r, sent, &binding)
		binding.Templates = r.Templates
		return binding, r.Found
	}
}

func (e *endpoint) readTarget(r *skill.Reader, n *skill.Node, binding *skill.Binding) {
	misspelt := len(r.Found) > 0
	e.hosts = readHosts(r, n.Get("hosts"))
	switch url, connection, path := n.Key("url"), n.Key("connection"), n.Key("path"); {
	case url != nil && connection != nil:
		r.Errorf(url, "conflicting-fields", `"http" has both "url" and "connection"`).Hint = `with a connection, write the rest of the address under "path"`
	case url != nil && path != nil:
		r.Errorf(path, "conflicting-fields", `"path" goes with "connection", not with "url"`).Hint = "write the path as a part of the url"
	case url != nil:
		e.address = readURL(r, r.Require(n, `"http"`, "url"), e.hosts, n.Key("hosts") != nil)
	case connection != nil:
		if found := leaf.Connection(r, e.cfg, r.Require(n, `"http"`, "connection"), "http", binding); found != nil {
			e.service = found.HTTP
		}
		e.connection, e.address = binding.Connection, readPath(r, n.Get("path"))
	case !misspelt:
		r.Errorf(n, "missing-field", `"http" needs "url", or "connection" and "path"`).Hint = "add `url: https://…`"
	}
}

func (e *endpoint) readBody(r *skill.Reader, n *skill.Node) {
	for _, key := range []string{"json", "form", "multipart", "body"} {
		switch given := n.Get(key); {
		case given.Value() == nil:
		case e.bodyKey != "":
			r.Errorf(n.Key(key), "conflicting-fields", `"http" has both %q and %q`, e.bodyKey, key).Hint = "a request has one body: keep one of them"
		case key == "body" && leaf.IsNested(given.Value()):
			r.Errorf(n.Key(key), "wrong-type", `"body" must be text`).Hint = `write "json" in its place to send this as JSON, or "form" to send it as a form`
		case key == "form", key == "multipart":
			e.bodyKey, e.body = key, leaf.Map(r, given)
		default:
			e.bodyKey, e.body = key, r.Template(given)
		}
	}
}

func (e *endpoint) readMethod(r *skill.Reader, n *skill.Node) {
	usual := http.MethodGet
	if e.bodyKey != "" {
		usual = http.MethodPost
	}
	e.method = cmp.Or(strings.ToUpper(r.String(n)), usual)
	methods := []string{
		"GET",
		"HEAD",
		"POST",
		"PUT",
		"PATCH",
		"DELETE",
		"OPTIONS",
		"QUERY",
		"PROPFIND",
		"REPORT",
		"MKCOL",
		"COPY",
		"MOVE",
		"PURGE",
	}
	switch {
	case strings.Contains(e.method, "${{"):
		r.Errorf(n, "invalid-value", "the method cannot be an expression, since it decides whether the card is a write").Hint = "write one card for each method"
	case diag.Nearest(e.method, methods) != e.method:
		r.Errorf(n, "invalid-value", "%q is not an HTTP method", n.Text).Hint = diag.Suggest(e.method, methods)
	}
}
