package deploy

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// findLabelled returns the objects, of every kind, that berth wrote for the App. Where
// the account may not list a kind across the cluster, it looks in the namespaces given.
func (r *rollout) findLabelled(ctx context.Context, namespaces []string) ([]kube.Ref, error) {
	resources, err := r.Client.Listable(ctx)
	if err != nil {
		return nil, err
	}
	namespaces = slices.Compact(slices.Sorted(slices.Values(namespaces)))
	namespaces = slices.DeleteFunc(namespaces, func(name string) bool { return name == "" })
	found := make([][]kube.Ref, len(resources))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.concurrency())
	for i, resource := range resources {
		group.Go(func() (err error) {
			found[i], err = r.findLabelledOfKind(ctx, resource, namespaces)
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(found...), err
}

func (r *rollout) findLabelledOfKind(ctx context.Context, resource kube.Resource, namespaces []string) (refs []kube.Ref, _ error) {
	selector := labels.Set(r.owner().Labels()).String()
	collect := func(object *metav1.PartialObjectMetadata) (bool, error) {
		ref := kube.RefOf(withKind(object, resource))
		// The inventory has the labels too. A hook is in the inventory only if the revision says so.
		_, isHook := object.Annotations["helm.sh/hook"]
		if writtenByBerth(object, resource) && ref != r.owner().Ref() && !isHook {
			refs = append(refs, ref)
		}
		return false, nil
	}
	_, err := r.Client.Search(ctx, resource, "", selector, collect)
	if apierrors.IsForbidden(err) && resource.Namespaced {
		for _, namespace := range namespaces {
			_, err = r.Client.Search(ctx, resource, namespace, selector, collect)
			if err != nil && !cannotList(err) {
				return nil, err
			}
		}
	}
	if cannotList(err) {
		return refs, nil
	}
	return refs, err
}

// writtenByBerth tells the App's objects from others that have its labels: Endpoints
// copy them from a Service, people copy whole objects, and some kinds are views of another.
func writtenByBerth(object metav1.Object, resource kube.Resource) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		version, err := schema.ParseGroupVersion(entry.APIVersion)
		return err == nil && entry.Manager == kube.FieldManager && version.Group == resource.Group
	})
}

// cannotList is true of a refusal that concerns one kind, and should not stop a search through all of them.
func cannotList(err error) bool {
	refused := apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) || apierrors.IsBadRequest(err)
	down := apierrors.IsNotFound(err) || apierrors.IsServiceUnavailable(err) || kube.IsWebhookDown(err)
	return refused || down
}

// withKind returns metadata as an object of the kind that was listed.
func withKind(metadata *metav1.PartialObjectMetadata, resource kube.Resource) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(resource.GroupVersion().WithKind(resource.Kind))
	object.SetNamespace(metadata.Namespace)
	object.SetName(metadata.Name)
	object.SetUID(metadata.UID)
	object.SetLabels(metadata.Labels)
	object.SetAnnotations(metadata.Annotations)
	object.SetOwnerReferences(metadata.OwnerReferences)
	object.SetDeletionTimestamp(metadata.DeletionTimestamp)
	return object
}
