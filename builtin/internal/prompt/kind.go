// Package prompt is the prompt handler kind: it asks a model, and asks again until the answer fits the card.
package prompt

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillrun/builtin/internal/leaf"
	"skillrun/engine/llm"
	"skillrun/engine/skill"
	"skillrun/internal/core/config"
	"skillrun/internal/model/prompting"
)

// Models finds a model by the name that cards use.
type Models interface {
	Model(name string) (llm.Model, error)
	// IsOwn reports whether the program supplies the model, so that the configuration need not.
	IsOwn(name string) bool
}

// Keys returns the keys of a prompt block.
func Keys() []string { return []string{"system", "user", "model", "temperature"} }

// question is a decoded prompt block.
type question struct {
	models       Models
	cfg          *config.Config
	system, user *skill.Template
	model        string
	temperature  *float64
}

// Kind returns the prompt kind for a configuration.
func Kind(models Models, cfg *config.Config) skill.Kind {
	return func(n *skill.Node, card *skill.Card) (skill.Binding, skill.Diagnostics) {
		var r skill.Reader
		q := &question{models: models, cfg: cfg}
		binding := skill.Binding{Effect: skill.Read, Remote: true, IgnoresInput: true, Build: q.build, Handler: q.handle}
		if _, isText := n.Value().(string); isText {
			r.Errorf(n, "wrong-type", `"prompt" must hold "user"`).Hint = "on the next line, indented, write `user:` and this text"
			return binding, r.Found
		}
		if !r.Object(n, `"prompt"`, Keys()...) {
			return binding, r.Found
		}
		q.system, q.user = leaf.Scalar(&r, n.Get("system")), leaf.Scalar(&r, r.Require(n, `"prompt"`, "user"))
		q.model = cmp.Or(r.String(n.Get("model")), config.DefaultModel)
		binding.Want(card, skill.GrantModels, q.model, n.Pos)
		if !models.IsOwn(q.model) {
			binding.Model = q.model
			q.checkModel(&r, n.Get("model"))
		}
		if given := n.Get("temperature"); given.Value() != nil {
			q.temperature = new(r.Float(given))
			if *q.temperature < 0 || *q.temperature > 2 {
				r.Errorf(given, "invalid-value", "the temperature must be from 0 to 2, not %s", given.Text).Hint = "write 0 for the steadiest answers"
			}
		}
		binding.Templates = r.Templates
		return binding, r.Found
	}
}

func (q *question) checkModel(r *skill.Reader, n *skill.Node) {
	switch _, declared := q.cfg.Models[q.model]; {
	case q.model == config.EmbeddingModel:
		r.Errorf(n, "invalid-value", "the embedding model cannot answer a prompt").Hint = `remove "model" to use the default one`
	case !declared && q.model != config.DefaultModel && !q.cfg.Partial:
		leaf.Unknown(r, n, "model", slices.Sorted(maps.Keys(q.cfg.Models)))
	}
}

// build evaluates the request: system, user, model and temperature.
func (q *question) build(call *skill.Call) (any, error) {
	system, err := prompting.Write(q.system, call, q.cfg)
	if err != nil {
		return nil, err
	}
	user, err := prompting.Write(q.user, call, q.cfg)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(user) == "" {
		return nil, skill.Errorf(skill.InvalidInput, "the question for the model is empty; give it some text")
	}
	request := map[string]any{"system": system, "user": user, "model": q.model}
	if q.temperature != nil {
		request["temperature"] = json.Number(strconv.FormatFloat(*q.temperature, 'f', -1, 64))
	}
	return request, nil
}
