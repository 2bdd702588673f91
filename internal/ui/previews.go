package ui

import (
	"context"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/render/steps"
)

// previewsView is an install's slots other than the default one.
type previewsView struct {
	Install  fleet.Key
	Previews []preview
	// LinksError says why the links are missing.
	LinksError string
}

type preview struct {
	kappctrl.SlotStatus
	Links []string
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
	links, err := s.source.Links(ctx, install)
	if err != nil {
		v.LinksError = err.Error()
	}
	for _, slot := range slotsOf(install) {
		if slot.Name != kappctrl.DefaultSlot {
			slot.Objects = max(slot.Objects, objects[slot.Name])
			v.Previews = append(v.Previews, preview{SlotStatus: slot, Links: slices.Sorted(slices.Values(links[steps.Slug(slot.Name)]))})
		}
	}
	if len(v.Previews) == 0 {
		return nil, emptyError("This install has no previews. Add one with berth slot set, or under spec.slots.")
	}
	return v, nil
}
