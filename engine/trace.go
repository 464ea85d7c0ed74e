package engine

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

// Observer is told of what has ended, for traces and metrics. It is called under a run's lock, so it must return quickly.
// It gets no input or output.
type Observer interface {
	Observe(Span)
	// Traces reports whether it wants spans' ids, and services to be told of them.
	Traces() bool
}

// SpanKind says what a Span is of.
type SpanKind uint8

// A RunSpan covers one stretch of a run, up to its end or until it waits.
const (
	RunSpan SpanKind = iota
	CallSpan
	ModelSpan
)

// Span is something that took time.
type Span struct {
	Kind SpanKind
	// The ids are in the form of W3C Trace Context, and empty unless the Observer Traces.
	TraceID, ID, ParentID string
	// Joined says that the trace began in a caller, and Unsampled that the caller does not record it.
	Joined, Unsampled bool
	Start, End        time.Time
	// Waited is how much of a call's time was spent waiting for a person.
	Waited         time.Duration
	RunID, Session string
	// Name is the skill's id, or the model's name. Step is a call's path.
	Name, Version, Step string
	Status              string
	// Code is empty unless it failed.
	Code     skill.Code
	Cached   bool
	Attempts int
	Usage    llm.Usage
	// Uncounted says that a call adds nothing to the figures: it was denied, a workflow around it was refused by its own
	// once_per or quota, or it had a span already, with the status waiting, when a write was left in doubt.
	Uncounted bool
}

// NewTraceID returns a random trace id in the form of W3C Trace Context.
func NewTraceID() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, rand.Uint64()), rand.Uint64()))
}

// joinTrace makes the run part of the trace that its context names, if that is well formed.
func (r *run) joinTrace() {
	header := skill.TraceParent(r.ctx)
	if header == "" {
		return
	}
	parsed := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": header})
	parent := trace.SpanContextFromContext(parsed)
	traceID := parent.TraceID().String()
	if parent.IsValid() && (r.TraceID == "" || r.TraceID == traceID) {
		r.TraceID, r.parentSpan, r.unsampled = traceID, parent.SpanID().String(), !parent.IsSampled()
	}
}

func (r *run) traces() bool { return r.Observer != nil && r.Observer.Traces() }

// spanID is worked out rather than drawn, so that a service can be told of a call's span before that has ended.
func (r *run) spanID(name string) string { return value.Digest(r.id, r.stretch, name)[:16] }

// spanOf returns the id of the span of the nearest call at or above a node, or of the run.
func (r *run) spanOf(n *dag.Node) string {
	for ; n != nil; n = n.Parent() {
		if callee := n.Skill(); callee != nil && callee.Card != r.Requests {
			return r.spanID("call " + n.Path())
		}
	}
	return r.spanID("run")
}

// traceParent is the header that a handler sends on, or "" if the run is not being traced.
func (r *run) traceParent(n *dag.Node) string {
	flags := "-01"
	if r.unsampled {
		flags = "-00"
	}
	switch {
	case r.traces():
		return "00-" + r.TraceID + "-" + r.spanOf(n) + flags
	case r.parentSpan != "":
		return "00-" + r.TraceID + "-" + r.parentSpan + flags
	}
	return ""
}

func (r *run) observe(span Span, from, to time.Duration) {
	span.TraceID, span.RunID, span.Session, span.Start, span.End = r.TraceID, r.id, r.Session, r.origin.Add(from), r.origin.Add(to)
	span.Joined, span.Unsampled = r.parentSpan != "", r.unsampled
	r.Observer.Observe(span)
}

func (s *state) observeCall(span Span, until time.Duration) {
	r := s.run
	span.Step = s.node.Path()
	if r.traces() {
		span.ID, span.ParentID = r.spanOf(s.node), r.spanOf(s.node.Parent())
		if span.Status == string(dag.Waiting) {
			// The call's own id is kept for the span of its end.
			span.ID = r.spanID("doubt " + span.Step)
		}
	}
	r.observe(span, s.started, until)
}

// observeModel takes the node that asked, or nil for the planning that came before the run.
func (r *run) observeModel(exchange skill.Exchange, n *dag.Node) {
	span := Span{Kind: ModelSpan, Name: exchange.Model, Usage: exchange.Usage}
	if exchange.Error != "" {
		span.Code = skill.Unavailable
	}
	if r.traces() {
		span.ID, span.ParentID = NewTraceID()[:16], r.spanOf(n)
	}
	from := exchange.Started.Sub(r.origin)
	r.observe(span, from, from+duration(exchange.DurationMS))
}

func (r *run) observeRun(result *Result) {
	span, from := Span{Kind: RunSpan, Status: string(result.Status), ParentID: r.parentSpan, Usage: result.Usage}, r.resumedAt
	if r.wasRefused(r.machine.Root()) && r.machine.UndoFailure() == nil {
		span.Status = Denied
	} else if result.Error != nil {
		span.Code = result.Error.Code
	}
	if r.traces() {
		span.ID = r.spanID("run")
	}
	if r.Planning != nil && r.firstStretch {
		for _, exchange := range r.Planning.Exchanges {
			r.observeModel(exchange, nil)
			from = min(from, exchange.Started.Sub(r.origin))
		}
	}
	r.observe(span, from, r.now)
}
