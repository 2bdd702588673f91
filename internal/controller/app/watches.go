package app

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/drift"
	"berth.dev/berth/internal/controller/lru"
	"berth.dev/berth/internal/controller/pace"
	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/wake"
	"berth.dev/berth/internal/packaging/references"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Register adds the reconciler and its watches to m.
func (r *Reconciler) Register(ctx context.Context, m manager.Manager) error {
	r.renders = lru.New[types.NamespacedName, rendered](r.CacheSize)
	r.Metrics.Gauge("berth_render_cache_bytes", "Size of the Apps' renders that are kept.", func() float64 { return float64(r.renders.Size()) })
	drifted, err := r.watchDrift(ctx, m)
	if err != nil {
		return err
	}
	definitions := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
	b := builder.ControllerManagedBy(m).
		For(&kappctrl.App{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: r.interruptOnEdit}, wake.Edited())).
		WatchesRawSource(drifted).
		WatchesMetadata(definitions, r.onDefinitions(m.GetCache())).
		WatchesMetadata(prepare.Metadata("Namespace"), handler.Funcs{}).
		WithOptions(pace.Options("App", r.Concurrency))
	inputs := wake.Inputs[*kappctrl.App]{
		Object: &kappctrl.App{},
		List:   &kappctrl.AppList{},
		Kinds:  []references.Kind{references.Secret, references.ConfigMap, prepare.ServiceAccount},
		Of:     inputsOf,
	}
	if err := errors.Join(inputs.Watch(ctx, m, b), m.GetFieldIndexer().IndexField(ctx, &kappctrl.App{}, deployFailedIndex, deployFailed)); err != nil {
		return err
	}
	return b.Complete(pace.Quietly(r))
}

func (r *Reconciler) watchDrift(ctx context.Context, m manager.Manager) (source.Source, error) {
	objects, err := metadata.NewForConfigAndClient(m.GetConfig(), m.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	// Only a reconcile starts a watch, so the queue is there before the first event.
	var requests atomic.Pointer[queue]
	r.drift = drift.New(ctx, objects, func(app types.NamespacedName) {
		(*requests.Load()).Add(reconcile.Request{NamespacedName: app})
	})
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
		r.Preparer.ForgetAPIs()
		for _, request := range wake.Listed(ctx, cache, &kappctrl.AppList{}, client.MatchingFields{deployFailedIndex: "true"}) {
			q.AddAfter(request, settling)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, _ event.CreateEvent, q queue) { retry(ctx, q) },
		UpdateFunc: func(ctx context.Context, _ event.UpdateEvent, q queue) { retry(ctx, q) },
		DeleteFunc: func(context.Context, event.DeleteEvent, queue) { r.Preparer.ForgetAPIs() },
	}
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
func (r *Reconciler) interruptOnEdit(e event.UpdateEvent) bool {
	if app := e.ObjectNew.(*kappctrl.App); app.Generation != e.ObjectOld.GetGeneration() {
		r.running.interrupt(client.ObjectKeyFromObject(app), app.Spec.Canceled)
	}
	return true
}

// inputsOf returns the objects whose change makes a sync due.
func inputsOf(app *kappctrl.App) []references.Key {
	keys := prepare.References(app, app.Spec)
	if identity, err := prepare.Identity(app.Spec.Settings); err == nil {
		keys = append(keys, identity)
	}
	return keys
}
