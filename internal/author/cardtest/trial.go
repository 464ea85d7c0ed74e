package cardtest

import (
	"context"
	"fmt"
	"os"
	"sync"

	"skillrun/builtin"
	"skillrun/engine"
	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
	"skillrun/internal/lang/expr"
	"skillrun/planner"
)

// trial is one run of one test.
type trial struct {
	*test
	snapshot *catalog.Snapshot
	card     *dag.Skill
	// models are the real ones, for a test that is live.
	live   bool
	models planner.Models
	// scratch holds what the test writes to the databases that Isolate has replaced.
	scratch builtin.ScratchDatabases

	mu       sync.Mutex
	requests []any
	// calls counts the items of each for_each that were answered.
	calls map[*dag.Node]int
	held  map[checkPlace]bool
	// undos are those that have succeeded, as conditions read them. In a conversation they are those of this turn.
	undos []any
	// used holds the names of the steps' stand-ins that have answered.
	used map[string]bool
	// notes say where a stand-in was not taken as the real thing would be.
	notes []string
	// approvals are those that were asked, each as it last stood.
	approvals []engine.Prompt
	// waits are those for events, in the order in which they began.
	waits []engine.Prompt
	// blocked is the first thing that the test may not do, which fails it even if the card makes light of it.
	blocked *diag.Diagnostic
	env     expr.Env
	// passedTurns counts those of a conversation before the one that failed.
	passedTurns int
}

// perform runs the test on a scratch journal of its own, and returns how it failed.
func (t *trial) perform(ctx context.Context) diag.List {
	scratch, err := os.MkdirTemp("", "skillrun-test-")
	if err != nil {
		return diag.List{diag.Errorf(t.node.Pos, failed, "there is no room for the test's journal: %v", err)}
	}
	defer os.RemoveAll(scratch)
	journal, rules := store.Open(scratch), t.rules()
	defer journal.Close()
	journal.SetClock(rules.Present)
	runner := &engine.Engine{Store: journal}
	if t.turns != nil {
		return t.converse(ctx, runner, rules)
	}
	return t.judge(t.run(ctx, runner, rules))
}

func (t *trial) run(ctx context.Context, runner *engine.Engine, rules *engine.Trial) *engine.Result {
	result, err := runner.Run(ctx, engine.Job{
		Snapshot: t.snapshot, Graph: t.snapshot.CallGraph(t.card), Input: t.input, Caller: t.caller, Sequential: true, Trial: rules,
	})
	if err != nil {
		return &engine.Result{Status: dag.Failed, Error: skill.AsError(err)}
	}
	return result
}

// rules starts the trial afresh, and returns what the engine is to do in place of the world.
func (t *trial) rules() *engine.Trial {
	t.calls, t.held, t.env = map[*dag.Node]int{}, map[checkPlace]bool{}, expr.Values{"input": t.input}
	t.undos, t.used = []any{}, map[string]bool{}
	return &engine.Trial{
		Live: t.live, AnyCaller: t.caller.Name == "", RunID: t.runID, Now: t.now, Vars: t.vars, Session: t.session,
		Given: t.stepGiven, Handle: t.handle, Event: t.eventGiven, AsksFirst: t.isAboutApprovals(),
		Approval: t.answerApproval, AnswerDelay: t.answerDelay,
		HasStandIn: t.hasStandIn, Undone: t.noteUndo,
		Held:  func(check *skill.Check) { t.held[placeOf(check)] = true },
		Ended: func(env expr.Env) { t.env = env },
	}
}

func (t *trial) hasStandIn(step *dag.Step) bool {
	stand, given := t.steps[nameOf(step)]
	return given && stand.step.Callee == step.Callee
}

func (t *trial) stepGiven(n *dag.Node, _ map[string]any) (output any, failure *skill.Error, given bool) {
	if n.Parent() == nil || !t.hasStandIn(n.Step) {
		return nil, nil, false
	}
	stand := t.steps[nameOf(n.Step)]
	t.used[nameOf(n.Step)] = true
	if len(stand.answers) == 0 {
		return nil, t.block(stand.node, "the list is empty, but "+label(n)+" is called", "give one output for each item"), true
	}
	a := t.nextAnswer(n, stand)
	t.noteDoubt(n.Skill(), a.failure)
	return a.Body, a.failure, true
}

func (t *trial) nextAnswer(n *dag.Node, stand mock) answer {
	count := 0
	if n.Item >= 0 {
		count = t.calls[n.Parent()]
		t.calls[n.Parent()]++
	}
	return turn(stand.answers, count)
}

func (t *trial) handle(ctx context.Context, n *dag.Node, call *skill.Call) (skill.Response, error) {
	callee, isOwn := n.Skill(), n.Parent() == nil
	if isOwn {
		count := t.sent(call)
		if len(t.responses) > 0 {
			return pretend(call, turn(t.responses, count))
		}
	}
	if isIsolated(t.snapshot.Config.Connections[callee.Binding.Connection]) && callee.Kind == "sql" {
		return callee.Binding.Handler(t.scratch.Use(ctx), call)
	}
	deed := t.forbidden(callee)
	if deed == "" || t.live {
		return callee.Binding.Handler(ctx, call)
	}
	cure, name := "given.response", label(n)
	if t.turns != nil {
		cure, name = "given.calls", callee.ID
	} else if !isOwn {
		cure = "given.steps." + nameOf(outermost(n).Step)
	}
	if t.fails != nil && len(t.card.Checks) > 0 && (isOwn || !outermost(n).Within(dag.Dependencies)) {
		message := fmt.Sprintf("the call should fail with %q, but no check has stopped it, and %s would %s", t.fails.Text, name, deed)
		return skill.Response{}, t.block(
			t.fails,
			message,
			"correct the check or the test; if the failure depends on the answer, mock that under "+cure,
		)
	}
	return skill.Response{}, t.block(t.node, fmt.Sprintf("%s would %s", name, deed), "give it a mock result under "+cure+", or pass --live")
}

// outermost returns the card's own call of which n is a part. An undo is a call of its own.
func outermost(n *dag.Node) *dag.Node {
	for n.Frame.Role != dag.Undo && n.Frame.Call != nil && n.Frame.Call.Parent() != nil {
		n = n.Frame.Call
	}
	return n
}

// sent keeps the request of one of the card's own attempts, and returns how many came before it.
func (t *trial) sent(call *skill.Call) int {
	request, _ := value.From(call.Request)
	if call.Card.Binding.Build == nil {
		request = call.Input
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests = append(t.requests, t.snapshot.Config.Masker.Value(request))
	return len(t.requests) - 1
}

func pretend(call *skill.Call, given answer) (skill.Response, error) {
	if given.failure != nil {
		return skill.Response{}, given.failure
	}
	if judge := call.Card.Binding.Pretend; judge != nil {
		return judge(call, given.Response)
	}
	return given.Response, nil
}

// forbidden words what a handler would do that only a live test may, or returns "".
func (t *trial) forbidden(callee *dag.Skill) string {
	connection := t.snapshot.Config.Connections[callee.Binding.Connection]
	switch {
	case callee.Binding.Plans || callee.Kind == "prompt":
		return "ask a model"
	case callee.Effect == skill.Write:
		return "make a write"
	case !callee.Binding.Remote, callee.Kind == "command", isSQLite(connection):
		return ""
	}
	return "reach the network"
}

func (t *trial) block(at *skill.Node, message, hint string) *skill.Error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.blocked == nil {
		t.blocked = new(diag.Errorf(at.Pos, failed, "%s", message).WithHint("%s", hint))
	}
	return skill.Errorf(skill.Forbidden, "%s", message)
}
