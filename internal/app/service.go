package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/internal/app/auth"
	"skillrun/internal/author/editor"
	"skillrun/internal/author/lint"
	"skillrun/internal/base/fsx"
	"skillrun/internal/base/parallel"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/store"
)

const (
	defaultMaxRuns = 1000
	// orphanInterval is how often a server looks for the runs that another has left.
	orphanInterval = 10 * time.Second
)

// ServiceOptions says how an App serves. The zero value suits a process with one client.
type ServiceOptions struct {
	// Shared marks its runs for any server to take up if it dies, and has it take up such runs, keep the schedules and keep metrics.
	Shared bool
	// MaxRuns bounds the runs and plans under way at once; the default is 1,000.
	MaxRuns int
	// Edit lets the callers who can edit change the catalog's cards.
	Edit bool
	// Logger is told of reloads, and of the runs that are taken up.
	Logger *slog.Logger
}

// Service is an App that stays open for many callers. It reloads its catalog, and its runs outlive their requests.
type Service struct {
	app     *App
	options ServiceOptions
	tokens  auth.Checker
	load    load
	// These limit the warnings of webhooks' wrong signatures and repeated bodies, by event.
	unverified, repeatedBodies logLimit
	// drafts checks the cards that clients are writing.
	drafts *editor.Workspace

	// ctx is that of every run; stop ends it.
	ctx     context.Context
	stop    context.CancelCauseFunc
	tending sync.WaitGroup
	// dueNow says that an event has just made something due.
	dueNow chan struct{}

	mu      sync.Mutex
	changed chan struct{}
	// linter is that of the cards on disk as they were when it was last needed.
	linter *lint.Linter
	linted *catalog.Snapshot
	// held are the changes that the last reload did not take in.
	held []catalog.Held
}

// Serve opens the App as a Service. It must be the App's first use, and Shutdown must come before Close.
func (a *App) Serve(options ServiceOptions) (*Service, error) {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	s := &Service{app: a, options: options, changed: make(chan struct{}), dueNow: make(chan struct{}, 1)}
	s.load.limit = cmp.Or(options.MaxRuns, defaultMaxRuns)
	a.options.Watch, a.options.OnReload = true, s.reloaded
	if options.Shared {
		s.measure()
	}
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	s.drafts = editor.Over(system, fsx.Absolute(a.options.Dir))
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	for _, broken := range snapshot.Skills() {
		if broken.Broken != "" {
			options.Logger.Warn("skill_broken", "skill", broken.ID, "why", snapshot.Unready(broken))
		}
	}
	s.logCallers(snapshot)
	s.logWebhooks(snapshot.Config)
	s.logLostHistories(snapshot)
	s.tending.Go(s.indexCatalogs)
	standing := s.standing()
	s.tending.Go(func() { s.followRollouts(standing) })
	if options.Shared {
		s.tending.Go(s.adopt)
		s.tending.Go(s.runSchedules)
		s.tending.Go(s.keepWaking)
	}
	return s, nil
}

// App returns the App that is served, for what the owner of the process does.
func (s *Service) App() *App { return s.app }

func (s *Service) snapshot() *catalog.Snapshot { return s.app.system.Snapshot() }

// MakeToken returns a new token for the owner if nobody could be let in otherwise, or else "".
// It must come before any request.
func (s *Service) MakeToken() string {
	if cfg := s.snapshot().Config; cfg.OwnerToken == "" && len(cfg.Callers) == 0 {
		s.tokens.OwnerToken = rand.Text()
		cfg.Masker.Add(s.tokens.OwnerToken)
	}
	return s.tokens.OwnerToken
}

// Changed returns a channel that is closed when the catalog that is served next changes, or the versions in it that stand.
func (s *Service) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Service) reloaded(change catalog.Change) {
	s.mu.Lock()
	s.held = change.Held
	s.mu.Unlock()
	for _, held := range change.Held {
		s.options.Logger.Warn("reload_held", "file", held.File, "why", held.Why)
	}
	if len(change.Added)+len(change.Changed)+len(change.Removed) == 0 {
		return
	}
	s.options.Logger.Info("reload", "added", change.Added, "changed", change.Changed, "removed", change.Removed)
	s.logCallers(change.Snapshot)
	s.logWebhooks(change.Snapshot.Config)
	s.logLostHistories(change.Snapshot)
	s.announceChange()
}

func (s *Service) announceChange() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Service) logCallers(snapshot *catalog.Snapshot) {
	for _, caller := range snapshot.Config.Callers {
		if caller.Lack != "" {
			s.options.Logger.Warn("caller_locked_out", "caller", caller.Name, "why", caller.Lack)
		}
	}
}

// logLostHistories passes over a journal that cannot be read, which whatever needs it next reports.
func (s *Service) logLostHistories(snapshot *catalog.Snapshot) {
	system, _ := s.app.open()
	advice, _ := system.Engine.HistoryAdvice(context.Background(), snapshot)
	for _, why := range advice {
		s.options.Logger.Warn("history_lost", "why", why)
	}
}

// indexCatalogs indexes each new catalog before a request needs it. A request that meets a failure here reports it.
func (s *Service) indexCatalogs() {
	for s.ctx.Err() == nil {
		changed := s.Changed()
		_ = s.app.system.Planner.Warm(s.ctx, s.standing())
		select {
		case <-changed:
		case <-s.ctx.Done():
		}
	}
}

// adopt takes up the runs that a dead server left, as room allows.
func (s *Service) adopt() {
	var stuck sync.Map
	for {
		orphans, err := s.app.system.Engine.Store.List(s.ctx, store.Filter{Orphaned: true})
		if err != nil && s.ctx.Err() == nil {
			s.options.Logger.Error("journal_unreadable", "why", err.Error())
		}
		for _, orphan := range orphans {
			if s.load.enter("", 0) != nil {
				break
			}
			go func() {
				defer s.load.leave("")
				run, err := s.app.ResumeRun(s.ctx, orphan.ID, engine.Resumption{Unattended: true, Driving: unwatched()})
				if err == nil {
					s.options.Logger.Info("run_taken_up", "run_id", orphan.ID, "status", run.Status)
				} else if _, told := stuck.LoadOrStore(orphan.ID, true); !told && !errors.Is(err, store.ErrHeld) {
					s.options.Logger.Warn("run_not_taken_up", "run_id", orphan.ID, "why", err.Error())
				}
			}()
		}
		if parallel.Sleep(s.ctx, orphanInterval) != nil {
			return
		}
	}
}

// Ready returns why the Service takes no new runs, or nil.
func (s *Service) Ready() error {
	if s.load.isClosed() {
		return errStopping()
	}
	return s.app.Ready()
}

// Explain is Classify for a caller. What is wrong with the journal is logged rather than told, as it names paths.
func (s *Service) Explain(err error) *Failure {
	failure := *Classify(err)
	mask := s.snapshot().Config.Masker.Text
	failure.Message, failure.Wording = mask(failure.Message), failure.Wording.Masked(mask)
	if is[*store.Error](err) {
		s.options.Logger.Error("journal_unusable", "why", failure.Message)
		failure.Wording = wording.New(wording.JournalUnusable)
		failure.Message = failure.Wording.In(wording.English)
	}
	return &failure
}

// Shutdown takes no more runs, and gives those under way until ctx ends. It then stops them, which lets their writes
// finish and leaves them resumable, and returns when the last has.
func (s *Service) Shutdown(ctx context.Context) {
	cause := context.Canceled
	if s.options.Shared {
		cause = engine.ErrShutdown
	}
	defer context.AfterFunc(ctx, func() { s.stop(cause) })()
	s.load.close()
	s.stop(cause)
	s.tending.Wait()
}

// serviceContext is the Service's context, with the values of a request's.
type serviceContext struct {
	context.Context
	request context.Context
}

func (c serviceContext) Value(key any) any {
	if v := c.Context.Value(key); v != nil {
		return v
	}
	return c.request.Value(key)
}
