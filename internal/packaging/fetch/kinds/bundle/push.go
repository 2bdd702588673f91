package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/oci"
	"berth.dev/berth/internal/packaging/fetch/signature"
)

// Check refuses files that cannot be published.
func Check(files filetree.Tree) error {
	if len(files.Paths()) == 0 {
		return errors.New("the folder has no files")
	}
	for _, path := range files.Paths() {
		if strings.HasPrefix(path, nestedBundles+"/") {
			return fmt.Errorf("%s is where nested bundles are pulled to; remove it, and list them in %s", nestedBundles, LockPath)
		}
		if _, err := files.ReadFile(path); err != nil {
			return err
		}
	}
	return nil
}

// Push uploads files as a bundle, and signs it if there is a key.
func Push(ctx context.Context, client oci.Client, files filetree.Tree, tag name.Tag, key *signature.PrivateKey) (name.Digest, error) {
	image, err := imageOf(files)
	if err != nil {
		return name.Digest{}, err
	}
	digest, err := image.Digest()
	if err != nil {
		return name.Digest{}, err
	}
	pinned := tag.Context().Digest(digest.String())
	// This tag never moves, so a registry that collects untagged manifests keeps
	// the bundle for whoever pinned it. imgpkg sets the same one.
	if err := client.Push(ctx, tag.Context().Tag(oci.DigestAsName(pinned)+".imgpkg"), image); err != nil {
		return pinned, err
	}
	// The user's tag moves last, so that it never points at a bundle that is still unsigned.
	if key != nil {
		if err := client.Sign(ctx, pinned, key); err != nil {
			return pinned, fmt.Errorf("signing: %w", err)
		}
	}
	return pinned, client.Push(ctx, tag, image)
}

func imageOf(files filetree.Tree) (v1.Image, error) {
	var packed bytes.Buffer
	if err := archive.Pack(&packed, files); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching, tarball.WithCompressionLevel(6))
	if err != nil {
		return nil, err
	}
	image, err := mutate.AppendLayers(empty.Image, layer)
	if err != nil {
		return nil, err
	}
	return mutate.Config(image, v1.Config{Labels: map[string]string{bundleLabel: "true"}})
}
