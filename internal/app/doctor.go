package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"skillrun/engine/catalog"
	"skillrun/engine/llm"
	"skillrun/engine/setup"
	"skillrun/internal/author/lint"
	"skillrun/internal/base/fsx"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

const (
	// probeTimeout bounds the check of a connection; a model has its own timeout.
	probeTimeout = 10 * time.Second
	probesAtOnce = 16
)

// Health is the verdict of one Check.
type Health string

// Unset is not a failure: only what needs the missing setting is unavailable.
const (
	Healthy Health = "ok"
	Unset   Health = "unset"
	Faulty  Health = "failed"
)

// Check is one thing that Doctor looked at.
type Check struct {
	// Kind is catalog, journal, model, secret, var, connection, caller or webhook.
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Status  Health `json:"status"`
	Message string `json:"message"`
}

// Checkup is all that Doctor found. OK says that no check failed.
type Checkup struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

type doctorCheck struct {
	Check
	// run returns what to say if all is well.
	run func(context.Context) (string, error)
}

// unsetError says what has not been set up.
type unsetError struct{ error }

// Doctor checks the cards, the journal, and all that the configuration names. Each model is asked one short question.
func (a *App) Doctor(ctx context.Context) (*Checkup, error) {
	system, snapshot, err := a.ready()
	if err != nil {
		return nil, err
	}
	all := a.examinations(system, snapshot)
	checkup := &Checkup{Checks: make([]Check, len(all))}
	var group errgroup.Group
	group.SetLimit(probesAtOnce)
	for i, e := range all {
		group.Go(func() error {
			message, err := e.run(ctx)
			e.Status, e.Message = Healthy, message
			switch {
			case is[unsetError](err), errors.Is(err, config.ErrNoModel):
				e.Status, e.Message, err = Unset, err.Error(), nil
			case err != nil:
				e.Status, e.Message = Faulty, err.Error()
			}
			e.Message = snapshot.Config.Masker.Text(e.Message)
			checkup.Checks[i] = e.Check
			return err
		})
	}
	checkup.OK = group.Wait() == nil
	return checkup, ctx.Err()
}

func (a *App) examinations(system *setup.System, snapshot *catalog.Snapshot) (all []doctorCheck) {
	c := snapshot.Config
	add := func(kind, name, lack string, run func(context.Context) (string, error)) {
		if lack != "" {
			run = func(context.Context) (string, error) { return "", unsetError{errors.New(lack)} }
		}
		all = append(all, doctorCheck{Check{Kind: kind, Name: name}, run})
	}
	isSet := func(context.Context) (string, error) { return "set", nil }
	add("catalog", c.Dir, "", func(context.Context) (string, error) { return examineCards(snapshot) })
	if journal := system.Engine.Store; journal != nil {
		name := cmp.Or(journal.Address(), c.StateDir)
		add("journal", name, "", func(ctx context.Context) (string, error) {
			if a.secondJournal != nil {
				return "", a.secondJournal
			}
			message, err := examineJournal(ctx, journal, c.StateDir)
			if err != nil {
				return "", err
			}
			if !journal.Shared() && !store.HasJournal(c.StateDir) && slices.ContainsFunc(snapshot.Current(), remembersWrites) {
				message += "; it is new, so once_per and quota know of no earlier writes, such as those made from another copy of this folder"
			}
			advice, err := system.Engine.HistoryAdvice(ctx, snapshot)
			return strings.Join(append([]string{message}, advice...), "; "), err
		})
	}
	others := slices.DeleteFunc(
		slices.Sorted(maps.Keys(c.Models)),
		func(name string) bool { return name == config.DefaultModel || name == config.EmbeddingModel },
	)
	for _, name := range append([]string{config.DefaultModel}, others...) {
		add("model", name, "", func(ctx context.Context) (string, error) { return examineModel(ctx, system, c, name) })
	}
	add("model", config.EmbeddingModel, "", func(ctx context.Context) (string, error) { return examineEmbedder(ctx, system, c) })
	for _, name := range c.SecretNames() {
		add("secret", name, c.Lacks([]string{name}, nil, "", ""), isSet)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Vars)) {
		if lack := c.Lacks(nil, []string{name}, "", ""); lack != "" {
			add("var", name, lack, nil)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Connections)) {
		add("connection", name, c.Lacks(nil, nil, name, ""), func(ctx context.Context) (string, error) {
			ctx, cancel := context.WithTimeout(ctx, probeTimeout)
			defer cancel()
			return reachedMessage(c.Connections[name]), system.Handlers.Probe(ctx, c, name)
		})
	}
	for _, caller := range c.Callers {
		add("caller", caller.Name, "", mustBeSet(caller.Lack, "this caller is locked out"))
	}
	for _, event := range c.Events {
		if event.Webhook != nil {
			add("webhook", event.Name, "", mustBeSet(c.EventLacks(event.Name), "this webhook refuses every request"))
		}
	}
	return all
}

func remembersWrites(card *dag.Skill) bool { return card.OncePer != nil || card.Quota != nil }

// reachedMessage words a probe that succeeded. That of a web service tries only the credentials for which it fetches a token.
func reachedMessage(connection *config.Connection) string {
	if web := connection.HTTP; web != nil && web.Token == nil && web.Auth.OAuth2 == nil && web.Auth.Login == nil {
		return "can be reached; no request was sent, so no key or password was tried"
	}
	return "can be reached"
}

// mustBeSet checks a setting whose lack turns away requests from outside, which nobody here would otherwise notice.
func mustBeSet(lack, effect string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) {
		if lack != "" {
			return "", fmt.Errorf("%s; until then, %s", lack, effect)
		}
		return "set", nil
	}
}

func examineCards(snapshot *catalog.Snapshot) (string, error) {
	if lint.New(snapshot).All().HasErrors() {
		return "", errors.New("it has errors; `skillrun lint` shows them")
	}
	ready := 0
	for _, s := range snapshot.Skills() {
		if snapshot.Unready(s) == "" {
			ready++
		}
	}
	count := fmt.Sprintf("%d of %d cards are ready", ready, len(snapshot.Skills()))
	if ready == len(snapshot.Skills()) {
		return count, nil
	}
	lack := errors.New(count + "; `skillrun list` shows what the others lack")
	if ready == 0 {
		return "", lack
	}
	return "", unsetError{lack}
}

// examineJournal reads the journal, and tries to write in its database, or in its folder, or in the nearest one that exists.
func examineJournal(ctx context.Context, journal *store.Store, folder string) (string, error) {
	if _, err := journal.List(ctx, store.Filter{Limit: 1}); err != nil {
		return "", err
	}
	if journal.Shared() {
		return "can be read and written", journal.ProbeWrite(ctx)
	}
	for ; ; folder = filepath.Dir(folder) {
		probe, err := os.CreateTemp(folder, ".skillrun-probe")
		if err == nil {
			return "can be read and written", errors.Join(probe.Close(), os.Remove(probe.Name()))
		} else if !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
			return "", fmt.Errorf("%s cannot be written: %w; name another folder with --state", folder, fsx.Cause(err))
		}
	}
}

func examineModel(ctx context.Context, system *setup.System, c *config.Config, name string) (string, error) {
	model, err := system.Handlers.Model(c, name)
	if err != nil {
		return "", err
	}
	began := time.Now()
	_, err = model.Generate(ctx, llm.Request{Messages: []llm.Message{{Text: "Reply with the word OK."}}, MaxTokens: 16})
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Kind == llm.CutOff {
		// Any answer shows that the model works, even one that was cut off.
		err = nil
	}
	return fmt.Sprintf("%s answered in %s", c.Models[name].Use, time.Since(began).Round(time.Millisecond)), err
}

func examineEmbedder(ctx context.Context, system *setup.System, c *config.Config) (string, error) {
	embedder, name, err := system.Handlers.Embedder(c)
	if errors.Is(err, config.ErrNoModel) {
		return "", unsetError{errors.New("skills are selected by keywords only; add models.embedding to select by meaning too")}
	} else if err != nil {
		return "", err
	}
	_, err = embedder.Embed(ctx, []string{"skillrun"})
	return name + " answered", err
}
