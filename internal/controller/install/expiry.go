package install

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/pipeline"
)

// removeExpiredSlots takes out of the install each slot that a job added and that has expired.
// One that a file declares stays, since its owner would only put it back.
func (s *installSync) removeExpiredSlots(ctx context.Context) error {
	adHoc := pipeline.AdHocSlots(s.install)
	edited := s.install.DeepCopy()
	for _, status := range s.status.Slots {
		slot, declared := edited.Spec.Slots[status.Name]
		if declared && status.State == kappctrl.SlotExpired && status.Digest == catalog.SlotDigest(slot) && adHoc[status.Name] {
			delete(edited.Spec.Slots, status.Name)
		}
	}
	if len(edited.Spec.Slots) == len(s.install.Spec.Slots) {
		return nil
	}
	// The lock spares a slot that someone has set again meanwhile.
	patch := client.MergeFromWithOptions(s.install, client.MergeFromWithOptimisticLock{})
	if err := s.Client.Patch(ctx, edited, patch, client.FieldOwner(pipeline.SlotFieldManager)); err != nil {
		return fmt.Errorf("removing the expired slots: %w", err)
	}
	for name := range s.install.Spec.Slots {
		if _, kept := edited.Spec.Slots[name]; !kept {
			s.Note(ctx, s.install, "SlotExpired", "Removed the slot "+name)
		}
	}
	return nil
}
