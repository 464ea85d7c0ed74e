package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/engine/llm"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/lang/yamlx"
	"skillrun/internal/model/prompting"
	"skillrun/planner"
)

const keyLength = 20

// UnansweredError is the error of a prompt that waits for an answer to be written by hand.
type UnansweredError struct {
	// Prompt and Answer are the paths of the file that was written, and of the one that is missing.
	Prompt, Answer string
}

func (e *UnansweredError) Error() string { return "the prompt in " + e.Prompt + " has no answer yet" }

func (e *UnansweredError) Unwrap() error { return prompting.ErrUnanswered }

// Answers is a planner.Models that asks each model each prompt only once. It keeps three files for a prompt:
// KEY.prompt.txt, KEY.answer.txt and KEY.usage.json.
type Answers struct {
	planner.Models
	Dir string
	// ByHand asks no model. It writes each prompt, and fails with an *UnansweredError until someone writes its answer.
	ByHand bool
}

// Model implements planner.Models.
func (a Answers) Model(cfg *config.Config, name string) (llm.Model, error) {
	if a.ByHand {
		return cachingModel{dir: a.Dir}, nil
	}
	model, err := a.Models.Model(cfg, name)
	spec, _ := cfg.Model(name) // A program may supply a model that the configuration does not name.
	return cachingModel{dir: a.Dir, model: model, identity: []any{spec.Use, spec.BaseURL, spec.ExtraBody}}, err
}

type cachingModel struct {
	dir      string
	model    llm.Model
	identity []any
}

func (m cachingModel) Generate(ctx context.Context, request llm.Request) (llm.Reply, error) {
	stem := filepath.Join(m.dir, value.Digest(m.identity, request)[:keyLength])
	if reply, err := kept(stem); !errors.Is(err, fs.ErrNotExist) {
		return reply, err
	}
	if err := errors.Join(os.MkdirAll(m.dir, 0o700), write(stem+".prompt.txt", transcript(request))); err != nil {
		return llm.Reply{}, fmt.Errorf("answers cannot be kept: %w", err)
	}
	if m.model == nil {
		return llm.Reply{}, &UnansweredError{Prompt: stem + ".prompt.txt", Answer: stem + ".answer.txt"}
	}
	reply, err := m.model.Generate(ctx, request)
	if err != nil {
		return reply, err
	}
	return reply, errors.Join(write(stem+".usage.json", value.JSON(reply.Usage)), write(stem+".answer.txt", reply.Text))
}

func kept(stem string) (llm.Reply, error) {
	reply := llm.Reply{Usage: llm.Usage{ModelCalls: 1}}
	data, err := os.ReadFile(stem + ".answer.txt")
	if err != nil {
		return reply, err
	}
	if usage, err := os.ReadFile(stem + ".usage.json"); err == nil {
		_ = value.DecodeInto(usage, &reply.Usage) // Without it, as for an answer by hand, only the call is counted.
	}
	reply.Text, err = yamlx.Text(data)
	return reply, err
}

// write leaves the whole file or none, so that an interrupted run cannot keep half an answer.
func write(path, text string) error {
	temporary := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	if err := os.WriteFile(temporary, []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func transcript(request llm.Request) string {
	var text strings.Builder
	fmt.Fprintf(&text, "=== system\n%s\n", request.System)
	for _, message := range slices.Concat(request.Examples, request.Messages) {
		fmt.Fprintf(&text, "=== %s\n%s\n", message.Role, message.Text)
	}
	return text.String()
}
