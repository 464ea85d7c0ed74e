package wording

// These say why a request was refused.
const (
	NeedsToken          Key = "needs_token"
	UnknownToken        Key = "unknown_token"
	NeedsPower          Key = "needs_power"
	NotForEndUsers      Key = "not_for_end_users"
	OwnDoubt            Key = "own_doubt"
	OwnApproval         Key = "own_approval"
	OnlyApprovers       Key = "only_approvers"
	NoEditing           Key = "no_editing"
	MayNotWrite         Key = "may_not_write"
	NoSuchRun           Key = "no_such_run"
	NoSuchSkill         Key = "no_such_skill"
	ListShowsSkills     Key = "list_shows_skills"
	NoSuchConversation  Key = "no_such_conversation"
	OverRate            Key = "over_rate"
	OverConcurrency     Key = "over_concurrency"
	OverShare           Key = "over_share"
	ServerFull          Key = "server_full"
	ShuttingDown        Key = "shutting_down"
	JournalUnusable     Key = "journal_unusable"
	KeyReused           Key = "key_reused"
	RunHeld             Key = "run_held"
	RunChanged          Key = "run_changed"
	NotWaiting          Key = "not_waiting"
	AnswerTooLate       Key = "answer_too_late"
	NoSuchQuestion      Key = "no_such_question"
	QuestionChanged     Key = "question_changed"
	QuestionGone        Key = "question_gone"
	SeveralWaiting      Key = "several_waiting"
	SeveralLoops        Key = "several_loops"
	NeedsOutput         Key = "needs_output"
	CancelledMayResume  Key = "cancelled_may_resume"
	OnlyOnce            Key = "only_once"
	CalledBefore        Key = "called_before"
	CalledInRun         Key = "called_in_run"
	ComesFirst          Key = "comes_first"
	InputDiffers        Key = "input_differs"
	InputDiffersIn      Key = "input_differs_in"
	ASensitiveField     Key = "a_sensitive_field"
	NothingToUndo       Key = "nothing_to_undo"
	NothingReversible   Key = "nothing_reversible"
	FileExists          Key = "file_exists"
	FileGone            Key = "file_gone"
	FileChanged         Key = "file_changed"
	SkillExists         Key = "skill_exists"
	PlaceTaken          Key = "place_taken"
	SkillChanged        Key = "skill_changed"
	RolloutChanged      Key = "rollout_changed"
	ConversationWentOn  Key = "conversation_went_on"
	BadSkillID          Key = "bad_skill_id"
	ConversationChanged Key = "conversation_changed"
	NoPhraseMatches     Key = "no_phrase_matches"
	NearestSkills       Key = "nearest_skills"
	SayPhrase           Key = "say_phrase"
	PhrasesNotTried     Key = "phrases_not_tried"
	NoModel             Key = "no_model"
	BudgetSpent         Key = "budget_spent"
	TheCaller           Key = "the_caller"
	ThisUser            Key = "this_user"
)

func refusalSentences() map[Key]sentence {
	return map[Key]sentence{
		NeedsToken: {
			"this needs a token; send it as Authorization: Bearer TOKEN",
			"需要令牌；请以 Authorization: Bearer TOKEN 发送",
		},
		UnknownToken: {
			"the token is not valid here; send a caller's token as Authorization: Bearer TOKEN",
			"令牌无效；请以 Authorization: Bearer TOKEN 发送调用方的令牌",
		},
		NeedsPower: {
			"the caller {1} may not do this: add {2} to its `can` list in {3}",
			"调用方 {1} 无权这样做：需要在 {3} 中为它的 can 加上 {2}",
		},
		NotForEndUsers: {
			"this needs the permission {1}, which a caller does not have while it acts for an end user",
			"这需要 can: {1} 权限，而调用方代表最终用户时没有该权限",
		},
		OwnDoubt: {
			"a caller cannot decide whether its own write happened; ask an admin, or another caller who can approve",
			"调用方不能认定自己写入的结果；需要管理员或其他有审批权限的调用方",
		},
		OwnApproval: {
			"a caller cannot answer an approval in its own run; ask the owner, or another caller who can approve",
			"调用方不能审批自己的运行；需要所有者或其他有审批权限的调用方",
		},
		OnlyApprovers: {"only {1} may answer this approval", "只有 {1} 可以处理这项审批"},
		NoEditing: {
			"this server does not change cards; start it with `skillrun serve --edit`",
			"这个服务器不允许修改卡片；请用 `skillrun serve --edit` 启动",
		},
		MayNotWrite: {
			"the caller {1} may not write {2}: it is not among its skills in {3}",
			"调用方 {1} 无权修改 {2}：{3} 中没有授予它这个技能",
		},
		NoSuchRun: {
			"there is no such run; give the whole id of one of your runs",
			"没有这次运行；请给出你自己某次运行的完整 ID",
		},
		NoSuchSkill:     {"there is no skill {1}", "没有技能 {1}"},
		ListShowsSkills: {"`skillrun list` shows the skills", "可用 `skillrun list` 查看所有技能"},
		NoSuchConversation: {
			"there is no such conversation; give the session of one of your own",
			"没有这段对话；请给出你自己某段对话的 session",
		},
		OverRate: {
			"the caller {1} is over its rate_limit of {2} in {3}; try again in {4}s",
			"调用方 {1} 超出了每 {3} {2} 次的 rate_limit；请 {4} 秒后再试",
		},
		OverConcurrency: {
			"the caller {1} has {2} runs in progress, which is its concurrency limit; try again when one has ended",
			"调用方 {1} 已有 {2} 个运行在进行，达到了并发上限；请等其中一个结束后再试",
		},
		OverShare: {
			"the caller {1} has {2} runs in progress, which is as much of --max-runs as one caller may use; " +
				"try again when one has ended, or give it a concurrency under callers",
			"调用方 {1} 已有 {2} 个运行在进行，用完了它在 --max-runs 中的份额；请等其中一个结束后再试，或在 callers 中为它设置 concurrency",
		},
		ServerFull: {
			"the server has {1} runs in progress, which is the limit set by --max-runs; try again shortly",
			"服务器已有 {1} 个运行在进行，达到了 --max-runs；请稍后再试",
		},
		ShuttingDown: {"the server is shutting down; try again shortly", "服务器正在关闭；请稍后再试"},
		JournalUnusable: {
			"the server's journal cannot be used now; its log says why",
			"服务器的运行记录暂时不可用；原因见服务器日志",
		},
		KeyReused: {
			"this idempotency key was already used with another input; use a new key for a new request",
			"这个幂等键已用于另一份输入；新的请求请用新的键",
		},
		RunHeld: {
			"another process is working on this run; wait for it to finish, or stop it",
			"有进程正在执行这次运行；请等它结束，或先停止它",
		},
		RunChanged: {
			"the run has changed since it was shown, so nothing was done; look at it again",
			"这次运行在显示之后已有变化，因此没有执行任何操作；请重新查看",
		},
		NotWaiting:     {"the run is not waiting for anyone", "这次运行没有在等待任何人"},
		AnswerTooLate:  {"the question expired at {1}, so it is too late to answer", "这个问题已在 {1} 过期，无法再答复"},
		NoSuchQuestion: {"no question is waiting for that answer", "没有问题在等待这个答复"},
		QuestionChanged: {
			"that question has already been answered or has changed; read the current question",
			"这个问题已被答复或已有变化；请查看现在的问题",
		},
		QuestionGone: {
			"that question is not waiting: it has been answered or withdrawn; read the current question",
			"这个问题已被答复或撤回；请查看现在的问题",
		},
		SeveralWaiting: {
			"{1} calls are waiting; name one with --step PATH",
			"有 {1} 个调用在等待；请用 --step PATH 指明一个",
		},
		SeveralLoops: {
			"--all covers one for_each, and several steps are waiting; name one with --step PATH",
			"--all 只适用于一个 for_each，而现在有多个步骤在等待；请用 --step PATH 指明一个",
		},
		OnlyOnce:        {"{1} may be called only once for {2}, and {3}", "{1} 对 {2} 只能调用一次，而{3}"},
		CalledBefore:    {"it already was; do not try again", "此前已经调用过；请勿重试"},
		CalledInRun:     {"it already was, in run {1}; do not try again", "运行 {1} 已经调用过；请勿重试"},
		ComesFirst:      {"{1} comes first", " {1} 排在前面"},
		InputDiffers:    {"{1} (this call's input differs from the earlier call's)", "{1}（本次调用的输入与先前那次不同）"},
		InputDiffersIn:  {"{1} (this call's input differs from the earlier call's in {2})", "{1}（本次调用的输入与先前那次不同：{2}）"},
		ASensitiveField: {"a sensitive field", "敏感字段"},
		CancelledMayResume: {
			"{1}. The run is cancelled, but it would read that output if it were resumed",
			"{1}。这次运行已取消，但若再继续，就会用到这个结果",
		},
		NeedsOutput: {
			"{1} reads the result of {2}, so say what the service returned: give the answer an output, as with --output {3}",
			"{1} 要用到 {2} 的结果，请填写服务返回的内容（命令行中为 --output {3}）",
		},
		NothingToUndo: {"the run has made no write, so there is nothing to undo", "这次运行没有写入，无需撤销"},
		NothingReversible: {
			"none of this run's remaining writes has an `undo` in its card, so nothing can be reversed",
			"这次运行中仍然有效的写入都没有 `undo`，无法撤销",
		},
		FileExists: {"{1} is there already, so nothing was saved", "{1} 已存在，因此没有保存"},
		FileGone: {
			"{1} has been moved or deleted since it was opened, so nothing was saved",
			"{1} 在打开后已被移动或删除，因此没有保存",
		},
		FileChanged: {
			"{1} has changed since it was opened, so nothing was saved",
			"{1} 在打开后已被修改，因此没有保存",
		},
		SkillExists: {"{1} exists already, in {2}; choose another name", "{1} 已存在于 {2}；请换一个名称"},
		PlaceTaken:  {"{1} exists already; choose another name", "{1} 已存在；请换一个名称"},
		SkillChanged: {
			"{1} or a skill that it uses has changed since it was shown, so this request started nothing; look at it again",
			"{1} 或它用到的技能在显示之后已有变化，因此这次请求没有启动运行；请重新查看",
		},
		RolloutChanged: {
			"the rollout of {1} has changed since it was shown, so nothing was done; look at it again",
			"{1} 的发布状态在显示之后已有变化，因此没有执行任何操作；请重新查看",
		},
		ConversationWentOn: {
			"the conversation has changed since it was listed, so it was not deleted; look at it again",
			"这段对话在列出之后已有变化，因此没有删除；请重新查看",
		},
		BadSkillID: {
			"{1} cannot be a skill's id; " +
				"write DOMAIN.NAME or NAME, each an English letter and then letters, digits, _ or -, as in weather.get_forecast",
			"{1} 不能用作技能 ID；请写成“领域.名称”或“名称”，各以英文字母开头，后接字母、数字、_ 或 -，例如 weather.get_forecast",
		},
		ConversationChanged: {
			"the conversation has changed since that reply; read it again, and then send the message",
			"这段对话在那条回复之后已有变化；请重新查看后再发送",
		},
		NoPhraseMatches: {
			"the request matches no skill's phrase, so a model is needed to plan it",
			"这个请求不符合任何技能的固定说法，需要模型来规划",
		},
		NearestSkills: {"The nearest skills:", "最接近的技能："},
		SayPhrase:     {"    say: {1}", "    可以说：{1}"},
		PhrasesNotTried: {
			"The phrases of cards with errors, such as {1}, were not tried; `skillrun lint` shows what to fix.",
			"{1} 等有错误的卡片，其固定说法没有参与匹配；可用 `skillrun lint` 查看问题。",
		},
		NoModel: {
			"no model is set up: set SKILLRUN_MODEL=openai/NAME and OPENAI_API_KEY in the environment or .env, or add models.default to {1}",
			"尚未配置模型：请在环境变量或 .env 中设置 SKILLRUN_MODEL=openai/NAME 和 OPENAI_API_KEY，或在 {1} 中加上 models.default",
		},
		BudgetSpent: {
			"{1} has spent the budget of {2} tokens for this {3}; try again from {4}, or have callers.{5}.{6} raised",
			"{1} 已用完本周期（{3}）{2} 个 token 的预算；请在 {4} 之后再试，或请人调高 callers.{5}.{6}",
		},
		TheCaller: {"the caller {1}", "调用方 {1}"},
		ThisUser:  {"this user", "该用户"},
	}
}
