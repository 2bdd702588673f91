// Package filetree is an immutable set of files with a digest. Every source makes
// one and every engine reads one, so paths are checked once, here.
package filetree

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing/fstest"
)

// Tree maps clean, relative, slash-separated paths to contents. The zero Tree
// is empty. Callers must not change the slices that it returns.
type Tree struct {
	files  map[string][]byte
	paths  []string
	digest func() string
}

// New returns a tree of the given files.
func New(files map[string][]byte) (Tree, error) {
	var b Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := b.Add(name, files[name]); err != nil {
			return Tree{}, err
		}
	}
	return b.Tree()
}

func freeze(files map[string][]byte) Tree {
	t := Tree{files: files, paths: slices.Sorted(maps.Keys(files))}
	t.digest = sync.OnceValue(t.hash)
	return t
}

// Clean returns name as a tree spells it, with "." for the root, and refuses one that leaves the tree.
func Clean(name string) (string, error) {
	clean := path.Clean(name)
	switch {
	case path.IsAbs(clean):
		return "", fmt.Errorf("path %q is absolute, which leaves the source; write it relative to the source's top folder", name)
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return "", fmt.Errorf("path %q leaves the source; remove the \"..\"", name)
	case strings.ContainsRune(clean, 0):
		return "", fmt.Errorf("path %q holds a NUL character", name)
	}
	return clean, nil
}

// Paths returns every file's path, in byte order.
func (t Tree) Paths() []string { return t.paths }

// Read returns the contents of the file at a clean path.
func (t Tree) Read(name string) ([]byte, bool) {
	data, ok := t.files[name]
	return data, ok
}

// Size returns the bytes in all files.
func (t Tree) Size() (size int64) {
	for _, data := range t.files {
		size += int64(len(data))
	}
	return size
}

// Digest identifies the paths and contents, as sha256:HEX.
func (t Tree) Digest() string {
	if t.digest == nil {
		return t.hash()
	}
	return t.digest()
}

func (t Tree) hash() string {
	hash := sha256.New()
	for _, name := range t.paths {
		fmt.Fprintf(hash, "%s\x00%d\x00", name, len(t.files[name]))
		hash.Write(t.files[name])
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// FS returns the tree as a file system.
func (t Tree) FS() fs.FS {
	files := make(fstest.MapFS, len(t.files))
	for name, data := range t.files {
		files[name] = &fstest.MapFile{Data: data, Mode: 0o444}
	}
	return files
}

// MarshalBinary lets a tree cross a process boundary. It is not a storage format.
func (t Tree) MarshalBinary() ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(t.files)
	return out.Bytes(), err
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (t *Tree) UnmarshalBinary(data []byte) error {
	var files map[string][]byte
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&files); err != nil {
		return err
	}
	*t = freeze(files)
	return nil
}
