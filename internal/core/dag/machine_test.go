package dag_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
)

const machineCards = `
-- look.yaml --
input: {properties: {n: {type: integer}}}
retry: {attempts: 3, delay: 1s}
-- spare.yaml --
-- patched.yaml --
retry: {attempts: 1}
fallback: spare
-- kept.yaml --
cache: 1m
-- pay.yaml --
effect: write
undo: refund
-- refund.yaml --
effect: write
-- keyed.yaml --
effect: write
idempotent: 1h
-- guarded.yaml --
effect: write
approval: true
depends_on: look
-- slow.yaml --
timeout: 5s
handler: {workflow: {steps: [look]}}
`

var (
	refused = dag.Failure{Code: skill.Unavailable, Fate: skill.Refused, Retryable: true, Replaceable: true}
	silence = dag.Failure{Code: skill.Unavailable, Fate: skill.Unknown, Retryable: true}
	invalid = dag.Failure{Code: skill.InvalidInput, Fate: skill.Refused}
)

// driver plays the engine's part. It answers every Evaluate at once, and leaves what takes time for the test to answer.
type driver struct {
	*testing.T
	machine *dag.Machine
	// open holds the commands that have not been answered, by the path of their node.
	open map[string]dag.Command
	// failures are what the next Output stage of each node finds.
	failures map[*dag.Node]dag.Failure
	finished bool
}

func start(t *testing.T, plan string, options dag.RunOptions) *driver {
	t.Helper()
	graph, found := check(load(t, machineCards), plan, dag.CheckOptions{})
	if found.HasErrors() {
		t.Fatal(found)
	}
	machine, commands := dag.Start(graph, options)
	d := &driver{T: t, machine: machine, open: map[string]dag.Command{}, failures: map[*dag.Node]dag.Failure{}}
	d.carryOut(commands)
	return d
}

func (d *driver) apply(event dag.Event) { d.carryOut(d.machine.Apply(event)) }

func (d *driver) carryOut(commands []dag.Command) {
	for queue := slices.Clone(commands); len(queue) > 0; queue = queue[1:] {
		switch c := queue[0]; c.Op {
		case dag.Evaluate:
			queue = append(queue, d.machine.Apply(d.evaluate(c))...)
		case dag.Cancel:
			// An attempt must still be answered, as a write in flight is.
			if d.open[c.Node.Path()].Op != dag.Attempt {
				delete(d.open, c.Node.Path())
			}
		case dag.Report:
			delete(d.open, c.Node.Path())
		case dag.Finish:
			d.finished = true
		default:
			d.open[c.Node.Path()] = c
		}
	}
}

// evaluate finds that every condition is false, and that every list has two items.
func (d *driver) evaluate(c dag.Command) dag.Event {
	event := dag.Event{Node: c.Node, Count: 2}
	failure, fails := d.failures[c.Node]
	switch {
	case c.Stage == dag.Condition:
		event.Verdict = dag.False
	case c.Stage == dag.Ready && c.Node.Skill().Approval != nil:
		event.Verdict = dag.Approve
	case c.Stage == dag.Output && fails:
		event.Verdict, event.Failure = dag.Fail, failure
		delete(d.failures, c.Node)
	}
	return event
}

// awaits checks all the open commands, each given as "verb path".
func (d *driver) awaits(want ...string) *driver {
	d.Helper()
	verbs := map[dag.Op]string{dag.Attempt: "attempt", dag.Recall: "recall", dag.Sleep: "sleep", dag.Deadline: "deadline"}
	var got []string
	for path, c := range d.open {
		verb := verbs[c.Op]
		if c.Op == dag.Ask {
			verb = string(c.Node.Question())
		}
		got = append(got, strings.TrimSpace(verb+" "+path))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) || d.finished {
		d.Fatalf("the machine awaits %q, want %q; finished is %v", got, want, d.finished)
	}
	return d
}

func (d *driver) answer(path string, verdict dag.Verdict) *driver {
	d.Helper()
	c, isOpen := d.open[path]
	if !isOpen {
		d.Fatalf("the machine awaits nothing at %q", path)
	}
	delete(d.open, path)
	d.apply(dag.Event{Node: c.Node, Verdict: verdict})
	return d
}

func (d *driver) done(path string) *driver {
	d.Helper()
	return d.answer(path, dag.Done)
}

func (d *driver) fail(path string, failure dag.Failure) *driver {
	d.Helper()
	d.failures[d.open[path].Node] = failure
	return d.done(path)
}

func (d *driver) ends(status dag.Status, writesNotUndone ...string) {
	d.Helper()
	var writes []string
	for _, n := range d.machine.WritesNotUndone() {
		writes = append(writes, n.Path())
	}
	if got := d.machine.Root().Status; !d.finished || got != status || !slices.Equal(writes, writesNotUndone) {
		d.Fatalf("the run is %s with the writes %q, want %s with %q; finished is %v", got, writes, status, writesNotUndone, d.finished)
	}
}

func TestMachineStartsAStepOnceItsPredecessorsHaveEnded(t *testing.T) {
	const plan = "steps: [look, spare, {skill: pay, after: [look, spare]}]"
	d := start(t, plan, dag.RunOptions{}).awaits("attempt look", "attempt spare")
	d.done("spare").awaits("attempt look").done("look").awaits("attempt pay").done("pay").ends(dag.Succeeded, "pay")

	start(t, plan, dag.RunOptions{Sequential: true}).awaits("attempt look").done("look").awaits("attempt spare")
}

func TestMachineSkipsWhatReadsASkippedStep(t *testing.T) {
	const plan = "steps: [{skill: look, if: session.x == 1}, {skill: pay, with: {n: '${{ steps.look.n }}'}}]"
	start(t, plan, dag.RunOptions{}).ends(dag.Succeeded)
}

func TestMachineRunsTheItemsOfALoopTogether(t *testing.T) {
	d := start(t, "steps: [{skill: look, for_each: [1, 2], with: {n: '${{ item }}'}}]", dag.RunOptions{})
	d.awaits("attempt look[0]", "attempt look[1]").done("look[1]").done("look[0]").ends(dag.Succeeded)
}

func TestMachineBacksOffUntilItsAttemptsAreUsed(t *testing.T) {
	d := start(t, "steps: [look]", dag.RunOptions{})
	for _, want := range []time.Duration{time.Second, 2 * time.Second} {
		d.fail("look", refused).awaits("sleep look")
		if got := d.open["look"].Delay; got != want {
			t.Fatalf("it sleeps %s, want %s", got, want)
		}
		d.done("look").awaits("attempt look")
	}
	d.fail("look", refused).ends(dag.Failed)
}

func TestMachineFallsBackOnlyFromAReplaceableFailure(t *testing.T) {
	d := start(t, "steps: [patched]", dag.RunOptions{}).fail("patched", refused)
	d.awaits("attempt patched/~fallback1").done("patched/~fallback1").ends(dag.Succeeded)

	start(t, "steps: [patched]", dag.RunOptions{}).fail("patched", invalid).ends(dag.Failed)
}

func TestMachineMakesAnAttemptOnlyAfterACacheMiss(t *testing.T) {
	start(t, "steps: [kept]", dag.RunOptions{}).awaits("recall kept").done("kept").ends(dag.Succeeded)
	start(t, "steps: [kept]", dag.RunOptions{}).answer("kept", dag.False).awaits("attempt kept")
}

func TestMachineRepeatsAWriteInDoubtOnlyIfThatIsSafe(t *testing.T) {
	inDoubt := func() *driver {
		return start(t, "steps: [pay]", dag.RunOptions{}).fail("pay", silence).awaits("outcome pay")
	}
	inDoubt().answer("pay", dag.Happened).ends(dag.Succeeded, "pay")
	inDoubt().answer("pay", dag.False).awaits("attempt pay")

	start(t, "steps: [keyed]", dag.RunOptions{}).fail("keyed", silence).awaits("sleep keyed")
}

func TestMachineWaitsForAWriteInFlightWhenAnotherStepFails(t *testing.T) {
	d := start(t, "steps: [look, pay, {skill: spare, after: pay}]", dag.RunOptions{})
	d.fail("look", invalid).awaits("attempt pay").done("pay").ends(dag.Failed, "pay")
}

func TestMachineUndoesTheLatestWriteFirst(t *testing.T) {
	const plan = "on_failure: undo\nsteps: [{id: a, skill: pay, with: {n: 1}}, {id: b, skill: pay, with: {n: 2}}, look]"
	d := start(t, plan, dag.RunOptions{Sequential: true}).done("a").done("b").fail("look", invalid)
	d.awaits("attempt b/~undo").done("b/~undo")
	d.awaits("attempt a/~undo").done("a/~undo").ends(dag.Failed)
}

func TestMachineReadsDependenciesAgainAfterAnApproval(t *testing.T) {
	asked := func() *driver {
		return start(t, "steps: [guarded]", dag.RunOptions{}).done("guarded/look").awaits("approval guarded")
	}
	asked().done("guarded").awaits("attempt guarded/~recheck1/look").done("guarded/~recheck1/look").awaits("attempt guarded")
	asked().answer("guarded", dag.False).ends(dag.Failed)
}

func TestMachineStopsAWorkflowAtItsDeadline(t *testing.T) {
	d := start(t, "steps: [slow]", dag.RunOptions{}).fail("slow/look", refused).awaits("deadline slow", "sleep slow/look")
	d.answer("slow", dag.TimeOut).ends(dag.Failed)
}

func TestMachineKeepsAskingAboutAWriteInDoubtWhenInterrupted(t *testing.T) {
	d := start(t, "steps: [look, pay]", dag.RunOptions{}).fail("look", refused).fail("pay", silence)
	d.apply(dag.Event{Verdict: dag.Interrupt})
	d.awaits("outcome pay").answer("pay", dag.Happened).ends(dag.Cancelled, "pay")
}
