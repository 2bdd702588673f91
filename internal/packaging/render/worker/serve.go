package worker

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// idleBeforeShrinking is how long a worker keeps its heap for a next job.
const idleBeforeShrinking = 3 * time.Second

// Serve makes this process a worker of the pool that started it. It returns
// when standard input ends, even in the middle of a job: that is how a worker
// dies with its parent. The process must then exit.
func Serve() error {
	replies := gob.NewEncoder(os.Stdout)
	// Whatever an engine prints must not land among the replies.
	os.Stdout = os.Stderr
	volunteerForOOMKiller()
	// A render makes much garbage beside a small live heap. The limit still holds.
	debug.SetGCPercent(200)

	requests := make(chan request)
	ended := make(chan error, 2)
	go func() { ended <- receive(gob.NewDecoder(os.Stdin), requests) }()
	go func() { ended <- answer(requests, replies) }()
	if err := <-ended; !errors.Is(err, io.EOF) {
		return fmt.Errorf("talking to the worker pool: %w", err)
	}
	return nil
}

// ServeIfChild serves and exits if a pool started this process with the default
// Command. A test binary calls it first in TestMain.
func ServeIfChild() {
	if !slices.Equal(os.Args[1:], childArgs) {
		return
	}
	if err := Serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func receive(from *gob.Decoder, requests chan<- request) error {
	for {
		var next request
		if err := from.Decode(&next); err != nil {
			return err
		}
		requests <- next
	}
}

func answer(requests <-chan request, replies *gob.Encoder) error {
	shrink := time.AfterFunc(idleBeforeShrinking, debug.FreeOSMemory)
	for next := range requests {
		shrink.Stop()
		answer, err := handle(next, perform)
		if err != nil {
			return err
		}
		answer.Bloated = bloated(next.Memory)
		answer.CPU = ownCPU()
		if err := replies.Encode(answer); err != nil {
			return err
		}
		shrink.Reset(idleBeforeShrinking)
	}
	return nil
}

func handle(next request, perform func(job []byte) ([]byte, error)) (answer reply, err error) {
	defer enforceMemory(next.Memory)()
	defer func() {
		// The panic's value is dropped, since it may quote a Secret.
		if recover() != nil {
			answer.PanicIn = panickingFunction()
		}
	}()
	answer.Outcome, err = perform(next.Job)
	return answer, err
}

// panickingFunction must be called directly by the function that recovers.
func panickingFunction() string {
	const skipped = 3 // runtime.Callers, this function and its caller
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return frame.Function
		}
	}
}
