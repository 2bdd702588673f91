package kustomize

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/engine"
)

// disk shows kustomize a step's input as a file system. kustomize has no switch
// against fetching URLs and running git, so each kustomization is checked as
// kustomize reads it, before it can act on it.
type disk struct {
	// FileSystem is empty. It answers what a build never asks, such as writes.
	filesys.FileSystem
	in engine.Input

	// resources holds the paths that kustomizations list as such, and so are YAML.
	resources  map[string]bool
	objects    int
	refusal    error
	readStream bool
	setsSchema bool
}

func newDisk(in engine.Input) *disk {
	return &disk{FileSystem: filesys.MakeFsInMemory(), in: in, resources: map[string]bool{}}
}

func notFound(name string) error {
	return &fs.PathError{Op: "open", Path: inTree(name), Err: fs.ErrNotExist}
}

// inTree turns a path of the file system into one of the tree.
func inTree(name string) string { return cmp.Or(path.Join("/", name)[1:], ".") }

func (d *disk) isStream(name string) bool {
	return path.Base(name) == engine.StreamPath && !d.in.Files.Has(inTree(name))
}

func (d *disk) IsDir(name string) bool { return d.in.Files.IsDir(inTree(name)) }

func (d *disk) Exists(name string) bool {
	return d.in.Files.Has(inTree(name)) || d.IsDir(name) || d.isStream(name)
}

func (d *disk) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = path.Join("/", name)
	switch {
	case d.IsDir(name):
		return filesys.ConfirmedDir(name), "", nil
	case d.Exists(name):
		return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
	}
	return "", "", notFound(name)
}

func (d *disk) ReadFile(name string) ([]byte, error) {
	if d.isStream(name) {
		d.readStream = true
		if !d.in.HasStream {
			return nil, d.refuse(engine.ErrNoStream)
		}
		text := d.in.Stream.YAML()
		return text, d.countObjects(text)
	}
	data, err := d.in.Files.ReadFile(inTree(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound(name)
	}
	if err != nil {
		return nil, d.refuse(engine.Errorf("%w", err))
	}
	if isKustomization(name) {
		if err := d.check(inTree(name), data); err != nil {
			return nil, d.refuse(err)
		}
	} else if d.resources[inTree(name)] {
		data = asResource(data)
		if err := yamldoc.CheckLimits(data); err != nil {
			return nil, d.refuse(engine.Errorf("%w", yamldoc.In(inTree(name), err)))
		}
		if err := d.countObjects(data); err != nil {
			return nil, err
		}
	}
	return data, d.refusal
}

// asResource respells a file in which kustomize would see only the first
// document: UTF-16, lines that end in CR, or JSON values one after another.
func asResource(data []byte) []byte {
	text, err := yamldoc.YAML(data)
	// The same file may go into a ConfigMap, byte for byte.
	if err != nil || bytes.Count(text, []byte("\n---")) == bytes.Count(data, []byte("\n---")) {
		return data
	}
	return bytes.ReplaceAll(text, []byte("\n--- {"), []byte("\n---\n{"))
}

func (d *disk) refuse(err error) error {
	d.refusal = cmp.Or(d.refusal, err)
	return d.refusal
}
