package engine

import (
	"cmp"
	"strings"
	"time"

	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// A plan is confirmed before its waits, so the question must say which writes are not made at once.

// delay is how long the waits of a previewed plan hold a step back. The zero value is no delay.
type delay struct {
	length time.Duration
	until  time.Time
	// isOpen says that its end cannot be told yet, as with a wait for an event.
	isOpen bool
}

// longer returns the delay of a step that follows two others.
func (d delay) longer(other delay) delay {
	if other.until.After(d.until) {
		d.until = other.until
	}
	return delay{max(d.length, other.length), d.until, d.isOpen || other.isOpen}
}

// then returns the delay of two waits in a row.
func (d delay) then(next delay) delay {
	both := d.longer(next)
	both.length = min(d.length+next.length, dag.LongestWait)
	return both
}

// noteDelay is the preview of a wait step.
func (s *state) noteDelay(reads certainty) {
	own := delay{isOpen: true}
	if s.node.Step.Wait.Event == nil && reads.level == certain && !s.ahead().conditional && s.workOutWait() == nil {
		own = delay{length: s.terms.length, until: s.terms.until}
	}
	s.ahead().ownDelay = own
	for above := s.node.Parent(); above != nil && above.InPreview(); above = above.Parent() {
		s.run.state(above).ahead().ownDelay.isOpen = true
	}
}

// delayBefore returns the delay of a node that has begun in a preview.
func (s *state) delayBefore() delay {
	n, ahead := s.node, s.ahead()
	if !n.InPreview() || !ahead.changes.waited {
		return delay{}
	}
	if ahead.delay == nil {
		var longest delay
		for earlier := range n.Predecessors {
			before := s.run.state(earlier)
			longest = longest.longer(before.delayBefore().then(before.ahead().ownDelay))
		}
		if parent := n.Parent(); parent != nil {
			longest = longest.longer(s.run.state(parent).delayBefore())
		}
		ahead.delay = &longest
	}
	return *ahead.delay
}

// addTo says after a write's text when the write will be made.
func (d delay) addTo(text string, language wording.Language, zone *time.Location) string {
	switch {
	case d == delay{}:
		return text
	case d.isOpen || d.length > 0 && !d.until.IsZero():
		return wording.New(wording.AfterSomeWait, text).In(language)
	case d.length > 0:
		return wording.New(wording.AfterWaitOf, text, inUnits(d.length, language)).In(language)
	}
	return wording.New(wording.NotBefore, text, d.until.In(zone).Format("2006-01-02 15:04")).In(language)
}

// inUnits writes a length of time as in "2 d 12 h".
func inUnits(length time.Duration, language wording.Language) string {
	var parts []string
	for _, unit := range []struct {
		length time.Duration
		words  wording.Key
	}{{24 * time.Hour, wording.Days}, {time.Hour, wording.Hours}, {time.Minute, wording.Minutes}, {time.Second, wording.Seconds}} {
		if count := int(length / unit.length); count > 0 {
			parts, length = append(parts, wording.New(unit.words, count).In(language)), length%unit.length
		}
	}
	return cmp.Or(strings.Join(parts, " "), length.String())
}
