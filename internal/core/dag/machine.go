package dag

import "skillrun/engine/skill"

// Machine decides what a run does next. It has no clock, I/O or goroutines, and holds no values,
// so the same events always bring it to the same state. It is not safe for concurrent use.
type Machine struct {
	top   *Frame
	count int
	// ready are the nodes that may start; a queue keeps long chains of skipped steps off the stack.
	ready    []*Node
	commands []Command
	slots    map[slotKey]*Node
	// gates are those of the plans that need confirming, from the outermost in.
	gates []*gate

	waitsEnded  int
	format1     bool
	interrupted bool
	overdue     bool
	reversed    bool
	undos       []*Frame
	undoFailed  *Node
	// writesMade counts the writes that have happened, and made holds the calls that could serve as undos.
	writesMade int
	made       map[callKey][]*Node
}

// RunOptions says how a graph is run.
type RunOptions struct {
	// Sequential runs one step at a time, at every depth.
	Sequential bool
	// Confirm has a person confirm the plan's writes, apart from those of the Unattended skills.
	Confirm    bool
	Unattended []string
	// Format1 is for a run that began under the first format of the journal. That has no record of a long poll's wait
	// or of a workflow's check locks, and a plan is confirmed before anything of it starts.
	Format1 bool
	// Preview makes no write.
	Preview bool
}

// Start returns a machine at the start of a graph, with its first commands.
func Start(graph *Graph, options RunOptions) (*Machine, []Command) {
	m := &Machine{format1: options.Format1}
	m.top = m.open(&Frame{Role: Top, Block: graph.top, sequential: options.Sequential, previewed: options.Preview}, graph.top.Shares)
	if options.Confirm {
		m.guard(m.Root(), graph, options.Unattended)
	}
	return m, m.drain()
}

// Root returns the node that stands for the whole run.
func (m *Machine) Root() *Node { return &m.top.Nodes[0] }

// Overdue reports whether the run's time ran out before it ended.
func (m *Machine) Overdue() bool { return m.overdue }

// Len returns how many nodes there are; their IDs count from 0.
func (m *Machine) Len() int { return m.count }

// Apply takes an event and returns what to do next. The commands are valid until the next call.
func (m *Machine) Apply(e Event) []Command {
	m.commands = m.commands[:0]
	switch n := e.Node; {
	case e.Verdict == Interrupt:
		m.interrupt()
	case e.Verdict == Reverse:
		m.reverse()
	case e.Verdict == Retry:
		m.retryItems()
	case e.Verdict == TimeOut:
		m.timeOut(n)
	case n.awaits != 0:
		op := n.awaits
		n.awaits, n.Status = 0, Running
		m.answered(n, op, &e)
	}
	return m.drain()
}

func (m *Machine) drain() []Command {
	for {
		for i := 0; i < len(m.ready); i++ {
			m.start(m.ready[i])
		}
		m.ready = m.ready[:0]
		if len(m.gates) == 0 || !m.startPreview() {
			return m.commands
		}
	}
}

func (m *Machine) answered(n *Node, op Op, e *Event) {
	if op == Evaluate && n.stage == Input {
		n.arguments, n.writesBefore = e.Digest, m.writesMade
	}
	switch {
	case e.Verdict == Ambiguous:
		n.redo = op
		m.ask(n, Choice)
	case e.Verdict == GivenDoubt:
		n.doubt = true
		m.ask(n, Outcome)
	case e.Verdict == Stale || e.Verdict == Deadlocked:
		m.lockAnswered(n, op, e.Verdict)
	case op == Evaluate:
		m.evaluated(n, e)
	case op == Attempt:
		m.evaluate(n, Output)
	case op == Recall:
		m.recalled(n, e.Verdict == Done)
	case op == LookUpKeys:
		m.keysLookedUp(n, e)
	case op == Admit:
		m.enter(n)
	case op == Sleep:
		m.attempt(n)
	case op == Ask && e.Verdict == Given:
		m.given(n)
	case op == Ask && e.Verdict == Fail:
		m.fail(n, e.Failure)
	case op == Ask:
		m.replied(n, e.Verdict)
	}
}

func (m *Machine) tell(op Op, n *Node) { m.commands = append(m.commands, Command{Op: op, Node: n}) }

func (m *Machine) await(c Command) {
	c.Node.awaits = c.Op
	c.Node.noteBusy()
	m.commands = append(m.commands, c)
}

func (m *Machine) evaluate(n *Node, stage Stage) {
	n.stage = stage
	m.await(Command{Op: Evaluate, Node: n, Stage: stage})
}

// stopped ends the node, and reports so, if nothing new may start in its frame.
func (m *Machine) stopped(n *Node) bool {
	if n.Frame.halted {
		m.conclude(n, Cancelled)
	}
	return n.Frame.halted
}

func (m *Machine) start(n *Node) {
	if n.Status != Pending || n.retryAs != 0 && !m.takeTurnAgain(n) || m.stopped(n) {
		return
	}
	n.Status = Running
	m.inheritWaits(n)
	if kept := n.Frame.kept[n.Step]; kept != nil {
		n.Same, n.Status = kept, Skipped
		m.passed(n)
		return
	}
	if n.InPreview() && m.startPreviewed(n) {
		return
	}
	if n.Item < 0 {
		for _, need := range n.Step.needs {
			if other := n.Frame.node(need); other.Status != Succeeded {
				n.Cause = other
				m.end(n, Skipped)
				return
			}
		}
	}
	switch {
	case n.confirm:
		m.ask(n, Confirmation)
	case n.Step.If != nil && n.Step.PerItem == (n.Item >= 0):
		m.evaluate(n, Condition)
	default:
		m.begin(n)
	}
}

func (m *Machine) begin(n *Node) {
	switch step := n.Step; {
	case m.stopped(n):
	case n.IsLoop():
		m.evaluate(n, List)
	case step.Callee != nil:
		m.evaluate(n, Input)
	case step.Group != nil:
		shares := step.Group.Shares
		if n.share != nil && shares == nil {
			shares = n.share.Inner
		}
		n.Inner = m.open(&Frame{Role: Group, Owner: n, Block: step.Group, outer: n.Frame, Call: n.Frame.Call}, shares)
	default:
		m.evaluate(n, Value)
	}
}

func (m *Machine) evaluated(n *Node, e *Event) {
	switch {
	case e.Verdict == Dropped:
		m.conclude(n, Cancelled)
	case e.Verdict == Unknown && n.Step.Wait != nil:
		m.simulate(n)
	case e.Verdict == Unknown:
		m.end(n, Succeeded)
	case n.stage == Output:
		m.judge(n, e)
	case n.stage == StandIn && e.Verdict == Fail:
		m.nextFallback(n, n)
	case e.Verdict == Fail:
		m.fail(n, e.Failure)
	case n.stage == Condition && e.Verdict == False:
		m.end(n, Skipped)
	case n.stage == Condition:
		m.begin(n)
	case n.stage == List:
		m.loop(n, e.Count)
	case e.Verdict == AlreadyMade:
		m.skipUndo(n)
	case n.mustHold(e.Verdict):
		m.hold(n)
	case e.Verdict == Given:
		m.given(n)
	case n.stage == Input:
		m.join(n, e.Digest)
	case n.stage == Value && n.Step.Wait != nil:
		m.wait(n)
	case e.Verdict == Keyed:
		m.await(Command{Op: LookUpKeys, Node: n})
	case n.stage == Ready:
		m.readied(n, e)
	default:
		m.end(n, Succeeded)
	}
}

func (m *Machine) loop(n *Node, count int) {
	switch {
	case m.stopped(n):
	case count == 0:
		m.evaluate(n, Collect)
	default:
		n.Inner = m.open(&Frame{Role: Items, Owner: n, Nodes: make([]Node, count), outer: n.Frame, Call: n.Frame.Call}, nil)
	}
}

// fail ends a node with a failure of its own.
func (m *Machine) fail(n *Node, failure Failure) {
	n.failure = failure
	m.inherit(n, n)
}

// inherit ends a node with a failure that arose at cause.
func (m *Machine) inherit(n, cause *Node) {
	n.Cause = cause
	m.conclude(n, Failed)
}

func (m *Machine) timeOut(n *Node) {
	if n == nil {
		if root := m.Root(); !root.Status.Ended() && !root.undoing {
			m.overdue = true
			m.halt(m.top)
		}
		return
	}
	if n.active != nil && n.active.Role == Workflow {
		n.timedOut, n.failure = true, Failure{Code: skill.Timeout, Replaceable: true}
		m.halt(n.active)
	}
}

func (m *Machine) interrupt() {
	m.interrupted = true
	m.halt(m.top)
	for _, frame := range m.undos {
		m.halt(frame)
	}
}
