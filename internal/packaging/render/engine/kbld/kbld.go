// Package kbld replaces image references as Carvel's kbld does, by locks and
// overrides. It builds nothing and asks no registry.
package kbld

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Annotation lists where an object's images came from.
const Annotation = "kbld.k14s.io/images"

// Step is one run of kbld.
type Step struct {
	Paths []string
	// Resolved gives NAME@DIGEST for tags that a caller has looked up, and
	// NAME:TAG@DIGEST for a versions.TagQuery.
	Resolved map[string]string
}

// Run consumes the locks and kbld's own documents, and rewrites the others.
func (s Step) Run(_ context.Context, in engine.Input) (out engine.Output, err error) {
	docs, err := s.read(in, &out)
	if err != nil {
		return out, err
	}
	settings, objects, err := readConfig(docs, &out)
	if err != nil {
		return out, err
	}
	settings.resolved = s.Resolved

	rewrites := make([]rewrite, len(objects))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, object := range objects {
		group.Go(func() error {
			rewrites[i] = rewriteObject(settings, object)
			return nil
		})
	}
	_ = group.Wait()
	return out, report(rewrites, &out)
}

func (s Step) read(in engine.Input, out *engine.Output) (docs manifest.Stream, err error) {
	for _, name := range engine.PathsOrDefault(s.Paths, in) {
		if name == engine.StreamPath {
			if !in.HasStream {
				return nil, engine.ErrNoStream
			}
			out.ReadStream = true
			docs = append(docs, in.Stream...)
			continue
		}
		files, err := engine.Select(in.Files, name, ".json", ".yaml", ".yml")
		if err != nil {
			return nil, engine.Errorf("%w", err)
		}
		for _, file := range files {
			parsed, err := parseFile(file.Data)
			if err != nil {
				return nil, engine.Errorf("%w", yamldoc.In(file.Path, err))
			}
			docs = append(docs, parsed...)
		}
	}
	return docs.Flatten()
}

func parseFile(data []byte) (manifest.Stream, error) {
	text, err := yamldoc.YAML(data)
	if err != nil {
		return nil, err
	}
	return manifest.Parse(text)
}

func report(rewrites []rewrite, out *engine.Output) error {
	unresolved := map[string]bool{}
	for _, r := range rewrites {
		if r.err != nil {
			return engine.Errorf("%w", r.err)
		}
		out.Stream = append(out.Stream, r.result)
		for _, image := range r.images {
			switch image.state {
			case tagged:
				unresolved[image.query] = true
			case malformed:
				out.Notes = append(out.Notes, fmt.Sprintf("%s: %q is no image reference, and is left as it is", r.result.ID(), image.URL))
			case pinned:
			}
		}
	}
	out.UnresolvedImages = slices.Sorted(maps.Keys(unresolved))
	return nil
}
