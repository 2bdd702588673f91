package app

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	watchevent "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/watch"
	"berth.dev/berth/internal/packaging/dependency"
)

// dependsOnIndex finds the Apps that depend on one, by its NAMESPACE/NAME.
const dependsOnIndex = "dependsOn"

// watchDependencies wakes an App when one that it depends on changes, and one that is being deleted when a dependent does.
func watchDependencies(ctx context.Context, m manager.Manager, b *builder.Builder) error {
	neighbours := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []reconcile.Request {
		dependents := client.MatchingFields{dependsOnIndex: client.ObjectKeyFromObject(changed).String()}
		requests := watch.Requests(ctx, m.GetCache(), &kappctrl.AppList{}, dependents)
		if app, isApp := changed.(*kappctrl.App); isApp {
			requests = append(requests, heldBy(ctx, m.GetCache(), app)...)
		}
		return requests
	})
	onlyReadiness := builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e watchevent.UpdateEvent) bool {
		return readinessOf(e.ObjectOld) != readinessOf(e.ObjectNew)
	}})
	b.Watches(&kappctrl.App{}, neighbours, onlyReadiness)
	b.Watches(&packaging.PackageInstall{}, neighbours, onlyReadiness)
	return m.GetFieldIndexer().IndexField(ctx, &kappctrl.App{}, dependsOnIndex, func(object client.Object) []string {
		var names []string
		for _, name := range dependency.Targets(object.(*kappctrl.App)) {
			names = append(names, name.String())
		}
		return names
	})
}

// heldBy returns those of an App's dependencies that are being deleted.
func heldBy(ctx context.Context, cache client.Reader, app *kappctrl.App) []reconcile.Request {
	var requests []reconcile.Request
	for _, name := range dependency.Targets(app) {
		var held kappctrl.App
		if cache.Get(ctx, name, &held, client.UnsafeDisableDeepCopy) == nil && held.DeletionTimestamp != nil {
			requests = append(requests, reconcile.Request{NamespacedName: name})
		}
	}
	return requests
}

// readiness is all that the neighbours of a resource need to know of it.
type readiness struct {
	generation int64
	ready      bool
	// message changes when a cycle is found, which its other members must then find too.
	message string
}

func readinessOf(object client.Object) readiness {
	var status kappctrl.Status
	switch object := object.(type) {
	case *kappctrl.App:
		status = object.Status.Status
	case *packaging.PackageInstall:
		status = object.Status.Status
	}
	seen := readiness{generation: object.GetGeneration(), ready: dependency.IsReady(status, object.GetGeneration())}
	if condition := status.Condition(kappctrl.Ready); condition.Reason == kappctrl.DependencyNotReady {
		seen.message = condition.Message
	}
	return seen
}
