package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/pipeline"
)

// deploy moves the cluster toward the current revision, and judges how far it has come.
func (s *appSync) deploy(ctx context.Context) (event, error) {
	slots, err := s.converge(ctx, s.kicked)
	if errors.Is(err, pipeline.ErrNoRevision) {
		return revisionLost, nil
	}
	if err != nil {
		return "", err
	}
	s.kicked = false
	s.rollback, err = s.findRollback(ctx, slots)
	if err != nil {
		s.outcome.Message += "\nit cannot be rolled back: " + err.Error()
	}
	if s.rollback != nil {
		return rejected, nil
	}
	if s.reportRollback() {
		return wentBack, nil
	}
	switch s.outcome.Condition {
	case kappctrl.ReconcileSucceeded:
		return done, nil
	case kappctrl.Reconciling:
		return mustWait, nil
	}
	return faulted, nil
}

// repair looks after the current revision's objects while the App cannot reach its next revision.
func (s *appSync) repair(ctx context.Context) (event, error) {
	// What blocks the App may be its last deploy, whose error must stay.
	deployStatus := s.status.Deploy
	if s.canRepair() {
		_, err := s.converge(ctx, false)
		if err != nil && !errors.Is(err, pipeline.ErrNoRevision) {
			return "", err
		}
	}
	if s.fetch != nil {
		return mustWait, nil
	}
	if s.awaited != "" {
		s.outcome = report.WaitingFor(s.awaited)
		return dependencyAwaited, nil
	}
	s.outcome = *s.blocker
	if s.outcome.Reason == report.DeployFailed {
		s.status.Deploy = deployStatus
	}
	if damage := s.target.Damage; damage != nil {
		s.outcome.Message += "\nnothing is repaired meanwhile, because " + damage.Error()
	}
	return faulted, nil
}

// canRepair is false if the App's deploy options have changed. They may have
// been meant for the next revision, and a failed sync changes nothing in the cluster.
func (s *appSync) canRepair() bool {
	current := s.target.Head
	if current == nil {
		return false
	}
	inv := s.deployed.Inventory
	applied := inv.Settled && inv.Digest == current.Digest
	return !applied || s.target.Current(inv, current.Digest)
}

// converge applies what is due of the current revision, sets the outcome, and returns
// how each slot stands. With the revision applied and no drift it makes no request.
func (s *appSync) converge(ctx context.Context, retry bool) ([]deploy.SlotStatus, error) {
	slots, err := s.convergeOnce(ctx, retry)
	if err != nil || !s.target.ShiftTraffic(slots) {
		return slots, err
	}
	// A canary has become ready, or is no longer so.
	return s.convergeOnce(ctx, false)
}

func (s *appSync) convergeOnce(ctx context.Context, retry bool) ([]deploy.SlotStatus, error) {
	started := time.Now()
	defer s.Metrics.Observe("deploy", started)
	current := s.target.Head
	if current == nil {
		return nil, pipeline.ErrNoRevision
	}
	applied := s.target.Applied(s.deployed.Inventory, current)
	if applied && !retry {
		result, err := s.target.Check(ctx, s.deployed.Inventory)
		if err != nil || len(result.Drifted()) == 0 {
			return s.judge(ctx, started, result, err)
		}
		if !s.repairs.Allow() {
			return s.postponeRepair(ctx, started, result)
		}
	}
	shiftsTraffic := !applied && s.target.Current(s.deployed.Inventory, current.Digest)
	wasReady := !shiftsTraffic && s.deployed.Inventory.Digest == current.Digest && s.status.Is(kappctrl.Ready)
	result, err := s.apply(ctx, retry)
	if errors.Is(err, pipeline.ErrNoRevision) {
		return nil, err
	}
	s.deployWarnings = result.Warnings
	s.announce(ctx, result, applied && !retry || wasReady)
	return s.judge(ctx, started, result, err)
}

// apply carries out the plan that was made for a new revision, or else plans anew.
func (s *appSync) apply(ctx context.Context, retry bool) (deploy.Result, error) {
	if plan := s.plan; plan != nil {
		s.plan = nil
		return s.target.Apply(ctx, plan)
	}
	current, err := s.target.Revision(ctx)
	if err != nil {
		return deploy.Result{Inventory: s.deployed.Inventory}, err
	}
	desired := s.target.Desired(current)
	desired.Retry = retry
	return s.target.Sync(ctx, s.deployed.Inventory, desired)
}

func (s *appSync) announce(ctx context.Context, result deploy.Result, isRepair bool) {
	switch {
	case !result.Wrote():
	case isRepair:
		s.Metrics.Repairs.Inc()
		s.Note(ctx, s.app, "DriftRepaired", changes(result))
	case s.status.ConsecutiveReconcileSuccesses > 0:
		s.Note(ctx, s.app, "Applied", changes(result))
	}
}

func (s *appSync) postponeRepair(ctx context.Context, started time.Time, result deploy.Result) ([]deploy.SlotStatus, error) {
	if _, err := s.judge(ctx, started, result, nil); err != nil {
		return nil, err
	}
	message := fmt.Sprintf("%s, so its repair is put off; "+
		"if another controller sets one of its fields, leave that field out of the templates", result.Fight())
	s.outcome = report.Reconciling(message)
	s.poll = repairInterval
	return nil, nil
}

// judge turns the result of a deploy into the App's outcome. It returns an error only if the deploy must be run again.
func (s *appSync) judge(ctx context.Context, started time.Time, result deploy.Result, err error) ([]deploy.SlotStatus, error) {
	s.track(ctx, result.Inventory)
	if pipeline.IsStale(err) {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	current := s.target.Head
	s.status.Revision = current.Record.Number
	s.status.Warnings = report.Warnings(s.fetchWarnings, current.Warnings, s.target.Warnings, s.target.HistoryWarnings(), s.PreviewWarnings(s.key), s.deployWarnings)
	if err != nil {
		s.outcome = s.deployFailed(started, err)
		return nil, nil
	}
	result = s.withCauses(ctx, result)
	slots := s.judgeSlots(result)
	s.describe(started, result, s.outcome)
	return slots, s.target.Conclude(ctx, slots)
}

// findRollback returns the revision that takes back the failed slots, or nil.
func (s *appSync) findRollback(ctx context.Context, slots []deploy.SlotStatus) (*revision.Revision, error) {
	failures := s.target.DeployFailures(slots)
	if len(failures) == 0 {
		return nil, nil
	}
	// An App that keeps failing must not read its history each time that it is woken.
	question := fmt.Sprint(s.status.Revision, slices.Sorted(maps.Keys(failures)))
	if question == s.noRollback {
		return nil, nil
	}
	rollback, err := s.target.RollBackFailures(ctx, slots)
	if rollback == nil && err == nil {
		s.noRollback = question
	}
	return rollback, err
}

// rollBack stores the revision that findRollback made.
func (s *appSync) rollBack(ctx context.Context) (event, error) {
	err := s.commit(ctx, s.rollback)
	if pipeline.IsStale(err) || ctx.Err() != nil {
		return "", errors.Join(err, ctx.Err())
	}
	if err != nil {
		s.outcome = report.Failed(report.DeployFailed, fmt.Errorf("%s\nit cannot be rolled back: %w", s.outcome.Message, err))
		return faulted, nil
	}
	s.Warn(ctx, s.app, kappctrl.RolledBack, s.rollback.Record.Cause)
	return done, nil
}

// reportRollback makes the outcome say so if the default slot is not at what the spec describes.
func (s *appSync) reportRollback() bool {
	rollback := s.target.Head.Record.Rollback
	if rollback == nil || rollback.To == 0 {
		return false
	}
	message := fmt.Sprintf("rolled back to revision %d by hand; the next change of inputs deploys", rollback.To)
	if rollback.Automatic() {
		message = fmt.Sprintf("rolled back to revision %d: %s", rollback.To, rollback.Errors[kappctrl.DefaultSlot])
	}
	if s.outcome.Message != "" {
		message += "\nthe rollback is not ready: " + s.outcome.Message
	}
	s.outcome = report.Failed(kappctrl.RolledBack, errors.New(message))
	return true
}
