// Package worker runs renders in child processes, because a template is
// untrusted code that may loop, fill memory or crash its engine.
//
// A Pool owns the children. Each takes one job at a time on its standard input
// (Serve), and one that passes a limit is killed, so that only its job fails.
// Listen puts a Pool behind a Unix socket, for a container that holds no
// credentials, and Dial reaches it there.
package worker

import (
	"context"
	"time"

	"berth.dev/berth/internal/packaging/render"
)

// Runner renders somewhere else than in the calling process. It is safe for
// concurrent use.
type Runner interface {
	// Run is render.Run. A job that was stopped returns a *Failure, or the
	// context's error if that was the cause.
	Run(ctx context.Context, in render.Inputs) (render.Result, error)
	Stats(ctx context.Context) (Stats, error)
	Close() error
}

// Stats describes a pool now, and what it has done since it started.
type Stats struct {
	// Workers are alive, Busy of them hold a job, and Waiting jobs have no worker yet.
	Workers int
	Busy    int
	Waiting int
	// PIDs are those of the live workers, as the pool's process sees them.
	PIDs []int

	Started int64
	Jobs    int64
	// Killed counts the jobs that cost a worker its life.
	Killed map[Reason]int64
	// CPU is the user and system time of all workers, up to each one's last job.
	CPU time.Duration
}

// Reason says why a job did not run to its end.
type Reason string

const (
	TimedOut    Reason = "TimedOut"
	OutOfMemory Reason = "OutOfMemory"
	Crashed     Reason = "Crashed"
	// Canceled appears in Stats alone: the caller gets its context's error.
	Canceled Reason = "Canceled"
	// Unavailable is no fault of the job: no worker could be started or reached.
	Unavailable Reason = "Unavailable"
)

// Failure is the error of a job that did not run to its end. Its message holds
// nothing that the job read or wrote.
type Failure struct {
	Reason  Reason
	Message string
	cause   error
}

func (f *Failure) Error() string { return f.Message }

func (f *Failure) Unwrap() error { return f.cause }

func unavailable(err error) *Failure {
	return &Failure{Reason: Unavailable, Message: "no render worker is available: " + err.Error(), cause: err}
}
