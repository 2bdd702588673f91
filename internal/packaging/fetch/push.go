package fetch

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
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
)

// Pushed is a published bundle.
type Pushed struct {
	// Bundle is NAME@DIGEST.
	Bundle string `json:"bundle"`
	Tag    string `json:"tag"`
	// Images are those in its lock.
	Images []string `json:"images"`
}

// Push publishes files as an imgpkg bundle, whose digest depends only on their
// paths and contents. See lockImages for its images lock.
func (f *Fetcher) Push(ctx context.Context, files filetree.Tree, reference string, moreImages []string) (Pushed, error) {
	tag, err := parseTag(reference)
	if err = errors.Join(err, checkBundle(files)); err != nil {
		return Pushed{}, err
	}
	files, lock, err := f.lockImages(ctx, files, moreImages)
	if err != nil {
		return Pushed{}, err
	}
	image, err := bundleImage(files)
	if err != nil {
		return Pushed{}, err
	}
	j := f.withoutSecret().job
	bundle, err := j.upload(ctx, image, tag)
	if err != nil {
		return Pushed{}, fmt.Errorf("pushing to %s: %w", tag, j.explain(orMissing(err, "such repository")))
	}
	pushed := Pushed{Bundle: bundle.Name(), Tag: tag.TagStr(), Images: []string{}}
	for _, locked := range lock.Images {
		pushed.Images = append(pushed.Images, locked.Image)
	}
	return pushed, nil
}

func parseTag(text string) (name.Tag, error) {
	reference, err := parseReference(text)
	tag, isTag := reference.(name.Tag)
	if err == nil && (!isTag || !hasTagOrDigest(text)) {
		err = fmt.Errorf("%s needs a tag to push to, as in %s:1.0.0", text, reference.Context())
	}
	return tag, err
}

func checkBundle(files filetree.Tree) error {
	if len(files.Paths()) == 0 {
		return errors.New("the folder has no files")
	}
	for _, path := range files.Paths() {
		if strings.HasPrefix(path, nestedBundles+"/") {
			return fmt.Errorf("%s is where nested bundles are pulled to; remove it, and list them in %s", nestedBundles, ImagesLockPath)
		}
	}
	return nil
}

func bundleImage(files filetree.Tree) (v1.Image, error) {
	packed, err := archive.Pack(files)
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil }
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

func (j *job) upload(ctx context.Context, image v1.Image, tag name.Tag) (name.Digest, error) {
	if j.options.Offline {
		return name.Digest{}, ErrOffline
	}
	ctx, done := j.beginTransfer(ctx, tag.Context().Name())
	defer done()
	tag.Registry = j.allowingHTTP(tag.Registry)
	login, loginErr := j.credentials.forRegistry(ctx, tag.Context(), "")
	digest, digestErr := image.Digest()
	// The transport has retried already.
	pusher, err := remote.NewPusher(remote.WithAuth(authenticator(login)), remote.WithTransport(j.web),
		remote.WithRetryPredicate(func(error) bool { return false }))
	if err = errors.Join(loginErr, digestErr, err); err != nil {
		return name.Digest{}, err
	}
	bundle := tag.Context().Digest(digest.String())
	// This tag never moves, so a registry that collects untagged manifests keeps
	// the bundle for whoever pinned it. imgpkg sets the same one.
	if err := pusher.Push(ctx, tag.Context().Tag(digestAsName(bundle)+".imgpkg"), image); err != nil {
		return bundle, err
	}
	return bundle, pusher.Push(ctx, tag, image)
}
