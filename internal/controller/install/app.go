package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/pipeline"
)

// syncApp makes the App say what the install and its package do.
func (s *installSync) syncApp(ctx context.Context) error {
	s.status.Warnings = nil
	if s.manuallyControlled() {
		s.status.Warnings = []string{"the install is ignored while its App has the annotation " + catalog.ManuallyControlledAnnotation}
		return nil
	}
	if s.app != nil && s.app.DeletionTimestamp != nil {
		return s.passOnIdentity(ctx)
	}
	desired, err := s.build(ctx)
	if err != nil {
		return err
	}
	if err := s.write(ctx, desired); err != nil {
		return err
	}
	version := desired.Annotations[catalog.VersionAnnotation]
	if last := s.status.Version; last != "" && last != version {
		s.Note(ctx, s.install, "VersionChanged", fmt.Sprintf("From %s to %s", last, version))
	}
	s.status.Version = version
	s.status.LastAttemptedVersion = version
	return nil
}

func (s *installSync) manuallyControlled() bool {
	return s.app != nil && metav1.HasAnnotation(s.app.ObjectMeta, catalog.ManuallyControlledAnnotation)
}

func (s *installSync) build(ctx context.Context) (*kappctrl.App, error) {
	resolved, err := s.resolve(ctx)
	if err != nil {
		return nil, err
	}
	app := resolved.App
	s.status.Warnings = resolved.Warnings
	if app.Spec.SyncPeriod == nil {
		settings, err := s.Environment.Settings(ctx)
		if err != nil {
			return nil, err
		}
		app.Spec.SyncPeriod = &metav1.Duration{Duration: settings.InstallPeriod()}
	}
	var placeholders []string
	app.Spec.Fetch, placeholders = pullsecret.Assign(app.Name, app.Spec.Fetch)
	return app, pullsecret.Create(ctx, s.Client, s.install, placeholders)
}

// resolve picks no other version while a repository is loading. Half a
// repository would have the install climb through old versions.
func (s *installSync) resolve(ctx context.Context) (pipeline.Resolved, error) {
	namespaces, err := s.Environment.Pipeline.VisibleNamespaces(ctx, s.install.Namespace)
	if err != nil {
		return pipeline.Resolved{}, err
	}
	// This is asked before and after, in case a load ends or begins in between.
	wasLoading := slices.ContainsFunc(namespaces, s.Loading)
	resolved, err := s.Environment.Pipeline.Resolve(ctx, s.install)
	loading := wasLoading || slices.ContainsFunc(namespaces, s.Loading)
	if loading && (err != nil || resolved.Package.Spec.Version != s.status.Version) {
		return resolved, errLoading
	}
	if fault, lasting := errors.AsType[*pipeline.InstallError](err); lasting {
		return resolved, blocked{fault.Reason, fault}
	}
	return resolved, err
}

func (s *installSync) write(ctx context.Context, desired *kappctrl.App) error {
	if err := controllerutil.SetControllerReference(s.install, desired, s.Client.Scheme()); err != nil {
		return blocked{"AppTaken", fmt.Errorf("an App of this name belongs to something else; rename the install: %w", err)}
	}
	if desired.UID != "" {
		// What was decided about the App holds only for the version of it that was seen.
		if s.app == nil || s.app.ResourceVersion != desired.ResourceVersion {
			return errAppChanged
		}
		return s.update(ctx, desired)
	}
	if err := s.Client.Create(ctx, desired); err != nil {
		return fmt.Errorf("creating the App: %w", err)
	}
	s.app = desired
	return nil
}

func (s *installSync) update(ctx context.Context, updated *kappctrl.App) error {
	if equality.Semantic.DeepEqual(updated, s.app) {
		return nil
	}
	if err := s.Client.Update(ctx, updated); err != nil {
		return fmt.Errorf("updating the App: %w", err)
	}
	s.app = updated
	return nil
}

func (s *installSync) ownsApp() bool { return s.app != nil && metav1.IsControlledBy(s.app, s.install) }

// passOnSwitches passes on the settings that change no object.
func (s *installSync) passOnSwitches(ctx context.Context) error {
	if !s.ownsApp() {
		return nil
	}
	updated := s.app.DeepCopy()
	from := s.install.Spec
	updated.Spec.Paused = from.Paused
	updated.Spec.Canceled = from.Canceled
	updated.Spec.NoopDelete = from.NoopDelete
	return s.update(ctx, updated)
}

// passOnIdentity passes on the settings that can free a deletion that is stuck.
func (s *installSync) passOnIdentity(ctx context.Context) error {
	if !s.ownsApp() {
		return nil
	}
	updated := s.app.DeepCopy()
	from := s.install.Spec
	// Once deleting, someone may have set noopDelete on the App itself.
	byHand := s.app.DeletionTimestamp != nil || s.manuallyControlled()
	updated.Spec.NoopDelete = from.NoopDelete || byHand && updated.Spec.NoopDelete
	if !s.manuallyControlled() {
		updated.Spec.ServiceAccountName = from.ServiceAccountName
		updated.Spec.Cluster = from.Cluster
	}
	return client.IgnoreNotFound(s.update(ctx, updated))
}

// finalize holds the install until its App has gone, so that a failure to delete shows on both.
func (s *installSync) finalize(ctx context.Context) error {
	if !s.ownsApp() || controllerutil.ContainsFinalizer(s.install, metav1.FinalizerOrphanDependents) {
		return s.RemoveFinalizer(ctx, s.install, finalizer)
	}
	if err := s.passOnIdentity(ctx); err != nil {
		return err
	}
	if s.app.DeletionTimestamp == nil {
		if err := s.Client.Delete(ctx, s.app, client.Preconditions{UID: &s.app.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the App: %w", err)
		}
	}
	if app := s.app.Status; app.Is(kappctrl.DeleteFailed) && app.ObservedGeneration == s.app.Generation {
		report.Mirror(&s.status.Status, s.install.Generation, app.Status)
	} else {
		report.Set(&s.status.Status, s.install.Generation, report.Deleting(""))
	}
	return s.save(ctx)
}
