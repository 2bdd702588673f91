package repository

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/report"
)

// repositorySync is one reconcile of one repository.
type repositorySync struct {
	*Reconciler
	*memory
	repository *packaging.PackageRepository
	// status is the one being built; repository.Status is the one last saved.
	status packaging.PackageRepositoryStatus
}

func (s *repositorySync) key() client.ObjectKey { return client.ObjectKeyFromObject(s.repository) }

func (s *repositorySync) run(ctx context.Context) (reconcile.Result, error) {
	if s.status.ObservedGeneration != s.repository.Generation {
		s.schedule.WaitForKctrl()
		if err := s.report(ctx, report.Reconciling("")); err != nil {
			return reconcile.Result{}, err
		}
	}
	if wait := s.schedule.Postponed(); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	versions, err := s.Environment.Versions(ctx, s.repository.Namespace, inputsOf(s.repository))
	if err != nil {
		return reconcile.Result{}, err
	}
	inputs := fmt.Sprint(s.repository.UID, " ", s.repository.Generation, " ", versions)
	idle := s.fetch == nil && !s.schedule.Due(inputs)
	if idle && s.undisturbed(ctx) {
		return s.schedule.Result(0), nil
	}
	settings, err := s.Environment.Settings(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	job := s.finishedFetch(inputs)
	if job == nil {
		return reconcile.Result{}, nil
	}
	s.schedule.Begin(inputs, settings.RepositoryPeriod(s.repository.Spec.SyncPeriod))
	state := s.sync(ctx, job)
	if state.IsFailure() {
		s.schedule.Fail()
	} else {
		s.schedule.Succeed()
	}
	report.Conclude(&s.status.SyncStatus, state)
	if err := s.report(ctx, state); err != nil {
		s.schedule.Expire()
		return reconcile.Result{}, err
	}
	return s.schedule.Result(0), nil
}

// undisturbed reports whether a change to the namespace's Packages leaves this repository nothing to do.
func (s *repositorySync) undisturbed(ctx context.Context) bool {
	if !s.status.Is(kappctrl.Ready) {
		// Its backoff will try again soon enough.
		return true
	}
	kept, found := s.kept(s.key())
	if !found {
		return false
	}
	plan, err := s.plan(ctx, kept.offered)
	return err == nil && plan.writes() == 0 && len(plan.conflicts) == 0
}

// sync removes no Package unless the fetch and the render both succeed.
func (s *repositorySync) sync(ctx context.Context, job *fetchJob) report.State {
	offer, state := s.load(ctx, job)
	if state.IsFailure() {
		return state
	}
	started := time.Now()
	plan, err := s.plan(ctx, offer.offered)
	if err == nil {
		err = offer.masker.Error(s.carryOut(ctx, plan))
	}
	summary := fmt.Sprintf("%d Packages and PackageMetadata: %s", len(offer.offered), plan)
	s.status.Deploy = &kappctrl.DeployStatus{StageStatus: *report.Stage(started, summary, err), Finished: true}
	if err != nil {
		return report.Failed(report.DeployFailed, err)
	}
	if plan.writes() > 0 && s.status.Is(kappctrl.Ready) {
		s.Note(ctx, s.repository, "Applied", summary)
	}
	return report.Succeeded()
}

func (s *repositorySync) plan(ctx context.Context, offered items) (plan, error) {
	live, err := liveItems(ctx, s.Client, s.repository.Namespace)
	if err != nil {
		return plan{}, err
	}
	var all packaging.PackageRepositoryList
	if err := s.Client.List(ctx, &all, client.InNamespace(s.repository.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return plan{}, err
	}
	var neighbours []items
	for _, other := range all.Items {
		if theirs, found := s.kept(client.ObjectKeyFromObject(&other)); found && other.Name != s.repository.Name && other.DeletionTimestamp == nil {
			neighbours = append(neighbours, theirs.offered)
		}
	}
	return newPlan(s.key().String(), offered, live, neighbours), nil
}

func (s *repositorySync) carryOut(ctx context.Context, plan plan) error {
	if plan.writes() > 0 {
		s.writing.Store(s.key(), true)
		defer s.writing.Delete(s.key())
	}
	return plan.carryOut(ctx, s.Client)
}

func (s *repositorySync) finalize(ctx context.Context) error {
	if !s.status.Is(kappctrl.DeleteFailed) {
		if err := s.report(ctx, report.Deleting("")); err != nil {
			return err
		}
	}
	plan, err := s.plan(ctx, nil)
	if err != nil {
		return err
	}
	if err := s.carryOut(ctx, plan); err != nil {
		if !apierrors.IsConflict(err) {
			err = errors.Join(err, s.report(ctx, report.DeleteFailed(err)))
		}
		return err
	}
	return s.RemoveFinalizer(ctx, s.repository, Finalizer)
}

func (s *repositorySync) report(ctx context.Context, state report.State) error {
	report.Set(&s.status.Status, s.repository.Generation, state)
	return s.save(ctx)
}

func (s *repositorySync) save(ctx context.Context) error {
	if err := report.Save(ctx, s.Writer, s.repository, s.repository.Status, s.status); err != nil {
		return err
	}
	s.Announce(ctx, s.repository, s.repository.Status.Status, s.status.Status)
	s.repository.Status = *s.status.DeepCopy()
	return nil
}
