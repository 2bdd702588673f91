package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/environment"
)

// checkCluster turns what would be a stream of retries in the log into one error at the start.
func checkCluster(ctx context.Context, m manager.Manager, options Options) error {
	for _, kind := range []schema.GroupVersionKind{
		kappctrl.GroupVersion.WithKind("App"),
		packaging.GroupVersion.WithKind("PackageInstall"),
		packaging.GroupVersion.WithKind("PackageRepository"),
		datapackaging.GroupVersion.WithKind("Package"),
		datapackaging.GroupVersion.WithKind("PackageMetadata"),
	} {
		if err := awaitKind(ctx, m.GetRESTMapper(), kind); err != nil {
			return err
		}
	}
	env, err := environment.New(environment.Options{Config: m.GetConfig(), ConfigNamespaces: options.ConfigNamespaces})
	if err != nil {
		return err
	}
	_, err = env.Settings(ctx)
	return err
}

// crdPatience covers a CRD that was applied a moment before the controller started.
const crdPatience = 5 * time.Second

func awaitKind(ctx context.Context, mapper meta.RESTMapper, kind schema.GroupVersionKind) (err error) {
	_ = wait.PollUntilContextTimeout(ctx, crdPatience/10, crdPatience, true, func(context.Context) (bool, error) {
		_, err = mapper.RESTMapping(kind.GroupKind(), kind.Version)
		return !meta.IsNoMatchError(err), nil
	})
	switch {
	case meta.IsNoMatchError(err):
		return errors.New("the cluster does not serve " + kind.GroupKind().String() + `
  on a new cluster, run: berth controller manifests --crds-only | kubectl apply --server-side -f -
  on one that kapp-controller has run on, run: berth controller migrate`)
	case err != nil:
		return fmt.Errorf("asking the cluster for %s: %w", kind.GroupKind(), err)
	}
	return nil
}
