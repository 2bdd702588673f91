package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/steps"
)

// ExpandSlots returns a spec in which each slot lists all of its values: those of
// slotDefaults, then those of previews if it is a pull request's, then its own.
// With an error it returns the spec as it was.
func ExpandSlots(spec kappctrl.AppSpec) (kappctrl.AppSpec, error) {
	if spec.SlotDefaults == nil && spec.Previews == nil {
		return spec, nil
	}
	if err := checkSlotTemplates(spec); err != nil {
		return spec, err
	}
	expanded := spec
	expanded.Slots = maps.Clone(spec.Slots)
	for _, name := range slices.Sorted(maps.Keys(spec.Slots)) {
		slot := spec.Slots[name]
		values, err := inheritedValues(spec, name, slot.PullRequest)
		if err != nil {
			return spec, fmt.Errorf("slot %s: %w", name, err)
		}
		slot.Values = append(values, slot.Values...)
		expanded.Slots[name] = slot
	}
	return expanded, nil
}

// CheckSlots refuses slots that would fail the whole App.
func CheckSlots(app *kappctrl.App) (err error) {
	expanded := *app
	expanded.Spec, err = ExpandSlots(app.Spec)
	if err != nil {
		return err
	}
	_, err = steps.Slots(&expanded)
	return err
}

// joinDefaults puts an install's slotDefaults on top of its package's. Either may be nil.
func joinDefaults(fromPackage, fromInstall *kappctrl.SlotDefaults) *kappctrl.SlotDefaults {
	if fromPackage == nil || fromInstall == nil {
		return cmp.Or(fromPackage, fromInstall)
	}
	return &kappctrl.SlotDefaults{Values: slices.Concat(fromPackage.Values, fromInstall.Values)}
}

// References returns each Secret and ConfigMap that fetching and rendering an App may read, its slots' inherited values included.
func References(spec kappctrl.AppSpec) []references.Key {
	// A spec that cannot be expanded fails when it is rendered.
	spec, _ = ExpandSlots(spec)
	return references.References(spec)
}

// checkSlotTemplates finds a mistake before there is a slot that it would break, along with the whole App.
func checkSlotTemplates(spec kappctrl.AppSpec) error {
	list := steps.List(spec.Template)
	if !list.HasPerSlot() {
		return errors.New("spec.previews and spec.slotDefaults need a step with perSlot: true, and the package has none")
	}
	values, err := inheritedValues(spec, "pr-1", &kappctrl.PullRequest{Number: 1})
	if err != nil {
		return err
	}
	_, err = list.RouteSlot("the values of spec.slotDefaults and spec.previews", values)
	return err
}

func inheritedValues(spec kappctrl.AppSpec, slot string, pull *kappctrl.PullRequest) ([]kappctrl.Values, error) {
	known := variablesOf(slot, pull)
	var inherited []kappctrl.Values
	add := func(field string, entries []kappctrl.Values) error {
		for i, entry := range entries {
			replaced, err := known.replaceIn(entry)
			if err != nil {
				return fmt.Errorf("%s[%d]: %w", field, i, err)
			}
			inherited = append(inherited, replaced)
		}
		return nil
	}
	if spec.SlotDefaults != nil {
		if err := add("spec.slotDefaults.values", spec.SlotDefaults.Values); err != nil {
			return nil, err
		}
	}
	if spec.Previews != nil && pull != nil {
		if err := add("spec.previews.values", spec.Previews.Values); err != nil {
			return nil, err
		}
	}
	return inherited, nil
}
