package lint

func quotaPerClock(s *subject) {
	if s.Quota == nil {
		return
	}
	for _, ref := range s.Quota.Per.Refs() {
		if (ref.Root == "run" || ref.Root == "call") && (ref.Name() == "today" || ref.Name() == "now") {
			s.warnf(ref.Pos, "%s.%s does not move on in a retry, so a write can count towards the total of an earlier day", ref.Root, ref.Name()).
				Hint = `take it out of "per", and write within: calendar_day, calendar_week or calendar_month`
			return
		}
	}
}
