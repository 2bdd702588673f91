// Package revision keeps the result of each render of an App. Everything after
// rendering works from a Revision, so a repair, a restart or a rollback needs
// neither the source nor a template.
//
//	revision.go  what a revision holds
//	record.go    its entry in the history, and how its deploy ended
//	helm.go      what Helm's lifecycle needs of it
//	format.go    the bytes that are stored
//	secrets.go   how those are spread over Secrets
//	store.go     reading and writing the Secrets
//	prune.go     removing old ones
//
// A revision never changes once it is stored, except for its Outcome.
package revision

import (
	"encoding/json"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
)

// Revision is what one render of an App made.
type Revision struct {
	Record Record
	Basis  Basis
	// Digest tells this revision's objects from those of another. It may be empty.
	Digest  string
	Objects manifest.Stream
	// Slots is empty for an App that has only the default slot.
	Slots    []Slot
	Warnings []string
	// Masker hides the render's secrets in messages that berth did not write.
	Masker mask.Masker
	// Memo is what the next render reuses: the steps' outputs and the generated values. Only render can read it.
	Memo []byte
	Helm Helm
}

// Basis identifies the inputs that a revision answers. While they stay the
// same, there is no new revision. A rollback has the Basis of the revision that
// it rejected, which is why those inputs are not tried again.
type Basis struct {
	// Inputs is a digest of the files, the steps and the values.
	Inputs string `json:"inputs"`
	// Images gives the digest that each unlocked tag pointed at.
	Images map[string]string `json:"images,omitempty"`
	// Assumptions are what the render asked of the cluster, with the answers. Only render can read them.
	Assumptions json.RawMessage `json:"assumptions,omitempty"`
	// Regenerate is the text of the App's annotation that asks for new generated values.
	Regenerate string `json:"regenerate,omitempty"`
}

// Slot is how one slot fared in the render.
type Slot struct {
	Name string `json:"name"`
	Slug string `json:"slug"`
	// Error is set when the slot failed. It then has the objects that it had before, if any.
	Error string `json:"error,omitempty"`
	// Digest identifies all that the slot's objects were made from. It may be empty.
	Digest string `json:"digest,omitempty"`
	// Address is the URL that the slot answers at, if it has one.
	Address string `json:"address,omitempty"`
	// Canary is set for a slot that has a weight.
	Canary *Canary `json:"canary,omitempty"`
}

// Canary is a slot's share of the default slot's traffic. The routes among a revision's objects are without it.
type Canary struct {
	// Weight is a percentage.
	Weight int `json:"weight"`
	// Backends gives the slot's counterpart of each of the default slot's backends, by name.
	Backends map[string]string `json:"backends"`
}

// Head is the small part of a revision, which is enough to tell whether it is
// still wanted. The controller keeps one for each App.
type Head struct {
	Record   Record
	Basis    Basis
	Digest   string
	Slots    []Slot
	Warnings []string
}

// Canaries returns the names of the slots that have a weight.
func (h *Head) Canaries() []string {
	var names []string
	for _, slot := range h.Slots {
		if slot.Canary != nil {
			names = append(names, slot.Name)
		}
	}
	return names
}

// Head returns the revision without its objects.
func (r *Revision) Head() *Head {
	return &Head{Record: r.Record, Basis: r.Basis, Digest: r.Digest, Slots: r.Slots, Warnings: r.Warnings}
}

// Size returns about how many bytes of memory the revision takes.
func (r *Revision) Size() int {
	return r.Objects.Size() + r.Masker.Size() + len(r.Memo) + r.Helm.size()
}
