package kbld

import (
	"maps"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Kind declares the kbld step.
var Kind = engine.Kind{
	Name:              "kbld",
	Field:             "kbld",
	IsSet:             func(step kappctrl.Step) bool { return step.Kbld != nil },
	New:               newStep,
	KeepStreamHint:    `add "-" to its paths`,
	KeepsObjectsApart: true,
	LocksImages:       true,
}

func newStep(setup *engine.Setup) (engine.Engine, error) {
	return Step{Paths: setup.Step.Kbld.Paths, Resolved: setup.Images}, nil
}

// Reads implements engine.Engine.
func (s Step) Reads(in engine.Input) engine.Reads {
	reads := engine.Reads{Paths: engine.PathsOrDefault(s.Paths, in)}
	for _, tag := range slices.Sorted(maps.Keys(s.Resolved)) {
		reads.Settings = append(reads.Settings, tag, s.Resolved[tag])
	}
	return reads
}
