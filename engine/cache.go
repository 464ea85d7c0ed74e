package engine

import (
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/table"
)

// cachedResult is a read's result in the cache.
type cachedResult struct {
	Output   any             `json:"output"`
	Response *skill.Response `json:"response,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
	// InnerWarnings are those of Warnings that tell of the steps inside the card.
	InnerWarnings []string `json:"inner_warnings,omitempty"`
	// Columns are the orders of the fields in Output.
	Columns table.Orders `json:"columns,omitempty"`
	// Hidden are the x-sensitive values in the output, which may have come from the card's steps.
	Hidden []string      `json:"hidden,omitempty"`
	Age    time.Duration `json:"age,omitempty"`
	// Altered is how far masking had changed the output.
	Altered alteration `json:"altered,omitempty"`
}

// keyCache works out the cache key, from the caller, the cards and all that they read.
func (s *state) keyCache() {
	r, callee := s.run, s.node.Skill()
	if s.cacheKey != "" || r.Store == nil {
		return
	}
	parts := []any{r.Caller, callee.Digest(), callee.UsableArguments(s.input), r.settings.Location.String()}
	if r.environment != "" {
		parts = append(parts, r.environment)
	}
	for i := 0; s.node.Deps != nil && i < len(s.node.Deps.Nodes); i++ {
		parts = append(parts, r.visible(&s.node.Deps.Nodes[i]))
	}
	for _, used := range callee.Closure() {
		if used.UsesCalendars() {
			parts = append(parts, r.settings.Calendars)
		}
		if connection := r.config.Connections[used.Binding.Connection]; connection != nil {
			parts = append(parts, connection.Digest)
		}
		if used.Binding.Model != "" {
			model, _ := r.config.Model(used.Binding.Model)
			parts = append(parts, model.Use, model.BaseURL)
		}
		for _, ref := range callee.KeyedReads(used) {
			v, _ := r.global(ref.Root, ref.Name())
			if ref.Root == "secrets" {
				v, _ = r.config.Secret(ref.Name())
			}
			parts = append(parts, v)
		}
	}
	s.cacheKey = value.Digest(parts...)
}

// recall looks in the cache, without the run's lock. A cache that cannot be read is a miss.
func (t *task) recall() {
	r := t.run
	if r.Store == nil || t.checkPermit() != nil || !t.stale && t.checkSwitches() != nil {
		return
	}
	data, age, found, err := r.Store.CacheGet(r.handlersContext, t.recallKey, t.maxAge)
	if kept := new(cachedResult); found && err == nil && value.DecodeInto(data, kept) == nil {
		t.kept, kept.Age = kept, age
	}
}

// recalled makes a kept result the call's own, unless there is none or the card's checks now refuse it.
func (s *state) recalled(kept *cachedResult) dag.Event {
	miss := dag.Event{Node: s.node, Verdict: dag.False}
	if kept == nil {
		return miss
	}
	s.run.hideTexts(kept.Hidden)
	last, warnings := s.last, s.warnings
	var again dag.Event
	var err error
	if fallback, _ := s.node.StandIn(); fallback != nil {
		s.last = nil
		err = s.shape(kept.Output, nil)
		if err == nil {
			s.degrade(wording.New(wording.StaleResult, kept.Age.Round(time.Second)))
		}
	} else if kept.Response != nil {
		s.last = &attempt{Response: kept.Response}
		err = s.finishCall(&again)
	} else {
		err, s.warnings = s.shape(kept.Output, nil), kept.Warnings
		s.innerWarnings = kept.InnerWarnings
	}
	if err != nil || again.Verdict != dag.Done {
		s.last, s.warnings = last, warnings
		return miss
	}
	s.cached, s.orders.outputSource = true, kept.Columns
	s.adoptAltered(kept.Altered)
	return dag.Event{Node: s.node}
}

// keepResult stores a read's own, whole result, if the card has a use for it later.
func (s *state) keepResult() {
	r, callee := s.run, s.node.Skill()
	keep := callee.StaleAge()
	if keep == 0 || r.Store == nil || r.Trial != nil || s.cached || s.degraded || s.node.Same != nil {
		return
	}
	s.keyCache()
	kept := cachedResult{Output: s.output, Columns: s.callOrders(), Altered: s.alteration()}
	if s.last != nil {
		kept.Response = s.last.Response
	} else {
		_, kept.Warnings = r.stepsUnder(s.node)
		outer := r.outerWarningsUnder(s.node)
		kept.InnerWarnings = slices.DeleteFunc(slices.Clone(kept.Warnings), func(warning string) bool { return slices.Contains(outer, warning) })
	}
	kept.Hidden = hiddenWithin(s.output, r.hidden.masker)
	// A result that holds a secret is not kept, since a masked copy would be another result.
	data := value.JSON(kept)
	if !r.secrets().Finds(data) {
		r.Store.CachePut(s.cacheKey, []byte(data), keep)
	}
}
