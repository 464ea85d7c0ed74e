package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/yamlx"
)

// PlannedWrite is a write that a plan has yet to make.
type PlannedWrite struct {
	// Step is the path of the call.
	Step  string `json:"step"`
	Skill string `json:"skill"`
	// Input is the call's arguments. One that only an earlier write will give is described in words.
	Input map[string]any `json:"input"`
	// Text is the card's `confirm` sentence, or else its title and arguments.
	Text string `json:"text"`
	// Warnings are those of the card's checks.
	Warnings []string `json:"warnings,omitempty"`
	// Row names the row of a file that the call is for, if there is one. Only a Preview has it.
	Row string `json:"row,omitempty"`
	// Wording gives Text in other languages.
	Wording *wording.Text `json:"-"`

	// isWorkflow is for Total.Workflow.
	isWorkflow bool
}

// ListWrites returns what a confirmation asks about as plain text, with nothing left out. Several writes are numbered,
// and the further lines of each are indented, so that no value can pass for another write.
func (p Prompt) ListWrites() string {
	var entries []string
	for i, write := range p.Writes {
		entry := strings.Join(append([]string{write.Text}, write.Warnings...), "\n")
		if len(p.Writes) > 1 {
			entry = strconv.Itoa(i+1) + ". " + strings.ReplaceAll(entry, "\n", "\n   ")
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, "\n")
}

// briefWrites is ListWrites on one line, for a notice. It says so if that does not hold them all.
func (p Prompt) briefWrites() string {
	whole := strings.Join(strings.Fields(p.ListWrites()), " ")
	brief := value.Shorten(whole, maxNoticeWrites)
	if brief != whole {
		return fmt.Sprintf("%s (cut short: read all %d with `skillrun runs show`)", brief, len(p.Writes))
	}
	return whole
}

// maxNoticeWrites is in characters, and leaves a notice within what chat services take.
const maxNoticeWrites = 1000

// longestListShown is the most items of a list that are written out where shownWrite.countsLists is set.
const longestListShown = 3

// shownWrite is what a person is shown of a write, as patterns.
type shownWrite struct {
	path   string
	callee *dag.Skill
	input  map[string]any
	// sentence is nil if the card has none, or if it cannot be worked out.
	sentence gappedText
	// translations are the card's other sentences that a reader may be shown in its place.
	translations map[wording.Language]gappedText
	warnings     []string
	language     string
	// conditional and repeated are as in foresight.
	conditional, repeated bool
	delay                 delay
	// risk is not final until the steps of a workflow have been previewed too.
	risk *risk
	// countsLists has an argument that is a long list shown as its length.
	countsLists bool
}

// showWrite returns what a person would be shown of a call whose dependencies have run.
func (s *state) showWrite() *shownWrite {
	ahead := s.ahead()
	write := &shownWrite{
		path: s.node.RealPath(), callee: s.node.Skill(), input: s.input, warnings: slices.Clone(s.warnings), language: s.language(),
		conditional: ahead.conditional, repeated: ahead.repeated, delay: s.delayBefore(), risk: &ahead.risk,
	}
	if ahead.pattern != nil {
		write.input = ahead.pattern
	}
	if sentence := write.callee.ConfirmIn(write.language); sentence != nil {
		// A fault in the wording must not hide the write, whose title and arguments are then shown.
		write.sentence, _ = s.cardOutlook().textPattern(sentence)
		write.translations = map[wording.Language]gappedText{}
		for _, language := range []wording.Language{wording.English, wording.Chinese} {
			if other := write.callee.ConfirmIn(string(language)); other != sentence {
				write.translations[language], _ = s.cardOutlook().textPattern(other)
			}
		}
	}
	return write
}

func (w *shownWrite) sentenceIn(language wording.Language) gappedText {
	if other, differs := w.translations[language]; differs {
		return other
	}
	return w.sentence
}

// sentences returns all that a person may have been shown.
func (w *shownWrite) sentences() []gappedText {
	return []gappedText{w.sentence, w.sentenceIn(wording.English), w.sentenceIn(wording.Chinese)}
}

// sentencesFit reports whether each sentence of a write that is now certain differs from w's only in its blanks.
func (w *shownWrite) sentencesFit(now *shownWrite) bool {
	if w.risk.hidesSentence {
		return now.sentence == nil
	}
	return slices.EqualFunc(w.sentences(), now.sentences(), func(shown, actual gappedText) bool {
		return shown == nil || fitsPattern(shown, fillBlanks(actual, nil))
	})
}

// language returns that of the person for whom the node's plan was made.
func (s *state) language() string {
	r, request := s.run, ""
	for n := s.node; n != nil; n = n.Parent() {
		if n.Frame.Role == dag.Round {
			planner := r.state(n.Parent()).last
			if language := planner.proposal().Language; language != "" {
				return language
			}
			request = cmp.Or(planner.graph.Plan.Request, request)
		}
	}
	if r.Graph.Plan != nil {
		request = cmp.Or(r.Graph.Plan.Request, request)
	}
	if r.Planning != nil {
		request = cmp.Or(r.Planning.Request, request)
	}
	if r.Language != "" {
		return r.Language
	}
	return skill.LanguageOf(request)
}

// askToConfirm returns the question about the writes that a plan's preview met.
func (s *state) askToConfirm() *Prompt {
	r, n := s.run, s.node
	prompt := &Prompt{Unmet: s.graph.Plan.Unmet}
	if n.Frame.Role == dag.Round {
		prompt.Invented = r.state(n.Parent()).last.proposal().Invented
	} else if r.Planning != nil {
		prompt.Invented = r.Planning.Invented
	}
	if !r.afterFormat1 {
		prompt.Plan = yamlx.JSON(s.graph.Plan.Node)
		// The plan at a path never changes. With neither path nor digest, an answer would fit whatever is asked next.
		prompt.Digest = value.Digest(r.id, n.Path())[:digestLength]
		return prompt
	}
	// Nothing of the plan moves until the question is answered, and after a no nothing is written.
	s.confirmed = map[string]*shownWrite{}
	var subject []any
	for _, call := range n.PreviewedWrites() {
		write := r.state(call).ahead().write
		if write != nil && call.NeedsConfirmation() {
			s.confirmed[write.path] = write
			prompt.Writes, subject = append(prompt.Writes, r.plannedWrite(write)), append(subject, write.subject())
		}
	}
	prompt.Digest = value.Digest(subject...)
	return prompt
}

// subject is all that is shown of the write, without the engine's own wording, which a later version may change.
func (w *shownWrite) subject() any {
	mark := func(b blank) string { return "\x00" + b.source + "\x00" + b.field + "\x00" }
	var sentences []any
	for _, sentence := range w.sentences() {
		sentences = append(sentences, fillBlanks(sentence, mark))
	}
	return append([]any{
		w.path, w.callee.ID, w.callee.Title, fillBlanks(w.input, mark), sentences,
		strings.Join(w.warnings, "\x00"), w.conditional, w.repeated,
	}, w.risk.subject()...)
}

// holdIfUnconfirmed stops a write, at its Input or its Ready, unless a person has confirmed just what it now is.
func (s *state) holdIfUnconfirmed(stage dag.Stage, event dag.Event) dag.Event {
	if stage != dag.Input && stage != dag.Ready || event.Verdict != dag.Done && event.Verdict != dag.Approve {
		return event
	}
	shown := s.run.state(s.node.GatedPlan()).confirmed[s.node.Path()]
	// The items of a list that was not known were not really shown.
	isConfirmed := shown != nil && !shown.repeated && fitsPattern(shown.input, s.input)
	if isConfirmed && stage == dag.Ready {
		now := s.showWrite()
		isNew := func(warning string) bool { return !slices.Contains(shown.warnings, warning) }
		isConfirmed = !slices.ContainsFunc(now.warnings, isNew) && shown.sentencesFit(now)
	}
	if !isConfirmed {
		// The question is not asked until the plan's other writes have come to rest, and they may be waiting for the lock.
		s.unlock()
		event.Verdict = dag.Unconfirmed
	}
	return event
}

// plannedWrite puts a write into words.
func (r *run) plannedWrite(w *shownWrite) PlannedWrite {
	planned := PlannedWrite{Step: w.path, Skill: w.callee.ID, Warnings: w.warnings}
	planned.Input, planned.Text = r.describeWrite(w, w.sentence, wording.Language(skill.BaseLanguage(w.language)))
	planned.Wording = wording.Translated(func(language wording.Language) string {
		_, text := r.describeWrite(w, w.sentenceIn(language), language)
		return text
	})
	return planned
}

func (r *run) describeWrite(w *shownWrite, sentence gappedText, language wording.Language) (input map[string]any, text string) {
	inWords := func(b blank) string { return b.words(language) }
	filled, _ := w.callee.Input.Mask(fillBlanks(w.input, inWords))
	input, _ = r.mask(filled).(map[string]any)
	text = strings.TrimSpace(value.Text(fillBlanks(sentence, inWords)))
	if text == "" || w.risk.spoils(sentence) {
		text = w.titleAndArguments(input)
	}
	switch {
	case w.repeated:
		text = wording.New(wording.OnceForEach, text).In(language)
	case w.conditional:
		text = wording.New(wording.OnlyIfCalledFor, text).In(language)
	}
	return input, w.risk.addTo(w.delay.addTo(text, language, r.settings.Location), language)
}

// titleAndArguments writes the arguments in the card's order. Texts are quoted, so that none can pass for more arguments.
func (w *shownWrite) titleAndArguments(input map[string]any) string {
	rest := maps.Clone(input)
	var arguments []string
	for _, name := range slices.Concat(w.callee.Input.Type().FieldNames(), sortedNames(input)) {
		argument, given := rest[name]
		if !given {
			continue
		}
		delete(rest, name)
		_, isBlank := w.input[name].(blank)
		switch list, _ := argument.([]any); {
		case isBlank:
			arguments = append(arguments, name+" = "+value.Text(argument))
		case w.countsLists && len(list) > longestListShown:
			arguments = append(arguments, fmt.Sprintf("%s = (%d items)", name, len(list)))
		default:
			arguments = append(arguments, name+" = "+value.JSON(argument))
		}
	}
	return strings.TrimSuffix(titleOf(w.callee)+": "+strings.Join(arguments, ", "), ": ")
}

func maskWrites(writes []PlannedWrite, mask func(any) any, maskText func(string) string) []PlannedWrite {
	writes = slices.Clone(writes)
	each(writes, func(w PlannedWrite) PlannedWrite {
		w.Input, _ = mask(w.Input).(map[string]any)
		w.Text, w.Wording, w.Warnings = maskText(w.Text), w.Wording.Masked(maskText), maskTexts(w.Warnings, maskText)
		return w
	})
	return writes
}
