// Package archive unpacks tar and zip files and image layers in memory, within
// the limits of a tree, and packs a tree reproducibly.
package archive

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/filetree"
)

// Files is what has been unpacked so far. The zero value is empty.
type Files struct {
	entries map[string]entry
	// Everything read counts, replaced or not: the limits bound work as well as memory.
	count int
	size  int64
}

// entry is a symbolic link if link is set, and else a file.
type entry struct {
	data []byte
	link string
}

// admit counts an entry against the limits before its content is read, and returns its clean path.
func (f *Files) admit(name string, size int64) (string, error) {
	if size < 0 || size > filetree.MaxFileSize {
		return "", fmt.Errorf("file %q is larger than the limit of %d MiB", name, filetree.MaxFileSize>>20)
	}
	f.count++
	f.size += size
	switch {
	case f.count > filetree.MaxFiles:
		return "", fmt.Errorf("the source has more than the limit of %d files", filetree.MaxFiles)
	case f.size > filetree.MaxSize:
		return "", fmt.Errorf("the source unpacks to more than the limit of %d MiB", filetree.MaxSize>>20)
	}
	if f.entries == nil {
		f.entries = map[string]entry{}
	}
	return filetree.Clean(name)
}

// AddFile reads a file of a known size.
func (f *Files) AddFile(name string, size int64, content io.Reader) error {
	clean, err := f.admit(name, size)
	if err != nil {
		return err
	}
	// Not allocated from size, which a few bytes of header can overstate.
	data, err := io.ReadAll(io.LimitReader(content, size+1))
	if err == nil && int64(len(data)) != size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return damaged(fmt.Errorf("file %q: %w", name, err))
	}
	f.entries[clean] = entry{data: data}
	return nil
}

// AddLink adds a symbolic link.
func (f *Files) AddLink(name, target string) error {
	clean, err := f.admit(name, int64(len(target)))
	if err == nil && target != "" {
		f.entries[clean] = entry{link: target}
	}
	return err
}

// AddFolder only counts a folder and checks its path: a tree has no empty folders.
func (f *Files) AddFolder(name string) error {
	if name == "/" {
		name = "."
	}
	_, err := f.admit(name, 0)
	return err
}

// Tree returns the files below subPath, or all of them if it is empty. Links
// elsewhere are not looked at: an image is full of absolute ones.
func (f *Files) Tree(subPath string) (filetree.Tree, error) {
	dir, err := filetree.Clean(subPath)
	if err != nil {
		return filetree.Tree{}, fmt.Errorf("subPath: %w", err)
	}
	if dir == "." {
		return f.build("")
	}
	if selected, err := f.build(dir + "/"); err != nil || len(selected.Paths()) > 0 {
		return selected, err
	}
	if file, ok := f.entries[dir]; ok && file.link == "" {
		return filetree.New(map[string][]byte{path.Base(dir): file.data})
	}
	// The path leads through a link, or is missing.
	whole, err := f.build("")
	if err == nil {
		whole, err = whole.Sub(dir)
	}
	if err != nil {
		return filetree.Tree{}, fmt.Errorf("subPath %q: %w", subPath, err)
	}
	return whole, nil
}

func (f *Files) build(prefix string) (filetree.Tree, error) {
	var builder filetree.Builder
	for _, name := range slices.Sorted(maps.Keys(f.entries)) {
		relative, selected := strings.CutPrefix(name, prefix)
		var err error
		if found := f.entries[name]; selected && found.link != "" {
			err = builder.AddLink(relative, found.link)
		} else if selected {
			err = builder.Add(relative, found.data)
		}
		if err != nil {
			return filetree.Tree{}, err
		}
	}
	files, err := builder.Tree()
	if err == nil {
		_, err = files.Select(".")
	}
	return files, err
}

// TopFolder returns the one folder that holds every entry, if there is one.
func (f *Files) TopFolder() (string, bool) {
	top := ""
	for name := range f.entries {
		folder, _, nested := strings.Cut(name, "/")
		if !nested || (top != "" && folder != top) {
			return "", false
		}
		top = folder
	}
	return top, top != ""
}

func damaged(err error) error {
	return fmt.Errorf("the archive is truncated or damaged: %w", err)
}
