package app

import (
	"context"
	"time"

	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/pipeline"
)

// fetchPatience is how long a reconcile waits for its fetch. Most take less, being
// inline or cached. The others go on in the background, and hold up no other App.
const fetchPatience = 100 * time.Millisecond

// fetchJob is one fetch of an App's sources.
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

// fetchSources starts a fetch, or looks at the one that is under way.
func (s *appSync) fetchSources(ctx context.Context) (event, error) {
	if s.fetch == nil || s.fetch.inputs != s.inputs {
		s.cancelFetch()
		s.fetch = s.startFetch()
		s.awaitFetch(s.fetch)
	}
	job := s.fetch
	select {
	case <-job.done:
	default:
		// This keeps the App from being due again and again while it waits.
		s.schedule.Begin(s.inputs, s.period)
		return mustWait, nil
	}
	s.cancelFetch()
	s.beginSync()
	err := job.err
	summary := ""
	if err == nil {
		summary = job.fetched.Summary()
		err = s.target.CheckSources(job.fetched)
	}
	s.status.Fetch = report.Stage(job.started, summary, err)
	if err != nil {
		s.block(report.Failed(report.FetchFailed, err))
		return faulted, ctx.Err()
	}
	s.fetched = job.fetched
	s.fetchWarnings = job.fetched.Warnings
	return done, ctx.Err()
}

func (s *appSync) startFetch() *fetchJob {
	ctx, cancel := context.WithCancel(s.lifetime)
	job := &fetchJob{inputs: s.inputs, started: time.Now(), cancel: cancel, done: make(chan struct{})}
	// The job may outlast this reconcile, so it shares nothing that the reconcile changes.
	app := *s.app
	reconciler := s.Reconciler
	key := s.key
	current := s.target.Head
	go func() {
		defer close(job.done)
		_, placeholders := pullsecret.Assign(app.Name, app.Spec.Fetch)
		job.err = pullsecret.Create(ctx, reconciler.Client, &app, placeholders)
		if job.err != nil {
			return
		}
		job.fetched, job.err = reconciler.Environment.Fetch(ctx, key, app.Spec)
		if job.err == nil {
			job.fetched.ResolveKnownTags(ctx, current)
		}
	}()
	return job
}

// awaitFetch waits a moment for a job. If that is not enough, the job wakes the App when it ends.
func (s *appSync) awaitFetch(job *fetchJob) {
	select {
	case <-job.done:
	case <-time.After(fetchPatience):
		wake := s.wake
		key := s.key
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

// block notes why the App cannot reach its next revision. That stands until the next sync.
func (m *memory) block(reason report.State) { m.blocker = &reason }
