package engine

import (
	"context"
	"strconv"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// keyStatus says how far a call has got with its once_per key.
type keyStatus uint8

const (
	keyNotReached keyStatus = iota
	// keyWanted is that of a call that has passed its checks, and has not ended.
	keyWanted
	// keySettled is that of a call that has ended, or whose key a preview cannot know.
	keySettled
)

func hasOncePer(callee *dag.Skill) bool { return callee.OncePer != nil }

// workOutKey evaluates the call's once_per key, if its card has one.
func (s *state) workOutKey() error {
	once := s.node.Skill().OncePer
	if once == nil {
		return nil
	}
	key, err := once.Key.Text(cardEnv{s})
	if err == nil {
		s.onceMessage = s.refusalMessage(once.Message)
		s.enterContest(key)
	}
	return err
}

// refusalMessage evaluates a guard's message. It returns "" if there is none or it cannot be evaluated, so that a fault in the
// wording neither stops a write nor lets one through.
func (s *state) refusalMessage(message *skill.Template) string {
	if message == nil || s.node.InPreview() && s.cardOutlook().certaintyOf(message).level == unknown {
		return ""
	}
	text, err := message.Text(cardEnv{s})
	if err != nil {
		return ""
	}
	return text
}

// claimKeys takes the once_per keys of the write, and of each skill that it is part of. It is called without the run's lock.
func (t *task) claimKeys() error {
	r := t.run
	for _, n := range coveredBy(t.node, hasOncePer) {
		r.mu.Lock()
		s := r.state(n)
		key := s.onceKey
		r.mu.Unlock()
		if err := s.claim(key); err != nil {
			return err
		}
	}
	return nil
}

// coveredBy returns the calls whose once_per or quota covers a write. Neither covers its card's dependencies or its undo.
func coveredBy(n *dag.Node, hasGuard func(*dag.Skill) bool) []*dag.Node {
	var calls []*dag.Node
	for role := dag.Top; n != nil && role != dag.Undo; n, role = n.Parent(), n.Frame.Role {
		if callee := n.Skill(); callee != nil && hasGuard(callee) && role != dag.Dependencies {
			calls = append(calls, n)
		}
	}
	return calls
}

func (s *state) claim(key string) error {
	r, callee := s.run, s.node.Skill()
	if r.Store == nil {
		return skill.Errorf(skill.Forbidden, "%s has once_per, but %v", callee.ID, errNoJournal)
	}
	holder, err := r.Store.Claim(r.handlersContext, s.scoped(key), s.claimant(), callee.OncePer.Within)
	if err != nil {
		return err
	}
	if holder != "" {
		return s.errKeyTaken(r.handlersContext, key, holder)
	}
	s.noteKeyHeld()
	return nil
}

// errKeyTaken reads the journal, so only a test's run calls it under the run's lock.
func (s *state) errKeyTaken(ctx context.Context, key, holder string) *skill.Error {
	why := wording.New(wording.CalledBefore)
	// The earlier run may be another caller's, which only the owner may know of.
	if run, _, _ := strings.Cut(holder, " "); s.run.Caller.Name == skill.Local {
		why = wording.New(wording.CalledInRun, run)
	}
	scoped := s.scoped(key)
	advice := s.adviceOnRefusal(ctx, scoped.By, scoped.Skill, func(history string) bool {
		there, _ := s.run.Store.Holder(ctx, store.OnceKey{Environment: scoped.Environment, Skill: history, Key: key}, "")
		return there == holder
	})
	s.run.historyAdvice.add(advice)
	refusal := s.errRefused(skill.OncePerReason, s.onceMessage, s.onlyOnce(key, why))
	return s.noteDifference(refusal, holder, s.run.inputOfHolder(ctx, holder))
}

func (s *state) onlyOnce(key string, why *wording.Text) *wording.Text {
	return wording.New(wording.OnlyOnce, s.node.Skill().ID, strconv.Quote(key), why)
}

func (s *state) scoped(key string) store.OnceKey {
	r, card := s.run, s.node.Skill().Card
	return store.OnceKey{Environment: r.environment, Skill: card.OncePer.History, Key: key, By: writerOf(card, skill.OncePerReason, r.today)}
}

func (s *state) claimant() string { return s.run.id + " " + s.node.RealPath() }

// releaseKey frees the once_per key of a call that ended having written nothing, if the run is still this process's.
func (s *state) releaseKey() {
	r := s.run
	if s.node.Skill().OncePer == nil || s.node.Worked() || s.node.InPreview() || r.log == nil {
		return
	}
	key, claimant := s.scoped(s.onceKey), s.claimant()
	r.storeLater(func() {
		if r.log.Flush(r.handlersContext) == nil {
			// If this fails the key stays taken, which errs on the safe side.
			_ = r.Store.Release(r.handlersContext, key, claimant)
		}
	})
}
