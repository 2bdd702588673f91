package oci

import (
	"context"
	"fmt"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
)

// Flatten applies the image's layers in order, and returns the files below subPath.
func (p Pulled) Flatten(ctx context.Context, subPath string) (filetree.Tree, error) {
	manifest, err := p.Image.Manifest()
	if err != nil {
		return filetree.Tree{}, err
	}
	room := int64(filetree.MaxSize)
	for _, layer := range manifest.Layers {
		if layer.Size > room {
			return filetree.Tree{}, fmt.Errorf("the layers are larger than the limit of %d MiB", filetree.MaxSize>>20)
		}
		room -= max(layer.Size, 0)
	}
	files := archive.New(ctx, p.Client.Job.Budget)
	for i, layer := range manifest.Layers {
		err := ReadLayer(p.Image, layer, func(stored io.Reader) error { return files.AddLayer(stored, layer.Size) })
		if err != nil {
			return filetree.Tree{}, fmt.Errorf("layer %d: %w", i, err)
		}
	}
	return files.Tree(subPath)
}

// ReadLayer gives read a layer as it is stored. The layer is on disk by then,
// so read never waits for the registry. What read made of it counts only if there is no error.
func ReadLayer(image v1.Image, descriptor v1.Descriptor, read func(io.Reader) error) error {
	layer, err := image.LayerByDigest(descriptor.Digest)
	if err != nil {
		return err
	}
	stream, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer stream.Close()
	readErr := read(stream)
	// The library checks the digest at the end of the stream. A mismatch explains any other fault.
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return fmt.Errorf("the registry sent content that does not match its digest: %w", err)
	}
	return readErr
}

// readSmallBlob returns a blob whose stated size the caller has found small enough for memory.
func readSmallBlob(image v1.Image, descriptor v1.Descriptor) ([]byte, error) {
	var data []byte
	err := ReadLayer(image, descriptor, func(stored io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(stored, descriptor.Size))
		return err
	})
	return data, err
}

// Labels returns the labels of the image's config.
func (p Pulled) Labels() (map[string]string, error) {
	manifest, err := p.Image.Manifest()
	if err != nil {
		return nil, err
	}
	// The library reads a config into memory, up to the size that the manifest states.
	if manifest.Config.Size < 0 || manifest.Config.Size > maxDocument {
		return nil, fmt.Errorf("the image's config is larger than the limit of %d MiB", maxDocument>>20)
	}
	config, err := p.Image.ConfigFile()
	if err != nil {
		return nil, fmt.Errorf("reading the image's config: %w", err)
	}
	return config.Config.Labels, nil
}
