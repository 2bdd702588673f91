package render

import (
	"context"
	"errors"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/steps"
)

// SlotSource is what was fetched for a slot that has a version or a ref of its own.
type SlotSource struct {
	// Folder is where its files are in Inputs.Files.
	Folder string
	// Error is why there are none. It fails the slot.
	Error string
}

// splitFiles leaves the run with the default slot's files, and sets aside those of the slots that have their own.
func (r *run) splitFiles() error {
	if len(r.SlotSources) == 0 {
		return nil
	}
	all := r.Files
	r.ownFiles = map[string]filetree.Tree{}
	for _, slot := range r.slots {
		source, hasOwn := r.SlotSources[slot.Name]
		if !hasOwn {
			continue
		}
		var files filetree.Tree
		var err error
		if source.Error != "" {
			err = errors.New(source.Error)
		} else if all.IsDir(source.Folder) {
			files, err = all.Sub(source.Folder)
		}
		if err := r.fail(slot, err); err != nil {
			return err
		}
		r.ownFiles[slot.Slug] = files
	}
	r.Files = r.ownFiles[kappctrl.DefaultSlot]
	delete(r.ownFiles, kappctrl.DefaultSlot)
	return nil
}

// stepOf returns a step as a slot runs it, which may be from another version of the package.
func (r *run) stepOf(index int, slot steps.Slot) kappctrl.Step {
	if slot.Steps != nil {
		return slot.Steps[index]
	}
	return r.steps[index]
}

// withOwnFiles gives a slot its own files, as the steps before one have left them: decrypted, for one.
func (r *run) withOwnFiles(ctx context.Context, f flow, before int, slot steps.Slot) (flow, error) {
	files, hasOwn := r.ownFiles[slot.Slug]
	if !hasOwn {
		return f, nil
	}
	f.files = files
	for index := range before {
		if !steps.KindOf(r.steps[index]).EditsFiles {
			continue
		}
		var err error
		f, err = r.step(ctx, f, index, slot)
		if err != nil {
			return f, err
		}
	}
	return f, nil
}

// lockOwnImages runs the later steps that lock images, on a slot's own objects and with
// its own files. The install's lock would give the slot the images of the install's version.
func (r *run) lockOwnImages(ctx context.Context, v *variant, from int) (manifest.Stream, error) {
	if _, hasOwn := r.ownFiles[v.slot.Slug]; !hasOwn {
		return v.own, nil
	}
	v.flow.setStream(v.own, v.flow.producer)
	for index := from; index < len(r.steps); index++ {
		if r.steps[index].PerSlot || !steps.KindOf(r.steps[index]).LocksImages {
			continue
		}
		var err error
		v.flow, err = r.step(ctx, v.flow, index, v.slot)
		if err != nil {
			return nil, err
		}
	}
	return v.flow.stream, nil
}
