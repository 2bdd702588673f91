package slots

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render/steps"
)

// check refuses slots that would block the whole install.
func (e *Editor) check(ctx context.Context, install *packaging.PackageInstall) error {
	app, err := e.app(ctx, install)
	if err != nil {
		return fmt.Errorf("the slot cannot be checked against the package's steps: %w", err)
	}
	app.Spec.Slots = install.Spec.Slots
	_, err = steps.Slots(app)
	return err
}

// app returns the install's App, or the one that the controller is about to make.
func (e *Editor) app(ctx context.Context, install *packaging.PackageInstall) (*kappctrl.App, error) {
	app := &kappctrl.App{}
	if err := e.client.Get(ctx, e.name, app); client.IgnoreNotFound(err) != nil || err == nil {
		return app, err
	}
	var visible []datapackaging.Package
	for _, namespace := range []string{install.Namespace, catalog.GlobalNamespace} {
		var list datapackaging.PackageList
		if err := e.client.List(ctx, &list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		visible = append(visible, list.Items...)
	}
	withoutSlots := install.DeepCopy()
	withoutSlots.Spec.Slots = nil
	pkg, err := catalog.Select(withoutSlots, visible, "")
	if err != nil {
		return nil, err
	}
	app, _, err = catalog.BuildApp(withoutSlots, pkg)
	return app, err
}
