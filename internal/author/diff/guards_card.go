package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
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
	a.whatReadsCaller(was, now)
	a.agentWrites(was, now)
	a.undoing(was, now)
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
	a.sensitiveFields(id, "input", was.Input.Type(), now.Input.Type(), 0)
	a.sensitiveFields(id, "output", was.Output.Type(), now.Output.Type(), 0)
}

func agentKey(s *dag.Skill, key string) *skill.Node {
	return s.Node.Get("handler").Get("agent").Get(key)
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
