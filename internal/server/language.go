package server

import (
	"skillrun/engine"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/app"
	"skillrun/internal/base/wording"
	"skillrun/planner/chat"
)

func (x *exchange) language() wording.Language {
	return wording.Accepted(x.r.Header.Get("Accept-Language"))
}

// inLanguage returns an answer with what it says to people in the language that the request asks for, if it asks for one.
// The answer itself is not changed, since another request may share it.
func (x *exchange) inLanguage(answer any) any {
	language := x.language()
	if language == "" {
		return answer
	}
	switch answer := answer.(type) {
	case problem:
		answer.Error, answer.Waiting = answer.Error.In(language), engine.PromptsIn(answer.Waiting, language)
		return answer
	case *setup.Result:
		shown := *answer
		shown.Result = answer.In(language)
		return &shown
	case *app.RunView:
		shown := *answer
		shown.Report = answer.In(language)
		return &shown
	case *engine.Report:
		return answer.In(language)
	case skill.StepResult:
		return answer.In(language)
	case *chat.Reply:
		return answer.In(language)
	case *chat.Conversation:
		return answer.In(language)
	}
	return answer
}

// explain and reply are inLanguage for what a stream words in a protocol of its own.
func (x *exchange) explain(err error) *app.Failure {
	return x.server.service.Explain(err).In(x.language())
}

func (x *exchange) reply(reply *chat.Reply) *chat.Reply {
	if language := x.language(); language != "" {
		return reply.In(language)
	}
	return reply
}
