// Package prompting is what every handler that asks a model needs: texts with nothing sensitive in them, exchanges
// that are journalled, and answers held to a card's output.
package prompting

import (
	"context"
	"errors"
	"strings"
	"time"

	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/lang/expr"
)

// ErrUnanswered is what a prompt ends with while it waits for an answer by hand. That is a pause, and not a failure.
var ErrUnanswered = errors.New("the prompt has no answer yet")

// FieldMasker is an Env that knows which fields of its values are x-sensitive.
type FieldMasker interface {
	// WithFieldsMasked returns the Env with the mask in each of those fields, however short its value.
	WithFieldsMasked() expr.Env
}

// Write evaluates a text, hiding what is sensitive or secret in its values. One optional input that is absent gives "".
func Write(t *skill.Template, call *skill.Call, cfg *config.Config) (string, error) {
	secrets := cfg.Masker.Distinct()
	hide := func(text string) string { return secrets.Text(call.Redact(text)) }
	if parts := t.Parts(); len(parts) == 1 && parts[0].Expr != nil {
		v, err := t.Eval(envOf(t, call))
		if err != nil || v == nil || expr.IsAbsent(v) {
			return "", err
		}
		return hide(value.Text(v)), nil
	}
	var out strings.Builder
	for _, part := range t.Parts() {
		out.WriteString(part.Text)
		if part.Expr != nil {
			text, err := part.Expr.Text(envOf(part.Expr, call))
			if err != nil {
				return "", err
			}
			out.WriteString(hide(text))
		}
	}
	return out.String(), nil
}

// envOf masks the fields of a value that is only passed on. An expression that works on a value needs the true one.
func envOf(expression *skill.Template, call *skill.Call) expr.Env {
	_, passesOn := expression.Reference()
	if env, ok := call.Env.(FieldMasker); ok && passesOn {
		return env.WithFieldsMasked()
	}
	return call.Env
}

// Ask puts an exchange's request to a model, and reports the whole exchange.
func Ask(ctx context.Context, report func(skill.Exchange), model llm.Model, exchange skill.Exchange) (string, error) {
	started := time.Now()
	reply, err := model.Generate(ctx, exchange.Request)
	exchange.Took(started)
	exchange.Answer, exchange.Usage = reply.Text, reply.Usage
	if named, ok := model.(interface{ Name() string }); ok {
		exchange.Model = named.Name()
	}
	if err != nil {
		exchange.Error = err.Error()
	}
	report(exchange)
	return strings.TrimSpace(reply.Text), err
}

// Failure classifies a model's error.
func Failure(err error) *skill.Error {
	fault, ok := errors.AsType[*llm.Error](err)
	if !ok {
		return skill.AsError(err)
	}
	code, known := map[llm.Kind]skill.Code{
		llm.Unavailable: skill.Unavailable, llm.RateLimited: skill.RateLimited, llm.Timeout: skill.Timeout,
		llm.Unauthorized: skill.Forbidden, llm.CutOff: skill.InvalidOutput,
	}[fault.Kind]
	if !known {
		code = skill.HandlerFailed
	}
	failed := skill.Errorf(code, "%v", err)
	failed.RetryAfter = fault.RetryAfter
	return failed
}
