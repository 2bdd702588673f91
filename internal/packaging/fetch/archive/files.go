// Package archive unpacks tar and zip files and image layers onto the disk,
// within the limits of a tree, and packs a tree reproducibly.
//
//	files.go     Files, which collects entries, counts them and becomes a tree
//	download.go  telling an archive from a plain file
//	tar.go       tar, plain or compressed; layer.go adds an image's whiteouts
//	zip.go       zip
//	pack.go      a tree as one tar file, for the cache and for bundles
package archive

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/spool"
)

// Names are held in memory, so they have limits of their own.
const (
	// MaxPathLength is the bound that Linux has, on a link's target too.
	MaxPathLength = 4096
	maxNameBytes  = 32 << 20
)

// Files is what has been unpacked so far.
type Files struct {
	ctx     context.Context
	budget  *spool.Budget
	data    *spool.File
	entries map[string]entry
	counted *totals
}

// totals count everything that was read, replaced or not: the limits bound work as well as space.
type totals struct {
	entries   int
	bytes     int64
	nameBytes int
}

// entry is a symbolic link if link is set, and else a file.
type entry struct {
	content *filetree.Content
	link    string
}

// New returns no files. What is added stays readable until ctx ends.
func New(ctx context.Context, budget *spool.Budget) *Files {
	return &Files{ctx: ctx, budget: budget, data: spool.New(ctx), entries: map[string]entry{}, counted: &totals{}}
}

// admit counts an entry against the limits before its content is read, and returns its clean path.
func (f *Files) admit(name string, size int64) (string, error) {
	if len(name) > MaxPathLength {
		return "", fmt.Errorf("the path %.60q... is longer than the limit of %d bytes", name, MaxPathLength)
	}
	if size < 0 || size > filetree.MaxSize-f.counted.bytes {
		return "", errUnpacksTooLarge
	}
	f.counted.entries++
	f.counted.bytes += size
	f.counted.nameBytes += len(name)
	if f.counted.entries > filetree.MaxFiles {
		return "", fmt.Errorf("the source has more than the limit of %d files", filetree.MaxFiles)
	}
	if f.counted.nameBytes > maxNameBytes {
		return "", fmt.Errorf("the source's paths add up to more than the limit of %d MiB", maxNameBytes>>20)
	}
	return filetree.Clean(name)
}

var errUnpacksTooLarge = fmt.Errorf("the source unpacks to more than the limit of %d MiB", filetree.MaxSize>>20)

// AddFile copies a file of a known size. One past the limit on a file is left unread.
func (f *Files) AddFile(name string, size int64, content io.Reader) error {
	clean, err := f.admit(name, size)
	if err != nil {
		return err
	}
	if size > filetree.MaxFileSize {
		f.entries[clean] = entry{content: filetree.Unreadable(filetree.TooLarge)}
		return nil
	}
	section, checksum, err := f.data.Append(func(w io.Writer) error {
		// One byte more is asked for, so that a zip file's reader gets as far as its checksum.
		_, err := io.Copy(w, io.LimitReader(content, size+1))
		return err
	})
	if err == nil && section.Size() != size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return damaged(fmt.Errorf("file %q: %w", name, err))
	}
	f.entries[clean] = entry{content: filetree.OnDisk(section, checksum)}
	return nil
}

// AddContent adds a file that is stored elsewhere already.
func (f *Files) AddContent(name string, content *filetree.Content) error {
	clean, err := f.admit(name, content.Size())
	if err != nil {
		return err
	}
	if content.Size() > filetree.MaxFileSize {
		content = filetree.Unreadable(filetree.TooLarge)
	}
	f.entries[clean] = entry{content: content}
	return nil
}

// AddLink adds a symbolic link.
func (f *Files) AddLink(name, target string) error {
	f.counted.nameBytes += len(target)
	clean, err := f.admit(name, 0)
	if err == nil && target != "" {
		f.entries[clean] = entry{link: target}
	}
	return err
}

// AddFolder only counts a folder and checks its path: a tree has no empty folders.
func (f *Files) AddFolder(name string) error {
	_, err := f.admit(name, 0)
	return err
}

// Tree returns the files below subPath, or all of them if it is empty.
func (f *Files) Tree(subPath string) (filetree.Tree, error) {
	dir, err := filetree.Clean(subPath)
	if err != nil {
		return filetree.Tree{}, fmt.Errorf("subPath: %w", err)
	}
	if dir == "." {
		return f.build("")
	}
	selected, err := f.build(dir + "/")
	if err != nil || len(selected.Paths()) > 0 {
		return selected, err
	}
	if file := f.entries[dir]; file.content != nil {
		var alone filetree.Builder
		if err := alone.AddContent(path.Base(dir), file.content); err != nil {
			return filetree.Tree{}, err
		}
		return alone.Tree()
	}
	// The path leads through a link, or is missing.
	whole, err := f.build("")
	if err == nil {
		selected, err = whole.Sub(dir)
	}
	if err != nil {
		return filetree.Tree{}, fmt.Errorf("subPath %q: %w", subPath, err)
	}
	return selected, nil
}

// build returns the entries whose paths start with prefix, without it.
func (f *Files) build(prefix string) (filetree.Tree, error) {
	var builder filetree.Builder
	for _, name := range slices.Sorted(maps.Keys(f.entries)) {
		relative, selected := strings.CutPrefix(name, prefix)
		if !selected {
			continue
		}
		if err := f.entries[name].addTo(&builder, relative); err != nil {
			return filetree.Tree{}, err
		}
	}
	return builder.Tree()
}

func (e entry) addTo(builder *filetree.Builder, name string) error {
	if e.link != "" {
		return builder.AddLink(name, e.link)
	}
	return builder.AddContent(name, e.content)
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

// listingCost estimates the memory that the list of an archive's entries takes while it is read.
func listingCost(archiveSize int64) int64 {
	const (
		buffers = 1 << 20
		perByte = 4
		most    = 400 * filetree.MaxFiles
	)
	return buffers + min(archiveSize*perByte, most)
}

func damaged(err error) error {
	return fmt.Errorf("the archive is truncated or damaged: %w", err)
}
