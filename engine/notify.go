package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/yamlx"
)

// NoticeGraph checks the configuration's on_waiting. Without one it returns nothing.
func NoticeGraph(snapshot *catalog.Snapshot) (*dag.Graph, diag.List) {
	properties := textProperties("run_id", "step", "digest", "skill", "kind", "message", "text", "expires")
	properties["input"], properties["escalated"] = map[string]any{}, map[string]any{"type": "boolean"}
	properties["by"] = map[string]any{"type": "array", "items": map[string]any{"type": "string"}}
	return noticeGraph(snapshot, "on_waiting", properties, snapshot.Config.OnWaiting)
}

// FailureNoticeGraph checks the configuration's on_failed. Without one it returns nothing.
func FailureNoticeGraph(snapshot *catalog.Snapshot) (*dag.Graph, diag.List) {
	properties := textProperties("run_id", "title", "step", "code", "error", "message", "text")
	return noticeGraph(snapshot, "on_failed", properties, snapshot.Config.OnFailed)
}

func textProperties(names ...string) map[string]any {
	properties := map[string]any{}
	for _, name := range names {
		properties[name] = map[string]any{"type": "string"}
	}
	return properties
}

// noticeGraph checks a call that is offered these inputs. Without a `with` it gets those that it takes.
func noticeGraph(snapshot *catalog.Snapshot, title string, inputs map[string]any, call *skill.Node) (*dag.Graph, diag.List) {
	if call == nil {
		return nil, nil
	}
	return configuredCall(snapshot, title, inputs, withDefault(call, "${{ input }}"))
}

// ScheduleGraph checks a schedule's call.
func ScheduleGraph(snapshot *catalog.Snapshot, schedule config.Schedule) (*dag.Graph, diag.List) {
	return configuredCall(snapshot, ScheduleTitle(schedule), map[string]any{}, schedule.Call)
}

// ScheduleTitle is the title of a schedule's runs.
func ScheduleTitle(schedule config.Schedule) string { return "schedule " + schedule.Name }

// configuredCall checks a {skill, with} block of the configuration, as a plan with a title and these inputs.
func configuredCall(snapshot *catalog.Snapshot, title string, inputs map[string]any, call *skill.Node) (*dag.Graph, diag.List) {
	node := yamlx.FromValue(map[string]any{"request": title, "input": map[string]any{"properties": inputs}, "steps": []any{}}, call.Pos)
	node.Get("steps").Items = []*yamlx.Node{call}
	plan, found := skill.ParsePlan(node)
	graph, more := snapshot.Check(plan, dag.CheckOptions{})
	found = append(found, more...)
	if found.HasErrors() {
		return nil, found
	}
	return graph, found
}

// notify has the on_waiting skill tell someone of each new question, in a run of its own, and reports whether it tried.
// The items of one for_each make one notice.
func (r *run) notify() bool {
	if r.rules.sendsNoNotices || r.abandoned || r.Ask != nil || r.config.OnWaiting == nil {
		return false
	}
	var loops []string
	prompts := map[string][]Prompt{}
	for _, prompt := range r.prompts() {
		if loop := prompt.Loop(); slices.Contains(r.config.NoticeKinds, string(prompt.Kind)) && r.tell(prompt) {
			if prompts[loop] == nil {
				loops = append(loops, loop)
			}
			prompts[loop] = append(prompts[loop], prompt)
		}
	}
	for _, loop := range loops {
		graph, found := NoticeGraph(r.today)
		err := found.Err()
		if err == nil {
			r.pause(func() { err = r.sendNotice(graph, prompts[loop]) })
		}
		if err != nil {
			r.warnings = append(r.warnings, wording.Warning(wording.NotificationFailed, "on_waiting", r.maskText(err.Error())))
		}
	}
	return loops != nil
}

// tell notes that a question has been announced, and reports whether that is new. An approval is new again when it escalates.
func (r *run) tell(prompt Prompt) bool {
	key := fmt.Sprint(prompt.Step, " ", prompt.Digest, prompt.EscalatedTo)
	if r.told == nil {
		r.told = map[string]bool{}
	}
	isNew := !r.told[key]
	r.told[key] = true
	return isNew
}

func (r *run) sendNotice(graph *dag.Graph, prompts []Prompt) error {
	first := prompts[0]
	text := first.Describe(r.id)
	if len(prompts) > 1 {
		text += fmt.Sprintf(" (and %d more items of the same step)", len(prompts)-1)
	}
	by, expires := []any{}, ""
	for _, caller := range first.By {
		by = append(by, caller)
	}
	if !first.Until.IsZero() {
		expires = first.Until.Format(time.RFC3339)
	}
	return r.runNotice(graph, "", map[string]any{
		"run_id": r.id, "step": first.Step, "digest": first.Digest, "skill": first.Skill, "kind": string(first.Kind),
		"input": first.Input, "message": text, "text": text, "by": by, "expires": expires, "escalated": first.EscalatedTo != nil,
	})
}

// notifyFailure has the on_failed skill tell someone that a run has failed which nobody is watching. It comes before the run's end
// is journalled, and its key is that of the failure, so a crash neither loses the notice nor repeats it.
func (r *run) notifyFailure() {
	if r.config.OnFailed == nil || !r.finished || r.isNotice || r.abandoned || r.Trial != nil || !r.Unwatched && !r.hasWaited {
		return
	}
	result, root := r.result(), r.machine.Root()
	// Whoever denies a call knows that the run will fail.
	if result.Status != dag.Failed || wasDenied(root) && result.Error.Code == skill.Forbidden {
		return
	}
	graph, found := FailureNoticeGraph(r.today)
	err := found.Err()
	if err == nil {
		title, why := r.title(), result.Error.Message
		text := fmt.Sprintf("Run %s (%s) failed: %s. See `skillrun runs show %[1]s`.", r.id, title, why)
		input := map[string]any{
			"run_id": r.id, "title": title, "step": root.Cause.Path(), "code": string(result.Error.Code), "error": why,
			"message": text, "text": text,
		}
		r.pause(func() { err = r.runNotice(graph, fmt.Sprint("on_failed ", r.id, " ", r.failures), input) })
	}
	if err != nil && !errors.Is(err, store.ErrKeyReused) {
		r.warnings = append(r.warnings, wording.Warning(wording.NotificationFailed, "on_failed", r.maskText(err.Error())))
	}
}

// runNotice is called without the run's lock.
func (r *run) runNotice(graph *dag.Graph, key string, input map[string]any) error {
	if r.Store == nil {
		key = ""
	}
	told, err := r.Run(r.handlersContext, Job{
		Snapshot: r.today, Graph: graph, Input: input, TraceID: r.TraceID, IdempotencyKey: key, Served: key != "", isNotice: true,
	})
	if err == nil && told.Status != dag.Succeeded {
		err = fmt.Errorf("its run %s is %s", told.RunID, told.Status)
		if told.Error != nil {
			err = told.Error
		}
	}
	return err
}

// Describe says in one line what the run waits for, and how to answer.
func (p Prompt) Describe(runID string) string {
	if p.HasExpired() {
		subject := "the " + string(p.Kind)
		if p.Kind == dag.Approval {
			subject += " for " + p.Skill + " with " + value.Brief(p.Input, 2*loggedInput)
		}
		return fmt.Sprintf("In run %s, %s expired at %s, so it is too late to answer: `skillrun runs resume %[1]s` ends the wait.",
			runID, subject, p.Until.Format(time.RFC3339))
	}
	target := runID
	if p.Step != "" {
		target += " --step '" + p.Step + "'"
	}
	target += " --digest " + p.Digest
	switch p.Kind {
	case dag.Confirmation:
		if len(p.Writes) > 0 {
			return fmt.Sprintf("Run %s asks: %s Confirm it with `skillrun runs approve %s`, or deny it.", runID, p.briefWrites(), target)
		}
		return fmt.Sprintf("Run %s has a plan that makes changes: confirm it with `skillrun runs approve %s`, or deny it.", runID, target)
	case dag.Approval:
		call := p.Skill + " with " + value.Brief(p.Input, 2*loggedInput)
		if len(p.Facts) > 0 {
			call += " where " + value.Brief(p.Facts, 2*loggedInput)
		}
		if message := strings.TrimSpace(p.Message); message != "" {
			call += " (" + message + ")"
		}
		text := fmt.Sprintf("Run %s needs approval for %s: give it with `skillrun runs approve %s`, or deny it.", runID, call, target)
		if p.EscalatedTo != nil {
			text += " It has been escalated to " + strings.Join(p.EscalatedTo, " and ") + "."
		}
		if !p.Until.IsZero() {
			text += " It expires at " + p.Until.Format(time.RFC3339) + "."
		}
		return text
	case dag.EventWait, dag.TimeWait:
		return fmt.Sprintf("Run %s waits %s.", runID, p.awaits())
	case dag.Choice:
		return fmt.Sprintf("Run %s needs a choice, as %s: make it with `skillrun runs resolve %s --choose N`.", runID, p.Message, target)
	}
	return fmt.Sprintf("In run %s, %s.", runID, p.Message)
}
