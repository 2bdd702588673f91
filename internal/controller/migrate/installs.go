package migrate

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
)

// installState is all that decides which App berth makes of each install.
type installState struct {
	installs map[types.NamespacedName]*packaging.PackageInstall
	packages map[string][]datapackaging.Package
	// annotations are each namespace's.
	annotations map[string]map[string]string
}

func (m Migration) readInstalls(ctx context.Context, c cluster, copies *packageCopies) (installState, error) {
	state := installState{
		installs: map[types.NamespacedName]*packaging.PackageInstall{},
		packages: map[string][]datapackaging.Package{}, annotations: map[string]map[string]string{},
	}
	all, installsErr := listAs[packaging.PackageInstall](ctx, c, installs, "")
	for i := range all {
		state.installs[key(&all[i])] = &all[i]
	}
	offered, packagesErr := m.offeredPackages(ctx, c, copies)
	for _, pkg := range offered {
		state.packages[pkg.Namespace] = append(state.packages[pkg.Namespace], pkg)
	}
	spaces, spacesErr := c.list(ctx, namespaces, "")
	for _, namespace := range spaces {
		state.annotations[namespace.GetName()] = namespace.GetAnnotations()
	}
	return state, cmp.Or(installsErr, packagesErr, spacesErr)
}

func (m Migration) offeredPackages(ctx context.Context, c cluster, copies *packageCopies) ([]datapackaging.Package, error) {
	if m.DryRun && copies != nil {
		return typed[datapackaging.Package](copies.packages)
	}
	return listAs[datapackaging.Package](ctx, c, packages, "")
}

// successor returns app as berth will have it. An install's App is built anew,
// and may differ from kapp-controller's, which for one drops secretRef.key.
func (m Migration) successor(ctx context.Context, state installState, app *kappctrl.App) (*kappctrl.App, error) {
	owner := state.installs[key(app)]
	if owner == nil || metav1.HasAnnotation(app.ObjectMeta, catalog.ManuallyControlledAnnotation) {
		return app, nil
	}
	kubeVersion, err := m.Preparer.KubeVersion(ctx, owner.Namespace, owner.Spec.Settings)
	if err != nil {
		return nil, err
	}
	built, err := build(owner, state.visibleFrom(owner.Namespace, m.GlobalNamespace), kubeVersion)
	if err != nil {
		m.Warn(fmt.Sprintf("PackageInstall %s will fail, and leave its App as it is: %v", key(owner), err))
		return app, nil
	}
	next := app.DeepCopy()
	next.Spec = built.Spec
	for name, value := range built.Annotations {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, name, value)
	}
	return next, nil
}

func (s installState) visibleFrom(namespace, global string) (visible []datapackaging.Package) {
	for _, name := range catalog.VisibleNamespaces(namespace, s.annotations[namespace], global) {
		visible = append(visible, s.packages[name]...)
	}
	return visible
}

func build(owner *packaging.PackageInstall, visible []datapackaging.Package, kubeVersion string) (*kappctrl.App, error) {
	pkg, err := catalog.Select(owner, visible, kubeVersion)
	if err != nil {
		return nil, err
	}
	app, _, err := catalog.BuildApp(owner, pkg)
	return app, err
}
