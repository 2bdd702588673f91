package install

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/controller/watch"
)

// refNameIndex finds both the Packages and the installs of one name.
const refNameIndex = environment.RefNameIndex

const concurrency = 4

// Register adds the reconciler and its watches to m.
func (r *Reconciler) Register(ctx context.Context, m manager.Manager) error {
	indexer := m.GetFieldIndexer()
	err := errors.Join(
		indexer.IndexField(ctx, &datapackaging.Package{}, refNameIndex, func(object client.Object) []string {
			return []string{object.(*datapackaging.Package).Spec.RefName}
		}),
		indexer.IndexField(ctx, &packaging.PackageInstall{}, refNameIndex, func(object client.Object) []string {
			return []string{object.(*packaging.PackageInstall).RefName()}
		}),
	)
	if err != nil {
		return err
	}
	installs := func(ctx context.Context, options ...client.ListOption) []reconcile.Request {
		return watch.Requests(ctx, m.GetCache(), &packaging.PackageInstallList{}, options...)
	}
	ofPackage := func(ctx context.Context, object client.Object) []reconcile.Request {
		named := client.MatchingFields{refNameIndex: object.(*datapackaging.Package).Spec.RefName}
		if object.GetNamespace() == r.GlobalNamespace {
			return installs(ctx, named)
		}
		return installs(ctx, named, client.InNamespace(object.GetNamespace()))
	}
	ofNamespace := func(ctx context.Context, namespace client.Object) []reconcile.Request {
		return installs(ctx, client.InNamespace(namespace.GetName()))
	}
	ofSecret := handler.EnqueueRequestForOwner(m.GetScheme(), m.GetRESTMapper(), &packaging.PackageInstall{})
	return builder.ControllerManagedBy(m).
		For(&packaging.PackageInstall{}, builder.WithPredicates(watch.Edited())).
		// By name and not by owner: an install also waits for an App that is in its way.
		Watches(&kappctrl.App{}, &handler.EnqueueRequestForObject{}).
		Watches(&datapackaging.Package{}, handler.EnqueueRequestsFromMapFunc(ofPackage)).
		WatchesMetadata(environment.Metadata("Namespace"), handler.EnqueueRequestsFromMapFunc(ofNamespace), builder.WithPredicates(predicate.AnnotationChangedPredicate{})).
		WatchesMetadata(environment.Metadata("Secret"), ofSecret).
		WithOptions(schedule.Options("PackageInstall", concurrency)).
		Complete(schedule.IgnoreConflicts(r))
}
