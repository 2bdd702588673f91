package filetree

import (
	"io/fs"
	"testing/fstest"
)

// FS returns the tree as a file system, which reads a file when it is opened.
func (t Tree) FS() fs.FS {
	listing := make(fstest.MapFS, len(t.files))
	for name, content := range t.files {
		listing[name] = &fstest.MapFile{Data: content.data, Mode: 0o444}
	}
	return treeFS{tree: t, listing: listing}
}

type treeFS struct {
	tree Tree
	// listing has every name, and so can answer for folders.
	listing fstest.MapFS
}

func (f treeFS) Open(name string) (fs.File, error) {
	if !f.tree.Has(name) {
		return f.listing.Open(name)
	}
	data, err := f.tree.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{name: {Data: data, Mode: 0o444}}.Open(name)
}

func (f treeFS) ReadDir(name string) ([]fs.DirEntry, error) { return f.listing.ReadDir(name) }
