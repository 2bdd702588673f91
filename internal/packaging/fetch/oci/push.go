package oci

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// Push uploads an image under a tag.
func (c Client) Push(ctx context.Context, tag name.Tag, image v1.Image) error {
	tag.Registry = c.allowingHTTP(tag.Registry)
	login, err := c.login(ctx, tag.Context())
	if err != nil {
		return err
	}
	// The transport has retried already.
	never := func(error) bool { return false }
	err = remote.Push(tag, image,
		remote.WithContext(ctx),
		remote.WithAuth(c.use(login)),
		remote.WithTransport(c.transportTo(tag.Registry)),
		remote.WithRetryPredicate(never))
	return orMissing(err, "such repository")
}

// Sign adds a signature to a manifest's .sig tag, which every release of cosign
// reads. Other keys' signatures stay, and one by this key is not made twice.
func (c Client) Sign(ctx context.Context, signed name.Digest, key *signature.PrivateKey) error {
	tag := signatureTag(signed)
	present, err := c.signaturesAt(ctx, tag)
	if err != nil {
		return err
	}
	if key.HasSigned(signed.DigestStr(), present) {
		return nil
	}
	made, err := key.Sign(signed.Context().Name(), signed.DigestStr())
	if err != nil {
		return err
	}
	signatures, err := c.Image(ctx, tag)
	if source.StatusOf(err) == http.StatusNotFound {
		signatures = mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	} else if err != nil {
		return fmt.Errorf("reading the signatures that are there: %w", err)
	}
	layer := mutate.Addendum{Layer: static.NewLayer(made.Data, simpleSigningType), Annotations: made.Annotations}
	signatures, err = mutate.Append(signatures, layer)
	if err != nil {
		return err
	}
	return c.Push(ctx, tag, signatures)
}
