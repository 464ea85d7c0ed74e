package expr

import (
	"slices"

	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
)

// UnfitArgument is an argument whose value is known before any run, and which its function cannot take.
type UnfitArgument struct {
	Pos           diag.Pos
	Problem, Cure string
}

// UnfitArguments tries each argument that reads only known names, as compiling tries the constant ones. It passes over an
// argument that is behind a condition on a known name, since the condition may be there to keep that value away.
func (t *Template) UnfitArguments(env Env, isKnown func(Ref) bool) (unfit []UnfitArgument) {
	if t == nil {
		return nil
	}
	if t.shape == wholeShape && !t.whole.faulty {
		return t.whole.unfitArguments(t.whole.root, env, isKnown)
	}
	for _, part := range t.parts {
		unfit = append(unfit, part.Expr.UnfitArguments(env, isKnown)...)
	}
	for _, child := range t.children {
		unfit = append(unfit, child.UnfitArguments(env, isKnown)...)
	}
	return unfit
}

func (e *expression) unfitArguments(n *node, env Env, isKnown func(Ref) bool) (unfit []UnfitArgument) {
	if n.form == constant {
		return nil
	}
	if n.base != nil {
		unfit = e.unfitArguments(n.base, env, isKnown)
	}
	for i, arg := range n.args {
		unfit = append(unfit, e.unfitArguments(arg, env, isKnown)...)
		if (n.form == choice || n.form == logic) && slices.ContainsFunc(e.readsIn(arg), isKnown) && i == 0 {
			break
		}
		if n.form != apply || n.fn.param(i).convert == nil || !e.readsOnly(arg, isKnown) {
			continue
		}
		p := n.fn.param(i)
		v, err := e.evalPart(arg, env)
		if err != nil || kindOf(v)&p.kind == 0 {
			continue
		}
		if _, problem := p.convert(newFrame(e, env, n), v); problem != nil {
			what := arg.String() + " is " + value.Brief(v, 80) + ", which " + problem.what
			unfit = append(unfit, UnfitArgument{e.scalar.PosAt(arg.start()), what, problem.cure})
		}
	}
	return unfit
}

// readsOnly reports whether a node reads known names, and nothing else.
func (e *expression) readsOnly(n *node, isKnown func(Ref) bool) bool {
	readsLocal := false
	n.walk(func(part *node) { readsLocal = readsLocal || part.form == variable || part.form == pointer })
	reads := e.readsIn(n)
	return !readsLocal && len(reads) > 0 && !slices.ContainsFunc(reads, func(ref Ref) bool { return !isKnown(ref) })
}
