package agent

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"skillrun/engine/catalog"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/yamlx"
	"skillrun/internal/model/prompting"
)

// Key is the kind's key under handler.
const Key = "agent"

// Keys returns the keys of an agent block.
func Keys() []string {
	return []string{"instructions", "request", "skills", "unattended", "max_rounds"}
}

// block is a decoded agent block.
type block struct {
	loop                  *Loop
	cfg                   *config.Config
	instructions, request *skill.Template
	// fromFile holds the instructions if they are a file's.
	fromFile           string
	skills, unattended skillPatterns
	maxRounds          int
}

// Kind returns the agent kind for a configuration. ownModel says that the program supplies the default model.
func (l *Loop) Kind(cfg *config.Config, ownModel bool) skill.Kind {
	return func(n *skill.Node, card *skill.Card) (skill.Binding, skill.Diagnostics) {
		var r skill.Reader
		b := &block{loop: l, cfg: cfg, skills: skillPatterns{from: card.Origin}, unattended: skillPatterns{from: card.Origin}}
		binding := skill.Binding{Plans: true, Remote: true, Build: b.build, Handler: b.handle}
		if !ownModel {
			binding.Model = config.DefaultModel
		}
		if !r.Object(n, `"agent"`, Keys()...) {
			return binding, r.Found
		}
		text := func(n *skill.Node) *skill.Template {
			if r.String(n) == "" {
				return nil
			}
			return r.Template(n)
		}
		if instructions := n.Get("instructions"); instructions != nil && instructions.Kind == yamlx.Map {
			b.fromFile = readInstructions(&r, instructions, card)
		} else {
			b.instructions = text(instructions)
		}
		binding.Included, b.request, b.maxRounds = b.fromFile, text(n.Get("request")), r.Int(n.Get("max_rounds"), 1)
		b.unattended.patterns = readUnattended(&r, n.Get("unattended"))
		skills, before := r.Require(n, `"agent"`, "skills"), len(r.Found)
		b.skills.patterns = r.Strings(skills)
		if skills != nil && len(b.skills.patterns) == 0 && len(r.Found) == before {
			r.Errorf(skills, "missing-field", "the agent has no skills").Hint = "list their ids, with * for any text, as in [travel.*]"
		}
		for _, pattern := range listed(n.Get("skills")) {
			if _, err := path.Match(pattern.Text, ""); err != nil || strings.Contains(pattern.Text, "${{") {
				r.Errorf(pattern, "invalid-value", "%q is not a pattern of skills", pattern.Text).Hint = "write an id, with * for any text, as in travel.*"
			} else if strings.Contains(pattern.Text, ".") && !card.MayCall(pattern.Text) {
				binding.Want(card, skill.GrantSkills, pattern.Text, pattern.Pos)
			}
		}
		// The plans that a model writes to the card's instructions can read any var, and the session.
		binding.Want(card, skill.GrantModels, config.DefaultModel, n.Pos)
		binding.Want(card, skill.GrantVars, "*", n.Pos)
		binding.Want(card, skill.GrantSession, "", n.Pos)
		binding.Templates = r.Templates
		return binding, r.Found
	}
}

func readInstructions(r *skill.Reader, n *skill.Node, card *skill.Card) string {
	if !r.Object(n, `"instructions"`, "file") {
		return ""
	}
	name := r.Require(n, `"instructions"`, "file")
	if r.String(name) == "" || card.ReadText == nil {
		return ""
	}
	text, err := card.ReadText(name.Text)
	if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		r.Errorf(name, "invalid-value", "the instructions cannot be read from %q: %v", name.Text, err).
			Hint = "name a .md or .txt file by its path from this card, such as _policy.md"
	}
	return text
}

func readUnattended(r *skill.Reader, n *skill.Node) []string {
	for _, name := range listed(n) {
		if strings.ContainsAny(name.Text, "*?[$") {
			r.Errorf(name, "invalid-value", "%q is not the id of a skill", name.Text).Hint = "name in full each write that needs no confirmation"
		}
	}
	return r.Strings(n)
}

// CanConverse returns why a skill cannot be the assistant of a conversation, or nil.
func CanConverse(s *dag.Skill) error {
	switch {
	case s.Kind != Key:
		return skill.Errorf(
			skill.InvalidInput,
			"%s is not an agent card, so it cannot hold a conversation; name one whose handler is agent",
			s.ID,
		)
	case s.Deps != nil || s.Approval != nil:
		return skill.Errorf(skill.InvalidInput, "%s has depends_on or an approval, so it can only be called; an assistant has neither", s.ID)
	}
	return nil
}

// conversing is the skill.Run of a call that only asks an agent card for its task.
type conversing struct{ skill.Run }

func (conversing) Redact(text string) string { return text }

// Assistant returns the task of an agent card that holds a conversation. The call is one that the engine has prepared.
func Assistant(call *skill.Call) (*Task, error) {
	call.Run = conversing{}
	built, err := call.Card.Binding.Build(call)
	task, isTask := built.(*Task)
	if err == nil && !isTask {
		err = skill.Errorf(skill.InvalidInput, "%s has a handler of this program's own, which cannot hold a conversation", call.Card.ID)
	}
	return task, err
}

func (b *block) task(card *skill.Card, instructions, request string) *Task {
	return &Task{
		text: request, instructions: cmp.Or(instructions, "You serve this skill: "+card.Description),
		card: card, skills: b.skills, unattended: b.unattended, MaxRounds: b.maxRounds,
	}
}

// build evaluates the instructions and the request, which by default is the input.
func (b *block) build(call *skill.Call) (any, error) {
	instructions, err := prompting.Write(b.instructions, call, b.cfg)
	if err != nil {
		return nil, err
	}
	instructions += b.fromFile
	if _, isConversing := call.Run.(conversing); isConversing {
		return b.task(call.Card, instructions, ""), nil
	}
	request, err := prompting.Write(b.request, call, b.cfg)
	if err != nil {
		return nil, err
	}
	if b.request == nil {
		input, _ := call.Card.Input.Mask(call.Input)
		request = call.Card.Description + "\n" + call.Redact(value.JSON(b.cfg.Masker.Distinct().Value(input)))
	}
	if strings.TrimSpace(request) == "" {
		return nil, skill.Errorf(skill.InvalidInput, "the request for the agent is empty; give it some text")
	}
	return map[string]any{"instructions": instructions, "request": request}, nil
}

func (b *block) handle(ctx context.Context, call *skill.Call) (skill.Response, error) {
	r, built := call.Run.(run), call.Request.(map[string]any)
	return b.loop.handle(ctx, r, b.task(call.Card, value.Text(built["instructions"]), value.Text(built["request"])))
}

// skillPatterns name some skills of an agent. A pattern with no domain also means the agent's own.
type skillPatterns struct {
	from     skill.Origin
	patterns []string
}

func (r skillPatterns) covers(card *skill.Card) bool {
	named := skill.MatchesAny(r.patterns, card.ID) || card.DomainName() == r.from.DomainName() && skill.MatchesAny(r.patterns, card.Name)
	return named && r.from.MayCall(card.ID)
}

// names reports whether the agent spells a skill out. A bare name means one card: that of its own domain, if there is one.
func (r skillPatterns) names(card *skill.Card, snapshot *catalog.Snapshot) bool {
	if card.DomainName() == r.from.DomainName() && slices.Contains(r.patterns, card.Name) {
		return true
	}
	return slices.Contains(r.patterns, card.ID) && (card.Domain != nil || len(snapshot.Versions(r.from.DomainName()+"."+card.ID)) == 0)
}

// listed returns the entries of a list of texts, which may be written as one text.
func listed(n *skill.Node) []*skill.Node {
	if n == nil {
		return nil
	}
	if n.Text != "" {
		return []*skill.Node{n}
	}
	return n.Items
}

// Named yields each entry under an agent card's skills that spells a skill out, with that skill.
func Named(card *skill.Card, snapshot *catalog.Snapshot) iter.Seq2[*skill.Node, *dag.Skill] {
	return func(yield func(*skill.Node, *dag.Skill) bool) {
		skills := snapshot.Current()
		for _, entry := range listed(card.Node.Get("handler").Get(Key).Get("skills")) {
			one := skillPatterns{card.Origin, []string{entry.Text}}
			at := slices.IndexFunc(skills, func(s *dag.Skill) bool { return one.names(s.Card, snapshot) })
			if at >= 0 && !yield(entry, skills[at]) {
				return
			}
		}
	}
}

// Usable returns those of some skills that an agent card lists. Other cards have none.
func Usable(card *skill.Card, skills []*dag.Skill) (usable []*dag.Skill) {
	all := skillsOf(card)
	for i := 0; all.patterns != nil && i < len(skills); i++ {
		if all.covers(skills[i].Card) && (!skills[i].Writes || card.Effect != skill.Read) {
			usable = append(usable, skills[i])
		}
	}
	return usable
}

func skillsOf(card *skill.Card) skillPatterns {
	all := skillPatterns{from: card.Origin}
	for _, pattern := range listed(card.Node.Get("handler").Get(Key).Get("skills")) {
		all.patterns = append(all.patterns, pattern.Text)
	}
	return all
}

// Unmatched returns the entries under an agent card's skills and unattended that give it nothing to use. Other cards have none.
func Unmatched(card *skill.Card, skills []*dag.Skill) []*skill.Node {
	block, all := card.Node.Get("handler").Get(Key), skillsOf(card)
	return slices.DeleteFunc(slices.Concat(listed(block.Get("skills")), listed(block.Get("unattended"))), func(pattern *skill.Node) bool {
		one := skillPatterns{card.Origin, []string{pattern.Text}}
		return slices.ContainsFunc(skills, func(s *dag.Skill) bool {
			return s.ID != card.ID && one.covers(s.Card) && all.covers(s.Card) && s.Offered() && (!s.Writes || card.Effect != skill.Read)
		})
	})
}
