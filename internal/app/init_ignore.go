package app

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"skillrun/internal/base/fsx"
)

// maxIgnoreFile is the size in bytes of the largest .gitignore that is read.
const maxIgnoreFile = 1 << 20

// ignoreDotenvs has git ignore each .env that the catalog is read with: its own, and that of a working folder that holds it.
// The catalog gets a rule of its own even then, because it may become a repository.
func (w *Written) ignoreDotenvs() {
	folders := []string{w.Dir}
	if inside, err := filepath.Rel(fsx.Absolute("."), fsx.Absolute(w.Dir)); err == nil && inside != "." && filepath.IsLocal(inside) {
		folders = []string{".", w.Dir}
	}
	for _, folder := range folders {
		name := filepath.Join(folder, ".gitignore")
		added, err := ignoreDotenv(name)
		if err != nil {
			w.Warnings = append(w.Warnings,
				name+" could not be changed ("+fsx.Cause(err).Error()+"); have git ignore .env before you put a key there")
		} else if added {
			w.Ignores = append(w.Ignores, name)
		}
	}
}

// ignoreDotenv adds a line to the end of a .gitignore, unless one of its rules is about .env already.
func ignoreDotenv(name string) (added bool, err error) {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return false, errors.New("git reads only an ordinary file")
	}
	rules, err := fsx.ReadPath(name, maxIgnoreFile)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return false, err
	case bytes.IndexByte(rules, 0) >= 0:
		return false, errors.New("git cannot read its encoding")
	case hasRuleForDotenv(string(rules)):
		return false, nil
	}
	newline := "\n"
	if bytes.Contains(rules, []byte("\r\n")) {
		newline = "\r\n"
	}
	line := ".env" + newline
	if len(rules) > 0 && !bytes.HasSuffix(rules, []byte("\n")) {
		line = newline + line
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return false, err
	}
	_, err = file.WriteString(line)
	return true, cmp.Or(err, file.Close())
}

// hasRuleForDotenv reports whether the rules ignore .env, or take it back by its very name, which is their owner's choice.
func hasRuleForDotenv(rules string) (has bool) {
	for line := range strings.Lines(rules) {
		pattern, isNegated := strings.CutPrefix(strings.TrimRight(line, " \r\n"), "!")
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "**"), "/")
		if matches, _ := path.Match(pattern, ".env"); matches {
			has = !isNegated || pattern == ".env"
		}
	}
	return has
}
