package engine

import (
	"fmt"
	"log/slog"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

// loggedInput is how many characters of a call's input its log line holds.
const loggedInput = 200

// conclude does what follows from a node's end within the run. A replay does this too.
func (s *state) conclude() {
	r, n := s.run, s.node
	s.markStarted()
	s.ended = r.now
	s.hasFailedItself = s.hasFailedItself || n.Cause == n
	s.passOnDegraded()
	if n.Frame.Role == dag.Round {
		s.endRound()
	}
	if callee := n.Skill(); callee != nil {
		s.leaveGate()
		s.leaveContest()
		s.unlock()
		s.clearTimeout()
		if n.Status == dag.Succeeded && s.completeness < lowCompleteness && callee.Output != nil && s.output != nil && n.Same == nil {
			s.warn(wording.Warning(wording.FewFieldsFilled, fmt.Sprintf("%.0f%%", 100*s.completeness)))
		}
	}
}

// report makes a node's end known outside the run: to the cache, the once_per keys, the journal, the log and the watcher.
func (s *state) report() {
	switch {
	case s.node.Skill() == nil || s.foresight != nil && (s.node.Step.Writes || s.foresight.output.level == unknown):
	case s.node.Status == dag.Succeeded:
		s.keepResult()
	default:
		s.releaseKey()
	}
	s.returnQuota()
	s.publish()
}

// passOnDegraded marks a node that was built from a degraded result.
func (s *state) passOnDegraded() {
	for _, frame := range [...]*dag.Frame{s.node.Deps, s.node.Inner} {
		for i := 0; frame != nil && i < len(frame.Nodes) && !s.degraded; i++ {
			s.degraded = s.node.Status == dag.Succeeded && s.run.states[frame.Nodes[i].ID].degraded
		}
	}
}

func (s *state) leaveGate() {
	if s.releaseSlot != nil {
		s.releaseSlot()
		s.releaseSlot = nil
	}
}

func (s *state) publish() {
	r, n := s.run, s.node
	if r.log == nil && r.Watch == nil && r.Logger == nil && r.Observer == nil || r.abandoned {
		return
	}
	if n.Frame.Role == dag.Undo && (n.Status == dag.Succeeded || n.Status == dag.Skipped) {
		n.Parent().Walk(func(write *dag.Node) {
			if write.Worked() && write.Undone() {
				r.state(write).show()
			}
		})
		for above := n.Parent().Parent(); above != nil && above.Status.Ended() && above.WhollyUndone(); above = above.Parent() {
			r.state(above).show()
		}
	}
	s.recordIfSkippedItem()
	step := s.show()
	if !s.isCall() || n.Status == dag.Cancelled && s.attempts == 0 {
		return
	}
	s.countEnd(step)
	if r.Logger != nil && !s.wasRefusedFromAbove() {
		s.logCall(r.hidden.step(*step))
	}
}

// show tells the journal and the watcher how a step stands, and returns it; or nil if it is not shown.
func (s *state) show() *skill.StepResult {
	if !s.isShown() {
		return nil
	}
	step := s.stepResult()
	s.run.record(record{Kind: stepped, Step: &step, Columns: s.shownColumns(&step), Differing: s.differingCall()}, s.node)
	if s.run.Watch != nil {
		s.run.Watch(s.run.hidden.step(step))
	}
	return &step
}

func (r *run) watch(s *state) {
	if s.isShown() {
		r.Watch(r.hidden.step(s.stepResult()))
	}
}

func (s *state) logCall(step skill.StepResult) {
	r, level, code := s.run, slog.LevelInfo, ""
	if step.Error != nil {
		code = string(step.Error.Code)
	}
	if step.Error != nil && !r.wasRefused(s.node) {
		level = slog.LevelWarn
	}
	if !r.Logger.Enabled(r.ctx, level) {
		return
	}
	latency := max(s.ended-s.started-s.waited(s.ended), 0)
	message := "skill_invoke"
	if s.resolved {
		message = "write_resolved"
	}
	r.Logger.LogAttrs(r.handlersContext, level, message,
		slog.String("skill", step.Skill), slog.String("version", step.Version), slog.String("step", step.ID),
		slog.String("caller", r.Caller.Name), slog.String("input", value.Brief(step.Input, loggedInput)),
		slog.Bool("success", s.node.Status == dag.Succeeded), slog.Float64("latency_ms", milliseconds(latency)),
		slog.Bool("cache_hit", step.Cached), slog.String("error_code", code),
		slog.String("run_id", r.id), slog.String("trace_id", r.TraceID))
}

// logDoubt warns that a write waits for a person to say whether it happened. The line holds none of the call's values.
func (s *state) logDoubt() {
	r, callee := s.run, s.node.Skill()
	if r.Logger == nil {
		return
	}
	r.Logger.WarnContext(r.handlersContext, "write_in_doubt",
		"skill", callee.ID, "version", callee.VersionText, "step", s.node.Path(), "caller", r.Caller.Name,
		"error_code", string(skill.OutcomeUnknown), "run_id", r.id, "trace_id", r.TraceID)
}
