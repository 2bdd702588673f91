package cue

import (
	"fmt"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Kind declares the cue step.
var Kind = engine.Kind{
	Name:           "cue",
	Field:          "cue",
	IsSet:          func(step kappctrl.Step) bool { return step.Cue != nil },
	New:            newStep,
	KeepStreamHint: "move it before the other steps",
}

func newStep(setup *engine.Setup) (engine.Engine, error) {
	settings := setup.Step.Cue
	return Step{
		Paths:            settings.Paths,
		InputExpression:  settings.InputExpression,
		OutputExpression: settings.OutputExpression,
	}, nil
}

// Reads implements engine.Engine. A package may import from anywhere in the source.
func (s Step) Reads(in engine.Input) engine.Reads {
	options := fmt.Sprintf("%q %q %q", s.Paths, s.InputExpression, s.OutputExpression)
	reads := engine.Reads{Settings: append(in.ValuesTexts(), options), Paths: []string{"."}}
	if slices.Contains(s.Paths, engine.StreamPath) {
		reads.Paths = append(reads.Paths, engine.StreamPath)
	}
	return reads
}
