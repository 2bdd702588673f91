package slots

import (
	"context"
	"fmt"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
)

// check refuses slots that would block the whole install.
func (e *Editor) check(ctx context.Context, install *packaging.PackageInstall) error {
	// Only the catalog knows whether a slot's version exists, and fits.
	for _, slot := range install.Spec.Slots {
		if slot.Version != "" {
			_, err := e.pipeline.Resolve(ctx, install)
			return err
		}
	}
	app, err := e.app(ctx, install)
	if err != nil {
		return fmt.Errorf("the slot cannot be checked against the package's steps: %w", err)
	}
	app.Spec.Slots = install.Spec.Slots
	return catalog.CheckSlots(app)
}

// app returns the install's App, or the one that the controller is about to make.
func (e *Editor) app(ctx context.Context, install *packaging.PackageInstall) (*kappctrl.App, error) {
	live, err := e.pipeline.Reader.App(ctx, e.name)
	if live != nil || err != nil {
		return live, err
	}
	withoutSlots := install.DeepCopy()
	withoutSlots.Spec.Slots = nil
	resolved, err := e.pipeline.Resolve(ctx, withoutSlots)
	return resolved.App, err
}
