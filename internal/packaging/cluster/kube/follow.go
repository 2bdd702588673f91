package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// Follow calls seen with an object as it is now and after each change, and with nil when it goes.
// It returns when ctx ends, or with the error of a list or a watch that failed.
func (c *Client) Follow(ctx context.Context, ref Ref, seen func(*unstructured.Unstructured)) error {
	resource, err := c.Resource(ctx, ref.GroupVersionKind())
	if err != nil {
		return err
	}
	objects := c.objects(resource, ref.Namespace)
	byName := fields.OneTermEqualSelector("metadata.name", ref.Name).String()
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.FieldSelector = byName
			return objects.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = byName
			return objects.Watch(ctx, options)
		},
	}
	store := cache.NewUndeltaStore(func(all []any) {
		if len(all) == 0 {
			seen(nil)
		} else {
			seen(all[0].(*unstructured.Unstructured))
		}
	}, cache.MetaNamespaceKeyFunc)
	return cache.NewNamedReflector(ref.Kind+" "+ref.Name, source, &unstructured.Unstructured{}, store, 0).ListAndWatchWithContext(ctx)
}
