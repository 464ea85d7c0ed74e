package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// Report is a run as the journal tells it, with x-sensitive values masked throughout.
type Report struct {
	Result
	Title   string    `json:"title"`
	Caller  string    `json:"caller"`
	User    string    `json:"user,omitempty"`
	Session string    `json:"session,omitempty"`
	TraceID string    `json:"trace_id"`
	Started time.Time `json:"started"`
	// DurationMS runs to the latest record.
	DurationMS float64 `json:"duration_ms"`
	// IdleMS is the part of that between an end of the run and the retry, resume or undo that took it up again.
	IdleMS float64 `json:"idle_ms,omitempty"`
	// Held says that a live process is driving the run.
	Held  bool           `json:"held"`
	Input map[string]any `json:"input,omitempty"`
	// Plans holds the run's plan, or that of each round.
	Plans     []json.RawMessage `json:"plans,omitempty"`
	Planning  *Planning         `json:"planning,omitempty"`
	Attempts  []Attempt         `json:"attempts,omitempty"`
	Exchanges []skill.Exchange  `json:"exchanges,omitempty"`
	Answers   []GivenAnswer     `json:"answers,omitempty"`
	// Broken are the writes of a failed run that may have done their work. NotHappened has one sent again.
	Broken []Prompt `json:"broken,omitempty"`
	// SkippedItems are the paths of the items of batches whose condition was false. They are not among the steps.
	SkippedItems []string `json:"skipped_items,omitempty"`
	// State identifies how the run stands, for Resumption.State. Its form may change.
	State string `json:"state"`

	stored   store.Run
	revision revision
	calls    callHistory
	// everAsked holds every question that the run has had, and records counts the records that were read.
	everAsked []Prompt
	records   int
	// expired holds the digests of the questions that nobody answered in time.
	expired map[string]bool
	// cancelled says that a person has cancelled the run, and nobody has resumed it.
	cancelled bool
	// agentPlans are the places in Plans of those that an agent card made.
	agentPlans []int
	// output is the run's output as its caller got it.
	output any
	// resultColumns and stepColumns, which is by path, are the columns of the tables in those values.
	resultColumns [][]string
	stepColumns   map[string][][]string
	// skips is what SkippedItems is made from.
	skips skippedItems
	// hasItemsToRetry is as of the run's last stop.
	hasItemsToRetry bool
	// eventsSince is the moment before which no event is for the run.
	eventsSince time.Time
	// environment is the one whose events the run gets.
	environment string
	unmetWaits  []unmetWait
	hidden      hiddenValues
}

// CanRetry reports whether the run has stopped with items that Retry would make again, and that may then succeed.
func (r *Report) CanRetry() bool {
	return r.hasItemsToRetry && !r.cancelled && r.Status != dag.Running && r.Status != dag.Cancelled
}

// Cancelled reports whether a person has cancelled the run, and nobody has resumed it. The run may not have stopped yet.
func (r *Report) Cancelled() bool { return r.cancelled }

// Attempt is one try at a step's handler.
type Attempt struct {
	Step       string       `json:"step"`
	Number     int          `json:"number"`
	StartedMS  float64      `json:"started_ms"`
	DurationMS float64      `json:"duration_ms"`
	Error      *skill.Error `json:"error"`
}

// GivenAnswer is a person's answer, cancellation or undo, and when it was given.
type GivenAnswer struct {
	Answer
	AtMS float64 `json:"at_ms"`
}

type storedRun struct {
	store.Run
	head    header
	records []record
}

// isCancelled reports whether a person has cancelled the run, and nobody has resumed it since.
func (j *storedRun) isCancelled() bool {
	holds, stopped := false, false
	for _, rec := range j.records {
		switch rec.Kind {
		case cancelled:
			holds, stopped = true, false
		case ended:
			stopped = true
		case resumed:
			// A worker resumes a run in order to cancel it. In format 1 it did not record the cancellation again.
			holds = holds && !stopped && !j.head.AfterFormat1
		}
	}
	return holds
}

func (e *Engine) read(ctx context.Context, id string) (*storedRun, error) {
	if e.Store == nil {
		return nil, errNoJournal
	}
	id, err := e.Store.Resolve(ctx, id)
	if err != nil {
		return nil, err
	}
	stored, err := e.readJournal(ctx, id, 0)
	if err != nil {
		return nil, err
	}
	journal := &storedRun{Run: stored.Run}
	journal.records, err = new(recordDecoder).decode(stored, &journal.head)
	return journal, err
}

func damaged(id string, cause error) error {
	return fmt.Errorf("the journal's record of run %s %w: %w", id, store.ErrDamaged, cause)
}

// Outcome returns a run's result as its caller would get it.
func (e *Engine) Outcome(ctx context.Context, id string) (*Result, error) {
	report, err := e.Show(ctx, id)
	if err != nil {
		return nil, err
	}
	return report.outcome(), nil
}

// Ending is the part of an ended run's Result that a list of runs shows.
type Ending struct {
	Batches []BatchTotals `json:"batches"`
	Error   struct {
		Code skill.Code `json:"code"`
	} `json:"error"`
	Undone          bool     `json:"undone"`
	WritesNotUndone []string `json:"standing"`
	Warnings        []string `json:"warnings"`
	// Denied says that the run failed because a person said no. It is not known of a run of journal format 1.
	Denied bool `json:"-"`

	outside *skill.Outside
}

// Ending says how a run has ended. Unlike Show, it reads only the run's last record.
func (e *Engine) Ending(ctx context.Context, id string) (Ending, error) {
	line, err := e.Store.LastRecord(ctx, id)
	if line == nil {
		return Ending{}, err
	}
	var last struct {
		End      Ending         `json:"end"`
		Outside  *skill.Outside `json:"outside"`
		Wordings wording.Stored `json:"wordings"`
	}
	if err := json.Unmarshal(line, &last); err != nil {
		return Ending{}, damaged(id, err)
	}
	last.End.outside = last.Outside
	last.End.Denied = last.End.Error.Code == skill.Forbidden && last.Wordings["error"].Has(wording.Denied, wording.DeniedBecause)
	return last.End, nil
}

// outcome turns the report into the result that the run's caller gets.
func (r *Report) outcome() *Result {
	r.ShownOutput, r.Output = r.Output, r.output
	return &r.Result
}

// Show reads a run from the journal, by its id or the start of it. It needs no cards.
func (e *Engine) Show(ctx context.Context, id string) (*Report, error) {
	journal, err := e.read(ctx, id)
	if err != nil {
		return nil, err
	}
	head := journal.head
	report := &Report{
		Title: journal.Title, Caller: journal.Caller, User: journal.User, Session: journal.Session, TraceID: journal.TraceID,
		Started: journal.Started, Held: journal.Held, Input: head.Input, Planning: head.Planning, stored: journal.Run,
		records: len(journal.records), calls: callHistory{}, cancelled: journal.isCancelled(), stepColumns: map[string][][]string{},
		skips: skippedItems{}, expired: map[string]bool{}, eventsSince: eventsSince(head.Now, head.StartingEventAt),
	}
	if head.Plan != nil {
		report.Plans = append(report.Plans, head.Plan)
	}
	b := reportBuilder{Report: report, steps: map[string]int{}, asks: map[string]*Prompt{}}
	b.digests.runID = journal.ID
	for _, rec := range journal.records {
		b.add(rec)
	}
	b.conclude()
	report.unmetWaits = unmetWaitsAmong(report.Steps)
	if deployed := deploymentOf(journal); deployed != nil {
		report.environment = deployed.Environment
	}
	report.mask(&b.hidden)
	return report, nil
}

// reportBuilder gathers records into a report.
type reportBuilder struct {
	*Report
	end *Result
	// steps holds each path's place in all.
	steps   map[string]int
	all     []skill.StepResult
	asks    map[string]*Prompt
	digests questionDigests
}

func (b *reportBuilder) add(rec record) {
	if b.end != nil && b.end.Status.Ended() {
		b.IdleMS += max(rec.AtMS-b.DurationMS, 0)
	}
	b.DurationMS = rec.AtMS
	if rec.Answer != nil {
		b.addAnswer(rec)
	}
	if rec.Kind == resumed {
		// A write that broke is asked about only in words, so no record holds that question.
		for _, step := range rec.Resume.Calls {
			if b.calls.failedWith(step, skill.Broke) {
				b.everAsked = append(b.everAsked, b.digests.identify(Prompt{Step: step, Kind: dag.Outcome}))
			}
		}
	}
	b.digests.note(rec)
	b.revision.note(rec)
	b.calls.note(rec)
	b.skips.note(rec)
	if rec.Step != nil {
		if dag.Status(rec.Step.Status).Ended() && b.asks[rec.Path] != nil && !b.asks[rec.Path].Kind.IsForPerson() {
			delete(b.asks, rec.Path)
		}
		if rec.Columns != nil {
			b.stepColumns[rec.Path] = rec.Columns
		}
		if at, seen := b.steps[rec.Path]; seen {
			b.all[at] = *rec.Step
		} else {
			b.steps[rec.Path], b.all = len(b.all), append(b.all, *rec.Step)
		}
	}
	switch rec.Kind {
	case attempted:
		b.addAttempt(rec)
	case asked:
		prompt := b.digests.identify(*rec.Prompt)
		b.asks[rec.Path] = &prompt
		if prompt.Kind.IsForPerson() {
			b.everAsked = append(b.everAsked, prompt)
		}
	case unasked, woken:
		if question := b.asks[rec.Path]; rec.Kind == woken && question != nil && question.Kind.IsForPerson() {
			b.expired[question.Digest] = true
		}
		delete(b.asks, rec.Path)
	case exchanged:
		b.Exchanges = append(b.Exchanges, *rec.Exchange)
	case concealed:
		for _, text := range rec.Hidden {
			b.hidden.add(text)
		}
	case resumed:
		b.end = nil
		// The questions that are still open follow. The other waits are not recorded again.
		maps.DeleteFunc(b.asks, func(_ string, p *Prompt) bool { return p.Kind.IsForPerson() })
	case ended:
		if rec.End.Status == dag.Succeeded {
			clear(b.asks)
		}
		b.end, b.output = rec.End, rec.End.Output
		b.resultColumns, b.hasItemsToRetry = rec.Columns, rec.CanRetry
		if rec.Shown != nil {
			b.end.Output = rec.Shown
		}
	}
}

func (b *reportBuilder) addAnswer(rec record) {
	given := GivenAnswer{*rec.Answer, rec.AtMS}
	if question := b.asks[rec.Path]; question != nil && rec.Kind == answered {
		given.Digest = question.Digest
	}
	b.Answers = append(b.Answers, given)
}

func (b *reportBuilder) addAttempt(rec record) {
	a := rec.Attempt
	shown := Attempt{Step: rec.Path, Number: a.Number, StartedMS: max(rec.AtMS-a.DurationMS, 0), DurationMS: a.DurationMS}
	if a.Error != nil {
		shown.Error = a.Error.failure()
	}
	if a.proposal() != nil {
		if rec.Path != "" {
			b.agentPlans = append(b.agentPlans, len(b.Plans))
		}
		b.Plans = append(b.Plans, a.Response.Proposal.Plan)
	}
	if rec.Path != "" && a.Choices == nil {
		b.Attempts = append(b.Attempts, shown)
	}
}

func (b *reportBuilder) conclude() {
	b.SkippedItems = slices.Sorted(maps.Keys(b.skips))
	if b.end != nil {
		b.Result = *b.end
	}
	b.RunID, b.Status, b.Steps = b.stored.ID, dag.Status(b.stored.Status), append([]skill.StepResult{}, b.all...)
	b.Warnings, b.State = append([]string{}, b.Warnings...), b.revision.String()
	slices.SortStableFunc(b.Steps, func(x, y skill.StepResult) int {
		return cmp.Or(cmp.Compare(x.StartedMS, y.StartedMS), cmp.Compare(y.DurationMS, x.DurationMS))
	})
	abandoned := b.Status == dag.Running && !b.Held
	for i := range b.Steps {
		step := &b.Steps[i]
		switch {
		case b.asks[step.ID] != nil:
		case abandoned && b.calls.leftInDoubt(step):
			doubt := b.doubtAbout(step)
			step.Status, step.Error, b.asks[step.ID] = string(dag.Waiting), doubtAmong([]Prompt{doubt}), &doubt
		case b.Status == dag.Failed && b.calls.failedWith(step.ID, skill.Broke) && step.Wrote && step.Status == string(dag.Failed):
			b.Broken = append(b.Broken, b.doubtAbout(step))
		}
	}
	for _, prompt := range b.asks {
		b.Waiting = append(b.Waiting, *prompt)
	}
	slices.SortFunc(b.Waiting, func(x, y Prompt) int { return cmp.Or(b.steps[x.Step]-b.steps[y.Step], cmp.Compare(x.Step, y.Step)) })
	setLoopDigests(b.Waiting)
	if abandoned {
		b.Warnings = append(b.Warnings, wording.Warning(wording.RunAbandoned, b.RunID))
		b.Error = doubtAmong(b.Waiting)
		if b.Error != nil {
			b.Status = dag.Waiting
		}
	}
	b.noteStopping(b.stopHeldByDoubt())
}

// doubtAbout returns the question about a write that no record has asked yet.
func (b *reportBuilder) doubtAbout(step *skill.StepResult) Prompt {
	masked := b.hidden.step(*step)
	doubt := b.digests.identify(b.calls.unaskedDoubt(&masked))
	b.everAsked = append(b.everAsked, doubt)
	return doubt
}

func (r *Report) mask(hidden *hiddenValues) {
	if hidden.texts == nil {
		return
	}
	r.Title, r.Answer, r.Output = hidden.text(r.Title), hidden.text(r.Answer), hidden.value(r.Output)
	r.Error, r.Warnings = maskError(r.Error, hidden.text), maskTexts(r.Warnings, hidden.text)
	r.Outside = maskOutside(r.Outside, hidden.text)
	r.Input, _ = hidden.value(r.Input).(map[string]any)
	if r.Planning != nil {
		r.Planning = maskPlanning(*r.Planning, hidden.text)
	}
	each(r.Steps, hidden.step)
	for _, tables := range r.stepColumns {
		each(tables, func(columns []string) []string { return maskTexts(columns, hidden.text) })
	}
	each(r.Waiting, func(p Prompt) Prompt { return p.masked(hidden.value, hidden.text) })
	each(r.Broken, func(p Prompt) Prompt { return p.masked(hidden.value, hidden.text) })
	each(r.Plans, func(plan json.RawMessage) json.RawMessage { return maskJSON(plan, hidden.value, hidden.text) })
	each(r.Exchanges, func(e skill.Exchange) skill.Exchange { return maskExchange(e, hidden.text) })
	each(r.Attempts, func(a Attempt) Attempt { a.Error = maskError(a.Error, hidden.text); return a })
	each(r.Answers, func(a GivenAnswer) GivenAnswer {
		a.Output, a.Reason = hidden.value(a.Output), hidden.text(a.Reason)
		return a
	})
}

func each[T any](list []T, change func(T) T) {
	for i, element := range list {
		list[i] = change(element)
	}
}
