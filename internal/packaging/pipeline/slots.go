package pipeline

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
)

// SlotFieldManager is that of `berth slot`. It differs from a GitOps tool's, so that tool's apply leaves these slots alone.
const SlotFieldManager = "berth-slot"

// adHocManagers add slots that no file declares, as a CI job does.
var adHocManagers = []string{SlotFieldManager, "kubectl-patch", "kubectl-edit"}

func withoutExpiredSlots(app *kappctrl.App) kappctrl.AppSpec {
	spec := app.Spec
	spec.Slots = maps.Clone(spec.Slots)
	for _, name := range catalog.ExpiredSlots(app, time.Now()) {
		delete(spec.Slots, name)
	}
	return spec
}

// withLiveSlots returns the slots that a resource will have once its file is
// applied: those that it declares, and those that a job or a pull request added.
func withLiveSlots(declared map[string]kappctrl.Slot, live metav1.Object, liveSlots map[string]kappctrl.Slot) map[string]kappctrl.Slot {
	adHoc := AdHocSlots(live)
	return withSlotsWhere(declared, liveSlots, func(name string, _ kappctrl.Slot) bool { return adHoc[name] })
}

// withPreviews returns a spec's slots, and the previews that the controller has put in the live App.
func withPreviews(spec kappctrl.AppSpec, live *kappctrl.App) map[string]kappctrl.Slot {
	return withSlotsWhere(spec.Slots, live.Spec.Slots, func(_ string, slot kappctrl.Slot) bool {
		return spec.Previews != nil && slot.PullRequest != nil
	})
}

func withSlotsWhere(declared, live map[string]kappctrl.Slot, keep func(string, kappctrl.Slot) bool) map[string]kappctrl.Slot {
	all := map[string]kappctrl.Slot{}
	for name, slot := range live {
		if keep(name, slot) {
			all[name] = slot
		}
	}
	if len(all) == 0 {
		return declared
	}
	maps.Copy(all, declared)
	return all
}

// AdHocSlots returns the names of the slots that an ad hoc manager added, and no other manager declares.
func AdHocSlots(live metav1.Object) map[string]bool {
	adHoc := map[string]bool{}
	var declared []string
	for _, entry := range live.GetManagedFields() {
		var fields struct {
			Spec struct {
				Slots map[string]json.RawMessage `json:"f:slots"`
			} `json:"f:spec"`
		}
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			continue
		}
		for key := range fields.Spec.Slots {
			name := strings.TrimPrefix(key, "f:")
			if slices.Contains(adHocManagers, entry.Manager) {
				adHoc[name] = true
			} else {
				declared = append(declared, name)
			}
		}
	}
	for _, name := range declared {
		delete(adHoc, name)
	}
	return adHoc
}
