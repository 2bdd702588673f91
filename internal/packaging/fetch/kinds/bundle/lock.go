package bundle

import (
	"cmp"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/yamldoc"
)

// LockPath is where a bundle lists the images that it needs.
const LockPath = ".imgpkg/images.yml"

// maxLockSize leaves room for thousands of images. The lock is parsed outside any worker.
const maxLockSize = 4 << 20

// lockedAs is the annotation by which kbld finds an image's entry.
const lockedAs = "kbld.carvel.dev/id"

type imagesLock struct {
	APIVersion string        `json:"apiVersion"`
	Kind       string        `json:"kind"`
	Images     []lockedImage `json:"images,omitempty"`
}

type lockedImage struct {
	Image       string            `json:"image"`
	Annotations map[string]string `json:"annotations,omitempty"`
	digest      name.Digest
}

func newImagesLock() imagesLock {
	return imagesLock{APIVersion: "imgpkg.carvel.dev/v1alpha1", Kind: "ImagesLock"}
}

// readImagesLock returns an empty lock for files that have none.
func readImagesLock(files filetree.Tree) (imagesLock, error) {
	if !files.Has(LockPath) {
		return newImagesLock(), nil
	}
	if files.Content(LockPath).Size() > maxLockSize {
		return imagesLock{}, fmt.Errorf("%s is larger than the limit of %d MiB", LockPath, maxLockSize>>20)
	}
	text, err := files.ReadFile(LockPath)
	if err != nil {
		return imagesLock{}, err
	}
	lock, err := decodeImagesLock(text)
	if err != nil {
		return lock, yamldoc.In(LockPath, err)
	}
	for i, image := range lock.Images {
		lock.Images[i].digest, err = name.NewDigest(image.Image)
		if err != nil {
			return lock, fmt.Errorf("%s: images[%d]: %q has no digest; write it as NAME@sha256:DIGEST", LockPath, i, image.Image)
		}
	}
	return lock, nil
}

// decodeImagesLock is as strict as imgpkg, which could not pull a bundle whose lock has a stray field.
func decodeImagesLock(text []byte) (lock imagesLock, _ error) {
	roots, err := yamldoc.Parse(text)
	want := newImagesLock()
	switch {
	case err != nil:
		return lock, err
	case len(roots) > 1:
		return lock, &yamldoc.Error{Line: roots[1].Line, Message: "this is a second document; list every image in the first"}
	case len(roots) == 0,
		yamldoc.Scalar(roots[0], "apiVersion") != want.APIVersion,
		yamldoc.Scalar(roots[0], "kind") != want.Kind:
		return lock, fmt.Errorf("it is not an %s of %s", want.Kind, want.APIVersion)
	}
	text, err = yamldoc.JSON(roots[0])
	if err != nil {
		return lock, err
	}
	unknown, err := kjson.UnmarshalStrict(text, &lock, kjson.DisallowUnknownFields)
	if err := cmp.Or(err, cmp.Or(unknown...)); err != nil {
		return lock, fmt.Errorf("%w; images is a list, whose entries have image and annotations", err)
	}
	return lock, nil
}

// WithLock gives a bundle's folder an empty lock, if only `berth push` would write one.
func WithLock(files filetree.Tree) (filetree.Tree, error) {
	if files.Has(LockPath) {
		return files, nil
	}
	return newImagesLock().writeTo(files)
}

// writeTo returns files with this lock in them.
func (l imagesLock) writeTo(files filetree.Tree) (filetree.Tree, error) {
	text, err := yaml.Marshal(l)
	var builder filetree.Builder
	if err == nil {
		err = builder.AddTree(".", files)
	}
	if err == nil {
		err = builder.Add(LockPath, append([]byte("---\n"), text...))
	}
	if err != nil {
		return filetree.Tree{}, err
	}
	return builder.Tree()
}
