package engine

import (
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// digestLength keeps a digest short enough to type.
const digestLength = 16

// questionDigests gives each question of one run the digest by which an answer names it.
//
// Inside the engine and in the journal, a prompt's Digest stands only for its subject, that is, for what is shown. A
// replay matches answers by that. But a run can ask about the same subject again, at another step or after another
// attempt, so the digest that people get also covers the step and how many of its questions are over.
type questionDigests struct {
	runID string
	// over counts, by step, the answers that were given and the times that a resume tried the step afresh.
	over map[string]int
}

// note must be given each record of the run in order, even one that a later resume has voided.
func (q *questionDigests) note(rec record) {
	var steps []string
	switch rec.Kind {
	case answered:
		steps = []string{rec.Path}
	case resumed:
		steps = rec.Resume.Calls
	}
	for _, step := range steps {
		if q.over == nil {
			q.over = map[string]int{}
		}
		q.over[step]++
	}
}

// identify returns a prompt as people get it, given the prompt as the engine and the journal keep it.
func (q *questionDigests) identify(p Prompt) Prompt {
	// A run asks only once about a list, or about a plan as a whole, so there the subject is enough.
	// Nobody answers a wait for an event or a time.
	if p.Kind == dag.Confirmation && p.Writes == nil || p.Kind == dag.Choice || !p.Kind.IsForPerson() {
		return p
	}
	if q.over[p.Step] == 0 && p.Kind != dag.Confirmation {
		p.format1Digest = p.Digest
	}
	p.Digest = value.Digest(q.runID, p.Step, q.over[p.Step], p.Digest)[:digestLength]
	if p.Kind == dag.Outcome {
		// Format 1 stored the advice with the message, and without a digest.
		doubt, _, _ := strings.Cut(p.Message, "; find out, then run")
		what := wording.OfFailure(string(skill.OutcomeUnknown), doubt, p.wording)
		if p.OutputForm == "" {
			p.say(wording.New(wording.FindOut, what, q.runID, p.Digest))
		} else {
			p.say(wording.New(wording.FindOutOutput, what, q.runID, p.Digest, value.ShellQuote(p.OutputForm)))
		}
	}
	return p
}

// setLoopDigests gives the items of one for_each that wait together a digest of all their questions.
func setLoopDigests(waiting []Prompt) {
	type loop struct {
		kind dag.Question
		path string
	}
	digests := map[loop][]string{}
	for _, p := range waiting {
		key := loop{p.Kind, p.Loop()}
		digests[key] = append(digests[key], p.Digest)
	}
	loopDigests := map[loop]string{}
	for key, items := range digests {
		if len(items) > 1 && key.kind != dag.Choice && key.kind.IsForPerson() {
			slices.Sort(items)
			loopDigests[key] = value.Digest(items)[:digestLength]
		}
	}
	for i, p := range waiting {
		waiting[i].LoopDigest = loopDigests[loop{p.Kind, p.Loop()}]
	}
}
