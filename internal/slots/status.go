package slots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/render/steps"
)

// List returns the default slot and then the others by name, as the controller last saw them.
func List(install *packaging.PackageInstall) []kappctrl.SlotStatus {
	var all []kappctrl.SlotStatus
	names := slices.Collect(maps.Keys(install.Spec.Slots))
	// The previews of pull requests are in the status alone.
	for _, status := range install.Status.Slots {
		if status.Name != kappctrl.DefaultSlot && install.Spec.Previews != nil {
			names = append(names, status.Name)
		}
	}
	slices.Sort(names)
	for _, name := range append([]string{kappctrl.DefaultSlot}, slices.Compact(names)...) {
		status, ok := statusOf(install, name)
		if !ok {
			status = kappctrl.SlotStatus{Name: name, Slug: steps.Slug(name), State: kappctrl.SlotProgressing, Message: "not applied yet"}
			if name == kappctrl.DefaultSlot {
				status.State = stateOf(install)
				status.Message = install.Status.UsefulErrorMessage
				status.Version = install.Status.Version
			}
		}
		all = append(all, status)
	}
	return all
}

func statusOf(install *packaging.PackageInstall, name string) (kappctrl.SlotStatus, bool) {
	at := slices.IndexFunc(install.Status.Slots, func(slot kappctrl.SlotStatus) bool { return slot.Name == name })
	if at < 0 {
		return kappctrl.SlotStatus{}, false
	}
	return install.Status.Slots[at], true
}

// stateOf returns the state of the whole install.
func stateOf(install *packaging.PackageInstall) kappctrl.SlotState {
	for _, condition := range install.Status.Conditions {
		switch condition.Type {
		case kappctrl.ReconcileSucceeded:
			return kappctrl.SlotReady
		case kappctrl.ReconcileFailed:
			return kappctrl.SlotFailed
		}
	}
	return kappctrl.SlotProgressing
}

// Wait returns once the controller has seen a generation, and the slot is
// ready, or gone if the spec no longer has it.
func (e *Editor) Wait(ctx context.Context, name string, generation int64) error {
	const interval = 250 * time.Millisecond
	awaited := "the controller has not seen the change"
	for {
		install, err := e.Install(ctx)
		if err == nil && install.Status.ObservedGeneration >= generation {
			awaited, err = verdict(install, name)
			if awaited == "" && err == nil {
				return nil
			}
		}
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("slot %s: %w", name, err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("slot %s: %w: %s", name, context.Cause(ctx), awaited)
		case <-time.After(interval):
		}
	}
}

// verdict returns what is still awaited, or why to stop waiting.
func verdict(install *packaging.PackageInstall, name string) (awaited string, err error) {
	_, wanted := install.Spec.Slots[name]
	status, reported := statusOf(install, name)
	switch state := stateOf(install); {
	case install.Spec.Paused || install.Spec.Canceled:
		return "", errors.New("the change is saved, but the install is paused")
	case state == kappctrl.SlotFailed:
		return "", fmt.Errorf("the change is saved, but the whole install fails: %s", install.Status.UsefulErrorMessage)
	case state != kappctrl.SlotReady:
		// Until then the slots' states may be those of an earlier generation.
		return cmp.Or(install.Status.Condition(kappctrl.Ready).Message, atWork), nil
	case name == kappctrl.DefaultSlot:
		return "", nil
	case wanted && (status.State == kappctrl.SlotFailed || status.State == kappctrl.SlotExpired):
		return "", errors.New(status.Message)
	case wanted && status.State == kappctrl.SlotReady, !wanted && !reported:
		return "", nil
	}
	return cmp.Or(status.Message, atWork), nil
}

const atWork = "the controller is at work"
