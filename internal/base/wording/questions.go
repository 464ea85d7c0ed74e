package wording

// These ask a person something, or tell what came of it.
const (
	GoAhead              Key = "go_ahead"
	WhichOne             Key = "which_one"
	SeveralFit           Key = "several_fit"
	AfterEarlierChange   Key = "after_earlier_change"
	AfterWrite           Key = "after_write"
	FieldOfWrite         Key = "field_of_write"
	OnceForEach          Key = "once_for_each"
	OnlyIfCalledFor      Key = "only_if_called_for"
	CheckedAgain         Key = "checked_again"
	MayYetBeRefused      Key = "may_yet_be_refused"
	RefusedAsThingsStand Key = "refused_as_things_stand"
	RefusedUnlessChanged Key = "refused_unless_changed"
	RefusedPartway       Key = "refused_partway"
	EarlierChangesStay   Key = "earlier_changes_stay"
	EarlierChangesUndone Key = "earlier_changes_undone"
	AfterWaitOf          Key = "after_wait_of"
	AfterSomeWait        Key = "after_some_wait"
	NotBefore            Key = "not_before"
	Days                 Key = "days"
	Hours                Key = "hours"
	Minutes              Key = "minutes"
	Seconds              Key = "seconds"
	HasBeenDone          Key = "has_been_done"
	MayHaveBeenDone      Key = "may_have_been_done"
	InDoubt              Key = "in_doubt"
	CallWith             Key = "call_with"
	CallAtStep           Key = "call_at_step"
	DoubtInside          Key = "doubt_inside"
	FindOut              Key = "find_out"
	FindOutOutput        Key = "find_out_output"

	FindOutStopping       Key = "find_out_stopping"
	FindOutOutputStopping Key = "find_out_output_stopping"

	QuestionExpired Key = "question_expired"
	NotAgreed       Key = "not_agreed"
	WaitsForStaff   Key = "waits_for_staff"
	WhatIs          Key = "what_is"
)

// These are the two forms of the question about a write in doubt, and its two endings.
const (
	findOut       = "{1}; find out, then run `skillrun runs resolve {2} --happened --digest {3}`, or the same with `--not-happened`"
	findOutZh     = "{1}；请先查明，再运行 `skillrun runs resolve {2} --happened --digest {3}`，若未执行则改用 `--not-happened`"
	findOutOutput = "{1}; find out, then run `skillrun runs resolve {2} --happened --digest {3} --output {4}` with what the service returned, " +
		"or `skillrun runs resolve {2} --not-happened --digest {3}`"
	findOutOutputZh = "{1}；请先查明，再运行 `skillrun runs resolve {2} --happened --digest {3} --output {4}` 并填入服务返回的内容，" +
		"若未执行则运行 `skillrun runs resolve {2} --not-happened --digest {3}`"

	sendsNoMore   = ", which does not send it again"
	sendsNoMoreZh = "，这不会再次发送"
	sendsAgain    = ", which sends it again unless the run has been given up with `skillrun runs undo {2}` (or `runs cancel`, which keeps earlier writes)"
	sendsAgainZh  = "，这会再次发送；如要放弃，请先运行 `skillrun runs undo {2}`（或 `runs cancel`，它会保留之前的写入）"
)

func questionSentences() map[Key]sentence {
	return map[Key]sentence{
		GoAhead:            {"Go ahead?", "是否继续？"},
		WhichOne:           {"Which one do you mean?", "请问是哪一个？"},
		SeveralFit:         {"{1} things fit where one is needed", "只需要一项，但有 {1} 项符合"},
		AfterEarlierChange: {"(known only after an earlier change)", "（前面的操作完成后才能确定）"},
		AfterWrite:         {"(known only after “{1}”)", "（“{1}”完成后才能确定）"},
		FieldOfWrite:       {"(the {2} that “{1}” will give)", "（“{1}”完成后得到的 {2}）"},
		OnceForEach: {
			"{1} (once for each item that an earlier change gives; you will be asked again about those)",
			"{1}（对前面操作给出的每一项各做一次，届时会再次请您确认）",
		},
		OnlyIfCalledFor: {
			"{1} (only if the result of an earlier change calls for it)",
			"{1}（是否执行取决于前面操作的结果）",
		},
		CheckedAgain: {"{1} (checked again after the earlier changes)", "{1}（前面的操作完成后会再核对）"},
		MayYetBeRefused: {
			"{1} (This is checked after the earlier changes, and may be refused then. {2})",
			"{1}（此项要在前面的操作完成后检查，届时可能被拒绝。{2}）",
		},
		RefusedAsThingsStand: {"{1} (As things stand, this would be refused: “{2}”)", "{1}（按目前的情况，此项会被拒绝：“{2}”）"},
		RefusedUnlessChanged: {
			"{1} (As things stand, this would be refused: “{2}” It is checked again after the earlier changes. {3})",
			"{1}（按目前的情况，此项会被拒绝：“{2}”前面的操作完成后会再次检查。{3}）",
		},
		RefusedPartway: {
			"{1} (As things stand, this would be refused partway: “{2}” Changes made before then may stay.)",
			"{1}（按目前的情况，此项会在中途被拒绝：“{2}”此前已完成的操作可能会保留。）",
		},
		EarlierChangesStay:   {"Those changes stay even if it is refused.", "即使被拒绝，前面的操作也不会撤销。"},
		EarlierChangesUndone: {"If it is refused, the changes that cannot be undone stay.", "如果被拒绝，前面无法撤销的操作仍会保留。"},
		AfterWaitOf:          {"{1} (not now, but in {2})", "{1}（不是现在，而是 {2}后）"},
		AfterSomeWait:        {"{1} (not now, but after a wait)", "{1}（不是现在，而是等待结束后）"},
		NotBefore:            {"{1} (not before {2})", "{1}（不早于 {2}）"},
		Days:                 {"{1} d", "{1} 天"},
		Hours:                {"{1} h", "{1} 小时"},
		Minutes:              {"{1} min", "{1} 分钟"},
		Seconds:              {"{1} s", "{1} 秒"},
		HasBeenDone:          {"This has been done:", "以下操作已完成："},
		MayHaveBeenDone:      {"This may have been done, in whole or in part:", "以下操作可能已全部或部分执行："},
		InDoubt:              {"{1} may or may not have happened ({2})", "{1} 可能已执行，也可能没有（{2}）"},
		CallWith:             {"{1} with {2}", "{1}（参数 {2}）"},
		CallAtStep:           {"{1}, at step {2},", "步骤 {2} 中的 {1}"},
		DoubtInside: {
			"a write inside {1} may or may not have happened; someone who can approve has to find out",
			"{1} 内部的一项写入可能已执行，也可能没有；需要有审批权限的人查明",
		},
		FindOut:               {findOut + sendsAgain, findOutZh + sendsAgainZh},
		FindOutOutput:         {findOutOutput + sendsAgain, findOutOutputZh + sendsAgainZh},
		FindOutStopping:       {findOut + sendsNoMore, findOutZh + sendsNoMoreZh},
		FindOutOutputStopping: {findOutOutput + sendsNoMore, findOutOutputZh + sendsNoMoreZh},
		QuestionExpired: {
			"The question had expired, so the writes that were waiting were not made. Ask again if you still want them.",
			"这个问题已过期，因此没有执行。如果仍然需要，请重新提出。",
		},
		NotAgreed: {"You did not agree, so the writes that were waiting were not made.", "你没有同意，因此没有执行。"},
		WaitsForStaff: {
			"Run {1} waits for staff; `skillrun runs show {1}` says what for.",
			"运行 {1} 正在等待工作人员处理；`skillrun runs show {1}` 会说明原因。",
		},
		WhatIs: {"What is the {1}?", "请提供：{1}"},
	}
}
