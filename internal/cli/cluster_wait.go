package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// waitFlags say whether and how long to wait for the cluster.
type waitFlags struct {
	wait    bool
	timeout time.Duration
}

func (f *waitFlags) register(cmd *cobra.Command, byDefault bool, until string) {
	cmd.Flags().BoolVar(&f.wait, "wait", byDefault, "wait until "+until)
	cmd.Flags().DurationVar(&f.timeout, "wait-timeout", 0, "give up on an App after this long (default its --wait-timeout in rawOptions, or 15m)")
}

// follower calls deploy until an App has got where it is going, and says what happens on the way.
type follower struct {
	app *placedApp
	out io.Writer
	// shown holds the warnings that have been printed, and waiting what each object was last said to wait for.
	warn    func(string)
	shown   map[string]bool
	waiting map[manifest.ID]string
}

func newFollower(streams Streams, app *placedApp, shown []string) *follower {
	f := &follower{app: app, out: streams.Err, warn: streams.warn, shown: map[string]bool{}, waiting: map[manifest.ID]string{}}
	for _, warning := range shown {
		f.shown[warning] = true
	}
	return f
}

var errTimedOut = errors.New("timed out")

// follow repeats call until no slot is making progress, and returns the last result.
// timeoutFor says how long, from the start, a result may still be making progress.
func (f *follower) follow(ctx context.Context, timeoutFor func(deploy.Result) time.Duration, call func() (deploy.Result, error)) (deploy.Result, error) {
	started := time.Now()
	var causes deploy.CauseSearch
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, f.app.Options.PollInterval) {
		result, err := call()
		timeout := timeoutFor(result)
		deadline := started.Add(timeout)
		timedOut := time.Now().After(deadline)
		result = causes.Explain(ctx, *f.app.App, result, timedOut)
		f.app.inventory = result.Inventory
		f.app.Watch = trustReady
		f.show(result)
		moving := slices.ContainsFunc(result.Slots, func(s deploy.SlotStatus) bool { return s.State == deploy.Progressing })
		switch {
		case ctx.Err() != nil:
			return result, errors.New("interrupted; run the command again to carry on")
		case err != nil && !kube.Transient(err):
			return result, err
		case err == nil && !moving && result.State() == deploy.Ready:
			return result, nil
		case err == nil && !moving:
			return result, errors.New(indent(result.Summary()))
		case timedOut:
			return result, fmt.Errorf("%w after %s; raise --wait-timeout, or pass --wait=false\n  %w", errTimedOut, timeout, cmp.Or(err, errors.New(indent(result.Summary()))))
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}

// trustReady stands in for a watch while polling: an object that has been seen ready is not read again.
func trustReady(entry inventory.Entry) (*inventory.Observation, bool) {
	return &inventory.Observation{ResourceVersion: entry.ResourceVersion, Fields: entry.Fields}, entry.State == deploy.Ready
}

var pastTense = map[deploy.Action]string{
	deploy.Create: "created", deploy.Update: "updated", deploy.Replace: "replaced",
	deploy.Adopt: "adopted", deploy.Delete: "deleted", deploy.Orphan: "orphaned", deploy.Run: "started",
}

func (f *follower) show(result deploy.Result) {
	for _, warning := range result.Warnings {
		if !f.shown[warning] {
			f.shown[warning] = true
			f.warn(f.app.title + ": " + warning)
		}
	}
	for _, object := range result.Objects {
		if object.Action != deploy.None {
			f.line(actionStyles[object.Action], pastTense[object.Action], object.ID.String())
		}
	}
	for _, object := range result.Objects {
		last, waited := f.waiting[object.ID]
		switch {
		case object.State == deploy.Progressing && !object.Blocked && object.Message != last:
			f.waiting[object.ID] = object.Message
			f.line(faint, "waiting", object.ID.String()+": "+object.Message)
		case object.State == deploy.Ready && waited:
			delete(f.waiting, object.ID)
			f.line(green, "ready", object.ID.String())
		}
	}
}

func (f *follower) line(s style, verb, text string) {
	fmt.Fprintf(f.out, "%s %s\n", paint(f.out, s, fmt.Sprintf("%-8s", verb)), text)
}
