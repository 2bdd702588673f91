package local

import (
	"fmt"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render/steps"
)

// FindSlot returns the slug of the slot that --slot names, by its name or its slug.
func (p *Plan) FindSlot(name string) (string, error) {
	names := []string{kappctrl.DefaultSlot}
	for _, app := range p.Apps {
		for slot := range app.Inputs.App.Spec.Slots {
			names = append(names, slot)
		}
	}
	at := slices.IndexFunc(names, func(slot string) bool { return slot == name || steps.Slug(slot) == name })
	if at < 0 {
		return "", fmt.Errorf("--slot: there is no slot %q%s", name, suggest.Hint(name, names))
	}
	return steps.Slug(names[at]), nil
}

// Objects returns a rendered App's objects, or only those of the slot with a slug.
func (a *App) Objects(slug string) (manifest.Stream, error) {
	objects, err := pipeline.WithAllTraffic(a.Build.Revision)
	return slices.DeleteFunc(slices.Clone(objects), func(doc manifest.Document) bool {
		return slug != "" && doc.Slot() != slug
	}), err
}
