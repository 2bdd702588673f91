package oci

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// The names under which cosign stores signatures.
const (
	simpleSigningType = "application/vnd.dev.cosign.simplesigning.v1+json"
	bundleTypePrefix  = "application/vnd.dev.sigstore.bundle"
	signatureArtifact = "application/vnd.dev.cosign.artifact.sig.v1+json"
	emptyArtifact     = "application/vnd.oci.empty.v1+json"
	predicateKey      = "dev.sigstore.bundle.predicateType"
)

// maxSignatures bounds what is read from the .sig tag, and from the referrers.
// A pipeline that signs one digest again and again leaves many; the last ones are read.
const maxSignatures = 50

func signatureTag(signed name.Digest) name.Tag {
	return signed.Context().Tag(DigestAsName(signed) + ".sig")
}

// signatures returns what the .sig tag and the referrers of a manifest hold.
func (c Client) signatures(ctx context.Context, signed name.Digest) ([]signature.Signature, error) {
	places, err := c.signingReferrers(ctx, signed)
	if err != nil {
		return nil, fmt.Errorf("listing signatures: %w", err)
	}
	var all []signature.Signature
	for _, place := range append(places, signatureTag(signed)) {
		found, err := c.signaturesAt(ctx, place)
		if err != nil {
			return nil, fmt.Errorf("reading signatures: %w", err)
		}
		all = last(append(all, found...), 2*maxSignatures)
	}
	return all, nil
}

func (c Client) signingReferrers(ctx context.Context, signed name.Digest) ([]name.Reference, error) {
	referrers, err := withSession(ctx, c, signed.Context(), func(session source.RegistrySession) (v1.ImageIndex, error) {
		return remote.Referrers(signed, options(ctx, session)...)
	})
	if IsAbsent(err) || source.StatusOf(err) == http.StatusMethodNotAllowed {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	listing, err := referrers.IndexManifest()
	if err != nil {
		return nil, err
	}
	var places []name.Reference
	for _, referrer := range listing.Manifests {
		if mayBeSignature(referrer) {
			places = append(places, signed.Context().Digest(referrer.Digest.String()))
		}
	}
	return last(places, maxSignatures), nil
}

// mayBeSignature passes over attestations, SBOMs and the like, where the listing tells them apart.
func mayBeSignature(referrer v1.Descriptor) bool {
	predicate := referrer.Annotations[predicateKey]
	if predicate != "" && predicate != signature.CosignPredicate {
		return false
	}
	// Some registries and clients list a referrer under the type of its config, which is empty.
	switch referrer.ArtifactType {
	case "", emptyArtifact, signatureArtifact:
		return true
	}
	return strings.HasPrefix(referrer.ArtifactType, bundleTypePrefix)
}

func (c Client) signaturesAt(ctx context.Context, place name.Reference) ([]signature.Signature, error) {
	stored, err := c.Manifest(ctx, place)
	if IsAbsent(err) {
		return nil, nil
	}
	if err != nil || !stored.MediaType.IsImage() {
		return nil, err
	}
	image, err := stored.Image()
	if err != nil {
		return nil, err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	var found []signature.Signature
	for _, layer := range last(manifest.Layers, maxSignatures) {
		format := formatOf(layer)
		if format == "" || layer.Size > signature.MaxSize {
			continue
		}
		data, err := readSmallBlob(image, layer)
		if err != nil {
			return nil, err
		}
		found = append(found, signature.Signature{Format: format, Data: data, Annotations: layer.Annotations})
	}
	return found, nil
}

func formatOf(layer v1.Descriptor) signature.Format {
	if layer.MediaType == simpleSigningType {
		return signature.CosignSimple
	}
	if strings.HasPrefix(string(layer.MediaType), bundleTypePrefix) {
		return signature.CosignBundle
	}
	return ""
}

func last[T any](all []T, count int) []T { return all[max(len(all)-count, 0):] }
