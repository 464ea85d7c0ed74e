package expr

import (
	"slices"

	"skillrun/internal/base/diag"
)

// Ref is one read of a top-level name.
type Ref struct {
	Root string
	// Path is the field names that follow, up to the first index or computed key.
	Path []string
	// Guarded says that the expression provides for a null in place of Root.Path[0].
	Guarded bool
	// Pos is where Root is written.
	Pos diag.Pos
}

// Name returns the first element of the path, such as a step's id, or "".
func (r Ref) Name() string {
	if len(r.Path) == 0 {
		return ""
	}
	return r.Path[0]
}

// Refs returns every read of a top-level name, in written order.
func (t *Template) Refs() []Ref { return t.appendRefs(nil) }

func (t *Template) appendRefs(refs []Ref) []Ref {
	if t == nil || t.shape == literalShape {
		return refs
	}
	if t.shape == wholeShape {
		return append(refs, t.whole.refs...)
	}
	for _, part := range t.parts {
		refs = part.Expr.appendRefs(refs)
	}
	for _, child := range t.children {
		refs = child.appendRefs(refs)
	}
	return refs
}

// FieldsUnder reports whether the template reads a field of this name, from any value, and returns the fields that it reads from that.
func (t *Template) FieldsUnder(name string) (fields []string, isRead bool) {
	visit := func(n *node) {
		for i, s := range n.steps {
			isRead = isRead || s.key == name
			if field, isField := s.key.(string); isField && i > 0 && n.steps[i-1].key == name {
				fields = append(fields, field)
			}
		}
	}
	t.eachExpression(func(e *expression) { e.root.walk(visit) })
	return fields, isRead
}

// Reference returns the one read of a template that is nothing but a top-level name and field names.
func (t *Template) Reference() (Ref, bool) {
	if t == nil || t.shape != wholeShape || !t.whole.root.isPlain() || len(t.whole.refs[0].Path) < len(t.whole.root.steps) {
		return Ref{}, false
	}
	return t.whole.refs[0], true
}

// collector gathers the reads of an expression.
type collector struct {
	*expression
	tested []bool // for each ref, whether it is compared with null
	// lefts are the ranges of refs on the left of each && and || that the current node is on the right of.
	lefts [][2]int
}

// collect records the reads below n. guarded says that its surroundings provide for any null, and tested that they
// compare it with null.
func (c *collector) collect(n *node, guarded, tested bool) {
	first := len(c.refs)
	if n.base != nil {
		c.collect(n.base, guarded, tested)
	} else if n.form == path {
		c.add(n, guarded, tested)
	}
	for i, arg := range n.args {
		switch {
		case n.form == nullTest:
			c.collect(arg, true, true)
		case n.form == coalesce && i == 0, n.form == choice && i > 0:
			c.collect(arg, true, tested)
		case n.form == logic && i == 1:
			c.lefts = append(c.lefts, [2]int{first, len(c.refs)})
			c.collect(arg, guarded, tested)
			c.lefts = c.lefts[:len(c.lefts)-1]
		default:
			c.collect(arg, guarded, tested)
		}
	}
}

func (c *collector) add(n *node, guarded, tested bool) {
	ref := Ref{Root: n.name, Pos: c.scalar.PosAt(n.at)}
	for _, s := range n.steps {
		name, _ := s.key.(string)
		if name == "" {
			break
		}
		if ref.Path == nil {
			ref.Path = make([]string, 0, len(n.steps))
		}
		ref.Path = append(ref.Path, name)
	}
	ref.Guarded = guarded || n.tolerates(min(len(ref.Path), 1)-1) || c.testedOnLeft(ref)
	n.ref = len(c.refs)
	c.refs, c.tested = append(c.refs, ref), append(c.tested, tested)
}

func (c *collector) testedOnLeft(ref Ref) bool {
	for _, left := range c.lefts {
		for i := left[0]; i < left[1]; i++ {
			if c.tested[i] && c.refs[i].Root == ref.Root && c.refs[i].Name() == ref.Name() {
				return true
			}
		}
	}
	return false
}

// readsSecrets reports whether any value in the expression could be a credential: those of cards come from secrets,
// and those of the configuration from env and token.
func (e *expression) readsSecrets() bool {
	return slices.ContainsFunc(e.refs, func(r Ref) bool { return r.Root == "secrets" || r.Root == "env" || r.Root == "token" })
}
