// Package app keeps each App's objects applied.
//
// A sync fetches, stores a new revision if the inputs are new, and deploys. It is
// due when the App, one of its Secrets or its period says so. Between syncs an
// App is woken by drift and by the health of what it waits for, and then works
// from its revision. No reconcile waits: it says what it awaits, and returns.
//
//	states.go    the states of an App, and the one table of transitions
//	sync.go      one reconcile, which walks that table
//	dependencies.go, connect.go, fetch.go, render.go, deploy.go, delete.go
//	             the work of each state
//	follow.go    the fields of other objects that give it values
//	slots.go     how long each slot has been waited for
//	status.go    the stages in the App's status; acknowledge.go says that a new spec is being worked on
//	idle.go      why a sync with no change, and a restart, write nothing
//	memory.go    what is kept between reconciles
//	watches.go   what wakes an App, and interrupts.go what stops its reconcile
package app

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/drift"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/fieldwatch"
	"berth.dev/berth/internal/controller/metrics"
	"berth.dev/berth/internal/controller/report"
)

// finalizer is kapp-controller's, so that either controller can release what the other held.
const finalizer = "finalizers.kapp-ctrl.k14s.io/delete"

// Reconciler reconciles Apps.
type Reconciler struct {
	report.Writer
	Environment *environment.Environment
	Metrics     *metrics.Metrics
	Concurrency int
	// PreviewWarnings returns what there is to say of an App's pull requests.
	PreviewWarnings func(types.NamespacedName) []string

	// lifetime ends when the controller stops. A fetch may outlast the reconcile that began it.
	lifetime context.Context
	// wake has an App reconciled soon. It does not block.
	wake     func(types.NamespacedName)
	drift    *drift.Watcher
	fields   fieldwatch.Follower
	memories sync.Map // of types.NamespacedName to *memory
	running  running
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	// This comes before the App is read, so that no edit falls between the two.
	interrupts, end := r.running.begin(ctx, request.NamespacedName)
	defer end()
	app := &kappctrl.App{}
	err := r.Client.Get(ctx, request.NamespacedName, app)
	if apierrors.IsNotFound(err) {
		r.forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	s := &appSync{
		Reconciler: r,
		memory:     r.recall(app),
		interrupts: interrupts,
		key:        request.NamespacedName,
		app:        app,
		status:     *app.Status.DeepCopy(),
	}
	s.status.ConsecutiveReconcileSuccesses += s.unsavedSuccesses
	resumeDrift := r.drift.Defer(s.key)
	defer resumeDrift()
	return s.run(ctx)
}

// Wake has an App looked at soon.
func (r *Reconciler) Wake(app types.NamespacedName) { r.wake(app) }

// Sync has an App's sources fetched soon, whatever its period.
func (r *Reconciler) Sync(app types.NamespacedName) {
	if kept, found := r.memories.Load(app); found {
		kept.(*memory).notices.Add(1)
	}
	r.wake(app)
}

// recall returns what is known of an App. One that has only the same name starts afresh.
func (r *Reconciler) recall(app *kappctrl.App) *memory {
	key := client.ObjectKeyFromObject(app)
	if kept, found := r.memories.Load(key); found && kept.(*memory).uid == app.UID {
		return kept.(*memory)
	}
	r.forget(key)
	fresh := newMemory(app)
	r.memories.Store(key, fresh)
	return fresh
}

func (r *Reconciler) forget(key types.NamespacedName) {
	if kept, found := r.memories.LoadAndDelete(key); found {
		kept.(*memory).cancelFetch()
		r.Environment.Pipeline.Cache.Forget(kept.(*memory).uid)
	}
	r.drift.Forget(key)
	r.fields.Forget(key)
}
