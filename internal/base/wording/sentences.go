package wording

import (
	"maps"
	"sync"
)

// sentence has {1} to {9} in the places of its fields, and no other braces.
type sentence struct{ english, chinese string }

func (s sentence) in(language Language) string {
	if language == Chinese {
		return s.chinese
	}
	return s.english
}

var sentences = sync.OnceValue(func() map[Key]sentence {
	all := headings()
	for _, table := range []map[Key]sentence{
		links(), inputSentences(), runSentences(), questionSentences(), refusalSentences(), warningSentences(),
	} {
		maps.Copy(all, table)
	}
	return all
})

// headings has a sentence for each code of a failure.
func headings() map[Key]sentence {
	return map[Key]sentence{
		"invalid_input":    {"{1}", "输入有误：{1}"},
		"not_found":        {"{1}", "没有找到：{1}"},
		"forbidden":        {"{1}", "没有权限：{1}"},
		"unauthenticated":  {"{1}", "未通过身份验证：{1}"},
		"check_failed":     {"{1}", "未通过检查：{1}"},
		"invalid_output":   {"{1}", "返回的结果不合要求：{1}"},
		"timeout":          {"{1}", "已超时：{1}"},
		"unavailable":      {"{1}", "暂时不可用：{1}"},
		"rate_limited":     {"{1}", "超出了限额：{1}"},
		"handler_failed":   {"{1}", "执行失败：{1}"},
		"cancelled":        {"{1}", "已取消：{1}"},
		"outcome_unknown":  {"{1}", "结果未知：{1}"},
		"approval_expired": {"{1}", "未在期限内得到答复：{1}"},
	}
}

// These link two texts.
const (
	Colon     Key = "colon"
	RowOfFile Key = "row_of_file"
	Semicolon Key = "semicolon"
	Comma     Key = "comma"
	And       Key = "and"
	Or        Key = "or"
	Aside     Key = "aside"
	Space     Key = "space"
	NextLine  Key = "next_line"
	AndThe    Key = "and_the"

	eachLanguage Key = "each_language"
)

func links() map[Key]sentence {
	return map[Key]sentence{
		Colon:        {"{1}: {2}", "{1}：{2}"},
		RowOfFile:    {"{1}, row {2}", "{1} 第 {2} 行"},
		Semicolon:    {"{1}; {2}", "{1}；{2}"},
		Comma:        {"{1}, {2}", "{1}、{2}"},
		And:          {"{1} and {2}", "{1} 和 {2}"},
		Or:           {"{1} or {2}", "{1} 或 {2}"},
		Aside:        {"{1} ({2})", "{1}（{2}）"},
		Space:        {"{1} {2}", "{1} {2}"},
		NextLine:     {"{1}\n{2}", "{1}\n{2}"},
		AndThe:       {"{1}, and the {2}", "{1}、{2}"},
		eachLanguage: {"{1}", "{2}"},
	}
}
