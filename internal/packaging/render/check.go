package render

import (
	"fmt"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
)

// checkValues looks inside the values before any step runs. A slot whose own values are wrong fails alone.
func (r *run) checkValues() (warnings []string, err error) {
	if err := r.checkRemainder(); err != nil {
		return nil, err
	}
	typed, warnings, err := r.newTypeCheck()
	if err != nil {
		return nil, err
	}
	for _, slot := range r.slots {
		var found []string
		err := r.checkSlotKeys(slot)
		if err == nil && typed != nil {
			found, err = typed.check(slot)
		}
		if err = r.fail(slot, err); err != nil {
			return nil, err
		}
		warnings = append(warnings, found...)
	}
	return warnings, nil
}

// checkRemainder refuses keys that no step takes, which can be only when every step takes one key.
func (r *run) checkRemainder() error {
	if r.steps.Default() >= 0 {
		return nil
	}
	keys := r.steps.Keys()
	for i, step := range r.steps {
		for _, source := range steps.ValuesOf(step) {
			if source.Under != r.steps.Under(i) {
				continue
			}
			if key, at := r.findKey(source, func(key string) bool { return !slices.Contains(keys, key) }); at != "" {
				return fmt.Errorf("%s: no step takes the key %q%s\n  the package's steps take only what is under: %s", at, key, suggest.Hint(key, keys), strings.Join(keys, ", "))
			}
		}
	}
	return nil
}

// checkSlotKeys refuses a slot's key that the package routes to shared steps alone.
func (r *run) checkSlotKeys(slot steps.Slot) error {
	for _, delivery := range slot.Values {
		isShared := func(key string) bool {
			reachesSlot := slices.ContainsFunc(slot.Values, func(d steps.Delivery) bool { return d.Source.Under == key })
			return slices.Contains(delivery.Source.Without, key) && !reachesSlot
		}
		if len(delivery.Source.Without) == 0 {
			continue
		}
		if key, at := r.findKey(delivery.Source, isShared); at != "" {
			return fmt.Errorf("%s: the key %q goes to a step that is shared by all slots, so one slot cannot set it; move it to spec.values", at, key)
		}
	}
	return nil
}

// findKey returns a source's first top-level key that matches, and its position.
func (r *run) findKey(source kappctrl.ValuesSource, matches func(string) bool) (key, at string) {
	for _, file := range r.peek(source, "the values") {
		fields, _ := file.Keys()
		for _, field := range fields {
			if matches(field.Key.Value) {
				return field.Key.Value, file.Position(field.Key)
			}
		}
	}
	return "", ""
}

// peek reads a source that an install can give. If it cannot be read, its step will say why.
func (r *run) peek(source kappctrl.ValuesSource, field string) []values.File {
	if source.Path != "" || source.DownwardAPI != nil {
		return nil
	}
	files, _ := r.read(&call{}, source, field)
	return files
}
