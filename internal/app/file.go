package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/base/diag"
	"skillrun/internal/base/fsx"
	"skillrun/internal/lang/yamlx"
)

// File is a document that a user gave. Name is for messages, and its ending tells JSON from YAML.
type File struct {
	Name string
	Data []byte
}

// ReadFile reads a file that a user named, which may be a pipe. It reads just enough past limit for a parser to refuse it.
func ReadFile(name string, limit int) (File, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, missingFile(name)
	} else if err != nil {
		return File{}, unreadable(name, err)
	}
	defer file.Close()
	return Read(name, file, limit)
}

// Read is ReadFile for a stream. A name with no telling ending gets .json if the content is JSON.
func Read(name string, from io.Reader, limit int) (File, error) {
	var content bytes.Buffer
	if _, err := content.ReadFrom(io.LimitReader(from, int64(limit)+1)); err != nil {
		return File{}, unreadable(name, err)
	}
	if !IsDocument(name) {
		if text, _ := yamlx.Text(content.Bytes()); json.Valid([]byte(text)) {
			name += ".json"
		}
	}
	return File{name, content.Bytes()}, nil
}

// IsDocument reports whether a name ends as that of a YAML or JSON file does.
func IsDocument(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func isJSON(name string) bool { return strings.EqualFold(filepath.Ext(name), ".json") }

func unreadable(name string, err error) error {
	return Invalidf("%s cannot be read: %v", name, fsx.Cause(err))
}

func missingFile(name string) error {
	if near := NearestDocument(name); near != "" {
		return Invalidf("there is no file %s; did you mean %s?", name, near)
	}
	if !filepath.IsAbs(name) {
		name += " in " + fsx.Absolute(".")
	}
	return Invalidf("there is no file %s; check its name and its folder", name)
}

// NearestDocument returns the YAML or JSON file of which name is most likely a misspelling, or "".
func NearestDocument(name string) string {
	folder, base := filepath.Split(name)
	// A folder that cannot be read has nothing to suggest.
	entries, _ := os.ReadDir(filepath.Clean(folder))
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	var stems []string
	byStem := map[string]string{}
	for _, entry := range entries {
		if IsDocument(entry.Name()) {
			stems, byStem[stem(entry.Name())] = append(stems, stem(entry.Name())), folder+entry.Name()
		}
	}
	return byStem[diag.Nearest(stem(base), stems)]
}
