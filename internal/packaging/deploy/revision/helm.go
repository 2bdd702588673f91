package revision

import (
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
)

// Helm is what Helm's lifecycle needs of a revision. It is zero unless a step has the lifecycle on.
type Helm struct {
	// Releases has one for each run of a helm step.
	Releases []Release `json:"releases,omitempty"`
	// Takeovers are those that Helm still had when the revision was made.
	Takeovers []Takeover `json:"takeovers,omitempty"`
	// OnlyTurnedOn says that a running App has changed in nothing but turning the
	// lifecycle on. The revision then runs no hook and deletes nothing.
	OnlyTurnedOn bool `json:"onlyTurnedOn,omitempty"`
}

// Release is one chart in one slot.
type Release struct {
	// Slot is a slug.
	Slot      string `json:"slot"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Notes is the rendered NOTES.txt, with the App's secrets masked.
	Notes string `json:"notes,omitempty"`

	// These are the step's settings.
	Lifecycle bool `json:"lifecycle,omitempty"`
	SlotHooks bool `json:"slotHooks,omitempty"`
	Test      bool `json:"test,omitempty"`

	// CRDs are the objects from crds/. They and Hooks are as the chart printed them, before any later step.
	CRDs  []manifest.ID `json:"crds,omitempty"`
	Hooks []manifest.ID `json:"hooks,omitempty"`
}

// Takeover is a release that passes from Helm to the App.
type Takeover struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// RecordsNamespace holds Helm's Secrets, and Version is the number of the latest.
	RecordsNamespace string `json:"recordsNamespace"`
	Version          int    `json:"version"`
	// Objects are Helm's list. One that has no namespace there has the release's here.
	Objects []kube.Ref `json:"objects,omitempty"`
}

// ReleaseOfHook returns the release that runs a document as a hook, or nil if it is an ordinary object.
func (h Helm) ReleaseOfHook(doc manifest.Document) *Release {
	if doc.Annotations[hooks.Annotation] == "" {
		return nil
	}
	var printedBy, first *Release
	for i := range h.Releases {
		release := &h.Releases[i]
		if first == nil && release.Lifecycle {
			first = release
		}
		closer := printedBy == nil || release.Slot == doc.Slot()
		if closer && hasName(release.Hooks, doc.ID()) {
			printedBy = release
		}
	}
	if printedBy == nil {
		// A later step has added the hook, or renamed it.
		return first
	}
	if !printedBy.Lifecycle {
		return nil
	}
	return printedBy
}

// FromCRDsFolder reports whether an object is from the crds/ of a chart that has the lifecycle on.
func (h Helm) FromCRDsFolder(id manifest.ID) bool {
	return slices.ContainsFunc(h.Releases, func(release Release) bool { return release.Lifecycle && hasName(release.CRDs, id) })
}

// hasName leaves the namespace out of it, since later steps and the deploy may set that.
func hasName(ids []manifest.ID, id manifest.ID) bool {
	return slices.ContainsFunc(ids, func(other manifest.ID) bool { return other.Kind == id.Kind && other.Name == id.Name })
}

// Notes returns the notes of one slot's releases.
func (h Helm) Notes(slug string) []string {
	var notes []string
	for _, release := range h.Releases {
		if release.Slot == slug && release.Notes != "" {
			notes = append(notes, release.Notes)
		}
	}
	return notes
}

// WithSlotOf returns a Helm whose releases for one slot are those of an earlier revision.
func (h Helm) WithSlotOf(earlier Helm, slug string) Helm {
	h.Releases = slices.DeleteFunc(slices.Clone(h.Releases), func(release Release) bool { return release.Slot == slug })
	for _, release := range earlier.Releases {
		if release.Slot == slug {
			h.Releases = append(h.Releases, release)
		}
	}
	return h
}

// size returns about how many bytes of memory it takes.
func (h Helm) size() int {
	const perName = 128
	size := 0
	for _, release := range h.Releases {
		size += len(release.Notes) + perName*(1+len(release.CRDs)+len(release.Hooks))
	}
	for _, takeover := range h.Takeovers {
		size += perName * len(takeover.Objects)
	}
	return size
}
