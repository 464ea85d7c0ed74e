package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/value/bulk"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/table"
	"skillrun/internal/lang/yamlx"
)

// begin puts a new run in the journal, or returns the id of the run that already has its idempotency key.
func (r *run) begin() (existing string, err error) {
	if err := r.loadSession(); err != nil {
		return "", err
	}
	uses := gatherSources(r)
	if err := r.inheritDeployment(); err != nil {
		return "", err
	}
	r.noteDeployment(uses.connections, uses.plans)
	head := r.header(uses)
	start := store.Start{Sources: uses.files, Key: r.IdempotencyKey, Environment: r.environment, Run: store.Run{
		ID: r.id, Caller: r.Caller.Name, User: endUser(r.Caller), Session: r.Session,
		Title: r.title(), TraceID: r.TraceID, Started: r.origin, Served: r.Served,
	}}
	if head.Masked && r.Cluster != nil {
		return "", skill.Errorf(
			skill.InvalidInput,
			"the plan or its input holds a secret, which the journal would not pass on to a worker; read it as secrets.NAME in a card",
		)
	}
	if err := value.WithJSON(head, func(line []byte) { start.Header = bytes.Clone(line) }); err != nil {
		return "", err
	}
	if r.needsDeliveryKey() {
		start.Key, start.KeyDigest = r.deliveryKey(), store.UntilDelivered
	} else if start.Key != "" {
		start.KeyDigest = r.keyDigest(head)
	}
	r.log, existing, err = r.Store.Begin(r.ctx, start)
	if r.log != nil {
		r.journalHidden(r.hidden.all())
		r.reach(head.Call, true)
	}
	return existing, err
}

// Repeated returns the run that a request's idempotency key has already started, or nil, so that a repeat need not be
// planned. Of the job it reads only Snapshot, Caller, IdempotencyKey and Planning.Request.
func (e *Engine) Repeated(ctx context.Context, job Job) (*Result, error) {
	if e.Store == nil || job.IdempotencyKey == "" || job.Preview {
		return nil, nil
	}
	r := &run{Job: job.withCaller()}
	existing, err := e.Store.Keyed(ctx, store.Start{
		Run: store.Run{Caller: r.Caller.Name, User: endUser(r.Caller)},
		Key: r.IdempotencyKey, KeyDigest: r.keyDigest(nil), Environment: job.Snapshot.Config.Environment,
	})
	if existing == "" {
		return nil, err
	}
	return e.Outcome(ctx, existing)
}

// keyDigest stands for what was asked. A request counts by its words, since a model may plan it another way each time.
func (r *run) keyDigest(head *header) string {
	if r.Planning != nil {
		return value.Digest(r.Planning.Request)
	}
	if callee := r.Graph.Root.Callee; callee != nil {
		return value.Digest(callee.ID, head.Input)
	}
	return value.Digest(head.Plan, head.Input)
}

func (r *run) header(uses *sources) *header {
	head := &header{
		Deployment: r.deployment, Notice: r.isNotice, StartingEventAt: r.startingEventAt,
		Claims: r.Caller.Claims, Session: r.session, Timezone: r.settings.Location.String(), Now: r.origin,
		InputFiles: r.inputFiles, InputRows: r.fileRows,
		Sequential: r.Sequential, Confirm: r.Confirm, Needs: uses.needs, Avoid: r.avoid, ParentSpan: r.parentSpan, Unsampled: r.unsampled,
		Unattended: r.Unattended, Language: r.Language, Preview: r.Preview, QuestionTimeout: r.QuestionTimeout,
		AfterFormat1: r.afterFormat1, HideInsides: r.HideInsides, Capped: r.capped,
	}
	masker := r.secrets()
	head.Input, _ = masker.Value(r.input).(map[string]any)
	head.Masked = !reflect.DeepEqual(head.Input, r.input)
	var plan json.RawMessage
	if callee := r.Graph.Root.Callee; callee == nil {
		plan = yamlx.JSON(r.Graph.Plan.Node)
		head.Plan = maskJSON(plan, masker.Value, masker.Text)
		head.Masked = head.Masked || !bytes.Equal(head.Plan, plan)
	} else {
		head.Call = callee.Ref()
	}
	if head.Masked {
		head.Sealed = masker.Seal(value.JSON(sealedStart{plan, r.input}), r.id)
	}
	// A plan that a model makes during the run may use any function.
	if uses.calendars || uses.plans || r.brief != nil {
		head.Calendars = r.settings.Calendars
	}
	for _, name := range uses.vars {
		// A var that holds a secret is read from the configuration again.
		if text := value.JSON(r.vars[name]); !r.config.Masker.Finds(text) {
			if head.Vars == nil {
				head.Vars = map[string]any{}
			}
			head.Vars[name] = r.vars[name]
		}
	}
	if r.Planning != nil {
		head.Planning = maskPlanning(*r.Planning, masker.Text)
	}
	return head
}

const maxTitle = 200

func (r *run) title() string {
	var title string
	switch plan := r.Graph.Plan; {
	case r.Planning != nil:
		title = r.Planning.Request
	case plan == nil:
		title = r.Graph.Root.Callee.ID
	case plan.Request != "":
		title = plan.Request
	case r.Posted:
		title = summarizePlan(r.Graph)
	default:
		title = plan.Node.Pos.File
	}
	if r.Preview {
		title = "preview: " + title
	}
	return value.Shorten(r.maskText(title), maxTitle)
}

// summarizePlan names a plan by the skills that it calls or, if it calls none, by its steps.
func summarizePlan(graph *dag.Graph) string {
	var names []string
	for _, used := range graph.Uses {
		names = append(names, used.ID)
	}
	if names == nil {
		for _, step := range graph.Plan.Steps {
			names = append(names, step.ID)
		}
	}
	return "plan: " + strings.Join(names, ", ")
}

// record appends to the journal what happened at a node, or to the whole run if it is nil.
// A run that is being replayed has no log yet, so it records nothing.
func (r *run) record(rec record, n *dag.Node) {
	if r.log == nil {
		return
	}
	rec.Path, rec.AtMS = n.Path(), milliseconds(r.now)
	rec.keepOutside()
	rec.Wordings = rec.slots().Store()
	r.indexRecord(&rec, n)
	if err := bulk.WithJSON(&rec, r.appendLine); err != nil {
		r.unrecorded = fmt.Errorf("its %s record cannot be written as JSON: %w", rec.Kind, err)
	}
}

// appendLine has the run wait for the disk before its next task, if its log is far ahead.
func (r *run) appendLine(line []byte) {
	if r.log.Append(line) {
		r.storeLater(r.log.CatchUp)
	}
}

// close records how the run stands, and frees its lease. It lets go of the run's lock meanwhile.
func (r *run) close(result *Result) error {
	if r.log == nil {
		return nil
	}
	end := *result
	end.Steps, end.Waiting = nil, nil
	rec := record{Kind: ended, End: &end, CanRetry: r.retryMayHelp()}
	rec.Columns = columnsIn(end.ShownOutput, func() table.Orders { return r.outputOrders(r.machine.Root()) })
	if !reflect.DeepEqual(end.Output, end.ShownOutput) {
		rec.Shown = end.ShownOutput
	}
	r.record(rec, nil)
	r.log.SetSearchTerms(r.searchTerms(result.Steps))
	status := result.Status
	if errors.Is(context.Cause(r.ctx), ErrShutdown) && r.interrupted && result.Status == dag.Cancelled {
		status = dag.Running
	}
	if status == dag.Waiting {
		r.log.AsksNobody(len(Questions(result.Waiting)) == 0)
	}
	if status == dag.Waiting && !r.alarms.areStored() && !r.abandoned {
		// Nothing would wake the run, so it is left as a dead process would leave it.
		status = dag.Running
	}
	// Whoever is told of a failure may look the run up at once, from another process.
	durable := r.wrote || r.past != nil || r.IdempotencyKey != "" || status != dag.Succeeded
	r.closing = true
	hasResponse := r.takeUnsavedResponse()
	r.mu.Unlock()
	err := r.commit(hasResponse, func() error { return r.log.Finish(r.handlersContext, string(status), durable) })
	if err != nil && !errors.Is(err, store.ErrMail) {
		// The store goes on trying in the background, and frees the lease when it succeeds.
		_ = r.log.Finish(r.handlersContext, string(status), false)
	}
	r.mu.Lock()
	r.closing, r.endStored = false, err == nil
	r.changed.Broadcast()
	return err
}
