package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/versions"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// catalogue is the packages on offer, and in a cluster the installs that use them.
type catalogue struct {
	*local.Offer
	// installs is keyed by the package's name.
	installs map[string][]listedInstall
}

// listedInstall is an install of a package, with what it could upgrade to.
type listedInstall struct {
	Namespace   string `json:"namespace"`
	Name        string `json:"name"`
	Version     string `json:"version,omitempty"`
	Constraints string `json:"constraints,omitempty"`
	// Upgrades are the higher versions that run on this cluster, highest first, whatever the constraints say.
	Upgrades []string `json:"upgrades"`
}

// browseCluster reads what an install in the namespace would see.
func (f *browseFlags) browseCluster(ctx context.Context, streams Streams) (catalogue, error) {
	live, err := f.kubeconfig.connect(ctx)
	if err != nil {
		return catalogue{}, fmt.Errorf("nothing to browse: %w\n  with no cluster, give -f FILE with a PackageRepository, or --repository HOST/NAME:TAG", err)
	}
	namespace := cmp.Or(f.namespace, live.namespace)
	p, err := local.NewPipeline(local.Request{Cluster: live.connection, GlobalNamespace: f.globalNamespace})
	if err != nil {
		return catalogue{}, err
	}
	visible, err := p.VisibleNamespaces(ctx, namespace)
	if err != nil {
		return catalogue{}, err
	}

	// The namespace's own come last, since they replace global ones of the same version.
	var contents catalog.RepositoryContents
	for _, from := range slices.Backward(visible) {
		err := readCatalogue(ctx, live.client, from, &contents)
		if apierrors.IsForbidden(err) && from != namespace {
			streams.warn("the global packages are left out: " + err.Error())
		} else if err != nil {
			return catalogue{}, err
		}
	}
	found := catalogue{Offer: local.NewOffer(contents), installs: map[string][]listedInstall{}}
	if len(contents.Packages) == 0 {
		streams.warn("namespace " + namespace + " sees no Package; add a PackageRepository, or give another -n")
		return found, nil
	}

	installs, err := listAs[packaging.PackageInstall](ctx, live.client, packaging.GroupVersion.WithKind("PackageInstall"), namespace)
	if apierrors.IsForbidden(err) {
		streams.warn("the installs are left out: " + err.Error())
	} else if err != nil {
		return catalogue{}, err
	}
	if len(installs) == 0 {
		return found, nil
	}
	kubeVersion, err := live.connection.Version()
	if err != nil {
		return catalogue{}, err
	}
	for i := range installs {
		found.addInstall(&installs[i], kubeVersion)
	}
	return found, nil
}

func readCatalogue(ctx context.Context, client *kube.Client, namespace string, into *catalog.RepositoryContents) error {
	packages, err := listAs[datapackaging.Package](ctx, client, datapackaging.GroupVersion.WithKind("Package"), namespace)
	if errors.Is(err, kube.ErrNotServed) {
		return fmt.Errorf("%w\n  install berth's CRDs, or give -f FILE or --repository to browse with no cluster", err)
	}
	if err != nil {
		return err
	}
	into.Packages = append(into.Packages, packages...)

	metadata, err := listAs[datapackaging.PackageMetadata](ctx, client, datapackaging.GroupVersion.WithKind("PackageMetadata"), namespace)
	into.Metadata = append(into.Metadata, metadata...)
	// The metadata only adds descriptions.
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

// listAs returns the objects of a kind in their Go type.
func listAs[Typed any](ctx context.Context, client *kube.Client, kind schema.GroupVersionKind, namespace string) ([]Typed, error) {
	resource, err := client.Resource(ctx, kind)
	if err != nil {
		return nil, err
	}
	objects, err := client.List(ctx, resource, namespace, "")
	if err != nil {
		return nil, err
	}
	typed := make([]Typed, len(objects))
	for i := range objects {
		if err := kube.Decode(&objects[i], &typed[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", kube.RefOf(&objects[i]), err)
		}
	}
	return typed, nil
}

// addInstall asks the controller's own selection about each higher version, with the constraints lifted.
func (c catalogue) addInstall(install *packaging.PackageInstall, kubeVersion string) {
	name := install.RefName()
	offered, err := c.Versions(name)
	if err != nil {
		// The install's own status says that its package is missing.
		return
	}
	selection := cmp.Or(install.Spec.PackageRef.VersionSelection, &kappctrl.SemverSelection{})
	listed := listedInstall{
		Namespace:   install.Namespace,
		Name:        install.Name,
		Version:     install.Status.Version,
		Constraints: selection.Constraints,
		Upgrades:    []string{},
	}

	unconstrained := install.DeepCopy()
	unconstrained.Spec.PackageRef.VersionSelection = &kappctrl.SemverSelection{Prereleases: selection.Prereleases}
	// An install on another cluster is not bound by this one's version.
	if install.Spec.Cluster != nil {
		unconstrained.SetAnnotations(map[string]string{catalog.IgnoreKubernetesVersionAnnotation: ""})
	}
	current, notInstalled := versions.Parse(install.Status.Version)
	for _, pkg := range offered {
		version, _ := versions.Parse(pkg.Spec.Version)
		if notInstalled == nil && versions.Compare(version, current) <= 0 {
			break
		}
		if _, err := catalog.Select(unconstrained, []datapackaging.Package{*pkg}, kubeVersion); err == nil {
			listed.Upgrades = append(listed.Upgrades, pkg.Spec.Version)
		}
	}
	c.installs[name] = append(c.installs[name], listed)
}
