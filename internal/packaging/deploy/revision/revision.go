// Package revision describes the result of one render of an App. Everything
// after rendering works from a Revision, and never runs a template.
package revision

import (
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
)

// Revision is what one render of an App made.
type Revision struct {
	// Digest identifies the inputs of the render. It may be empty.
	Digest  string
	Objects manifest.Stream
	// Slots is empty for an App that has only the default slot.
	Slots []Slot
	// Masker hides the render's secrets in messages that berth did not write.
	Masker mask.Masker
}

// Slot is how one slot fared in the render.
type Slot struct {
	Name string `json:"name"`
	Slug string `json:"slug"`
	// Error is set when the slot failed. Its objects are then absent.
	Error string `json:"error,omitempty"`
	// Digest identifies all that the slot's objects were made from. It may be empty.
	Digest string `json:"digest,omitempty"`
}
