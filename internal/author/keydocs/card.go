package keydocs

import (
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/author/cardtest"
)

func card() *Shape {
	schema := valueSchema()
	keys := []Key{
		{"name", "The skill's name, best as verb_noun. Its id is the domain, a dot and this name.", text()},
		{"version", "Three numbers, such as 1.2.0. Raise the first for a change that breaks callers.", text("1.0.0")},
		{"title", "A heading for people.", text()},
		{"owner", "The team or person to ask about this skill.", text()},
		{"created", "When the card was made.", text()},
		{"tags", "Labels for filters and reports.", texts()},
		{"description", "What a model reads: when to use the skill, what it returns, and when not to use it.", text()},
		{"keywords", "Further words under which the skill is found.", texts()},
		{"examples", "Requests that this skill serves, in users' own words.", texts()},
		{"counter_examples", "Requests that look like this skill's, and belong to another.", texts()},
		{"priority", "Breaks near ties between skills; the higher wins.", whole()},
		{"phrases", "Requests such as `weather in {city}` that call the skill with no model.", texts()},
		{"hidden", "Keeps the skill from models. Cards and direct calls can still use it.", flag()},
		{"deprecated", "What to use instead. The skill is no longer offered to models.", text()},
		{"input", "The arguments, as JSON Schema.", schema},
		{"output", "The result, as JSON Schema.", schema},
		{"extra_input", "What becomes of arguments that `input` does not name. Default: `refuse`.", enum("refuse", "drop")},
		{
			"effect",
			"Whether a call changes anything. A read may be retried, cached and run without asking.",
			enum(string(skill.Read), string(skill.Write)),
		},
		{"depends_on", "Steps that run before every call; their outputs are read as `steps.ID`.", list(step()).or("string").as(SkillName)},
		{"handler", "What does the work: exactly one kind.", handler()},
		{
			"result",
			"The output, made from `response`, `steps` and `input`. Default: the response's body, or a workflow's last step.",
			anything().as(OwnOutput),
		},
		{"checks", "Conditions that fail a call, warn, or have it ask again.", checks()},
		{"confirm", "What a person is asked before a model's plan makes this write: a sentence that may read `input` and `steps`, " +
			"or one for each language, under keys such as `en` and `zh`. Default: the title and the arguments.", mapOf(text()).or("string")},
		{"tests", "Calls with stand-ins and expected results, which `skillrun test` runs.", list(test())},
	}
	return object(slices.Concat(keys, policy())...).covering(skill.CardKeys()).needs("name", "description", "handler")
}

func policy() []Key {
	fallback := call("to call instead").or("string").needs()
	fallback.Keys = append(fallback.Keys,
		Key{"stale", "Use an earlier result up to this age. For reads.", duration()},
		Key{"value", "Use this value. For reads.", anything().as(OwnOutput)})
	history := Key{"history", "The id that the card had before it was moved or renamed, so that its earlier writes still count.", text()}
	refusal := Key{"message", "The words of a refusal, which should say what to do next.", text()}
	return append(throttle(),
		Key{"idempotent", "Says that the write can be repeated under the same `call.key`: `true`, or for how long.", text("true", "24h")},
		Key{"once_per", "Refuses a second write with the same key, from any run.", object(
			Key{"key", "What makes two calls the same, such as `${{ input.order_id }}`.", anything()},
			Key{"within", "How long the key stays taken. Default: for ever.", duration()},
			refusal, history).needs("key")},
		Key{"quota", "Bounds the total of this write's amounts, across runs and callers.", object(
			Key{"amount", "What one call takes, such as `${{ input.amount }}`. Default: 1.", anything()},
			Key{"max", "The most that all the calls may take.", anything()},
			Key{"within", "How long a call counts, or the calendar period in which it does. Default: for ever.",
				text("1h", "7d", "calendar_day", "calendar_week", "calendar_month")},
			Key{"per", "Keeps a total for each value of this, such as `${{ caller.id }}`. Default: one total.", anything()},
			refusal, history).needs("max")},
		Key{"fallback", "What to try, in order, when the skill is unavailable or a read's output is bad.", oneOrMore(fallback)},
		Key{"undo", "The call that reverses this write.", call("that reverses the write").or("string")},
		Key{"approval", "Has a person approve the call: `true`, a condition, or these keys.", object(
			Key{"if", "Ask only when this holds.", condition()},
			Key{"by", "The callers who may approve; `*` matches any text.", texts()},
			Key{"expires", "How long it can be answered, after which it counts as denied. Default: for ever.", duration()},
			Key{"escalate", "Lets further callers answer after a time, and tells `on_waiting` again.", object(
				Key{"after", "How long the first approvers have.", duration()},
				Key{"to", "The callers who may approve from then on, beside those under `by`.", texts()}).needs("after", "to")},
			Key{"message", "What the approver reads.", text()}).or("boolean", "string").as(Condition)},
		Key{"timeout", "The time for one attempt, or for a whole workflow.", duration()},
		Key{"retry", "How often a failure that may pass is tried again: a number of attempts, or these keys.", object(
			Key{"attempts", "How many in all. Default: 3.", whole()},
			Key{"delay", "The first wait, which doubles each time.", duration()},
			Key{"max_delay", "The longest wait.", duration()}).or("integer")},
		Key{"cache", "How long a read's result is reused for the same input.", duration()},
		Key{"rollout", "Gives this version only a share of runs, and rolls it back if it fails too often.", object(
			Key{"percent", "Its share of runs, from 0 to 100.", anything()},
			Key{"min_calls", "How many of its latest calls are judged; 20 by default.", anything()},
			Key{"min_success", "The share of those, from 0 to 1, that must succeed; 0.9 by default.", anything()},
		).needs("percent").covering(skill.RolloutKeys())},
		Key{"allowed_callers", "The callers who may use the skill, and `skill:ID` for cards that may; `*` matches any text.", texts()},
	)
}

func throttle() []Key {
	return []Key{
		{"rate_limit", "The most calls in a time; further ones wait.", text("10/s", "100/m")},
		{"concurrency", "The most calls under way at once.", whole().or("string")},
	}
}

func checks() *Shape {
	return list(object(
		Key{"if", "The condition. It is asked as soon as all that it reads exists.", condition()},
		Key{"fail", "Fail the call with this message, which should say what to do next.", text()},
		Key{"warn", "Go on, and add this warning.", text()},
		Key{"wait", "Ask the handler again later, as when polling a job.", text()},
		Key{"code", "The failure's code. Default: `check_failed`. `outcome_unknown` puts a write in doubt.", enum(skill.CheckCodes()...)},
		Key{"refused", "Says that the condition proves the write did not happen.", flag()},
		Key{"every", "The time between polls. Default: 2s.", duration()},
	).needs("if"))
}

func test() *Shape {
	failure := object(
		Key{"code", "The failure's code. Default: `handler_failed`.", enum(skill.CheckCodes()...)},
		Key{"message", "The failure's message.", text()}).covering(cardtest.ErrorKeys()).or("string")
	response := object(
		Key{"body", "What the handler answers.", anything()},
		Key{"error", "A failure with no answer at all, such as `timeout`.", failure})
	for _, kind := range kinds() {
		response.Keys = append(response.Keys, kind.response...)
	}
	calls := Key{"calls", "In a test with `turns`: what the assistant's skills give. The first that fits a call answers it.", list(object(
		Key{"skill", "The skill that is called.", text()},
		Key{"input", "A part of the call's arguments. Without it, every call of the skill fits.", mapOf(anything())},
		Key{"output", "What the call gives.", anything()},
		Key{"error", "How the call fails.", failure},
	).covering(cardtest.CallKeys()).needs("skill"))}
	turn := object(
		Key{"user", "What the person says.", text()},
		Key{"model", "The model's answer, or a list of them in order. `--live` asks the real model instead.", oneOrMore(text())},
		Key{"given", "Stand-ins from this turn on, which come before earlier ones.", object(calls,
			Key{"run", "Moves the clock forward. A run that began earlier keeps its `run.now`, and sees the new time as `call.now`.", object(
				Key{"now", "The time of this turn.", text("2027-01-03T09:30:00+08:00")},
				Key{"today", "The day of this turn.", text("2027-01-03")}).covering(cardtest.ClockKeys())},
		).covering(cardtest.TurnGivenKeys())},
		Key{
			"expect",
			"Conditions on `reply`, `question`, `calls`, `writes`, `failures`, `undos`, `rejection`, `error` and `warnings`.",
			oneOrMore(condition()),
		},
	).covering(cardtest.TurnKeys()).needs("user")
	given := object(
		Key{"response", "The handler's answer, or a list of them for one attempt after another.", oneOrMore(response)},
		Key{"steps", "Each step's output, or `{error: …}` to have it fail. A wait takes `timeout` too.", mapOf(anything()).as(StandIns)},
		Key{"approval", "What becomes of each approval, or of those of some steps. Default: `approved`.",
			mapOf(enum(cardtest.ApprovalFates()...)).or("string")},
		Key{"caller", "Who is asking.", object(
			Key{"id", "What `caller.id` reads.", text()},
			Key{"claims", "What `caller.claims` reads.", mapOf(anything())},
			Key{
				"name",
				"The caller to hold against `allowed_callers`, which is otherwise passed over.",
				text(),
			},
		).covering(cardtest.CallerKeys()).or("string")},
		Key{"run", "What `run` reads.", object(
			Key{"id", "The run's id.", text()},
			Key{"now", "The time of the run.", text("2027-01-03T09:30:00+08:00")},
			Key{"today", "The day of the run.", text("2027-01-03")}).covering(cardtest.RunKeys())},
		Key{"vars", "Values in place of the configuration's `vars`.", mapOf(anything())},
		Key{"session", "What the conversation remembers.", mapOf(anything())},
		calls,
	).covering(cardtest.GivenKeys())
	return object(
		Key{"name", "What the test shows.", text()},
		Key{"input", "The arguments of the call.", mapOf(anything()).as(OwnInput)},
		Key{"given", "Stand-ins for the world.", given},
		Key{"output", "A part of the expected output.", anything().as(OwnOutput)},
		Key{"expect", "Conditions that must hold. They also read `request`, `requests`, `error`, `warnings`, `degraded`, " +
			"`confirm`, `approval`, `approvals`, `waits` and `undos`.", oneOrMore(condition())},
		Key{"fails", "A part of the expected failure's message, or its code.", text()},
		Key{"turns", "A conversation with an agent card, in place of one call.", list(turn)},
	).covering(cardtest.Keys())
}

func domain() *Shape {
	defaults := slices.DeleteFunc(card().Keys, func(key Key) bool { return !slices.Contains(skill.DefaultKeys(), key.Name) })
	return object(
		Key{"name", "The domain's name, if the folder's own is not a plain English word.", text()},
		Key{"description", "What the domain's skills are about.", text()},
		Key{"keywords", "Words under which all of its skills are found.", texts()},
		Key{
			"defaults",
			"Keys for every card in the folder. A card can override them, apart from `checks`, which are added.",
			object(defaults...),
		},
	).covering(skill.DomainKeys()).or("null")
}
