package app

import (
	"errors"
	"fmt"
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy"
)

// judgeSlots fails the slots that have run out of time, and records each slot's
// state. The default slot speaks for the App, and sets the outcome.
func (s *appSync) judgeSlots(result deploy.Result) []deploy.SlotStatus {
	slots := slices.Clone(result.Slots)
	waitingSince := map[string]time.Time{}
	s.poll = 0
	s.slotFailed = false
	for i := range slots {
		slot := &slots[i]
		if slot.State == deploy.Progressing {
			waitingSince[slot.Name] = s.startOfWait(slot.Name, result)
			s.await(slot, time.Since(waitingSince[slot.Name]))
		}
		if slot.State == deploy.Failed {
			s.slotFailed = true
		}
	}
	s.waitingSince = waitingSince
	s.status.Slots = s.slotStatuses(slots, result)
	switch main := slots[0]; main.State {
	case deploy.Ready:
		s.outcome = report.Succeeded()
	case deploy.Progressing:
		s.outcome = report.Reconciling(main.Message)
	default:
		s.outcome = report.Failed(report.DeployFailed, errors.New(main.Message))
	}
	return slots
}

// startOfWait returns when a slot was last written to, or else first seen not to be ready.
func (s *appSync) startOfWait(slot string, result deploy.Result) time.Time {
	wrote := slices.ContainsFunc(result.Objects, func(o deploy.Status) bool { return o.Slot == slot && o.Action != deploy.None })
	if wrote {
		return time.Now()
	}
	if since, found := s.waitingSince[slot]; found {
		return since
	}
	if s.waitingSince == nil && !s.wasReady(slot) {
		// The wait began before the controller did.
		return result.Inventory.Changed
	}
	return time.Now()
}

func (s *appSync) wasReady(name string) bool {
	if name == kappctrl.DefaultSlot {
		return s.status.Is(kappctrl.ReconcileSucceeded)
	}
	return slices.ContainsFunc(s.status.Slots, func(slot kappctrl.SlotStatus) bool {
		return slot.Name == name && slot.State == kappctrl.SlotReady
	})
}

// await fails a slot that has run out of time, and otherwise sets when to look again.
// A slot that fails is still watched, and recovers when its objects do.
func (s *appSync) await(slot *deploy.SlotStatus, waited time.Duration) {
	timeout := s.target.Options.Timeout(slot.Applying)
	if timeout > 0 && waited >= timeout {
		slot.State = deploy.Failed
		slot.Message = fmt.Sprintf("timed out after %s waiting for %s", timeout, slot.Message)
		return
	}
	next := pollAfter(waited, s.target.Options.PollInterval)
	if timeout > 0 {
		next = min(next, timeout-waited)
	}
	if s.poll == 0 || next < s.poll {
		s.poll = next
	}
}

// pollAfter slows down as a wait goes on. Polls cover what no watch reports, and cost no request where one does.
func pollAfter(waited, shortest time.Duration) time.Duration {
	return max(min(waited/4, 15*time.Second), shortest, 100*time.Millisecond)
}
