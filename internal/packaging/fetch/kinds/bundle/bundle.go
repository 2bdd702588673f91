// Package bundle fetches and publishes imgpkg bundles.
//
//	bundle.go     fetching one, and following a copy to its new registry
//	nested.go     the bundles that its lock names
//	lock.go       the images lock
//	push.go       publishing; push_lock.go locks a new bundle's images
package bundle

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"golang.org/x/sync/errgroup"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/oci"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// bundleLabel is what tells a bundle from a plain image.
const bundleLabel = "dev.carvel.imgpkg.bundle"

// Open checks an imgpkgBundle fetch. It makes no request.
func Open(job *source.Job, spec *kappctrl.ImgpkgBundle) (source.Source, error) {
	selection, err := source.SemverSelection("tagSelection", spec.TagSelection)
	if err != nil {
		return nil, err
	}
	// Finding nested bundles means asking about every image in the lock, and most packages have none.
	withNested := source.StepsMention(job.Steps, nestedBundles)
	return oci.Open(job, oci.Spec{
		Reference: spec.Image,
		Selection: selection,
		Variant:   strconv.FormatBool(withNested),
		Unpack: func(ctx context.Context, pulled oci.Pulled) (filetree.Tree, error) {
			files, lock, err := unpack(ctx, pulled)
			if err != nil || !withNested {
				return files, err
			}
			return withNestedBundles(ctx, pulled.Client, files, lock)
		},
	})
}

var errPlainImage = errors.New("it is a plain image and not a bundle; fetch it with `image`, or publish it with `berth push`")

// unpack points the lock at the bundle's own repository if its images were copied there with it.
func unpack(ctx context.Context, pulled oci.Pulled) (filetree.Tree, imagesLock, error) {
	labels, err := pulled.Labels()
	if err != nil {
		return filetree.Tree{}, imagesLock{}, err
	}
	if _, isBundle := labels[bundleLabel]; !isBundle {
		return filetree.Tree{}, imagesLock{}, errPlainImage
	}
	files, err := pulled.Flatten(ctx, "")
	if err != nil {
		return files, imagesLock{}, err
	}
	lock, err := readImagesLock(files)
	if err != nil {
		return files, lock, err
	}
	copied, err := wasCopied(ctx, pulled, lock)
	if err != nil || !copied {
		return files, lock, err
	}
	for i, locked := range lock.Images {
		moved := pulled.At.Context().Digest(locked.digest.DigestStr())
		lock.Images[i].digest = moved
		lock.Images[i].Image = moved.Name()
	}
	files, err = lock.writeTo(files)
	return files, lock, err
}

// wasCopied asks the bundle's repository alone, which may be all that can be reached.
func wasCopied(ctx context.Context, pulled oci.Pulled, lock imagesLock) (bool, error) {
	if len(lock.Images) == 0 {
		return false, nil
	}
	// `imgpkg copy` leaves this tag once it has copied everything. Other mirrors do not.
	locations := pulled.At.Context().Tag(oci.DigestAsName(pulled.At) + ".image-locations.imgpkg")
	_, err := pulled.Client.Digest(ctx, locations)
	if oci.IsAbsent(err) {
		err = findEveryImage(ctx, pulled, lock)
	}
	if oci.IsAbsent(err) {
		return false, nil
	}
	return err == nil, err
}

// findEveryImage stops at the first image that the bundle's repository lacks.
func findEveryImage(ctx context.Context, pulled oci.Pulled, lock imagesLock) error {
	group, searching := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, locked := range lock.Images {
		if searching.Err() != nil {
			break
		}
		group.Go(func() error {
			_, err := pulled.Client.Digest(searching, pulled.At.Context().Digest(locked.digest.DigestStr()))
			return err
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
