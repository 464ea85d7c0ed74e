package engine

import (
	"encoding/json"
	"strings"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
)

// Prompt is what a run waits for: a question for a person, an event or a time.
type Prompt struct {
	// Step is the path of the call; it is empty for the confirmation of a run's own plan.
	Step  string     `json:"step"`
	Kind  PromptKind `json:"kind"`
	Skill string     `json:"skill,omitempty"`
	// Input is the call's exact arguments.
	Input   any    `json:"input,omitempty"`
	Message string `json:"message,omitempty"`
	// Facts are what an approval's condition and the card's handler read from dependencies, and By who may answer it.
	Facts map[string]any `json:"facts,omitempty"`
	By    []string       `json:"by,omitempty"`
	// Event and Key name the event that a step waits for.
	Event string `json:"event,omitempty"`
	Key   string `json:"key,omitempty"`
	// Until is when a wait for a time ends, a wait for an event times out, or a question expires.
	Until time.Time `json:"until,omitzero"`
	// EscalatesAt is when an approval escalates. After that it is zero, and EscalatedTo holds the callers that were added to By.
	EscalatesAt time.Time `json:"escalates_at,omitzero"`
	EscalatedTo []string  `json:"escalated_to,omitempty"`
	// Choices are what one(…) met, and Argument names the argument of Skill that is worked out from the choice, if any is.
	Choices  []any  `json:"choices,omitempty"`
	Argument string `json:"argument,omitempty"`
	// Writes are what a confirmation asks about, in the order in which they would be made.
	Writes []PlannedWrite `json:"writes,omitempty"`
	// Plan takes the place of Writes in a run of journal format 1, which asks before anything of a plan has run.
	Plan json.RawMessage `json:"plan,omitempty"`
	// Invented are the values of its writes that are the model's own.
	Invented []skill.Argument `json:"invented,omitempty"`
	// Unmet are the parts of the request that the plan does not serve.
	Unmet []string `json:"unmet,omitempty"`
	// OutputReadBy says what needs the output of a write in doubt. If it is set, "it happened" must come with an output.
	OutputReadBy string `json:"output_read_by,omitempty"`
	// OutputForm shows the fields that such an output needs, as in {"id": …}. It is set whenever one is needed.
	OutputForm string `json:"output_form,omitempty"`
	// Digest identifies the question. It changes with what is shown, and with each attempt.
	Digest string `json:"digest"`
	// LoopDigest is set when several items of one for_each wait, and identifies all their questions together.
	LoopDigest string `json:"loop_digest,omitempty"`

	// wording is that of a Message that is the engine's own.
	wording *wording.Text
	// format1Digest is the digest that a run of journal format 1 gave out for its step's first question.
	format1Digest string
}

// Reply returns the answer that does action to exactly this prompt.
func (p Prompt) Reply(action Action) Answer {
	return Answer{Action: action, Step: p.Step, Digest: p.Digest}
}

// HasExpired reports whether the time to answer a question is over. With no server, the question stays open until its run is resumed.
func (p Prompt) HasExpired() bool {
	return p.Kind.IsForPerson() && !p.Until.IsZero() && !p.Until.After(time.Now())
}

// EventCommand returns the command that sends the event which the step waits for. input must be quoted for a shell.
func (p Prompt) EventCommand(input string) string {
	return "skillrun event " + p.Event + " --key " + unlessMasked(value.ShellQuote(p.Key), "KEY") + " --input " + unlessMasked(input, "JSON")
}

// unlessMasked keeps the mask out of a command, which would send it in place of the value.
func unlessMasked(argument, placeholder string) string {
	if strings.Contains(argument, config.Mask) {
		return placeholder
	}
	return argument
}

// Loop returns the path of the step without its item numbers, which the prompts of one for_each share.
func (p Prompt) Loop() string {
	var loop strings.Builder
	for part := range strings.SplitSeq(p.Step, "[") {
		loop.WriteString(part[strings.IndexByte(part, ']')+1:])
	}
	return loop.String()
}

// doubtAmong returns the error of the first write in doubt, or nil.
func doubtAmong(prompts []Prompt) *skill.Error {
	for _, prompt := range prompts {
		if prompt.Kind == dag.Outcome {
			return &skill.Error{Code: skill.OutcomeUnknown, Message: prompt.Message, Wording: prompt.wording}
		}
	}
	return nil
}

// doubtMessage says which write is in doubt, and why. It leaves out the failure's advice, which is for a read or a refused write.
// The input must have been masked, since a value that is cut short would no longer be found.
func doubtMessage(step *wording.Text, skillID string, input any, cause *skill.Error) *wording.Text {
	call := wording.Verbatim(skillID)
	if arguments, _ := input.(map[string]any); len(arguments) > 0 {
		call = wording.New(wording.CallWith, call, value.Brief(arguments, 2*loggedInput))
	}
	if path := step.In(wording.English); path != "" && path != skillID {
		call = wording.New(wording.CallAtStep, call, step)
	}
	why := *cause
	if cause.Advice != "" {
		why.Message, _, _ = strings.Cut(why.Message, cause.Advice)
	}
	return wording.New(wording.InDoubt, call, why.Text())
}

func (p *Prompt) say(text *wording.Text) { p.Message, p.wording = text.In(wording.English), text }

func (p Prompt) masked(mask func(any) any, maskText func(string) string) Prompt {
	p.Input, p.Message, p.Key = mask(p.Input), maskText(p.Message), maskText(p.Key)
	p.wording = p.wording.Masked(maskText)
	if p.Facts != nil {
		p.Facts, _ = mask(p.Facts).(map[string]any)
	}
	if p.Choices != nil {
		p.Choices, _ = mask(p.Choices).([]any)
	}
	p.Plan, p.Writes = maskJSON(p.Plan, mask, maskText), maskWrites(p.Writes, mask, maskText)
	p.Unmet = maskTexts(p.Unmet, maskText)
	return p
}

// maskJSON keeps the order of keys unless there is something to mask.
func maskJSON(data json.RawMessage, mask func(any) any, maskText func(string) string) json.RawMessage {
	if text := string(data); maskText(text) == text {
		return data
	}
	v, _ := value.Decode(data)
	return json.RawMessage(value.JSON(mask(v)))
}
