package dag

import (
	"time"

	"skillrun/engine/skill"
)

// Op is something that the machine has its driver do.
type Op uint8

const (
	_ Op = iota
	// Evaluate the node's expressions of one Stage. Answer Done, False, Fail, Ambiguous, Approve, Again, Planned or Abandoned.
	Evaluate
	// Recall looks for a kept result no older than Delay. Answer Done if there is one, else False.
	Recall
	// Admit waits for a workflow's turn under its check locks, rate_limit and concurrency. Answer Done, Stale or Deadlocked.
	Admit
	// Attempt calls the node's handler once, and keeps what it gave for the Output stage. Answer Done, Ambiguous, Stale or Deadlocked.
	Attempt
	// LookUpKeys finds out whether once_per or a quota would refuse a write that is previewed or needs approval. Answer Done or Fail.
	LookUpKeys
	// Sleep for Delay, then answer Done.
	Sleep
	// Ask waits for the answer to the node's Question. Answer Done, False, Happened, Again or Expired, now or in another process.
	Ask
	// Deadline has the driver send TimeOut if the node has not ended after Delay.
	Deadline
	// Cancel withdraws the node's command. An Admit or Attempt must still be answered, and a write that has begun finishes.
	Cancel
	// Report says that the node has ended.
	Report
	// Overrun says that max_failures has stopped the node's items.
	Overrun
	// Forget says that a node which had ended starts over.
	Forget
	// Reopen says that a node which had ended goes on with its steps or items.
	Reopen
	// Finish says that the run has ended.
	Finish
)

// Command is one thing to do for one node.
type Command struct {
	Op    Op
	Stage Stage
	Node  *Node
	Delay time.Duration
}

// Question is what a run can wait for.
type Question string

const (
	// Confirmation is of the writes of a model's plan.
	Confirmation Question = "confirmation"
	// Approval is of one call.
	Approval Question = "approval"
	// Choice is of one element, for one(…).
	Choice Question = "choice"
	// Outcome is whether a write in doubt happened.
	Outcome Question = "outcome"
	// EventWait is answered by an event.
	EventWait Question = "event"
	// TimeWait is answered by the clock. It is a step's wait, or the time between two long polls.
	TimeWait Question = "time"
)

// Verdict is the kind of an Event.
type Verdict uint8

const (
	// Done is a success, a true condition or a person's yes.
	Done Verdict = iota
	// False is a false condition, a miss, a denial, or a write that did not happen.
	False
	// Fail comes with a Failure.
	Fail
	// Ambiguous says that one(…) met several elements.
	Ambiguous
	// Approve says that the call needs approval of what has this Digest.
	Approve
	// Again asks the handler once more: after Failure.RetryAfter for a poll, or to settle an idempotent write.
	Again
	// Happened settles a write in doubt.
	Happened
	// HappenedWithoutOutput is Happened when nobody has said what the write returned.
	HappenedWithoutOutput
	// Planned hands over a Graph to run, after which the handler is asked again.
	Planned
	// Abandoned says that the handler plans no more after a round that failed, whose failure is then the call's.
	Abandoned
	// Given answers the Input of a call in a test, and ends the call with the output that the test gives.
	Given
	// Expired says that an event or an approval did not come in time.
	Expired
	// Unconfirmed answers the Input or the Ready of a write that is not what a person has confirmed.
	Unconfirmed
	// Keyed answers the Ready of a write of a preview that would take a once_per key, or from a quota.
	Keyed
	// Unknown ends a node of a preview whose output cannot be known before a write is made.
	Unknown
	// Stale says that nothing was done, since another write may have changed what the call's checks read.
	Stale
	// Deadlocked says that nothing was done, since the call gave up waiting for such a write.
	Deadlocked
	// GivenDoubt is Given for a write that the test leaves in doubt.
	GivenDoubt
	// AlreadyMade answers the Input of an undo that has an EarlierCall.
	AlreadyMade

	// TimeOut stops a workflow, or the run if there is no node. It and those below answer no command.
	TimeOut
	// Interrupt stops the run so that it can be resumed.
	Interrupt
	// Reverse stops the run and undoes its writes.
	Reverse
	// Retry makes the failed items of the run's batches again.
	Retry
	// Dropped answers an Evaluate that was not worked out, since nothing of the node may start.
	Dropped
)

// Event answers a command. Like a command, it holds no values.
type Event struct {
	Node    *Node
	Verdict Verdict
	// Count is the length of a List.
	Count int
	// Digest is of the Input of a call that NeedsDigest, or of what an approver sees.
	Digest  uint64
	Failure Failure
	Graph   *Graph
	// HasKeys goes with Approve, and has the call's once_per keys looked up before anybody is asked.
	HasKeys bool
	// Confirm has a person confirm the writes of the Graph, apart from those of the Unattended skills.
	Confirm    bool
	Unattended []string
}

// Failure is what the machine needs to know of an error.
type Failure struct {
	Code       skill.Code
	Fate       skill.Fate
	Retryable  bool
	RetryAfter time.Duration
	// Replaceable says that the skill was unavailable or its output bad, so that a fallback may stand in.
	Replaceable bool
	// Uncounted says that the service refused only for now. The attempt is made again, and the driver sees to the pause.
	Uncounted bool
}
