package environment

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
)

// RefNameIndex is the cache's index of Packages by spec.refName.
const RefNameIndex = "refName"

// Packages implements pipeline.Reader. It returns the cache's own copies.
func (r *Reader) Packages(ctx context.Context, namespaces []string, refName string) ([]datapackaging.Package, error) {
	named, err := r.listPackages(ctx, namespaces, client.MatchingFields{RefNameIndex: refName})
	if err != nil || len(named) > 0 {
		return named, err
	}
	return r.listPackages(ctx, namespaces)
}

func (r *Reader) listPackages(ctx context.Context, namespaces []string, options ...client.ListOption) ([]datapackaging.Package, error) {
	var packages []datapackaging.Package
	for _, namespace := range namespaces {
		var list datapackaging.PackageList
		if err := r.cache.List(ctx, &list, append(options, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)...); err != nil {
			return nil, err
		}
		packages = append(packages, list.Items...)
	}
	return packages, nil
}

// NamespaceAnnotations implements pipeline.Reader. A namespace that the cache has yet to see is an error, so the caller tries again.
func (r *Reader) NamespaceAnnotations(ctx context.Context, name string) (map[string]string, error) {
	namespace := Metadata("Namespace")
	err := r.cache.Get(ctx, types.NamespacedName{Name: name}, namespace)
	return namespace.Annotations, err
}

// App implements pipeline.Reader.
func (r *Reader) App(ctx context.Context, name types.NamespacedName) (*kappctrl.App, error) {
	app := &kappctrl.App{}
	if err := r.cache.Get(ctx, name, app); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return app, nil
}

// Install implements pipeline.Reader.
func (r *Reader) Install(ctx context.Context, name types.NamespacedName) (*packaging.PackageInstall, error) {
	install := &packaging.PackageInstall{}
	if err := r.cache.Get(ctx, name, install); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return install, nil
}
