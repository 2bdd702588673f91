package cue

import (
	"context"
	"errors"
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
		if _, err := filetree.Clean(name); err != nil {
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
			files, err := in.Files.Select(name)
			if err != nil {
				return nil, nil, engine.Errorf("%w", err)
			}
			file, err := values.File{Name: name, Text: files[0].Data}.Checked()
			if err != nil {
				return nil, nil, engine.Errorf("%w", err)
			}
			data = append(data, file)
		case in.Files.IsDir(path.Clean(name)) && !strings.HasPrefix(name, "."):
			packages = append(packages, "./"+name)
		default:
			packages = append(packages, name)
		}
	}
	return packages, slices.Clip(data), nil
}

func loadInstances(files filetree.Tree, packages []string) []*build.Instance {
	if len(packages) == 0 {
		packages = []string{"."}
	}
	return load.Instances(packages, &load.Config{
		FS:         files.FS(),
		Dir:        "/",
		FromFSPath: func(name string) string { return path.Clean("./" + name) },
		Stdin:      strings.NewReader(""),
		Registry:   noRegistry{},
		Env:        []string{},
	})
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
