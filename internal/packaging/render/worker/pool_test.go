package worker

import (
	"context"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"berth.dev/berth/internal/packaging/render"
)

func TestWorkerGivesWhatRenderGives(t *testing.T) {
	bothWays(t, Options{}, func(t *testing.T, runner Runner) {
		for _, template := range []string{greeting, "#@ print('noise')\n" + greeting, "#@ fail(data.values.password)"} {
			want, wantErr := render.Run(t.Context(), inputs(t, template))
			got, err := runner.Run(t.Context(), inputs(t, template))
			if _, stopped := errors.AsType[*Failure](err); stopped || (err == nil) != (wantErr == nil) || err != nil && err.Error() != wantErr.Error() {
				t.Errorf("%s: err = %v, want %v", template, err, wantErr)
			}
			if !reflect.DeepEqual(got.Objects, want.Objects) || !reflect.DeepEqual(got.Masker.Secrets, want.Masker.Secrets) {
				t.Errorf("%s: got %+v, want %+v", template, got, want)
			}
		}
		if stats := awaitStats(t, runner, func(s Stats) bool { return s.Jobs == 3 }); stats.Started != 1 || stats.Busy != 0 || stats.CPU <= 0 {
			t.Errorf("one worker should have done it all: %+v", stats)
		}
	})
}

func TestLoopIsStoppedAtTheTimeLimit(t *testing.T) {
	bothWays(t, Options{Timeout: 300 * time.Millisecond}, func(t *testing.T, runner Runner) {
		_, err := runner.Run(t.Context(), inputs(t, loop))
		expectFailure(t, err, TimedOut, "time limit of 300ms")
		awaitStats(t, runner, func(s Stats) bool { return s.Workers == 0 && s.Killed[TimedOut] == 1 })
	})
}

func TestHoardIsStoppedAtTheMemoryLimit(t *testing.T) {
	bothWays(t, Options{Size: 1, Memory: 128 << 20}, func(t *testing.T, runner Runner) {
		for _, template := range []string{hoard, "#@ huge = 'x' * 500000000\n" + loop} {
			_, err := runner.Run(t.Context(), inputs(t, template))
			expectFailure(t, err, OutOfMemory, "memory limit of 128Mi")
			expectRenders(t, runner)
		}
	})
}

func TestGarbageDoesNotCountAgainstTheMemoryLimit(t *testing.T) {
	const churn = "#@ sizes = [len('x' * 100000) for i in range(5000)]\n"
	if _, err := newPool(t, Options{Memory: 128 << 20}).Run(t.Context(), inputs(t, churn+greeting)); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyTheJobOfADeadWorkerFails(t *testing.T) {
	bothWays(t, Options{Size: 2, Timeout: time.Hour}, func(t *testing.T, runner Runner) {
		looping := start(t.Context(), runner, inputs(t, loop))
		victim := awaitStats(t, runner, func(s Stats) bool { return s.Busy == 1 }).PIDs[0]
		expectRenders(t, runner)

		kill(t, victim)
		expectFailure(t, <-looping, Crashed, "the render worker died")
		expectRenders(t, runner)
		awaitStats(t, runner, func(s Stats) bool { return s.Started == 2 && s.Workers == 1 && s.Killed[Crashed] == 1 })
	})
}

func TestWorkerThatDiedIdleFailsNoJob(t *testing.T) {
	pool := newPool(t, Options{Size: 1})
	expectRenders(t, pool)
	kill(t, awaitStats(t, pool, func(s Stats) bool { return s.Workers == 1 }).PIDs[0])
	awaitStats(t, pool, func(s Stats) bool { return s.Workers == 0 })
	expectRenders(t, pool)
}

func TestCancellingKillsTheWorkerAndFreesTheQueue(t *testing.T) {
	bothWays(t, Options{Size: 1, Timeout: time.Hour}, func(t *testing.T, runner Runner) {
		running, cancelRunning := context.WithCancel(t.Context())
		looping := start(running, runner, inputs(t, loop))
		awaitStats(t, runner, func(s Stats) bool { return s.Busy == 1 })
		waiting, cancelWaiting := context.WithCancel(t.Context())
		abandoned, patient := start(waiting, runner, inputs(t, loop)), start(t.Context(), runner, inputs(t, greeting))
		awaitStats(t, runner, func(s Stats) bool { return s.Waiting == 2 && s.Workers == 1 })

		cancelWaiting()
		awaitStats(t, runner, func(s Stats) bool { return s.Waiting == 1 })
		cancelRunning()
		if a, b, c := <-abandoned, <-looping, <-patient; !errors.Is(a, context.Canceled) || !errors.Is(b, context.Canceled) || c != nil {
			t.Fatalf("errors: %v, %v, %v", a, b, c)
		}
		awaitStats(t, runner, func(s Stats) bool { return s.Started == 2 && s.Killed[Canceled] == 1 })
	})
}

func TestManyJobsShareFewWorkers(t *testing.T) {
	pool := newPool(t, Options{Size: 2})
	var jobs []<-chan error
	for range 50 {
		jobs = append(jobs, start(t.Context(), pool, inputs(t, greeting)))
	}
	for _, job := range jobs {
		if err := <-job; err != nil {
			t.Error(err)
		}
	}
	if stats, _ := pool.Stats(t.Context()); stats.Started > 2 || stats.Jobs != 50 {
		t.Errorf("stats = %+v", stats)
	}
}

func TestCloseEndsRunningAndWaitingJobs(t *testing.T) {
	pool := newPool(t, Options{Size: 1, Timeout: time.Hour})
	first, second := start(t.Context(), pool, inputs(t, loop)), start(t.Context(), pool, inputs(t, loop))
	awaitStats(t, pool, func(s Stats) bool { return s.Busy == 1 && s.Waiting == 1 })
	if err := pool.Close(); err != nil {
		t.Fatal(err)
	}
	expectFailure(t, <-first, Unavailable, "shutting down")
	expectFailure(t, <-second, Unavailable, "shutting down")
	awaitStats(t, pool, func(s Stats) bool { return s.Workers == 0 && s.Busy == 0 })
}

func TestMissingProgramIsNoFaultOfTheJob(t *testing.T) {
	_, err := newPool(t, Options{Command: []string{"/no/such/berth"}}).Run(t.Context(), inputs(t, greeting))
	expectFailure(t, err, Unavailable, "/no/such/berth")
}

func TestPanicIsReportedByPlaceAndNotByValue(t *testing.T) {
	answer, err := handle(request{Memory: math.MaxInt64}, explode)
	if err != nil {
		t.Fatal(err)
	}
	expectFailure(t, panicked(answer.PanicIn), Crashed, "panicked in berth.dev/berth/internal/packaging/render/worker.explode")
}

func explode([]byte) ([]byte, error) { panic(password) }

func TestUselessLimitsAreRefused(t *testing.T) {
	for want, options := range map[string]Options{"at least 1": {Size: -1}, "positive": {Timeout: -1}, "at least 64Mi": {Memory: 512}} {
		if _, err := NewPool(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: err = %v, want %q", options, err, want)
		}
	}
}
