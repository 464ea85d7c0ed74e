package dag

import (
	"strconv"

	"skillrun/engine/skill"
)

// Status is where a step or a run stands.
type Status string

// A step starts as Pending. Only a step can be Skipped.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Waiting   Status = "waiting"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
	Cancelled Status = "cancelled"
)

// Ended reports whether the status is final.
func (s Status) Ended() bool { return s != Pending && s != Running && s != Waiting }

// Node is one step of a run, or one item of a step. The driver may read it, and keeps its values by ID.
type Node struct {
	ID    int
	Step  *Step
	Frame *Frame
	// Item is the place in the for_each list, or -1.
	Item   int
	Status Status
	// Cause is where a failure arose (perhaps this node), or the step that a skipped one could not read.
	Cause *Node
	// Same is the call whose result this one takes, or that serves as this undo.
	Same *Node
	// Deps and Inner are its dependencies, and its items, group, workflow or latest round.
	Deps, Inner *Frame
	// Attempts counts every time that the handler was asked.
	Attempts int
	// Fresh says that the output reaches a write, so it must not be cached, stand-in or cut off.
	Fresh bool
	// Wrote says that a write has happened, or may have, in or under this node.
	Wrote bool

	// worked is Wrote apart from the node's dependencies.
	worked bool
	awaits Op
	stage  Stage
	waits  int
	// frames is the latest of the frames that the node has opened, which are linked by previous.
	frames *Frame
	// active is the frame that the node is waiting for.
	active *Frame
	share  *Share

	// tries counts the failed attempts since a poll or a person last gave a new start.
	tries int
	// doubt says that a write may have been sent, and nothing has settled it.
	doubt   bool
	failure Failure
	// fallback counts the fallbacks tried, and replacing is the failure that they stand in for.
	fallback  int
	replacing *Node
	standIn   *Frame

	question Question
	redo     Op
	// seen is the digest of what the approver was shown.
	seen     uint64
	approved bool
	denied   bool
	rechecks int
	rounds   int
	confirm  bool
	timedOut bool

	latestWait int
	// waited says that a wait for an event or a time has ended at or below the node, and hadWaitStep that it was no poll.
	waited, hadWaitStep bool

	// gate is set on a plan that needs confirming, and held on a write that has stopped at it.
	gate *gate
	held bool
	// These are for a node of a preview; see the methods of the same names.
	original              *Node
	afterWrite, simulated bool

	// counted says that the item's failure has been counted for max_failures; see OverranAt.
	counted   bool
	overranAt *Node
	// failedBefore says that the node had failed before a retry, so max_failures does not count it again.
	failedBefore bool
	// retryAs is set while the node waits for its turn in a retry, and before is then how it had ended.
	retryAs redo
	before  Status
	// outOfTurn marks an item that is made again while its batch goes on, so that no other item waits for it.
	outOfTurn bool

	slot      slotKey
	followers []*Node

	// written are the writes under the node, in order, if it can undo them; the first `toUndo` are still to visit.
	written []*Node
	toUndo  int
	undoing bool
	ending  Status
	undone  bool
	// arguments is the digest of a call's input. madeAs is a write's place among those that have happened, from 1, and
	// writesBefore counts those that had when the call began its work.
	arguments            uint64
	madeAs, writesBefore int
	// servesAsUndo says that the call has been taken for the undo of an earlier write.
	servesAsUndo bool
	// lacksNeededOutput says that the write's frame can make no result, in a run that is being undone and so needs none.
	lacksNeededOutput bool
}

// Role says what a frame is to the node that owns it.
type Role uint8

// The roles of frames.
const (
	Top Role = iota
	Items
	Group
	Dependencies
	Workflow
	Fallback
	Undo
	Round
	Preview
)

// Frame is one run of a block, or the items of one step.
type Frame struct {
	Role  Role
	Owner *Node
	// Block is nil for Items.
	Block *Block
	Nodes []Node
	// Call is the call whose card the steps are written in, or nil in a plan.
	Call *Node

	label    string
	previous *Frame
	// outer is where names that the block lacks are found.
	outer *Frame
	// scope is the frame within which calls are merged.
	scope      *Frame
	sequential bool
	halted     bool
	// left counts the nodes that have not ended, and turn is the next to start in a sequential frame.
	left, turn int
	failed     *Node
	// failures counts the failed items, for max_failures.
	failures int
	// kept are the nodes of an earlier frame that stand in for writes, when dependencies are checked again.
	kept map[*Step]*Node
	// undoer is the node whose failure an Undo serves.
	undoer *Node

	// gate is that of the innermost plan around the frame that has one, and gated says that the steps are written in that plan.
	gate  *gate
	gated bool
	// rereads says that the frame serves a confirmed write, whose reads must not be merged with any made before the question.
	rereads bool
	// previewed says that the frame is part of a preview, and afterWrite that all its nodes follow a simulated write.
	previewed, afterWrite bool
}

// Find returns the node of the step with an id, in this frame or one around it, or nil.
func (f *Frame) Find(id string) *Node {
	for ; f != nil; f = f.outer {
		if f.Block != nil {
			if step := f.Block.byID[id]; step != nil {
				return f.node(step)
			}
		}
	}
	return nil
}

func (f *Frame) node(step *Step) *Node {
	for f.Block != step.block {
		f = f.outer
	}
	if kept := f.kept[step]; kept != nil {
		return kept
	}
	return &f.Nodes[step.Index]
}

// Predecessors yields the nodes of its frame that must end before this one starts.
func (n *Node) Predecessors(yield func(*Node) bool) {
	f := n.Frame
	if place := n.ID - f.Nodes[0].ID; f.sequential && place > 0 && !yield(&f.Nodes[place-1]) {
		return
	}
	for i := 0; n.Item < 0 && i < len(n.Step.Waits); i++ {
		if !yield(f.node(n.Step.Waits[i])) {
			return
		}
	}
}

// Last returns the node of the step that was written last.
func (f *Frame) Last() *Node { return f.node(f.Block.Last) }

// Parent returns the node that owns this one's frame, or nil at the top.
func (n *Node) Parent() *Node { return n.Frame.Owner }

// IsLoop reports whether the node stands for all the items of a for_each.
func (n *Node) IsLoop() bool { return n.Step.ForEach != nil && n.Item < 0 }

// Skill returns the skill that the node calls, or nil if it is not one call.
func (n *Node) Skill() *Skill {
	if n.IsLoop() {
		return nil
	}
	return n.Step.Callee
}

// Steps returns the frame in which a call's result, checks and undo find steps, or nil.
func (n *Node) Steps() *Frame {
	if n.Inner != nil && n.Inner.Role == Workflow {
		return n.Inner
	}
	return n.Deps
}

// LastRound returns the node of the latest plan that the call's handler made, or nil.
func (n *Node) LastRound() *Node {
	if n.Inner == nil || n.Inner.Role != Round {
		return nil
	}
	return &n.Inner.Nodes[0]
}

// CurrentItem returns the node whose element `item` means in this node's step, or nil.
func (n *Node) CurrentItem() *Node {
	for n.Item < 0 {
		if n.Frame.Role != Group {
			return nil
		}
		n = n.Parent()
	}
	return n
}

// Within reports whether the node, or one above it, stands in a frame of that role.
func (n *Node) Within(role Role) bool {
	for ; n != nil; n = n.Parent() {
		if n.Frame.Role == role {
			return true
		}
	}
	return false
}

// IsUnder reports whether the node is below another, at any depth.
func (n *Node) IsUnder(above *Node) bool {
	for n != nil && n.Parent() != above {
		n = n.Parent()
	}
	return n != nil
}

// Place sorts nodes in the order in which a sequential run would start them.
func (n *Node) Place() []int {
	if n == nil {
		return make([]int, 0, 8)
	}
	return append(n.Parent().Place(), n.ID)
}

// Path names the node uniquely within its run, such as "book[2]/check_seats". It is the same after a resume.
func (n *Node) Path() string {
	if n == nil {
		return ""
	}
	if n.Item >= 0 {
		return n.Parent().Path() + "[" + strconv.Itoa(n.Item) + "]"
	}
	return JoinPath(JoinPath(n.Parent().Path(), n.Frame.label), n.Step.ID)
}

// Question returns what a Waiting node asks.
func (n *Node) Question() Question { return n.question }

// Seen returns the digest of what the node's approver is shown.
func (n *Node) Seen() uint64 { return n.seen }

// InDoubt reports whether the node's write may have been sent, with nothing to settle it.
func (n *Node) InDoubt() bool { return n.doubt }

// StandIn returns the fallback being tried, and the node of its call if it is one.
func (n *Node) StandIn() (fallback *skill.Fallback, call *Node) {
	if n.fallback == 0 {
		return nil, nil
	}
	fallback = &n.Skill().Fallbacks[n.fallback-1]
	if fallback.Call != nil {
		call = &n.standIn.Nodes[0]
	}
	return fallback, call
}

// Replacing returns where the failure arose that the node's fallback stands in for.
func (n *Node) Replacing() *Node { return n.replacing }

// TimedOut reports whether the node's own deadline stopped it.
func (n *Node) TimedOut() bool { return n.timedOut }

// Undone reports whether the node's write has been reversed, by its own undo or by its workflow's.
func (n *Node) Undone() bool {
	for ; n != nil && n.Frame.Role != Undo; n = n.Parent() {
		if n.undone {
			return true
		}
	}
	return false
}

// Worked is Wrote, apart from the node's dependencies.
func (n *Node) Worked() bool { return n.worked }

// Walk calls visit for the node and then for all below it, in the order in which their frames were opened.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	n.frames.walk(visit)
}

func (f *Frame) walk(visit func(*Node)) {
	if f != nil {
		f.previous.walk(visit)
		for i := range f.Nodes {
			f.Nodes[i].Walk(visit)
		}
	}
}
