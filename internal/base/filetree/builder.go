package filetree

import (
	"fmt"
	"io"
	"path"
)

// Limits on one tree.
const (
	MaxFiles    = 100_000
	MaxFileSize = 128 << 20
	MaxSize     = 512 << 20
)

// Builder collects files and links. A later entry replaces an earlier one at
// the same path. The zero Builder is ready to use.
type Builder struct {
	files map[string]*Content
	links map[string]string
	size  int64
}

// Add adds a file, and keeps data without copying it.
func (b *Builder) Add(name string, data []byte) error {
	return b.AddContent(name, InMemory(data))
}

// AddContent adds a file without reading it.
func (b *Builder) AddContent(name string, content *Content) error {
	clean, err := b.claim(name)
	if err != nil {
		return err
	}
	b.files[clean] = content
	b.size += content.size
	switch {
	case content.size > MaxFileSize:
		return fmt.Errorf("file %q %s", name, TooLarge.Reason)
	case b.size > MaxSize:
		return fmt.Errorf("the source is larger than the limit of %d MiB; select a smaller part of it", MaxSize>>20)
	}
	return nil
}

// AddFrom adds a file, and reads no further than the limits allow.
func (b *Builder) AddFrom(name string, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return fmt.Errorf("reading %q: %w", name, err)
	}
	return b.Add(name, data)
}

// AddTree adds every file of t below the folder dir. It reads none of them.
func (b *Builder) AddTree(dir string, t Tree) error {
	dir, err := Clean(dir)
	if err != nil {
		return err
	}
	for _, name := range t.paths {
		if err := b.AddContent(path.Join(dir, name), t.files[name]); err != nil {
			return err
		}
	}
	return nil
}

// AddLink adds a symbolic link, which Tree replaces by what it points to.
func (b *Builder) AddLink(name, target string) error {
	clean, err := b.claim(name)
	if err != nil {
		return err
	}
	b.links[clean] = target
	return nil
}

// Remove takes away the file or link at a clean path, if there is one.
func (b *Builder) Remove(name string) {
	if content, found := b.files[name]; found {
		b.size -= content.size
	}
	delete(b.files, name)
	delete(b.links, name)
}

// claim frees a path for a new entry.
func (b *Builder) claim(name string) (string, error) {
	clean, err := Clean(name)
	if err != nil {
		return "", err
	}
	if clean == "." {
		return "", fmt.Errorf("path %q names no file", name)
	}
	if b.files == nil {
		b.files = map[string]*Content{}
		b.links = map[string]string{}
	}
	b.Remove(clean)
	if len(b.files)+len(b.links) >= MaxFiles {
		return "", fmt.Errorf("the source has more than the limit of %d files; select a smaller part of it", MaxFiles)
	}
	return clean, nil
}

// Tree returns what was added. The Builder must not be used again.
func (b *Builder) Tree() (Tree, error) {
	if err := b.checkFolders(); err != nil {
		return Tree{}, err
	}
	if err := b.expandLinks(); err != nil {
		return Tree{}, err
	}
	return freeze(b.files), nil
}

// checkFolders refuses an entry below a file or a link, which no disk could hold safely.
func (b *Builder) checkFolders() error {
	for _, name := range b.entries() {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, isFile := b.files[dir]; isFile {
				return fmt.Errorf("path %q is both a file and the folder of %q", dir, name)
			}
			if _, isLink := b.links[dir]; isLink {
				return fmt.Errorf("path %q is written through the symlink %q", name, dir)
			}
		}
	}
	return nil
}
