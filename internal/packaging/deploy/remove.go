package deploy

import (
	"cmp"
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// removalAction reads a departing object and returns what to do with it: Delete, Orphan, or None if it is not the App's.
func (r *rollout) removalAction(ctx context.Context, obj *managedObject) (Action, error) {
	if err := r.readDeparting(ctx, obj); err != nil {
		return None, err
	}
	if obj.live == nil {
		return None, nil
	}
	madeByOurWorkload := obj.Mode == inventory.Dependent && obj.live.GetUID() == obj.UID
	ours := r.owns(obj.live) || madeByOurWorkload
	// The namespace of an entry is a guess if its kind was unknown when it was recorded.
	if !ours || obj.live.GetNamespace() != obj.Namespace {
		return None, nil
	}
	if obj.Keep || hooks.KeptByHelm(obj.live) || kapp.Orphans(obj.live) {
		return Orphan, nil
	}
	reason, err := r.whyInUse(ctx, obj)
	if err != nil {
		return None, err
	}
	if reason != "" {
		r.warn(obj.String() + " is left in the cluster, because " + reason)
		return Orphan, nil
	}
	return Delete, nil
}

// remove deletes a departing object, or leaves it behind.
func (r *rollout) remove(ctx context.Context, obj *managedObject) error {
	gone, err := r.deleteUnread(ctx, obj)
	if err != nil {
		return err
	}
	if gone {
		obj.fire(removed)
		return nil
	}
	action, err := r.removalAction(ctx, obj)
	if errors.Is(err, errKindNotServed) {
		obj.wait(err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	// An earlier call, or someone else, may have asked for it already.
	if action != Delete || obj.live.GetDeletionTimestamp() == nil {
		gone, err = r.carryOutRemoval(ctx, obj, action)
		if err != nil {
			return err
		}
		obj.action = cmp.Or(action, obj.action)
	}
	if gone || !r.waitsForDeletion(obj) {
		obj.fire(removed)
		return nil
	}
	reason := "is being deleted"
	for _, finalizer := range obj.live.GetFinalizers() {
		reason += ", and waits for the finalizer " + finalizer
	}
	obj.wait(reason)
	return nil
}

// carryOutRemoval does what removalAction said, and reports whether the App is rid of the object already.
func (r *rollout) carryOutRemoval(ctx context.Context, obj *managedObject, action Action) (gone bool, err error) {
	switch action {
	case Orphan:
		return true, r.orphan(ctx, obj)
	case Delete:
		return r.Client.Delete(ctx, kube.RefOf(obj.live), metav1.Preconditions{UID: new(obj.live.GetUID())})
	}
	return true, nil
}

func (r *rollout) waitsForDeletion(obj *managedObject) bool {
	// The App's own namespace cannot go before the App, which is waiting for this call.
	if obj.GroupKind() == kube.Namespace && obj.Name == r.Namespace {
		return false
	}
	waitDisabled := obj.Wait != nil && obj.Wait.Disabled
	return !r.noWait() && !waitDisabled
}

// orphan takes the App's labels off an object, so that another may adopt it.
func (r *rollout) orphan(ctx context.Context, obj *managedObject) error {
	labels := map[string]*string{inventory.OwnerNameLabel: nil, inventory.OwnerNamespaceLabel: nil}
	kapp.Release(r.stored.Kapp, labels)
	_, err := r.Client.Label(ctx, kube.RefOf(obj.live), labels)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
