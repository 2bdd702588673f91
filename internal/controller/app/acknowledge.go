package app

import (
	"context"
	"time"

	"berth.dev/berth/internal/controller/report"
)

// acknowledge says at once that a new spec is being worked on, since a fetch may take minutes.
func (s *appSync) acknowledge(ctx context.Context) error {
	edited := s.status.ObservedGeneration != s.app.Generation
	firstSight := s.specDigest == [len(s.specDigest)]byte{}
	if edited || firstSight {
		digest := digestOfSpec(s.app.Spec)
		// A kick pauses and resumes, and so makes a new generation of the same spec.
		if digest == s.specDigest {
			s.schedule.WaitForKctrl()
			s.kicked = true
			s.failedRender = failedRender{}
		}
		s.specDigest = digest
	}
	if !edited {
		return nil
	}
	if s.status.ObservedGeneration == 0 {
		s.delayFirstStatus(ctx)
		return nil
	}
	return s.report(ctx, report.Reconciling(""))
}

// firstStatusDelay is how long a new App may have no status. Most are deployed sooner, and need only one write.
const firstStatusDelay = time.Second

// delayedStatus is a write that a timer makes unless it is stopped first.
type delayedStatus struct {
	timer *time.Timer
	write func()
	// done is closed once write has run.
	done chan struct{}
}

// delayFirstStatus acknowledges a new App only if this reconcile turns out to be slow.
func (s *appSync) delayFirstStatus(ctx context.Context) {
	report.Set(&s.status.Status, s.app.Generation, report.Reconciling(""))
	// The timer's goroutine shares nothing that the reconcile changes.
	app := s.app.DeepCopy()
	status := *s.status.DeepCopy()
	done := make(chan struct{})
	write := func() {
		defer close(done)
		// If this fails, the next reconcile finds no status and tries again.
		_ = report.Save(ctx, s.Writer, app, app.Status, status)
	}
	s.firstStatus = &delayedStatus{timer: time.AfterFunc(firstStatusDelay, write), write: write, done: done}
}

// settleFirstStatus ends the delay, so that its write cannot overtake a later one. If no other status is to follow, it is written now.
func (s *appSync) settleFirstStatus(nothingFollows bool) {
	if s.firstStatus == nil {
		return
	}
	if unwritten := s.firstStatus.timer.Stop(); !unwritten {
		<-s.firstStatus.done
	} else if nothingFollows {
		s.firstStatus.write()
	}
}
