package engine

import (
	"slices"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/core/store"
)

// state holds the values of one node of the machine.
type state struct {
	run  *run
	node *dag.Node

	input  map[string]any
	output any
	// last is the latest attempt.
	last *attempt
	// err is a failure that arose at this node.
	err *skill.Error
	// task is the one that is queued or being performed.
	task *task
	// graph is set on a node that stands for a whole plan.
	graph *dag.Graph

	started, ended time.Duration
	attempts       int
	inputBytes     int
	completeness   float64
	hasStarted     bool
	cached         bool
	degraded       bool
	finding        finding

	// hasFailedItself says that a failure has arisen at this node. A step that is shown only for that stays shown, so that its
	// record in the journal is replaced when a retry mends it.
	hasFailedItself bool

	// items is the list of a for_each, and filesBeforeList how many of run.fileRows it could have come from.
	items           []any
	filesBeforeList int
	batchRows       *batchRows
	outcomes        []any
	warnings        []string
	orders          knownOrders
	choices         []any
	choiceFor       string
	approval        *Prompt
	approvalTerms   *waitCondition
	sleepTimer      *time.Timer
	polled          time.Duration
	// firstSent is when a write in doubt was first sent.
	firstSent time.Time
	// doubt is the failure that put it in doubt.
	doubt *skill.Error
	// attemptsAtDoubt is how many attempts it had when a person was last asked whether it happened.
	attemptsAtDoubt int
	// resolved says that a person has said whether it happened, and that it has not been sent since.
	resolved bool
	// asksUnder counts the waits at or below the node, and questionsUnder those of them that are for a person.
	asksUnder, questionsUnder int
	// terms and alarm are set if the node's wait can end with no answer, and awaited is then its latest prompt.
	terms   *waitCondition
	alarm   *alarm
	awaited *Prompt
	// isListed says that the records show that wait as open.
	isListed  bool
	timeout   *alarm
	longPolls int
	// waits are the times when there was a question at or below the node.
	waits []wait
	// counted says that the call was added to the figures while a write was in doubt.
	counted bool
	onceKey string
	// isClaimRecorded says that this process has journalled the input with which a workflow took its key.
	isClaimRecorded bool
	// onceMessage and quotaMessage are the card's own words for those refusals, if it has any.
	onceMessage, quotaMessage string
	keyStatus                 keyStatus
	quota                     *store.QuotaUse
	cacheKey                  string
	// service is whom the call goes to, once that is known, and backedOff adds up the pauses that it has asked of this call.
	// Only the call's current task uses them.
	service   string
	backedOff time.Duration
	// lock is set while the call holds its check locks, or is taking them.
	lock *checkLock
	// releaseSlot gives back a workflow's concurrency slot.
	releaseSlot func()
	rounds      []skill.Round
	altered     alterations
	failedCheck failedCheck
	// innerWarnings are those of warnings that tell of the steps inside the card.
	innerWarnings []string
	countedAsCall bool
	// foresight is set on a node of a preview, and confirmed on a plan: the writes of its latest question, by path.
	foresight *foresight
	confirmed map[string]*shownWrite
}

func (s *state) warn(message string) {
	if !slices.Contains(s.warnings, message) {
		s.warnings = append(s.warnings, message)
	}
}

// visible is the output as other steps read it: null unless the step succeeded.
func (r *run) visible(n *dag.Node) any {
	if n.Status != dag.Succeeded {
		return nil
	}
	return r.states[n.ID].output
}

// failureOf returns the error of a node that failed, wherever it arose.
func (r *run) failureOf(n *dag.Node) *skill.Error {
	if n.Status != dag.Failed {
		return nil
	}
	return r.errorAt(n.Cause)
}

func (r *run) errorAt(cause *dag.Node) *skill.Error {
	if err := r.states[cause.ID].err; err != nil {
		return err
	}
	return skill.Errorf(skill.Cancelled, "the same call was made for another step, and cancelled part of the way through")
}
