package migrate

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/manifests"
)

const (
	// migratedAnnotation, on the Package CRD, says that the CRDs and Packages are
	// done. A later run must not bring back a Package that has been deleted since.
	migratedAnnotation = "berth.dev/migrated"
	// The manager of `kubectl apply --server-side`, so that upgrading berth meets no conflict.
	crdManager = "kubectl"

	servedTimeout = 2 * time.Minute
	servedPeriod  = 200 * time.Millisecond
)

var packageCRD = packages.GroupResource().String()

func alreadyMigrated(ctx context.Context, c cluster) (bool, error) {
	crd, err := c.get(ctx, crds, packageCRD)
	return crd != nil && crd.GetAnnotations()[migratedAnnotation] != "", err
}

func markMigrated(ctx context.Context, c cluster) error {
	return c.patch(ctx, crds, types.NamespacedName{Name: packageCRD},
		metadataPatch{Annotations: map[string]*string{migratedAnnotation: new("true")}})
}

// berthCRDs are those that `berth controller manifests` prints.
func berthCRDs(globalNamespace string) (manifest.Stream, error) {
	text, err := manifests.Build(manifests.Options{CRDsOnly: true, Namespace: environment.DefaultNamespace, GlobalNamespace: globalNamespace})
	if err != nil {
		return nil, err
	}
	return manifest.Parse(text)
}

func installCRDs(c cluster, definitions manifest.Stream, globalNamespace string) step {
	return step{"upgrade the App, PackageInstall and PackageRepository CRDs, and add those for Packages", func(ctx context.Context) error {
		for _, crd := range definitions {
			if err := installCRD(ctx, c, crd); err != nil {
				return err
			}
		}
		return disown(ctx, c, namespaces, globalNamespace)
	}}
}

func installCRD(ctx context.Context, c cluster, definition manifest.Document) error {
	crd, err := definition.Unstructured()
	if err != nil {
		return err
	}
	if _, err := c.Resource(crds).Apply(ctx, crd.GetName(), crd, metav1.ApplyOptions{FieldManager: crdManager, Force: true}); err != nil {
		return describe(err, "applying", crds, "", crd.GetName())
	}
	return disown(ctx, c, crds, crd.GetName())
}

// disown takes an object out of the kapp app that installed kapp-controller.
// Otherwise `kapp delete` of that app would take every App with it.
func disown(ctx context.Context, c cluster, resource schema.GroupVersionResource, name string) error {
	return c.patch(ctx, resource, types.NamespacedName{Name: name},
		metadataPatch{Labels: map[string]*string{kappAppLabel: nil, kappAssociationLabel: nil}})
}

// awaitServed waits until the CRDs answer in place of the APIService.
func awaitServed(ctx context.Context, c cluster) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, servedPeriod, servedTimeout, true, func(ctx context.Context) (bool, error) {
		for _, resource := range []schema.GroupVersionResource{packages, metadatas} {
			if _, last = c.Resource(resource).List(ctx, metav1.ListOptions{Limit: 1}); last != nil {
				return false, nil
			}
		}
		// Discovery follows the APIService that the API server makes for a CRD's group.
		_, last = c.Resource(apiServices).Get(ctx, apiServiceName, metav1.GetOptions{})
		return last == nil, nil
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the API server does not serve Packages: %w\n  check that nothing re-creates kapp-controller's APIService %s", last, apiServiceName)
	}
	return err
}
