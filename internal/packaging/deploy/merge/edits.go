package merge

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// displacesRenderedItem reports whether a list item is a rendered one whose key
// was edited, such as a port's number or a variable's name. To the server that is
// one item removed and another added, so an apply would leave both.
func (p *Plan) displacesRenderedItem(list, item node) bool {
	if !p.Edited || slices.ContainsFunc(item.claims, func(one claim) bool { return one.applies() }) {
		return false
	}
	liveItems, _ := list.live.([]any)
	element := item.path[len(item.path)-1]
	before := listAt(p.lastRender(), list.path)
	for _, at := range missingItems(before, liveItems, element) {
		rendered, _ := before[at].(map[string]any)
		alike, comparable := resembles(item, rendered)
		if comparable && alike {
			return true
		}
		// An item that is nothing but its key can be known only by its place.
		if !comparable && item.claims[0].byHand() && at == indexOf(liveItems, element) {
			return true
		}
	}
	return false
}

// missingItems returns the indexes of the rendered items that the live list has lost.
func missingItems(rendered, live []any, sibling fieldpath.PathElement) (missing []int) {
	present := map[int]bool{}
	for _, item := range live {
		present[indexOf(rendered, elementFor(item, sibling))] = true
	}
	for at := range rendered {
		if !present[at] {
			missing = append(missing, at)
		}
	}
	return missing
}

// resembles compares a live item with a rendered one, apart from their keys. A name settles it, where there is one.
func resembles(item node, rendered map[string]any) (alike, comparable bool) {
	live, _ := item.live.(map[string]any)
	rest := map[string]any{}
	for name, value := range rendered {
		if !isKeyField(item.path, name) {
			rest[name] = value
		}
	}
	if name, named := rest["name"]; named {
		return includes(live["name"], name), true
	}
	return includes(live, rest), len(rest) > 0
}
