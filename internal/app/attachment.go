package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/files"
	"skillrun/internal/base/fsx"
)

// CutFileMark splits text at the @ that marks a file's path. A Chinese keyboard types it as ＠.
func CutFileMark(text string) (before, path string, isMarked bool) {
	return strings.Cut(strings.Replace(text, "＠", "@", 1), "@")
}

// attach stores the file that a person gave as name=@path, and returns its value.
func (a *App) attach(ctx context.Context, caller skill.Caller, name, text string) (any, error) {
	before, path, isMarked := CutFileMark(text)
	if !isMarked || before != "" {
		return nil, Invalidf("%s takes a file; write %[1]s=@%s", name, text)
	}
	if a.secondJournal != nil {
		return nil, a.secondJournal
	}
	content, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingFile(path)
	}
	file, limit := files.File{Name: filepath.Base(path)}, a.Limits().FileBytes
	if err == nil {
		defer content.Close()
		if info, unknown := content.Stat(); unknown == nil && info.Size() > int64(limit) {
			err = files.TooLarge(limit)
		} else {
			file, err = a.system.Handlers.Files.Save(ctx, caller, file, content, limit)
		}
	}
	if err != nil {
		return nil, Invalidf("%s cannot be given as a file: %v", path, fsx.Cause(err))
	}
	return file.Value(), nil
}

// Saved is a file that SaveFile wrote.
type Saved struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// SaveRunFile is SaveFile for a file that a run gave, which belongs to that run's caller and end user.
func (a *App) SaveRunFile(ctx context.Context, runID, ref, path string) (*Saved, error) {
	run, err := a.ShowRun(ctx, runID)
	if err != nil {
		return nil, err
	}
	return a.SaveFile(ctx, skill.Caller{Name: run.Caller, ID: cmp.Or(run.User, run.Caller)}, ref, path, false)
}

// SaveFile copies the caller's file with that ref to a path. It replaces a file that is there only if force is set.
func (a *App) SaveFile(ctx context.Context, caller skill.Caller, ref, path string, force bool) (*Saved, error) {
	system, err := a.openWithJournal()
	if err != nil {
		return nil, err
	}
	content, size, err := system.Handlers.Files.Open(ctx, caller, files.File{Ref: ref})
	if err != nil {
		return nil, err
	}
	defer content.Close()
	mode := os.O_EXCL
	if force {
		mode = os.O_TRUNC
	}
	into, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, Invalidf("%s exists; name another path, or replace it with --force", path)
	} else if err != nil {
		return nil, Invalidf("%s cannot be written: %v", path, fsx.Cause(err))
	}
	_, err = io.Copy(into, content)
	return &Saved{path, size}, errors.Join(err, into.Close())
}
