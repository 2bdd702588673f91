package app

import (
	"context"
	"errors"
	"time"

	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render/worker"
)

// failedRender saves running a broken template again at each retry.
type failedRender struct {
	inputs string
	err    error
	until  time.Time
}

// render makes and stores the next revision, unless the current one answers the App's inputs.
func (s *appSync) render(ctx context.Context) (event, error) {
	started := time.Now()
	next, err := s.nextRevision(ctx)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	s.status.Template = report.Stage(started, "", err)
	if err != nil {
		s.block(report.Failed(report.TemplateFailed, err))
		return faulted, nil
	}
	if next == nil {
		return done, nil
	}
	// An edit must not come between storing a revision and knowing that it is stored.
	err = s.commit(s.canceled, next)
	if pipeline.IsStale(err) || s.canceled.Err() != nil {
		return "", errors.Join(err, s.canceled.Err())
	}
	if err != nil {
		s.block(s.deployFailed(started, err))
		return faulted, nil
	}
	return done, nil
}

// nextRevision returns nil if there is no need for one.
func (s *appSync) nextRevision(ctx context.Context) (*revision.Revision, error) {
	current := s.target.Head
	request := pipeline.Request{
		App:    s.app,
		Target: s.target,
		// A rollback that a person asked for outlasts a pause.
		RetryRejected: s.kicked && current != nil && current.Record.Rollback.Automatic(),
	}
	build, err := s.Environment.Pipeline.Prepare(request, s.fetched)
	if err != nil {
		return nil, err
	}
	s.followFields(build.Inputs)
	upToDate, err := build.UpToDate(ctx)
	if upToDate || err != nil {
		return nil, err
	}
	inputs := build.InputsDigest + s.inputs
	if s.failedRender.inputs == inputs && time.Now().Before(s.failedRender.until) {
		return nil, s.failedRender.err
	}
	s.failedRender = failedRender{}
	err = build.Render(ctx)
	// A template that asks the cluster may get another answer at the next try.
	if err != nil && ctx.Err() == nil && recurs(err) && len(build.Inputs.Answers) == 0 {
		s.failedRender = failedRender{inputs: inputs, err: err, until: time.Now().Add(s.period)}
	}
	return build.Revision, err
}

// recurs reports whether the same inputs would fail in the same way.
func recurs(err error) bool {
	if failure, stopped := errors.AsType[*worker.Failure](err); stopped {
		return failure.Reason == worker.TimedOut || failure.Reason == worker.OutOfMemory
	}
	_, registryFailed := errors.AsType[*pipeline.ImageError](err)
	_, clusterFailed := errors.AsType[*pipeline.LookupError](err)
	return !registryFailed && !clusterFailed
}

// commit stores a revision, unless deploy refuses it as a whole. The one before it then stays current, and is still repaired.
func (s *appSync) commit(ctx context.Context, next *revision.Revision) error {
	if !s.target.Applied(s.deployed.Inventory, next.Head()) {
		desired := s.target.Desired(next)
		desired.Retry = s.kicked
		plan, err := s.target.Plan(ctx, s.deployed.Inventory, desired)
		if err != nil {
			return err
		}
		s.plan = plan
	}
	damage := s.target.Damage
	if err := s.target.Commit(ctx, next); err != nil {
		s.plan = nil
		return err
	}
	if damage != nil {
		s.Warn(ctx, s.app, "RevisionDamaged", damage.Error()+"; the App was rendered again, with the generated values of its live Secrets")
	}
	s.isNew = false
	return nil
}
