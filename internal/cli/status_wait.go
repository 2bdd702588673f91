package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
)

// await reads the App again until it is ready or has failed, and returns the last status.
func (c *statusCommand) await(ctx context.Context, subject statusSubject, status appStatus) (appStatus, error) {
	options := deploy.Options{WaitTimeout: 15 * time.Minute, PollInterval: time.Second}
	if subject.app != nil {
		options = subject.app.Options
	}
	timeout := cmp.Or(c.waiting.timeout, options.WaitTimeout)
	deadline := time.Now().Add(timeout)
	pause := 50 * time.Millisecond
	said := ""
	for {
		switch {
		case status.State == deploy.Ready:
			return status, nil
		case status.hasSettled():
			return status, fmt.Errorf("%s: %s", subject.title, indent(status.unready))
		case time.Now().After(deadline):
			return status, fmt.Errorf("%s: timed out after %s; raise --wait-timeout, or pass --wait=false\n  %s", subject.title, timeout, indent(status.unready))
		}
		if status.unready != said {
			said = status.unready
			fmt.Fprintf(c.streams.Err, "%s %s\n", paint(c.streams.Err, faint, "waiting "), oneLine(said))
		}

		select {
		case <-ctx.Done():
			return status, errors.New("interrupted")
		case <-time.After(min(pause, time.Until(deadline))):
		}
		pause = min(2*pause, options.PollInterval)

		next, err := c.read(ctx, subject)
		if err == nil {
			status = next
		} else if !kube.Transient(err) && ctx.Err() == nil {
			return status, err
		}
	}
}

// hasSettled reports whether the App has failed, and nothing of it is still on its way.
func (s appStatus) hasSettled() bool {
	if s.State != deploy.Failed {
		return false
	}
	if s.ownFailure {
		return true
	}
	for _, slot := range s.Slots {
		if slot.State == deploy.Progressing {
			return false
		}
	}
	return true
}
