package render

import (
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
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
}

func (r *run) traceOf(c *call, out engine.Output, after flow) StepTrace {
	trace := StepTrace{Index: c.index, Overlays: c.overlays, Before: c.input.Stream, After: after.stream}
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
	defaults = slices.Clone(defaults)
	if !slices.ContainsFunc(in.Files.Paths(), func(name string) bool {
		data, _ := in.Files.Read(name)
		return r.isSecret(data)
	}) {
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
