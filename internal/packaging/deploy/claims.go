package deploy

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

var statefulSet = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}

// addVolumeClaims adds the volume claims that are marked owned-for-deletion, for each
// StatefulSet that goes with its App or its slot.
func (r *rollout) addVolumeClaims(ctx context.Context) {
	for _, set := range r.inPhase(objectDue) {
		ownerGoes := r.deleting || r.slots[set.Slot].removed
		if !ownerGoes || !set.Departing() || set.GroupKind() != statefulSet {
			continue
		}
		claims, err := r.volumeClaimsOf(ctx, set)
		if err != nil {
			set.fail(err)
			continue
		}
		for _, claim := range claims {
			entry := inventory.Entry{Ref: kube.RefOf(&claim), Slot: set.Slot, Mode: inventory.Dependent, UID: claim.GetUID()}
			if r.stored.Find(entry.ID()) != nil {
				continue
			}
			obj := &managedObject{Entry: entry, phase: objectUnchecked}
			obj.depart()
			r.objects = append(r.objects, obj)
		}
	}
}

// volumeClaimsOf returns no claims for a StatefulSet that is not going to be deleted.
func (r *rollout) volumeClaimsOf(ctx context.Context, set *managedObject) ([]unstructured.Unstructured, error) {
	action, err := r.removalAction(ctx, set)
	if action != Delete {
		return nil, err
	}
	return kapp.ClaimsOwnedForDeletion(ctx, r.Client, set.live)
}
