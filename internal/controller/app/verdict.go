package app

import (
	"errors"
	"fmt"
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/render/steps"
)

// verdict lets the default slot speak for the App, and records each slot's own state.
func (p *pass) verdict(result deploy.Result) outcome {
	var verdict outcome
	slots := slices.Clone(result.Slots)
	waiting := map[string]time.Time{}
	for i := range slots {
		slot := &slots[i]
		if slot.State == deploy.Progressing {
			waiting[slot.Name] = p.waitingSince(slot.Name, result)
			verdict.poll = p.await(slot, time.Since(waiting[slot.Name]), verdict.poll)
		}
		verdict.slotFailed = verdict.slotFailed || slot.State == deploy.Failed
	}
	p.waiting = waiting
	p.status.Slots = p.slotStatuses(slots, result)
	switch main := slots[0]; main.State {
	case deploy.Ready:
		verdict.State = report.Succeeded()
	case deploy.Progressing:
		verdict.State = report.Reconciling(main.Message)
	default:
		verdict.State = report.Failed(report.DeployFailed, errors.New(main.Message))
	}
	return verdict
}

// waitingSince returns when a slot was last written to, or else first seen not to be ready.
func (p *pass) waitingSince(slot string, result deploy.Result) time.Time {
	wrote := slices.ContainsFunc(result.Objects, func(o deploy.Status) bool { return o.Slot == slot && o.Action != deploy.None })
	if since, found := p.waiting[slot]; found && !wrote {
		return since
	}
	if p.waiting == nil && !wrote && !p.wasReady(slot) {
		// The wait began before the controller did.
		return result.Inventory.Changed
	}
	return time.Now()
}

func (p *pass) wasReady(slot string) bool {
	if slot == kappctrl.DefaultSlot {
		return p.status.Is(kappctrl.ReconcileSucceeded)
	}
	return slices.ContainsFunc(p.status.Slots, func(s kappctrl.SlotStatus) bool { return s.Name == slot && s.State == kappctrl.SlotReady })
}

// await fails a slot that has run out of time, and otherwise returns when to look again.
// A slot that fails is still watched, and recovers when its objects do.
func (p *pass) await(slot *deploy.SlotStatus, waited, poll time.Duration) time.Duration {
	timeout := p.target.Options.WaitTimeout
	if timeout > 0 && waited >= timeout {
		slot.State, slot.Message = deploy.Failed, fmt.Sprintf("timed out after %s waiting for %s", timeout, slot.Message)
		return poll
	}
	next := pollAfter(waited, p.target.Options.PollInterval)
	if timeout > 0 {
		next = min(next, timeout-waited)
	}
	if poll > 0 {
		return min(poll, next)
	}
	return next
}

// pollAfter slows down as a wait goes on. Polls cover what no watch reports, and cost no request where one does.
func pollAfter(waited, shortest time.Duration) time.Duration {
	return max(min(waited/4, 15*time.Second), shortest, 100*time.Millisecond)
}

func (p *pass) slotStatuses(slots []deploy.SlotStatus, result deploy.Result) (statuses []kappctrl.SlotStatus) {
	if len(slots) == 1 && len(p.app.Spec.Slots) == 0 {
		return nil
	}
	objects := map[string]int{}
	for i := range result.Inventory.Entries {
		if entry := &result.Inventory.Entries[i]; entry.UID != "" {
			objects[entry.Slot]++
		}
	}
	for _, slot := range slots {
		statuses = append(statuses, kappctrl.SlotStatus{
			Name: slot.Name, Slug: steps.Slug(slot.Name), Objects: objects[slot.Name],
			State: kappctrl.SlotState(slot.State), Message: report.SlotMessage(slot.Message),
		})
	}
	return statuses
}
