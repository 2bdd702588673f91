package app

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	watchevent "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/drift"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/controller/watch"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/references"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Register adds the reconciler and its watches to m.
func (r *Reconciler) Register(ctx context.Context, m manager.Manager) error {
	r.lifetime = ctx
	r.fields.Changed = r.Sync
	revisions := r.Environment.Pipeline.Cache
	r.Metrics.Gauge("berth_render_cache_bytes", "Size of the Apps' revisions that are kept in memory.", func() float64 { return float64(revisions.Size()) })
	drifted, err := r.watchDrift(ctx)
	if err != nil {
		return err
	}
	definitions := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
	b := builder.ControllerManagedBy(m).
		For(&kappctrl.App{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: r.interruptOnEdit}, watch.Edited())).
		WatchesRawSource(drifted).
		WatchesMetadata(definitions, r.onDefinitions(m.GetCache())).
		WatchesMetadata(environment.Metadata("Namespace"), onNamespaceDeletion(m.GetCache())).
		WatchesMetadata(environment.Metadata("ConfigMap"), handler.EnqueueRequestsFromMapFunc(appOfInventory)).
		WithOptions(schedule.Options("App", r.Concurrency))
	inputs := watch.Inputs[*kappctrl.App]{
		Object: &kappctrl.App{},
		List:   &kappctrl.AppList{},
		Kinds:  environment.WatchedKinds,
		Of:     inputsOf,
	}
	if err := errors.Join(inputs.Watch(ctx, m, b), watchDependencies(ctx, m, b), m.GetFieldIndexer().IndexField(ctx, &kappctrl.App{}, deployFailedIndex, deployFailed)); err != nil {
		return err
	}
	return b.Complete(schedule.IgnoreConflicts(r))
}

func (r *Reconciler) watchDrift(ctx context.Context) (source.Source, error) {
	objects, err := r.Environment.Pipeline.Cluster.Self().Metadata()
	if err != nil {
		return nil, err
	}
	// Until the queue is there, every App is yet to be reconciled anyway.
	var requests atomic.Pointer[queue]
	r.wake = func(app types.NamespacedName) {
		if q := requests.Load(); q != nil {
			(*q).Add(reconcile.Request{NamespacedName: app})
		}
	}
	r.drift = drift.New(ctx, objects, r.wake)
	r.Metrics.Gauge("berth_drift_watched_kinds", "Kinds of applied objects that are tracked for drift.", func() float64 { return float64(r.drift.Kinds()) })
	return source.Func(func(_ context.Context, q queue) error {
		requests.Store(&q)
		return nil
	}), nil
}

// onDefinitions tries again the deploys that may have failed for want of a kind.
func (r *Reconciler) onDefinitions(cache client.Reader) handler.EventHandler {
	// A CRD is served a moment after it is stored, and seldom comes alone.
	const settling = time.Second
	retry := func(ctx context.Context, q queue) {
		r.Environment.Pipeline.Cluster.ForgetAPIs()
		for _, request := range watch.Requests(ctx, cache, &kappctrl.AppList{}, client.MatchingFields{deployFailedIndex: "true"}) {
			q.AddAfter(request, settling)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, _ watchevent.CreateEvent, q queue) { retry(ctx, q) },
		UpdateFunc: func(ctx context.Context, _ watchevent.UpdateEvent, q queue) { retry(ctx, q) },
		DeleteFunc: func(context.Context, watchevent.DeleteEvent, queue) { r.Environment.Pipeline.Cluster.ForgetAPIs() },
	}
}

// onNamespaceDeletion wakes the Apps of a namespace that is going, which their dependents no longer hold.
func onNamespaceDeletion(cache client.Reader) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, namespace client.Object) []reconcile.Request {
		if namespace.GetDeletionTimestamp() == nil {
			return nil
		}
		return watch.Requests(ctx, cache, &kappctrl.AppList{}, client.InNamespace(namespace.GetName()))
	})
}

// appOfInventory wakes an App whose inventory has changed, as it does when someone runs `berth rollback`.
func appOfInventory(_ context.Context, configMap client.Object) []reconcile.Request {
	name, isInventory := strings.CutSuffix(configMap.GetName(), inventory.Name(""))
	if !isInventory {
		return nil
	}
	return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: configMap.GetNamespace(), Name: name}}}
}

const deployFailedIndex = "deployFailed"

func deployFailed(object client.Object) []string {
	status := &object.(*kappctrl.App).Status
	if status.Condition(kappctrl.Ready).Reason == report.DeployFailed || status.Condition(kappctrl.SlotsReady).Status == metav1.ConditionFalse {
		return []string{"true"}
	}
	return nil
}

// interruptOnEdit is a predicate, and lets every event pass, so that it runs before the App is queued again.
func (r *Reconciler) interruptOnEdit(e watchevent.UpdateEvent) bool {
	if app := e.ObjectNew.(*kappctrl.App); app.Generation != e.ObjectOld.GetGeneration() {
		r.running.interrupt(client.ObjectKeyFromObject(app), app.Spec.Canceled)
	}
	return true
}

// inputsOf returns the objects whose change makes a sync due.
func inputsOf(app *kappctrl.App) []references.Key {
	keys := environment.References(app.Name, app.Spec)
	if identity, err := cluster.Identity(app.Spec.Settings); err == nil {
		keys = append(keys, identity)
	}
	return keys
}
