package diff

import (
	"cmp"
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// placedValue is a scalar of a card, with a place such as "handler.http.query.member_id".
type placedValue struct {
	place    string
	template *expr.Template
}

// whatReadsCaller flags each value that read who the caller is, directly or through the card's steps, and is not as it was.
func (a *guardAudit) whatReadsCaller(was, now *dag.Skill) {
	isCaller := func(ref expr.Ref) bool { return ref.Root == "caller" }
	earlier, current := placedValues(was), placedValues(now)
	for _, old := range onlyIn(earlier, current) {
		if !slices.ContainsFunc(throughSteps(was, old.template.Refs()), isCaller) {
			continue
		}
		var replacement any
		for _, added := range onlyIn(current, earlier) {
			if added.place == old.place {
				replacement = added.template.Node().Value()
				break
			}
		}
		a.flagEdit(now.ID, old.place+", which read who the caller is,", old.template.Node().Value(), replacement)
	}
}

func onlyIn(values, others []placedValue) []placedValue {
	left := map[[2]string]int{}
	for _, other := range others {
		left[[2]string{other.place, other.meaning()}]++
	}
	return slices.DeleteFunc(slices.Clone(values), func(v placedValue) bool {
		key := [2]string{v.place, v.meaning()}
		left[key]--
		return left[key] >= 0
	})
}

// meaning leaves out how expressions are spelled, and the words around them in prose, such as an agent's instructions.
func (v placedValue) meaning() string {
	parts := v.template.Parts()
	if !slices.ContainsFunc(parts, func(part expr.Part) bool { return strings.Contains(part.Text, " ") }) {
		return v.template.Canonical(nil)
	}
	var expressions []string
	for _, part := range parts {
		if part.Expr != nil {
			expressions = append(expressions, part.Expr.Canonical(nil))
		}
	}
	return strings.Join(expressions, " ")
}

// placedValues returns the scalars of a card outside its guards, which are compared whole.
func placedValues(s *dag.Skill) (values []placedValue) {
	for _, key := range append(workKeys(), "undo") {
		values = appendValues(values, key, s.Node.Get(key))
	}
	return values
}

// appendValues places a step by its id, and no item by its index, so that adding one to a list moves no other.
func appendValues(values []placedValue, place string, n *skill.Node) []placedValue {
	if n == nil {
		return values
	}
	for _, field := range n.Fields {
		values = appendValues(values, place+"."+field.Key.Text, field.Value)
	}
	for _, item := range n.Items {
		itemPlace := place
		if id := cmp.Or(item.Get("id"), item.Get("skill")); id != nil {
			itemPlace += "[" + id.Text + "]"
		}
		values = appendValues(values, itemPlace, item)
	}
	if len(n.Fields)+len(n.Items) > 0 {
		return values
	}
	var reader skill.Reader
	if strings.HasSuffix(place, ".if") || strings.HasSuffix(place, ".for_each") {
		return append(values, placedValue{place, reader.Condition(n)})
	}
	return append(values, placedValue{place, reader.Template(n)})
}
