package app

import (
	"context"
	"time"

	"berth.dev/berth/internal/packaging/deploy"
)

// withCauses puts the deepest cause in the message of each object that is not
// healthy. It reads as the App's identity, and reads nothing while all are healthy.
func (s *appSync) withCauses(ctx context.Context, result deploy.Result) deploy.Result {
	timeout := s.target.Options.WaitTimeout
	timedOut := false
	for _, since := range s.waitingSince {
		if timeout > 0 && time.Since(since) >= timeout {
			timedOut = true
		}
	}
	return s.causes.Explain(ctx, s.target.App, result, timedOut)
}
