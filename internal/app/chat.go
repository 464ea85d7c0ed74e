package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"skillrun/engine/catalog"
	"skillrun/engine/llm"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/eval"
	"skillrun/planner/chat"
)

// Chat is the owner's side of conversations, with the catalog watched between turns.
type Chat struct {
	app *App

	mu     sync.Mutex
	reload *Reload
}

// Reload is how the catalog's files have changed.
type Reload struct {
	Added   []string `json:"added,omitempty"`
	Changed []string `json:"changed,omitempty"`
	Removed []string `json:"removed,omitempty"`
	// Faults say which files are not served as they are on disk, and why.
	Faults []string `json:"faults,omitempty"`
}

// ChatOptions say how conversations are staged.
type ChatOptions struct {
	// ByHand asks no model. Each prompt is written to the folder Answers, by default one in the state folder, and fails
	// with an *eval.UnansweredError until someone has written the answer beside it.
	ByHand  bool
	Answers string
	// Now, unless it is zero, is the time that the model is told in place of the clock's.
	Now time.Time
}

// Chat prepares for conversations. It must be the App's first use, since it has the catalog watched.
func (a *App) Chat(options ChatOptions) (*Chat, error) {
	c := &Chat{app: a}
	a.options.Watch, a.options.OnReload = true, c.noteChange
	answers := &eval.Answers{ByHand: true}
	if options.ByHand {
		// An agent card is not ready without a default model.
		a.options.LLM = handWritten{answers}
	}
	err := a.Ready()
	if err != nil {
		return nil, err
	}
	planner := a.system.Planner
	if options.ByHand {
		answers.Models, answers.Dir = planner.Models, cmp.Or(options.Answers, filepath.Join(planner.CacheDir, "answers"))
		planner.Models = answers
	}
	if !options.Now.IsZero() {
		planner.Now = func() time.Time { return options.Now }
	}
	return c, nil
}

// handWritten is a model whose folder of answers is known only once the system is open.
type handWritten struct{ answers *eval.Answers }

func (m handWritten) Generate(ctx context.Context, request llm.Request) (llm.Reply, error) {
	model, err := m.answers.Model(nil, "")
	if err != nil {
		return llm.Reply{}, err
	}
	return model.Generate(ctx, request)
}

func (c *Chat) noteChange(change catalog.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := cmp.Or(c.reload, &Reload{})
	merged := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	c.reload = &Reload{
		Added:   merged(r.Added, change.Added),
		Changed: merged(r.Changed, change.Changed),
		Removed: merged(r.Removed, change.Removed),
	}
	for _, held := range change.Held {
		c.reload.Faults = append(c.reload.Faults, held.File+" was changed, but the change is not in use: "+held.Why)
	}
}

// Reload reads the catalog's files, and returns how they have changed since it was last called, or nil.
func (c *Chat) Reload() *Reload {
	_ = c.app.system.Reload() // files that are still being written are taken up by a later turn
	c.mu.Lock()
	defer c.mu.Unlock()
	reload := c.reload
	c.reload = nil
	return reload
}

// Say takes one turn. After an error the conversation is as it was, and can go on.
func (c *Chat) Say(ctx context.Context, message chat.Message, options setup.RunOptions) (*chat.Reply, error) {
	system, _, err := c.app.ready()
	if err != nil {
		return nil, err
	}
	return system.Chat(ctx, message, options)
}

// Read returns what has been said in the session of options.
func (c *Chat) Read(ctx context.Context, options setup.RunOptions) (*chat.Conversation, error) {
	return c.app.system.Conversation(ctx, options.Caller, options.Session)
}

// OtherUser returns the end user, or "" for none, who last used the session of options, if for options it would be a new conversation.
func (c *Chat) OtherUser(ctx context.Context, options setup.RunOptions) (user string, found bool) {
	journal := c.app.system.Engine.Store
	if options.Session == "" || journal == nil {
		return "", false
	}
	if _, err := c.Read(ctx, options); err == nil || skill.AsError(err).Code != skill.NotFound {
		return "", false
	}
	// A journal that cannot be read fails the first turn.
	user, found, _ = journal.LatestUserOf(ctx, skill.Local, options.Session, options.Caller.ID)
	return user, found
}

// Delete removes the conversation of the session of options.
func (c *Chat) Delete(ctx context.Context, options setup.RunOptions) error {
	return c.app.system.DeleteConversation(ctx, options.Caller, options.Session)
}
