package gitclient

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/storage/memory"

	"berth.dev/berth/internal/base/filetree"
)

// maxObjects leaves room for the folders and commits around a tree's files.
const maxObjects = 5 * filetree.MaxFiles

// fetchCommit downloads one commit without its history where the server allows
// that. Otherwise it searches depth commits of every branch and tag; 0 means all.
func (r *Remote) fetchCommit(ctx context.Context, commit string, depth int) (*object.Commit, error) {
	refs, err := r.refs(ctx)
	if err != nil {
		return nil, err
	}
	var wants []plumbing.Hash
	if tip, ok := tipFor(refs, commit); ok {
		wants, depth = []plumbing.Hash{tip}, 1
	} else if IsCommit(commit) && refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) {
		wants, depth = []plumbing.Hash{plumbing.NewHash(commit)}, 1
	} else if wants = branchAndTagTips(refs); len(wants) == 0 {
		return nil, errors.New("the repository has no commits")
	}
	request := uploadRequest(refs.Capabilities, wants, depth)
	answer, err := r.upload(ctx, request)
	if err != nil {
		return nil, err
	}
	objects, err := unpack(request, answer)
	if err != nil {
		return nil, fmt.Errorf("downloading commit %s: %w", commit, err)
	}
	return findCommit(objects, commit, depth)
}

func uploadRequest(offered *capability.List, wants []plumbing.Hash, depth int) *packp.UploadRequest {
	request := packp.NewUploadRequestFromCapabilities(offered)
	request.Capabilities.Delete(capability.ThinPack)
	request.Wants = wants
	if offered.Supports(capability.NoProgress) {
		_ = request.Capabilities.Set(capability.NoProgress)
	}
	if depth > 0 && offered.Supports(capability.Shallow) {
		_ = request.Capabilities.Set(capability.Shallow)
		request.Depth = packp.DepthCommits(depth)
	}
	return request
}

func unpack(request *packp.UploadRequest, answer []byte) (*memory.Storage, error) {
	response := packp.NewUploadPackResponse(&packp.UploadPackRequest{UploadRequest: *request})
	if err := response.Decode(io.NopCloser(bytes.NewReader(answer))); err != nil {
		return nil, err
	}
	var stream io.Reader = response
	if request.Capabilities.Supports(capability.Sideband64k) {
		stream = sideband.NewDemuxer(sideband.Sideband64k, response)
	} else if request.Capabilities.Supports(capability.Sideband) {
		stream = sideband.NewDemuxer(sideband.Sideband, response)
	}
	pack, err := io.ReadAll(stream)
	if err == nil {
		err = checkPackSize(pack)
	}
	if err != nil {
		return nil, err
	}
	objects := memory.NewStorage()
	return objects, packfile.UpdateObjectStorage(objects, bytes.NewReader(pack))
}

// checkPackSize adds up what a pack would expand to, before anything that large is allocated.
func checkPackSize(pack []byte) error {
	scanner := packfile.NewScanner(bytes.NewReader(pack))
	_, count, err := scanner.Header()
	if err == nil && count > maxObjects {
		return fmt.Errorf("the pack has more than the limit of %d objects", maxObjects)
	}
	var total uint64
	for ; err == nil && count > 0; count-- {
		var size uint64
		size, err = nextObjectSize(scanner)
		if total += min(size, filetree.MaxSize+1); total > filetree.MaxSize {
			return fmt.Errorf("the pack expands to more than the limit of %d MiB", filetree.MaxSize>>20)
		}
	}
	if err != nil {
		return fmt.Errorf("the pack is truncated or damaged: %w", err)
	}
	return nil
}

func nextObjectSize(scanner *packfile.Scanner) (uint64, error) {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return 0, err
	}
	size := uint64(header.Length)
	if size > filetree.MaxSize {
		return size, nil
	}
	var start firstBytes
	if _, _, err := scanner.NextObject(&start); err != nil || !header.Type.IsDelta() {
		return size, err
	}
	// A delta opens with the sizes of its base and its result.
	_, n := binary.Uvarint(start)
	result, m := binary.Uvarint(start[max(n, 0):])
	if n <= 0 || m <= 0 {
		return 0, errors.New("a delta has no sizes")
	}
	return max(size, result), nil
}

func findCommit(objects *memory.Storage, prefix string, depth int) (*object.Commit, error) {
	var found []plumbing.Hash
	for hash := range objects.Commits {
		if strings.HasPrefix(hash.String(), prefix) {
			found = append(found, hash)
		}
	}
	// `git ls-remote` shows an annotated tag's own hash, and git accepts that for its commit.
	if tag, err := object.GetTag(objects, plumbing.NewHash(prefix)); err == nil {
		return tag.Commit()
	}
	switch {
	case len(found) == 1:
		return object.GetCommit(objects, found[0])
	case len(found) > 1:
		return nil, fmt.Errorf("%d commits start with %s; write the whole hash", len(found), prefix)
	case depth > 0:
		return nil, fmt.Errorf("commit %s is not within depth %d of any branch or tag; raise depth, or remove it", prefix, depth)
	}
	return nil, fmt.Errorf("no branch or tag of the repository has the commit %s", prefix)
}
