package bundle

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/oci"
)

// nestedBundles is where `imgpkg pull --recursive` puts them, each in sha256-DIGEST.
const nestedBundles = ".imgpkg/bundles"

// withNestedBundles adds every bundle that the lock names, and those that theirs do.
func withNestedBundles(ctx context.Context, client oci.Client, root filetree.Tree, lock imagesLock) (filetree.Tree, error) {
	var all filetree.Builder
	if err := all.AddTree(".", root); err != nil {
		return filetree.Tree{}, err
	}
	seen := map[string]bool{}
	for queue := lock.Images; len(queue) > 0; queue = queue[1:] {
		reference := queue[0].digest
		if seen[reference.DigestStr()] {
			continue
		}
		seen[reference.DigestStr()] = true
		files, inner, err := nestedBundle(ctx, client, reference)
		if err == nil {
			err = all.AddTree(nestedBundles+"/"+oci.DigestAsName(reference), files)
		}
		if err != nil {
			return filetree.Tree{}, fmt.Errorf("looking for a nested bundle in %s: %w", reference, err)
		}
		queue = append(queue, inner.Images...)
	}
	return all.Tree()
}

// nestedBundle returns no files for an ordinary image.
func nestedBundle(ctx context.Context, client oci.Client, reference name.Digest) (filetree.Tree, imagesLock, error) {
	manifest, err := client.Manifest(ctx, reference)
	if err != nil || !manifest.MediaType.IsImage() {
		return filetree.Tree{}, imagesLock{}, err
	}
	image, err := manifest.Image()
	if err != nil {
		return filetree.Tree{}, imagesLock{}, err
	}
	files, lock, err := unpack(ctx, oci.Pulled{Client: client, Image: image, At: reference})
	if errors.Is(err, errPlainImage) {
		return filetree.Tree{}, imagesLock{}, nil
	}
	return files, lock, err
}
