package skill

import (
	"cmp"
	"strings"
	"time"

	"skillrun/internal/lang/yamlx"
)

const (
	defaultAttempts   = 3
	defaultDelay      = 200 * time.Millisecond
	defaultMaxDelay   = 10 * time.Second
	remoteCallsAtOnce = 20
	remoteReadsInRun  = 20
	// remoteWritesInRun also bounds how many writes of a batch a crash can leave in doubt.
	remoteWritesInRun = 3
)

// policy reads the keys that govern a call. A key that does not suit the card is an error if the card itself (own)
// sets it, and is passed over if it came from the domain's defaults.
func (r *Reader) policy(card *Card, own *Node) {
	n, isWorkflow := card.Node, card.Binding.Workflow != nil
	suited := func(key string, suits bool, why, hint string) *Node {
		if suits || card.Kind == "" {
			return n.Get(key)
		}
		if at := own.Key(key); at != nil && own.Get(key).Value() != false {
			r.Errorf(at, "misplaced-field", "%q %s", key, why).Hint = hint
		}
		return nil
	}
	forWrites := func(key string) *Node {
		return suited(
			key,
			card.Effect == Write || isWorkflow,
			"is for writes, and this card is a read",
			"add `effect: write` if it changes something, or remove the key",
		)
	}
	forLeaves := func(key string) *Node {
		return suited(key, !isWorkflow, "cannot be set on a workflow", "set it on the cards that the steps call")
	}

	card.Idempotent = r.idempotent(forLeaves("idempotent"))
	card.OncePer = r.oncePer(forWrites("once_per"), card)
	card.Quota = r.quota(forWrites("quota"), card)
	card.Undo = r.undo(forWrites("undo"))
	card.Cache = r.Duration(
		suited(
			"cache",
			card.Effect == Read,
			"is for reads, and this card is a write",
			"add `effect: read` if it changes nothing, or remove the key",
		),
	)
	card.Fallbacks = r.fallbacks(n.Get("fallback"))
	card.Approval = r.approval(n.Get("approval"))
	card.Confirm = r.confirm(n.Get("confirm"))
	card.Timeout = r.Duration(n.Get("timeout"))
	card.Retry = r.retry(forLeaves("retry"), card)
	card.Rate, card.Concurrency = r.Rate(n.Get("rate_limit")), r.Int(n.Get("concurrency"), 1)
	if card.Concurrency == 0 && card.Binding.Remote {
		card.Concurrency, card.RunConcurrency = cmp.Or(card.Binding.Concurrency, remoteCallsAtOnce), remoteReadsInRun
		if card.Effect == Write {
			card.RunConcurrency = remoteWritesInRun
		}
	}
	card.Rollout = r.rollout(n.Get("rollout"))
	card.AllowedCallers = r.Strings(n.Get("allowed_callers"))
	if list := n.Get("allowed_callers"); list != nil && len(card.AllowedCallers) == 0 && list.Kind != yamlx.Map {
		r.Errorf(list, "invalid-value", `"allowed_callers" names nobody`).Hint = "list the callers, or remove the key to allow all"
	}
}

func (r *Reader) idempotent(n *Node) time.Duration {
	if n == nil || n.Kind != yamlx.Bool {
		return r.Duration(n)
	}
	if r.Bool(n) {
		return Forever
	}
	return 0
}

func (r *Reader) oncePer(n *Node, card *Card) *OncePer {
	const what = `"once_per"`
	if !r.Object(n, what, "key", "within", "message", "history") {
		return nil
	}
	once := &OncePer{Key: r.Template(r.Require(n, what, "key")), Within: cmp.Or(r.Duration(n.Get("within")), Forever)}
	once.History, once.Message = r.history(n.Get("history"), card), r.Template(n.Get("message"))
	if _, constant := once.Key.Literal(); once.Key != nil && constant && once.Within == Forever {
		r.Errorf(n.Get("key"), "invalid-value", "this key is the same for every call, so the skill could only ever run once").Hint =
			"write an expression, such as ${{ input.order_id }}"
	}
	return once
}

// history reads the id under which a once_per or a quota is remembered.
func (r *Reader) history(n *Node, card *Card) string {
	if n == nil {
		return card.ID
	}
	before := len(r.Found)
	id := r.String(n)
	domain, name, hasDomain := strings.Cut(id, ".")
	if !hasDomain {
		name = id
	}
	if len(r.Found) == before && (!IsName(domain) || !IsName(name)) {
		r.Errorf(n, "bad-name", "%q cannot be a skill's id", id).Hint = "write the id that the card had before, such as finance.pay_stipend"
	}
	if card.Grants != nil {
		// An installed card must not use up the keys or the quota of a card outside its domain.
		return card.DomainName() + "." + name
	}
	return id
}

func (r *Reader) undo(n *Node) *Step {
	if n != nil && n.Kind == yamlx.String {
		return r.step(n)
	}
	if !r.Object(n, `"undo"`, "skill", "with") {
		return nil
	}
	step := &Step{Node: n}
	r.call(step)
	return step
}

func (r *Reader) fallbacks(n *Node) []Fallback {
	items := []*Node{n}
	if n == nil || n.Kind == yamlx.List || n.Kind == yamlx.Null {
		items = r.List(n)
	}
	var fallbacks []Fallback
	for _, item := range items {
		if item.Kind == yamlx.String {
			fallbacks = append(fallbacks, Fallback{Call: r.step(item)})
			continue
		}
		before := len(r.Found)
		if !r.Object(item, "a fallback", "skill", "with", "stale", "value") {
			continue
		}
		switch r.oneKeyOf(item, "a fallback", len(r.Found) > before, "skill", "stale", "value") {
		case "skill":
			step := &Step{Node: item}
			r.call(step)
			fallbacks = append(fallbacks, Fallback{Call: step})
		case "stale":
			fallbacks = append(fallbacks, Fallback{Stale: r.Duration(item.Get("stale"))})
		case "value":
			fallbacks = append(fallbacks, Fallback{Value: r.Template(item.Get("value"))})
		}
	}
	return fallbacks
}

func (r *Reader) approval(n *Node) *Approval {
	switch {
	case n == nil:
		return nil
	case n.Kind == yamlx.Bool && !r.Bool(n):
		return nil
	case n.Kind == yamlx.Bool:
		return &Approval{}
	case n.Kind == yamlx.String:
		return &Approval{If: r.Condition(n)}
	}
	r.Object(n, `"approval"`, "if", "by", "message", "expires", "escalate")
	approval := &Approval{If: r.Condition(n.Get("if")), Message: r.Template(n.Get("message")), By: r.Strings(n.Get("by"))}
	approval.Expires = r.length(n.Get("expires"))
	approval.Escalate = r.escalation(n.Get("escalate"), FixedLength(approval.Expires))
	return approval
}

func (r *Reader) retry(n *Node, card *Card) Retry {
	var set Retry
	if n != nil && n.Kind == yamlx.Number {
		set.Attempts = r.Int(n, 1)
	} else if r.Object(n, `"retry"`, "attempts", "delay", "max_delay") {
		set = Retry{r.Int(n.Get("attempts"), 1), r.Duration(n.Get("delay")), r.Duration(n.Get("max_delay"))}
	}
	attempts := defaultAttempts
	if n == nil && card.Effect == Write && card.Idempotent == 0 {
		attempts = 1
	}
	delay := cmp.Or(set.Delay, defaultDelay)
	return Retry{cmp.Or(set.Attempts, attempts), delay, cmp.Or(set.MaxDelay, max(delay, defaultMaxDelay))}
}
