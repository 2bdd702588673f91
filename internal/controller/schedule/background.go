package schedule

import (
	"context"
	"time"
)

// patience is how long a reconcile waits for a Job. Most fetches take less, being
// inline or cached. The others go on in the background, and hold up no other resource.
const patience = 100 * time.Millisecond

// A Job is work, such as a fetch, that may outlast the reconcile that began it.
type Job[T any] struct {
	// Inputs are those of the sync that it is for.
	Inputs  string
	Started time.Time
	// Result and Err may be read once Done is true.
	Result T
	Err    error

	cancel context.CancelFunc
	done   chan struct{}
}

// Start runs work, and waits a moment for it. If that is not enough, wake is called
// when it ends. work must share nothing that the reconcile changes.
func Start[T any](ctx context.Context, inputs string, work func(context.Context) (T, error), wake func()) *Job[T] {
	ctx, cancel := context.WithCancel(ctx)
	job := &Job[T]{Inputs: inputs, Started: time.Now(), cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(job.done)
		job.Result, job.Err = work(ctx)
	}()
	select {
	case <-job.done:
	case <-time.After(patience):
		go func() {
			<-job.done
			wake()
		}()
	}
	return job
}

// Done reports whether the work has ended.
func (j *Job[T]) Done() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Cancel stops the work. It does nothing for a nil Job.
func (j *Job[T]) Cancel() {
	if j != nil {
		j.cancel()
	}
}
