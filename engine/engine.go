// Package engine runs checked graphs. The machine of package dag decides what happens next; the engine
// evaluates expressions, makes attempts, keeps time and writes the journal.
//
// A run is resumed by starting a new machine and feeding it the journalled answers in their order,
// so the journal holds only what cannot be worked out again.
package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/budget"
	"skillrun/internal/base/files"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// Engine runs jobs, any number at once. Rate limits are shared by all its runs, and circuit breakers by those of a caller.
// The zero value works, with no journal and no log. It must not be copied once used.
type Engine struct {
	// Store is the journal. Without one a run cannot be resumed, and has no cache, session or once_per.
	Store *store.Store
	// Files has the content of file values. Without it, no file can be read as rows.
	Files *files.Keeper
	// Logger gets one skill_invoke line for each call.
	Logger *slog.Logger
	// Observer, if it is set, is told of each call, exchange with a model and run.
	Observer Observer
	// AfterResume, if it is set, may go on with whatever a resumed run was started for. Resume returns what it does.
	AfterResume func(context.Context, *Result, Driving) (*Result, error)
	// Requests is the card that drives a request of journal format 1, round after round. It has an id but no name,
	// which keeps it out of the paths of steps.
	Requests *skill.Card
	// Permit, if it is set, says whether a caller may choose a skill now. It is asked before each attempt, about every
	// step above it that is written in a plan or was called directly. Steps written in a card, and undos, are exempt.
	Permit func(caller, skillID string) bool

	// Cluster, if it is set, drives the runs in place of this process. It needs a Store that its workers share.
	Cluster Cluster

	// Shares is what each caller but the owner is using of this process.
	Shares budget.Shares

	recoveries recoveries
	gates      sync.Map
	breakers   sync.Map
	backoffs   backoffs

	lockLines   lockLines
	memoryLocks memoryLocks
}

// Job is a checked graph, and what it is run with.
type Job struct {
	Snapshot *catalog.Snapshot
	Graph    *dag.Graph
	// Input holds values as encoding/json reads them with UseNumber.
	Input map[string]any
	// Caller defaults to the local one.
	Caller  skill.Caller
	Session string
	// IdempotencyKey makes a repeat of the job return the first run.
	IdempotencyKey string
	// Location is the zone of the run's dates. The default is the configuration's.
	Location *time.Location
	// Sequential runs one step at a time.
	Sequential bool
	// Confirm has a person confirm the plan's writes, once its reads and checks have run and before the first of them is made.
	Confirm bool
	// Unattended are the ids of the skills whose writes need no confirmation.
	Unattended []string
	// Language picks among a card's `confirm` sentences. The default is skill.LanguageOf the plan's request.
	Language string
	// QuestionTimeout is how long a confirmation or a choice can be answered, or 0 for ever. After that it counts as denied.
	QuestionTimeout time.Duration
	// Preview runs the reads and the checks but makes no write, and lists the writes in Result.Preview. It takes no
	// idempotency key, so the real run can have the same one.
	Preview bool
	// Planning says how the graph was made, if it came from a request.
	Planning *Planning
	// Posted says that the plan came in a request and has no file name, so the run's title lists its skills.
	Posted bool
	// Follows is the id of the run before this one, if both are plans of one request. This one then keeps to its deployment.
	Follows string
	// Sees, if it is set, holds the plans that are made during the run to some skills. Unlike Permit it ends with this process.
	Sees dag.SkillFilter
	// HideInsides is for a caller who cannot read the cards. Its plans, and the models that plan for it, then get no vars
	// and no errors or warnings from inside a card. Result.HideInsides does the same for what the caller is shown.
	HideInsides bool
	// TraceID defaults to the session's, or else to a new one.
	TraceID string
	// Served says that a server should take the run up if this process dies.
	Served bool
	// GivesSecret leaves responses and the output unmasked, since a token may be one that is already known as a secret.
	// It is for an engine with no journal and no log.
	GivesSecret bool
	// Trial is set for a card's test.
	Trial *Trial
	Driving

	// isNotice marks the run of on_waiting or on_failed, which must not set off another.
	isNotice bool
	// brief is what the handler of Engine.Requests is given.
	brief json.RawMessage
	// startingEventAt is when the event came that starts the run. The run's waits take the events that came after it.
	startingEventAt time.Time
}

// Driving is how this process drives a run; it is not journalled.
type Driving struct {
	// Parallel bounds the attempts under way at once; the default is 1,000.
	Parallel int
	// Timeout replaces the configured run_timeout.
	Timeout time.Duration
	// Ask puts questions to a person once nothing else can go on. If it is nil, or gives no answer, the run waits.
	Ask func(context.Context, []Prompt) []Answer
	// LeavesWaits is for a server, which wakes runs: the run is left waiting even if its wait ends within a minute.
	LeavesWaits bool
	// Unwatched says that nobody gets the result, so on_failed is told of a failure.
	Unwatched bool
	// Started gets the run's id once the run exists.
	Started func(runID string)
	// Watch is told as calls start, wait and end, in order. It must return quickly.
	Watch func(skill.StepResult)
	// Requester, if it is set, ends when whoever waits for the result has gone. That cancels the run, unless a write has started.
	Requester context.Context
	// JoinRetries has a repeat of an idempotency key wait for the first run, and go on with it if it was cut off. A job that
	// may write and has no key then counts as a repeat of the same job, until Store.Delivered is called for that one's run.
	JoinRetries bool
}

// Planning is what the journal keeps of how a request became a plan.
type Planning struct {
	Request    string           `json:"request"`
	PlannedBy  string           `json:"planned_by"`
	Candidates []Candidate      `json:"candidates,omitempty"`
	Exchanges  []skill.Exchange `json:"exchanges,omitempty"`
	Warnings   []string         `json:"warnings,omitempty"`
	// Invented are the values of the plan's writes that are the model's own, which a confirmation points out.
	Invented []skill.Argument `json:"invented,omitempty"`
	// Conversation names the transcript that the plan is a part of, among those of the run's caller and end user.
	Conversation string `json:"conversation,omitempty"`
	// Agent is the id of the agent card that holds that conversation, if one does.
	Agent string `json:"agent,omitempty"`
}

// Candidate is a skill that the model was shown.
type Candidate struct {
	ID    string  `json:"id"`
	Score float64 `json:"score"`
	Why   string  `json:"why"`
}

// ErrShutdown is a cause for ending a context: the run stops, but stays running in the journal for a server to take up.
var ErrShutdown = errors.New("the server is shutting down")

// maxName keeps names within what the journal can index.
const maxName = 512

var errNoJournal = errors.New("this needs the journal, which is turned off")

// Run runs a job until it ends or is left waiting. When ctx ends, writes in flight finish and the run is cancelled.
// An error means that nothing ran; it is a *skill.Error if the input is bad or a skill cannot be used.
func (e *Engine) Run(ctx context.Context, job Job) (*Result, error) {
	if job.Preview {
		job.IdempotencyKey, job.JoinRetries = "", false
	}
	for {
		result, err := e.startOrJoin(ctx, job)
		if errors.Is(err, errKeyFreed) {
			continue
		}
		if err == nil {
			result.AwaitsDelivery = job.needsDeliveryKey()
		}
		return result, err
	}
}

func (e *Engine) startOrJoin(ctx context.Context, job Job) (*Result, error) {
	ctx, done := beginRequest(ctx)
	defer done()
	r, err := e.newRun(ctx, job)
	if err == nil {
		r.endSetup()
		err = e.reachCluster(ctx)
	}
	if err != nil {
		return nil, err
	}
	if e.Store != nil && (job.Trial == nil || job.Trial.Resumable) {
		existing, err := r.begin()
		if err != nil {
			return nil, err
		}
		if existing != "" {
			return e.join(ctx, job, existing)
		}
	} else if job.IdempotencyKey != "" || job.Session != "" || e.Cluster != nil {
		return nil, fmt.Errorf("an idempotency key, a session or a cluster was given, but %w", errNoJournal)
	}
	if e.Cluster != nil {
		return r.handOff(false)
	}
	r.start()
	result := r.drive()
	if job.Trial != nil {
		job.Trial.Ended(cardEnv{r.state(r.machine.Root())})
	}
	return result, nil
}

// Vet reports what would keep a job from starting, and runs nothing.
func (e *Engine) Vet(ctx context.Context, job Job) error {
	ctx, done := beginRequest(ctx)
	defer done()
	_, err := e.newRun(ctx, job)
	return err
}

func (j Job) withCaller() Job {
	j.Caller.Name = cmp.Or(j.Caller.Name, skill.Local)
	j.Caller.ID = cmp.Or(j.Caller.ID, j.Caller.Name)
	return j
}

func (e *Engine) newRun(ctx context.Context, job Job) (*run, error) {
	job = job.withCaller()
	if job.Confirm && job.Graph.Plan == nil {
		return nil, skill.Errorf(skill.InvalidInput, "only a plan can be confirmed; run the call as a plan of one step")
	}
	if len(job.Session) > maxName || len(job.Caller.ID) > maxName {
		return nil, skill.Errorf(skill.InvalidInput, "a session's name and a user's id have %d bytes at most; use a shorter one", maxName)
	}
	now := time.Now()
	id := store.NewID(now)
	r, err := e.seededRun(ctx, job, id, now, job.rolloutSeed(id))
	if callee := job.Graph.Root.Callee; err != nil && callee != nil && callee.Rollout != nil {
		// A canary has no share of the calls that it cannot start.
		return e.seededRun(ctx, job, id, now, noShare)
	}
	return r, err
}

func (e *Engine) seededRun(ctx context.Context, job Job, id string, now time.Time, seed string) (*run, error) {
	graph, avoid, err := e.chooseVersions(ctx, job.Snapshot, job.Graph, seed)
	if err != nil {
		return nil, err
	}
	job.Graph = graph
	r := e.blankRun(ctx, job, id, now)
	r.avoid, r.firstStretch = avoid, true
	r.executor, r.rules.sendsNoNotices = r.localExecutor(), job.isNotice
	if job.Trial != nil {
		job.Trial.adapt(r)
	}
	if err := r.checkReady(); err != nil && !r.rules.needsNoSetup {
		return nil, err
	}
	if callee := job.Graph.Root.Callee; callee != nil && !r.admits(callee) {
		return nil, notAdmitted(job.Caller, callee)
	}
	err = r.takeInput(job.Caller.Name != skill.Local)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *run) checkReady() error {
	for _, used := range r.Graph.Uses {
		// Only the worker that makes a call needs its secrets.
		if why := r.Snapshot.Unready(used); why != "" && (r.Cluster == nil || used.Broken != "") {
			return skill.WordedError(skill.Unavailable, wording.NotReady, used.ID, why)
		}
	}
	return nil
}
