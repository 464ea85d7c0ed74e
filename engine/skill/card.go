// Package skill is the vocabulary of skillrun (cards, plans, handlers and errors) and its parser.
// It reads one file at a time; package dag checks files against each other.
package skill

import (
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"

	"skillrun/internal/base/diag"
)

// Effect decides what may be retried, cached or run without asking.
type Effect string

// A Read changes nothing outside the run; a Write may.
const (
	Read  Effect = "read"
	Write Effect = "write"
)

// Card is one version of one skill. It is never changed after parsing.
type Card struct {
	// ID is domain.name, or the name alone for a card in the catalog's root.
	ID      string
	Name    string
	Version *semver.Version
	Origin
	// Node is the file's tree, with the domain's defaults merged in.
	Node *Node

	Title, Owner, Created string
	Tags                  []string

	Description                         string
	Keywords, Examples, CounterExamples []string
	Priority                            int
	Phrases                             []Phrase
	Hidden                              bool
	Deprecated                          string

	Input, Output *Schema
	DropExtra     bool

	// Effect is that of the card's own handler; steps, dependencies and fallbacks can make a read card a write.
	Effect Effect
	// UngrantedRead says that the card is a write only because it is installed, and its `effect: read` is not granted.
	UngrantedRead bool
	DependsOn     []*Step
	// Kind is the key under handler, such as "http".
	Kind    string
	Binding Binding
	Result  *Template
	Checks  []*Check
	Policy

	// ReadText returns a text file of the catalog, by its path from the card. It is set only while the card's Kind is called.
	ReadText func(name string) (string, error)
}

// Origin says where a card was found.
type Origin struct {
	// Path is the file's slash-separated path inside the catalog.
	Path string
	// Dir is the file's folder on disk; it is empty for a catalog that is not on disk.
	Dir string
	// Catalog holds the catalog's files, for a handler that reads those beside a card which is not on disk.
	Catalog fs.FS
	// Domain is nil for a card in the catalog's root.
	Domain *Domain
	// Grants is nil unless the card was installed from elsewhere.
	Grants *Grants
}

// Policy is what the engine does around a card's handler.
type Policy struct {
	// Idempotent is how long a write may be repeated under its key: 0 for never, or Forever.
	Idempotent time.Duration
	OncePer    *OncePer
	Quota      *Quota
	Fallbacks  []Fallback
	Undo       *Step
	Approval   *Approval
	// Confirm is what a person is asked before a model's plan makes this write, in the order written.
	Confirm []Sentence
	// Timeout is 0 for the default.
	Timeout time.Duration
	Retry   Retry
	Cache   time.Duration
	// Throttle holds for all runs together. RunConcurrency, unless it is 0, also bounds the calls that one run has under way.
	Throttle
	RunConcurrency int
	AllowedCallers []string
	// GivesToken says that the output is a connection's token, so that only the connection may call the card.
	GivesToken bool
	Rollout    *Rollout
}

// Rollout gives a skill's highest version only a share of runs, and rolls it back if it fails too often.
type Rollout struct {
	Percent float64
	// MinSuccess is the share, from 0 to 1, of the latest MinCalls that must succeed.
	MinCalls   int
	MinSuccess float64
}

// Forever is the Idempotent time of a service that never forgets a key.
const Forever time.Duration = 1<<63 - 1

// Throttle makes calls wait their turn. Zero values set no bound.
type Throttle struct {
	Rate        Rate
	Concurrency int
}

// Rate allows Calls in every Per.
type Rate struct {
	Calls int
	Per   time.Duration
}

// Retry bounds the attempts at one call. The delay doubles from Delay up to MaxDelay.
type Retry struct {
	Attempts        int
	Delay, MaxDelay time.Duration
}

// OncePer refuses a second write with the same key.
type OncePer struct {
	Key    *Template
	Within time.Duration
	// History is the id that the journal keeps the keys under: the card's own, unless it names another.
	History string
	// Message, if it is not nil, words the refusal.
	Message *Template
}

// Fallback is exactly one of another call, an older result or a stand-in value.
type Fallback struct {
	Call  *Step
	Stale time.Duration
	Value *Template
}

// Approval has a person approve a call. A nil If always asks; By is globs of who may answer, or empty for anyone.
type Approval struct {
	If, Message *Template
	By          []string
	// Expires is how long it can be answered, or nil for ever.
	Expires  *Template
	Escalate *Escalation
}

// Verdict is what a Check does when its condition holds.
type Verdict string

// Fail ends the call, Warn notes it, and Wait asks the handler again.
const (
	Fail Verdict = "fail"
	Warn Verdict = "warn"
	Wait Verdict = "wait"
)

// Check is a condition on a call.
type Check struct {
	Node        *Node
	If, Message *Template
	Verdict     Verdict
	Code        Code
	// Refused says that the condition proves a write did not happen.
	Refused bool
	Every   time.Duration
}

// Ref returns the name that means exactly this card, as id@version.
func (c *Card) Ref() string { return c.ID + "@" + c.Version.String() }

// DomainName returns the card's domain, or "" in the root.
func (o Origin) DomainName() string {
	if o.Domain == nil {
		return ""
	}
	return o.Domain.Name
}

// Offered reports whether a model may be told of the card.
func (c *Card) Offered() bool { return !c.Hidden && c.Deprecated == "" }

// Pos returns the position of a top-level key, or of the card if it has no such key.
func (c *Card) Pos(key string) diag.Pos {
	if n := c.Node.Key(key); n != nil {
		return n.Pos
	}
	return c.Node.Pos
}

// BodyFields returns the fields of response.body that the card's result reads, or nil.
func (c *Card) BodyFields() (fields []string) {
	for _, ref := range c.Result.Refs() {
		if ref.Root == "response" && ref.Name() == "body" && len(ref.Path) > 1 && !slices.Contains(fields, ref.Path[1]) {
			fields = append(fields, ref.Path[1])
		}
	}
	return fields
}

// Admits reports whether allowed_callers lets a caller use the card.
func (c *Card) Admits(caller string) bool {
	return len(c.AllowedCallers) == 0 || MatchesAny(c.AllowedCallers, caller)
}

// MatchesAny reports whether a name, such as an id, fits one of the globs.
func MatchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	})
}
