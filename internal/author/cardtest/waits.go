package cardtest

import (
	"maps"
	"slices"
	"time"

	"skillrun/engine"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
)

// What a test can have become of an approval. One that is escalated is approved, but only once it has escalated.
const (
	approved  = "approved"
	denied    = "denied"
	escalated = "escalated"
	expired   = "expired"
	late      = "late"
)

// lateBy is how long it takes to approve one that is late.
const lateBy = 24 * time.Hour

// ApprovalFates returns the values of given.approval.
func ApprovalFates() []string { return []string{approved, denied, late, escalated, expired} }

// approvalFates is given.approval: one fate for every approval, or one for each of some steps.
type approvalFates struct {
	node   *skill.Node
	all    string
	byStep map[string]string
}

func (f approvalFates) of(n *dag.Node) string { return f.all + f.byStep[nameOf(n.Step)] }

func (r *reader) approvalFates(n *skill.Node) approvalFates {
	fates := approvalFates{node: n}
	if n == nil {
		return fates
	}
	if n.Kind != yamlx.Map {
		fates.all = r.OneOf(n, ApprovalFates()...)
		if !r.card.Binding.Plans && !slices.ContainsFunc(r.card.Closure(), func(s *dag.Skill) bool { return s.Approval != nil }) {
			r.Errorf(n, rule, "neither this card nor any that it calls has an approval").Hint = `remove "approval"`
		}
		return fates
	}
	steps := Steps(r.card)
	maps.DeleteFunc(steps, func(_ string, step *dag.Step) bool { return step.Callee == nil || step.Callee.Approval == nil })
	fates.byStep = map[string]string{}
	for _, entry := range n.Fields {
		name := entry.Key.Text
		if steps[name] == nil && (name != r.card.Name || r.card.Approval == nil) {
			r.Errorf(entry.Key, "unknown-step", "there is no step %q that needs approval", name).
				Hint = diag.Suggest(name, slices.Sorted(maps.Keys(steps)))
		}
		fates.byStep[name] = r.OneOf(entry.Value, ApprovalFates()...)
	}
	return fates
}

func approvalType() *schema.Type {
	text, flag := schema.Of(schema.String), schema.Of(schema.Bool)
	return schema.ObjectOf(
		schema.Field{Name: "asked", Type: flag, Required: true}, schema.Field{Name: "escalated", Type: flag, Required: true},
		schema.Field{Name: "step", Type: text.OrNull()}, schema.Field{Name: "message", Type: text.OrNull()},
		schema.Field{Name: "by", Type: schema.ListOf(text), Required: true},
	)
}

// isAboutApprovals reports whether a call that has a stand-in must still get as far as its approval.
func (t *test) isAboutApprovals() bool {
	readsApproval := func(ref expr.Ref) bool { return ref.Root == "approval" || ref.Root == "approvals" }
	return t.approval.node != nil ||
		slices.ContainsFunc(t.expect, func(c *expr.Template) bool { return slices.ContainsFunc(c.Refs(), readsApproval) })
}

// answerApproval notes an approval for the test's conditions, and says what the approver does.
func (t *trial) answerApproval(n *dag.Node, prompt engine.Prompt) engine.Action {
	at := slices.IndexFunc(t.approvals, func(p engine.Prompt) bool { return p.Step == prompt.Step })
	switch {
	case at < 0:
		t.approvals = append(t.approvals, prompt)
	case t.approvals[at].EscalatedTo != nil:
		// The call is being checked again after its approval.
		prompt = t.approvals[at]
	default:
		t.approvals[at] = prompt
	}
	fate, rules := t.approval.of(n), n.Skill().Approval
	switch {
	case fate == expired && rules.Expires == nil:
		_ = t.block(t.approval.node, "the approval of "+label(n)+" never expires", "give it an `expires`")
		return engine.Deny
	case fate == escalated && rules.Escalate == nil:
		_ = t.block(t.approval.node, "the approval of "+label(n)+" never escalates", "give it an `escalate`, or write `late`")
		return engine.Deny
	case fate == late && (rules.Escalate != nil && comesFirst(rules.Escalate.After) || comesFirst(rules.Expires)):
		_ = t.block(t.approval.node, "the approval of "+label(n)+" escalates or expires within a day", "write `escalated` or `expired`")
		return engine.Deny
	case fate == denied:
		return engine.Deny
	case fate == expired, fate == escalated && prompt.EscalatedTo == nil:
		return ""
	}
	return engine.Approve
}

// comesFirst reports whether a length of time is written out, and is over by the time of a late answer.
func comesFirst(length *skill.Template) bool {
	fixed := skill.FixedLength(length)
	return fixed > 0 && fixed <= lateBy
}

func (t *trial) answerDelay(n *dag.Node) time.Duration {
	if t.approval.of(n) == late {
		return lateBy
	}
	return 0
}

// approvalValues returns what conditions read as approvals, and the last of them as approval.
func (t *trial) approvalValues() (all []any, last map[string]any) {
	all = []any{}
	last = map[string]any{"asked": false, "escalated": false, "step": nil, "message": nil, "by": []any{}}
	for _, prompt := range t.approvals {
		by := []any{}
		for _, caller := range prompt.By {
			by = append(by, caller)
		}
		last = map[string]any{
			"asked": true, "escalated": prompt.EscalatedTo != nil, "step": prompt.Step, "message": prompt.Message, "by": by,
		}
		all = append(all, last)
	}
	return all, last
}

// isTimeout reports whether a wait's stand-in is the word timeout, or that error.
func isTimeout(n *skill.Node) bool {
	if failure := n.Get("error"); failure != nil && len(n.Fields) == 1 {
		n = failure
	}
	if code := n.Get("code"); code != nil && len(n.Fields) == 1 {
		n = code
	}
	return n.Kind == yamlx.String && n.Text == string(skill.Timeout)
}

// event reads the stand-in of a wait: the event's data, or a timeout, which has no body.
func (r *reader) event(n *skill.Node, step *dag.Step) answer {
	if isTimeout(n) {
		if step.Wait.Length == nil && step.Wait.Until == nil {
			r.Errorf(n, rule, "the step %s waits for ever, so it cannot time out", step.ID).Hint = "give its wait a `timeout`"
		}
		return answer{}
	}
	if n.Kind != yamlx.Map {
		r.Errorf(n, rule, "the stand-in of a wait is its event's data").Hint = "write the data as a map, or the word timeout"
		return answer{}
	}
	name, data := step.Wait.Event.Text, r.object(n)
	if declared := r.snapshot.Config.Event(name); declared != nil {
		before := len(r.Found)
		r.knownFields(n, declared.Data.Type(), "the event "+name)
		prepared, problems := declared.Data.Prepare(data, true)
		unread := func(p schema.Problem) bool { return p.Missing && !r.reads(step, p.Path) }
		if len(r.Found) == before {
			r.report(n, "this does not fit the event "+name, slices.DeleteFunc(problems, unread))
		}
		data = prepared
	}
	return answer{Response: skill.Response{Body: data}}
}

func waitType() *schema.Type {
	text := schema.Of(schema.String)
	return schema.ObjectOf(
		schema.Field{Name: "step", Type: text, Required: true}, schema.Field{Name: "event", Type: text, Required: true},
		schema.Field{Name: "key", Type: text, Required: true}, schema.Field{Name: "until", Type: text.OrNull(), Required: true},
	)
}

// waitValues returns what conditions read as waits.
func (t *trial) waitValues() []any {
	all := []any{}
	for _, wait := range t.waits {
		var until any
		if !wait.Until.IsZero() {
			until = wait.Until.Format(time.RFC3339)
		}
		all = append(all, map[string]any{"step": wait.Step, "event": wait.Event, "key": t.snapshot.Config.Masker.Text(wait.Key), "until": until})
	}
	return all
}

// eventGiven notes a wait for the test's conditions, and returns the data of its event, or nil if the test has it time out.
func (t *trial) eventGiven(n *dag.Node, wait engine.Prompt) (map[string]any, *skill.Error) {
	t.waits = append(t.waits, wait)
	stand, given := t.steps[n.Step.ID]
	if !given || stand.step.Wait == nil || len(stand.answers) == 0 {
		return nil, t.block(t.node, n.Path()+" would wait for the event "+n.Step.Wait.Event.Text,
			"give its data, or the word timeout, under given.steps."+n.Step.ID)
	}
	data, _ := t.nextAnswer(n, stand).Body.(map[string]any)
	return data, nil
}
