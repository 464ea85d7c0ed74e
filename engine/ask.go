package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// ask notes what a node waits for. Waiting holds no slot and no check lock.
func (r *run) ask(s *state) {
	n := s.node
	s.markStarted()
	prompt := &Prompt{}
	switch n.Question() {
	case dag.Confirmation:
		prompt, s.terms = s.askToConfirm(), s.questionTerms()
	case dag.Approval:
		prompt, s.terms = s.approval, s.approvalTerms
		prompt.Digest = strconv.FormatUint(n.Seen(), 16)
	case dag.Choice:
		s.terms = s.questionTerms()
		prompt.Choices, prompt.Digest = s.choices, value.Digest(s.choices)
		if s.input == nil {
			prompt.Argument = s.choiceFor
		}
		prompt.say(wording.New(wording.SeveralFit, len(prompt.Choices)))
	case dag.Outcome:
		input, _ := n.Skill().Input.Mask(s.input)
		prompt.say(doubtMessage(r.withRow(n.Path(), n), n.Skill().ID, r.mask(input), cmp.Or(s.doubt, s.err)))
		prompt.OutputReadBy, prompt.OutputForm = r.outputNeeded(n)
	}
	prompt.Step, prompt.Kind = n.Path(), n.Question()
	if callee := n.Step.Callee; callee != nil {
		prompt.Skill = callee.ID
		if s.input != nil {
			prompt.Input, _ = callee.Input.Mask(s.input)
		}
	}
	if r.asks == nil {
		r.asks, r.askedAt = map[*dag.Node]*Prompt{}, map[string]*dag.Node{}
	}
	r.asks[n], r.askedAt[prompt.Step] = prompt, n
	if s.terms != nil {
		s.startWait(prompt)
	}
	for above := n; above != nil; above = above.Parent() {
		r.state(above).leaveGate()
		r.state(above).unlock()
		r.state(above).beginWait()
		if prompt.Kind.IsForPerson() {
			r.state(above).beginQuestion()
		}
	}
}

func (r *run) publishAsk(n *dag.Node) {
	prompt := r.asks[n].masked(r.mask, r.maskText)
	r.state(n).show()
	for _, write := range n.HeldWrites() {
		r.state(write).show()
	}
	if r.Trial != nil {
		r.Trial.unanswered = append(r.Trial.unanswered, n)
	}
	r.record(record{Kind: asked, Prompt: &prompt}, n)
	if prompt.Kind == dag.Outcome {
		r.state(n).countDoubt()
	}
}

func (r *run) dropAsk(n *dag.Node) {
	prompt := r.asks[n]
	if prompt == nil {
		return
	}
	delete(r.asks, n)
	delete(r.askedAt, prompt.Step)
	s := r.state(n)
	r.clearAlarm(s.alarm)
	s.terms, s.alarm, s.isListed = nil, nil, false
	for above := n; above != nil; above = above.Parent() {
		r.state(above).endWait()
		if prompt.Kind.IsForPerson() {
			r.state(above).endQuestion()
		}
	}
	r.record(record{Kind: unasked}, n)
}

func (r *run) asksUnder(n *dag.Node) bool {
	return r.states[n.ID].asksUnder > 0
}

func (r *run) askers() []*dag.Node {
	return slices.SortedFunc(maps.Keys(r.asks), func(a, b *dag.Node) int { return a.ID - b.ID })
}

func (r *run) prompts() []Prompt {
	var prompts []Prompt
	for _, n := range r.askers() {
		prompts = append(prompts, r.digests.identify(*r.asks[n]).masked(r.mask, r.maskText))
	}
	setLoopDigests(prompts)
	return prompts
}

// consult puts the run's questions to a person, and reports whether the run has moved on.
func (r *run) consult() bool {
	if r.Ask == nil || r.interrupted {
		return false
	}
	prompts, before := Questions(r.prompts()), r.answers
	if len(prompts) == 0 {
		return false
	}
	var answers []Answer
	r.pause(func() { answers = r.Ask(r.ctx, prompts) })
	// An approval may have expired while the person thought about it.
	r.takeDue()
	for _, answer := range answers {
		if err := r.act(answer); err != nil {
			r.warnings = append(r.warnings, err.Error())
		}
	}
	r.readMail()
	return r.answers > before
}

// act applies an answer that names its prompt exactly. After an error nothing has changed.
func (r *run) act(answer Answer) error {
	switch answer.Action {
	case Cancel:
		r.answers++
		r.record(record{Kind: cancelled, Answer: &answer}, nil)
		r.interrupt()
		return nil
	case withdraw:
		r.withdrawRequest()
		return nil
	case Retry:
		r.retryItems(answer)
		return nil
	case Undo:
		r.answers++
		r.record(record{Kind: reversed, Answer: &answer}, nil)
		r.finished = false
		r.apply(dag.Event{Verdict: dag.Reverse})
		r.restateDoubts()
		return nil
	}
	n, prompt := r.openQuestion(answer)
	if prompt == nil || !answer.names(r.digests.identify(*prompt)) {
		return &AnswerError{Message: "the run no longer waits for that answer", Waiting: r.prompts()}
	}
	if err := answer.checkValues(*prompt); err != nil {
		return err
	}
	return r.settleQuestion(n, answer, r.digests.note)
}

// openQuestion returns the question at an answer's step, if it takes an answer of that kind. Otherwise it returns nil.
func (r *run) openQuestion(answer Answer) (*dag.Node, *Prompt) {
	n := r.askedAt[answer.Step]
	prompt := r.asks[n]
	// Once a run is interrupted its course is not replayed, so nothing may be decided on it.
	if prompt == nil || r.interrupted || !answer.Action.answers(prompt.Kind) {
		return nil, nil
	}
	return n, prompt
}

// settleQuestion journals the answer to a node's question, shows that record to noted, and tells the machine.
func (r *run) settleQuestion(n *dag.Node, answer Answer, noted func(record)) error {
	prompt := r.asks[n]
	verdict, err := r.state(n).take(answer, prompt)
	if err != nil {
		return err
	}
	r.answers++
	answer.Output = r.secrets().Value(answer.Output)
	answer.Digest = prompt.Digest
	given := record{Kind: answered, Path: prompt.Step, Answer: &answer}
	r.record(given, n)
	noted(given)
	waiters := []*dag.Node{n}
	if prompt.Kind == dag.Choice {
		waiters = slices.DeleteFunc(r.askers(), func(other *dag.Node) bool { return r.asks[other].Digest != prompt.Digest })
	}
	for _, waiter := range waiters {
		if r.asks[waiter] != nil {
			r.dropAsk(waiter)
			r.apply(dag.Event{Node: waiter, Verdict: verdict})
		}
	}
	return nil
}

// take keeps the values that come with an answer, and returns what it means to the machine.
func (s *state) take(answer Answer, prompt *Prompt) (dag.Verdict, error) {
	switch r := s.run; answer.Action {
	case Deny:
		denier := wording.New(wording.APerson)
		if answer.By != "" {
			denier = wording.Verbatim(answer.Giver())
		}
		s.err = skill.WordedError(skill.Forbidden, wording.Denied, denier)
		if answer.Reason != "" {
			s.err.Reword(wording.New(wording.DeniedBecause, denier, answer.Reason))
		}
		return dag.False, nil
	case Choose:
		if r.choices == nil {
			r.choices = map[string]int{}
		}
		r.choices[prompt.Digest] = answer.Choice - 1
	case Happened:
		s.last, s.resolved = nil, true
		if answer.Output == nil {
			s.output, s.completeness = nil, 0
			s.warn(wording.Warning(wording.HappenedWithoutOutput))
			return dag.HappenedWithoutOutput, nil
		}
		if err := s.shape(r.secrets().Value(answer.Output), nil); err != nil {
			return 0, &AnswerError{Message: "--output cannot be used: " + r.maskText(err.Error())}
		}
		return dag.Happened, nil
	case NotHappened:
		s.doubt, s.resolved = nil, true
		return dag.False, nil
	case repeat:
		return dag.Again, nil
	}
	return dag.Done, nil
}
