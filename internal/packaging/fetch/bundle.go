package fetch

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
)

const (
	bundleLabel = "dev.carvel.imgpkg.bundle"
	// nestedBundles is where `imgpkg pull --recursive` puts them, each in sha256-DIGEST.
	nestedBundles = ".imgpkg/bundles"
)

func (j *job) bundleOrigin(spec kappctrl.ImgpkgBundle, withNested bool) (origin, error) {
	selection, err := semverSelection("tagSelection", spec.TagSelection)
	if err != nil {
		return nil, err
	}
	return j.ociOrigin(spec.Image, selection, strconv.FormatBool(withNested), func(ctx context.Context, image v1.Image, o *ociOrigin) (filetree.Tree, error) {
		if isBundle, err := isBundle(image); err != nil {
			return filetree.Tree{}, err
		} else if !isBundle {
			return filetree.Tree{}, errors.New("it is a plain image and not a bundle; fetch it with `image`, or publish it with `berth push`")
		}
		files, lock, err := o.registries.unpackBundle(ctx, image, o.pulled)
		if err != nil || !withNested {
			return files, err
		}
		return o.registries.withNestedBundles(ctx, files, lock)
	})
}

func isBundle(image v1.Image) (bool, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return false, fmt.Errorf("reading the image's config: %w", err)
	}
	_, labelled := config.Config.Labels[bundleLabel]
	return labelled, nil
}

// unpackBundle points the lock at the bundle's own repository if its images were copied there with it.
func (r registries) unpackBundle(ctx context.Context, image v1.Image, at name.Digest) (filetree.Tree, imagesLock, error) {
	files, err := flatten(image, "")
	if err != nil {
		return files, imagesLock{}, err
	}
	lock, err := readImagesLock(files)
	if err != nil {
		return files, lock, err
	}
	if copied, err := r.wasCopied(ctx, lock, at); err != nil || !copied {
		return files, lock, err
	}
	for i, locked := range lock.Images {
		moved := at.Context().Digest(locked.digest.DigestStr())
		lock.Images[i].digest, lock.Images[i].Image = moved, moved.Name()
	}
	files, err = lock.writeTo(files)
	return files, lock, err
}

// wasCopied asks the bundle's repository alone, which may be all that can be reached.
func (r registries) wasCopied(ctx context.Context, lock imagesLock, bundle name.Digest) (bool, error) {
	if len(lock.Images) == 0 {
		return false, nil
	}
	repository := bundle.Context()
	has := func(ctx context.Context, reference name.Reference) error {
		_, err := r.digest(ctx, reference)
		return err
	}
	// `imgpkg copy` leaves this tag once it has copied everything. Other mirrors do not.
	err := has(ctx, repository.Tag(digestAsName(bundle)+".image-locations.imgpkg"))
	if isAbsent(err) {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(8)
		for _, locked := range lock.Images {
			if ctx.Err() == nil {
				group.Go(func() error { return has(ctx, repository.Digest(locked.digest.DigestStr())) })
			}
		}
		err = group.Wait()
	}
	if isAbsent(err) {
		return false, nil
	}
	return err == nil, errors.Join(err, ctx.Err())
}

func digestAsName(reference name.Digest) string {
	return strings.Replace(reference.DigestStr(), ":", "-", 1)
}

func (r registries) withNestedBundles(ctx context.Context, root filetree.Tree, lock imagesLock) (filetree.Tree, error) {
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
		files, inner, err := r.nestedBundle(ctx, reference)
		if err == nil {
			err = all.AddTree(nestedBundles+"/"+digestAsName(reference), files)
		}
		if err != nil {
			return filetree.Tree{}, fmt.Errorf("looking for a nested bundle in %s: %w", reference, err)
		}
		queue = append(queue, inner.Images...)
	}
	return all.Tree()
}

// nestedBundle returns no files for an ordinary image.
func (r registries) nestedBundle(ctx context.Context, reference name.Digest) (files filetree.Tree, lock imagesLock, err error) {
	manifest, err := withSession(ctx, r, reference.Context(), func(s session) (*remote.Descriptor, error) {
		return remote.Get(reference, s.options(ctx)...)
	})
	if err != nil || !manifest.MediaType.IsImage() {
		return files, lock, orMissing(err, describe(reference))
	}
	image, err := manifest.Image()
	if err != nil {
		return files, lock, err
	}
	if isBundle, err := isBundle(image); err != nil || !isBundle {
		return files, lock, err
	}
	return r.unpackBundle(ctx, image, reference)
}
