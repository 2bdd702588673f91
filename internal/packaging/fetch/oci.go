package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/cache"
)

// ociOrigin is an image, a bundle or a chart in a registry. Its revision is a manifest's digest.
type ociOrigin struct {
	registries registries
	reference  name.Reference
	selection  *tagSelection
	// variant is whatever changes the result of unpack.
	variant string
	unpack  unpacker
	// pulled is the reference by digest, once download knows it.
	pulled name.Digest
}

type unpacker func(context.Context, v1.Image, *ociOrigin) (filetree.Tree, error)

func (j *job) ociOrigin(text string, selection *tagSelection, variant string, unpack unpacker) (origin, error) {
	reference, err := parseReference(text)
	if err = errors.Join(err, j.credentials.expect(registryKeys...)); err != nil {
		return nil, err
	}
	if selection != nil && hasTagOrDigest(text) {
		return nil, fmt.Errorf("%s has a tag or digest, and a selection of versions too; remove one", text)
	}
	return &ociOrigin{
		registries: registries{job: j, home: reference.Context().RegistryStr()},
		reference:  reference, selection: selection, variant: variant, unpack: unpack,
	}, nil
}

var digestSuffix = regexp.MustCompile(`@sha256:[^@/]*$`)

func parseReference(text string) (name.Reference, error) {
	reference, err := name.ParseReference(text)
	if err == nil && !strings.Contains(text, "://") {
		return reference, nil
	}
	// Someone may have written USER:PASSWORD@ in front.
	if at := strings.LastIndex(digestSuffix.ReplaceAllString(text, ""), "@"); at >= 0 {
		text = "***" + text[at:]
	}
	return nil, fmt.Errorf("%q is not an image reference; write HOST/NAME:TAG or HOST/NAME@sha256:DIGEST, with the name in lower case", text)
}

func hasTagOrDigest(reference string) bool { return strings.ContainsAny(path.Base(reference), ":@") }

func (o *ociOrigin) String() string { return o.reference.Context().Name() }

func (o *ociOrigin) request() request {
	asked := request{content: []string{o.String(), o.variant}}
	if pinned, ok := o.reference.(name.Digest); ok {
		asked.pin = pinned.DigestStr()
	} else if o.selection != nil {
		asked.selector = "select " + o.selection.text
	} else {
		asked.selector = "tag " + o.reference.Identifier()
	}
	return asked
}

func (o *ociOrigin) check(ctx context.Context, _ cache.Record) (at cache.Record, err error) {
	repository := o.reference.Context()
	at.Name = o.reference.Identifier()
	if o.selection != nil {
		tags, err := o.registries.tags(ctx, repository)
		if err == nil {
			at.Name, err = o.selection.choose(tags)
		}
		if err != nil {
			return at, err
		}
	}
	at.Revision, err = o.registries.digest(ctx, repository.Tag(at.Name))
	return at, err
}

func (o *ociOrigin) download(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	o.pulled = o.reference.Context().Digest(at.Revision)
	image, err := o.registries.image(ctx, o.pulled)
	if err != nil {
		return filetree.Tree{}, err
	}
	return o.unpack(ctx, image, o)
}

func (j *job) imageOrigin(spec kappctrl.Image) (origin, error) {
	selection, err := semverSelection("tagSelection", spec.TagSelection)
	if err != nil {
		return nil, err
	}
	return j.ociOrigin(spec.URL, selection, spec.SubPath, func(_ context.Context, image v1.Image, _ *ociOrigin) (filetree.Tree, error) {
		return flatten(image, spec.SubPath)
	})
}

// flatten applies an image's layers in order.
func flatten(image v1.Image, subPath string) (filetree.Tree, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return filetree.Tree{}, err
	}
	var files archive.Files
	var downloaded int64
	for i, layer := range manifest.Layers {
		if downloaded += max(min(layer.Size, filetree.MaxSize+1), 0); downloaded > filetree.MaxSize {
			return filetree.Tree{}, fmt.Errorf("the layers are larger than the limit of %d MiB", filetree.MaxSize>>20)
		}
		packed, err := readLayer(image, layer)
		if err == nil {
			err = files.AddLayer(packed)
		}
		if err != nil {
			return filetree.Tree{}, fmt.Errorf("layer %d: %w", i, err)
		}
	}
	return files.Tree(subPath)
}

// readLayer returns a layer as it is stored, once it has matched its digest.
func readLayer(image v1.Image, descriptor v1.Descriptor) ([]byte, error) {
	layer, err := image.LayerByDigest(descriptor.Digest)
	if err != nil {
		return nil, err
	}
	stream, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	packed, err := io.ReadAll(stream)
	if err != nil {
		return nil, fmt.Errorf("the registry sent content that does not match its digest: %w", err)
	}
	return packed, nil
}
