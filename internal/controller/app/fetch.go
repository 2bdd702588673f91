package app

import (
	"context"

	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/packaging/pipeline"
)

// fetchJob is one fetch of an App's sources.
type fetchJob = schedule.Job[*pipeline.Fetched]

// fetchSources starts a fetch, or looks at the one that is under way.
func (s *appSync) fetchSources(ctx context.Context) (event, error) {
	if s.fetch == nil || s.fetch.Inputs != s.inputs {
		s.cancelFetch()
		s.fetch = s.startFetch()
	}
	job := s.fetch
	if !job.Done() {
		// This keeps the App from being due again and again while it waits.
		s.schedule.Begin(s.inputs, s.period)
		return mustWait, nil
	}
	s.cancelFetch()
	s.beginSync()
	err := job.Err
	summary := ""
	if err == nil {
		summary = job.Result.Summary()
		err = s.target.CheckSources(job.Result)
	}
	s.status.Fetch = report.Stage(job.Started, summary, err)
	if err != nil {
		s.block(report.Failed(report.FetchFailed, err))
		return faulted, ctx.Err()
	}
	s.fetched = job.Result
	s.fetchWarnings = job.Result.Warnings
	return done, ctx.Err()
}

func (s *appSync) startFetch() *fetchJob {
	// The job may outlast this reconcile, so it shares nothing that the reconcile changes.
	app := *s.app
	reconciler := s.Reconciler
	key := s.key
	current := s.target.Head
	fetch := func(ctx context.Context) (*pipeline.Fetched, error) {
		_, placeholders := pullsecret.Assign(app.Name, app.Spec.Fetch)
		if err := pullsecret.Create(ctx, reconciler.Client, &app, placeholders); err != nil {
			return nil, err
		}
		fetched, err := reconciler.Environment.Fetch(ctx, key, app.Spec)
		if err == nil {
			fetched.ResolveKnownTags(ctx, current)
		}
		return fetched, err
	}
	return schedule.Start(s.lifetime, s.inputs, fetch, func() { reconciler.wake(key) })
}

func (m *memory) cancelFetch() {
	m.fetch.Cancel()
	m.fetch = nil
}

// block notes why the App cannot reach its next revision. That stands until the next sync.
func (m *memory) block(reason report.State) { m.blocker = &reason }
