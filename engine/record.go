package engine

import (
	"encoding/json"
	"maps"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/workdays"
)

// The types of this file are the journal's format. Later versions must go on reading them.

// header is what a run started from.
type header struct {
	// Plan is the plan; or else Call is the skill, as id@version; or else the run is driven by Engine.Requests.
	Plan       json.RawMessage `json:"plan,omitempty"`
	Call       string          `json:"call,omitempty"`
	Input      map[string]any  `json:"input,omitempty"`
	Claims     map[string]any  `json:"claims,omitempty"`
	Session    map[string]any  `json:"session,omitempty"`
	Vars       map[string]any  `json:"vars,omitempty"`
	Timezone   string          `json:"timezone,omitempty"`
	Now        time.Time       `json:"now"`
	Sequential bool            `json:"sequential,omitempty"`
	Confirm    bool            `json:"confirm,omitempty"`
	Planning   *Planning       `json:"planning,omitempty"`
	Brief      json.RawMessage `json:"brief,omitempty"`
	// Avoid is what the run's names passed over, and ParentSpan the span that it is part of.
	Avoid      dag.ExcludedVersions `json:"avoid,omitempty"`
	ParentSpan string               `json:"parent_span,omitempty"`
	Unsampled  bool                 `json:"unsampled,omitempty"`
	// InputFiles are the headers of the files that became rows of Input.
	InputFiles headers `json:"input_files,omitempty"`
	// InputRows says where those rows stood in their files.
	InputRows []*fileRows `json:"input_rows,omitempty"`
	// Needs names the secrets and connections that the cards use.
	Needs []string `json:"needs,omitempty"`
	// AfterFormat1 says that the run began after journal format 1. A run that lacks it must replay as it ran, so it keeps
	// the rules of that release: approvals do not show what the handler reads from dependencies, `with` may drop an
	// object's fields, the outcomes of a for_each leave out skipped items and have no item, index or output, a plan is
	// confirmed before anything of it starts, a preview ignores once_per and warns of no refusal, and a card with no input takes
	// any arguments.
	AfterFormat1 bool `json:"after_format_1,omitempty"`
	// Unattended, Language and Preview are those of the job.
	Unattended []string `json:"unattended,omitempty"`
	Language   string   `json:"language,omitempty"`
	Preview    bool     `json:"preview,omitempty"`
	// QuestionTimeout is that of the job, in nanoseconds.
	QuestionTimeout time.Duration `json:"question_timeout,omitempty"`
	// Capped says that the limits for callers hold. Runs of format 1 lack it, and go on under the limits that they began with.
	Capped bool `json:"capped,omitempty"`
	// HideInsides is that of the job.
	HideInsides bool `json:"hide_insides,omitempty"`
	// Deployment is where the run's calls go, until a record has another.
	Deployment *deployment `json:"deployment,omitempty"`
	// Notice marks the run of on_waiting or on_failed, and StartingEventAt is when the event came that started the run.
	Notice          bool      `json:"notice,omitempty"`
	StartingEventAt time.Time `json:"starting_event_at,omitzero"`
	// Calendars are those of the run's start, if it can ask about working days. An edit to one must not change what is replayed.
	Calendars map[string]*workdays.Calendar `json:"calendars,omitempty"`
	// Masked says that the plan or the input held a secret, so what is stored is not what was run.
	Masked bool `json:"masked,omitempty"`
	// Sealed then holds both as a sealedStart, for a process that knows the secret.
	Sealed config.Sealed `json:"sealed,omitempty"`
}

type recordKind string

// These records are replayed when a run is resumed.
const (
	intended  recordKind = "intent"
	attempted recordKind = "attempt"
	recalled  recordKind = "recall"
	admitted  recordKind = "admit"
	answered  recordKind = "answer"
	timedOut  recordKind = "timeout"
	overdue   recordKind = "overdue"
	reversed  recordKind = "undo"
	exchanged recordKind = "exchange"
	// keysLookedUp says whether once_per or a quota would refuse a write that is previewed or needs approval. If so, it has a Refusal.
	keysLookedUp recordKind = "keys"
	// lockRefused answers an Attempt or an Admit that was not made; see checklock.go.
	lockRefused recordKind = "lock"
	// asked begins a wait and holds its moments, and unasked says that it is over. woken ends one that no person answered.
	asked   recordKind = "ask"
	unasked recordKind = "unask"
	woken   recordKind = "wake"
	// scheduled holds the moment at which a workflow times out.
	scheduled recordKind = "schedule"
	// retried begins a Retry. No later resume voids a record from before it.
	retried recordKind = "retry"
	// counted says that a write in doubt is in the usage figures.
	counted recordKind = "count"
	// deployed holds a new deployment: the run was moved, or a worker knew an address that the run did not.
	deployed recordKind = "deployment"
	// resumed starts each later process's records, and voids the earlier ones of the calls that it tries afresh.
	resumed recordKind = "resume"
)

// These records are only shown.
const (
	stepped   recordKind = "step"
	concealed recordKind = "hide"
	ended     recordKind = "end"
	// skipped stands for an item of a batch whose condition was false. Such an item has no step.
	skipped recordKind = "skip"
	// claimed holds the input of a call that has a once_per key and no intent: a workflow, or a previewed write.
	claimed recordKind = "claim"
	// cancelled holds until the next resume. It matters when a write in doubt keeps the run from ending.
	cancelled recordKind = "cancel"
)

// These records tell a run that kills its process from one that is killed with it; see takeup.go.
const (
	takenUp recordKind = "takeup"
	// idled follows a take-up if the run then only waits for services, and survived if this process does none of its work.
	idled    recordKind = "idle"
	survived recordKind = "survive"
)

type record struct {
	Kind recordKind `json:"kind"`
	Path string     `json:"path,omitempty"`
	// AtMS counts from the start of the run.
	AtMS float64 `json:"at_ms"`

	Intent   *intent           `json:"intent,omitempty"`
	Attempt  *attempt          `json:"attempt,omitempty"`
	Kept     *cachedResult     `json:"kept,omitempty"`
	Refusal  *storedError      `json:"refusal,omitempty"`
	Answer   *Answer           `json:"answer,omitempty"`
	Exchange *skill.Exchange   `json:"exchange,omitempty"`
	Resume   *resumption       `json:"resume,omitempty"`
	Step     *skill.StepResult `json:"step,omitempty"`
	Prompt   *Prompt           `json:"prompt,omitempty"`
	Wakening *waitOutcome      `json:"wakening,omitempty"`
	Until    time.Time         `json:"until,omitzero"`
	Hidden   []string          `json:"hidden,omitempty"`
	End      *Result           `json:"end,omitempty"`
	Lock     lockOutcome       `json:"lock,omitempty"`
	Claim    *keyedInput       `json:"claim,omitempty"`
	// Differing goes with a Step.
	Differing *differingCall `json:"differing,omitempty"`
	// Deployment replaces the one before it.
	Deployment *deployment `json:"deployment,omitempty"`
	// Shown is the masked form of End.Output, where that differs.
	Shown any `json:"shown,omitempty"`
	// Outside is that of Step, End or a skipped item.
	Outside *skill.Outside `json:"outside,omitempty"`
	// Wordings are those of the messages in Step, End, Outside and Prompt.
	Wordings wording.Stored `json:"wordings,omitempty"`
	// Observed and Made are those of End.
	Observed *skill.Observed `json:"observed,omitempty"`
	Made     []MadeWrite     `json:"made,omitempty"`
	// Columns holds the column order of each table in Step or End.
	Columns [][]string `json:"columns,omitempty"`
	// CanRetry goes with End, and says that a Retry would make some item again that may then succeed.
	CanRetry bool `json:"can_retry,omitempty"`
	// Same is what the first release left out of Step or End; see recordDecoder.
	Same repetition `json:"same,omitempty"`
}

type intent struct {
	Number int    `json:"number"`
	Digest string `json:"digest"`
	// Order is set if a worker is to make the attempt.
	Order string `json:"order,omitempty"`
	// OutputForm is that of the Prompt which a reader of the journal is shown if the process dies now.
	OutputForm string `json:"output_form,omitempty"`
}

// attempt is what came of asking a handler once. It has a response, an error, or both.
type attempt struct {
	Number     int             `json:"number"`
	Skill      string          `json:"skill"`
	Response   *skill.Response `json:"response,omitempty"`
	Error      *storedError    `json:"error,omitempty"`
	DurationMS float64         `json:"duration_ms,omitempty"`
	// Unsent says that the handler was not reached.
	Unsent bool `json:"unsent,omitempty"`
	// ThrottledBy names the service that answered 429, and Uncounted says that the call is then made again; see backoff.go.
	ThrottledBy string `json:"throttled_by,omitempty"`
	Uncounted   bool   `json:"uncounted,omitempty"`
	// NeedsProof says that the card's checks settle this write only if they can read its response. Attempts from before that
	// rule lack it, and are judged as they were then, since the records that follow them depend on that judgement.
	NeedsProof bool `json:"needs_proof,omitempty"`
	// Choices are what one(…) met in the handler's templates. The attempt is made again once a person has chosen.
	Choices []any `json:"choices,omitempty"`
	// Cards are the files that a proposed plan uses.
	Cards map[string][]byte    `json:"cards,omitempty"`
	Avoid dag.ExcludedVersions `json:"avoid,omitempty"`

	// began is no later than the start of the attempt, and zero if the attempt was replayed.
	began time.Time
	// size is that of the response's body, if it has been measured.
	size int
	// graph and graphErr are what came of checking the proposed plan.
	graph    *dag.Graph
	graphErr error
	// journalFailure is set if the attempt failed because the journal could not be used, which stops the run.
	journalFailure *skill.Error
}

type storedError struct {
	Code         skill.Code    `json:"code"`
	Message      string        `json:"message"`
	Reason       skill.Reason  `json:"reason,omitempty"`
	Retryable    bool          `json:"retryable,omitempty"`
	RetryAfter   time.Duration `json:"retry_after,omitempty"`
	Fate         skill.Fate    `json:"fate,omitempty"`
	Advice       string        `json:"advice,omitempty"`
	Wording      *wording.Text `json:"wording,omitempty"`
	Guard        skill.Guard   `json:"guard,omitzero"`
	InputDiffers bool          `json:"input_differs,omitempty"`
}

type resumption struct {
	// Calls and Deadlines are the paths whose attempts and timeouts no longer count.
	Calls     []string `json:"calls,omitempty"`
	Deadlines []string `json:"deadlines,omitempty"`
	// Overdue says that the run's own deadline no longer counts.
	Overdue bool `json:"overdue,omitempty"`
	// Cards replace those that the run started with, and Call the version that it called.
	Cards map[string][]byte    `json:"cards,omitempty"`
	Call  string               `json:"call,omitempty"`
	Avoid dag.ExcludedVersions `json:"avoid,omitempty"`

	// afterEnd says that the run had failed or been cancelled.
	afterEnd bool
}

func storedErrorOf(err *skill.Error) *storedError {
	if err == nil {
		return nil
	}
	return &storedError{
		Code: err.Code, Message: err.Message, Reason: err.Reason, Retryable: err.Retryable, RetryAfter: err.RetryAfter, Fate: err.Fate,
		Advice: err.Advice, Wording: err.Wording.For(err.Message), Guard: err.Guard, InputDiffers: err.InputDiffers,
	}
}

func (e storedError) failure() *skill.Error {
	return &skill.Error{
		Code: e.Code, Message: e.Message, Reason: e.Reason, Retryable: e.Retryable, RetryAfter: e.RetryAfter, Fate: e.Fate,
		Advice: e.Advice, Wording: e.Wording, Guard: e.Guard, InputDiffers: e.InputDiffers,
	}
}

// maskedError returns a failure as the journal keeps it, with no secret in it.
func maskedError(err *skill.Error, secrets *config.Masker) *storedError {
	return storedErrorOf(maskError(err, secrets.Text))
}

func (a *attempt) proposal() *skill.Proposal {
	if a.Response == nil {
		return nil
	}
	return a.Response.Proposal
}

// field returns a field of response, or the whole of it.
func (a *attempt) field(name string) (any, bool) {
	switch {
	case a == nil || a.Response == nil:
		return nil, false
	case name == "body":
		return a.Response.Body, true
	case name != "":
		return field(a.Response.Fields, name)
	}
	whole := map[string]any{"body": a.Response.Body}
	maps.Copy(whole, a.Response.Fields)
	return whole, true
}
