package ui

import (
	"cmp"
	"context"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/fleet"
)

// previewsView is an install's slots other than the default one.
type previewsView struct {
	Install  fleet.Key
	Previews []kappctrl.SlotStatus
}

func (s *Server) previews(ctx context.Context, r request) (content, error) {
	install, err := s.source.Install(ctx, r.key)
	if err != nil {
		return nil, err
	}
	objects := map[string]int{}
	for _, object := range install.Objects.Result.Objects {
		objects[object.Slot]++
	}
	stored := s.storedAddresses(ctx, install.Summary)
	v := previewsView{Install: r.key}
	for _, slot := range slotsOf(install) {
		if slot.Name != kappctrl.DefaultSlot {
			slot.Objects = max(slot.Objects, objects[slot.Name])
			slot.Address = webAddress(cmp.Or(slot.Address, stored[slot.Name]))
			v.Previews = append(v.Previews, slot)
		}
	}
	if len(v.Previews) == 0 {
		return nil, emptyError("This install has no previews. Add one with berth slot set, or under spec.slots.")
	}
	return v, nil
}

// storedAddresses reads the slots' addresses from the revision of an App that has no status to hold them.
// A user who may not read it sees the previews without links.
func (s *Server) storedAddresses(ctx context.Context, install fleet.Install) map[string]string {
	if install.Kind != fleet.Applied || len(install.Slots) == 0 {
		return nil
	}
	store, err := s.source.Revisions(ctx, install.Key)
	if err != nil {
		return nil
	}
	latest, _ := store.Latest(ctx)
	if latest == nil {
		return nil
	}
	addresses := map[string]string{}
	for _, slot := range latest.Slots {
		addresses[slot.Name] = slot.Address
	}
	return addresses
}

// webAddress returns "" for an address that is not a web site's. It comes from the cluster, and becomes a link.
func webAddress(address string) string {
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return address
	}
	return ""
}
