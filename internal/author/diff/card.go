package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/dag"
)

// changes gathers the differences between two cards.
type changes struct {
	was, now *dag.Skill
	all      []Change
	// told are the keys whose change has been put in words.
	told map[string]bool
}

func (c *changes) add(bump Bump, format string, args ...any) {
	c.all = append(c.all, Change{fmt.Sprintf(format, args...), bump})
}

// isLegible reports whether a card's contract could be read, whatever else is wrong with it.
func isLegible(s *dag.Skill) bool {
	return s.Kind != "" && !slices.ContainsFunc(s.Found, func(d diag.Diagnostic) bool {
		return d.Severity == diag.Error && (d.Rule == "schema" || d.Rule == "duplicate-skill")
	})
}

func changesIn(was, now *dag.Skill) []Change {
	c := &changes{was: was, now: now, all: []Change{}, told: map[string]bool{"name": true, "version": true, "checks": true}}
	switch {
	case !isLegible(now) && was.Broken == "":
		c.add(Major, "its card now has errors")
	case !isLegible(was) && isLegible(now):
		c.add(Patch, "its card had errors, so it cannot be compared")
	case isLegible(was) && isLegible(now):
		c.passOverMove()
		c.schemas()
		c.contract()
		c.rest()
		c.includedFiles()
	}
	return c.all
}

// contract reports the changes of policy that a caller can notice.
func (c *changes) contract() {
	was, now := c.was, c.now
	// What a broken card calls is not fully known.
	wrote, writes := was.Writes, now.Writes
	if was.Broken != "" || now.Broken != "" {
		wrote, writes = was.Effect == skill.Write, now.Effect == skill.Write
	}
	stricter := func(key string, before, after bool, gained, lost string) {
		c.told[key] = c.told[key] || before != after
		if after && !before {
			c.add(Major, "%s", gained)
		} else if before && !after {
			c.add(Minor, "%s", lost)
		}
	}
	stricter("effect", wrote, writes, "it was a read, and is now a write", "it was a write, and is now a read")
	stricter(
		"extra_input",
		!was.DropExtra,
		!now.DropExtra,
		"it now refuses arguments that it does not know",
		"it now drops arguments that it does not know",
	)
	stricter("approval", was.Approval != nil, now.Approval != nil, "calls may now wait for approval", "calls no longer need approval")
	stricter(
		"once_per",
		was.OncePer != nil,
		now.OncePer != nil,
		"a repeated call is now refused (once_per)",
		"a repeated call is no longer refused (once_per)",
	)
	stricter("quota", was.Quota != nil, now.Quota != nil, "calls over a quota are now refused", "calls are no longer held to a quota")
	if wrote && writes {
		stricter("undo", was.Undo == nil, now.Undo == nil, "it can no longer be undone", "it can now be undone")
		stricter("idempotent", now.Idempotent > was.Idempotent, now.Idempotent < was.Idempotent,
			"it is no longer safe to repeat, or not for as long", "it is now safe to repeat, or for longer")
	}
	shutOut, letIn := excluded(was.Card, now.Card), excluded(now.Card, was.Card)
	stricter("allowed_callers", false, shutOut != "", "it may no longer be used by "+shutOut, "")
	stricter("allowed_callers", letIn != "", false, "", "it may now be used by "+letIn)
	c.told["deprecated"] = was.Deprecated == "" && now.Deprecated != ""
	if c.told["deprecated"] {
		c.add(Minor, "it is now deprecated: %s", now.Deprecated)
	}
}

// excluded words the callers whom one card admits and the other does not.
func excluded(admits, other *skill.Card) string {
	if len(admits.AllowedCallers) == 0 && !other.Admits("*") {
		return "callers other than " + strings.Join(other.AllowedCallers, ", ")
	}
	return strings.Join(slices.DeleteFunc(slices.Clone(admits.AllowedCallers), other.Admits), ", ")
}

// rest reports the other keys, with what comes from the domain and the connection.
func (c *changes) rest() {
	var keys []string
	for _, key := range skill.CardKeys() {
		if c.told[key] || same(c.was.Node.Get(key).Value(), c.now.Node.Get(key).Value()) {
			continue
		} else if key == "tests" {
			c.add(None, "its tests changed")
		} else {
			keys = append(keys, key)
		}
	}
	if !slices.EqualFunc(c.was.Checks, c.now.Checks, func(a, b *skill.Check) bool { return same(a.Node.Value(), b.Node.Value()) }) {
		keys = append(keys, "checks")
	}
	if keys != nil {
		c.add(Patch, "changed: %s", strings.Join(keys, ", "))
	}
}

func same(a, b any) bool { return reflect.DeepEqual(a, b) }
