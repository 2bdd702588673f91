package repository

import (
	"context"

	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/pipeline"
)

// memory is what is kept of one repository between its reconciles.
type memory struct {
	schedule schedule.Schedule
	// fetch is set while one is under way, and until a reconcile has taken its result.
	fetch *fetchJob
}

// fetchJob is one fetch of a repository's source.
type fetchJob = schedule.Job[*pipeline.Fetched]

// finishedFetch returns nil while the fetch is under way. That wakes the repository when it ends.
func (s *repositorySync) finishedFetch(inputs string) *fetchJob {
	if s.fetch == nil || s.fetch.Inputs != inputs {
		s.cancelFetch()
		s.fetch = s.startFetch(inputs)
	}
	job := s.fetch
	if !job.Done() {
		return nil
	}
	s.cancelFetch()
	return job
}

func (s *repositorySync) startFetch(inputs string) *fetchJob {
	repository := s.repository.DeepCopy()
	reconciler := s.Reconciler
	key := s.key()
	fetch := func(ctx context.Context) (*pipeline.Fetched, error) {
		spec := catalog.RepositoryFetch(repository)
		_, placeholders := pullsecret.Assign(repository.Name, spec.Fetch)
		if err := pullsecret.Create(ctx, reconciler.Client, repository, placeholders); err != nil {
			return nil, err
		}
		return reconciler.Environment.Fetch(ctx, key, spec)
	}
	return schedule.Start(s.lifetime, inputs, fetch, func() { reconciler.wake(key) })
}

func (m *memory) cancelFetch() {
	m.fetch.Cancel()
	m.fetch = nil
}
