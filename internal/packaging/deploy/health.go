package deploy

import (
	"context"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/health"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// recordHealth judges a live object, and puts the verdict in its entry.
func (r *rollout) recordHealth(obj *managedObject, live *unstructured.Unstructured) {
	verdict := health.Of(live, obj.Wait)
	// Counts of replicas are no secret, but conditions hold what other programs wrote.
	unreadyCustom := verdict.State != Ready && obj.Custom()
	if verdict.State == Failed || unreadyCustom {
		verdict.Message = r.hide(verdict.Message)
	}
	obj.Finished = verdict.Finished
	obj.Vanished = false
	obj.unboundClass = verdict.StorageClass
	obj.Seen = inventory.Seen{
		ResourceVersion: live.GetResourceVersion(),
		State:           verdict.State,
		Message:         verdict.Message,
		Unblocks:        verdict.Unblocks,
	}
}

// judgeUnboundClaim counts a volume claim as ready if its class binds it only once a pod uses it.
// Otherwise the claim would wait for a workload that waits for the claim.
func (r *rollout) judgeUnboundClaim(ctx context.Context, obj *managedObject) {
	if obj.unboundClass == "" {
		return
	}
	class, err := r.Client.Get(ctx, kube.Ref{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", Name: obj.unboundClass})
	obj.unboundClass = ""
	if err != nil || class == nil {
		// Many accounts may not read classes. The claim is then not ready, but holds nothing back.
		obj.Unblocks = true
		return
	}
	mode, _, _ := unstructured.NestedString(class.Object, "volumeBindingMode")
	if mode == string(storagev1.VolumeBindingWaitForFirstConsumer) {
		obj.State = Ready
		obj.Message = ""
	}
}

// judgeRemovedJob judges a Job or Pod that is no longer there, and whose absence is not drift.
func (r *rollout) judgeRemovedJob(ctx context.Context, obj *managedObject) {
	// A suspended Job is ready without having finished.
	if !obj.Finished && obj.State != Ready {
		r.learnOutcome(ctx, obj)
	}
	switch {
	case obj.Vanished:
		obj.Message = "was removed before it was seen to succeed; run it again with `berth apply`, or raise its ttlSecondsAfterFinished"
	case obj.State == Failed:
		obj.Message = "failed, and has been removed"
	case obj.Finished:
		obj.State = Ready
	}
}

// learnOutcome asks how a Job ended that expired between two looks at it.
func (r *rollout) learnOutcome(ctx context.Context, obj *managedObject) {
	last, err := r.Client.LastState(ctx, obj.Ref, obj.ResourceVersion)
	if last != nil && last.GetUID() == obj.UID {
		last.SetDeletionTimestamp(nil)
		r.recordHealth(obj, last)
	}
	// Where nobody waits for the outcome, not knowing it is no reason to run the Job again.
	if obj.Finished || r.noWait() || kube.Transient(err) {
		return
	}
	obj.Finished = true
	obj.Vanished = true
	obj.State = Failed
}
