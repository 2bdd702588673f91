package sops

import (
	"context"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Kind declares the sops step.
var Kind = engine.Kind{
	Name:              "sops",
	Field:             "sops",
	IsSet:             func(step kappctrl.Step) bool { return step.Sops != nil },
	New:               newStep,
	KeepsObjectsApart: true,
	EditsFiles:        true,
}

type step struct {
	settings kappctrl.Sops
	keys     references.Store
}

func newStep(setup *engine.Setup) (engine.Engine, error) {
	return step{settings: *setup.Step.Sops, keys: setup.Store}, nil
}

// Run decrypts the step's files in place.
func (s step) Run(_ context.Context, in engine.Input) (engine.Output, error) {
	result, err := Tree(in.Files, s.settings, s.keys)
	if err != nil {
		return engine.Output{}, engine.Errorf("%w", err)
	}
	return engine.Output{
		Files:       result.Files,
		SecretFiles: result.Decrypted,
		Secrets:     result.Secrets,
		Warnings:    result.Warnings,
	}, nil
}

// Reads is empty, because an engine that edits files runs at every render.
func (s step) Reads(engine.Input) engine.Reads { return engine.Reads{} }
