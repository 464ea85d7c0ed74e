package skill

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"time"

	"skillrun/internal/base/value/calendar"
)

// Quota bounds the total of a write's amounts in any window of time.
type Quota struct {
	// Amount is nil if each call counts as 1, and Per if all calls share one total.
	Amount, Max, Per *Template
	// Within is how long a call counts, unless Period is set: then it counts until that ends.
	Within time.Duration
	Period Period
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

// Period is a unit of the calendar. A week starts on Monday.
type Period string

// These are the values of a quota's within that are not lengths of time.
const (
	CalendarDay   Period = "calendar_day"
	CalendarWeek  Period = "calendar_week"
	CalendarMonth Period = "calendar_month"
)

// End returns when the period that includes a moment is over, in the moment's time zone.
func (p Period) End(moment time.Time) time.Time {
	year, month, day := moment.Date()
	switch p {
	case CalendarMonth:
		month, day = month+1, 1
	case CalendarWeek:
		day += 7 - (int(moment.Weekday())+6)%7
	default:
		day++
	}
	return calendar.Reached(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), moment.Location())
}

var startsWithLetter = regexp.MustCompile(`^[A-Za-z]`)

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
	quota := &Quota{
		Amount: r.quantity(n.Get("amount")), Max: r.quantity(r.Require(n, what, "max")), Per: r.Template(n.Get("per")),
		History: r.history(n.Get("history"), card), Message: r.Template(n.Get("message")),
	}
	// A length of time starts with a digit, so any other word was meant as a period.
	if within := n.Get("within"); within != nil && startsWithLetter.MatchString(within.Text) {
		quota.Period = Period(r.OneOf(within, string(CalendarDay), string(CalendarWeek), string(CalendarMonth)))
	} else {
		quota.Within = cmp.Or(r.Duration(within), Forever)
	}
	return quota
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
