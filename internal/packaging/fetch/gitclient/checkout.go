package gitclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
)

// maxSubmodules bounds the repositories behind one checkout, nested ones included.
const maxSubmodules = 100

// Checkout says what to read.
type Checkout struct {
	// Commit is a hash, or the start of one.
	Commit string
	// Depth bounds the search for a commit that the server will not hand out by itself. 0 means no bound.
	Depth   int
	SubPath string
	// KeepLFSPointers accepts files whose content is in Git LFS as the pointers that they are.
	KeepLFSPointers bool
}

// Checkout returns a commit's files, with its submodules'.
func (r *Remote) Checkout(ctx context.Context, want Checkout) (filetree.Tree, error) {
	within, err := filetree.Clean(want.SubPath)
	if err != nil {
		return filetree.Tree{}, fmt.Errorf("subPath: %w", err)
	}
	commit, err := r.fetchCommit(ctx, want.Commit, want.Depth)
	if err != nil {
		return filetree.Tree{}, err
	}
	walk := walker{within: within}
	if err := walk.addCommit(ctx, r, commit, "."); err != nil {
		return filetree.Tree{}, err
	}
	files, err := walk.files.Tree(want.SubPath)
	if err == nil && !want.KeepLFSPointers {
		err = refuseLFS(files)
	}
	return files, err
}

func refuseLFS(files filetree.Tree) error {
	for _, name := range files.Paths() {
		data, _ := files.Read(name)
		if len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/v1\n")) {
			return fmt.Errorf("%s is stored in Git LFS, which berth does not download\n"+
				"  leave it out with subPath, or set lfsSkipSmudge: true if no step reads it", name)
		}
	}
	return nil
}

// walker collects the files below one folder, and visits nothing else.
type walker struct {
	within     string
	files      archive.Files
	submodules int
}

// mount is a commit at its place in the checkout.
type mount struct {
	remote *Remote
	root   *object.Tree
	at     string
}

func (w *walker) addCommit(ctx context.Context, remote *Remote, commit *object.Commit, at string) error {
	root, err := commit.Tree()
	if err != nil {
		return err
	}
	return w.addFolder(ctx, mount{remote, root, at}, root, ".")
}

func (w *walker) addFolder(ctx context.Context, m mount, folder *object.Tree, dir string) error {
	for _, entry := range folder.Entries {
		if entry.Name == "" || entry.Name == "." || entry.Name == ".." || strings.Contains(entry.Name, "/") {
			return fmt.Errorf("the entry %q in %q leaves the source", entry.Name, dir)
		}
		if name := path.Join(dir, entry.Name); w.wants(path.Join(m.at, name)) {
			if err := w.addEntry(ctx, m, folder, entry, name); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (w *walker) wants(name string) bool {
	return w.within == "." || strings.HasPrefix(name+"/", w.within+"/") || strings.HasPrefix(w.within, name+"/")
}

func (w *walker) addEntry(ctx context.Context, m mount, folder *object.Tree, entry object.TreeEntry, name string) error {
	place := path.Join(m.at, name)
	switch entry.Mode {
	case filemode.Dir:
		child, err := folder.Tree(entry.Name)
		if err = errors.Join(err, w.files.AddFolder(place)); err != nil {
			return err
		}
		return w.addFolder(ctx, m, child, name)
	case filemode.Submodule:
		if err := w.addSubmodule(ctx, m, name, entry.Hash.String()); err != nil {
			return fmt.Errorf("submodule %s: %w", name, err)
		}
		return nil
	}
	file, err := folder.TreeEntryFile(&entry)
	if err != nil {
		return err
	}
	return w.addFile(file, place)
}

func (w *walker) addFile(file *object.File, place string) error {
	content, err := file.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	if file.Mode != filemode.Symlink {
		return w.files.AddFile(place, file.Size, content)
	}
	target, err := io.ReadAll(content)
	return errors.Join(err, w.files.AddLink(place, string(target)))
}

func (w *walker) addSubmodule(ctx context.Context, m mount, name, hash string) error {
	address, err := submoduleURL(m.root, name)
	if err != nil || address == "" {
		return err
	}
	if w.submodules++; w.submodules > maxSubmodules {
		return fmt.Errorf("the repository has more than the limit of %d submodules", maxSubmodules)
	}
	remote, err := m.remote.submodule(address)
	if err != nil {
		return err
	}
	commit, err := remote.fetchCommit(ctx, hash, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", remote, err)
	}
	return w.addCommit(ctx, remote, commit, path.Join(m.at, name))
}

// submoduleURL returns "" for a submodule that a clone by git leaves empty too.
func submoduleURL(root *object.Tree, name string) (string, error) {
	file, err := root.File(".gitmodules")
	if err != nil {
		return "", nil
	}
	text, err := file.Contents()
	var modules config.Config
	if err = errors.Join(err, config.NewDecoder(strings.NewReader(text)).Decode(&modules)); err != nil {
		return "", fmt.Errorf(".gitmodules: %w", err)
	}
	for _, module := range modules.Section("submodule").Subsections {
		if path.Clean(module.Option("path")) == name && module.Option("update") != "none" {
			return module.Option("url"), nil
		}
	}
	return "", nil
}
