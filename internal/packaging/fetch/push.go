package fetch

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/kinds/bundle"
	"berth.dev/berth/internal/packaging/fetch/oci"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/references"
)

// PushOptions are what a publisher may add to a bundle's files.
type PushOptions struct {
	// Images are locked beside those that the files name.
	Images []string
	// Key signs the bundle. It may be nil.
	Key *signature.PrivateKey
}

// Pushed is a published bundle.
type Pushed struct {
	// Bundle is NAME@DIGEST.
	Bundle string `json:"bundle"`
	Tag    string `json:"tag"`
	// Images are those in its lock.
	Images []string `json:"images"`
}

// Push publishes files as an imgpkg bundle, whose digest depends only on their
// paths and contents. See bundle.LockImages for its images lock.
func (f *Fetcher) Push(ctx context.Context, files filetree.Tree, reference string, options PushOptions) (Pushed, error) {
	tag, err := parseTag(reference)
	if err := errors.Join(err, bundle.Check(files)); err != nil {
		return Pushed{}, err
	}
	if f.options.Offline {
		return Pushed{}, ErrOffline
	}
	files, locked, err := bundle.LockImages(files, options.Images, func(images []string) (map[string]string, error) {
		return f.ResolveImages(ctx, images, kappctrl.AppSpec{}, references.Store{})
	})
	if err != nil {
		return Pushed{}, err
	}
	ctx, done := f.beginTransfer(ctx, tag.Context().Name())
	defer done()
	client := oci.Client{Job: f.withoutSecret()}
	pinned, err := bundle.Push(ctx, client, files, tag, options.Key)
	if err != nil {
		return Pushed{}, fmt.Errorf("pushing to %s: %w", tag, client.Job.Explain(err))
	}
	return Pushed{Bundle: pinned.Name(), Tag: tag.TagStr(), Images: locked}, nil
}

func parseTag(text string) (name.Tag, error) {
	reference, err := oci.ParseReference(text)
	if err != nil {
		return name.Tag{}, err
	}
	tag, isTag := reference.(name.Tag)
	if !isTag || !oci.HasTagOrDigest(text) {
		return name.Tag{}, fmt.Errorf("%s needs a tag to push to, as in %s:1.0.0", text, reference.Context())
	}
	return tag, nil
}
