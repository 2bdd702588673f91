package app

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render/steps"
)

// slotStatuses returns the default slot's status, and then the others' by name.
func (s *appSync) slotStatuses(slots []deploy.SlotStatus, result deploy.Result) []kappctrl.SlotStatus {
	if len(slots) == 1 && len(s.app.Spec.Slots) == 0 {
		return nil
	}
	objects := map[string]int{}
	for i := range result.Inventory.Entries {
		if entry := &result.Inventory.Entries[i]; entry.UID != "" {
			objects[entry.Slot]++
		}
	}
	addresses := map[string]string{}
	for _, slot := range s.target.Head.Slots {
		addresses[slot.Name] = slot.Address
	}
	rolledBack := pipeline.RolledBack(s.target.Head)
	var statuses []kappctrl.SlotStatus
	for _, slot := range slots {
		if firstError, found := rolledBack[slot.Name]; found {
			slot.State = deploy.Failed
			slot.Message = "rolled back: " + firstError
		}
		statuses = append(statuses, kappctrl.SlotStatus{
			Name:    slot.Name,
			Slug:    steps.Slug(slot.Name),
			State:   kappctrl.SlotState(slot.State),
			Message: report.SlotMessage(slot.Message),
			Objects: objects[slot.Name],
			Address: addresses[slot.Name],
		})
	}
	statuses = s.withExpired(statuses)
	s.describeSpecs(statuses)
	return statuses
}

// withExpired adds the slots that the spec still has, and whose objects have gone with their time.
func (s *appSync) withExpired(statuses []kappctrl.SlotStatus) []kappctrl.SlotStatus {
	for _, name := range s.expired {
		if !slices.ContainsFunc(statuses, func(status kappctrl.SlotStatus) bool { return status.Name == name }) {
			message := "it has not changed for " + s.app.Spec.Slots[name].TTL.Duration.String()
			statuses = append(statuses, kappctrl.SlotStatus{Name: name, Slug: steps.Slug(name), State: kappctrl.SlotExpired, Message: message})
		}
	}
	slices.SortFunc(statuses[1:], func(a, b kappctrl.SlotStatus) int { return cmp.Compare(a.Name, b.Name) })
	return statuses
}

// describeSpecs fills in each slot's version, and when its spec last changed.
func (s *appSync) describeSpecs(statuses []kappctrl.SlotStatus) {
	before := map[string]kappctrl.SlotStatus{}
	for _, status := range s.status.Slots {
		before[status.Name] = status
	}
	for i := range statuses {
		status := &statuses[i]
		status.Version = s.target.Head.Record.Version
		slot, declared := s.app.Spec.Slots[status.Name]
		if !declared {
			continue
		}
		if slot.Package != nil {
			status.Version = slot.Package.Version
		}
		status.Version = cmp.Or(slot.Ref, status.Version)
		status.Digest = catalog.SlotDigest(slot)
		// The API server keeps whole seconds.
		status.ChangedAt = new(metav1.Now().Rfc3339Copy())
		if old := before[status.Name]; old.Digest == status.Digest && old.ChangedAt != nil {
			status.ChangedAt = old.ChangedAt
		}
	}
}

// untilExpiry returns how long it is until the next slot expires, or zero if none will.
func (s *appSync) untilExpiry() time.Duration {
	var soonest time.Duration
	for name, expiry := range catalog.Expiries(s.app) {
		left := max(time.Until(expiry), time.Millisecond)
		if !slices.Contains(s.expired, name) && (soonest == 0 || left < soonest) {
			soonest = left
		}
	}
	return soonest
}
