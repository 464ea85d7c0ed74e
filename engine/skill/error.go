package skill

import (
	"context"
	"errors"
	"fmt"
	"time"

	"skillrun/internal/base/wording"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
)

// Code is the kind of a failure.
type Code string

// Every failure has one of these codes.
const (
	InvalidInput   Code = "invalid_input"
	NotFound       Code = "not_found"
	Forbidden      Code = "forbidden"
	CheckFailed    Code = "check_failed"
	InvalidOutput  Code = "invalid_output"
	Timeout        Code = "timeout"
	Unavailable    Code = "unavailable"
	RateLimited    Code = "rate_limited"
	HandlerFailed  Code = "handler_failed"
	Cancelled      Code = "cancelled"
	OutcomeUnknown Code = "outcome_unknown"
	// ApprovalExpired is the denial of a call that nobody approved in time.
	ApprovalExpired Code = "approval_expired"
)

// CheckCodes returns the codes that a card's check may fail with.
func CheckCodes() []string {
	return []string{
		string(InvalidInput), string(NotFound), string(Forbidden), string(CheckFailed), string(InvalidOutput),
		string(Timeout), string(Unavailable), string(RateLimited), string(HandlerFailed), string(OutcomeUnknown),
	}
}

// CodeType returns the type that expressions read a failure's code as.
func CodeType() *schema.Type {
	return &schema.Type{Kind: schema.String, ErrorCodes: append(CheckCodes(), string(Cancelled), string(ApprovalExpired))}
}

// Transient reports whether the code says that the skill may work if it is asked again.
func (c Code) Transient() bool { return c == Timeout || c == Unavailable || c == RateLimited }

// Reason tells apart the failures that share a code.
type Reason string

// These are the reasons for a CheckFailed that no check of the card gave.
const (
	// OncePerReason says that another call has the write's once_per key.
	OncePerReason Reason = "once_per"
	// QuotaReason says that the write does not fit its quota.
	QuotaReason Reason = "quota"
)

// Guard identifies the once_per or quota that refused a write, which may be that of a workflow around it.
type Guard struct {
	// Skill is the id of the card that has the guard.
	Skill string `json:"skill"`
	// UsedMessage says that the refusal is in the words of the guard's message.
	UsedMessage bool `json:"used_message,omitempty"`
	// KeyHolder is set with InputDiffers. It is the run's id and the path of the call that has the key, with a space between them.
	KeyHolder string `json:"key_holder,omitempty"`
}

// Fate is what a failure tells of a write. Reads ignore it.
type Fate string

const (
	// Unknown means that the write may have been sent, and no answer settled it.
	Unknown Fate = ""
	// Refused means that the write certainly did not happen.
	Refused Fate = "refused"
	// Broke means that the write ended in failure, but may have done part of its work.
	Broke Fate = "broke"
	// Happened means that the write succeeded, and something after it failed.
	Happened Fate = "happened"
)

// Error is the failure of a call. Its message tells a person or a model what to do next.
type Error struct {
	Code      Code   `json:"code"`
	Message   string `json:"message"`
	Reason    Reason `json:"reason,omitempty"`
	Retryable bool   `json:"retryable"`
	// InputDiffers says that a call which once_per refused is known not to be a copy of the call that has the key.
	InputDiffers bool `json:"input_differs,omitempty"`
	// Guard is set with Reason.
	Guard Guard `json:"-"`
	// RetryAfter is how long the service asked to be left alone.
	RetryAfter time.Duration `json:"-"`
	Fate       Fate          `json:"-"`
	// Advice is the part of Message that Advise added. It is not shown for a write in doubt, which must not simply be tried again.
	Advice string `json:"-"`
	// OwnLimit says that a RateLimited failure comes from a limit of this process, and says nothing of the service.
	OwnLimit bool `json:"-"`
	// Wording gives Message in other languages. It may be nil, and counts only while it still fits Message.
	Wording *wording.Text `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes a failure with the retryability and fate that its code implies.
func Errorf(code Code, format string, args ...any) *Error {
	e := &Error{Code: code, Message: fmt.Sprintf(format, args...), Retryable: code.Transient()}
	switch code {
	case InvalidInput, NotFound, Forbidden, CheckFailed, RateLimited, ApprovalExpired:
		e.Fate = Refused
	case HandlerFailed, InvalidOutput:
		e.Fate = Broke
	}
	return e
}

// WordedError is Errorf for a message that people can be shown in their own language.
func WordedError(code Code, key wording.Key, fields ...any) *Error {
	e := Errorf(code, "")
	e.Reword(wording.New(key, fields...))
	return e
}

// Reword replaces the failure's message.
func (e *Error) Reword(text *wording.Text) { e.Message, e.Wording = text.In(wording.English), text }

// Text returns the message for any language.
func (e *Error) Text() *wording.Text { return wording.OfFailure(string(e.Code), e.Message, e.Wording) }

// In returns a copy of the failure with its message in a language; nil gives nil.
func (e *Error) In(language wording.Language) *Error {
	if e == nil {
		return nil
	}
	shown := *e
	shown.Message = e.Text().In(language)
	return &shown
}

// With returns a copy of the failure with another fate.
func (e Error) With(fate Fate) *Error {
	e.Fate = fate
	return &e
}

// Advise returns a copy of the failure whose message ends with advice on trying again.
func (e Error) Advise(advice string) *Error {
	e.Advice = "; " + advice
	e.Message += e.Advice
	return &e
}

// AsError classifies any error as a failure; nil gives nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if fault, ok := errors.AsType[*expr.Error](err); ok && fault.NotFound {
		return Errorf(NotFound, "%v", err)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Errorf(Timeout, "%v", err)
	case errors.Is(err, context.Canceled):
		return Errorf(Cancelled, "%v", err)
	}
	return Errorf(HandlerFailed, "%v", err)
}
