package planner

import "skillrun/engine/llm"

const (
	exampleStart = "An example, with skills that do not exist.\n"
	// exampleEnd keeps the example from passing for a conversation's earlier turns.
	exampleEnd = "The example has ended, and the real conversation starts here. " +
		"Use a ```plan to look up each fact that you have not been given, and to make each change; never guess.\n\n"
)

// addExample puts a whole exchange before the real messages. It shows when to plan, which the rules can only describe.
func addExample(request *llm.Request, isConversation bool) {
	if !isConversation {
		request.Examples = alternating(
			exampleStart+"Likely skills: weigh_crate, split_load\n\n"+`User: "Weigh crate B7 and split that into 3 parts"`,
			"```plan\ns1 = weigh_crate(crate=\"B7\")\ns2 = split_load(total=s1.kilos, parts=3)\n```",
		)
		return
	}
	request.Examples = alternating(
		exampleStart+`User: "How heavy is crate B7?"`,
		"```plan\ns1 = weigh_crate(crate=\"B7\")\n```",
		"Results:\n"+`s1 = {"kilos":40}`,
		"It weighs 40 kg.",
		`User: "Ship it, please"`,
		"```plan\ns2 = ship_crate(crate=\"B7\")\n```",
	)
	request.Messages[0].Text = exampleEnd + request.Messages[0].Text
}

// alternating returns the texts as messages of the user and the model in turn.
func alternating(texts ...string) []llm.Message {
	messages := make([]llm.Message, len(texts))
	for i, text := range texts {
		messages[i] = llm.Message{Role: llm.User, Text: text}
		if i%2 == 1 {
			messages[i].Role = llm.Assistant
		}
	}
	return messages
}
