package bundle

import (
	"fmt"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/fetch/oci"
)

// A Resolver maps each image to NAME@DIGEST.
type Resolver func(images []string) (map[string]string, error)

// LockImages gives a bundle its images lock, and returns the locked images too. The
// author's own lock is kept; without one, it covers the images that the bundle's
// objects name. more are added to either.
func LockImages(files filetree.Tree, more []string, resolve Resolver) (filetree.Tree, []string, error) {
	lock, err := readImagesLock(files)
	if err != nil {
		return files, nil, err
	}
	images := slices.Clone(more)
	hasLock := files.Has(LockPath)
	if !hasLock {
		images = append(images, imagesIn(files)...)
	}
	slices.Sort(images)
	images = slices.DeleteFunc(slices.Compact(images), lock.covers)
	if hasLock && len(images) == 0 {
		return files, lock.references(), nil
	}
	resolved, err := resolve(images)
	if err != nil {
		return files, nil, fmt.Errorf("%w\n  to choose which images are locked, write %s yourself", err, LockPath)
	}
	for _, image := range images {
		lock.Images = append(lock.Images, lockedImage{Image: resolved[image], Annotations: map[string]string{lockedAs: image}})
	}
	files, err = lock.writeTo(files)
	return files, lock.references(), err
}

func (l imagesLock) covers(image string) bool {
	return slices.ContainsFunc(l.Images, func(locked lockedImage) bool { return locked.Annotations[lockedAs] == image })
}

func (l imagesLock) references() []string {
	references := make([]string, len(l.Images))
	for i, locked := range l.Images {
		references[i] = locked.Image
	}
	return references
}

// imagesIn finds every `image: REFERENCE` in objects. What only a template can
// produce, such as a chart's images, is not found.
func imagesIn(files filetree.Tree) []string {
	var images []string
	for _, name := range files.Paths() {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			continue
		}
		// A file that does not parse is a template.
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
		isFieldValue := node.Kind == yaml.MappingNode && i%2 == 1
		if !isFieldValue || node.Content[i-1].Value != "image" {
			continue
		}
		value := yamldoc.Resolve(child)
		_, err := oci.ParseReference(value.Value)
		if err == nil && yamldoc.TypeOf(value) == yamldoc.String {
			images = append(images, value.Value)
		}
	}
	return images
}
