package cli

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/dependency"
	"berth.dev/berth/internal/packaging/deploy"
)

// applied is how an App of this command fared, for those that depend on it.
type applied struct {
	version string
	failed  bool
}

// checkDependencies refuses an App whose dependencies are not ready.
func (c *applyCommand) checkDependencies(ctx context.Context, app *local.App) error {
	resource := app.Inputs.App
	var errs []error
	for _, on := range resource.Spec.DependsOn {
		name := dependency.Target(resource, on)
		fault, err := c.faultOf(ctx, name, on)
		if err != nil {
			fault = fmt.Sprintf("cannot be checked: %v", err)
		}
		if fault != "" {
			errs = append(errs, fmt.Errorf("%s: spec.dependsOn: %s %s", app.Title, name, fault))
		}
	}
	return errors.Join(errs...)
}

// faultOf says why a dependency does not do, or returns "".
func (c *applyCommand) faultOf(ctx context.Context, name types.NamespacedName, on kappctrl.Dependency) (string, error) {
	if earlier, isInput := c.applied[name]; isInput && earlier.failed {
		return "has failed", nil
	} else if isInput {
		return dependency.VersionFault(on, earlier.version), nil
	}
	elsewhere := c.inputs
	elsewhere.request.Namespace = name.Namespace
	app, err := elsewhere.placeByName(ctx, c.streams, name.Name)
	if err != nil {
		return "", err
	}
	// A controller speaks for the App, if one has it. Otherwise its objects do.
	if live := app.resource; live.UID != "" {
		if !dependency.IsReady(live.Status.Status, live.Generation) {
			return "is not ready; see `berth status`", nil
		}
		return dependency.VersionFault(on, live.Annotations[catalog.VersionAnnotation]), nil
	}
	if !app.installed() {
		return "is not installed; install it first, or add it to the input with -f", nil
	}
	return faultOfObjects(ctx, app, on)
}

func faultOfObjects(ctx context.Context, app *placedApp, on kappctrl.Dependency) (string, error) {
	result, err := app.Status(ctx, app.inventory)
	if err != nil {
		return "", err
	}
	if result.State() != deploy.Ready {
		return "is not ready: " + indent(result.Summary()), nil
	}
	if on.Version == "" {
		return "", nil
	}
	listing, err := app.Revisions.List(ctx)
	version := ""
	if latest := listing.History.Latest(); latest != nil {
		version = latest.Version
	}
	return dependency.VersionFault(on, version), err
}
