package migrate

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Resources are named outright, because discovery is broken for as long as
// kapp-controller's APIService outlives it.
var (
	namespaces  = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	configMaps  = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
	deployments = schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}
	crds        = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

	apps             = carvel("kappctrl.k14s.io", "apps")
	installs         = carvel("packaging.carvel.dev", "packageinstalls")
	repositories     = carvel("packaging.carvel.dev", "packagerepositories")
	packages         = carvel("data.packaging.carvel.dev", "packages")
	metadatas        = carvel("data.packaging.carvel.dev", "packagemetadatas")
	internalPackages = carvel("internal.packaging.carvel.dev", "internalpackages")
	internalMetadata = carvel("internal.packaging.carvel.dev", "internalpackagemetadatas")
)

func carvel(group, resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: group, Version: "v1alpha1", Resource: resource}
}

const fieldManager = "berth-migrate"

// cluster reads and writes objects as the operator.
type cluster struct{ dynamic.Interface }

// get returns nil for an object that does not exist.
func (c cluster) get(ctx context.Context, resource schema.GroupVersionResource, name string) (*unstructured.Unstructured, error) {
	object, err := c.Resource(resource).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, describe(err, "reading", resource, "", name)
}

// list returns the matching objects of every namespace, and none for a kind that does not exist.
func (c cluster) list(ctx context.Context, resource schema.GroupVersionResource, selector string) ([]*unstructured.Unstructured, error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.Resource(resource).List(ctx, options)
	})
	var objects []*unstructured.Unstructured
	err := pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: selector}, func(object runtime.Object) error {
		objects = append(objects, object.(*unstructured.Unstructured))
		return nil
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	return objects, nil
}

func listAs[T any](ctx context.Context, c cluster, resource schema.GroupVersionResource, selector string) ([]T, error) {
	objects, err := c.list(ctx, resource, selector)
	if err != nil {
		return nil, err
	}
	return typed[T](objects)
}

func typed[T any](objects []*unstructured.Unstructured) ([]T, error) {
	values := make([]T, len(objects))
	for i, object := range objects {
		if err := kube.Decode(object, &values[i]); err != nil {
			return nil, fmt.Errorf("reading %s %s: %w", object.GetKind(), key(object), err)
		}
	}
	return values, nil
}

// metadataPatch is a merge patch, in which a nil value removes its key.
type metadataPatch struct {
	ResourceVersion string             `json:"resourceVersion,omitempty"`
	Labels          map[string]*string `json:"labels,omitempty"`
	Annotations     map[string]*string `json:"annotations,omitempty"`
	Finalizers      []string           `json:"finalizers,omitzero"`
}

// patch does nothing to an object that is gone.
func (c cluster) patch(ctx context.Context, resource schema.GroupVersionResource, object types.NamespacedName, patch metadataPatch) error {
	body, err := json.Marshal(map[string]metadataPatch{"metadata": patch})
	if err != nil {
		return err
	}
	_, err = c.Resource(resource).Namespace(object.Namespace).
		Patch(ctx, object.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: fieldManager})
	return describe(client.IgnoreNotFound(err), "updating", resource, object.Namespace, object.Name)
}

func (c cluster) delete(ctx context.Context, resource schema.GroupVersionResource, object metav1.Object) error {
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(object.GetUID()))}
	err := c.Resource(resource).Namespace(object.GetNamespace()).Delete(ctx, object.GetName(), options)
	return describe(client.IgnoreNotFound(err), "deleting", resource, object.GetNamespace(), object.GetName())
}

func describe(err error, doing string, resource schema.GroupVersionResource, namespace, name string) error {
	if err == nil {
		return nil
	}
	if namespace != "" {
		name = namespace + "/" + name
	}
	return fmt.Errorf("%s %s %s: %w", doing, resource.GroupResource(), name, err)
}

func key(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}
