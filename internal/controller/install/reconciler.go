// Package install keeps an App for each PackageInstall, and reports the App's
// state on the install. It writes an install's spec only to remove a slot that has expired.
package install

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/packaging/pipeline"
)

// finalizer is kapp-controller's, so that either controller can release what the other held.
const finalizer = "finalizers.packageinstall.packaging.carvel.dev/delete"

// Reconciler reconciles PackageInstalls.
type Reconciler struct {
	report.Writer
	Environment     *environment.Environment
	GlobalNamespace string
	// Loading reports whether a repository is writing Packages to a namespace.
	Loading func(namespace string) bool

	kicks sync.Map // of types.NamespacedName to the time.Time when its App was seen paused by hand
}

// installSync is one reconcile of one install.
type installSync struct {
	*Reconciler
	install *packaging.PackageInstall
	// status is the one being built; install.Status is the one last saved.
	status packaging.PackageInstallStatus
	// app is nil while there is none.
	app *kappctrl.App
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	s := &installSync{Reconciler: r, install: &packaging.PackageInstall{}, app: &kappctrl.App{}}
	if err := r.Client.Get(ctx, request.NamespacedName, s.install); err != nil {
		r.kicks.Delete(request.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	s.status = *s.install.Status.DeepCopy()
	if err := r.Client.Get(ctx, request.NamespacedName, s.app); apierrors.IsNotFound(err) {
		s.app = nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	if s.install.DeletionTimestamp != nil {
		return reconcile.Result{}, s.finalize(ctx)
	}
	if err := r.AddFinalizer(ctx, s.install, finalizer); err != nil {
		return reconcile.Result{}, err
	}
	if wait := s.kickInProgress(); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	return s.run(ctx)
}

// kickInProgress returns how long to leave alone a pause that was set on the App
// itself. `kctrl app kick` sets one and removes it, and fails if it has gone in between.
func (s *installSync) kickInProgress() time.Duration {
	const grace = 3 * time.Second
	key := client.ObjectKeyFromObject(s.install)
	if !s.ownsApp() || !s.app.Spec.Paused || s.install.Spec.Paused || s.status.ObservedGeneration != s.install.Generation {
		s.kicks.Delete(key)
		return 0
	}
	since, _ := s.kicks.LoadOrStore(key, time.Now())
	return grace - time.Since(since.(time.Time))
}

// blocked is a fault of the install or its package, which trying again soon will not cure.
type blocked struct {
	reason string
	error
}

// errLoading postpones the choice of a version until the list of versions is whole.
var errLoading = errors.New("a repository is loading")

// errAppChanged means that the App changed during the reconcile, which has queued another.
var errAppChanged = errors.New("the App changed meanwhile")

const (
	loadingPoll = 500 * time.Millisecond
	// recheck catches what no watch reports: an upgrade of the cluster, or new settings.
	recheck = 5 * time.Minute
)

func (s *installSync) run(ctx context.Context) (reconcile.Result, error) {
	err := s.syncApp(ctx)
	var fault blocked
	switch {
	case err == nil:
		s.mirror()
		err = s.removeExpiredSlots(ctx)
	case errors.Is(err, errLoading), errors.Is(err, errAppChanged):
		return reconcile.Result{RequeueAfter: loadingPoll}, nil
	case errors.As(err, &fault) && fault.reason == pipeline.NoVersionSelected && s.app == nil && schedule.GraceLeft(s.install) > 0:
		// One `kubectl apply` may bring the Package after the install, and that is no failure.
		return reconcile.Result{RequeueAfter: loadingPoll}, nil
	case errors.As(err, &fault):
		// The running App is left alone, but a user must still be able to pause it.
		err = s.passOnSwitches(ctx)
		if err == nil {
			s.set(report.Failed(fault.reason, fault))
		}
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		return reconcile.Result{RequeueAfter: loadingPoll}, nil
	default:
		s.set(report.Failed("AppNotWritten", err))
	}
	if err := errors.Join(err, s.save(ctx)); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: recheck, Priority: new(handler.LowPriority)}, nil
}

// mirror reports the App's state, once the App has seen its latest spec.
func (s *installSync) mirror() {
	app := s.app.Status
	s.status.Warnings = report.Warnings(s.status.Warnings, app.Warnings)
	s.status.ObjectsStatus = app.ObjectsStatus
	switch {
	case s.app.DeletionTimestamp != nil && s.install.DeletionTimestamp == nil && !app.Is(kappctrl.DeleteFailed):
		s.set(report.Reconciling(fmt.Sprintf("App %s is being deleted, and will be made again", s.app.Name)))
	case app.ObservedGeneration != s.app.Generation:
		s.set(report.Reconciling(""))
	default:
		report.Mirror(&s.status.Status, s.install.Generation, app.Status)
	}
}

func (s *installSync) set(state report.State) {
	report.Set(&s.status.Status, s.install.Generation, state)
	if len(s.install.Spec.Slots) > 0 {
		report.SetSlots(&s.status.Status, s.install.Status.Status, s.status.Slots)
	}
}

func (s *installSync) save(ctx context.Context) error {
	if err := report.Save(ctx, s.Writer, s.install, s.install.Status, s.status); err != nil {
		return err
	}
	s.Announce(ctx, s.install, s.install.Status.Status, s.status.Status)
	return nil
}
