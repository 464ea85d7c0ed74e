package server

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/app"
	"skillrun/internal/base/diag"
)

// The headers that the API reads, in canonical form.
const (
	asName        = "Skillrun-As"
	sessionName   = "Skillrun-Session"
	keyName       = "Idempotency-Key"
	lastEventName = "Last-Event-Id"
)

// The default and the largest number of things on a page.
const (
	skillsPage = 1000
	runsPage   = 100
	maxPage    = 1000
)

// param is a value in a request's path, query or header.
type param struct {
	Name        string            `json:"name"`
	In          string            `json:"in"`
	Description string            `json:"description,omitempty"`
	Required    bool              `json:"required,omitempty"`
	Schema      map[string]string `json:"schema"`
}

func newParam(in, name, kind, description string) param {
	return param{Name: name, In: in, Description: description, Required: in == "path", Schema: map[string]string{"type": kind}}
}

func asHeader() param {
	return newParam("header", asName, "string", "The end user that the caller acts for: an id, or JSON with id and claims")
}

func sessionHeader() param {
	return newParam("header", sessionName, "string", "The conversation that the run belongs to")
}

func keyHeader() param {
	return newParam("header", keyName, "string", "A repeat with the same key and input gets the first run")
}

func lastEventHeader() param {
	return newParam("header", lastEventName, "integer", "The id of the last event received; the stream goes on after it")
}

func waitQuery() param {
	return newParam("query", "wait", "boolean", "false answers 202 as soon as the run has started")
}

func pinQuery() param {
	return newParam("query", "pin", "string", "The pin that came with the skill or the draft's check; nothing is run if it has changed")
}

func limitQuery(size int) param {
	return newParam("query", "limit", "integer", fmt.Sprintf("How many to return, up to %d; the default is %d", maxPage, size))
}

func paging(size int) []param {
	return []param{limitQuery(size), newParam("query", "cursor", "string", "The next of the page before")}
}

func skillFilters() []param {
	return append(paging(skillsPage),
		newParam("query", "id", "string", "Only the versions of this skill"),
		domainQuery(),
		newParam("query", "match", "string", "Words that must all be in the id, title, description, keywords or examples"),
		newParam("query", "search", "string", "Like match, but the list starts with what POST /v1/search finds, best first"),
	)
}

func domainQuery() param { return newParam("query", "domain", "string", "Only this domain's skills") }

func runFilters() []param {
	return append(paging(runsPage),
		newParam("query", "status", "string", "One of "+strings.Join(runStatuses(), ", ")),
		newParam("query", "asking", "boolean", "Only the runs that wait for a person, and not just for an event or a time"),
		newParam("query", "caller", "string", "The caller's name"),
		newParam("query", "user", "string", "The end user's id"),
		newParam("query", "session", "string", "The conversation"),
		newParam("query", "title", "string", "The id of the skill that was called, or the request"),
		newParam("query", "match", "string", "Words that must each be part of the title, caller, end user, session, id or input; "+
			"or the whole key of an awaited event"),
		newParam("query", "problems", "boolean", "Only the runs that failed, and those of the latest 500 with warnings or a write in doubt"),
		newParam("query", "details", "boolean", "Give each run's input in words, and say what went wrong in it"),
		newParam("query", "waits", "boolean", "Say what each waiting run waits for, which takes reading it"),
		newParam("query", "skill", "string", "The id of a skill that the run reached"),
		newParam("query", "since", "string", "The earliest start: how long ago, such as 7d, or a date or time, by default in UTC"),
		newParam("query", "until", "string", "The moment before which the run started, written like since"),
	)
}

// checkQuery refuses a name that the route does not read, which would otherwise be passed over in silence.
func (x *exchange) checkQuery(r route) error {
	if x.r.URL.RawQuery == "" || r.who == public || r.method == "" {
		return nil
	}
	var names []string
	for _, p := range r.params {
		if p.In == "query" {
			names = append(names, p.Name)
		}
	}
	x.query = x.r.URL.Query()
	for name := range x.query {
		if names == nil {
			return app.Invalidf("this route takes no query parameters; leave %q out", name)
		} else if !slices.Contains(names, name) {
			return app.Invalidf("this route has no query parameter %q; %s", name, diag.Suggest(name, names))
		}
	}
	return nil
}

// header refuses a header that is empty or repeated, as an unset variable or a proxy may have made it so.
func (x *exchange) header(name string) (string, error) {
	switch values := x.r.Header[name]; {
	case len(values) == 0:
		return "", nil
	case len(values) > 1 || values[0] == "":
		return "", app.Invalidf("give the header %s one value, or leave it out", name)
	default:
		return values[0], nil
	}
}

func (x *exchange) pageSize(usual int) (int, error) {
	if !x.query.Has("limit") {
		return usual, nil
	}
	size, err := strconv.Atoi(x.query.Get("limit"))
	if err != nil || size < 1 {
		return 0, app.Invalidf("limit must be a whole number from 1 to %d", maxPage)
	}
	return min(size, maxPage), nil
}

// moment returns the zero time for a parameter that is not given.
func (x *exchange) moment(name string) (time.Time, error) {
	if !x.query.Has(name) {
		return time.Time{}, nil
	}
	moment, err := app.ParseMoment(x.query.Get(name), time.UTC)
	if err != nil {
		return moment, app.Invalidf("%s is not a time; %v", name, err)
	}
	return moment, nil
}
