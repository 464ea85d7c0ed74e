package chat_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"skillrun/engine/llm"
	"skillrun/engine/llm/llmtest"
	"skillrun/engine/setup"
	"skillrun/planner/chat"
)

// reopenWith goes on with more files in the catalog, which may have errors.
func (d *desk) reopenWith(more map[string]string) {
	files := d.options.FS.(fstest.MapFS)
	for name, text := range more {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	d.system = d.open()
}

func TestATurnWarnsOfASkillWhoseCardHasAnError(t *testing.T) {
	d := newDesk(t, "")
	d.reopenWith(map[string]string{"cancel.yaml": writeCard("cancel", "timeuot: 1s"), "unrelated.yaml": "name: ["})
	warnings := d.say("Hello", chat.Replied, "Hello.").Warnings
	if len(warnings) != 1 {
		t.Fatalf("the warnings are %q", warnings)
	}
	contains(t, warnings[0], "lacks cancel", "timeuot")

	d.queue("Hello.")
	reply, err := d.system.Chat(t.Context(), chat.Message{Text: "Hello", Agent: "support"}, setup.RunOptions{HideInsides: true})
	if err != nil || len(reply.Warnings) != 1 || strings.Contains(reply.Warnings[0], "cancel") {
		t.Errorf("an end user got %+v, %v", reply, err)
	}
}

func TestTurnsCountTowardsTheAssistantsCanary(t *testing.T) {
	d := newDesk(t, "")
	d.reopenWith(map[string]string{"support2.yaml": `
name: support
version: 2.0.0
description: Use when a customer needs help.
rollout: {percent: 100, min_calls: 2, min_success: 0.9}
handler: {agent: {instructions: Be brief., skills: [get_order]}}`})
	d.say("Hello", chat.Replied, "Hello.")
	contains(t, d.lastRequest().System, "Be brief.")
	d.model.Queue(llmtest.Answer{Fail: llm.Refused, Text: "the prompt was refused"})
	reply, err := d.try(d.system, chat.Message{Text: "Where is A100?"}, "")
	if err != nil || reply.Status != chat.Failed {
		t.Fatal(reply, err)
	}
	d.say("Are you there?", chat.Replied, "Yes.")
	contains(t, llmtest.Prompt(d.lastRequest()), "Be kind.")
}

func TestTheModelHearsThatAWorkflowWasUndoneEvenFromOutsideItsCard(t *testing.T) {
	d := newDesk(t, "")
	d.reopenWith(map[string]string{
		"release.yaml": "{name: release, description: Releases., effect: write, undo: {skill: hold}, handler: {value: released}}",
		"hold.yaml":    "{name: hold, description: Holds., effect: write, handler: {value: held}}",
		"cancel.yaml": "{name: cancel, description: Cancels., handler: {workflow: {mode: sequential, on_failure: undo, " +
			"steps: [release, {id: broken, value: '${{ one(filter([1], # == len(steps.release))) }}'}]}}}",
	})
	d.queue(plan("s1 = cancel()"), "It is as it was.")
	for _, text := range []string{"Cancel it", "yes"} {
		_, err := d.system.Chat(t.Context(), chat.Message{Text: text, Session: "s", Agent: "support"}, setup.RunOptions{HideInsides: true})
		if err != nil {
			t.Fatal(err)
		}
	}
	contains(t, d.lastMessage(), `the writes that it had made were undone" (its change was undone)`)
}
