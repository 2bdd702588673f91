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
	// The start of a hash, alone or at the end of what `git describe` prints.
	commitPrefix = regexp.MustCompile(`^(?:.+-g)?([0-9a-fA-F]{4,40})$`)
	// kapp-controller resolves a ref in a clone, where branches have these prefixes.
	asInAClone = regexp.MustCompile(`^((refs/)?remotes/)?origin/`)
)

// IsCommit says whether ref is a whole commit hash, and so can never move.
func IsCommit(ref string) bool { return plumbing.IsHash(ref) }

// A Target is what the list of refs says of a ref.
type Target struct {
	// Commit is a hash, or the start of one.
	Commit string
	// Tag and TagObject are set if the ref is an annotated tag.
	Tag       string
	TagObject string
	// parents lead from Commit to the commit that is meant. Each is the number of a parent, from 1.
	parents []int
}

// IsWhole says whether Commit is the whole hash of the commit that is meant. If not, Find gives that.
func (t Target) IsWhole() bool { return IsCommit(t.Commit) && len(t.parents) == 0 }

// Tags lists the repository's tags.
func (r *Remote) Tags(ctx context.Context) ([]string, error) {
	refs, err := r.refs(ctx)
	if err != nil {
		return nil, err
	}
	return namesUnder(refs, "refs/tags/"), nil
}

// Resolve looks up a ref as `git checkout` would in a clone. An empty ref is the default branch.
func (r *Remote) Resolve(ctx context.Context, expression string) (Target, error) {
	ref, parents, err := parseExpression(expression)
	if err != nil {
		return Target{}, err
	}
	refs, err := r.refs(ctx)
	if err != nil {
		return Target{}, err
	}
	target, err := lookUp(refs, ref)
	target.parents = parents
	return target, err
}

func lookUp(refs *packp.AdvRefs, ref string) (Target, error) {
	if IsCommit(ref) {
		return Target{Commit: strings.ToLower(ref)}, nil
	}
	branch := asInAClone.ReplaceAllString(ref, "")
	if cmp.Or(branch, "HEAD") == "HEAD" && refs.Head != nil {
		return Target{Commit: refs.Head.String()}, nil
	}
	// This is git's order: a tag wins over a branch of the same name, and both over the start of a hash.
	for _, name := range []string{ref, "refs/" + ref, "refs/tags/" + ref, "refs/heads/" + branch, "refs/heads/" + ref} {
		tip, found := refs.References[name]
		if commit, isAnnotated := refs.Peeled[name]; isAnnotated {
			return Target{Commit: commit.String(), Tag: strings.TrimPrefix(name, "refs/tags/"), TagObject: tip.String()}, nil
		}
		if found {
			return Target{Commit: tip.String()}, nil
		}
	}
	if ref == "origin" {
		return lookUp(refs, "HEAD")
	}
	if parts := commitPrefix.FindStringSubmatch(ref); parts != nil {
		return Target{Commit: strings.ToLower(parts[1])}, nil
	}
	known := append(namesUnder(refs, "refs/heads/"), namesUnder(refs, "refs/tags/")...)
	return Target{}, fmt.Errorf("the repository has no branch or tag %q%s", cmp.Or(ref, "HEAD"), suggest.Hint(branch, known))
}

func namesUnder(refs *packp.AdvRefs, prefix string) []string {
	var names []string
	for _, ref := range slices.Sorted(maps.Keys(refs.References)) {
		if name, found := strings.CutPrefix(ref, prefix); found {
			names = append(names, name)
		}
	}
	return names
}

// tipFor returns an advertised object that is, or is a tag of, this one. Every server hands those out.
func tipFor(refs *packp.AdvRefs, hash string) (plumbing.Hash, bool) {
	if refs == nil || !IsCommit(hash) {
		return plumbing.ZeroHash, false
	}
	wanted := plumbing.NewHash(hash)
	if refs.Head != nil && *refs.Head == wanted {
		return wanted, true
	}
	for _, tip := range refs.References {
		if tip == wanted {
			return wanted, true
		}
	}
	for name, commit := range refs.Peeled {
		if commit == wanted {
			return refs.References[name], true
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
