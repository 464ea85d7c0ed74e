package app

import (
	"slices"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
)

// Rules are what can stop a call whose input fits the schema. Conditions and messages are as the card writes them.
type Rules struct {
	Checks   []CheckRule   `json:"checks"`
	Approval *ApprovalRule `json:"approval,omitempty"`
	// StepsAsk says that a skill which the card calls has an approval of its own.
	StepsAsk bool `json:"steps_ask,omitempty"`
}

// CheckRule is a check that fails a call, or warns of it.
type CheckRule struct {
	Verdict skill.Verdict `json:"verdict"`
	If      string        `json:"if,omitempty"`
	Message string        `json:"message,omitempty"`
}

// ApprovalRule says when a call waits for a person, and for whom. It leaves out an expiry or an escalation whose time is an expression.
type ApprovalRule struct {
	Always          bool     `json:"always"`
	If              string   `json:"if,omitempty"`
	By              []string `json:"by,omitempty"`
	ExpiresMS       int64    `json:"expires_ms,omitempty"`
	EscalateAfterMS int64    `json:"escalate_after_ms,omitempty"`
	EscalateTo      []string `json:"escalate_to,omitempty"`
}

// rulesOf gives expressions only withInsides. Others get the checks that have fixed words, which a failed call would tell them too.
func rulesOf(s *dag.Skill, withInsides bool, mask func(string) string) *Rules {
	source := func(template *skill.Template) string {
		if template == nil {
			return ""
		}
		if _, isFixed := template.Literal(); !isFixed && !withInsides {
			return ""
		}
		return mask(template.Node().Text)
	}
	rules := &Rules{Checks: []CheckRule{}}
	rules.StepsAsk = slices.ContainsFunc(s.Closure(), func(used *dag.Skill) bool { return used != s && used.Approval != nil })
	for _, check := range s.Checks {
		rule := CheckRule{Verdict: check.Verdict, If: source(check.If), Message: source(check.Message)}
		if check.Verdict != skill.Wait && (withInsides || rule.Message != "") {
			rules.Checks = append(rules.Checks, rule)
		}
	}
	approval := s.Approval
	if approval == nil {
		return rules
	}
	rules.Approval = &ApprovalRule{
		Always:    approval.If == nil,
		If:        source(approval.If),
		By:        approval.By,
		ExpiresMS: skill.FixedLength(approval.Expires).Milliseconds(),
	}
	if escalate := approval.Escalate; escalate != nil && skill.FixedLength(escalate.After) > 0 {
		rules.Approval.EscalateAfterMS, rules.Approval.EscalateTo = skill.FixedLength(escalate.After).Milliseconds(), escalate.To
	}
	return rules
}
