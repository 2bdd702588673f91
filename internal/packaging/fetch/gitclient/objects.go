package gitclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"berth.dev/berth/internal/base/filetree"
)

// maxParsedObject bounds a commit, a tag or a folder's listing, which are read into memory.
const maxParsedObject = 8 << 20

var errNoSuchObject = errors.New("the server did not send it")

// objects are those of one pack. A nil value has none.
type objects struct {
	byHash map[plumbing.Hash]*storedObject
}

// storedObject is an object whose content is on disk.
type storedObject struct {
	hash     plumbing.Hash
	kind     plumbing.ObjectType
	place    int64
	content  *io.SectionReader
	checksum filetree.Checksum
}

func (o *objects) has(hash plumbing.Hash) bool { return o != nil && o.byHash[hash] != nil }

func (o *objects) get(hash plumbing.Hash, kind plumbing.ObjectType) (*storedObject, error) {
	if !o.has(hash) || o.byHash[hash].kind != kind {
		return nil, fmt.Errorf("%s %s: %w", kind, hash, errNoSuchObject)
	}
	return o.byHash[hash], nil
}

func (s *storedObject) text() ([]byte, error) {
	if s.content.Size() > maxParsedObject {
		return nil, fmt.Errorf("%s %s is larger than the limit of %d MiB", s.kind, s.hash, maxParsedObject>>20)
	}
	return io.ReadAll(io.NewSectionReader(s.content, 0, s.content.Size()))
}

// decodable is go-git's Commit, Tag or Tree.
type decodable interface {
	Decode(plumbing.EncodedObject) error
}

func (o *objects) decode(hash plumbing.Hash, kind plumbing.ObjectType, into decodable) error {
	stored, err := o.get(hash, kind)
	if err != nil {
		return err
	}
	text, err := stored.text()
	if err != nil {
		return err
	}
	encoded := &plumbing.MemoryObject{}
	encoded.SetType(kind)
	_, _ = encoded.Write(text)
	return into.Decode(encoded)
}

// commit also takes an annotated tag's own hash, which `git ls-remote` shows and git accepts for its commit.
func (o *objects) commit(hash plumbing.Hash) (*object.Commit, error) {
	for o.has(hash) && o.byHash[hash].kind == plumbing.TagObject {
		var tag object.Tag
		if err := o.decode(hash, plumbing.TagObject, &tag); err != nil {
			return nil, err
		}
		hash = tag.Target
	}
	var commit object.Commit
	return &commit, o.decode(hash, plumbing.CommitObject, &commit)
}

func (o *objects) commitStartingWith(prefix string) (*object.Commit, error) {
	if IsCommit(prefix) {
		return o.commit(plumbing.NewHash(prefix))
	}
	var found []plumbing.Hash
	for hash, stored := range o.byHash {
		leadsToCommit := stored.kind == plumbing.CommitObject || stored.kind == plumbing.TagObject
		if leadsToCommit && strings.HasPrefix(hash.String(), prefix) {
			found = append(found, hash)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("commit %s: %w", prefix, errNoSuchObject)
	case 1:
		return o.commit(found[0])
	}
	return nil, fmt.Errorf("%d commits start with %s; write the whole hash", len(found), prefix)
}

// Object returns the text of a commit or an annotated tag, which holds its signature if it has one.
func (r *Remote) Object(ctx context.Context, hash string) (text []byte, isTag bool, err error) {
	if err := r.fetch(ctx, hash, 1); err != nil {
		return nil, false, err
	}
	stored := r.fetched.byHash[plumbing.NewHash(hash)]
	if stored == nil {
		return nil, false, fmt.Errorf("object %s: %w", hash, errNoSuchObject)
	}
	text, err = stored.text()
	return text, stored.kind == plumbing.TagObject, err
}
