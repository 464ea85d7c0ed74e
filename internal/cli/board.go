package cli

import (
	"cmp"
	"container/list"
	"fmt"
	"slices"
	"strings"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/screen"
	"skillrun/internal/core/dag"
)

// maxRows bounds the steps that are on the screen at once.
const maxRows = 12

// maxColumn is the widest that the column of paths is padded to.
const maxColumn = 32

// stepBoard keeps the few steps that are worth showing, and counts the rest. Noting a step takes constant time.
type stepBoard struct {
	// open holds a *row for each step that has not ended, oldest first.
	open list.List
	byID map[string]*list.Element
	// failed holds the first steps that failed, and recent the last that ended otherwise.
	failed, recent []*row
	counts         map[dag.Status]int
	total          int
}

type row struct {
	skill.StepResult
	order int
	since time.Time
}

func (b *stepBoard) note(step skill.StepResult) {
	if b.byID == nil {
		b.byID, b.counts = map[string]*list.Element{}, map[dag.Status]int{}
	}
	var r *row
	if place := b.byID[step.ID]; place != nil {
		r = b.open.Remove(place).(*row)
		b.counts[dag.Status(r.Status)]--
		delete(b.byID, step.ID)
	} else {
		b.total++
		r = &row{order: b.total}
	}
	if r.Status != step.Status {
		r.since = time.Now()
	}
	r.StepResult = step
	status := dag.Status(step.Status)
	b.counts[status]++
	switch {
	case !status.Ended():
		b.byID[step.ID] = b.open.PushBack(r)
	case status == dag.Failed && len(b.failed) < maxRows/3:
		b.failed = append(b.failed, r)
	default:
		b.recent = append(b.recent[max(len(b.recent)-maxRows+1, 0):], r)
	}
}

// lines draws at most so many steps, in the order in which they began, and a summary if there are more.
func (b *stepBoard) lines(most int, spinner screen.Span) (lines []screen.Line) {
	rows := slices.Clone(b.failed)
	for place := b.open.Front(); place != nil && len(rows) < most; place = place.Next() {
		rows = append(rows, place.Value.(*row))
	}
	rows = rows[:min(len(rows), most)]
	rows = append(rows, b.recent[max(len(b.recent)-(most-len(rows)), 0):]...)
	slices.SortFunc(rows, func(a, b *row) int { return cmp.Compare(a.order, b.order) })
	column := 0
	for _, r := range rows {
		column = min(max(column, len(r.ID)), maxColumn)
	}
	for _, r := range rows {
		lines = append(lines, r.line(column, spinner))
	}
	if b.total > len(rows) {
		var parts []string
		for _, status := range []dag.Status{dag.Succeeded, dag.Running, dag.Waiting, dag.Failed, dag.Skipped, dag.Cancelled, dag.Pending} {
			if n := b.counts[status]; n > 0 {
				parts = append(parts, fmt.Sprint(n, " ", status))
			}
		}
		lines = append(lines, screen.Join(screen.Faint.Of(counted(b.total, "step")+": "+strings.Join(parts, ", "))))
	}
	return lines
}

func (r *row) line(column int, spinner screen.Span) screen.Line {
	status, took := dag.Status(r.Status), ms(r.DurationMS)
	mark := statusMark(status)
	if status == dag.Running {
		mark, took = spinner, time.Since(r.since)
	}
	line := screen.Join(mark, " ", fmt.Sprintf("%-*s", column, r.ID))
	add := func(when bool, style screen.Style, text string) {
		if when {
			line = append(line, style.Of("  "+text))
		}
	}
	timed := status == dag.Running || status == dag.Succeeded || status == dag.Failed
	add(r.Skill != "" && r.Skill != r.ID, screen.Faint, r.Skill)
	add(r.Effect == skill.Write, screen.Caution, "[write]")
	add(timed, screen.Faint, roughly(took))
	add(!timed, screen.Faint, strings.TrimSuffix(r.Status+": "+r.Reason, ": "))
	add(r.Attempts > 1, screen.Faint, counted(r.Attempts, "attempt"))
	add(r.Cached, screen.Faint, "cached")
	add(r.Degraded, screen.Caution, "degraded")
	add(r.Undone, screen.Caution, "undone")
	if r.Error != nil {
		add(true, screen.Bad, string(r.Error.Code))
		add(r.Row != "", screen.Faint, r.Row)
	}
	return line
}

// statusMark is one character for how a step or a run stands.
func statusMark(status dag.Status) screen.Span {
	switch status {
	case dag.Succeeded:
		return screen.Good.Of("✓")
	case dag.Failed:
		return screen.Bad.Of("✗")
	case dag.Waiting:
		return screen.Caution.Of("?")
	}
	return screen.Faint.Of("-")
}

// roughly writes a length of time to two or three digits.
func roughly(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1ms"
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	const day = 24 * time.Hour
	if d >= 2*day {
		return fmt.Sprintf("%.1fd", float64(d)/float64(day))
	}
	return d.Round(time.Second).String()
}
