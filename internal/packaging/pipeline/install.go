package pipeline

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// Resolved is what an install stands for.
type Resolved struct {
	// Package may belong to a cache, and must not be changed.
	Package *datapackaging.Package
	// App has the identity, the labels and the other annotations of the App in the cluster, if there is one.
	App      *kappctrl.App
	Warnings []string
}

// InstallError is a fault of an install or of its package, which trying again will not cure.
type InstallError struct {
	// Reason is NoVersionSelected or InvalidInstall.
	Reason string
	error
}

func (e *InstallError) Unwrap() error { return e.error }

// The reasons of an InstallError.
const (
	NoVersionSelected = "NoVersionSelected"
	InvalidInstall    = "InvalidInstall"
)

// Resolve picks a version for an install, and makes its App. It fetches nothing.
func (p *Pipeline) Resolve(ctx context.Context, install *packaging.PackageInstall) (Resolved, error) {
	install, err := p.withLiveState(ctx, install)
	if err != nil {
		return Resolved{}, err
	}
	offer, err := p.offerFor(ctx, install)
	if err != nil {
		return Resolved{}, err
	}
	picked, err := p.selectPackage(ctx, install, offer)
	if err != nil {
		return Resolved{}, err
	}
	built, warnings, err := catalog.BuildApp(install, picked)
	if err == nil {
		err = catalog.ResolveSlots(built, install, offer.packages, offer.kubeVersion)
	}
	if err != nil {
		return Resolved{}, &InstallError{Reason: InvalidInstall, error: err}
	}
	live, err := p.Reader.App(ctx, nameOf(install))
	if err != nil {
		return Resolved{}, err
	}
	return Resolved{Package: picked, App: successor(live, built), Warnings: warnings}, nil
}

// Identify gives an App from a file what only the cluster knows of it: its UID, which
// templates can read, and the slots that no file declares.
func (p *Pipeline) Identify(ctx context.Context, app *kappctrl.App) error {
	live, err := p.Reader.App(ctx, nameOf(app))
	if live != nil {
		app.UID = live.UID
		app.Status = live.Status
		app.Spec.Slots = withLiveSlots(app.Spec.Slots, live, live.Spec.Slots)
		app.Spec.Slots = withPreviews(app.Spec, live)
	}
	return err
}

func nameOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// withLiveState gives an install from a file the status that tells a downgrade, and the slots that CI added.
func (p *Pipeline) withLiveState(ctx context.Context, install *packaging.PackageInstall) (*packaging.PackageInstall, error) {
	live, err := p.Reader.Install(ctx, nameOf(install))
	if live == nil {
		return install, err
	}
	completed := *install
	completed.Status = live.Status
	completed.Spec.Slots = withLiveSlots(install.Spec.Slots, live, live.Spec.Slots)
	return &completed, nil
}

// successor returns the App that results from writing built over live, which may be nil.
func successor(live, built *kappctrl.App) *kappctrl.App {
	if live == nil {
		return built
	}
	next := live.DeepCopy()
	next.Spec = built.Spec
	next.Spec.Slots = withPreviews(built.Spec, live)
	// Other annotations stay. A hold is one of them.
	for _, key := range catalog.HandedOverAnnotations {
		delete(next.Annotations, key)
	}
	for key, value := range built.Annotations {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, key, value)
	}
	return next
}

// VisibleNamespaces returns those whose Packages an install in a namespace can see.
func (p *Pipeline) VisibleNamespaces(ctx context.Context, namespace string) ([]string, error) {
	annotations, err := p.Reader.NamespaceAnnotations(ctx, namespace)
	return catalog.VisibleNamespaces(namespace, annotations, p.GlobalNamespace(ctx)), err
}

// offer is what an install can choose from.
type offer struct {
	packages []datapackaging.Package
	// kubeVersion is empty if no package cares.
	kubeVersion string
}

func (p *Pipeline) offerFor(ctx context.Context, install *packaging.PackageInstall) (offer, error) {
	namespaces, err := p.VisibleNamespaces(ctx, install.Namespace)
	if err != nil {
		return offer{}, err
	}
	packages, err := p.Reader.Packages(ctx, namespaces, install.RefName())
	if err != nil {
		return offer{}, err
	}
	kubeVersion, err := p.kubeVersionFor(ctx, install, packages)
	return offer{packages: packages, kubeVersion: kubeVersion}, err
}

func (p *Pipeline) selectPackage(ctx context.Context, install *packaging.PackageInstall, from offer) (*datapackaging.Package, error) {
	picked, err := catalog.Select(install, from.packages, from.kubeVersion)
	downgrade, isDowngrade := errors.AsType[*catalog.DowngradeError](err)
	if isDowngrade && downgrade.Asked && p.hasRun(ctx, install, picked) {
		return picked, nil
	}
	if err != nil {
		return nil, &InstallError{Reason: NoVersionSelected, error: err}
	}
	return picked, nil
}

// kubeVersionFor asks the install's cluster, which may be another, only if a candidate cares.
func (p *Pipeline) kubeVersionFor(ctx context.Context, install *packaging.PackageInstall, packages []datapackaging.Package) (string, error) {
	cares := slices.ContainsFunc(packages, func(pkg datapackaging.Package) bool {
		return pkg.Spec.RefName == install.RefName() && pkg.Spec.KubernetesVersionSelection != nil
	})
	ignored := metav1.HasAnnotation(install.ObjectMeta, catalog.IgnoreKubernetesVersionAnnotation)
	if !cares || ignored || p.Cluster == nil || p.Facts.Version != "" {
		return p.Facts.Version, nil
	}
	connection, err := p.connection(ctx, install.Namespace, install.Spec.Settings)
	if err != nil {
		return "", err
	}
	return connection.Version()
}

// hasRun reports whether the install's history holds a package. To go back to it is no downgrade.
func (p *Pipeline) hasRun(ctx context.Context, install *packaging.PackageInstall, pkg *datapackaging.Package) bool {
	app := &kappctrl.App{
		ObjectMeta: metav1.ObjectMeta{Namespace: install.Namespace, Name: install.Name},
		Spec:       kappctrl.AppSpec{Settings: install.Spec.Settings},
	}
	// A history that cannot be read allows nothing.
	target, err := p.Connect(ctx, app)
	if err != nil {
		return false
	}
	listing, _ := target.Revisions.List(ctx)
	return slices.ContainsFunc(listing.History, func(record revision.Record) bool {
		return record.Package == pkg.Spec.RefName && record.Version == pkg.Spec.Version
	})
}
