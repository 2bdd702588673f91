package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// requestTimeout bounds a list. It is the API server's own default.
const requestTimeout = time.Minute

var (
	apps       = kappctrl.GroupVersion.WithResource("apps")
	installs   = packaging.GroupVersion.WithResource("packageinstalls")
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
)

// feed is one of the three kinds of object that tell of installs.
type feed interface {
	kind() Kind
	// list also returns the resource version from which to watch.
	list(ctx context.Context) (found []Install, version string, err error)
	watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
	// summarize returns false for a watched object that is no install.
	summarize(object runtime.Object) (Install, bool)
}

// feeds covers one namespace, or all if it is empty.
func (c *Cluster) feeds(namespace string) []feed {
	return []feed{
		resourceFeed{c, namespace, PackageInstall, installs},
		resourceFeed{c, namespace, App, apps},
		inventoryFeed{c, namespace},
	}
}

// resourceFeed is the Apps or the PackageInstalls.
type resourceFeed struct {
	cluster   *Cluster
	namespace string
	of        Kind
	resource  schema.GroupVersionResource
}

func (f resourceFeed) kind() Kind { return f.of }

func (f resourceFeed) list(ctx context.Context) ([]Install, string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := f.cluster.rest.Get().
		AbsPath(path.Join("/apis", f.resource.Group, f.resource.Version)).
		NamespaceIfScoped(f.namespace, f.namespace != "").
		Resource(f.resource.Resource).
		Stream(ctx)
	// A cluster on which only the command line is used has no such CRD.
	if apierrors.IsNotFound(err) {
		return nil, "", nil
	}
	if err != nil {
		return nil, "", fmt.Errorf("listing %ss: %w", f.of, err)
	}
	defer body.Close()

	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []resource      `json:"items"`
	}
	if err := json.NewDecoder(body).Decode(&list); err != nil {
		return nil, "", fmt.Errorf("listing %ss: %w", f.of, err)
	}
	found := make([]Install, len(list.Items))
	for i := range list.Items {
		found[i] = list.Items[i].summary(f.of)
	}
	return found, list.Metadata.ResourceVersion, nil
}

func (f resourceFeed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return f.cluster.dynamic.Resource(f.resource).Namespace(f.namespace).Watch(ctx, options)
}

func (f resourceFeed) summarize(object runtime.Object) (Install, bool) {
	fields, ok := object.(*unstructured.Unstructured)
	if !ok {
		return Install{}, false
	}
	var r resource
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields.Object, &r)
	return r.summary(f.of), err == nil
}

// inventoryFeed is the inventories. Their names are enough, so it reads metadata alone.
type inventoryFeed struct {
	cluster   *Cluster
	namespace string
}

func (inventoryFeed) kind() Kind { return Applied }

func (f inventoryFeed) list(ctx context.Context) ([]Install, string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	options := metav1.ListOptions{LabelSelector: inventory.OwnerNameLabel}
	list, err := f.cluster.metadata.Resource(configMaps).Namespace(f.namespace).List(ctx, options)
	if err != nil {
		return nil, "", fmt.Errorf("listing the inventories of Apps that the command line applied: %w", err)
	}
	var found []Install
	for i := range list.Items {
		if install, ok := f.summarize(&list.Items[i]); ok {
			found = append(found, install)
		}
	}
	return found, list.ResourceVersion, nil
}

func (f inventoryFeed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.LabelSelector = inventory.OwnerNameLabel
	return f.cluster.metadata.Resource(configMaps).Namespace(f.namespace).Watch(ctx, options)
}

// summarize tells an inventory from the ConfigMaps that an App applies, which have the same labels.
func (inventoryFeed) summarize(object runtime.Object) (Install, bool) {
	configMap, ok := object.(*metav1.PartialObjectMetadata)
	if !ok {
		return Install{}, false
	}
	owner := inventory.OwnerOf(configMap.Labels)
	home := owner.Ref()
	if home.Namespace != configMap.Namespace || home.Name != configMap.Name {
		return Install{}, false
	}
	return Install{Key: Key(owner), Kind: Applied, State: Unknown}, true
}
