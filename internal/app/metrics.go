package app

import (
	"context"
	"net/http"

	"skillrun/engine"
	"skillrun/internal/app/telemetry"
	"skillrun/internal/base/diag"
)

// measure turns metrics on. It must be called before the App is opened.
func (s *Service) measure() {
	metrics := telemetry.NewMetrics()
	s.app.telemetry.Metrics, s.app.options.Meter = metrics, metrics.CountTokens
	metrics.Gauge("runs_under_way", "Runs and plans that this server is working on.", func() int {
		s.load.mu.Lock()
		defer s.load.mu.Unlock()
		return s.load.total
	})
	metrics.Gauge("catalog_errors", "Errors in the catalog as it is on disk, which are broken or held back.", func() (count int) {
		for _, found := range s.app.system.OnDisk().Findings() {
			if found.Severity == diag.Error {
				count++
			}
		}
		return count
	})
	metrics.Gauge("events_unclaimed", "Stored events that no run has taken.", func() int {
		// A journal that cannot be read shows in /readyz.
		count, _ := s.app.system.Engine.Store.CountUnclaimed(context.Background(), s.snapshot().Config.Environment)
		return count
	})
	metrics.Gauge("versions_rolled_back", "Highest versions that are rolled back.", func() (count int) {
		// A journal that cannot be read shows in /readyz.
		switches, _ := s.app.system.Engine.Switches(context.Background())
		for _, current := range s.snapshot().Current() {
			if len(switches) > 0 && switches[engine.RolloutSwitch(current.Card)] == engine.RolledBack {
				count++
			}
		}
		return count
	})
}

// Metrics serves the process's metrics to Prometheus. The Service must be Shared.
func (s *Service) Metrics() http.Handler { return s.app.telemetry.Metrics }
