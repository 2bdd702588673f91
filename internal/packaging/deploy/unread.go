package deploy

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// A read before each write would double an App's requests. Where a cache can say
// what the read would find, the write carries that as its precondition. If the
// server refuses it, the object is read after all.

// noObjectsVersion makes an apply create an object, and never update one. The server
// compares the resourceVersion only with an object that exists, and etcd starts at
// revision 1 with no key in it.
const noObjectsVersion = "1"

func (a App) knownAbsent(ctx context.Context, ref kube.Ref) bool {
	return a.Absent != nil && a.Absent(ctx, ref)
}

// KnownToHaveNoRecord reports whether the cache has neither an inventory of the App nor a record of kapp's.
// It needs only Namespace, Name and Absent.
func (a App) KnownToHaveNoRecord(ctx context.Context) bool {
	for _, ref := range append(kapp.RecordRefs(a.Namespace, a.Name), a.owner().Ref()) {
		if !a.knownAbsent(ctx, ref) {
			return false
		}
	}
	return true
}

// presumeAbsent stands in for a read that found nothing.
func (obj *managedObject) presumeAbsent() {
	obj.live = nil
	obj.liveRead = true
	obj.presumedAbsent = true
}

// deleteUnread deletes a departing object that the watch shows to be plainly the App's to
// delete. It reports whether the object is gone. If not, the caller is to read it.
func (r *rollout) deleteUnread(ctx context.Context, obj *managedObject) (gone bool, _ error) {
	seen := r.deletableAsWatched(obj)
	if seen == nil {
		return false, nil
	}
	gone, err := r.Client.Delete(ctx, obj.Ref, metav1.Preconditions{UID: &seen.UID, ResourceVersion: &seen.ResourceVersion})
	if kube.Transient(err) && !apierrors.IsConflict(err) {
		return false, err
	}
	// Any other refusal is left to the path that reads, which knows what each one means.
	if err != nil {
		return false, nil
	}
	obj.action = Delete
	return gone, nil
}

// deletableAsWatched returns what the watch holds of an object, or nil if that leaves a doubt.
func (r *rollout) deletableAsWatched(obj *managedObject) *inventory.Observation {
	if r.Watch == nil || obj.liveRead || obj.Keep || obj.holdsOthers() {
		return nil
	}
	seen, _ := r.Watch(obj.Entry)
	if seen == nil || seen.Owner != r.owner() || seen.MayAskToStay {
		return nil
	}
	// These differ once it has been replaced or edited, or is being deleted.
	if seen.Fields != obj.Fields {
		return nil
	}
	return seen
}
