package cause

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// waitsForPod is the reason of the event on a claim that is bound only once its pod has a node.
const waitsForPod = "WaitForFirstConsumer"

// claimsOf explains the first claim that keeps a pod from being placed. refused
// says that the scheduler has turned the pod down already.
func (f *finder) claimsOf(ctx context.Context, pod corev1.Pod, refused bool) []Link {
	for _, volume := range pod.Spec.Volumes {
		ref := kube.Ref{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: pod.Namespace}
		switch {
		case volume.PersistentVolumeClaim != nil:
			ref.Name = volume.PersistentVolumeClaim.ClaimName
		case volume.Ephemeral != nil:
			ref.Name = pod.Name + "-" + volume.Name
		default:
			continue
		}
		// The scheduler's own message names a claim that does not exist.
		object := f.get(ctx, ref)
		if object == nil {
			continue
		}
		path := f.claim(ctx, object)
		if path == nil {
			continue
		}
		// Such a claim is the effect of a pod that has no node, and not its cause.
		isEffect := path[0].Reason == waitsForPod || path[0].Reason == "WaitForPodScheduled"
		if !refused || !isEffect {
			return path
		}
	}
	return nil
}

// claim explains a claim that is not bound.
func (f *finder) claim(ctx context.Context, object *unstructured.Unstructured) []Link {
	claim := as[corev1.PersistentVolumeClaim](object)
	switch claim.Status.Phase {
	case corev1.ClaimBound:
		return nil
	case corev1.ClaimLost:
		return fault(object, string(corev1.ClaimLost), "its volume "+claim.Spec.VolumeName+" is gone")
	}

	state := "is not bound, and names no storage class"
	if class := claim.Spec.StorageClassName; class != nil && *class != "" {
		state = "is not bound to a volume of the storage class " + *class
	}
	// The volume controller records some of its complaints as normal events.
	events := f.events(ctx, object)
	event := latest(events, corev1.EventTypeWarning)
	if event == nil {
		event = latest(events, corev1.EventTypeNormal)
	}
	if event == nil {
		return fault(object, string(corev1.ClaimPending), state)
	}
	return fault(object, event.Reason, state+": "+event.Message)
}
