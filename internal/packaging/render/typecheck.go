package render

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
	"berth.dev/berth/internal/packaging/render/values/schema"
)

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
	t.base = slices.Concat(t.dataValuesFiles(spec.Values), t.settings("spec.values", spec.Values, nil))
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

// dataValuesFiles returns the values in the #@data/values files that steps take
// from Secrets and ConfigMaps, as the paths-from-secret-name annotation makes
// them do. It leaves out those that are among the listed entries.
func (t *typeCheck) dataValuesFiles(listed []kappctrl.Values) []values.Setting {
	var all []values.Setting
	for index, step := range t.run.steps {
		if step.InlineFiles() == nil {
			continue
		}
		// The step reports a Secret that is missing.
		files, _ := t.run.Store.InlineFiles(*step.InlineFiles(), func(string) {})
		toStep := kappctrl.Values{TemplateSteps: []kappctrl.StepRef{kappctrl.StepRef(strconv.Itoa(index))}}
		for _, file := range files {
			isListed := slices.ContainsFunc(listed, func(entry kappctrl.Values) bool { return names(entry, file.From) })
			if file.From == (references.Key{}) || isListed {
				continue
			}
			plain := values.File{
				Name:   t.run.entryName(file.From) + ", key " + path.Base(file.Path),
				Text:   dataValuesIn(file.Data),
				Secret: file.From.Kind == references.Secret,
			}
			for _, prefix := range t.run.steps.SchemaPaths(toStep) {
				settings, _ := plain.Settings(prefix)
				// A value that ytt computes stands in a comment, and so reads as null.
				all = append(all, slices.DeleteFunc(settings, func(s values.Setting) bool { return string(s.Value) == "null" })...)
			}
		}
	}
	return all
}

func names(entry kappctrl.Values, key references.Key) bool {
	named, _ := entryOf(entry.Source())
	return named == key
}

var ownDataValuesHeader = regexp.MustCompile(`^#@data/values(\s|$)`)

// dataValuesIn returns a ytt file with every line blanked that is not in a data values document.
func dataValuesIn(file []byte) []byte {
	var kept []byte
	announced := false
	inside := false
	for line := range bytes.Lines(yamldoc.UTF8(file)) {
		switch {
		case ownDataValuesHeader.Match(line):
			announced = true
		case bytes.HasPrefix(line, []byte("---")):
			inside = announced
			announced = false
		}
		if !inside {
			line = []byte("\n")
		}
		kept = append(kept, line...)
	}
	return kept
}
