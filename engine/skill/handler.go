package skill

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"skillrun/engine/llm"
	"skillrun/internal/base/diag"
	"skillrun/internal/lang/expr"
)

// Kind decodes the block under one key of handler. It does no I/O, so that lint can use the real kinds.
// The card's identity, origin, schemas and declared effect (or "") are already set.
type Kind func(block *Node, card *Card) (Binding, Diagnostics)

// Handler makes one attempt at one call, and returns soon after ctx ends.
// It may return a response beside an error, such as an HTTP 404, for the card's checks to read.
type Handler func(ctx context.Context, call *Call) (Response, error)

// Binding is a decoded handler block: what the checker must know of it, and how to run it.
type Binding struct {
	// Effect is used when the card declares none; "" means Write.
	Effect Effect
	// AlwaysWrites makes the card a write whatever it declares.
	AlwaysWrites bool
	// Templates are all those in the block, for the checker.
	Templates []*Template
	// IgnoresInput says that the handler gets the input only through Templates, and never reads Call.Input.
	IgnoresInput bool
	// Names are further names that the templates may read, which the handler supplies.
	Names map[string]*Type
	// Secrets lets the templates read secrets.
	Secrets bool
	// Response lists the fields of response beside body.
	Response []Field
	// Body is set when the response's body is just this template's value, so that its type is known.
	Body *Template
	// Input and Output are used where the card has none of its own.
	Input, Output *Schema
	// Checks come from elsewhere, such as the connection, and run before the card's own.
	Checks []*Check

	// Connection and Model name what the handler needs from the configuration.
	Connection, Model string
	// Wants are what the handler of an installed card uses and is not granted.
	Wants []Want
	// Scripts are the files and folders beside the card that the handler names, as written.
	Scripts []*Node
	// Included is the text that the handler took from a file beside the card. It is a part of the card's behaviour.
	Included string
	// Remote says that the handler leaves the process, which bounds its default concurrency.
	Remote bool
	// Concurrency is how many calls of a Remote handler all runs together may have under way, unless its card says. 0 means 20.
	Concurrency int
	// Repeats says that one attempt may make its request many times, which only a read may.
	Repeats bool

	// Build, if set, evaluates the templates into Call.Request before each attempt. It has no effect on the world.
	Build   func(*Call) (any, error)
	Handler Handler
	// Host, if set, says where a request from Build goes, so that a host which asks for a pause gets it from every card.
	Host func(request any) string
	// Pretend is Handler for a test: it judges the response that the test gives as it would a real one, and does nothing.
	// The fields that the test leaves out are absent. If Pretend is nil, the response is taken as it is.
	Pretend func(call *Call, given Response) (Response, error)
	// Workflow stands in place of Handler.
	Workflow *Plan
	// Plans says that the handler only thinks: its responses may be plans for the engine to run.
	Plans bool
}

// Call is one attempt at a card's handler. It is valid only until the handler returns.
type Call struct {
	Card *Card
	// Input is prepared and valid. Numbers are json.Number. It must not be changed.
	Input map[string]any
	// Request is the value that Binding.Build returned. Cards' tests see it, with secrets masked.
	Request any
	// Env evaluates the block's templates.
	Env Env
	Run
}

// Run is what a handler may ask of the run that it serves.
type Run interface {
	// Key is the same on every attempt at this call, also after a resume, and differs for every other call.
	Key() string
	Caller() Caller
	// Redact hides secrets and the x-sensitive values that the run has seen. It is for text that is bound for a model,
	// and for a service's words before a message shortens them.
	Redact(text string) string
	// Report records an exchange with a model, and counts its tokens.
	Report(Exchange)
	// Remember stores a value in the caller's session; nil forgets it.
	Remember(ctx context.Context, name string, v any) error
}

// Response is a handler's answer.
type Response struct {
	// Body is a value, or any Go value with a JSON form.
	Body any `json:"body"`
	// Fields are the other fields of response, such as status, as values.
	Fields map[string]any `json:"fields,omitempty"`
	// Columns are the fields of the body's rows in their own order, which objects do not keep.
	Columns []string `json:"columns,omitempty"`
	// CutOff says why the body is not whole, if it is not. The result is then degraded.
	CutOff string `json:"cut_off,omitempty"`
	// Confirmed says that the handler had proof of a write before it got this response, so that no check can dispute it.
	Confirmed bool `json:"confirmed,omitempty"`
	// Masked identifies the texts and files of the response that masking changed. The engine sets it, and bases no write on them.
	Masked []string `json:"masked,omitempty"`
	// Proposal, from a handler that Plans, is run before the handler is asked again.
	Proposal *Proposal `json:"proposal,omitempty"`
	// Adopt, from a handler that Plans, ends the call as its last round ended: with that output, or that failure.
	Adopt bool `json:"adopt,omitempty"`
	// Warnings go with the call's result, and do not degrade it. Those of a handler that Plans stay through its later rounds.
	Warnings []string `json:"warnings,omitempty"`
	// Notice is a warning for whoever runs skillrun. It is logged, and hidden from callers who cannot read the cards.
	Notice string `json:"notice,omitempty"`
}

// Proposal is a plan for the engine to check and run.
type Proposal struct {
	// Plan is the plan as JSON.
	Plan json.RawMessage `json:"plan"`
	// Confirm has a person confirm the plan's writes before the first of them is made.
	Confirm bool `json:"confirm,omitempty"`
	// Unattended are the ids of the skills whose writes need no confirmation.
	Unattended []string `json:"unattended,omitempty"`
	// Language picks among a card's `confirm` sentences. The default is LanguageOf the plan's request.
	Language string `json:"language,omitempty"`
	// Invented are pointed out to that person.
	Invented []Argument `json:"invented,omitempty"`
	// Notes are the handler's own. The engine keeps them in the journal, and gives them back with the round.
	Notes json.RawMessage `json:"notes,omitempty"`
}

// Argument names one argument of one step.
type Argument struct {
	Step string `json:"step"`
	Name string `json:"name"`
}

// OwnValue says that the argument's value is a model's own.
func (a Argument) OwnValue() string {
	return "the value of " + a.Name + " in step " + a.Step + " is the model's own"
}

// Round is a proposal and what came of it. Its values are masked, as they are bound for a model.
type Round struct {
	Proposal
	Output   any
	Error    *Error
	Warnings []string
	// Steps are the calls that it made, at any depth.
	Steps []StepResult
	Named []NamedResult
}

// Caller is who a run is for.
type Caller struct {
	// Name is the configured caller, or "local".
	Name string `json:"name"`
	// ID is the end user, who is the caller itself unless it acts as someone.
	ID     string         `json:"id"`
	Claims map[string]any `json:"claims,omitempty"`
}

// Key tells the end user apart from those of every other caller, who may have the same ID. It is the caller's name if
// the caller acts for itself, and otherwise the name, a slash and the ID. No caller's name holds a slash.
func (c Caller) Key() string {
	name := cmp.Or(c.Name, Local)
	if c.ID == "" || c.ID == name {
		return name
	}
	return name + "/" + c.ID
}

// Local is the name of the command line's caller.
const Local = "local"

// ConnectionCaller and a connection's name make the caller of that connection's token skill.
const ConnectionCaller = "connection:"

// Exchange is one question to a model and its answer.
type Exchange struct {
	// Purpose is a word such as "plan", "repair" or "prompt".
	Purpose    string      `json:"purpose"`
	Model      string      `json:"model,omitempty"`
	Request    llm.Request `json:"request"`
	Answer     string      `json:"answer"`
	Error      string      `json:"error,omitempty"`
	Usage      llm.Usage   `json:"usage"`
	Started    time.Time   `json:"started,omitzero"`
	DurationMS float64     `json:"duration_ms,omitempty"`
}

// Took notes that the exchange began at a time, and has just ended.
func (e *Exchange) Took(since time.Time) {
	e.Started, e.DurationMS = since, float64(time.Since(since).Microseconds())/1000
}

// Reader decodes a block that holds expressions.
type Reader struct {
	yamlReader
	// Templates gathers what Template and Condition compiled, ready for Binding.Templates.
	Templates []*Template
}

// Template compiles a value with ${{ }} expressions; a nil node gives nil.
func (r *Reader) Template(n *Node) *Template { return r.keep(expr.Compile(n)) }

// Condition compiles an expression that needs no ${{ }}; a nil node gives nil.
func (r *Reader) Condition(n *Node) *Template { return r.keep(expr.CompileBare(n)) }

func (r *Reader) keep(t *Template, found diag.List) *Template {
	r.Found.Add(found...)
	if t != nil {
		r.Templates = append(r.Templates, t)
	}
	return t
}
