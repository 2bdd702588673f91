// Package filetree is an immutable set of files with a digest. Every source makes
// one and every engine reads one, so paths are checked once, here.
//
//	tree.go     Tree, and the rules for paths
//	content.go  one file's bytes: in memory, on disk, or unreadable
//	select.go   the files at a path that a user wrote
//	builder.go  making a tree, within limits; links.go turns links into copies
//	disk.go     a local folder as a tree
//	fs.go       a tree as an fs.FS
//	wire.go     sending a tree to another process
//
// A large source stays on disk, and a file is in memory only while a caller
// holds what it read. So read only what you need: List before Select, and Has
// before ReadFile.
package filetree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Tree maps clean, relative, slash-separated paths to contents. The zero Tree
// is empty. Callers must not change the slices that it returns.
type Tree struct {
	files  map[string]*Content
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

func freeze(files map[string]*Content) Tree {
	t := Tree{files: files, paths: slices.Sorted(maps.Keys(files))}
	t.digest = sync.OnceValue(t.hash)
	return t
}

// Clean returns name as a tree spells it, with "." for the root, and refuses one
// that leaves the tree. A leading slash stands for the top of the tree.
func Clean(name string) (string, error) {
	// The slash goes first, because path.Clean would turn "/../a" into "/a".
	clean := path.Clean(strings.TrimLeft(name, "/"))
	switch {
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return "", fmt.Errorf("path %q leaves the source; remove the \"..\"", name)
	case strings.ContainsRune(clean, 0):
		return "", fmt.Errorf("path %q holds a NUL character", name)
	}
	return clean, nil
}

// Paths returns every file's path, in byte order.
func (t Tree) Paths() []string { return t.paths }

// Has reports whether there is a file at a clean path, readable or not.
func (t Tree) Has(name string) bool { return t.files[name] != nil }

// Content returns the file at a clean path without reading it, or nil.
func (t Tree) Content(name string) *Content { return t.files[name] }

// ReadFile returns the contents of the file at a clean path. The error of a
// missing file is fs.ErrNotExist.
func (t Tree) ReadFile(name string) ([]byte, error) {
	content, found := t.files[name]
	if !found {
		if err := t.brokenLinkAbove(name); err != nil {
			return nil, err
		}
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	data, err := content.read()
	if err == nil {
		return data, nil
	}
	if content.fault.Link {
		return nil, fmt.Errorf("symlink %q %w", name, err)
	}
	return nil, fmt.Errorf("file %q %w", name, err)
}

// Read is ReadFile for a caller to whom an unreadable file is as good as a missing one.
func (t Tree) Read(name string) ([]byte, bool) {
	if !t.Has(name) {
		return nil, false
	}
	data, err := t.ReadFile(name)
	return data, err == nil
}

// brokenLinkAbove explains a path that is missing because it leads through a link that could not be followed.
func (t Tree) brokenLinkAbove(name string) error {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if t.Has(dir) && t.files[dir].fault.Link {
			_, err := t.ReadFile(dir)
			return err
		}
	}
	return nil
}

// Size returns the bytes in all files.
func (t Tree) Size() int64 {
	var size int64
	for _, content := range t.files {
		size += content.size
	}
	return size
}

// Memory returns about how many bytes of memory the tree holds.
func (t Tree) Memory() int64 {
	const perFile = 300
	var size int64
	for name, content := range t.files {
		size += int64(perFile + len(name) + len(content.data))
	}
	return size
}

// IsEmpty reports whether no file has any content.
func (t Tree) IsEmpty() bool {
	for _, content := range t.files {
		if !content.isBlank() {
			return false
		}
	}
	return true
}

// Digest identifies the paths and contents, as sha256:HEX. It reads nothing from
// disk. Revisions store it, so the way that it is computed must not change.
func (t Tree) Digest() string {
	if t.digest == nil {
		return t.hash()
	}
	return t.digest()
}

func (t Tree) hash() string {
	hash := sha256.New()
	for _, name := range t.paths {
		content := t.files[name]
		fmt.Fprintf(hash, "%s\x00%d\x00%x\n", name, content.size, content.checksum())
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
