package drift

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// kind is the watch of one resource, and the store that its reflector fills.
type kind struct {
	watcher  *Watcher
	gvk      schema.GroupVersionKind
	resource schema.GroupVersionResource
	stop     context.CancelFunc
	// tried is closed once the first list has succeeded or failed.
	tried     chan struct{}
	triedOnce sync.Once

	// The watcher's mutex guards the rest. live is nil while the kind is not being watched.
	live  map[types.NamespacedName]*inventory.Observation
	users map[*app]bool
}

func (w *Watcher) start(gvk schema.GroupVersionKind, resource schema.GroupVersionResource) *kind {
	ctx, stop := context.WithCancel(w.ctx)
	k := &kind{watcher: w, gvk: gvk, resource: resource, stop: stop, tried: make(chan struct{}), users: map[*app]bool{}}
	go k.run(ctx)
	return k
}

const (
	retryAfterError   = time.Second
	retryAfterRefusal = time.Minute
)

// run keeps the watch going until it is stopped. While it is down, Apps read their objects at each sync.
func (k *kind) run(ctx context.Context) {
	logger := log.FromContext(ctx).WithValues("resource", k.resource.GroupResource().String())
	for ctx.Err() == nil {
		err := k.listAndWatch(ctx)
		pause := retryAfterError
		if refused(err) {
			pause = retryAfterRefusal
			logger.V(1).Info("Cannot watch for drift", "reason", err.Error())
		}
		if err != nil {
			k.update(func() { k.live = nil })
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait.Jitter(pause, 0.5)):
		}
	}
}

// refused is true of an error that will stand until an operator does something.
func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
}

// listAndWatch also returns the refusal of a watch, which a reflector only logs.
func (k *kind) listAndWatch(ctx context.Context) error {
	client := k.watcher.client.Resource(k.resource)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector = inventory.OwnerNamespaceLabel
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = inventory.OwnerNamespaceLabel
			events, err := client.Watch(ctx, options)
			if refused(err) {
				cancel(err)
			}
			return events, err
		},
	}
	reflector := cache.NewNamedReflector(k.resource.String(), source, &metav1.PartialObjectMetadata{}, k, 0)
	err := reflector.ListAndWatchWithContext(ctx)
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}

// update makes a change under the watcher's mutex, and ends the wait for the first list.
func (k *kind) update(change func()) {
	k.watcher.mu.Lock()
	defer k.watcher.mu.Unlock()
	change()
	k.triedOnce.Do(func() { close(k.tried) })
}
