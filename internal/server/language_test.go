package server

import (
	"testing"

	"skillrun/engine/llm/llmtest"
	"skillrun/internal/base/value"
)

const bilingualCards = `
-- shop/book.yaml --
name: book
description: Books seats.
input:
  required: [seats]
  properties: {seats: {type: integer, minimum: 1}, pin: {type: string, x-sensitive: true}}
checks: [{if: input.seats > 9, fail: No more than nine.}]
phrases: ['book two seats {seats}']
confirm: {en: 'Book ${{ input.seats }} seats?', zh: '预订 ${{ input.seats }} 个座位？'}
handler: {builtin: {name: pay, with: {}}}
-- shop/host.yaml --
name: host
description: Serves guests.
handler: {agent: {instructions: Be kind., skills: [book]}}
`

func (s *site) inChinese(caller, line, body string) reply {
	s.t.Helper()
	return s.as(caller, line, body, "Accept-Language", "zh-CN,zh;q=0.9,en;q=0.8")
}

func TestRefusalsAreInTheLanguageAskedFor(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: bilingualCards})
	s.inChinese("", "GET /v1/me", "").is(401, "需要令牌")
	s.inChinese("nobody", "GET /v1/me", "").is(401, "令牌无效")
	s.inChinese("bot", "GET /metrics", "").is(403, `"code":"forbidden"`, "调用方 bot 无权这样做")
	s.inChinese("bot", "GET /v1/runs/none", "").is(404, "没有这次运行")
	s.inChinese("owner", "GET /v1/skills/shop.boook", "").is(404, `没有技能 \"shop.boook\"；是不是想写 \"shop.book\"？`)
	s.inChinese("owner", "POST /v1/skills/shop.book/call", `{"seats": 0}`).is(400, "seats 不能小于 1，实际是 0")
	s.inChinese("owner", "POST /v1/runs", `{"request": "sing a song"}`).is(503, "需要模型来规划", "尚未配置模型")
	s.inChinese("owner", "GET /v1/runs?limit=0", "").is(400, "输入有误：limit must be")
	s.call("owner", "shop.book", `{"seats": 1}`, keyName, "k").is(200)
	s.call("owner", "shop.book", `{"seats": 2}`, keyName, "k", "Accept-Language", "zh").is(409, "这个幂等键已用于另一份输入")
	s.as("bot", "GET /v1/runs/none", "", "Accept-Language", "fr").is(404, "there is no such run")

	s.edit("skillrun.yaml", "  editor:", "  slow: {token: slow-token, skills: [shop.*], rate_limit: 1/h}\n  editor:")
	s.as("slow", "GET /v1/me", "").is(200)
	s.inChinese("slow", "GET /v1/me", "").is(429, "调用方 slow 超出了")
}

func TestARunStartedInEnglishReadsInChineseAfterARestart(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	s := start(t, siteOptions{files: bilingualCards, state: state})
	asking := s.as("owner", "POST /v1/runs", `{"request": "book two seats 2"}`).is(200, "Book 2 seats?", "!预订").run()
	doubted := s.call("owner", "shop.pay", `{"lose": true}`).is(200, "may or may not have happened").run()
	checked := s.call("owner", "shop.book", `{"seats": 10}`).run()
	const plan = `{"plan": {"steps": [{"id": "idle", "skill": "shop.book", "if": "1 > 2", "with": {"seats": 1}},
		{"id": "none", "value": 0}, {"id": "bad", "skill": "shop.book", "with": {"seats": "${{ steps.none }}"}}]}}`
	failed := s.as("bot", "POST /v1/runs", plan).is(200, "bad input for shop.book").run()
	s.stop()

	s = start(t, siteOptions{dir: s.dir, state: state})
	s.inChinese("owner", "GET "+doubted, "").is(200, "可能已执行，也可能没有", "请先查明", "!may or may not")
	s.inChinese("owner", "GET "+checked, "").is(200, `"message":"No more than nine."`, "!未通过检查")
	for _, caller := range []string{"owner", "bot"} {
		s.inChinese(caller, "GET "+failed, "").is(200, "bad：shop.book 的输入有误：seats 不能小于 1", "它的条件不成立", "!bad input")
	}
	s.inChinese("owner", "GET "+failed+"/events", "").is(200, "event: step", "的输入有误", "!bad input")
	s.inChinese("owner", "GET "+asking, "").is(200, "预订 2 个座位？", "!Book 2")
	s.as("owner", "GET "+asking, "").is(200, "Book 2 seats?", "!预订")
	s.inChinese("owner", "POST "+asking+"/deny", `{"digest": "old"}`).is(409, "这个问题已被答复或已有变化", "预订 2 个座位？")
	s.inChinese("owner", "POST "+asking+"/deny", `{"reason": "too dear"}`).is(200, "已拒绝，理由是：too dear")
}

func TestASensitiveValueIsMaskedInEveryLanguage(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: bilingualCards + `
-- shop/unlock.yaml --
name: unlock
description: Unlocks.
input: {properties: {pin: {type: string, pattern: '^hunter[0-9]+$', x-sensitive: true}}}
phrases: ['unlock it with {pin}']
confirm: {en: 'Unlock it?', zh: '用 ${{ input.pin }} 解锁？'}
handler: {builtin: {name: pay, with: {}}}
`})
	run := s.inChinese("owner", "POST /v1/runs", `{"request": "unlock it with hunter22"}`).is(200, "解锁？", "!hunter22").run()
	s.inChinese("owner", "GET "+run, "").is(200, "解锁？", "!hunter22")
	s.inChinese("owner", "POST "+run+"/deny", `{"reason": "not hunter22"}`).is(200, "已拒绝", "!hunter22")
	s.inChinese("owner", "GET "+run, "").is(200, "已拒绝", "!用 hunter22", "!理由是：not hunter22")
}

func TestAConversationsQuestionIsInChineseForWhoeverAsksForIt(t *testing.T) {
	t.Parallel()
	const plan = "```plan\ns1 = shop.book(seats=2)\n```"
	s := start(t, siteOptions{files: bilingualCards, model: llmtest.NewModel(plan, plan)})
	say := func(session, message, language string) reply {
		return s.as("owner", "POST /v1/chat", value.JSON(object{"agent": "shop.host", "session": session, "message": message}),
			"Accept-Language", language)
	}
	say("a", "get me 2 places please", "en").is(200, "Book 2 seats?", "!预订")
	s.inChinese("owner", "GET /v1/chat/a", "").is(200, `"text":"预订 2 个座位？"`, "!Book 2")
	say("b", "帮我订 2 个位子", "en").is(200, "预订 2 个座位？", "!Book 2")
}

func TestADuplicateInABatchIsRefusedInChinese(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: `-- shop/greet.yaml --
{name: greet, description: Greets., effect: write, once_per: {key: all, within: 1d}, handler: {value: hello}}
`})
	run := s.as("owner", "POST /v1/runs", `{"plan": "steps: [{skill: shop.greet, for_each: [1, 2], on_error: continue}]"}`).is(200).run()
	s.as("owner", "GET "+run, "", "Accept-Language", "zh").is(200, "被 once_per 拒绝：shop.greet 对", "已经调用过", "!only once")
}
