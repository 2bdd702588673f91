package install

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/packaging/catalog"
)

// pick returns the cache's own copy of the Package to install.
func (p *pass) pick(ctx context.Context) (*datapackaging.Package, error) {
	namespaces, err := p.visibleNamespaces(ctx)
	if err != nil {
		return nil, err
	}
	// Asked before the Packages are listed, in case the loading ends in between.
	loading := slices.ContainsFunc(namespaces, p.Loading)
	packages, err := p.packages(ctx, namespaces, client.MatchingFields{refNameIndex: refNameOf(p.install)})
	if err == nil && len(packages) == 0 {
		// The error can then name the nearest package.
		packages, err = p.packages(ctx, namespaces)
	}
	if err != nil {
		return nil, err
	}
	kubeVersion, err := p.kubeVersion(ctx, packages)
	if err != nil {
		return nil, err
	}
	picked, err := catalog.Select(p.install, packages, kubeVersion)
	loading = loading || slices.ContainsFunc(namespaces, p.Loading)
	if loading && (err != nil || picked.Spec.Version != p.status.Version) {
		// Half a repository would have the install climb through old versions.
		return nil, errLoading
	}
	if err != nil {
		return nil, blocked{"NoVersionSelected", err}
	}
	return picked, nil
}

func (p *pass) visibleNamespaces(ctx context.Context) ([]string, error) {
	own := prepare.Metadata("Namespace")
	if err := p.Client.Get(ctx, types.NamespacedName{Name: p.install.Namespace}, own); err != nil {
		return nil, err
	}
	return catalog.VisibleNamespaces(own.Name, own.Annotations, p.GlobalNamespace), nil
}

func (p *pass) packages(ctx context.Context, namespaces []string, options ...client.ListOption) (all []datapackaging.Package, _ error) {
	for _, namespace := range namespaces {
		var list datapackaging.PackageList
		if err := p.Client.List(ctx, &list, append(options, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)...); err != nil {
			return nil, err
		}
		all = append(all, list.Items...)
	}
	return all, nil
}

// kubeVersion asks the install's cluster, which may be another, only if a candidate cares.
func (p *pass) kubeVersion(ctx context.Context, packages []datapackaging.Package) (string, error) {
	_, ignored := p.install.Annotations[catalog.IgnoreKubernetesVersionAnnotation]
	for i := range packages {
		if spec := &packages[i].Spec; !ignored && spec.KubernetesVersionSelection != nil && spec.RefName == refNameOf(p.install) {
			return p.Preparer.KubeVersion(ctx, p.install.Namespace, p.install.Spec.Settings)
		}
	}
	return "", nil
}
