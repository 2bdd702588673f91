package gitclient

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
)

// Checkout says what to read.
type Checkout struct {
	// Commit is a whole hash.
	Commit  string
	SubPath string
	// KeepLFSPointers accepts files whose content is in Git LFS as the pointers that they are.
	KeepLFSPointers bool
}

// Checkout returns a commit's files, with its submodules'. They stay readable until ctx ends.
func (r *Remote) Checkout(ctx context.Context, want Checkout) (filetree.Tree, error) {
	within, err := filetree.Clean(want.SubPath)
	if err != nil {
		return filetree.Tree{}, fmt.Errorf("subPath: %w", err)
	}
	walk := walker{within: within, keepLFSPointers: want.KeepLFSPointers, files: archive.New(ctx, r.client.Budget)}
	if err := walk.addCommit(ctx, r, want.Commit, "."); err != nil {
		return filetree.Tree{}, err
	}
	return walk.files.Tree(want.SubPath)
}

// walker collects the files below one folder, and visits nothing else.
type walker struct {
	within          string
	keepLFSPointers bool
	files           *archive.Files
	submodules      int
}

// mount is a commit at its place in the checkout.
type mount struct {
	remote *Remote
	root   plumbing.Hash
	at     string
}

func (w *walker) addCommit(ctx context.Context, remote *Remote, hash, at string) error {
	if err := remote.fetch(ctx, hash, 1); err != nil {
		return err
	}
	commit, err := remote.fetched.commit(plumbing.NewHash(hash))
	if err != nil {
		return err
	}
	return w.addFolder(ctx, mount{remote: remote, root: commit.TreeHash, at: at}, commit.TreeHash, ".")
}

func (w *walker) addFolder(ctx context.Context, m mount, hash plumbing.Hash, dir string) error {
	var folder object.Tree
	if err := m.remote.fetched.decode(hash, plumbing.TreeObject, &folder); err != nil {
		return err
	}
	for _, entry := range folder.Entries {
		if !isPlainName(entry.Name) {
			return fmt.Errorf("the entry %q in %q leaves the source", entry.Name, dir)
		}
		name := path.Join(dir, entry.Name)
		if !w.wants(path.Join(m.at, name)) {
			continue
		}
		if err := w.addEntry(ctx, m, entry, name); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func isPlainName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/")
}

// wants says whether a path lies within the folder, or on the way to it.
func (w *walker) wants(name string) bool {
	return w.within == "." || strings.HasPrefix(name+"/", w.within+"/") || strings.HasPrefix(w.within, name+"/")
}

func (w *walker) addEntry(ctx context.Context, m mount, entry object.TreeEntry, name string) error {
	place := path.Join(m.at, name)
	switch entry.Mode {
	case filemode.Dir:
		if err := w.files.AddFolder(place); err != nil {
			return err
		}
		return w.addFolder(ctx, m, entry.Hash, name)
	case filemode.Submodule:
		if err := w.addSubmodule(ctx, m, name, entry.Hash.String()); err != nil {
			return fmt.Errorf("submodule %s: %w", name, err)
		}
		return nil
	}
	blob, err := m.remote.fetched.get(entry.Hash, plumbing.BlobObject)
	if err != nil {
		return err
	}
	if entry.Mode == filemode.Symlink {
		target, err := blob.text()
		if err != nil {
			return err
		}
		return w.files.AddLink(place, string(target))
	}
	if !w.keepLFSPointers && isLFSPointer(blob) {
		return w.files.AddContent(place, filetree.Unreadable(inLFS))
	}
	return w.files.AddContent(place, filetree.OnDisk(blob.content, blob.checksum))
}

var inLFS = filetree.Fault{Reason: "is stored in Git LFS, which berth does not download; " +
	"commit the file itself, or set lfsSkipSmudge: true to read its pointer"}

// isLFSPointer goes by the specification of Git LFS, which keeps a pointer under 1024 bytes.
func isLFSPointer(blob *storedObject) bool {
	if blob.content.Size() >= 1024 {
		return false
	}
	text, _ := blob.text()
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	return string(bytes.TrimSpace(firstLine)) == "version https://git-lfs.github.com/spec/v1"
}
