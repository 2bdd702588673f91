package cue

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/values"
)

// sortPaths parts the CUE to load from the data files, which are unified like values.
func (s Step) sortPaths(in engine.Input, out *engine.Output) (packages []string, data []values.File, err error) {
	for _, name := range s.Paths {
		clean, err := filetree.Clean(name)
		if err != nil {
			return nil, nil, engine.Errorf("%w", err)
		}
		switch {
		case name == "yaml:" || name == "json:": // these only say how to read the next path
		case name == engine.StreamPath && !in.HasStream:
			return nil, nil, engine.ErrNoStream
		case name == engine.StreamPath:
			out.ReadStream = true
			data = append(data, values.File{Name: "the previous step's output", Text: in.Stream.YAML()})
		case slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)):
			file, err := dataFile(in.Files, name)
			if err != nil {
				return nil, nil, engine.Errorf("%w", err)
			}
			data = append(data, file)
		default:
			expanded, err := expandPattern(in.Files.FS(), packageArgument(in.Files, name, clean))
			if err != nil {
				return nil, nil, engine.Errorf("%w", err)
			}
			packages = append(packages, expanded...)
		}
	}
	return packages, slices.Clip(data), nil
}

func dataFile(files filetree.Tree, name string) (values.File, error) {
	selected, err := files.Select(name)
	if err != nil {
		return values.File{}, err
	}
	return values.File{Name: name, Text: selected[0].Data}.Checked()
}

// packageArgument spells a path as CUE needs it. Without "./", CUE takes a folder for an import path.
func packageArgument(files filetree.Tree, written, clean string) string {
	folder, _, _ := strings.Cut(clean, ":")
	folder = path.Clean(strings.TrimSuffix(folder, "..."))
	isLocal := strings.HasPrefix(written, "/") || strings.HasPrefix(written, ".") || files.IsDir(folder)
	if !isLocal {
		return written
	}
	return localPath(clean)
}

func loadInstances(files filetree.Tree, packages []string) []*build.Instance {
	if len(packages) == 0 {
		packages = []string{"."}
	}
	system := files.FS()
	if !slices.ContainsFunc(vendorFolders, files.IsDir) {
		return load.Instances(packages, configFor(system))
	}
	instances := loadWithoutImports(system, packages)
	loaded := map[string]*build.Instance{}
	for _, instance := range instances {
		module, _, _ := strings.Cut(instance.Module, "@")
		imports := &importer{files: system, module: module, loaded: loaded}
		instance.Err = imports.link(instance)
	}
	return instances
}

func loadWithoutImports(files fs.FS, packages []string) []*build.Instance {
	config := configFor(files)
	config.SkipImports = true
	return load.Instances(packages, config)
}

// configFor keeps the loader from the host's files, environment and network.
func configFor(files fs.FS) *load.Config {
	return &load.Config{
		FS:         files,
		Dir:        "/",
		FromFSPath: func(name string) string { return path.Clean("./" + name) },
		Stdin:      strings.NewReader(""),
		Registry:   noRegistry{},
		Env:        []string{},
	}
}

var errNoRegistry = errors.New("a render fetches no modules; copy the dependency into cue.mod/pkg")

type noRegistry struct{}

func (noRegistry) ModFile(context.Context, module.Version) (*modfile.File, error) {
	return nil, errNoRegistry
}

func (noRegistry) Fetch(context.Context, module.Version) (module.SourceLoc, error) {
	return module.SourceLoc{}, errNoRegistry
}

func (noRegistry) ModuleVersions(context.Context, string) ([]string, error) {
	return nil, errNoRegistry
}
