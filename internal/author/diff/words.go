package diff

import (
	"cmp"
	"fmt"
	"strings"
)

// Summary says in a line what changed, and whether that can be merged as it is.
func (r *Report) Summary() string {
	counts, faulty := map[string]int{}, 0
	for _, s := range r.Skills {
		counts[s.Status]++
		if !s.OK {
			faulty++
		}
	}
	var parts []string
	for _, status := range []string{Added, Changed, Moved, Removed} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprint(counts[status], " ", status))
		}
	}
	summary := "Against " + r.Base + ": " + cmp.Or(strings.Join(parts, ", "), "no skill changed") + "."
	if len(r.Configuration) > 0 {
		summary += " Changed in the configuration: " + strings.Join(r.Configuration, ", ") + "."
	}
	if faulty > 0 {
		summary += fmt.Sprintf(" %d would break callers unannounced.", faulty)
	}
	guards := fmt.Sprintf(" %d guards changed", len(r.Guards))
	if len(r.Guards) == 1 {
		guards = " 1 guard changed"
	}
	switch {
	case len(r.Guards) == 0:
		return summary
	case r.GuardsAccepted:
		return summary + guards + ", and the change was accepted."
	}
	return summary + guards + ": review them, then pass --accept-guards."
}

// Versions words the skill's version, or its two.
func (s Skill) Versions() string {
	if s.From == "" || s.To == "" || s.From == s.To {
		return cmp.Or(s.To, s.From)
	}
	return s.From + " → " + s.To
}

// Verdict words the bump that the skill needs against the one that was made, or returns "".
func (s Skill) Verdict() string {
	if s.Needed == None {
		return s.Advice
	}
	return strings.TrimSuffix(fmt.Sprintf("bump needed: %s, made: %s; %s", s.Needed, s.Made, s.Advice), "; ")
}

// Sides returns what the guard was and what it is, in words, or nothing if neither can be shown.
func (g Guard) Sides() []string {
	if g.Before == "" && g.After == "" {
		return nil
	}
	return []string{"before: " + cmp.Or(g.Before, "(none)"), "after:  " + cmp.Or(g.After, "(none)")}
}

func (r Route) String() string {
	subject := fmt.Sprintf("%q went", r.Example)
	if r.Similar {
		subject = fmt.Sprintf("requests like %q went", r.Example)
	}
	return fmt.Sprintf("%s to %s, and now to %s", subject, cmp.Or(r.From, "no skill"), cmp.Or(r.To, "no skill"))
}
