package deploy

import (
	"context"
	"time"
)

// The bounds of the pause between two searches for causes during one wait.
const (
	// A rollout that ends within the shortest pause is never searched.
	shortestSearchPause = 3 * time.Second
	longestSearchPause  = 30 * time.Second
)

// CauseSearch paces the searches for causes while someone waits for an App and
// asks about it again and again. Its zero value is ready for use.
type CauseSearch struct {
	causes Causes
	// began is when the App was first seen unhealthy, or last written to.
	began    time.Time
	searched time.Time
	// endings counts the failed objects and the timeout, as of the last call.
	endings int
}

// Explain returns result with the causes in its messages. It searches anew if
// that is due. It also does when an object has just failed or the wait has just
// timed out, since the caller may then not ask again.
func (s *CauseSearch) Explain(ctx context.Context, app App, result Result, timedOut bool) Result {
	if result.State() == Ready {
		*s = CauseSearch{}
		return result
	}
	if s.began.IsZero() || result.Wrote() {
		*s = CauseSearch{began: time.Now()}
	}
	endings := 0
	if timedOut {
		endings++
	}
	for _, object := range result.Objects {
		if object.State == Failed {
			endings++
		}
	}
	if endings > s.endings || s.isDue() {
		s.causes = app.FindCauses(ctx, result)
		s.searched = time.Now()
	}
	s.endings = endings
	return result.WithCauses(s.causes)
}

// isDue slows down as a wait goes on.
func (s *CauseSearch) isDue() bool {
	waited := time.Since(s.began)
	pause := min(max(waited/3, shortestSearchPause), longestSearchPause)
	return waited >= shortestSearchPause && time.Since(s.searched) >= pause
}
