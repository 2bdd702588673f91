package cause

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/health"
)

// workload is the part that all kinds of workload have in common.
type workload struct {
	Spec struct {
		Selector *metav1.LabelSelector `json:"selector"`
	} `json:"spec"`
	Status struct {
		Conditions []kappctrl.Condition `json:"conditions"`
	} `json:"status"`
}

// deployment blames the newest ReplicaSet alone. The pods of an older one are
// on their way out, and their faults may be the very ones that the rollout mends.
func (f *finder) deployment(ctx context.Context, object *unstructured.Unstructured) []Link {
	replicaSets := f.owned(ctx, object, replicaSetKind)
	if len(replicaSets) > 0 {
		newest := slices.MaxFunc(replicaSets, func(a, b *unstructured.Unstructured) int {
			return cmp.Or(cmp.Compare(rolloutNumber(a), rolloutNumber(b)), byAge(a, b))
		})
		if path := f.podOwner(ctx, newest); path != nil {
			return through(object, path)
		}
	}
	// The Deployment repeats this condition of its ReplicaSet, for those who may not read that.
	if path := replicaFailure(object); path != nil {
		return path
	}
	if len(replicaSets) > 0 {
		return nil
	}
	return f.warning(ctx, object)
}

// rolloutNumber rises with each rollout of a Deployment, also with one that goes back to an old ReplicaSet.
func rolloutNumber(replicaSet *unstructured.Unstructured) int {
	number, _ := strconv.Atoi(replicaSet.GetAnnotations()["deployment.kubernetes.io/revision"])
	return number
}

// podOwner explains a ReplicaSet, a StatefulSet, a DaemonSet or a Job.
func (f *finder) podOwner(ctx context.Context, object *unstructured.Unstructured) []Link {
	pods := f.owned(ctx, object, podKind)
	if path := f.worstPod(ctx, pods); path != nil {
		return through(object, path)
	}
	if path := replicaFailure(object); path != nil {
		return path
	}
	// Only a ReplicaSet has a condition for a pod that a quota or a policy refuses. The others record an event.
	return f.warning(ctx, object)
}

func replicaFailure(object *unstructured.Unstructured) []Link {
	for _, condition := range as[workload](object).Status.Conditions {
		if condition.Type == "ReplicaFailure" && condition.Status == metav1.ConditionTrue {
			return fault(object, condition.Reason, condition.Message)
		}
	}
	return nil
}

// customResource looks among the workloads that an operator has made for object.
func (f *finder) customResource(ctx context.Context, object *unstructured.Unstructured) []Link {
	// What a cluster-wide resource owns could be in any namespace, which is too much to search.
	if object.GetNamespace() == "" {
		return f.warning(ctx, object)
	}
	for _, kind := range []schema.GroupVersionKind{statefulSetKind, deploymentKind, daemonSetKind, jobKind, podKind} {
		for _, child := range f.ownedAmong(ctx, object, kind, "") {
			if health.Of(child, nil).State == health.Ready {
				continue
			}
			if path := f.explain(ctx, child); path != nil {
				return through(object, path)
			}
		}
	}
	return f.warning(ctx, object)
}

// nestedApp repeats what the controller says of an App that another App has applied.
func nestedApp(object *unstructured.Unstructured) []Link {
	type resource struct {
		Status kappctrl.Status `json:"status"`
	}
	status := as[resource](object).Status
	ready := status.Condition(kappctrl.Ready)
	// A failure's own text is in the object's health already.
	if ready.Message == "" || ready.Status == metav1.ConditionTrue || status.Is(kappctrl.ReconcileFailed) {
		return nil
	}
	return fault(object, "", ready.Message)
}

// owned returns the objects of a kind that a workload selects and owns.
func (f *finder) owned(ctx context.Context, owner *unstructured.Unstructured, kind schema.GroupVersionKind) []*unstructured.Unstructured {
	selector, err := metav1.LabelSelectorAsSelector(as[workload](owner).Spec.Selector)
	if err != nil {
		return nil
	}
	return f.ownedAmong(ctx, owner, kind, selector.String())
}

// ownedAmong checks the owner, since a selector may also match the pods of another slot or App.
func (f *finder) ownedAmong(ctx context.Context, owner *unstructured.Unstructured, kind schema.GroupVersionKind, selector string) []*unstructured.Unstructured {
	isOwner := func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() }
	listed := f.list(ctx, kind, owner.GetNamespace(), metav1.ListOptions{LabelSelector: selector})
	var owned []*unstructured.Unstructured
	for i := range listed {
		object := &listed[i]
		if object.GetDeletionTimestamp() == nil && slices.ContainsFunc(object.GetOwnerReferences(), isOwner) {
			owned = append(owned, object)
		}
	}
	return owned
}

// byAge puts the older object first.
func byAge(a, b *unstructured.Unstructured) int {
	return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time)
}
