package local

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/references"
)

// reader gives the pipeline what the flags and the files hold, and asks the cluster for the rest.
type reader struct {
	set   *input.Set
	flags []valuesFlag
	// packages are those of the files and of their repositories.
	packages []datapackaging.Package
	// anyNamespace makes every package visible, for those that are rendered with no install.
	anyNamespace bool
	// live is nil when there is no cluster.
	live pipeline.Reader
}

func (r *reader) Data(ctx context.Context, namespace string, key references.Key) (references.Data, error) {
	for _, flag := range r.flags {
		if key == (references.Key{Kind: references.ConfigMap, Name: flag.configMap}) {
			return references.Data{"values": flag.text}, nil
		}
	}
	data, found := r.set.Data(namespace, key)
	if found || r.live == nil {
		return data, nil
	}
	return r.live.Data(ctx, namespace, key)
}

func (r *reader) Packages(ctx context.Context, namespaces []string, refName string) ([]datapackaging.Package, error) {
	var visible []datapackaging.Package
	for _, pkg := range r.packages {
		if r.anyNamespace || pkg.Namespace == "" || slices.Contains(namespaces, pkg.Namespace) {
			visible = append(visible, pkg)
		}
	}
	// A package in the files is being tried out, so the cluster's versions of it do not compete.
	inFiles := slices.ContainsFunc(visible, func(pkg datapackaging.Package) bool { return pkg.Spec.RefName == refName })
	if inFiles || r.live == nil {
		return visible, nil
	}
	return r.live.Packages(ctx, namespaces, refName)
}

func (r *reader) NamespaceAnnotations(ctx context.Context, namespace string) (map[string]string, error) {
	annotations, found := r.set.Namespaces[namespace]
	if found || r.live == nil {
		return annotations, nil
	}
	return r.live.NamespaceAnnotations(ctx, namespace)
}

func (r *reader) App(ctx context.Context, name types.NamespacedName) (*kappctrl.App, error) {
	if r.live == nil {
		return nil, nil
	}
	return r.live.App(ctx, name)
}

func (r *reader) Install(ctx context.Context, name types.NamespacedName) (*packaging.PackageInstall, error) {
	if r.live == nil {
		return nil, nil
	}
	return r.live.Install(ctx, name)
}
