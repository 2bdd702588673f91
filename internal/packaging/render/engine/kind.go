package engine

import (
	"fmt"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
)

// Kind is all that the rest of berth knows of an engine. The first four fields are required.
type Kind struct {
	// Name is how messages and annotations call the engine.
	Name string
	// Field is the engine's field in a step.
	Field string
	// IsSet reports whether a step has that field.
	IsSet func(kappctrl.Step) bool
	// New returns the engine for one run of a step.
	New func(*Setup) (Engine, error)

	// KeepStreamHint completes "to keep them, ..." when a step drops the objects before it.
	KeepStreamHint string
	// KeepsStream reports whether a step passes the earlier objects on beside its own.
	// It is nil for an engine that has no keepStream setting.
	KeepsStream func(kappctrl.Step) bool
	// KeepsObjectsApart says that the engine never makes one of the stream's
	// objects from another, except by reading the stream as values.
	KeepsObjectsApart bool
	// LocksImages says that the engine pins images by a lock among the files.
	LocksImages bool
	// EditsFiles says that the engine's output is Output.Files, and no stream. It runs at every render.
	EditsFiles bool
	// ReadsDataValuesHeader says that the engine would misread plain values that start with #@data/values.
	ReadsDataValuesHeader bool
	// NeedsAPIs reports whether a step may ask which APIs the cluster serves.
	NeedsAPIs func(*kappctrl.App, kappctrl.Step) bool
	// Check refuses settings that cannot work in a slot, before anything is rendered.
	Check func(*kappctrl.App, kappctrl.Step, Slot) error
}

// Slot names the variant that a step runs for.
type Slot struct {
	Name, Slug string
}

// IsDefault reports whether this is the slot that every App has.
func (s Slot) IsDefault() bool { return s.Slug == kappctrl.DefaultSlot }

// Setup is what an engine is made from.
type Setup struct {
	App  *kappctrl.App
	Step kappctrl.Step
	Slot Slot
	// Store holds the Secrets and ConfigMaps that the step names.
	Store references.Store
	// Images gives NAME@DIGEST for the tags that the caller has resolved.
	Images map[string]string

	// Warnings are for New to add to.
	Warnings []string
	// Overlays are for New to fill in. They name the step's extra files in `berth explain`.
	Overlays []string
}

// Warn adds a warning, which holds names and never values.
func (s *Setup) Warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}
