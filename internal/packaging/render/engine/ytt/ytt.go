// Package ytt renders ytt templates and overlays.
package ytt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"carvel.dev/ytt/pkg/cmd/template"
	"carvel.dev/ytt/pkg/cmd/ui"
	"carvel.dev/ytt/pkg/files"
	yttversion "carvel.dev/ytt/pkg/version"
	_ "carvel.dev/ytt/pkg/yttlibraryext" // adds the toml module
	"github.com/k14s/starlark-go/starlark"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/values"
)

// libraryVersion answers version.require_at_least. A test holds it to go.mod.
const libraryVersion = "0.52.0"

// Step is one run of ytt.
type Step struct {
	Paths []string
	// Inline files are read after Paths.
	Inline                filetree.Tree
	FileMarks             []string
	Strict                bool
	IgnoreUnknownComments bool
}

var prepareLibrary = sync.OnceFunc(func() {
	yttversion.Version = libraryVersion
	// Starlark's own print writes to stderr, where a Secret's value would be seen unmasked.
	starlark.Universe["print"] = starlark.NewBuiltin("print", recordPrint)
})

// Run renders the templates. ytt cannot be interrupted, so the caller must give up on it.
func (s Step) Run(_ context.Context, in engine.Input) (out engine.Output, err error) {
	sources, err := s.sources(in, &out)
	if err != nil {
		return out, err
	}
	result, printed := runForPrints(func() template.Output { return run(s.options(in.Values), sources) })
	if result.Err != nil {
		return out, tidy(result.Err)
	}
	out.Notes = printed
	for _, file := range result.Files {
		if file.Type() != files.TypeYAML {
			out.Notes = append(out.Notes, fmt.Sprintf("%s is a text template, whose output is dropped; name it *.lib.txt if it is only loaded", file.RelativePath()))
		}
	}
	text, err := result.DocSet.AsBytes()
	if err != nil {
		return out, err
	}
	if in.Explain {
		out.Defaults = s.defaults(sources)
	}
	out.Stream, err = manifest.Parse(text)
	return out, err
}

func run(options *template.Options, sources []source) template.Output {
	prepareLibrary()
	input := make([]*files.File, len(sources))
	for i, source := range sources {
		input[i] = files.MustNewFileFromSource(source)
	}
	return options.RunWithFiles(template.Input{Files: files.NewSortedFiles(input)}, ui.NewCustomWriterTTY(false, io.Discard, io.Discard))
}

func (s Step) options(valuesFiles []values.File) *template.Options {
	options := template.NewOptions()
	options.IgnoreUnknownComments = s.IgnoreUnknownComments
	options.StrictYAML = s.Strict
	options.FileMarksOpts.FileMarks = s.FileMarks

	flags := &options.DataValuesFlags
	flags.EnvironFunc = func() []string { return nil }
	for _, file := range valuesFiles {
		// A leading @ would address a library.
		flags.FromFiles = append(flags.FromFiles, strings.TrimLeft(file.Name, "@"))
	}
	// ytt asks for each file once and in order, and names need not be distinct.
	flags.ReadFilesFunc = func(string) ([]*files.File, error) {
		next := valuesFiles[0]
		valuesFiles = valuesFiles[1:]
		file := files.MustNewFileFromSource(files.NewBytesSource(next.Name, next.Text))
		file.MarkType(files.TypeYAML)
		return []*files.File{file}, nil
	}
	return options
}

// tidy drops the Go stack that ytt appends when one of its functions panics.
func tidy(err error) error {
	message := err.Error()
	for {
		before, rest, found := strings.Cut(message, " (backtrace: ")
		if !found {
			return errors.New(strings.TrimSpace(message))
		}
		_, after, _ := strings.Cut(rest, "\n)")
		message = before + after
	}
}
