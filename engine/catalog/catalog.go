// Package catalog turns a folder of cards into a snapshot, and keeps a snapshot current as the files change.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/base/fsx"
	"skillrun/internal/core/config"
)

// Source says where a catalog is and how to read it.
type Source struct {
	// FS is the catalog's root; the default is the folder Dir.
	FS fs.FS
	// Dir is the folder as the user named it, or "" if the catalog is not on disk.
	Dir string
	// Config says how to read the configuration. Its FS and Dir are ignored.
	Config config.Options
	// Kinds returns the handler kinds under a configuration. The default has only workflow.
	Kinds func(*config.Config) map[string]skill.Kind
	// CacheDir, if set, keeps an index that spares reading a large domain to find one card. It may be deleted at any time.
	// A relative path is inside the state folder.
	CacheDir string
}

// Load reads the configuration, and returns a snapshot that reads each other file when it is first needed.
// It fails only if the folder is missing or unreadable; all else is among the snapshot's findings.
func Load(source Source) (*Snapshot, error) {
	source = source.withDefaults()
	setting := source.setting(nil)
	disk, err := openDisk(source, setting.config, nil)
	if err != nil {
		return nil, err
	}
	return newSnapshot(source, setting, tree{disk: disk}), nil
}

func (s Source) withDefaults() Source {
	if s.FS == nil {
		s.FS = os.DirFS(s.Dir)
	}
	s.Config.FS, s.Config.Dir = s.FS, s.Dir
	return s
}

// nameOf returns a path of the catalog as the user can open it.
func (s Source) nameOf(path string) string { return filepath.Join(s.Dir, filepath.FromSlash(path)) }

// pathOf is the inverse of nameOf, which also takes an absolute name.
func (s Source) pathOf(name string) (string, bool) {
	path, err := filepath.Rel(s.Dir, name)
	// Making a path absolute asks the system for the working directory, which most names can do without.
	if s.Dir != "" && (err != nil || !filepath.IsLocal(path)) {
		path, err = filepath.Rel(fsx.Absolute(s.Dir), fsx.Absolute(name))
	}
	return filepath.ToSlash(path), err == nil && filepath.IsLocal(path)
}

func (s Source) rootError(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no catalog at %s: run `skillrun init` to make one, or pass -C with your project's folder (%w)",
			s.nameOf("."), fs.ErrNotExist)
	}
	return fmt.Errorf("the catalog %s cannot be read: %w; --dir must name a folder of cards", s.nameOf("."), fsx.Cause(err))
}

// setting is a configuration and what follows from it.
type setting struct {
	config *config.Config
	found  diag.List
	kinds  func() map[string]skill.Kind
	// reserved are the catalog's paths that the configuration read.
	reserved []string
}

// setting loads the configuration. It returns the earlier one, if there is one and nothing has changed.
func (s Source) setting(earlier *setting) *setting {
	c, found := config.Load(s.Config)
	if earlier != nil && earlier.config.Digest == c.Digest {
		return earlier
	}
	next := &setting{config: c, found: found, kinds: s.kindsUnder(c), reserved: []string{config.FileName, "skillrun.yml", config.LockName}}
	for _, name := range c.Paths {
		if path, inside := s.pathOf(name); inside && s.Dir != "" {
			next.reserved = append(next.reserved, path)
		}
	}
	return next
}

func (s Source) kindsUnder(c *config.Config) func() map[string]skill.Kind {
	return sync.OnceValue(func() map[string]skill.Kind {
		if s.Kinds == nil {
			return map[string]skill.Kind{"workflow": skill.Workflow}
		}
		return s.Kinds(c)
	})
}

// keepsOut reports whether a file is hidden or belongs to the configuration. No card may read such a file.
func (s *setting) keepsOut(path string) bool {
	return strings.Contains("/"+path, "/.") || slices.ContainsFunc(s.reserved, func(own string) bool { return strings.EqualFold(own, path) })
}

func startOf(name string) diag.Pos { return diag.Pos{File: name, Line: 1, Column: 1} }

// firstError words the first error of a list, or returns "".
func firstError(found diag.List) string {
	if at := slices.IndexFunc(found, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }); at >= 0 {
		return found[at].String()
	}
	return ""
}
