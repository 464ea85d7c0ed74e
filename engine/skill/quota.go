package skill

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"time"
)

// Quota bounds the total of a write's amounts in any window of time.
type Quota struct {
	// Amount is nil if each call counts as 1, and Per if all calls share one total.
	Amount, Max, Per *Template
	Within           time.Duration
	// History is the id that the journal keeps the totals under, as in OncePer.
	History string
	// Message, if it is not nil, words the refusal.
	Message *Template
}

// Templates returns the expressions that decide whether a call fits, some of which may be nil. A nil quota has none.
func (q *Quota) Templates() []*Template {
	if q == nil {
		return nil
	}
	return []*Template{q.Amount, q.Max, q.Per}
}

// quantity bounds the digits and the exponent, so that no amount can make a total costly to keep.
var quantity = regexp.MustCompile(`^[0-9]{1,40}(\.[0-9]{1,40})?([eE][-+]?[0-9]{1,2})?$`)

// Quantity reads the amount or the max of a quota exactly. It returns nil unless v is a number of zero or more, or the text of one.
func Quantity(v any) *big.Rat {
	text, _ := v.(string)
	if number, isNumber := v.(json.Number); isNumber {
		text = string(number)
	}
	if !quantity.MatchString(text) {
		return nil
	}
	exact, _ := new(big.Rat).SetString(text)
	return exact
}

func (r *Reader) quota(n *Node, card *Card) *Quota {
	const what = `"quota"`
	if !r.Object(n, what, "amount", "max", "within", "per", "message", "history") {
		return nil
	}
	return &Quota{
		Amount: r.quantity(n.Get("amount")), Max: r.quantity(r.Require(n, what, "max")), Per: r.Template(n.Get("per")),
		Within: cmp.Or(r.Duration(n.Get("within")), Forever), History: r.history(n.Get("history"), card),
		Message: r.Template(n.Get("message")),
	}
}

func (r *Reader) quantity(n *Node) *Template {
	template := r.Template(n)
	if template == nil {
		return nil
	}
	if v, isLiteral := template.Literal(); isLiteral && Quantity(v) == nil {
		r.Errorf(n, "invalid-value", "this must be a number of zero or more").Hint = "write a number, or an expression such as ${{ input.amount }}"
	}
	return template
}

// maxFailures reads that key of a step, which is nil if it is not set.
func (r *Reader) maxFailures(step *Node) *int {
	n := step.Get("max_failures")
	if n == nil {
		return nil
	}
	if step.Get("for_each") == nil {
		r.Errorf(step.Key("max_failures"), "misplaced-field", `"max_failures" counts items, and this step has no "for_each"`).
			Hint = `move it to the step that has "for_each"`
	}
	return new(r.Int(n, 0))
}
