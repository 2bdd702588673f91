package pipeline

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render"
)

// fetchForSlots gets the files of the slots that have a version or a ref of their own.
// Each set of files, the default slot's too, then has a folder in the one tree. A fetch that fails is its slot's error.
func (f *Fetched) fetchForSlots(ctx context.Context) error {
	var all filetree.Builder
	sources := map[string]render.SlotSource{}
	// Slots that ask for the same share one fetch.
	bySpec := map[string]render.SlotSource{}
	for _, name := range slices.Sorted(maps.Keys(f.spec.Slots)) {
		spec, err := catalog.SlotFetch(f.spec, f.spec.Slots[name])
		if err != nil {
			sources[name] = render.SlotSource{Error: err.Error()}
		}
		if spec == nil {
			continue
		}
		key, err := json.Marshal(spec.Fetch)
		if err != nil {
			return err
		}
		source, fetched := bySpec[string(key)]
		if !fetched {
			source = f.fetchInto(ctx, &all, strconv.Itoa(len(bySpec)), *spec)
			bySpec[string(key)] = source
		}
		sources[name] = source
	}
	if len(sources) == 0 {
		return nil
	}
	sources[kappctrl.DefaultSlot] = render.SlotSource{Folder: kappctrl.DefaultSlot}
	if err := all.AddTree(kappctrl.DefaultSlot, f.Files); err != nil {
		return err
	}
	files, err := all.Tree()
	f.Files = files
	f.slotSources = sources
	return err
}

func (f *Fetched) fetchInto(ctx context.Context, all *filetree.Builder, folder string, spec kappctrl.AppSpec) render.SlotSource {
	result, err := f.fetcher.Fetch(ctx, spec, f.Store, nil)
	if err == nil {
		err = all.AddTree(folder, result.Files)
	}
	if err != nil {
		return render.SlotSource{Error: err.Error()}
	}
	return render.SlotSource{Folder: folder}
}
