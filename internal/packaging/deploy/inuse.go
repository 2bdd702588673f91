package deploy

import (
	"context"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

var builtinNamespaces = []string{"default", "kube-system", "kube-public", "kube-node-lease"}

// holdsOthers reports whether the object is of a kind whose deletion takes other objects with it.
func (obj *managedObject) holdsOthers() bool {
	return obj.GroupKind() == kube.Namespace || obj.GroupKind() == kube.CRD
}

// whyInUse says why a departing Namespace or CustomResourceDefinition must stay: other
// objects would go with it. It returns "" if it may go, and for any other kind.
func (r *rollout) whyInUse(ctx context.Context, obj *managedObject) (reason string, err error) {
	if !obj.holdsOthers() {
		return "", nil
	}
	if r.neededByApp(obj) {
		return "it holds objects that are still in use", nil
	}
	if r.mayDeleteInUse() || obj.live.GetDeletionTimestamp() != nil {
		return "", nil
	}
	if obj.GroupKind() == kube.Namespace {
		reason, err = r.whyNamespaceInUse(ctx, obj.Name)
	} else {
		reason, err = r.whyDefinitionInUse(ctx, obj.live)
	}
	switch {
	case ctx.Err() != nil || kube.Transient(err):
		return "", err
	case err != nil:
		reason = "berth cannot tell what would go with it: " + r.explain(err)
	case reason == "":
		return "", nil
	}
	return reason + "; " + kapp.DeleteInUseOption + " in rawOptions has such objects deleted all the same", nil
}

func (r *rollout) mayDeleteInUse() bool {
	if r.deleting {
		return r.Options.Delete.DeleteInUse
	}
	return r.Options.DeleteInUse
}

// neededByApp reports whether a Namespace or a definition holds something that the App keeps. No option overrides it.
func (r *rollout) neededByApp(obj *managedObject) bool {
	holds := func(ref kube.Ref) bool { return ref.GroupKind().String() == obj.Sequence.Defines }
	if obj.GroupKind() == kube.Namespace {
		holdsInventory := obj.Name == r.Namespace && !r.deleting
		if holdsInventory || slices.Contains(builtinNamespaces, obj.Name) {
			return true
		}
		holds = func(ref kube.Ref) bool { return ref.Namespace == obj.Name }
	}
	// Only Ref and Mode may be read here: they are settled before work goes on in parallel.
	return slices.ContainsFunc(r.objects, func(other *managedObject) bool {
		return !other.Mode.Departing() && holds(other.Ref)
	})
}

// whyNamespaceInUse looks for another App's object, or one that asks to be kept, among the kinds that the account may list.
func (r *rollout) whyNamespaceInUse(ctx context.Context, namespace string) (string, error) {
	resources, err := r.Client.Listable(ctx)
	if err != nil {
		return "", err
	}
	var refusal error
	listed := false
	for _, resource := range resources {
		if !resource.Namespaced || resource.Kind == "Event" {
			continue
		}
		found, err := r.Client.Search(ctx, resource, namespace, "", func(object *metav1.PartialObjectMetadata) (bool, error) {
			return r.mustOutliveNamespace(ctx, withKind(object, resource))
		})
		switch {
		case found != nil:
			return "it holds " + kube.RefOf(withKind(found, resource)).String() + ", which belongs to another App or is to be kept", nil
		case cannotList(err):
			refusal = err
		case err != nil:
			return "", err
		default:
			listed = true
		}
	}
	if !listed {
		return "", refusal
	}
	return "", nil
}

// mustOutliveNamespace is true of an object that belongs to another App, or has Helm's keep policy.
func (r *rollout) mustOutliveNamespace(ctx context.Context, object *unstructured.Unstructured) (bool, error) {
	// A child has its parent's labels and annotations, and the parent speaks for it.
	isChild := len(object.GetOwnerReferences()) > 0 || object.GetKind() == "Endpoints"
	switch {
	case isChild || object.GetDeletionTimestamp() != nil:
		return false, nil
	case hooks.KeptByHelm(object):
		return true, nil
	case r.goesWithApp(object):
		return false, nil
	}
	owner, err := r.otherOwner(ctx, object)
	return owner != "", err
}

// whyDefinitionInUse looks for an object of a definition's kind that is not the App's to delete.
func (r *rollout) whyDefinitionInUse(ctx context.Context, live *unstructured.Unstructured) (string, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &crd); err != nil {
		return "", err
	}
	established := slices.ContainsFunc(crd.Status.Conditions, func(condition apiextensionsv1.CustomResourceDefinitionCondition) bool {
		return condition.Type == apiextensionsv1.Established && condition.Status == apiextensionsv1.ConditionTrue
	})
	if !established {
		return "", nil
	}
	resource := kube.Resource{
		GroupVersionResource: schema.GroupVersionResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural},
		Kind:                 crd.Spec.Names.Kind,
	}
	for _, version := range crd.Spec.Versions {
		// The stored version can be listed while the conversion webhook is down.
		better := resource.Version == "" || version.Storage
		if version.Served && better {
			resource.Version = version.Name
		}
	}
	if resource.Version == "" {
		return "it serves no version, so its objects cannot be listed", nil
	}
	found, err := r.Client.Search(ctx, resource, "", "", func(object *metav1.PartialObjectMetadata) (bool, error) {
		doomed, err := r.goesAnyway(ctx, withKind(object, resource), maxOwnerDepth)
		return !doomed, err
	})
	if found == nil {
		return "", err
	}
	return kube.RefOf(withKind(found, resource)).String() + ", which is not this App's to delete, would go with it", nil
}

// maxOwnerDepth bounds a chain of ownerReferences, which may be a cycle.
const maxOwnerDepth = 5

// goesAnyway reports whether an object is being deleted, by the App or by the garbage collector after it.
func (r *rollout) goesAnyway(ctx context.Context, object *unstructured.Unstructured, depth int) (bool, error) {
	if object.GetDeletionTimestamp() != nil {
		return true, nil
	}
	if r.goesWithApp(object) {
		return !hooks.KeptByHelm(object) && !kapp.Orphans(object), nil
	}
	owners := object.GetOwnerReferences()
	if len(owners) == 0 || depth == 0 {
		return false, nil
	}
	for _, reference := range owners {
		ref := kube.Ref{APIVersion: reference.APIVersion, Kind: reference.Kind, Namespace: object.GetNamespace(), Name: reference.Name}
		owner, err := r.Client.Get(ctx, ref)
		if err != nil {
			return false, err
		}
		if owner == nil || owner.GetUID() != reference.UID {
			continue
		}
		if goes, err := r.goesAnyway(ctx, owner, depth-1); !goes {
			return false, err
		}
	}
	return true, nil
}

// goesWithApp reports whether this rollout removes an object, or a nested App that owns it.
func (r *rollout) goesWithApp(object *unstructured.Unstructured) bool {
	ref := kube.RefOf(object)
	owner := inventory.OwnerOf(object.GetLabels())
	ours := r.owns(object)
	return slices.ContainsFunc(r.objects, func(other *managedObject) bool {
		if !other.Mode.Departing() {
			return false
		}
		if ours {
			// The names are compared first because that is quick, and this runs for each pair.
			return other.Name == ref.Name && other.ID() == ref.ID()
		}
		nested := other.Kind == "App" || other.Kind == "PackageInstall"
		return nested && inventory.NewOwner(other.Namespace, other.Name) == owner
	})
}
