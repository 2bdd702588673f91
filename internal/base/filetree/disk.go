package filetree

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Load reads a folder into memory, leaving out .git.
func Load(dir string) (Tree, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Tree{}, err
	}
	defer root.Close()
	var b Builder
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == ".git" || entry.IsDir():
			return nil
		case entry.Type() == fs.ModeSymlink:
			return b.loadLink(root, name)
		case entry.Type().IsRegular():
			return b.loadFile(root, name, entry)
		}
		return b.AddContent(name, Unreadable(Fault{Reason: "is not a regular file; remove it from the source"}))
	})
	var t Tree
	if err == nil {
		t, err = b.Tree()
	}
	if err != nil {
		return Tree{}, fmt.Errorf("%s: %w", dir, err)
	}
	return t, nil
}

func (b *Builder) loadLink(root *os.Root, name string) error {
	target, err := root.Readlink(name)
	if err != nil {
		return err
	}
	return b.AddLink(name, filepath.ToSlash(target))
}

func (b *Builder) loadFile(root *os.Root, name string, entry fs.DirEntry) error {
	if info, err := entry.Info(); err == nil && info.Size() > MaxFileSize {
		return b.AddContent(name, Unreadable(TooLarge))
	}
	data, err := root.ReadFile(name)
	if err != nil {
		return err
	}
	return b.Add(name, data)
}
