package gitclient

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"berth.dev/berth/internal/packaging/fetch/spool"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// maxAdvertisement has room for about half a million refs, which are held in memory.
const maxAdvertisement = 32 << 20

var errNoCommits = errors.New("the repository has no commits")

// refs lists the repository's refs. Version 0 of the protocol does that in one request, and version 2 in two.
func (r *Remote) refs(ctx context.Context) (*packp.AdvRefs, error) {
	if r.advertised != nil {
		return r.advertised, nil
	}
	if _, err := r.greet(ctx, version0); err != nil {
		return nil, err
	}
	if r.advertised == nil {
		return nil, errors.New("the server answered in version 2 of git's protocol, which was not asked for")
	}
	return r.advertised, nil
}

// greet opens a conversation. A server that speaks version 2 gives its features; any other lists its refs.
func (r *Remote) greet(ctx context.Context, asked version) (*features, error) {
	ctx = web.WithLimit(ctx, maxAdvertisement)
	advertise := r.advertiseOverHTTP
	if r.UsesSSH() {
		advertise = r.advertiseOverSSH
	}
	answer, err := advertise(ctx, asked)
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	offered, err := readFeatures(answer.Reader())
	if err != nil || offered != nil {
		return offered, err
	}
	release, err := r.client.Budget.Reserve(ctx, 4*answer.Size())
	if err != nil {
		return nil, err
	}
	defer release()
	r.advertised, err = readRefs(answer.Reader())
	return nil, err
}

// fetch makes r.fetched hold a commit or tag, with depth commits of its history. hash may be abbreviated.
func (r *Remote) fetch(ctx context.Context, hash string, depth int) error {
	whole := IsCommit(hash)
	if whole && depth == 1 && r.fetched.has(plumbing.NewHash(hash)) {
		return nil
	}
	if _, isTip := tipFor(r.advertised, hash); whole && !isTip {
		sent, err := r.fetchAlone(ctx, plumbing.NewHash(hash), depth)
		if sent || err != nil {
			return err
		}
	}
	refs, err := r.refs(ctx)
	if err != nil {
		return err
	}
	if tip, isTip := tipFor(refs, hash); isTip {
		return r.fetchInVersion0(ctx, []plumbing.Hash{tip}, depth)
	}
	if whole && refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) {
		return r.fetchInVersion0(ctx, []plumbing.Hash{plumbing.NewHash(hash)}, depth)
	}
	return r.search(ctx, refs, hash)
}

// fetchAlone asks for any commit, which version 2 allows. It reports false if the server will not send it so.
func (r *Remote) fetchAlone(ctx context.Context, hash plumbing.Hash, depth int) (sent bool, err error) {
	offered, err := r.greet(ctx, version2)
	if err != nil || offered == nil {
		return false, err
	}
	err = r.download(ctx, version2, offered.fetchRequest(hash, depth), packInVersion2)
	if _, refused := errors.AsType[*refusal](err); refused {
		return false, nil
	}
	return err == nil, err
}

// search downloads the history of every branch and tag, as the last way to a commit.
func (r *Remote) search(ctx context.Context, refs *packp.AdvRefs, hash string) error {
	tips := branchAndTagTips(refs)
	if len(tips) == 0 {
		return errNoCommits
	}
	depth := r.client.Depth
	if err := r.fetchInVersion0(ctx, tips, depth); err != nil {
		return err
	}
	_, err := r.fetched.commitStartingWith(hash)
	switch {
	case !errors.Is(err, errNoSuchObject):
		return err
	case depth > 0:
		return fmt.Errorf("commit %s is not within depth %d of any branch or tag; raise depth, or remove it", hash, depth)
	}
	return fmt.Errorf("no branch or tag of the repository has the commit %s", hash)
}

func (r *Remote) fetchInVersion0(ctx context.Context, wants []plumbing.Hash, depth int) error {
	request := uploadRequest(r.advertised.Capabilities, wants, depth)
	message, err := encodeUploadRequest(request)
	if err != nil {
		return err
	}
	return r.download(ctx, version0, message, func(answer io.Reader) (io.Reader, error) { return packInVersion0(request, answer) })
}

// download sends a request for a pack, and expands the pack that packIn finds in the answer.
func (r *Remote) download(ctx context.Context, protocol version, message []byte, packIn func(io.Reader) (io.Reader, error)) error {
	var answer *spool.File
	var err error
	if r.UsesSSH() {
		answer, err = r.converse(ctx, protocol, message)
	} else {
		answer, err = r.uploadOverHTTP(ctx, protocol, message)
	}
	if err != nil {
		return err
	}
	defer answer.Close()
	stream := answer.Reader()
	if r.UsesSSH() {
		// Over ssh, every conversation opens with the server's greeting.
		if err := skipSection(stream); err != nil {
			return err
		}
	}
	pack, err := packIn(stream)
	if err != nil {
		return fmt.Errorf("reading the server's answer: %w", err)
	}
	r.fetched, err = expand(ctx, r.client.Budget, pack)
	return err
}
