package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
	"berth.dev/berth/internal/packaging/render/values/schema"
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
		if step.ValuesFrom() == nil {
			continue
		}
		for _, source := range *step.ValuesFrom() {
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
			return slices.Contains(delivery.Source.Without, key) && !slices.ContainsFunc(slot.Values, func(d steps.Delivery) bool { return d.Source.Under == key })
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

// typeCheck holds values to the App's valuesSchema.
type typeCheck struct {
	run     *run
	schema  *schema.Schema
	enforce bool
	// base is what the install sets for every slot.
	base []values.Setting
}

func (r *run) newTypeCheck() (*typeCheck, []string, error) {
	spec := r.App.Spec.ValuesSchema
	if spec == nil || spec.OpenAPIv3 == nil {
		return nil, nil, nil
	}
	compiled, err := schema.Compile(spec.OpenAPIv3.Raw)
	switch {
	case err != nil && spec.Enforce:
		return nil, nil, fmt.Errorf("valuesSchema.openAPIv3 cannot be enforced: %w", err)
	case err != nil && len(spec.Values)+len(r.App.Spec.Slots) > 0:
		return nil, []string{"values go unchecked, because of the package's valuesSchema.openAPIv3: " + err.Error()}, nil
	case err != nil:
		return nil, nil, nil
	}
	t := &typeCheck{run: r, schema: compiled, enforce: spec.Enforce}
	t.base = t.settings("spec.values", spec.Values, nil)
	return t, nil, nil
}

func (t *typeCheck) check(slot steps.Slot) (warnings []string, err error) {
	var unkeyed values.Path
	if first := t.run.steps.SlotDefault(); first >= 0 && t.run.steps.Under(first) != "" {
		unkeyed = values.Path{t.run.steps.Under(first)}
	}
	own := t.settings("spec.slots."+slot.Name+".values", t.run.App.Spec.Slots[slot.Name].Values, unkeyed)
	var faults []string
	for _, finding := range t.schema.Check(slices.Concat(t.base, own)) {
		if t.enforce && !finding.Advisory {
			faults = append(faults, finding.Message)
		} else {
			warnings = append(warnings, "values do not fit valuesSchema: "+finding.Message)
		}
	}
	if len(faults) > 0 {
		return nil, errors.New("values do not fit valuesSchema:\n  " + strings.Join(faults, "\n  "))
	}
	return warnings, nil
}

// settings returns the values that the schema describes, where it describes
// them. In an entry that names no steps, keys that no step claims go below unkeyed.
func (t *typeCheck) settings(field string, entries []kappctrl.Values, unkeyed values.Path) (all []values.Setting) {
	for i, entry := range entries {
		for _, prefix := range t.run.steps.SchemaPaths(entry) {
			for _, file := range t.run.peek(entry.Source(), fmt.Sprintf("%s[%d]", field, i)) {
				settings, _ := file.Settings(prefix)
				for _, setting := range settings {
					if len(entry.TemplateSteps) == 0 && !slices.Contains(t.run.steps.Keys(), setting.Path[0]) {
						setting.Path = slices.Concat(unkeyed, setting.Path)
					}
					all = append(all, setting)
				}
			}
		}
	}
	return all
}
