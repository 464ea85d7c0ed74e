package builtin

import (
	"context"

	"skillrun/engine/skill"
	"skillrun/internal/lang/expr"
)

// valueKind answers with its own block.
func valueKind(n *skill.Node, _ *skill.Card) (skill.Binding, skill.Diagnostics) {
	var r skill.Reader
	body := r.Template(n)
	return skill.Binding{
		Effect: skill.Read, Templates: r.Templates, Body: body, IgnoresInput: true,
		Build: func(call *skill.Call) (any, error) {
			v, err := body.Eval(call.Env)
			if expr.IsAbsent(v) {
				v = nil
			}
			return v, err
		},
		Handler: func(_ context.Context, call *skill.Call) (skill.Response, error) {
			return skill.Response{Body: call.Request}, nil
		},
	}, r.Found
}
