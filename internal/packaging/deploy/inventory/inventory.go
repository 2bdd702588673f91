// Package inventory is the record of what one App has in a cluster. It lives in
// a ConfigMap, and holds names and digests but none of any object's content.
//
//	inventory.go  the record and its entries
//	helm.go       how far hooks and a takeover from Helm have come
//	owner.go      the labels that tie an object to its App
//	drift.go      telling from an object's metadata whether it has drifted
//	store.go      reading and writing the ConfigMap
//	format.go     what the ConfigMap holds; size.go says beforehand whether it will fit
package inventory

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/health"
	"berth.dev/berth/internal/packaging/deploy/order"
)

// Inventory is never changed once it has been handed out, so goroutines may share it.
type Inventory struct {
	// Digest identifies the inputs of the last apply, and Options the settings that shaped its objects.
	Digest  string `json:"digest,omitempty"`
	Options string `json:"options,omitempty"`
	// Settled is true once that apply has nothing left to write or delete.
	Settled bool `json:"settled,omitempty"`
	// Slots gives, by name, a digest of what each slot was last applied from in full. It is empty while one changes.
	Slots map[string]string `json:"slots,omitempty"`
	// Canaries names the slots that the routes of the last apply send traffic to.
	Canaries []string `json:"canaries,omitempty"`
	// Changed is when a rollout last began or advanced.
	Changed time.Time `json:"changed,omitzero"`
	// Kapp is set, for life, for an App that kapp deployed first.
	Kapp *Kapp `json:"kapp,omitempty"`
	Helm Helm  `json:"helm,omitzero"`
	// Entries are in the order of Sort.
	Entries []Entry `json:"objects"`

	Owner Owner `json:"-"`
	// ResourceVersion and UID are the ConfigMap's.
	ResourceVersion string    `json:"-"`
	UID             types.UID `json:"-"`
	// Tampered is true if something other than berth wrote what was loaded, or it could not be read.
	Tampered bool `json:"-"`
	// Rebuilt is true if the entries come from a search of the cluster, and have not been saved yet.
	Rebuilt bool `json:"-"`
}

// Kapp is how kapp knew an App.
type Kapp struct {
	ConfigMap  string `json:"configMap"`
	LabelKey   string `json:"labelKey"`
	LabelValue string `json:"labelValue"`
}

// Entry is one object.
type Entry struct {
	kube.Ref
	Slot string    `json:"slot"`
	Mode Mode      `json:"mode,omitempty"`
	UID  types.UID `json:"uid,omitempty"`
	// Pending is true from before a write until the write is known to be done.
	Pending bool `json:"pending,omitempty"`

	// Text is a digest of the rendered object, and References one of the versioned names that it uses.
	Text       string `json:"text,omitempty"`
	References string `json:"references,omitempty"`
	// Fields is Observation.Fields as of the last write.
	Fields string `json:"fields,omitempty"`
	// Base and Version are NAME and N of an object named NAME-ver-N.
	Base    string `json:"base,omitempty"`
	Version int    `json:"version,omitempty"`

	Sequence order.Sequence `json:"sequence,omitzero"`
	Wait     *health.Rule   `json:"wait,omitempty"`
	// A Job or Pod may be removed once it has Finished. One that Expires may go
	// before its end is seen, and has then Vanished.
	Finished bool `json:"finished,omitempty"`
	Expires  bool `json:"expires,omitempty"`
	Vanished bool `json:"vanished,omitempty"`
	// Keep leaves the object in the cluster when it leaves the App.
	Keep bool `json:"keep,omitempty"`
	// Unlabelled is true if a webhook took the owner's labels out of the last write. The UID then shows whose the object is.
	Unlabelled bool `json:"unlabelled,omitempty"`

	Seen `json:"seen,omitzero"`
}

// Seen is an object's health at one version of it. A change to it alone is not worth a write.
type Seen struct {
	ResourceVersion string       `json:"resourceVersion,omitempty"`
	State           health.State `json:"state,omitempty"`
	Message         string       `json:"-"`
	Unblocks        bool         `json:"-"`
}

// Mode says what an App does about an object.
type Mode string

// The modes.
const (
	Applied    Mode = ""
	CreateOnly Mode = "createOnly" // created if missing, never updated
	Awaited    Mode = "awaited"    // created by something else
	Ignored    Mode = "ignored"    // never touched
	Retired    Mode = "retired"    // no longer rendered, but kept: an earlier version, or spared by --patch
	Leaving    Mode = "leaving"    // to be deleted, if it is still the App's
	Dependent  Mode = "dependent"  // to be deleted, though a workload made it
)

// Departing reports whether an object in this mode is to be deleted.
func (m Mode) Departing() bool { return m == Leaving || m == Dependent }

// Departing reports whether the object is to be deleted.
func (e Entry) Departing() bool { return e.Mode.Departing() }

// Stored reports whether the inventory is in the cluster.
func (inv *Inventory) Stored() bool { return inv.ResourceVersion != "" }

// Find returns an object's entry, or nil.
func (inv *Inventory) Find(id manifest.ID) *Entry {
	at, found := slices.BinarySearchFunc(inv.Entries, id, func(e Entry, id manifest.ID) int { return compare(e.ID(), id) })
	if !found {
		return nil
	}
	return &inv.Entries[at]
}

// Sort puts entries in the order that Find needs.
func Sort(entries []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int { return compare(a.ID(), b.ID()) })
}

func compare(a, b manifest.ID) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
}

// SameRecord reports whether two inventories differ in nothing but Seen.
func (inv *Inventory) SameRecord(other *Inventory) bool {
	sameInputs := inv.Digest == other.Digest && inv.Options == other.Options && maps.Equal(inv.Slots, other.Slots) && slices.Equal(inv.Canaries, other.Canaries)
	sameProgress := inv.Settled == other.Settled && inv.Changed.Equal(other.Changed) && reflect.DeepEqual(inv.Helm, other.Helm)
	return sameInputs && sameProgress && slices.EqualFunc(inv.Entries, other.Entries, Entry.SameRecord)
}

// SameRecord reports whether two entries differ in nothing but Seen.
func (e Entry) SameRecord(other Entry) bool {
	e.Seen = Seen{}
	other.Seen = Seen{}
	return reflect.DeepEqual(e, other)
}
