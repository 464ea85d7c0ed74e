package cardtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
	"skillrun/planner/chat"
)

// Recorded is a conversation from the journal, with its runs.
type Recorded struct {
	*chat.Recording
	// User is the end user's id, or "".
	User string
	// Runs holds the runs by id, and nil for one that has been pruned.
	Runs map[string]*engine.Result
}

// The form in which a recorded test is written.
type (
	writtenTest struct {
		Name  string        `json:"name"`
		Given writtenGiven  `json:"given"`
		Turns []writtenTurn `json:"turns"`
	}
	writtenGiven struct {
		Caller string            `json:"caller,omitempty"`
		Run    map[string]string `json:"run,omitempty"`
		Calls  []writtenCall     `json:"calls,omitempty"`
	}
	writtenTurn struct {
		User   string       `json:"user"`
		Model  []string     `json:"model,omitempty"`
		Given  writtenGiven `json:"given,omitzero"`
		Expect []string     `json:"expect"`
	}
	writtenCall struct {
		Skill  string            `json:"skill"`
		Input  map[string]any    `json:"input,omitempty"`
		Output any               `json:"output,omitempty"`
		Error  map[string]string `json:"error,omitempty"`
	}
)

// nameLength is how many characters of its first message name a test.
const nameLength = 60

// Test returns a test that holds the conversation again, or nil if no turn can be kept. It stops before a turn that
// failed, or whose run has not ended, since that run's sensitive values are not known yet; and before one that came with
// files, which a test cannot send.
func (r Recorded) Test(snapshot *catalog.Snapshot) (*skill.Node, error) {
	started, mask := r.Started.In(snapshot.Config.Location), r.masker(snapshot.Config.Masker)
	written := writtenTest{Given: writtenGiven{Caller: r.User, Run: map[string]string{"now": started.Format(time.RFC3339)}}}
	kept := r.Turns
	if end := slices.IndexFunc(kept, func(turn chat.RecordedTurn) bool { return turn.HasFiles || r.isUnfinished(turn) }); end >= 0 {
		kept = kept[:end]
	}
	for i, turn := range kept {
		next := writtenTurn{User: turn.Message, Model: turn.Answers}
		var writes []string
		for _, id := range turn.Reply.Runs {
			drives := func(other chat.RecordedTurn) bool { return other.Reply != nil && slices.Contains(other.Reply.Runs, id) }
			if !slices.ContainsFunc(r.Turns[:i], drives) {
				next.Given.Calls = appendStandIns(next.Given.Calls, snapshot, r.Runs[id].Steps)
			}
			if !slices.ContainsFunc(r.Turns[i+1:], drives) {
				writes = append(writes, writesOf(r.Runs[id])...)
			}
		}
		next.Expect = expectations(turn.Reply, writes)
		written.Turns = append(written.Turns, next)
	}
	if len(kept) == 0 {
		return nil, nil
	}
	// A value that has been cut short can no longer be masked. The time tells apart conversations that open alike.
	opening := strings.Join(strings.Fields(mask(kept[0].Message)), " ")
	written.Name = value.Shorten(opening, nameLength) + " (" + started.Format(time.DateTime) + ")"
	test, err := yamlx.FromGo(written)
	if err == nil {
		maskTexts(test, mask)
	}
	return test, err
}

func (r Recorded) isUnfinished(turn chat.RecordedTurn) bool {
	isOpen := func(id string) bool { return r.Runs[id] == nil || !r.Runs[id].Status.Ended() }
	return turn.Reply == nil || turn.Reply.Status == chat.Failed || slices.ContainsFunc(turn.Reply.Runs, isOpen)
}

// masker returns a function that hides secrets and the conversation's sensitive values. Such a value keeps its form, with
// x for a letter and 1 for a digit, so that a plan that holds it still fits its skill's schema.
func (r Recorded) masker(secrets *config.Masker) func(string) string {
	blank := func(c rune) rune {
		switch {
		case unicode.IsDigit(c):
			return '1'
		case unicode.IsUpper(c):
			return 'X'
		case unicode.IsLetter(c):
			return 'x'
		}
		return c
	}
	longestFirst := slices.SortedFunc(slices.Values(r.Sensitive), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	rest := secrets.ForRun()
	for _, text := range longestFirst {
		blanked := strings.Map(blank, text)
		if blanked != text && rest.AddValue(text) {
			pairs = append(pairs, text, blanked)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	// The masker also finds a value that has been escaped or encoded.
	return func(text string) string { return rest.Text(replacer.Replace(text)) }
}

// maskTexts masks the stand-ins too, since a value may have become sensitive only in a later run.
func maskTexts(n *skill.Node, mask func(string) string) {
	if n.Kind == yamlx.String || n.Kind == yamlx.Number {
		n.Text = mask(n.Text)
	}
	for _, item := range n.Items {
		maskTexts(item, mask)
	}
	for _, field := range n.Fields {
		maskTexts(field.Value, mask)
	}
}

// appendStandIns adds one for each call that got an answer. The calls inside a read need none, since it stands in for them.
func appendStandIns(calls []writtenCall, snapshot *catalog.Snapshot, steps []skill.StepResult) []writtenCall {
	var reads []string
	for _, step := range steps {
		callee, err := snapshot.Resolve(step.Skill)
		isInside := slices.ContainsFunc(reads, func(path string) bool { return strings.HasPrefix(step.ID, path+"/") })
		hasFailed := step.Error != nil && step.Attempts > 0
		if err != nil || isInside || step.Status != string(dag.Succeeded) && !hasFailed {
			continue
		}
		if step.Effect != skill.Write {
			reads = append(reads, step.ID)
		}
		call := writtenCall{Skill: step.Skill, Input: map[string]any{}, Output: withExamples(step.Output, callee.Output.Type())}
		input, _ := step.Input.(map[string]any)
		for name, argument := range input {
			if !strings.Contains(value.JSON(argument), config.Mask) {
				call.Input[name] = argument
			}
		}
		if hasFailed {
			call.Output, call.Error = nil, map[string]string{"message": step.Error.Message}
			if code := string(step.Error.Code); slices.Contains(skill.CheckCodes(), code) {
				call.Error["code"] = code
			}
		}
		isSame := func(c writtenCall) bool {
			return c.Skill == call.Skill && value.JSON(c.Input) == value.JSON(call.Input)
		}
		if !slices.ContainsFunc(calls, isSame) {
			calls = append(calls, call)
		}
	}
	return calls
}

// withExamples puts a made-up value of the right type in place of each masked one, so that a later call can take it.
func withExamples(v any, t *schema.Type) any {
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = withExamples(item, t.Element())
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, item := range v {
			field, _ := t.Field(name)
			fields[name] = withExamples(item, field.Type)
		}
		return fields
	case string:
		if v == config.Mask && t != nil && !t.May(schema.String) && t.May(schema.Number|schema.Integer) {
			return 1111
		}
		if v == config.Mask && t != nil {
			examples := map[string]string{"email": "masked@example.com", "date": "1111-11-11", "uri": "https://example.com/masked"}
			return cmp.Or(examples[t.Format], v)
		}
	}
	return v
}

func writesOf(run *engine.Result) (ids []string) {
	for _, step := range run.Steps {
		_, isOuter := engine.OuterStep(step)
		if isOuter && step.Skill != "" && step.Effect == skill.Write && step.Status == string(dag.Succeeded) {
			ids = append(ids, step.Skill)
		}
	}
	return ids
}

// expectations are those that also hold for a real model that does the same in other words.
func expectations(reply *chat.Reply, writes []string) []string {
	conditions := []string{"len(writes) == 0", "question == null"}
	if writes != nil {
		conditions[0] = "map(writes, .skill) == " + value.JSON(writes)
	}
	if reply.Question != nil {
		conditions[1] = fmt.Sprintf("question.text == %s", value.JSON(reply.Question.Text))
	}
	return conditions
}
