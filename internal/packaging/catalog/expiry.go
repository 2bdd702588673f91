package catalog

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// SlotDigest identifies what a slot says, so that its status can tell when that last changed.
func SlotDigest(slot kappctrl.Slot) string {
	// The install's values reach a slot's package, and are no change of the slot.
	slot.Package = nil
	text, _ := json.Marshal(slot)
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// Expiries returns when each of an App's slots that has a ttl is to go, by name.
// One that the status has not seen as it now is has only just changed, and is left out.
func Expiries(app *kappctrl.App) map[string]time.Time {
	expiries := map[string]time.Time{}
	for _, status := range app.Status.Slots {
		slot := app.Spec.Slots[status.Name]
		if slot.TTL != nil && slot.TTL.Duration > 0 && status.ChangedAt != nil && status.Digest == SlotDigest(slot) {
			expiries[status.Name] = status.ChangedAt.Add(slot.TTL.Duration)
		}
	}
	return expiries
}

// ExpiredSlots returns the names of an App's slots whose time has run out, in order.
func ExpiredSlots(app *kappctrl.App, now time.Time) []string {
	var expired []string
	for name, expiry := range Expiries(app) {
		if !now.Before(expiry) {
			expired = append(expired, name)
		}
	}
	slices.Sort(expired)
	return expired
}
