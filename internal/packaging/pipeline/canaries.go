package pipeline

import (
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/render/routing"
)

// A revision holds the default slot's routes as they were rendered, and its canaries
// beside them. The weights are put in on the way to the cluster, for those that are
// ready. So traffic moves with no new revision, and while the source is down too.

// WithAllTraffic returns a revision's objects as they are once every canary is ready.
func WithAllTraffic(r *revision.Revision) (manifest.Stream, error) {
	return withTraffic(r, r.Head().Canaries())
}

func withTraffic(r *revision.Revision, slots []string) (manifest.Stream, error) {
	var canaries []routing.Canary
	for _, slot := range r.Slots {
		if slot.Canary != nil && slices.Contains(slots, slot.Name) {
			canaries = append(canaries, routing.Canary(*slot.Canary))
		}
	}
	return routing.Split(r.Objects, canaries)
}

// Desired returns a revision as deploy takes it, with traffic for the canaries that were last seen ready.
func (t *Target) Desired(r *revision.Revision) deploy.Desired {
	desired := deploy.Desired{Revision: *r, Rollback: r.Record.Rollback != nil, Canaries: t.carrying(r.Head())}
	if len(desired.Canaries) == 0 {
		return desired
	}
	// A route that cannot be read gets no weights, and deploy then says what is wrong with it.
	if objects, err := withTraffic(r, desired.Canaries); err == nil {
		desired.Objects = objects
	}
	desired.Slots = slices.Clone(r.Slots)
	for i, slot := range desired.Slots {
		if slot.Name == kappctrl.DefaultSlot {
			desired.Slots[i].Digest = inventory.Digest(append([]string{r.Digest}, desired.Canaries...)...)
		}
	}
	return desired
}

// carrying returns those of a revision's canaries that are to have traffic.
func (d *Deployed) carrying(head *revision.Head) []string {
	return slices.DeleteFunc(head.Canaries(), func(name string) bool { return !slices.Contains(d.readyCanaries, name) })
}

// Applied reports whether a revision has been applied in full, so that a check for drift is enough.
func (t *Target) Applied(inv *inventory.Inventory, head *revision.Head) bool {
	return t.Current(inv, head.Digest) && slices.Equal(inv.Canaries, t.carrying(head))
}

// ShiftTraffic notes which slots are ready. It reports whether that changes the routes, so that the revision must be applied again.
func (t *Target) ShiftTraffic(slots []deploy.SlotStatus) bool {
	if t.Head == nil || len(slots) == 0 {
		return false
	}
	before := t.carrying(t.Head)
	canaries := t.Head.Canaries()
	t.readyCanaries = nil
	for _, slot := range slots {
		if slot.State == deploy.Ready && slices.Contains(canaries, slot.Name) {
			t.readyCanaries = append(t.readyCanaries, slot.Name)
		}
	}
	return !slices.Equal(before, t.carrying(t.Head))
}
