package deploy

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// ownedError refuses an object that the App may not take. It refuses the object's whole slot.
type ownedError string

func (e ownedError) Error() string { return string(e) }

func belongsTo(owner string) ownedError {
	return ownedError("it belongs to " + owner + "; remove it from one of the two, or take it with " +
		"--dangerous-override-ownership-of-existing-resources in spec.deploy[0].kapp.rawOptions")
}

const errNotAdopted = ownedError("it exists already, and --existing-non-labeled-resources-check=false says not to adopt it; " +
	"delete it, or remove that option from spec.deploy[0].kapp.rawOptions")

// owns reports whether a live object is this App's.
func (r *rollout) owns(live *unstructured.Unstructured) bool {
	if owner := inventory.OwnerOf(live.GetLabels()); owner != (inventory.Owner{}) {
		return owner == r.owner()
	}
	if entry := r.stored.Find(kube.RefOf(live).ID()); entry != nil && entry.Unlabelled {
		return entry.UID == live.GetUID()
	}
	return kapp.Owns(r.stored.Kapp, live)
}

// mayAdopt reports whether the App may take a live object that lacks its labels.
func (r *rollout) mayAdopt(obj *managedObject) bool {
	lostItsLabels := obj.live.GetUID() == obj.UID
	neverWritten := obj.Mode == inventory.CreateOnly
	return !r.Options.NoAdopt || obj.policy.UpdateIfExists || lostItsLabels || neverWritten
}

// checkOwner refuses a live object that belongs to another App, so long as that App is still on record.
func (r *rollout) checkOwner(ctx context.Context, obj *managedObject) error {
	live := obj.live
	switch {
	case live == nil || r.owns(live):
		return nil
	case !r.mayAdopt(obj):
		return errNotAdopted
	case r.Options.OverrideOwnership:
		return nil
	}
	owner, err := r.otherOwner(ctx, live)
	if owner != "" {
		return belongsTo(owner)
	}
	return err
}

// otherOwner describes the App, of berth's or of kapp's, that owns an object in place of this one. It returns "" if there is none on record.
func (r *rollout) otherOwner(ctx context.Context, live *unstructured.Unstructured) (string, error) {
	if r.owns(live) {
		return "", nil
	}
	if owner := inventory.OwnerOf(live.GetLabels()); owner != (inventory.Owner{}) {
		record, err := r.Client.Get(ctx, owner.Ref())
		if kube.Transient(err) {
			return "", err
		}
		// An inventory that this account may not read is taken to exist.
		if record != nil || err != nil {
			return "the App " + owner.String(), nil
		}
	}
	return kapp.Claimant(ctx, r.Client, r.stored.Kapp, live), nil
}
