// Package kustomize is the kustomize step. It builds in memory, without remote
// bases, plugins or chart inflation.
package kustomize

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Step builds the kustomization in the folder Path. A kustomization reads the
// previous step's output by listing "-" among its resources.
type Step struct {
	Path string
}

// schemaLock guards kustomize's OpenAPI schema, which is one variable for the whole process.
var schemaLock sync.Mutex

// Run implements engine.Engine.
func (s Step) Run(_ context.Context, in engine.Input) (engine.Output, error) {
	dir, err := s.folder(in.Files)
	if err != nil {
		return engine.Output{}, err
	}
	disk := newDisk(in)
	schemaLock.Lock()
	defer schemaLock.Unlock()
	defer func() {
		// Not after every build: parsing the built-in schema again is slow.
		if disk.setsSchema {
			openapi.ResetOpenAPI()
		}
	}()
	text, err := disk.build(path.Join("/", dir))
	if err != nil {
		return engine.Output{}, err
	}
	stream, err := manifest.Parse(text)
	return engine.Output{Stream: stream, ReadStream: disk.readStream}, err
}

func (s Step) folder(files filetree.Tree) (string, error) {
	dir, err := filetree.Clean(s.Path)
	if err != nil {
		return "", engine.Errorf("%w", err)
	}
	var folders []string
	for _, name := range files.Paths() {
		if isKustomization(name) {
			folders = append(folders, path.Dir(name))
		}
	}
	if !slices.Contains(folders, dir) {
		return "", engine.Errorf("path %q is not a folder with a kustomization.yaml%s", dir, suggest.Hint(dir, folders))
	}
	return dir, nil
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

func (d *disk) build(dir string) (text []byte, err error) {
	defer func() {
		// kustomize panics on a malformed OpenAPI schema, among other things.
		if failure := recover(); failure != nil {
			err = fmt.Errorf("kustomize failed: %v", failure)
		}
		// kustomize takes a file that it cannot read for a folder, and buries the reason.
		if d.refusal != nil {
			text = nil
			err = d.refusal
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	objects, err := krusty.MakeKustomizer(options).Run(d, dir)
	if err != nil {
		return nil, err
	}
	return objects.AsYaml()
}
