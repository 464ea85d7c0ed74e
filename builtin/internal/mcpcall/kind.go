// Package mcpcall is the mcp handler kind: one call of a tool on a connection's server.
package mcpcall

import (
	"skillrun/builtin/internal/leaf"
	"skillrun/engine/skill"
	"skillrun/internal/base/files"
	"skillrun/internal/core/config"
	"skillrun/internal/lang/schema"
)

// Keys returns the keys of an mcp block.
func Keys() []string { return []string{"connection", "tool", "arguments"} }

// tool is a decoded mcp block.
type tool struct {
	servers          *Servers
	files            *files.Keeper
	cfg              *config.Config
	connection, name string
	arguments        *skill.Template
}

// Kind returns the mcp kind for a configuration.
func Kind(servers *Servers, keeper *files.Keeper, cfg *config.Config) skill.Kind {
	return func(n *skill.Node, _ *skill.Card) (skill.Binding, skill.Diagnostics) {
		const what = `"mcp"`
		var r skill.Reader
		t := &tool{servers: servers, files: keeper, cfg: cfg}
		binding := skill.Binding{
			Remote: true, Concurrency: leaf.CallsToAService, Build: t.build, Handler: t.handle, Pretend: t.pretend,
			Response: []schema.Field{
				{Name: "text", Type: schema.Of(schema.String), Required: true},
				{Name: "items", Type: schema.Of(schema.List), Required: true},
				{Name: "files", Type: schema.Of(schema.List), Required: true},
				{Name: "is_error", Type: schema.Of(schema.Bool), Required: true},
			},
		}
		if !r.Object(n, what, Keys()...) {
			return binding, r.Found
		}
		leaf.Connection(&r, cfg, r.Require(n, what, "connection"), "mcp", &binding)
		name := leaf.Scalar(&r, r.Require(n, what, "tool"))
		if _, fixed := name.Literal(); name != nil && !fixed {
			r.Errorf(name.Node(), "invalid-value", "the tool cannot be an expression, since it decides what the card does").Hint = "write one card for each tool"
		} else if name != nil {
			t.name = name.Node().Text
		}
		t.connection, t.arguments = binding.Connection, leaf.Map(&r, n.Get("arguments"))
		binding.Templates, binding.IgnoresInput = r.Templates, t.arguments != nil
		return binding, r.Found
	}
}

func (t *tool) build(call *skill.Call) (request any, err error) {
	arguments := call.Input
	if t.arguments != nil || arguments == nil {
		arguments, err = leaf.Object(t.arguments, call.Env, "arguments")
	}
	return map[string]any{"tool": t.name, "arguments": arguments}, err
}
