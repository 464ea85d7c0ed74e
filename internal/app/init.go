package app

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/base/fsx"
	"skillrun/manifests"
)

//go:embed minimal
var minimalCatalog embed.FS

// Written is what Init did.
type Written struct {
	Dir string `json:"dir"`
	// Files leaves out those that were there already.
	Files []string `json:"files"`
	// Request is one that the catalog serves with no model.
	Request string `json:"request"`
	// CI is the file for a CI service, if one was asked for.
	CI string `json:"ci,omitempty"`
	// Ignores are the .gitignore files to which .env was added, and Warnings tell of those to which it could not be.
	Ignores  []string `json:"ignores,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// InitRequest says what Init writes.
type InitRequest struct {
	// Minimal asks for one card in place of the starter catalog.
	Minimal bool
	// CI is one of CIServices, or "". Beside a catalog that is there already, only its file is written.
	CI string
}

// Init writes a catalog, with its schemas for editors, in the App's folder. Apart from adding .env to .gitignore, it never
// changes a file: if one is there with other content, nothing is written, since half of a catalog would not work.
func (a *App) Init(request InitRequest) (*Written, error) {
	var source fs.FS = manifests.FS
	written := &Written{Dir: a.options.Dir, Files: []string{}, Request: "weekly sales report for north"}
	if request.Minimal {
		source, _ = fs.Sub(minimalCatalog, "minimal")
		written.Request = "greet Ada"
	}
	var missing []File
	var err error
	if entries, _ := os.ReadDir(written.Dir); request.CI == "" || !slices.ContainsFunc(entries, isCatalogEntry) {
		missing, err = missingFrom(source, written.Dir)
		if err != nil {
			return nil, err
		}
	}
	for _, file := range missing {
		written.Files = append(written.Files, file.Name)
	}
	if request.CI != "" {
		file, err := ciFile(request.CI, written.Dir)
		if err != nil {
			return nil, err
		}
		written.CI = file.Name
		if !exists(file.Name) {
			missing = append(missing, file)
		} else if !file.isThere() {
			return nil, Invalidf(
				"%s exists already, so nothing was written; run this command in an empty folder, and copy the job from there", file.Name)
		}
	}
	for _, file := range missing {
		if err := file.create(); err != nil {
			return nil, fmt.Errorf("%s could not be written: %w", file.Name, fsx.Cause(err))
		}
	}
	written.ignoreDotenvs()
	return written, nil
}

func isCatalogEntry(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }

// missingFrom returns the files of a catalog, and of its schemas, that a folder lacks.
func missingFrom(source fs.FS, dir string) (missing []File, err error) {
	err = fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(source, path)
		if err != nil {
			return err
		}
		file := File{filepath.Join(dir, filepath.FromSlash(path)), withSchemaLine(path, data)}
		if _, err := os.Lstat(file.Name); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, file)
		} else if err != nil {
			return Invalidf("the catalog cannot be written in %s: %v; name another folder", dir, fsx.Cause(err))
		} else if !file.isThere() {
			return Invalidf("%s exists already, so nothing was written; name another folder, as in `skillrun init starter`", file.Name)
		}
		return nil
	})
	return append(missing, slices.DeleteFunc(schemaFiles(dir), func(f File) bool { return exists(f.Name) })...), err
}

// isThere reports whether the file is on disk with just this content.
func (f File) isThere() bool {
	there, _ := fsx.ReadPath(f.Name, len(f.Data))
	return bytes.Equal(there, f.Data)
}

// create writes a file that must not exist, whole or not at all.
func (f File) create() error {
	if err := os.MkdirAll(filepath.Dir(f.Name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(f.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(f.Data)
	err = cmp.Or(err, file.Close())
	if err != nil {
		_ = os.Remove(f.Name)
	}
	return err
}
