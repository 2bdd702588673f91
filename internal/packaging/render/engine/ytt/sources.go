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

// source is one input file.
type source struct {
	// name is what templates load it by; path is its place in the App's files.
	name, path string
	data       []byte
	isInline   bool
}

func (s Step) sources(in engine.Input, out *engine.Output) ([]source, error) {
	var sources []source
	for _, name := range engine.PathsOrDefault(s.Paths, in) {
		if name == engine.StreamPath {
			if !in.HasStream {
				return nil, engine.ErrNoStream
			}
			out.ReadStream = true
			sources = append(sources, source{name: streamName, path: streamName, data: in.Stream.YAML()})
			continue
		}
		selected, err := in.Files.Select(name)
		if err == nil {
			sources, err = appendFiles(sources, selected, false)
		}
		if err != nil {
			return nil, engine.Errorf("%w", err)
		}
	}
	inline, _ := s.Inline.Select(".")
	return appendFiles(sources, inline, true)
}

func appendFiles(sources []source, files []filetree.File, isInline bool) ([]source, error) {
	for _, file := range files {
		data := file.Data
		if extension := path.Ext(file.Path); slices.Contains([]string{".yml", ".yaml", ".star"}, extension) {
			data = yamldoc.UTF8(data)
			if err := yamldoc.CheckLimits(data); err != nil {
				return nil, yamldoc.In(file.Path, err)
			}
		}
		sources = append(sources, source{file.Relative, file.Path, data, isInline})
	}
	return sources, nil
}
