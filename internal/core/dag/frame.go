package dag

// open fills in a frame and queues the nodes that wait for nothing.
func (m *Machine) open(f *Frame, shares []*Share) *Frame {
	owner, fresh := f.Owner, false
	f.scope = f
	if owner != nil {
		f.sequential, fresh = owner.Frame.sequential, owner.Fresh || f.steersOwner()
		f.previous, owner.frames = owner.frames, f
		f.inheritGate()
		if f.Role != Undo && f.Role != Preview {
			owner.active = f
		}
		if f.Role == Items || f.Role == Group && owner.Step.ID != "" || f.Role == Dependencies && f.label == "" {
			f.scope = owner.Frame.scope
		}
	}
	if f.Block != nil {
		f.Nodes, f.sequential = make([]Node, len(f.Block.Steps)), f.sequential || f.Block.Sequential
	}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		n.ID, n.Frame, n.Status = m.count+i, f, Pending
		if f.Block == nil {
			n.Step, n.Item, n.share, n.Fresh = owner.Step, i, owner.share, fresh
		} else {
			n.Step, n.Item = f.Block.Steps[i], -1
			n.waits, n.Fresh = len(n.Step.Waits), fresh || n.Step.steers
		}
		if f.previewed {
			n.original = f.findOriginal(i)
		}
		if shares != nil {
			n.share = shares[i]
		}
		if n.waits == 0 && (i == 0 || !f.sequential) {
			m.ready = append(m.ready, n)
		}
	}
	f.left, f.turn = len(f.Nodes), 1
	m.count += len(f.Nodes)
	return f
}

// steersOwner reports whether the frame's outputs can reach a write that its owner makes.
func (f *Frame) steersOwner() bool {
	callee := f.Owner.Step.Callee
	return f.Role == Dependencies && callee.Writes || f.Role == Workflow && callee.Undo != nil
}

// end settles a node, and lets those that wait for it go on.
func (m *Machine) end(n *Node, status Status) {
	n.Status = status
	if status == Succeeded && n.Wrote && n.Skill() != nil && n.Skill().Body != nil && n.Skill().Undo != nil {
		if fallback, _ := n.StandIn(); fallback == nil {
			m.wrote(n)
		}
	}
	m.noteMade(n)
	m.tell(Report, n)
	if status == Failed {
		m.countFailure(n, n.Cause)
	}
	m.release(n)
	m.passed(n)
}

func (m *Machine) passed(n *Node) {
	f := n.Frame
	if n.Status == Failed && !n.Tolerated() && f.failed == nil {
		f.failed = n.Cause
		m.spread(f)
	}
	if f.sequential && f.turn < len(f.Nodes) && !n.outOfTurn {
		m.ready = append(m.ready, &f.Nodes[f.turn])
		f.turn++
	} else if !f.sequential && f.Block != nil {
		for _, step := range n.Step.next {
			next := &f.Nodes[step.Index]
			next.waits--
			if next.waits == 0 {
				m.ready = append(m.ready, next)
			}
		}
	}
	f.left--
	if f.left == 0 {
		m.closed(f)
	}
}

// spread halts a failed frame and every frame above it that the failure is sure to reach,
// so that nothing new starts there while this one waits for its writes in flight.
func (m *Machine) spread(f *Frame) {
	cause := f.failed
	for f.failsOwner() && !f.Owner.Tolerated() && f.Owner.Frame.failed == nil {
		f = f.Owner.Frame
		f.failed = cause
	}
	m.halt(f)
	if f.failsOwner() {
		m.countFailure(f.Owner, cause)
	}
}

// failsOwner reports whether a failure of the frame is sure to be its owner's too.
func (f *Frame) failsOwner() bool {
	switch f.Role {
	case Top, Fallback, Undo, Round, Preview:
		return false
	case Workflow:
		return len(f.Owner.Skill().Fallbacks) == 0
	}
	return true
}

// halt lets nothing new start in a frame, and withdraws what can be withdrawn.
func (m *Machine) halt(f *Frame) {
	if f.halted && !m.interrupted {
		return
	}
	// The extra count keeps the frame from closing while its nodes are being visited.
	f.halted, f.left = true, f.left+1
	wasOpen := f.left > 1
	for i := range f.Nodes {
		if n := &f.Nodes[i]; n.Status == Running || n.Status == Waiting {
			m.withdraw(n)
		}
	}
	f.left--
	if f.left == 0 && wasOpen {
		m.closed(f)
	}
}

func (m *Machine) withdraw(n *Node) {
	switch {
	case n.gate != nil && n.gate.preview != nil:
		m.withdrawPreview(n.gate)
	case n.held:
		n.held = false
		m.conclude(n, Cancelled)
	case n.active != nil:
		m.halt(n.active)
	case n.InDoubt() && !m.interrupted:
		// Its repeats are part of a write in flight.
	case n.awaits == Attempt || n.awaits == Admit:
		m.tell(Cancel, n)
	case n.awaits == Sleep && n.InDoubt():
		m.tell(Cancel, n)
		m.ask(n, Outcome)
	case n.awaits == Sleep || n.awaits == Ask && !n.MustBeAnswered():
		n.awaits = 0
		m.tell(Cancel, n)
		m.conclude(n, Cancelled)
	case n.Same != nil && n.awaits == 0:
		m.end(n, Cancelled)
	}
}

// closed goes on with the owner of a frame whose nodes have all ended.
func (m *Machine) closed(f *Frame) {
	n := f.Owner
	if n == nil && m.reversed && m.Root().Status == Succeeded {
		// The write that the undo waited for was the run's last.
		m.reverse()
		return
	} else if n == nil {
		m.tell(Finish, m.Root())
		return
	}
	if f.Role == Preview {
		m.previewEnded(n.gate)
		return
	}
	complete := f.failed == nil && !f.cutShort()
	if f.Role == Undo {
		m.undoEnded(f, complete)
		return
	}
	n.active = nil
	m.passOnWaits(f)
	switch {
	case f.Role == Round:
		m.roundEnded(n, &f.Nodes[0])
	case complete:
		m.completed(n, f.Role)
	case f.Role == Workflow && n.TimedOut() && f.failed == nil:
		m.replace(n, n)
	case f.failed == nil:
		m.conclude(n, Cancelled)
	case f.Role == Workflow:
		m.replace(n, f.failed)
	case f.Role == Fallback:
		m.nextFallback(n, f.failed)
	default:
		m.inherit(n, f.failed)
	}
}

func (f *Frame) cutShort() bool {
	for i := 0; f.halted && i < len(f.Nodes); i++ {
		if f.Nodes[i].Status == Cancelled || f.Nodes[i].lacksNeededOutput {
			return true
		}
	}
	return false
}

func (m *Machine) completed(n *Node, role Role) {
	switch role {
	case Items:
		m.evaluate(n, Collect)
	case Group:
		m.evaluate(n, Result)
	case Dependencies:
		m.dependenciesEnded(n)
	case Workflow:
		m.evaluate(n, Output)
	default:
		m.evaluate(n, StandIn)
	}
}

// Halted reports whether nothing new may start in the frame.
func (f *Frame) Halted() bool { return f.halted }

// Width returns how many nodes one pass of the step opens at once: its own, and those of its groups.
func (s *Step) Width() int {
	width := 1
	for i := 0; s.Group != nil && i < len(s.Group.Steps); i++ {
		if inner := s.Group.Steps[i]; inner.ForEach == nil {
			width += inner.Width()
		} else {
			width++
		}
	}
	return width
}
