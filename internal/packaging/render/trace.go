package render

import (
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/generated"
	"berth.dev/berth/internal/packaging/render/values"
)

// Trace records how a render went. It holds Secret values, marked as such.
type Trace struct {
	// Steps has one entry for each run of a step, in order.
	Steps []StepTrace
}

// StepTrace is one step's run for one slot.
type StepTrace struct {
	Index int
	// Slot is the slot's name, and empty for a step that is not perSlot.
	Slot string
	// Sources name the values files, lowest precedence first.
	Sources []string
	// Overlays name a ytt step's inline files, in the order they run.
	Overlays      []string
	Values        []values.Resolved
	Before, After manifest.Stream
	// Generated are the random values that the step keeps, and Lookups what it asked of the cluster.
	Generated []generated.Value
	Lookups   []engine.Lookup
}

func (r *run) traceOf(c *call, out engine.Output, after flow) StepTrace {
	trace := StepTrace{Index: c.index, Overlays: c.setup.Overlays, Before: c.input.Stream, After: after.stream}
	trace.Generated = out.Generated
	trace.Lookups = out.Lookups
	if r.steps[c.index].PerSlot {
		trace.Slot = c.slot.Name
	}
	settings := r.markSecretDefaults(out.Defaults, c.input)
	for _, setting := range settings {
		if !slices.Contains(trace.Sources, setting.Source) {
			trace.Sources = append(trace.Sources, setting.Source)
		}
	}
	for _, file := range c.input.Values {
		own, _ := file.Settings(nil) // checked before the engine ran
		settings = append(settings, own...)
		trace.Sources = append(trace.Sources, file.Name)
	}
	trace.Values = values.Resolve(settings)
	return trace
}

// markSecretDefaults covers packages whose own files came from a Secret, or were decrypted.
func (r *run) markSecretDefaults(defaults []values.Setting, in engine.Input) []values.Setting {
	// This is the API server's limit for a Secret.
	const largestSecret = 1 << 20
	defaults = slices.Clone(defaults)
	isSecretFile := func(name string) bool {
		if in.Files.Content(name).Size() > largestSecret {
			return false
		}
		data, readable := in.Files.Read(name)
		return readable && r.isSecret(data)
	}
	if !r.hasSecrets() || !slices.ContainsFunc(in.Files.Paths(), isSecretFile) {
		return defaults
	}
	texts := make([]string, len(defaults))
	for i, setting := range defaults {
		texts[i] = string(setting.Value)
	}
	for i, masked := range r.maskAll(texts) {
		defaults[i].Secret = defaults[i].Secret || masked != texts[i]
	}
	return defaults
}
