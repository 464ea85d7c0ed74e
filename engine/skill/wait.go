package skill

import (
	"time"

	"skillrun/internal/lang/yamlx"
)

// Waiting is a step's `wait`: for an event, for a length of time, or until a moment.
type Waiting struct {
	Node *Node
	// Event is the name of the event and Key says which one. Both are nil in a wait for time alone.
	Event *Node
	Key   *Template
	// Length is `for`, or an event's `timeout`. At most one of it and Until is set.
	Length, Until *Template
}

// Escalation lets further callers answer an approval that has been open for a time.
type Escalation struct {
	After *Template
	To    []string
}

// WaitKeys returns the keys of a step's wait.
func WaitKeys() []string { return []string{"event", "key", "timeout", "for", "until"} }

// Templates returns the wait's templates, of which some are nil. A nil wait has none.
func (w *Waiting) Templates() []*Template {
	if w == nil {
		return nil
	}
	return []*Template{w.Key, w.Length, w.Until}
}

// wait reads the wait of step.Node.
func (r *Reader) wait(step *Step) {
	const what = `"wait"`
	n, before := step.Node.Get("wait"), len(r.Found)
	if n.Kind != yamlx.Map {
		r.Errorf(n, "invalid-value", `"wait" must say what to wait for`).
			Hint = "write {for: 1h}, {until: TIME} or {event: NAME, key: KEY, timeout: 14d}"
		return
	}
	r.Object(n, what, WaitKeys()...)
	misspelt := len(r.Found) > before
	n = r.Mended(n, WaitKeys()...)
	wait := &Waiting{Node: n}
	misplaced := func(key, hint string) {
		if at := n.Key(key); at != nil {
			r.Errorf(at, "misplaced-field", "this wait cannot have %q", key).Hint = hint
		}
	}
	defaultID, lengthKey := "wait", "for"
	if n.Key("event") == nil {
		const hint = `it is for a wait with an "event"`
		misplaced("key", hint)
		misplaced("timeout", hint+`; a length of time is "for"`)
		r.oneKeyOf(n, what, len(r.Found) > before, "event", "for", "until")
	} else {
		misplaced("for", `the longest time to wait for an event is its "timeout"`)
		r.oneKeyOf(n, what, true, "timeout", "until")
		lengthKey = "timeout"
		if name := r.String(r.Require(n, what, "event")); name != "" {
			wait.Event, defaultID = n.Get("event"), DefaultStepID(name)
		}
		if !misspelt || n.Key("key") != nil {
			wait.Key = r.Template(r.Require(n, "a wait for an event", "key"))
		}
	}
	wait.Length, wait.Until = r.Template(n.Get(lengthKey)), r.Template(n.Get("until"))
	if _, constant := wait.Length.Literal(); wait.Length != nil && constant {
		r.Duration(r.Require(n, what, lengthKey))
	}
	step.Wait = wait
	if step.ID == "" {
		step.ID = defaultID
	}
}

// length reads a length of time that is written out, or an expression that gives one.
func (r *Reader) length(n *Node) *Template {
	template := r.Template(n)
	if _, constant := template.Literal(); constant && r.Duration(n) == 0 {
		return nil
	}
	return template
}

// FixedLength returns a length of time that is written out, or 0 for an expression or nil.
func FixedLength(template *Template) time.Duration {
	if template == nil {
		return 0
	}
	length, _ := yamlx.ParseDuration(template.Node().Text)
	return length
}

// escalation reads the escalate of an approval that expires after a time, which is 0 if there is none or it is not yet known.
func (r *Reader) escalation(n *Node, expires time.Duration) *Escalation {
	const what = `"escalate"`
	if !r.Object(n, what, "after", "to") {
		return nil
	}
	before := len(r.Found)
	escalation := &Escalation{After: r.length(r.Require(n, what, "after")), To: r.Strings(r.Require(n, what, "to"))}
	switch {
	case len(r.Found) > before:
	case len(escalation.To) == 0:
		r.Errorf(n.Get("to"), "invalid-value", `"to" names nobody`).Hint = "list the callers who may answer from then on"
	case expires > 0 && FixedLength(escalation.After) >= expires:
		r.Errorf(n.Get("after"), "invalid-value", "the approval would expire before it is escalated").Hint = `make "after" shorter than "expires"`
	}
	return escalation
}
