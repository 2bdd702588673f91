// Package pipeline leads from an install to a revision.
package pipeline

import (
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/render"
)

// Revision returns a render's result in the form that deploy takes.
func Revision(digest string, result render.Result) revision.Revision {
	made := revision.Revision{Digest: digest, Objects: result.Objects, Masker: result.Masker}
	for _, slot := range result.Slots {
		made.Slots = append(made.Slots, revision.Slot{Name: slot.Name, Slug: slot.Slug, Error: slot.Error, Digest: slot.Digest})
	}
	return made
}
