package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/schema"
)

// maxFieldDepth ends the walk of a schema that refers to itself.
const maxFieldDepth = 8

// guardKeys returns the keys of a card, beside its checks, that can stop a call.
func guardKeys() []string { return []string{"approval", "confirm", "once_per", "quota"} }

func (a *guardAudit) card(was, now *dag.Skill) {
	if !isLegible(was) || !isLegible(now) {
		return
	}
	id := now.ID
	a.checks(was, now)
	for _, key := range guardKeys() {
		a.flagEdit(id, key, withoutHistory(was.Node.Get(key)), withoutHistory(now.Node.Get(key)))
	}
	a.whatGuardsRead(was, now)
	// What a broken card calls is not fully known, and it cannot run.
	if was.Writes && !now.Writes && now.Broken == "" {
		a.flag(id, "a write became a read", string(skill.Write), string(skill.Read))
	}
	if was.Writes && now.Idempotent > was.Idempotent {
		a.flag(id, "a write in doubt is sent again, or for longer", was.Node.Get("idempotent").Value(), now.Node.Get("idempotent").Value())
	}
	a.flagWider(id, "unattended", textsOf(agentKey(was, "unattended")), textsOf(agentKey(now, "unattended")))
	if excluded(now.Card, was.Card) != "" {
		a.flag(id, "allowed_callers is wider", listOrNil(was.AllowedCallers), listOrNil(now.AllowedCallers))
	}
	if was.Binding.Connection != "" {
		a.flagEdit(id, "its connection", was.Binding.Connection, now.Node.Get("handler").Get(now.Kind).Get("connection").Value())
	}
	isToldByCheck := checksOnlyIn(was, now) != nil && same(was.Node.Get("handler").Value(), now.Node.Get("handler").Value())
	if readsCaller(was) && !readsCaller(now) && now.Broken == "" && !isToldByCheck {
		a.flag(id, "it no longer reads who the caller is", was.Node.Get("handler").Value(), now.Node.Get("handler").Value())
	}
	a.sensitiveFields(id, "input", was.Input.Type(), now.Input.Type(), 0)
	a.sensitiveFields(id, "output", was.Output.Type(), now.Output.Type(), 0)
}

func agentKey(s *dag.Skill, key string) *skill.Node {
	return s.Node.Get("handler").Get("agent").Get(key)
}

func readsCaller(s *dag.Skill) bool {
	return slices.ContainsFunc(s.Reads, func(ref expr.Ref) bool { return ref.Root == "caller" })
}

// checks flags each earlier check that the card no longer has. The checks that are new, in order, are shown as what
// those became.
func (a *guardAudit) checks(was, now *dag.Skill) {
	gone, added := checksOnlyIn(was, now), checksOnlyIn(now, was)
	for i, check := range gone {
		var replacement any
		if i < len(added) {
			replacement = added[i].Value()
		}
		what := "a check"
		if folder, _, _ := strings.Cut(was.Path, "/"); filepath.Base(check.Pos.File) == "_domain.yaml" {
			what += " from " + folder + "/_domain.yaml"
		}
		a.flagEdit(now.ID, what, check.Value(), replacement)
	}
}

func checksOnlyIn(s, other *dag.Skill) (written []*skill.Node) {
	for _, check := range s.Checks {
		if !slices.ContainsFunc(other.Checks, func(c *skill.Check) bool { return same(c.Node.Value(), check.Node.Value()) }) {
			written = append(written, check.Node)
		}
	}
	return written
}

// whatGuardsRead flags a change to a var or a dependency that a guard rests on, such as a threshold under vars.
func (a *guardAudit) whatGuardsRead(was, now *dag.Skill) {
	for _, ref := range guardRefs(was) {
		switch name := ref.Name(); ref.Root {
		case "vars":
			written := func(config *skill.Node) any {
				if name == "" {
					return config.Get("vars").Value()
				}
				return config.Get("vars").Get(name).Value()
			}
			a.flagEdit(now.ID, "vars."+name+", which a guard reads,", written(a.before.Config.Written), written(a.after.Config.Written))
		case "steps", "outcomes":
			a.flagEdit(now.ID, "the dependency "+name+", which a guard reads,", dependency(was, name), dependency(now, name))
		}
	}
}

// guardRefs returns what the card's checks and its other guards read.
func guardRefs(s *dag.Skill) (refs []expr.Ref) {
	for _, check := range s.Checks {
		refs = append(refs, check.If.Refs()...)
	}
	var reader skill.Reader
	if s.Approval != nil {
		refs = append(refs, s.Approval.If.Refs()...)
	}
	for _, key := range []string{"once_per", "quota"} {
		refs = append(refs, reader.Template(s.Node.Get(key)).Refs()...)
	}
	return refs
}

// dependency returns all that decides what one of a card's dependencies gives, or nil if it has none of that id.
func dependency(s *dag.Skill, id string) any {
	if s.Deps == nil {
		return nil
	}
	at := slices.IndexFunc(s.Deps.Steps, func(step *dag.Step) bool { return step.ID == id })
	if at < 0 {
		return nil
	}
	step := s.Deps.Steps[at]
	parts := map[string]any{"step": step.Node.Value()}
	if step.Callee != nil {
		for _, used := range step.Callee.Closure() {
			parts[used.ID] = []any{used.Node.Get("handler").Value(), used.Node.Get("result").Value()}
		}
	}
	return parts
}

// sensitiveFields flags each field that is still there, and is no longer x-sensitive.
func (a *guardAudit) sensitiveFields(id, path string, was, now *schema.Type, depth int) {
	switch {
	case was == nil || depth > maxFieldDepth || now != nil && now.Sensitive:
		return
	case was.Sensitive:
		a.flag(id, path+" is no longer sensitive", "x-sensitive: true", nil)
		return
	}
	for _, name := range was.FieldNames() {
		field, _ := was.Field(name)
		if current, possible := now.Field(name); possible {
			a.sensitiveFields(id, path+"."+name, field.Type, current.Type, depth+1)
		}
	}
	if was.Kind&schema.List != 0 {
		a.sensitiveFields(id, path+"[]", was.Element(), now.Element(), depth+1)
	}
}
