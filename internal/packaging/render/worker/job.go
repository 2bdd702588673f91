package worker

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"time"

	"berth.dev/berth/internal/packaging/render"
)

// request and reply travel between a pool and a worker. The job and its
// outcome stay encoded, so a pool behind a socket relays them without parsing.
type request struct {
	Job    []byte
	Memory int64
}

type reply struct {
	Outcome []byte
	// CPU is the worker's total so far.
	CPU time.Duration
	// PanicIn names the function that panicked. There is no Outcome then.
	PanicIn string
	// Bloated says that the worker holds too much memory to be fair to another job.
	Bloated bool
}

// outcome is what render.Run returned.
type outcome struct {
	Result render.Result
	Failed bool
	Error  string
}

// A transport carries an encoded job to a worker and brings back its encoded outcome.
type transport func(ctx context.Context, job []byte) ([]byte, error)

// task is what an encoded job holds.
type task struct {
	Inputs render.Inputs
	// FilesAt is the socket that serves the files on the caller's disk, if there are any.
	FilesAt string
}

// run renders at the far end. sharedDir is a folder that both ends can see.
func (send transport) run(ctx context.Context, in render.Inputs, sharedDir string) (render.Result, error) {
	next := task{Inputs: in}
	if in.Files.HasFilesOnDisk() {
		socket, stop, err := serveFiles(in.Files, sharedDir)
		if err != nil {
			return render.Result{}, unavailable(err)
		}
		defer stop()
		next.FilesAt = socket
	}
	job, err := encode(&next)
	if err != nil {
		return render.Result{}, fmt.Errorf("encoding a render's inputs: %w", err)
	}
	encoded, err := send(ctx, job)
	if err != nil {
		return render.Result{}, err
	}
	out, err := decode[outcome](encoded)
	if err != nil {
		return render.Result{}, fmt.Errorf("decoding a render's result: %w", err)
	}
	if out.Failed {
		return out.Result, errors.New(out.Error)
	}
	return out.Result, nil
}

// perform is the far end of transport.run.
func perform(job []byte) ([]byte, error) {
	var out outcome
	next, err := decode[task](job)
	in := next.Inputs
	if next.FilesAt != "" {
		var hangUp func()
		in.Files, hangUp = reachFiles(in.Files, next.FilesAt)
		defer hangUp()
	}
	if err == nil {
		// A job is cancelled by killing its worker: not every engine can stop.
		out.Result, err = render.Run(context.Background(), in)
	}
	if err != nil {
		out.Failed, out.Error = true, err.Error()
	}
	return encode(&out)
}

func encode[T any](value *T) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	return buffer.Bytes(), err
}

func decode[T any](data []byte) (T, error) {
	var value T
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
