package app

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/engine/setup"
	"skillrun/engine/skill"
	"skillrun/internal/author/cardtest"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/yamlx"
	"skillrun/internal/model/agent"
)

// RecordRequest names a conversation in the journal.
type RecordRequest struct {
	// Caller is a configured caller's name, or "" for the owner. User is the end user's id, if there is one.
	Session, Caller, User string
	// Agent is the card that gets the test. The default is the conversation's own.
	Agent string
}

// RecordedTest says where a conversation was saved as a test.
type RecordedTest struct {
	ID, File string
	// Turns counts those in the test, and LeftOut those after them.
	Turns, LeftOut int
	// Diverged says how the first turn left out failed on replay. It is "" if that turn failed, has not ended or came with files.
	Diverged string
}

func errOtherUsersSession(session, user string, isMissing bool) error {
	problem, cure := "had no agent card", "leave out --as"
	if isMissing {
		problem = "does not exist"
	}
	if user != "" {
		cure = "add --as " + user
	}
	return Invalidf("this end user's conversation %q %s; to record the other one of that name, %s", session, problem, cure)
}

// RecordTest adds a conversation to its agent card's tests, with its calls as stand-ins and its sensitive values masked.
func (a *App) RecordTest(ctx context.Context, request RecordRequest) (*RecordedTest, error) {
	system, snapshot, err := a.readyWithJournal()
	if err != nil {
		return nil, err
	}
	recording, err := system.Recording(ctx, skill.Caller{Name: request.Caller, ID: request.User}, request.Session)
	isMissing := err != nil && Classify(err).Code == skill.NotFound
	if isMissing || err == nil && cmp.Or(request.Agent, recording.Agent) == "" {
		// A journal that cannot be read costs only the hint.
		user, found, _ := system.Engine.Store.LatestUserOf(ctx, cmp.Or(request.Caller, skill.Local), request.Session, request.User)
		if found {
			return nil, errOtherUsersSession(request.Session, user, isMissing)
		}
	}
	if isMissing {
		return nil, Invalidf("there is no conversation %q; if it is somebody else's, name them with --caller and --as", request.Session)
	}
	if err != nil {
		return nil, err
	}
	id := cmp.Or(request.Agent, recording.Agent)
	if id == "" {
		return nil, Invalidf("the conversation had no agent card; name the one that is to get the test")
	}
	card, err := usable(snapshot, id)
	if err == nil {
		err = agent.CanConverse(card)
	}
	if err != nil {
		return nil, err
	}
	recorded := cardtest.Recorded{Recording: recording, User: request.User, Runs: map[string]*engine.Result{}}
	for _, turn := range recording.Turns {
		for i := 0; turn.Reply != nil && i < len(turn.Reply.Runs); i++ {
			run := turn.Reply.Runs[i]
			recorded.Runs[run], err = system.Engine.Outcome(ctx, run)
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return nil, err
			}
		}
	}
	test, err := recorded.Test(snapshot)
	if err != nil {
		return nil, err
	}
	if test == nil {
		return nil, Invalidf("the conversation's first turn failed, was stopped, still waits, came with files or has been pruned, " +
			"so there is nothing to test")
	}
	turns, diverged, err := a.cutToReplay(ctx, card.Ref(), test)
	if err != nil {
		return nil, err
	}
	name := test.Get("name").Text
	err = a.appendToCard(snapshot, card, "tests", func(have *yamlx.Node) ([]*yamlx.Node, error) {
		for _, other := range new(yamlx.Reader).List(have) {
			if taken := other.Get("name"); taken != nil && strings.TrimSpace(taken.Text) == name {
				return nil, Invalidf("%s has the test %q already; rename or remove that one first", card.ID, name)
			}
		}
		return []*yamlx.Node{test}, nil
	})
	return &RecordedTest{ID: card.ID, File: a.fileAt(card.Path), Turns: turns, LeftOut: len(recording.Turns) - turns, Diverged: diverged}, err
}

// cutToReplay keeps the turns of a recorded test that pass, and fails if there are none.
func (a *App) cutToReplay(ctx context.Context, ref string, test *skill.Node) (turns int, diverged string, err error) {
	err = a.isolated(func(_ *setup.System, snapshot *catalog.Snapshot) error {
		card, err := usable(snapshot, ref)
		if err == nil {
			turns, diverged, err = cardtest.CutToReplay(ctx, snapshot, card, test)
		}
		return err
	})
	if err == nil && turns == 0 {
		err = Invalidf("the conversation's first turn does not replay as it happened, so there is nothing to test: %s", diverged)
	}
	return turns, diverged, err
}
