package cause

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Limits on one search, whatever the size of the workload.
const (
	// maxListed is the most objects read of one list.
	maxListed = 500
	// maxRequests is the most reads. A Deployment with a pending claim takes five.
	maxRequests = 16
)

var (
	podKind         = schema.GroupVersionKind{Version: "v1", Kind: "Pod"}
	eventKind       = schema.GroupVersionKind{Version: "v1", Kind: "Event"}
	deploymentKind  = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}
	replicaSetKind  = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "ReplicaSet"}
	statefulSetKind = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "StatefulSet"}
	daemonSetKind   = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "DaemonSet"}
	jobKind         = schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"}
)

// Find returns the deepest cause that client may read for the object at ref.
// mask hides Secrets' values in the messages, and may be nil.
func Find(ctx context.Context, client *kube.Client, ref kube.Ref, mask func(string) string) Cause {
	f := &finder{client: client}
	var path []Link
	// What was wrong with an object no longer matters once it is being deleted.
	if object := f.get(ctx, ref); object != nil && object.GetDeletionTimestamp() == nil {
		path = f.explain(ctx, object)
	}
	for i := range path {
		// Masking comes first: it would not know a value that had been cut in two.
		if mask != nil && path[i].Message != "" {
			path[i].Message = mask(path[i].Message)
		}
		path[i].Message = tidy(path[i].Message)
	}
	return Cause{Path: path, Unread: f.unread}
}

// finder is one search.
type finder struct {
	client   *kube.Client
	requests int
	unread   []string
}

// explain returns the path from object to its fault, or nil if none shows.
func (f *finder) explain(ctx context.Context, object *unstructured.Unstructured) []Link {
	switch object.GroupVersionKind().GroupKind().String() {
	case "Pod":
		return f.pod(ctx, object)
	case "PersistentVolumeClaim":
		return f.claim(ctx, object)
	case "Deployment.apps":
		return f.deployment(ctx, object)
	case "ReplicaSet.apps", "StatefulSet.apps", "DaemonSet.apps", "Job.batch":
		return f.podOwner(ctx, object)
	case "App.kappctrl.k14s.io", "PackageInstall.packaging.carvel.dev", "PackageRepository.packaging.carvel.dev":
		return nestedApp(object)
	}
	if kube.RefOf(object).Custom() {
		return f.customResource(ctx, object)
	}
	return f.warning(ctx, object)
}

// get returns nil for an object that is absent or cannot be read.
func (f *finder) get(ctx context.Context, ref kube.Ref) *unstructured.Unstructured {
	if !f.mayRead(ref.Kind) {
		return nil
	}
	object, err := f.client.Get(ctx, ref)
	if err != nil {
		f.noteRefusal(ref.Kind, err)
		return nil
	}
	return object
}

// list returns nothing for a kind that cannot be read.
func (f *finder) list(ctx context.Context, kind schema.GroupVersionKind, namespace string, options metav1.ListOptions) []unstructured.Unstructured {
	if !f.mayRead(kind.Kind) {
		return nil
	}
	resource, err := f.client.Resource(ctx, kind)
	if err != nil {
		return nil
	}
	options.Limit = maxListed
	objects, err := f.client.Select(ctx, resource, namespace, options)
	f.noteRefusal(kind.Kind, err)
	return objects
}

// mayRead counts a request, unless the search has made enough or the kind has been refused.
func (f *finder) mayRead(kind string) bool {
	if f.requests >= maxRequests || slices.Contains(f.unread, kind) {
		return false
	}
	f.requests++
	return true
}

// noteRefusal passes over other errors. A cause is a help, and must not fail what asked for it.
func (f *finder) noteRefusal(kind string, err error) {
	if apierrors.IsForbidden(err) {
		f.unread = append(f.unread, kind)
	}
}

// as returns an object in its Go type, or the zero value if it does not fit.
func as[Typed any](object *unstructured.Unstructured) Typed {
	var typed Typed
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed); err != nil {
		return *new(Typed)
	}
	return typed
}

func linkTo(object *unstructured.Unstructured) Link {
	return Link{Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

// fault returns a path that ends at object.
func fault(object *unstructured.Unstructured, reason, message string) []Link {
	link := linkTo(object)
	link.Reason = reason
	link.Message = message
	return []Link{link}
}

// through puts object in front of a path, if there is one.
func through(object *unstructured.Unstructured, path []Link) []Link {
	if len(path) == 0 {
		return nil
	}
	return append([]Link{linkTo(object)}, path...)
}
