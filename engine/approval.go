package engine

import (
	"strings"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/expr"
)

// approvalPrompt returns what an approver must be shown of a call, or nil if it needs no approval.
func (s *state) approvalPrompt() (prompt *Prompt, err error) {
	approval, env := s.node.Skill().Approval, cardEnv{s}
	if approval == nil {
		return nil, nil
	}
	// Once someone has been asked, what is sent must be what they saw, even if it would now need no approval.
	wasAsked := s.node.Seen() != 0 && s.run.afterFormat1
	if approval.If != nil && !wasAsked {
		needed, err := approval.If.Test(env)
		if !needed {
			return nil, err
		}
	}
	prompt = &Prompt{By: approval.By, Facts: map[string]any{}}
	if s.run.afterFormat1 {
		s.addFacts(prompt.Facts, s.sentRefs(), true)
	}
	s.addFacts(prompt.Facts, approval.If.Refs(), false)
	if approval.Message != nil {
		prompt.Message, err = approval.Message.Text(env)
	}
	return prompt, err
}

// workOutApprovalTerms returns nil for an approval that stays as it is until somebody answers.
func (s *state) workOutApprovalTerms() (terms *waitCondition, err error) {
	approval := s.node.Skill().Approval
	if approval.Expires == nil && approval.Escalate == nil {
		return nil, nil
	}
	terms = &waitCondition{hasLength: approval.Expires != nil}
	if terms.hasLength {
		terms.length, err = s.approvalLength(approval.Expires)
	}
	if err != nil || approval.Escalate == nil {
		return terms, err
	}
	terms.escalatesAfter, err = s.approvalLength(approval.Escalate.After)
	if !terms.hasLength || terms.escalatesAfter < terms.length {
		// An approval that expires first never escalates.
		terms.escalatesTo = approval.Escalate.To
	}
	return terms, err
}

func (s *state) approvalLength(template *expr.Template) (time.Duration, error) {
	if fixed := skill.FixedLength(template); fixed > 0 {
		return min(fixed, dag.LongestWait), nil
	}
	v, err := template.Eval(cardEnv{s})
	if err != nil {
		return 0, err
	}
	length, err := dag.WaitLength(v)
	if err != nil {
		return 0, skill.Errorf(skill.InvalidInput, "%s: %v", template.Node().Pos, err)
	}
	return length, nil
}

// sentRefs returns what the card's handler or workflow reads. What it takes from a dependency is as much a part of the
// write as the call's arguments are.
func (s *state) sentRefs() []expr.Ref {
	callee := s.node.Skill()
	refs := callee.Body.Refs()
	for _, template := range callee.Binding.Templates {
		refs = append(refs, template.Refs()...)
	}
	return refs
}

// addFacts adds the values that refs read from the call's dependencies, by the path that was read. With
// skipSensitive, an x-sensitive value counts as its mask, so a one-time token may change without a new approval.
func (s *state) addFacts(facts map[string]any, refs []expr.Ref, skipSensitive bool) {
	for _, ref := range refs {
		if ref.Root != "steps" || s.node.Deps == nil {
			continue
		}
		dependency := s.node.Deps.Find(ref.Name())
		if dependency == nil {
			continue
		}
		v, path := s.run.visible(dependency), []string{"steps", ref.Name()}
		if skipSensitive && dependency.Skill() != nil {
			v, _ = dependency.Skill().Output.Mask(v)
		}
		for _, name := range ref.Path[1:] {
			if _, isObject := v.(map[string]any); !isObject {
				break
			}
			v, _ = field(v, name)
			path = append(path, name)
		}
		facts[strings.Join(path, ".")] = v
	}
}
