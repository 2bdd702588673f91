package fetch

import (
	"context"
	"fmt"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/references"
)

// lockImages gives a bundle its images lock. The author's own is kept; without
// one, it covers the images that the bundle's objects name. more are added to either.
func (f *Fetcher) lockImages(ctx context.Context, files filetree.Tree, more []string) (filetree.Tree, imagesLock, error) {
	lock, err := readImagesLock(files)
	if err != nil {
		return files, lock, err
	}
	images := slices.Clone(more)
	_, hasLock := files.Read(ImagesLockPath)
	if !hasLock {
		images = append(images, imagesIn(files)...)
	}
	slices.Sort(images)
	images = slices.DeleteFunc(slices.Compact(images), lock.covers)
	if hasLock && len(images) == 0 {
		return files, lock, nil
	}
	resolved, err := f.ResolveImages(ctx, images, kappctrl.AppSpec{}, references.Store{})
	if err != nil {
		return files, lock, fmt.Errorf("%w\n  to choose which images are locked, write %s yourself", err, ImagesLockPath)
	}
	for _, image := range images {
		lock.Images = append(lock.Images, lockedImage{Image: resolved[image], Annotations: map[string]string{lockedAs: image}})
	}
	files, err = lock.writeTo(files)
	return files, lock, err
}

func (l imagesLock) covers(image string) bool {
	return slices.ContainsFunc(l.Images, func(locked lockedImage) bool { return locked.Annotations[lockedAs] == image })
}

// imagesIn finds every `image: REFERENCE` in objects. What only a template can
// produce, such as a chart's images, is not found.
func imagesIn(files filetree.Tree) (images []string) {
	for _, name := range files.Paths() {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			continue
		}
		text, _ := files.Read(name)
		roots, _ := yamldoc.Parse(text)
		for _, root := range roots {
			if yamldoc.Scalar(root, "apiVersion") != "" && yamldoc.Scalar(root, "kind") != "" {
				images = appendImages(images, root)
			}
		}
	}
	return images
}

func appendImages(images []string, node *yaml.Node) []string {
	for i, child := range node.Content {
		images = appendImages(images, child)
		if node.Kind != yaml.MappingNode || i%2 == 0 || node.Content[i-1].Value != "image" {
			continue
		}
		value := yamldoc.Resolve(child)
		if _, err := parseReference(value.Value); err == nil && yamldoc.TypeOf(value) == yamldoc.String {
			images = append(images, value.Value)
		}
	}
	return images
}
