package steps

import kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"

// SchemaPaths returns where in the package's valuesSchema an entry is described.
// The schema's root describes values that name no steps, and those of the main
// step: the one that gets a slot's values, or else an install's. A key of the
// root describes the step with that installValues.under. Other steps have no schema.
func (l List) SchemaPaths(entry kappctrl.Values) (paths [][]string) {
	if len(entry.TemplateSteps) == 0 {
		return [][]string{nil}
	}
	main := l.firstWithoutKey(append(l.takers(true), l.takers(false)...))
	for _, ref := range entry.TemplateSteps {
		index, err := l.Find(ref)
		switch {
		case err != nil: // Routing reports it.
		case l.Under(index) != "":
			paths = append(paths, []string{l.Under(index)})
		case index == main:
			paths = append(paths, nil)
		}
	}
	return paths
}
