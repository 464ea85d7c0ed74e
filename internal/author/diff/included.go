package diff

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"io/fs"
	"maps"
	"os"
	"strings"

	"skillrun/internal/base/fsx"
)

// includedFiles reports the changes in the files and folders that the handler names. Schemas are compared with their references resolved.
func (c *changes) includedFiles() {
	if !bytes.Equal(plainLines([]byte(c.was.Binding.Included)), plainLines([]byte(c.now.Binding.Included))) {
		file := cmp.Or(agentKey(c.now, "instructions").Get("file"), agentKey(c.was, "instructions").Get("file"))
		c.add(Patch, "its instructions in %s changed", file.Value())
	}
	for _, name := range c.now.Binding.Scripts {
		oldPath, newPath := c.was.ScriptPath(name.Text), c.now.ScriptPath(name.Text)
		switch {
		case isFolder(oldPath) && isFolder(newPath):
			if !maps.Equal(digestsUnder(oldPath), digestsUnder(newPath)) {
				c.add(Patch, "the files in its folder %s changed", name.Text)
			}
		case !bytes.Equal(contentOf(oldPath), contentOf(newPath)):
			c.add(Patch, "its script %s changed", name.Text)
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// digestsUnder has a digest of each file in a folder, at any depth. It leaves out what is hidden or cannot be read.
func digestsUnder(folder string) map[string][sha256.Size]byte {
	digests, files := map[string][sha256.Size]byte{}, os.DirFS(folder)
	// The function returns no error.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := err == nil && name != "." && strings.HasPrefix(entry.Name(), ".")
		if isHidden && entry.IsDir() {
			return fs.SkipDir
		}
		if data, unread := fsx.Read(files, name, maxFileBytes); unread == nil && !isHidden {
			digests[name] = sha256.Sum256(plainLines(data))
		}
		return nil
	})
	return digests
}

// contentOf takes a file that cannot be read for empty.
func contentOf(path string) []byte {
	data, _ := fsx.ReadPath(path, maxFileBytes)
	return plainLines(data)
}

// plainLines evens out line endings, which git may convert.
func plainLines(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }
