package dag

import (
	"encoding/json"
	"fmt"
	"time"

	"skillrun/internal/base/value"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/yamlx"
)

// LongestWait keeps a moment within what the journal can store.
const LongestWait = 100 * 365 * 24 * time.Hour

// WaitLength reads the value of a wait's `for` or `timeout`.
func WaitLength(v any) (time.Duration, error) {
	text, _ := v.(string)
	if number, isNumber := v.(json.Number); isNumber {
		// A duration in an expression is a number of seconds.
		text = value.Text(number) + "s"
	}
	length, err := yamlx.ParseDuration(text)
	if err != nil || length > LongestWait {
		return 0, UnfitForWait(v, "a length of time such as 90s, 2h or 14d, of 100 years at most")
	}
	return length, nil
}

// WaitEnd reads the value of a wait's `until`.
func WaitEnd(v any, now time.Time, zone *time.Location) (time.Time, error) {
	text, _ := v.(string)
	until, isTime := expr.ParseTime(text, zone)
	if !isTime || until.Sub(now) > LongestWait {
		return time.Time{}, UnfitForWait(v, "a time such as 2027-01-03T09:30:00, within 100 years")
	}
	return until, nil
}

// UnfitForWait says what one of a wait's values should have been.
func UnfitForWait(v any, want string) error {
	if expr.IsAbsent(v) {
		v = nil
	}
	return fmt.Errorf("this must be %s, and it is %s", want, value.Brief(v, 80))
}
