package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// IsStale reports whether an error means that someone else has deployed the App meanwhile. Load it again.
func IsStale(err error) bool {
	return errors.Is(err, inventory.ErrStale) || errors.Is(err, revision.ErrTaken)
}

// Commit makes a revision the current one. Call it before any of its objects is
// written, so that after a crash the same revision is carried on with.
func (t *Target) Commit(ctx context.Context, next *revision.Revision) error {
	if t.Head != nil && next == t.revision {
		return nil
	}
	if err := t.store(ctx, next); err != nil {
		return err
	}
	afterSuccess := t.Head != nil && t.Head.Record.Outcome.State == revision.Succeeded
	t.setCurrent(next)
	t.Damage = nil
	// The history was pruned at that success, so the objects need not wait for it now.
	if afterSuccess {
		return nil
	}
	return t.prune(ctx)
}

func (t *Target) store(ctx context.Context, next *revision.Revision) error {
	err := t.renumberIfRefused(ctx, next)
	if err == nil {
		err = t.Revisions.Create(ctx, next)
	}
	switch {
	case err == nil:
		t.storage = inCluster
		t.refusal = ""
		t.latest = next.Record.Number
		t.untidy = t.untidy || t.latest > t.Resource.Spec.HistoryLimit()
	case kube.IsMissingNamespace(err):
		t.storage = awaitingNamespace
	case apierrors.IsForbidden(err):
		t.storage = inMemory
		t.refusal = historyWarning(err)
	default:
		return err
	}
	return nil
}

// renumberIfRefused is for an App that may have gained the right to its history, and does not know which number is free.
func (t *Target) renumberIfRefused(ctx context.Context, next *revision.Revision) error {
	if t.refusal == "" {
		return nil
	}
	listing, err := t.Revisions.List(ctx)
	if latest := listing.History.Latest(); latest != nil {
		next.Record.Number = latest.Number + 1
	}
	return err
}

func (t *Target) prune(ctx context.Context) error {
	if !t.untidy || t.storage != inCluster {
		return nil
	}
	err := t.Revisions.Prune(ctx, t.Resource.Spec.HistoryLimit())
	// A history that grows is a lesser harm than a deploy that stops.
	if err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	t.untidy = false
	return nil
}

// Conclude records how the current revision's slots have fared so far, and prunes the history
// once the deploy has ended. It makes no request when there is nothing new to do.
func (t *Target) Conclude(ctx context.Context, slots []deploy.SlotStatus) error {
	if t.Head == nil || len(slots) == 0 {
		return nil
	}
	if t.storage == awaitingNamespace && t.revision != nil {
		if err := t.store(ctx, t.revision); err != nil {
			return err
		}
	}
	if err := t.recordOutcome(ctx, slots); err != nil {
		return err
	}
	if t.Head.Record.Outcome.State == revision.Deploying {
		return nil
	}
	return t.prune(ctx)
}

func (t *Target) recordOutcome(ctx context.Context, slots []deploy.SlotStatus) error {
	before := t.Head.Record.Outcome
	after := withSlots(before, slots)
	if after.State == before.State && len(after.Ready) == len(before.Ready) {
		return nil
	}
	if t.storage == inCluster {
		err := t.Revisions.SetOutcome(ctx, t.Head.Record.Number, after)
		if apierrors.IsForbidden(err) {
			t.refusal = historyWarning(err)
		} else if err != nil {
			return fmt.Errorf("the objects are applied, but: %w", err)
		}
	}
	// A fetch in the background may be reading the head.
	concluded := *t.Head
	concluded.Record.Outcome = after
	t.Head = &concluded
	// The last good revision is kept beyond the limit, until a later one is good.
	t.untidy = t.untidy || t.latest > t.Resource.Spec.HistoryLimit()
	return nil
}

// withSlots returns an outcome that also tells of the slots' present states. A slot that was ready once stays good.
func withSlots(outcome revision.Outcome, slots []deploy.SlotStatus) revision.Outcome {
	ready := slices.Clone(outcome.Ready)
	for _, slot := range slots {
		if slot.State == deploy.Ready {
			ready = append(ready, slot.Name)
		}
	}
	slices.Sort(ready)
	outcome.Ready = slices.Compact(ready)
	switch main := slots[0]; {
	case outcome.Good(kappctrl.DefaultSlot):
		outcome.State = revision.Succeeded
		outcome.Message = ""
	case main.State == deploy.Failed && outcome.State != revision.Failed:
		outcome.State = revision.Failed
		outcome.Message = clip(main.Message)
	}
	return outcome
}

// clip keeps a message short enough for an annotation.
func clip(message string) string {
	const mostRunes = 500
	return fmt.Sprintf("%.*s", mostRunes, message)
}
