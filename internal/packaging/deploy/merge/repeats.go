package merge

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// keepRepeats leaves a list as it is if it differs from the render only by items that a later
// one overrides, as when a chart sets a variable twice. Helm 3 stores both, and an apply
// cannot. To drop one would restart pods, so that waits for the next change of the render.
func (p *Plan) keepRepeats(list node, sibling fieldpath.PathElement) (kept bool) {
	live, _ := list.live.([]any)
	rendered, _ := list.rendered.([]any)
	if p.RenderChanged || len(live) <= len(rendered) {
		return false
	}
	var effective, unrepeated []any
	for i, item := range live {
		element := elementFor(item, sibling)
		if indexOf(live[i+1:], element) >= 0 {
			continue
		}
		if len(effective) == len(rendered) {
			return false
		}
		if indexOf(live, element) == i {
			unrepeated = append(unrepeated, rendered[len(effective)])
		} else if list.claims.at(element).has(applier) {
			return false
		}
		effective = append(effective, item)
	}
	if !slices.EqualFunc(effective, rendered, sameItem) {
		return false
	}
	// The apply passes over the items that it does not name.
	found, _ := lookup(p.Body.Object, list.path[:len(list.path)-1])
	parent, _ := found.(map[string]any)
	name := *list.path[len(list.path)-1].FieldName
	parent[name] = unrepeated
	if len(unrepeated) == 0 {
		delete(parent, name)
	}
	p.extras = append(p.extras, &extra{path: list.path, value: live, origin: pinned, survivesApply: true})
	return true
}

// sameItem reports whether a live item has the fields of a rendered one and no others. Defaults may lie deeper.
func sameItem(live, rendered any) bool {
	liveFields, _ := live.(map[string]any)
	renderedFields, _ := rendered.(map[string]any)
	for name := range liveFields {
		if renderedFields[name] == nil {
			return false
		}
	}
	return includes(live, rendered)
}
