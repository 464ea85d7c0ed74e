package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/expr"
)

// waitCondition says what ends a node's wait, apart from a person's answer.
type waitCondition struct {
	topic store.Topic
	// The wait ends at until, if that is set, or else after length, if it hasLength.
	until     time.Time
	length    time.Duration
	hasLength bool
	// An approval escalates to these callers, if there are any, after that time.
	escalatesTo    []string
	escalatesAfter time.Duration
}

// waitOutcome is how a wait ended that no person answered. It is part of the journal's format.
type waitOutcome struct {
	// Event is the journal's id of the event that came. With none, the wait's time was over.
	Event string         `json:"event,omitempty"`
	Data  map[string]any `json:"data,omitempty"`
}

// workOutWait evaluates the expressions of a wait step.
func (s *state) workOutWait() error {
	r, wait, env := s.run, s.node.Step.Wait, stepEnv{s}
	s.terms = &waitCondition{hasLength: wait.Length != nil}
	for _, template := range wait.Templates() {
		if template == nil {
			continue
		}
		v, err := template.Eval(env)
		if err != nil {
			return err
		}
		if expr.IsAbsent(v) {
			v = nil
		}
		switch template {
		case wait.Key:
			_, isText := v.(string)
			_, isNumber := v.(json.Number)
			s.terms.topic = store.Topic{Name: wait.Event.Text, Key: value.Text(v)}
			if size := len(s.terms.topic.Key); !isText && !isNumber || size == 0 || size > maxName {
				err = dag.UnfitForWait(v, fmt.Sprintf("a number, or a text of 1 to %d bytes", maxName))
			}
		case wait.Length:
			s.terms.length, err = dag.WaitLength(v)
		default:
			s.terms.until, err = dag.WaitEnd(v, r.settings.Now, r.settings.Location)
			s.terms.hasLength = s.terms.until.IsZero()
		}
		if err != nil {
			return skill.Errorf(skill.InvalidInput, "%s: %v", template.Node().Pos, err)
		}
	}
	if wait.Event != nil && r.Store == nil && r.Trial == nil {
		return skill.Errorf(skill.Forbidden, "the step waits for an event, but %v", errNoJournal)
	}
	return nil
}

// questionTerms returns nil for a confirmation or a choice that does not expire. In a trial, whose clock jumps,
// the conversation sees to that.
func (s *state) questionTerms() *waitCondition {
	r := s.run
	if r.QuestionTimeout == 0 || r.Trial != nil || s.node.MustBeAnswered() {
		return nil
	}
	return &waitCondition{length: min(r.QuestionTimeout, dag.LongestWait), hasLength: true}
}

// startWait gives the node's prompt the moments of its terms, counted from now, and sets its alarm.
func (s *state) startWait(prompt *Prompt) {
	r, terms := s.run, s.terms
	prompt.Event, prompt.Key, prompt.Until = terms.topic.Name, terms.topic.Key, terms.until
	if terms.hasLength {
		prompt.Until = r.after(terms.length)
	}
	if terms.escalatesTo != nil {
		prompt.EscalatesAt = r.after(terms.escalatesAfter)
	}
	if s.alarm == nil {
		s.alarm = &alarm{name: prompt.Step, node: s.node, topic: terms.topic}
		r.addAlarm(s.alarm)
	}
	s.alarm.journalled = !r.replaying
	s.awaited = prompt
	r.setAlarm(s.alarm, prompt.nextMoment())
}

func (p *Prompt) nextMoment() time.Time {
	if p.EscalatesAt.IsZero() {
		return p.Until
	}
	return p.EscalatesAt
}

// replayAsk takes a wait's moments from the record of its beginning or of its escalation, and notes whether Show lists the wait.
// Of a write in doubt, it notes that the doubt is no news.
func (r *run) replayAsk(rec record) {
	n := r.askedAt[rec.Path]
	if n != nil && r.asks[n].Kind == dag.Outcome {
		r.state(n).attemptsAtDoubt = n.Attempts
	}
	if n == nil || r.state(n).alarm == nil {
		return
	}
	s, prompt := r.state(n), r.asks[n]
	s.isListed = rec.Kind == asked && rec.Prompt.Kind == prompt.Kind
	if !s.isListed {
		return
	}
	prompt.Until, prompt.EscalatesAt = rec.Prompt.Until, rec.Prompt.EscalatesAt
	if rec.Prompt.EscalatedTo != nil {
		prompt.By, prompt.EscalatedTo = rec.Prompt.By, rec.Prompt.EscalatedTo
	}
	s.alarm.journalled = true
	r.setAlarm(s.alarm, prompt.nextMoment())
}

// resumeAsk starts the timer of a question or a wait that was replayed, and shows it. A wait that Show lists already is not
// recorded again, or each event for one item of a long list would record all the others.
func (s *state) resumeAsk() {
	r, prompt := s.run, s.run.asks[s.node]
	if s.alarm != nil && s.alarm.journalled {
		r.setAlarm(s.alarm, s.alarm.at)
	} else if s.alarm != nil {
		s.startWait(prompt)
	}
	if prompt.Kind.IsForPerson() || !s.isListed {
		r.publishAsk(s.node)
	}
}

// ringWait acts on a wait's alarm: an event has come, or if that is nil, the wait's next moment.
func (s *state) ringWait(event *store.Event) {
	r, prompt := s.run, s.run.asks[s.node]
	hasExpired := !prompt.Until.IsZero() && !prompt.Until.After(r.present())
	if !prompt.EscalatesAt.IsZero() && !hasExpired {
		s.escalate(prompt)
		return
	}
	var how waitOutcome
	if event != nil {
		var content Event
		err := value.DecodeInto(event.Content, &content)
		if err != nil {
			r.apply(r.abort(skill.Errorf(skill.Unavailable, "the journal's copy of event %s is damaged: %v", event.ID, err)))
			return
		}
		how = waitOutcome{Event: event.ID, Data: content.Data}
	}
	s.wake(how)
}

// escalate lets further callers answer an approval. The question stays the same one, so its digest still answers it.
func (s *state) escalate(prompt *Prompt) {
	to := s.terms.escalatesTo
	prompt.EscalatesAt, prompt.EscalatedTo = time.Time{}, to
	if len(prompt.By) > 0 {
		prompt.By = slices.Concat(prompt.By, to)
	}
	s.run.setAlarm(s.alarm, prompt.Until)
	s.run.publishAsk(s.node)
}

// replayWakening takes a woken record, and reports whether the step waits for it.
func (r *run) replayWakening(rec record) bool {
	n := r.askedAt[rec.Path]
	if n == nil || r.state(n).alarm == nil || rec.Wakening == nil || rec.Wakening.Event != "" && n.Question() != dag.EventWait {
		return false
	}
	r.state(n).wake(*rec.Wakening)
	return true
}

// wake ends a wait.
func (s *state) wake(how waitOutcome) {
	r, prompt := s.run, s.run.asks[s.node]
	r.record(record{Kind: woken, Wakening: &how}, s.node)
	r.dropAsk(s.node)
	event := dag.Event{Node: s.node}
	until := prompt.Until.Format(time.RFC3339)
	switch {
	case how.Event != "":
		err := s.takeEvent(how, prompt.Event)
		if err != nil {
			s.err, event.Verdict = skill.AsError(err), dag.Fail
		}
	case prompt.Kind == dag.Approval:
		s.err, event.Verdict = skill.WordedError(skill.ApprovalExpired, wording.NobodyApproved, until), dag.Expired
	case prompt.Kind.IsForPerson():
		s.err, event.Verdict = skill.WordedError(skill.ApprovalExpired, wording.NobodyAnswered, until), dag.Expired
	case prompt.Kind == dag.EventWait:
		// It is not retryable: to call the skill again would start its process anew.
		s.err = &skill.Error{Code: skill.Timeout, Fate: skill.Refused}
		s.err.Reword(wording.New(wording.NoEventCame, prompt.Event, until))
		event.Verdict = dag.Expired
	case s.node.Step.Wait != nil:
		s.completeness = 1
	}
	r.apply(event)
}

// takeEvent makes an event's data the step's output.
func (s *state) takeEvent(how waitOutcome, name string) error {
	r := s.run
	if r.alarms.takenEvents == nil {
		r.alarms.takenEvents = map[string]bool{}
	}
	r.alarms.takenEvents[how.Event] = true
	if how.Data == nil {
		how.Data = map[string]any{}
	}
	if declared := r.config.Event(name); declared != nil {
		r.hide(declared.Data, how.Data)
	}
	err := s.keep(how.Data, nil)
	if err == nil && maskedDigests(nil, s.output) != nil {
		s.adoptAltered(inPlace)
	}
	return err
}

// showWait fills in what a wait step waits for as its input, and the event's data as its output.
func (s *state) showWait(step *skill.StepResult) {
	r, prompt, input := s.run, s.awaited, map[string]any{}
	output := r.visible(s.node)
	if prompt.Event != "" {
		input["event"], input["key"] = prompt.Event, prompt.Key
		if declared := r.config.Event(prompt.Event); declared != nil && output != nil {
			output, _ = declared.Data.Mask(output)
		}
	}
	if !prompt.Until.IsZero() {
		input["until"] = prompt.Until.Format(time.RFC3339Nano)
	}
	step.Input, step.Output = r.secrets().Value(input), r.secrets().Value(output)
}

// noteWaitEnds keeps the time of each wait that the machine has just ended, to the precision of the journal.
func (r *run) noteWaitEnds() {
	for len(r.waitEnds) < r.machine.WaitsEnded() {
		now := r.now
		if !r.replaying {
			now = duration(milliseconds(now))
		}
		r.waitEnds = append(r.waitEnds, now)
	}
}

// timeAfterWaits is call.now outside a handler: when the latest wait before the node ended, or else when the run started.
// Unlike the clock, it reads the same when the run is replayed.
func (s *state) timeAfterWaits() string {
	r := s.run
	now := r.settings.Now
	if latest := s.node.LatestWait(); latest > 0 {
		now = now.Add(r.waitEnds[latest-1])
	}
	return now.In(r.settings.Location).Format(time.RFC3339)
}

// Questions returns the prompts that a person can answer, without the waits for events and times.
func Questions(prompts []Prompt) []Prompt {
	return slices.DeleteFunc(slices.Clone(prompts), func(p Prompt) bool { return !p.Kind.IsForPerson() })
}

// awaits says in words what a wait for an event or a time is for, such as "until 2027-01-03T09:30:00Z".
func (p Prompt) awaits() string {
	var what string
	if p.Event != "" {
		what = "for the event " + p.Event
	}
	if p.Key != "" {
		what += " with the key " + value.JSON(p.Key)
	}
	switch {
	case p.Until.IsZero():
		return what
	case what == "":
		return "until " + p.Until.Format(time.RFC3339)
	}
	return what + ", until " + p.Until.Format(time.RFC3339)
}
