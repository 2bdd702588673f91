package ui

import (
	"context"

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
	v := previewsView{Install: r.key}
	for _, slot := range slotsOf(install) {
		if slot.Name != kappctrl.DefaultSlot {
			slot.Objects = max(slot.Objects, objects[slot.Name])
			v.Previews = append(v.Previews, slot)
		}
	}
	if len(v.Previews) == 0 {
		return nil, emptyError("This install has no previews. Add one with berth slot set, or under spec.slots.")
	}
	return v, nil
}
