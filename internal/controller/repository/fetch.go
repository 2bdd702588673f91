package repository

import (
	"context"
	"time"

	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/pipeline"
)

// fetchPatience is how long a reconcile waits for its fetch. A slower one goes
// on in the background, and holds up no other repository.
const fetchPatience = 100 * time.Millisecond

// memory is what is kept of one repository between its reconciles.
type memory struct {
	schedule schedule.Schedule
	// fetch is set while one is under way, and until a reconcile has taken its result.
	fetch *fetchJob
}

// fetchJob is one fetch of a repository's source.
type fetchJob struct {
	// inputs are those of the sync that it is for.
	inputs  string
	started time.Time
	cancel  context.CancelFunc

	// done is closed once the result is set.
	done    chan struct{}
	fetched *pipeline.Fetched
	err     error
}

// finishedFetch returns nil while the fetch is under way. That wakes the repository when it ends.
func (s *repositorySync) finishedFetch(inputs string) *fetchJob {
	if s.fetch == nil || s.fetch.inputs != inputs {
		s.cancelFetch()
		s.fetch = s.startFetch(inputs)
		s.awaitFetch(s.fetch)
	}
	job := s.fetch
	select {
	case <-job.done:
		s.cancelFetch()
		return job
	default:
		return nil
	}
}

func (s *repositorySync) startFetch(inputs string) *fetchJob {
	ctx, cancel := context.WithCancel(s.lifetime)
	job := &fetchJob{inputs: inputs, started: time.Now(), cancel: cancel, done: make(chan struct{})}
	// The job may outlast this reconcile, so it shares nothing that the reconcile changes.
	repository := s.repository.DeepCopy()
	reconciler := s.Reconciler
	key := s.key()
	go func() {
		defer close(job.done)
		spec := catalog.RepositoryFetch(repository)
		_, placeholders := pullsecret.Assign(repository.Name, spec.Fetch)
		job.err = pullsecret.Create(ctx, reconciler.Client, repository, placeholders)
		if job.err == nil {
			job.fetched, job.err = reconciler.Environment.Fetch(ctx, key, spec)
		}
	}()
	return job
}

func (s *repositorySync) awaitFetch(job *fetchJob) {
	select {
	case <-job.done:
	case <-time.After(fetchPatience):
		wake := s.wake
		key := s.key()
		go func() {
			<-job.done
			wake(key)
		}()
	}
}

func (m *memory) cancelFetch() {
	if m.fetch != nil {
		m.fetch.cancel()
		m.fetch = nil
	}
}
