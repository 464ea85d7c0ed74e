// Package command is the command handler kind. It starts a program with no shell, and keeps input from becoming
// an option, a script or the program itself.
package command

import (
	"path"
	"slices"
	"strings"

	"skillrun/builtin/internal/leaf"
	"skillrun/engine/skill"
	"skillrun/internal/base/files"
	"skillrun/internal/core/config"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
)

// Keys returns the keys of a command block.
func Keys() []string { return []string{"run", "env", "dir", "stdin"} }

// program is a decoded command block.
type program struct {
	runner          *Runner
	files           *files.Keeper
	cfg             *config.Config
	run             []argument
	env, dir, stdin *skill.Template
}

// Kind returns the command kind for a configuration.
func Kind(runner *Runner, keeper *files.Keeper, cfg *config.Config) skill.Kind {
	return func(n *skill.Node, _ *skill.Card) (skill.Binding, skill.Diagnostics) {
		var r skill.Reader
		p := &program{runner: runner, files: keeper, cfg: cfg}
		binding := skill.Binding{
			Secrets: true, Remote: true, Build: p.build, Handler: p.handle, Pretend: p.pretend,
			Response: []schema.Field{
				{Name: "exit_code", Type: schema.Of(schema.Integer), Required: true},
				{Name: "stdout", Type: schema.Of(schema.String), Required: true},
				{Name: "stderr", Type: schema.Of(schema.String), Required: true},
			},
		}
		if n.Kind == yamlx.String || n.Kind == yamlx.List {
			r.Errorf(n, "wrong-type", `"command" must hold "run"`).Hint = "on the next line, indented, write `run: [program, argument, …]`"
			return binding, r.Found
		}
		if !r.Object(n, `"command"`, Keys()...) {
			return binding, r.Found
		}
		p.run = readRun(&r, r.Require(n, `"command"`, "run"))
		p.env, p.dir, p.stdin = readEnv(&r, n.Get("env")), leaf.Scalar(&r, n.Get("dir")), r.Template(n.Get("stdin"))
		binding.IgnoresInput = p.stdin != nil
		binding.Scripts = p.beside(&r, p.inspect(&r))
		binding.Templates = r.Templates
		return binding, r.Found
	}
}

func readRun(r *skill.Reader, n *skill.Node) (run []argument) {
	if n == nil {
		return nil
	}
	if len(n.Items) == 0 {
		r.Errorf(n, "wrong-type", `"run" must be a list of the program and its arguments, since no shell splits it`).Hint =
			"write it as in [python3, report.py, --weekly]"
		return nil
	}
	before := len(r.Found)
	for _, item := range n.Items {
		if item.Kind == yamlx.Null || item.Kind == yamlx.List || item.Kind == yamlx.Map {
			r.Errorf(item, "wrong-type", "an argument must be text").Hint = "put it in quotes"
			continue
		}
		run = append(run, newArgument(r.Template(item)))
	}
	if len(r.Found) > before {
		return nil
	}
	if first, _, spaced := strings.Cut(run[0].prefix, " "); run[0].literal && (first == "" || spaced && !strings.ContainsAny(first, `/\`)) {
		r.Errorf(n.Items[0], "invalid-value", "%q is not the name of a program", run[0].prefix).Hint =
			"write the program and each argument as an item of its own, as in [ls, -l]"
		return nil
	}
	return run
}

func readEnv(r *skill.Reader, n *skill.Node) *skill.Template {
	if r.Entries(n) == nil {
		return nil
	}
	t := r.Template(n)
	fields, _ := t.Fields()
	for _, field := range fields {
		switch name := field.Key.Text; {
		case name == "" || strings.ContainsAny(name, "=\x00"):
			r.Errorf(field.Key, "invalid-value", "%q cannot be the name of an environment variable", name).Hint = "write each as NAME: value"
		case loadsCode(name) && leaf.FromOutside(field.Value):
			r.Errorf(field.Value.Node(), ruleInjection, "%s decides which code runs, so the input cannot set it", name).Hint =
				"write a fixed value, or use a variable of another name"
		}
	}
	return t
}

func loadsCode(variable string) bool {
	variable = strings.ToUpper(variable)
	return strings.HasPrefix(variable, "LD_") || strings.HasPrefix(variable, "DYLD_") || slices.Contains([]string{
		"PATH", "BASH_ENV", "SHELLOPTS", "PS4", "NODE_OPTIONS", "NODE_PATH", "PYTHONPATH", "PYTHONHOME", "PERL5OPT", "PERL5LIB",
		"RUBYOPT", "RUBYLIB", "JAVA_TOOL_OPTIONS", "CLASSPATH", "GIT_SSH", "GIT_SSH_COMMAND",
	}, variable)
}

// beside returns the files that run names by a relative path, as paths from the card's folder.
func (p *program) beside(r *skill.Reader, files []argument) (scripts []*skill.Node) {
	_, fixed := p.dir.Literal()
	for _, file := range files {
		script := *file.Node()
		switch {
		case !file.literal || isRooted(script.Text):
		case leaf.FromOutside(p.dir):
			r.Errorf(p.dir.Node(), ruleInjection, "this lets the input choose which %s is run", script.Text).Hint = `remove "dir", and pass the folder as an argument`
			return nil
		case p.dir == nil:
			scripts = append(scripts, file.Node())
		case fixed && !isRooted(p.dir.Node().Text):
			script.Text = path.Join(p.dir.Node().Text, script.Text)
			scripts = append(scripts, &script)
		}
	}
	return scripts
}

// isRooted reports whether a path is absolute on any system, so that lint says the same everywhere.
func isRooted(name string) bool {
	return strings.IndexAny(name, `/\`) == 0 || strings.IndexByte(name, ':') == 1
}
