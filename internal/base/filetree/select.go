package filetree

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/suggest"
)

// File is a file that List or Select found.
type File struct {
	// Path is the file's place in the tree.
	Path string
	// Relative is its path below the selected folder, or its name if it was selected itself.
	Relative string
	// Data is set by Select alone.
	Data []byte
}

// List returns the file at a path that a user wrote, or the files below that
// folder in byte order. It reads none of them.
func (t Tree) List(name string) ([]File, error) {
	clean, err := Clean(name)
	if err != nil {
		return nil, err
	}
	if t.Has(clean) && t.files[clean].fault.Link {
		// The link may stand for a folder, and nothing can be said of what that holds.
		_, err := t.ReadFile(clean)
		return nil, err
	}
	if t.Has(clean) {
		return []File{{Path: clean, Relative: path.Base(clean)}}, nil
	}
	var files []File
	for _, found := range below(t.paths, clean) {
		files = append(files, File{Path: found, Relative: relative(clean, found)})
	}
	if len(files) > 0 || clean == "." {
		return files, nil
	}
	if err := t.brokenLinkAbove(clean); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("path %q is not in the source%s", name, suggest.Hint(clean, t.filesAndFolders()))
}

// Select is List, with every file read. One unreadable file fails it.
func (t Tree) Select(name string) ([]File, error) {
	files, err := t.List(name)
	if err != nil {
		return nil, err
	}
	for i := range files {
		files[i].Data, err = t.ReadFile(files[i].Path)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// IsDir reports whether a clean path is a folder that holds files.
func (t Tree) IsDir(name string) bool { return len(below(t.paths, name)) > 0 }

// Sub returns the folder at a path that a user wrote, as a tree of its own.
// If the path is a file, the result holds that file alone.
func (t Tree) Sub(name string) (Tree, error) {
	listed, err := t.List(name)
	if err != nil {
		return Tree{}, err
	}
	files := make(map[string]*Content, len(listed))
	for _, file := range listed {
		files[file.Relative] = t.files[file.Path]
	}
	return freeze(files), nil
}

// below returns the sorted paths that lie in the folder dir.
func below(sorted []string, dir string) []string {
	if dir == "." {
		return sorted
	}
	from, _ := slices.BinarySearch(sorted, dir+"/")
	to, _ := slices.BinarySearch(sorted, dir+"0") // the byte after '/'
	return sorted[from:to]
}

func relative(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimPrefix(name, dir+"/")
}

func (t Tree) filesAndFolders() []string {
	seen := map[string]bool{".": true}
	var names []string
	for _, name := range t.paths {
		for ; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}
