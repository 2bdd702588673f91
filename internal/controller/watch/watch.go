// Package watch turns changes in the cluster into reconcile requests.
package watch

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/packaging/references"
)

// Edited passes every event but a change of status or finalizers.
func Edited() predicate.Predicate {
	replaced := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
	}}
	// Deleting an object that has finalizers raises its generation.
	return predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}, predicate.LabelChangedPredicate{}, replaced)
}

// Requests returns a request for each object that cache lists, of the kind of the empty list.
func Requests(ctx context.Context, cache client.Reader, empty client.ObjectList, options ...client.ListOption) (requests []reconcile.Request) {
	list := empty.DeepCopyObject().(client.ObjectList)
	err := cache.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(item.(client.Object))})
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot find the resources that a change affects")
	}
	return requests
}

// Inputs describes the objects of the core group that resources of one kind read.
type Inputs[T client.Object] struct {
	Object T
	List   client.ObjectList
	Kinds  []references.Kind
	// Of returns what a resource reads, all in its own namespace.
	Of func(T) []references.Key
	// Reader tells apart two reconcilers that watch the inputs of one kind. One may leave it empty.
	Reader string
}

// Watch wakes a resource when one of its inputs changes. An index finds it, so
// the cost does not grow with the number of resources.
func (in Inputs[T]) Watch(ctx context.Context, m manager.Manager, b *builder.Builder) error {
	index := "inputs/" + in.Reader
	entry := func(kind references.Kind, name string) string { return string(kind) + "/" + name }
	for _, kind := range in.Kinds {
		b.WatchesMetadata(environment.Metadata(kind), handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, input client.Object) []reconcile.Request {
			return Requests(ctx, m.GetCache(), in.List, client.InNamespace(input.GetNamespace()), client.MatchingFields{index: entry(kind, input.GetName())})
		}))
	}
	return m.GetFieldIndexer().IndexField(ctx, in.Object, index, func(object client.Object) (entries []string) {
		for _, key := range in.Of(object.(T)) {
			entries = append(entries, entry(key.Kind, key.Name))
		}
		return entries
	})
}
