package gitclient

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"berth.dev/berth/internal/base/suggest"
)

var (
	commitPrefix = regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`)
	// kapp-controller resolves a ref in a clone, where branches have these prefixes.
	asInAClone = regexp.MustCompile(`^((refs/)?remotes/)?origin/`)
)

// IsCommit says whether ref is a whole commit hash, and so can never move.
func IsCommit(ref string) bool { return plumbing.IsHash(ref) }

// Tags lists the repository's tags.
func (r *Remote) Tags(ctx context.Context) ([]string, error) {
	refs, err := r.refs(ctx)
	if err != nil {
		return nil, err
	}
	return namesUnder(refs, "refs/tags/"), nil
}

// Resolve returns the commit that a branch or tag points to, or that of the
// default branch for an empty ref. What looks like the start of a hash is
// returned as it is.
func (r *Remote) Resolve(ctx context.Context, ref string) (string, error) {
	refs, err := r.refs(ctx)
	if err != nil {
		return "", err
	}
	branch := asInAClone.ReplaceAllString(ref, "")
	if cmp.Or(branch, "HEAD") == "HEAD" && refs.Head != nil {
		return refs.Head.String(), nil
	}
	for _, name := range []string{ref, "refs/" + ref, "refs/tags/" + ref, "refs/heads/" + branch, "refs/heads/" + ref} {
		if commit, ok := refs.Peeled[name]; ok {
			return commit.String(), nil
		}
		if commit, ok := refs.References[name]; ok {
			return commit.String(), nil
		}
	}
	if commitPrefix.MatchString(ref) {
		return strings.ToLower(ref), nil
	}
	known := append(namesUnder(refs, "refs/heads/"), namesUnder(refs, "refs/tags/")...)
	return "", fmt.Errorf("the repository has no branch or tag %q%s", cmp.Or(ref, "HEAD"), suggest.Hint(branch, known))
}

func namesUnder(refs *packp.AdvRefs, prefix string) []string {
	var names []string
	for _, ref := range slices.Sorted(maps.Keys(refs.References)) {
		if name, ok := strings.CutPrefix(ref, prefix); ok {
			names = append(names, name)
		}
	}
	return names
}

// tipFor returns an advertised object that is, or is a tag of, this commit.
// Every server hands those out.
func tipFor(refs *packp.AdvRefs, commit string) (plumbing.Hash, bool) {
	if refs.Head != nil && refs.Head.String() == commit {
		return *refs.Head, true
	}
	for name, tip := range refs.References {
		if peeled, isTag := refs.Peeled[name]; tip.String() == commit || (isTag && peeled.String() == commit) {
			return tip, true
		}
	}
	return plumbing.ZeroHash, false
}

func branchAndTagTips(refs *packp.AdvRefs) []plumbing.Hash {
	var tips []plumbing.Hash
	for name, tip := range refs.References {
		if strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/") {
			tips = append(tips, tip)
		}
	}
	return tips
}
