package wording

// These say how a run or a step stands, and why it failed.
const (
	ConditionFalse         Key = "condition_false"
	ReadsSkipped           Key = "reads_skipped"
	ReadsFailed            Key = "reads_failed"
	UndoAlreadyMade        Key = "undo_already_made"
	RunUndone              Key = "run_undone"
	RunUndoneLater         Key = "run_undone_later"
	RunStopped             Key = "run_stopped"
	UndoReverses           Key = "undo_reverses"
	RunOverdue             Key = "run_overdue"
	CallCancelled          Key = "call_cancelled"
	CallTimedOut           Key = "call_timed_out"
	NotReady               Key = "not_ready"
	BreakerOpen            Key = "breaker_open"
	ServicePaused          Key = "service_paused"
	Deadlocked             Key = "deadlocked"
	NotAmongAllowedCallers Key = "not_among_allowed_callers"
	NotAmongSkills         Key = "not_among_skills"
	Denied                 Key = "denied"
	DeniedBecause          Key = "denied_because"
	APerson                Key = "a_person"
	NobodyApproved         Key = "nobody_approved"
	NobodyAnswered         Key = "nobody_answered"
	NoEventCame            Key = "no_event_came"
	WriteWentThrough       Key = "write_went_through"
	UndoBeganBecause       Key = "undo_began_because"
	WritesStillStand       Key = "writes_still_stand"
	WritesUndone           Key = "writes_undone"
	WritesReversedByStep   Key = "writes_reversed_by_step"
	WritesHaveNoUndo       Key = "writes_have_no_undo"
	NotUndone              Key = "not_undone"
	CardFault              Key = "card_fault"
	FailedInside           Key = "failed_inside"
	AfterAWrite            Key = "after_a_write"
	AfterUndo              Key = "after_undo"
	AfterPartialUndo       Key = "after_partial_undo"
	AskOperatorWhy         Key = "ask_operator_why"
	NothingFound           Key = "nothing_found"
	DetailsRefused         Key = "details_refused"
	NotPossible            Key = "not_possible"
	NotAvailableNow        Key = "not_available_now"
	NotKnownIfDone         Key = "not_known_if_done"
	OurFault               Key = "our_fault"
	TurnStopped            Key = "turn_stopped"
	ModelTimedOut          Key = "model_timed_out"
)

func runSentences() map[Key]sentence {
	return map[Key]sentence{
		ConditionFalse:  {"its condition is false", "它的条件不成立"},
		ReadsSkipped:    {"it reads {1}, which was skipped", "它用到的 {1} 已被跳过"},
		ReadsFailed:     {"it reads {1}, which failed", "它用到的 {1} 失败了"},
		UndoAlreadyMade: {"the step {1} has already made this call", "步骤 {1} 已经做过这次调用"},
		RunUndone:       {"the run was undone", "这次运行已撤销"},
		RunUndoneLater:  {"the run had failed earlier, and has now been undone", "这次运行此前已失败，现已撤销"},
		RunStopped: {
			"the run was stopped; `skillrun runs resume {1}` continues it",
			"这次运行已停止；可用 `skillrun runs resume {1}` 继续",
		},
		RunOverdue: {
			"the run did not finish within {1}; resume it, or allow more time with --timeout or limits.run_timeout",
			"运行未能在 {1} 内完成；可以继续运行，或用 --timeout、limits.run_timeout 放宽时限",
		},
		CallCancelled: {"the call was cancelled", "调用已取消"},
		CallTimedOut: {
			"{1} did not finish within {2}; if it needs longer, raise the card's timeout",
			"{1} 未能在 {2} 内完成；如需更长时间，请调大卡片的 timeout",
		},
		NotReady: {"{1} is not ready: {2}", "{1} 尚未就绪：{2}"},
		BreakerOpen: {
			"{1} has failed {2} times in a row, so its circuit breaker is open; it is tried again within {3}",
			"{1} 已连续失败 {2} 次，触发了熔断；{3} 内会再次尝试",
		},
		Deadlocked: {
			"{1} was not called, since it waited too long for another write that checks the same thing; try again",
			"没有调用 {1}，因为另一个检查同一数据的写操作迟迟没有结束；请重试",
		},
		ServicePaused: {
			"{1} was not called, since its service has asked for a longer pause than this call can wait; try again later",
			"没有调用 {1}，因为其服务要求暂停的时间过长；请稍后再试",
		},
		NotAmongAllowedCallers: {
			"the caller {1} may not use {2}: it is not among the card's allowed_callers",
			"调用方 {1} 无权使用 {2}：它不在卡片的 allowed_callers 中",
		},
		NotAmongSkills: {
			"the caller {1} may not use {2}: it is not among its skills under callers",
			"调用方 {1} 无权使用 {2}：callers 中没有授予它这个技能",
		},
		Denied:           {"{1} denied it; do not try again", "{1} 已拒绝；请勿重试"},
		DeniedBecause:    {"{1} denied it: {2}; do not try again", "{1} 已拒绝，理由是：{2}；请勿重试"},
		APerson:          {"a person", "有人"},
		NobodyApproved:   {"nobody approved it by {1}, so it was not done", "到 {1} 仍无人批准，因此没有执行"},
		NobodyAnswered:   {"nobody answered by {1}, so it was not done", "到 {1} 仍无人答复，因此没有执行"},
		NoEventCame:      {"no event {1} had come by {2}", "到 {2} 仍未收到事件 {1}"},
		WriteWentThrough: {"the write itself succeeded", "写入本身已经成功"},
		UndoBeganBecause: {"the undo began because {1}", "开始撤销的原因是 {1}"},
		UndoReverses:     {"`skillrun runs undo {1}` reverses the writes that have an undo", "可用 `skillrun runs undo {1}` 撤销可撤销的写入"},
		WritesStillStand: {"these writes have not been undone: {1}", "以下写入仍然有效：{1}"},
		WritesUndone:     {"these writes were undone: {1}", "以下写入已撤销：{1}"},
		WritesHaveNoUndo: {"these writes have no undo, so they remain: {1}", "以下写入没有撤销操作，仍然有效：{1}"},
		NotUndone:        {"a write could not be undone: {1}", "有一项写入无法撤销：{1}"},
		WritesReversedByStep: {
			"the run's own steps had already reversed these writes, so nothing was sent to undo them: {1}",
			"以下写入此前已由运行自身的步骤撤销，因此没有再发送撤销请求：{1}",
		},
		CardFault: {
			"the card {1} could not calculate its request or its result",
			"卡片 {1} 无法算出它的请求或结果",
		},
		FailedInside:     {"a step inside {1} failed ({2})", "{1} 内部的一个步骤失败了（{2}）"},
		AfterAWrite:      {"{1}; a write had already been made, or may have been", "{1}，此前已经或可能已经有写入"},
		AfterUndo:        {"{1}; the writes that it had made were undone", "{1}，此前的写入均已撤销"},
		AfterPartialUndo: {"{1}; some of the writes that it had made were undone, but not all", "{1}，此前的写入只撤销了一部分"},
		AskOperatorWhy: {
			"whoever runs the server can see why with `skillrun runs show {1}`",
			"服务器管理员可用 `skillrun runs show {1}` 查看原因",
		},
		NothingFound:    {"something that this request refers to could not be found", "没有找到这个请求提到的内容"},
		DetailsRefused:  {"the details of this request were not accepted", "这个请求中的信息未被接受"},
		NotPossible:     {"this is not possible in this case", "这种情况下无法办理"},
		NotAvailableNow: {"this service is not available at the moment", "这项服务暂时不可用"},
		NotKnownIfDone:  {"it is not known whether this was done", "无法确定是否已经办理"},
		OurFault:        {"this could not be completed because of a problem on our side", "由于我们这边的问题，未能完成"},
		TurnStopped:     {"the turn was stopped", "本轮对话已停止"},
		ModelTimedOut: {
			"the model did not answer in time; send the message again",
			"模型没有及时回答；请重新发送消息",
		},
	}
}
