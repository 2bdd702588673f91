package install

import (
	"context"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/catalog"
)

// handOver makes the App say what the install and its package do.
func (p *pass) handOver(ctx context.Context) error {
	p.status.Warnings = nil
	if p.manuallyControlled() {
		p.status.Warnings = []string{"the install is ignored while its App has the annotation " + catalog.ManuallyControlledAnnotation}
		return nil
	}
	if p.app != nil && p.app.DeletionTimestamp != nil {
		return p.handOverIdentity(ctx)
	}
	desired, err := p.build(ctx)
	if err != nil {
		return err
	}
	if err := p.write(ctx, desired); err != nil {
		return err
	}
	version := desired.Annotations[catalog.VersionAnnotation]
	if last := p.status.Version; last != "" && last != version {
		p.Note(ctx, p.install, "VersionChanged", fmt.Sprintf("From %s to %s", last, version))
	}
	p.status.Version, p.status.LastAttemptedVersion = version, version
	return nil
}

func (p *pass) manuallyControlled() bool {
	return p.app != nil && metav1.HasAnnotation(p.app.ObjectMeta, catalog.ManuallyControlledAnnotation)
}

func (p *pass) build(ctx context.Context) (*kappctrl.App, error) {
	picked, err := p.pick(ctx)
	if err != nil {
		return nil, err
	}
	app, warnings, err := catalog.BuildApp(p.install, picked)
	if err != nil {
		return nil, blocked{"InvalidInstall", err}
	}
	p.status.Warnings = warnings
	if app.Spec.SyncPeriod == nil {
		settings, err := p.Preparer.Settings(ctx)
		if err != nil {
			return nil, err
		}
		app.Spec.SyncPeriod = &metav1.Duration{Duration: settings.InstallPeriod()}
	}
	var placeholders []string
	app.Spec.Fetch, placeholders = pullsecret.Assign(app.Name, app.Spec.Fetch)
	return app, pullsecret.Create(ctx, p.Client, p.install, placeholders)
}

func (p *pass) write(ctx context.Context, desired *kappctrl.App) error {
	if p.app == nil {
		if err := controllerutil.SetControllerReference(p.install, desired, p.Client.Scheme()); err != nil {
			return err
		}
		if err := p.Client.Create(ctx, desired); err != nil {
			return fmt.Errorf("creating the App: %w", err)
		}
		p.app = desired
		return nil
	}
	updated := p.app.DeepCopy()
	if err := controllerutil.SetControllerReference(p.install, updated, p.Client.Scheme()); err != nil {
		return blocked{"AppTaken", fmt.Errorf("an App of this name belongs to something else; rename the install: %w", err)}
	}
	// Other annotations stay: a hold is one.
	if updated.Annotations == nil {
		updated.Annotations = map[string]string{}
	}
	maps.Copy(updated.Annotations, desired.Annotations)
	updated.Spec = desired.Spec
	return p.update(ctx, updated)
}

func (p *pass) update(ctx context.Context, updated *kappctrl.App) error {
	if equality.Semantic.DeepEqual(updated, p.app) {
		return nil
	}
	if err := p.Client.Update(ctx, updated); err != nil {
		return fmt.Errorf("updating the App: %w", err)
	}
	p.app = updated
	return nil
}

func (p *pass) ownsApp() bool { return p.app != nil && metav1.IsControlledBy(p.app, p.install) }

// handOverSwitches passes on the settings that change no object.
func (p *pass) handOverSwitches(ctx context.Context) error {
	if !p.ownsApp() {
		return nil
	}
	updated, from := p.app.DeepCopy(), p.install.Spec
	updated.Spec.Paused, updated.Spec.Canceled, updated.Spec.NoopDelete = from.Paused, from.Canceled, from.NoopDelete
	return p.update(ctx, updated)
}

// handOverIdentity passes on the settings that can free a deletion that is stuck.
func (p *pass) handOverIdentity(ctx context.Context) error {
	if !p.ownsApp() {
		return nil
	}
	updated, from := p.app.DeepCopy(), p.install.Spec
	// Once deleting, someone may have set noopDelete on the App itself.
	byHand := p.app.DeletionTimestamp != nil || p.manuallyControlled()
	updated.Spec.NoopDelete = from.NoopDelete || byHand && updated.Spec.NoopDelete
	if !p.manuallyControlled() {
		updated.Spec.ServiceAccountName, updated.Spec.Cluster = from.ServiceAccountName, from.Cluster
	}
	return client.IgnoreNotFound(p.update(ctx, updated))
}

// finalize holds the install until its App has gone, so that a failure to delete shows on both.
func (p *pass) finalize(ctx context.Context) error {
	if !p.ownsApp() || controllerutil.ContainsFinalizer(p.install, metav1.FinalizerOrphanDependents) {
		return p.RemoveFinalizer(ctx, p.install, finalizer)
	}
	if err := p.handOverIdentity(ctx); err != nil {
		return err
	}
	if p.app.DeletionTimestamp == nil {
		if err := p.Client.Delete(ctx, p.app, client.Preconditions{UID: &p.app.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the App: %w", err)
		}
	}
	if app := p.app.Status; app.Is(kappctrl.DeleteFailed) && app.ObservedGeneration == p.app.Generation {
		report.Mirror(&p.status.Status, p.install.Generation, app.Status)
	} else {
		report.Set(&p.status.Status, p.install.Generation, report.Deleting(""))
	}
	return p.save(ctx)
}
