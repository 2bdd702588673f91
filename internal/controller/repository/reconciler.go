// Package repository keeps the Packages of each PackageRepository in its namespace.
//
//	reconciler.go  what wakes a repository
//	sync.go        one reconcile
//	fetch.go       the fetch, in the background; load.go renders it
//	plan.go        the writes; handmade.go spares what no repository made
package repository

import (
	"context"
	"sync"

	"github.com/jellydator/ttlcache/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/controller/watch"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/references"
)

// Finalizer is kapp-controller's, so that either controller can release what the other held.
const Finalizer = "finalizers.packagerepository.packaging.carvel.dev/delete"

// Reconciler reconciles PackageRepositories.
type Reconciler struct {
	report.Writer
	Environment *environment.Environment
	// CacheSize bounds the rendered repositories that are kept, in bytes.
	CacheSize int64

	// lifetime ends when the controller stops. A fetch may outlast the reconcile that began it.
	lifetime context.Context
	// wake has a repository reconciled soon. It does not block.
	wake     func(types.NamespacedName)
	contents *ttlcache.Cache[types.NamespacedName, contents]
	memories sync.Map // of types.NamespacedName to *memory
	writing  sync.Map // of the types.NamespacedName of each repository that is writing Packages
}

// Loading reports whether a repository is writing Packages to namespace.
func (r *Reconciler) Loading(namespace string) (loading bool) {
	for key := range r.writing.Range {
		loading = loading || key.(types.NamespacedName).Namespace == namespace
	}
	return loading
}

// kept returns a repository's last render, if that is still in memory.
func (r *Reconciler) kept(repository types.NamespacedName) (contents, bool) {
	if item := r.contents.Get(repository); item != nil {
		return item.Value(), true
	}
	return contents{}, false
}

// keep leaves out a render that is too large, which would only push all others out.
func (r *Reconciler) keep(repository types.NamespacedName, rendered contents) {
	r.contents.Delete(repository)
	if int64(rendered.size) <= r.CacheSize {
		r.contents.Set(repository, rendered, ttlcache.NoTTL)
	}
}

const concurrency = 4

// Register adds the reconciler and its watches to m.
func (r *Reconciler) Register(ctx context.Context, m manager.Manager) error {
	r.lifetime = ctx
	weigh := func(item ttlcache.CostItem[types.NamespacedName, contents]) uint64 { return uint64(item.Value.size) }
	r.contents = ttlcache.New(ttlcache.WithMaxCost(uint64(max(r.CacheSize, 1)), weigh))
	// A Package that was edited or removed is for its repository to put back, or another to replace.
	neighbours := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, item client.Object) []reconcile.Request {
		return watch.Requests(ctx, m.GetCache(), &packaging.PackageRepositoryList{}, client.InNamespace(item.GetNamespace()))
	})
	disturbed := builder.WithPredicates(watch.Edited(), predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }})
	b := builder.ControllerManagedBy(m).
		For(&packaging.PackageRepository{}, builder.WithPredicates(watch.Edited())).
		Watches(&datapackaging.Package{}, neighbours, disturbed).
		Watches(&datapackaging.PackageMetadata{}, neighbours, disturbed).
		WatchesRawSource(source.Func(r.attachQueue)).
		WithOptions(schedule.Options("PackageRepository", concurrency))
	inputs := watch.Inputs[*packaging.PackageRepository]{
		Object: &packaging.PackageRepository{},
		List:   &packaging.PackageRepositoryList{},
		Kinds:  []references.Kind{references.Secret, references.ConfigMap},
		Of:     inputsOf,
	}
	if err := inputs.Watch(ctx, m, b); err != nil {
		return err
	}
	return b.Complete(schedule.IgnoreConflicts(r))
}

// attachQueue runs as the controller starts, before any reconcile.
func (r *Reconciler) attachQueue(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	r.wake = func(key types.NamespacedName) { queue.Add(reconcile.Request{NamespacedName: key}) }
	return nil
}

func inputsOf(repository *packaging.PackageRepository) []references.Key {
	return environment.References(repository.Name, catalog.RepositoryFetch(repository))
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	repository := &packaging.PackageRepository{}
	if err := r.Client.Get(ctx, request.NamespacedName, repository); apierrors.IsNotFound(err) {
		r.contents.Delete(request.NamespacedName)
		if kept, found := r.memories.LoadAndDelete(request.NamespacedName); found {
			kept.(*memory).cancelFetch()
		}
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	kept, _ := r.memories.LoadOrStore(request.NamespacedName, &memory{})
	s := &repositorySync{Reconciler: r, repository: repository, status: *repository.Status.DeepCopy(), memory: kept.(*memory)}
	if repository.DeletionTimestamp != nil {
		s.cancelFetch()
		return reconcile.Result{}, s.finalize(ctx)
	}
	if err := r.AddFinalizer(ctx, repository, Finalizer); err != nil {
		return reconcile.Result{}, err
	}
	if hold := report.Hold(repository); repository.Spec.Paused || hold != nil {
		s.cancelFetch()
		s.schedule.Expire()
		report.SetPaused(&s.status.Status, repository.Generation, hold)
		return reconcile.Result{}, s.save(ctx)
	}
	return s.run(ctx)
}
