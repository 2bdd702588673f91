package kustomize

import (
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Kind declares the kustomize step.
var Kind = engine.Kind{
	Name:           "kustomize",
	Field:          "kustomize",
	IsSet:          func(step kappctrl.Step) bool { return step.Kustomize != nil },
	New:            newStep,
	KeepStreamHint: `list "-" among the kustomization's resources`,
}

func newStep(setup *engine.Setup) (engine.Engine, error) {
	return Step{Path: setup.Step.Kustomize.Path}, nil
}

// Reads implements engine.Engine. A kustomization may name a base anywhere in the source.
func (s Step) Reads(engine.Input) engine.Reads {
	return engine.Reads{Settings: []string{s.Path}, Paths: []string{".", engine.StreamPath}}
}
