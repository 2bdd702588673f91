package ytt

import (
	"path"
	"slices"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/engine"
)

// streamName is what ytt calls its standard input, and so what fileMarks call the stream.
const streamName = "stdin.yml"

// source is one input file. It implements ytt's files.Source.
type source struct {
	// name is what templates load it by; path is its place in the App's files.
	name, path string
	// read is called only if ytt runs or loads the file, so that no other can fail the step.
	read     func() ([]byte, error)
	isInline bool
}

func (s source) Description() string           { return s.name }
func (s source) RelativePath() (string, error) { return s.name, nil }
func (s source) Bytes() ([]byte, error)        { return s.read() }

func holding(data []byte) func() ([]byte, error) {
	return func() ([]byte, error) { return data, nil }
}

func (s Step) sources(in engine.Input, out *engine.Output) ([]source, error) {
	var sources []source
	for _, name := range engine.PathsOrDefault(s.Paths, in) {
		if name == engine.StreamPath {
			if !in.HasStream {
				return nil, engine.ErrNoStream
			}
			out.ReadStream = true
			sources = append(sources, source{name: streamName, path: streamName, read: holding(in.Stream.YAML())})
			continue
		}
		selected, err := sourcesAt(in.Files, name)
		if err != nil {
			return nil, engine.Errorf("%w", err)
		}
		sources = append(sources, selected...)
	}
	inline, err := sourcesAt(s.Inline, ".")
	for _, file := range inline {
		file.isInline = true
		sources = append(sources, file)
	}
	return sources, err
}

// sourcesAt returns the files at a path. It reads and checks those that ytt parses.
func sourcesAt(files filetree.Tree, name string) ([]source, error) {
	listed, err := files.List(name)
	if err != nil {
		return nil, err
	}
	var sources []source
	for _, file := range listed {
		read := func() ([]byte, error) { return files.ReadFile(file.Path) }
		isParsed := slices.Contains([]string{".yml", ".yaml", ".star"}, path.Ext(file.Path))
		if isParsed || engine.MayBeFolder(files, file.Path) {
			data, err := read()
			if err != nil {
				return nil, err
			}
			data = yamldoc.UTF8(data)
			if err := yamldoc.CheckLimits(data); err != nil {
				return nil, yamldoc.In(file.Path, err)
			}
			read = holding(data)
		}
		sources = append(sources, source{name: file.Relative, path: file.Path, read: read})
	}
	return sources, nil
}
