package expr

// Fact is a part of a condition, with its value.
type Fact struct {
	Text string
	// Value is Absent if the part has none.
	Value any
}

// Facts returns what explains a condition's result, in written order: the values that it compares, and those that it reads.
func (t *Template) Facts(env Env) (facts []Fact) {
	t.eachExpression(func(e *expression) {
		anyName := func(Ref) bool { return true }
		isCompared := map[*node]bool{}
		markCompared(e.root, isCompared)
		e.root.walk(func(n *node) {
			isRead := n.form == path && n.base == nil
			switch {
			case isCompared[n] && len(e.readsIn(n)) > 0, isRead && e.readsOnly(n, anyName):
			case isRead:
				// An index has a value only inside its loop or its let, so the read is shown up to there.
				short := *n
				short.steps, short.args = n.steps[:len(e.refs[n.ref].Path)], nil
				n = &short
			default:
				return
			}
			v, err := e.evalPart(n, env)
			if err != nil {
				v = Absent
			}
			facts = append(facts, Fact{n.String(), v})
		})
	})
	return facts
}

// markCompared marks the two sides of each comparison that a condition joins with && and ||.
func markCompared(n *node, isCompared map[*node]bool) {
	for _, arg := range n.args {
		if n.form == logic {
			markCompared(arg, isCompared)
		} else if n.form == apply && n.fn.infix {
			isCompared[arg] = true
		}
	}
}

// evalPart evaluates a node that reads no local name from outside itself.
func (e *expression) evalPart(n *node, env Env) (any, error) {
	return (&expression{scalar: e.scalar, from: e.from, to: e.to, root: n, refs: e.refs}).eval(env, false)
}
