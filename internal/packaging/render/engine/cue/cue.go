// Package cue exports a CUE package as `cue export --out yaml` does.
//
//   - kind.go declares the step, and this file runs it.
//   - load.go loads its packages. pattern.go finds those of ./..., and vendored.go their imports from cue.mod.
//   - input.go unifies its values.
package cue

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/encoding/yaml"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/values"
)

// Step is one export.
type Step struct {
	Paths            []string
	InputExpression  string
	OutputExpression string
}

// Run exports each package that Paths names as one document.
func (s Step) Run(_ context.Context, in engine.Input) (out engine.Output, err error) {
	packages, data, err := s.sortPaths(in, &out)
	if err != nil {
		return out, err
	}
	// A context only grows, so each render has its own.
	runtime := cuecontext.New()
	for _, instance := range loadInstances(in.Files, packages) {
		text, err := s.export(runtime, instance, append(data, in.Values...))
		if err != nil {
			return out, errors.New(strings.TrimSpace(cueerrors.Details(err, nil)))
		}
		docs, err := manifest.Parse(text)
		if err != nil {
			return out, err
		}
		out.Stream = append(out.Stream, docs...)
	}
	return out, nil
}

func (s Step) export(runtime *cue.Context, instance *build.Instance, data []values.File) ([]byte, error) {
	if instance.Err != nil {
		return nil, instance.Err
	}
	value := runtime.BuildInstance(instance)
	for _, file := range data {
		var err error
		if value, err = s.unify(runtime, value, file); err != nil {
			return nil, err
		}
	}
	if err := value.Validate(); err != nil {
		return nil, err
	}
	if s.OutputExpression != "" {
		value = runtime.CompileString(s.OutputExpression, cue.Filename("outputExpression"),
			cue.Scope(value), cue.InferBuiltins(true), cue.ImportPath(instance.ID()))
	}
	if err := value.Validate(cue.Concrete(true)); err != nil {
		return nil, err
	}
	text, err := yaml.Encode(value)
	if err != nil {
		return nil, fmt.Errorf("printing the output: %w", err)
	}
	return text, nil
}
