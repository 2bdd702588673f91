package deploy

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// ownedError refuses an object that belongs to another App.
type ownedError struct{ owner string }

func (e ownedError) Error() string {
	return "it belongs to " + e.owner + "; remove it from one of the two, or take it with " +
		"--dangerous-override-ownership-of-existing-resources in spec.deploy[0].kapp.rawOptions"
}

// owns reports whether a live object is this App's.
func (r *rollout) owns(live *unstructured.Unstructured) bool {
	owner := inventory.OwnerOf(live.GetLabels())
	if owner == (inventory.Owner{}) {
		return kapp.Owns(r.stored.Kapp, live)
	}
	return owner == r.owner()
}

// checkOwner refuses an object that belongs to another App, so long as that App is still on record.
func (r *rollout) checkOwner(ctx context.Context, live *unstructured.Unstructured) error {
	if live == nil || r.owns(live) || r.Options.OverrideOwnership {
		return nil
	}
	if owner := inventory.OwnerOf(live.GetLabels()); owner != (inventory.Owner{}) {
		record, err := r.Client.Get(ctx, owner.Ref())
		if kube.Transient(err) {
			return err
		}
		// An inventory that this account may not read is taken to exist.
		if record != nil || err != nil {
			return ownedError{"the App " + owner.String()}
		}
	}
	if owner := kapp.Claimant(ctx, r.Client, r.stored.Kapp, live); owner != "" {
		return ownedError{owner}
	}
	return nil
}
