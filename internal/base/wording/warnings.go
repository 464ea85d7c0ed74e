package wording

// These are the common warnings of a run.
const (
	WentOnWithout           Key = "went_on_without"
	WouldGoOnWithout        Key = "would_go_on_without"
	RefusedAsDuplicate      Key = "refused_as_duplicate"
	SkippedBecause          Key = "skipped_because"
	PartUnmet               Key = "part_unmet"
	MoreDuplicates          Key = "more_duplicates"
	MoreDuplicatesInPreview Key = "more_duplicates_in_preview"
	MoreAlike               Key = "more_alike"
	MoreFailedAlike         Key = "more_failed_alike"
	AlsoAt                  Key = "also_at"
	CancelAwaitsDoubt       Key = "cancel_awaits_doubt"
	UndoAwaitsDoubt         Key = "undo_awaits_doubt"
	MoreWarnings            Key = "more_warnings"
	NotRepeatedOnResume     Key = "not_repeated_on_resume"
	KeepsOldVars            Key = "keeps_old_vars"
	KeepsOldCards           Key = "keeps_old_cards"
	RunAbandoned            Key = "run_abandoned"
	EventCameTooLate        Key = "event_came_too_late"
	EventWasTooEarly        Key = "event_was_too_early"
	EventCameTooEarly       Key = "event_came_too_early"
	FewFieldsFilled         Key = "few_fields_filled"
	HappenedWithoutOutput   Key = "happened_without_output"
	PutOff                  Key = "put_off"
	UndeliveredResult       Key = "undelivered_result"
	NotificationFailed      Key = "notification_failed"
	OnlyFirstPages          Key = "only_first_pages"
	StandsIn                Key = "stands_in"
	StandInValue            Key = "stand_in_value"
	StaleResult             Key = "stale_result"
	ResultOf                Key = "result_of"
	BetterSkillNotReady     Key = "better_skill_not_ready"
	ChosenByKeywords        Key = "chosen_by_keywords"
	PlannedAgain            Key = "planned_again"
)

func warningSentences() map[Key]sentence {
	return map[Key]sentence{
		WentOnWithout:      {"failed, and the run went on without it: {1}", "失败了，运行已略过它继续：{1}"},
		WouldGoOnWithout:   {"would fail, and the run would go on without it: {1}", "将会失败，运行会略过它继续：{1}"},
		RefusedAsDuplicate: {"refused by once_per: {1}", "被 once_per 拒绝：{1}"},
		SkippedBecause:     {"skipped, because {1}", "已跳过，因为{1}"},
		PartUnmet:          {"no skill can do this part of the request: {1}", "没有技能能完成请求的这一部分：{1}"},
		MoreDuplicates: {
			"once_per refused {1} more of its items, which `skillrun runs show {2} --failed --full` lists",
			"once_per 还拒绝了另外 {1} 项；可用 `skillrun runs show {2} --failed --full` 查看",
		},
		MoreDuplicatesInPreview: {
			"once_per would refuse {1} more of its items, which `skillrun runs show {2} --failed --full` lists",
			"once_per 还会拒绝另外 {1} 项；可用 `skillrun runs show {2} --failed --full` 查看",
		},
		MoreAlike: {
			"{1} of its items have that same warning, and `skillrun runs show {2}` lists them",
			"共有 {1} 项出现同样的警告；可用 `skillrun runs show {2}` 查看",
		},
		MoreFailedAlike: {
			"{1} of its items have that same warning, and `skillrun runs show {2} --failed` lists them",
			"共有 {1} 项出现同样的警告；可用 `skillrun runs show {2} --failed` 查看",
		},
		AlsoAt: {"the same goes for {1}", "{1} 也是如此"},
		CancelAwaitsDoubt: {
			"a cancellation is recorded: once the write in doubt is resolved, the run ends and sends nothing more",
			"已记录取消：确认那项写入是否生效之后，运行就会结束，不再发送任何内容",
		},
		UndoAwaitsDoubt: {
			"an undo is recorded: once the write in doubt is resolved, the run's writes are undone",
			"已记录撤销：确认那项写入是否生效之后，这次运行的写入就会被撤销",
		},
		MoreWarnings: {"and {1} more warnings, which are shown with their steps", "另有 {1} 条警告，见各自的步骤"},
		NotRepeatedOnResume: {
			"a resume does not repeat {1}, which may have done its work; " +
				"if it did not, `skillrun runs resolve {2} --not-happened --digest {3}` tries it again",
			"{1} 可能已经生效，继续运行时不会重做；如果并未生效，可用 `skillrun runs resolve {2} --not-happened --digest {3}` 重试",
		},
		KeepsOldVars: {
			"{1} changed after this run started, and the run keeps what it started with, even in a retry; " +
				"a new run would use the change, and would repeat any write that has no once_per",
			"{1} 在这次运行开始后有改动，而这次运行即使重试也沿用开始时的值；新的运行会采用改动，但会重复没有 once_per 的写入",
		},
		KeepsOldCards: {
			"{1} changed after this run started, and the run keeps its old cards, even in a retry; " +
				"a new run would use the change, and would repeat any write that has no once_per",
			"{1} 在这次运行开始后有改动，而这次运行即使重试也沿用原来的卡片；新的运行会采用改动，但会重复没有 once_per 的写入",
		},
		RunAbandoned: {
			"no process is working on this run; `skillrun runs resume {1}` continues it",
			"没有进程在处理这次运行；可用 `skillrun runs resume {1}` 继续",
		},
		EventCameTooEarly: {
			"an event with this key came at {1}, before the run started, so the run does not get it; `{2}` sends it again",
			"带有这个键的事件在 {1} 到达，早于运行开始，因此这次运行收不到它；可用 `{2}` 重新发送",
		},
		EventWasTooEarly: {
			"an event with this key came at {1}, before the run started, so the run did not get it; its data is {2}",
			"带有这个键的事件在 {1} 到达，早于运行开始，因此这次运行没有收到它；其数据为 {2}",
		},
		EventCameTooLate: {
			"an event with this key came at {1}, too late for this wait, and no run has taken it; its data is {2}",
			"带有这个键的事件在 {1} 到达，没有赶上这次等待，也没有任何运行接收它；其数据为 {2}",
		},
		FewFieldsFilled: {"only {1} of the result's fields are filled", "结果中只有 {1} 的字段有值"},
		HappenedWithoutOutput: {
			"a person confirmed that this happened, but gave no output, so its result is null",
			"有人确认它已执行，但没有提供输出，因此结果为 null",
		},
		PutOff: {"put off until the writes before it have been made: {1}", "推迟到它之前的写入完成之后：{1}"},
		UndeliveredResult: {
			"this is the result of the same call made at {1}, which had not been delivered, so it was not made twice",
			"这是 {1} 那次相同调用的结果；当时未能送达，因此没有重复调用",
		},
		NotificationFailed: {"the {1} notification failed: {2}", "{1} 通知发送失败：{2}"},
		OnlyFirstPages: {
			"only the first {1} pages were read; ask for less, or raise the card's pages.max",
			"只读取了前 {1} 页；请缩小范围，或调大卡片的 pages.max",
		},
		StandsIn:     {"this is {1}, because {2} failed: {3}", "这是{1}，因为 {2} 失败了：{3}"},
		StandInValue: {"a stand-in value", "备用值"},
		StaleResult:  {"a stale result from {1} ago", " {1} 之前的旧结果"},
		ResultOf:     {"the result of {1}", " {1} 的结果"},
		BetterSkillNotReady: {
			"{1} may fit the request better, but is not ready to run: {2}",
			"{1} 可能更适合这个请求，但尚未就绪：{2}",
		},
		ChosenByKeywords: {"skills were chosen by keywords only, not by meaning: {1}", "只按关键词而未按语义挑选技能：{1}"},
		PlannedAgain:     {"round {1} failed, and was planned again: {2}", "第 {1} 轮失败了，已重新规划：{2}"},
	}
}
