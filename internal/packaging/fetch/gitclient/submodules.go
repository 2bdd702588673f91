package gitclient

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// maxSubmodules bounds the repositories behind one checkout, nested ones included.
const maxSubmodules = 100

func (w *walker) addSubmodule(ctx context.Context, m mount, name, hash string) error {
	address, err := m.submoduleURL(name)
	if err != nil || address == "" {
		return err
	}
	w.submodules++
	if w.submodules > maxSubmodules {
		return fmt.Errorf("the repository has more than the limit of %d submodules", maxSubmodules)
	}
	remote, err := m.remote.submodule(address)
	if err != nil {
		return err
	}
	if err := w.addCommit(ctx, remote, hash, path.Join(m.at, name)); err != nil {
		return fmt.Errorf("%s: %w", remote, err)
	}
	return nil
}

// submoduleURL returns "" for a submodule that a clone by git leaves empty too.
func (m mount) submoduleURL(name string) (string, error) {
	text, err := m.gitmodules()
	var modules config.Config
	if err == nil {
		err = config.NewDecoder(bytes.NewReader(text)).Decode(&modules)
	}
	if err != nil {
		return "", fmt.Errorf(".gitmodules: %w", err)
	}
	for _, module := range modules.Section("submodule").Subsections {
		if path.Clean(module.Option("path")) == name && module.Option("update") != "none" {
			return module.Option("url"), nil
		}
	}
	return "", nil
}

// gitmodules returns the commit's .gitmodules, or nothing.
func (m mount) gitmodules() ([]byte, error) {
	var root object.Tree
	if err := m.remote.fetched.decode(m.root, plumbing.TreeObject, &root); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(root.Entries, func(entry object.TreeEntry) bool { return entry.Name == ".gitmodules" })
	if at < 0 {
		return nil, nil
	}
	blob, err := m.remote.fetched.get(root.Entries[at].Hash, plumbing.BlobObject)
	if err != nil {
		return nil, err
	}
	return blob.text()
}
