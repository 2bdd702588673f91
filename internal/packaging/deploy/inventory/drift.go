package inventory

import (
	"encoding/json"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
)

// Observation is all that is needed of an object's metadata to tell drift.
type Observation struct {
	// UID may be empty where it is not known.
	UID             types.UID
	ResourceVersion string
	// Fields is a digest of which fields berth manages. Whoever changes or removes
	// one of them takes it out of that set; a write to status or to any other field does not.
	Fields string
	// Owner is the App that its labels name, if any.
	Owner Owner
	// MayAskToStay is true if it has one of the annotations that can keep it from being deleted.
	MayAskToStay bool
}

// DeleteStrategyAnnotation is kapp's way for an object to ask to stay when it leaves its App.
const DeleteStrategyAnnotation = "kapp.k14s.io/delete-strategy"

// Observe reads metadata that still has its managedFields.
func Observe(object metav1.Object) *Observation {
	// An aggregated API may keep no managedFields.
	managed := strconv.FormatInt(object.GetGeneration(), 10)
	for _, entry := range object.GetManagedFields() {
		if appliedByBerth(entry) && entry.FieldsV1 != nil {
			managed = canonical(entry.FieldsV1.GetRawBytes())
		}
	}
	deleted := strconv.FormatBool(object.GetDeletionTimestamp() != nil)
	owner := OwnerOf(object.GetLabels())
	annotations := object.GetAnnotations()
	return &Observation{
		UID:             object.GetUID(),
		ResourceVersion: object.GetResourceVersion(),
		Fields:          Digest(string(object.GetUID()), owner.String(), deleted, managed),
		Owner:           owner,
		MayAskToStay:    annotations[hooks.ResourcePolicyAnnotation] != "" || annotations[DeleteStrategyAnnotation] != "",
	}
}

// LaterManagers names the other field managers that have written to an object since
// berth last did, apart from its status. One that only removed fields leaves no trace.
func LaterManagers(object metav1.Object) (names []string) {
	entries := object.GetManagedFields()
	var applied *metav1.Time
	if at := slices.IndexFunc(entries, appliedByBerth); at >= 0 {
		applied = entries[at].Time
	}
	for _, entry := range entries {
		// Before is false if either has no time, as after a write to the scale subresource.
		if entry.Manager != kube.FieldManager && entry.Subresource != "status" && !entry.Time.Before(applied) {
			names = append(names, entry.Manager)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func appliedByBerth(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == kube.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
}

// canonical sorts keys, whose order depends on how the object was encoded on its way here.
func canonical(fieldsV1 []byte) string {
	type set map[string]set
	var fields set
	if json.Unmarshal(fieldsV1, &fields) != nil {
		return string(fieldsV1)
	}
	sorted, _ := json.Marshal(fields)
	return string(sorted)
}

// Drifted reports whether an object, nil if it is absent, needs repair. An
// observation from before the entry's own says nothing.
func (e Entry) Drifted(seen *Observation) bool {
	written := e.Mode == Applied || e.Mode == CreateOnly
	switch {
	case e.Pending || !written:
		return false
	case seen == nil:
		return !e.Finished && !e.Expires
	}
	edited := e.Fields != "" && e.Fields != seen.Fields
	return e.Mode == Applied && edited && e.compare(seen) >= 0
}

// Stale reports whether an object has changed since its health was judged.
func (e Entry) Stale(seen *Observation) bool { return seen != nil && e.compare(seen) > 0 }

// compare is positive if seen is newer than the entry, or if that cannot be told.
func (e Entry) compare(seen *Observation) int {
	// After a restore into another cluster, the versions of the new objects may be lower.
	if seen.UID != "" && e.UID != "" && seen.UID != e.UID {
		return 1
	}
	if seen.ResourceVersion == e.ResourceVersion {
		return 0
	}
	order, err := resourceversion.CompareResourceVersion(seen.ResourceVersion, e.ResourceVersion)
	if err != nil {
		return 1
	}
	return order
}
