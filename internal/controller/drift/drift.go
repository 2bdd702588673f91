// Package drift watches the metadata of applied objects, and wakes the App
// whose object someone else has changed or removed.
//
// It keeps one watch for each kind that some App has applied, and of each
// object only an inventory.Observation.
//
//	drift.go  the Watcher: which App uses which kinds
//	kind.go   the watch of one kind
//	store.go  what that watch has seen
//	wake.go   when an App is woken
package drift

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// Watcher is safe for concurrent use, by one goroutine for each App.
type Watcher struct {
	ctx    context.Context
	client metadata.Interface
	wake   func(app types.NamespacedName)

	mu    sync.Mutex
	kinds map[schema.GroupVersionKind]*kind
	apps  map[inventory.Owner]*app
}

// app is what the Watcher knows of one App.
type app struct {
	name      types.NamespacedName
	inventory *inventory.Inventory
	kinds     map[*kind]bool
	// deferred is not nil while the App is being reconciled.
	deferred map[manifest.ID]bool
}

// New returns a Watcher whose watches end with ctx. wake must not block.
func New(ctx context.Context, client metadata.Interface, wake func(app types.NamespacedName)) *Watcher {
	return &Watcher{ctx: ctx, client: client, wake: wake, kinds: map[schema.GroupVersionKind]*kind{}, apps: map[inventory.Owner]*app{}}
}

// Defer holds back an App's events until resume is called, and then judges them
// by its latest inventory. The App's own writes therefore do not wake it.
func (w *Watcher) Defer(name types.NamespacedName) (resume func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	a := w.app(name)
	a.deferred = map[manifest.ID]bool{}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		events := a.deferred
		a.deferred = nil
		for id := range events {
			w.check(a, id)
		}
	}
}

// firstListTimeout bounds how long an App waits to learn whether a new kind can be watched.
const firstListTimeout = 5 * time.Second

// Track watches the objects of inv, and reports whether all of them can be. client finds their kinds.
func (w *Watcher) Track(ctx context.Context, name types.NamespacedName, inv *inventory.Inventory, client *kube.Client) bool {
	resources, complete := resourcesOf(ctx, inv, client)
	kinds := w.replace(name, inv, resources)
	ctx, cancel := context.WithTimeout(ctx, firstListTimeout)
	defer cancel()
	for k := range kinds {
		select {
		case <-k.tried:
		case <-ctx.Done():
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for k := range kinds {
		complete = complete && k.live != nil
	}
	return complete
}

// kindResources says where each of some kinds is served.
type kindResources map[schema.GroupVersionKind]schema.GroupVersionResource

// resourcesOf returns the kinds to watch for an inventory, and whether all of them are served.
func resourcesOf(ctx context.Context, inv *inventory.Inventory, client *kube.Client) (_ kindResources, complete bool) {
	kinds := map[schema.GroupVersionKind]bool{}
	for i := range inv.Entries {
		entry := &inv.Entries[i]
		// Neither carries the App's labels, so no watch would see it.
		if entry.Mode != inventory.Awaited && entry.Mode != inventory.Ignored {
			kinds[entry.GroupVersionKind()] = true
		}
	}
	resources := kindResources{}
	for kind := range kinds {
		if resource, err := client.Resource(ctx, kind); err == nil {
			resources[kind] = resource.GroupVersionResource
		}
	}
	return resources, len(resources) == len(kinds)
}

// Forget stops watching an App's objects.
func (w *Watcher) Forget(name types.NamespacedName) {
	w.replace(name, nil, nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.apps, inventory.NewOwner(name.Namespace, name.Name))
}

// Observe is a deploy.Watch.
func (w *Watcher) Observe(entry inventory.Entry) (seen *inventory.Observation, known bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.observe(&entry)
}

// Kinds returns the number of kinds that are tracked.
func (w *Watcher) Kinds() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.kinds)
}

func (w *Watcher) observe(entry *inventory.Entry) (*inventory.Observation, bool) {
	k := w.kinds[entry.GroupVersionKind()]
	if k == nil || k.live == nil {
		return nil, false
	}
	return k.live[types.NamespacedName{Namespace: entry.Namespace, Name: entry.Name}], true
}

// app returns what is known of an App, which at first is nothing. The caller holds the mutex.
func (w *Watcher) app(name types.NamespacedName) *app {
	owner := inventory.NewOwner(name.Namespace, name.Name)
	if w.apps[owner] == nil {
		w.apps[owner] = &app{name: name}
	}
	return w.apps[owner]
}

// replace starts the watches that the App is the first to need, and stops those that it was the last to.
func (w *Watcher) replace(name types.NamespacedName, inv *inventory.Inventory, resources kindResources) map[*kind]bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	a := w.app(name)
	a.inventory = inv
	kinds := map[*kind]bool{}
	for gvk, resource := range resources {
		if w.kinds[gvk] == nil {
			w.kinds[gvk] = w.start(gvk, resource)
		}
		k := w.kinds[gvk]
		kinds[k] = true
		k.join(a)
	}
	for k := range a.kinds {
		if !kinds[k] {
			delete(k.users, a)
		}
		if len(k.users) == 0 {
			k.stop()
			delete(w.kinds, k.gvk)
		}
	}
	a.kinds = kinds
	return kinds
}
