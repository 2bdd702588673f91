package steps

import (
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/engine/cue"
	"berth.dev/berth/internal/packaging/render/engine/helm"
	"berth.dev/berth/internal/packaging/render/engine/kbld"
	"berth.dev/berth/internal/packaging/render/engine/kustomize"
	"berth.dev/berth/internal/packaging/render/engine/sops"
	"berth.dev/berth/internal/packaging/render/engine/ytt"
)

// kinds lists every engine. A new one is a folder, its field in the API's Step, and a line here.
var kinds = []engine.Kind{
	helm.Kind,
	ytt.Kind,
	cue.Kind,
	kbld.Kind,
	sops.Kind,
	kustomize.Kind,
}

// Engine is the name of a kind of step.
type Engine string

// The engines that an install's annotations can address.
const (
	Helm Engine = "helm"
	Ytt  Engine = "ytt"
)

// KindOf returns what a step's engine declares. It is the zero Kind unless the step has exactly one engine.
func KindOf(step kappctrl.Step) engine.Kind {
	set := slices.DeleteFunc(slices.Clone(kinds), func(kind engine.Kind) bool { return !kind.IsSet(step) })
	if len(set) != 1 {
		return engine.Kind{}
	}
	return set[0]
}

// EngineOf returns the name of a step's engine, and "" unless it has exactly one.
func EngineOf(step kappctrl.Step) Engine { return Engine(KindOf(step).Name) }

// KeepsStream reports whether a step passes earlier objects on beside its own.
func KeepsStream(step kappctrl.Step) bool {
	keeps := KindOf(step).KeepsStream
	return keeps != nil && keeps(step)
}

// MixesObjects reports whether a step can make one of the stream's objects from another.
func MixesObjects(step kappctrl.Step) bool {
	isStream := func(source kappctrl.ValuesSource) bool { return source.Path == engine.StreamPath }
	return !KindOf(step).KeepsObjectsApart || slices.ContainsFunc(ValuesOf(step), isStream)
}

// ValuesOf returns a step's own valuesFrom, which is empty for an engine that takes no values.
func ValuesOf(step kappctrl.Step) []kappctrl.ValuesSource {
	if sources := step.ValuesFrom(); sources != nil {
		return *sources
	}
	return nil
}

// engineFields lists the engines' fields for a message.
func engineFields() string {
	var fields []string
	for _, kind := range kinds {
		fields = append(fields, kind.Field)
	}
	last := len(fields) - 1
	return strings.Join(fields[:last], ", ") + " or " + fields[last]
}
