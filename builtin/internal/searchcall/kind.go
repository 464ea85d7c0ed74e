// Package searchcall is the search handler kind: the passages of a folder of documents that best fit a query.
package searchcall

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strconv"
	"sync"

	"skillrun/builtin/internal/leaf"
	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/model/selector"
)

const (
	defaultTop = 5
	maxTop     = 100
)

// Keys returns the keys of a search block.
func Keys() []string { return []string{"folder", "query", "top"} }

var passagesSchema = sync.OnceValue(func() *skill.Schema {
	return leaf.Schema(`
type: array
items:
  required: [file, heading, text]
  properties:
    file: {type: string, description: The document that the passage is from}
    heading: {type: string, description: The headings above the passage}
    text: {type: string, description: The passage}
    line: {type: integer}
    score: {type: number}
`)
})

// Ranking returns how passages are ranked now. Its Embedder is nil if words alone count.
type Ranking func() (selector.Options, error)

// searcher is a decoded search block.
type searcher struct {
	folders            *Folders
	cfg                *config.Config
	ranking            Ranking
	folder, query, top *skill.Template
}

// request is a search as the card's tests see it.
type request struct {
	Folder string `json:"folder"`
	Query  string `json:"query"`
	Top    int    `json:"top"`
}

// Kind returns the search kind for a configuration.
func Kind(folders *Folders, ranking Ranking, cfg *config.Config) skill.Kind {
	return func(n *skill.Node, card *skill.Card) (skill.Binding, skill.Diagnostics) {
		const what = `"search"`
		var r skill.Reader
		s := &searcher{folders: folders, cfg: cfg, ranking: ranking}
		binding := skill.Binding{Effect: skill.Read, IgnoresInput: true, Output: passagesSchema(), Build: s.build, Handler: s.handle}
		if !r.Object(n, what, Keys()...) {
			return binding, r.Found
		}
		s.folder = leaf.Scalar(&r, r.Require(n, what, "folder"))
		s.query = leaf.Scalar(&r, r.Require(n, what, "query"))
		s.top = leaf.Scalar(&r, n.Get("top"))
		written, isFixed := s.folder.Literal()
		switch {
		case leaf.FromOutside(s.folder):
			r.Errorf(s.folder.Node(), "invalid-value", "a caller could choose any folder of this machine").
				Hint = "write the folder's path or a var, and one card for each folder"
		case isFixed && !mayRead(card, value.Text(written)):
			r.Errorf(s.folder.Node(), "invalid-value", outsideFault).Hint = outsideCure
		case isFixed:
			binding.Scripts = []*skill.Node{s.folder.Node()}
		}
		top, isFixed := s.top.Literal()
		if isFixed && asTop(top) == 0 {
			r.Errorf(s.top.Node(), "invalid-value", `"top" is not a whole number from 1 to %d`, maxTop).Hint = "write one such as 5"
		}
		binding.Templates = r.Templates
		return binding, r.Found
	}
}

const (
	outsideFault = "an installed card can search only inside its own folder"
	outsideCure  = "write a path that starts at the card and has no .."
)

func mayRead(card *skill.Card, folder string) bool {
	return card.Grants == nil || filepath.IsLocal(folder)
}

// asTop returns 0 for a value that cannot be top.
func asTop(v any) int {
	top, err := strconv.Atoi(value.Text(v))
	if err != nil || top < 1 || top > maxTop {
		return 0
	}
	return top
}

func (s *searcher) build(call *skill.Call) (any, error) {
	folder, err := s.folder.Text(call.Env)
	if err != nil {
		return nil, err
	}
	query, err := s.query.Text(call.Env)
	if err != nil {
		return nil, err
	}
	top, err := s.top.Eval(call.Env)
	if err != nil {
		return nil, err
	}
	r := request{Folder: folder, Query: query, Top: defaultTop}
	if !leaf.Missing(top) {
		r.Top = asTop(top)
	}
	switch limit := s.cfg.Limits.RequestBytes; {
	case r.Top == 0:
		return nil, skill.Errorf(skill.InvalidInput, "top is %s; ask for 1 to %d passages", value.Brief(top, 20), maxTop)
	case len(query) > limit:
		return nil, skill.Errorf(skill.InvalidInput, "the query is over the limit of %d bytes; shorten it, or %s", limit,
			skill.RaiseHint("max_request_bytes"))
	case folder == "":
		return nil, skill.Errorf(skill.HandlerFailed, "the card's folder is empty text; set the var that names it")
	case !mayRead(call.Card, folder):
		return nil, skill.Errorf(skill.Forbidden, "%s; %s", outsideFault, outsideCure)
	}
	return r, nil
}

func (s *searcher) handle(ctx context.Context, call *skill.Call) (skill.Response, error) {
	r := call.Request.(request)
	var response skill.Response
	options, err := s.ranking()
	if err != nil {
		response.Warnings = []string{"passages were chosen by keywords only, not by meaning: " + err.Error()}
	}
	if !call.Card.Grants.Allows(skill.GrantModels, config.EmbeddingModel) {
		options = selector.Options{}
	}
	found, err := s.folders.read(ctx, s.cfg, locate(call.Card, r.Folder), options)
	if err != nil {
		return skill.Response{}, err
	}
	// The query may go to the embedding model's provider, so it is masked as a prompt is.
	matches, warnings := found.corpus.Search(ctx, s.cfg.Masker.Distinct().Text(call.Redact(r.Query)), r.Top)
	passages := make([]any, len(matches))
	for i, match := range matches {
		p := found.passages[match.Place]
		passages[i] = map[string]any{
			"file": p.file, "heading": p.heading, "text": p.text, "line": value.Int(p.line),
			"score": json.Number(strconv.FormatFloat(match.Score, 'g', 2, 64)),
		}
	}
	response.Warnings = append(append(response.Warnings, found.warnings...), warnings...)
	response.Body = passages
	return response, nil
}
