package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/pipeline"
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
	resolver := m.Environment.NewPipeline(stateReader{m.Environment.Reader, state, app}, m.Environment.Pipeline.Cluster)
	resolver.GlobalNamespace = func(context.Context) string { return m.GlobalNamespace }
	resolved, err := resolver.Resolve(ctx, owner)
	if _, lasting := errors.AsType[*pipeline.InstallError](err); lasting {
		m.Warn(fmt.Sprintf("PackageInstall %s will fail, and leave its App as it is: %v", key(owner), err))
		return app, nil
	}
	return resolved.App, err
}

// stateReader gives the pipeline the cluster as the migration will leave it, which in a dry run is not as it is.
type stateReader struct {
	*environment.Reader
	state installState
	app   *kappctrl.App
}

func (r stateReader) Packages(_ context.Context, namespaces []string, _ string) ([]datapackaging.Package, error) {
	var visible []datapackaging.Package
	for _, namespace := range namespaces {
		visible = append(visible, r.state.packages[namespace]...)
	}
	return visible, nil
}

func (r stateReader) NamespaceAnnotations(_ context.Context, namespace string) (map[string]string, error) {
	return r.state.annotations[namespace], nil
}

func (r stateReader) App(context.Context, types.NamespacedName) (*kappctrl.App, error) {
	return r.app, nil
}

func (r stateReader) Install(_ context.Context, name types.NamespacedName) (*packaging.PackageInstall, error) {
	return r.state.installs[name], nil
}
