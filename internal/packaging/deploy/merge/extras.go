package merge

import (
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// extra is a field or a list item that the live object has and the render lacks.
type extra struct {
	path   fieldpath.Path
	value  any
	claims claims
	origin origin
	// survivesApply is true unless a server-side apply is sure to remove it cleanly.
	survivesApply bool
}

// node is one field of the live object, on the walk that finds the extras.
type node struct {
	path           fieldpath.Path
	live, rendered any
	claims         claims
}

// editableMetadata is the part of metadata that a render can set and change.
var editableMetadata = []string{"labels", "annotations", "finalizers", "ownerReferences"}

// isContent is true of the top-level fields, such as spec and data, that say what an object is to be.
func isContent(name string) bool {
	return !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, name)
}

// findExtras lists the extras, with those of one list in their live order.
func (p *Plan) findExtras() {
	if len(p.managers) == 0 {
		// Nothing tells a default from what an autoscaler set, so everything stays.
		return
	}
	root := node{live: p.Live.Object, rendered: p.Body.Object}
	for _, m := range p.managers {
		root.claims = append(root.claims, claim{manager: m, within: m.fields})
	}
	p.visitMap(root)
}

// part returns the node of a field or an item inside n.
func (n node) part(element fieldpath.PathElement, live any) node {
	rendered, _ := lookup(n.rendered, fieldpath.Path{element})
	return node{path: child(n.path, element), live: live, rendered: rendered, claims: n.claims.at(element)}
}

func (n node) isItem() bool { return n.path[len(n.path)-1].FieldName == nil }

func (p *Plan) visit(parent, n node) {
	if n.rendered == nil && !p.mustLookInside(n) {
		p.addExtra(parent, n)
		return
	}
	// Where the render has a value of another type, that replaces all of the live one.
	if n.rendered != nil && reflect.TypeOf(n.rendered) != reflect.TypeOf(n.live) {
		return
	}
	switch n.live.(type) {
	case map[string]any:
		p.visitMap(n)
	case []any:
		p.visitList(n)
	}
}

func (p *Plan) visitMap(n node) {
	fields, _ := n.live.(map[string]any)
	rendered, _ := n.rendered.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		_, isRendered := rendered[name]
		renderedAsNull := isRendered && fields[name] == nil
		if isMerged(n.path, name) && !renderedAsNull {
			p.visit(n, n.part(field(name), fields[name]))
		}
	}
}

// isMerged is false of status, of the server's own metadata, and of an item's key.
func isMerged(parent fieldpath.Path, name string) bool {
	switch {
	case len(parent) == 0:
		return name == "metadata" || isContent(name)
	case len(parent) == 1 && under(parent, "metadata"):
		return slices.Contains(editableMetadata, name)
	}
	return !isKeyField(parent, name)
}

func (p *Plan) visitList(n node) {
	sibling, keyed := n.claims.somePart()
	items, _ := n.live.([]any)
	if len(n.claims) == 0 && !under(n.path, "metadata") {
		// Nothing says how a list merges that nobody owns, such as the volumes that a webhook added.
		sibling, keyed = keyByName(items)
	}
	if !keyed && !under(n.path, "metadata") {
		// The rendered list replaces an atomic one.
		return
	}
	if p.keepRepeats(n, sibling) {
		return
	}
	for _, item := range items {
		p.visit(n, n.part(elementFor(item, sibling), item))
	}
}

// mustLookInside reports whether some parts of a field that is not rendered may stay while others go.
func (p *Plan) mustLookInside(n node) bool {
	if n.isItem() {
		return false
	}
	if under(n.path, "metadata") {
		return len(n.path) == 2
	}
	if pinned, found := p.pinnedValue(n.path); found {
		return !reflect.DeepEqual(pinned, n.live)
	}
	others := n.claims.by(other)
	_, othersHaveParts := others.somePart()
	return othersHaveParts && len(others) < len(n.claims)
}

func (p *Plan) pinnedValue(path fieldpath.Path) (_ any, found bool) {
	if p.Pinned == nil {
		return nil, false
	}
	pinned, _ := lookup(p.Pinned.Object, path)
	return pinned, pinned != nil
}

func (p *Plan) addExtra(parent, n node) {
	if n.isItem() {
		n.claims = n.claims.onItem()
	}
	p.extras = append(p.extras, &extra{
		path:          n.path,
		value:         n.live,
		claims:        n.claims,
		origin:        p.originOf(parent, n),
		survivesApply: p.survivesApply(parent, n),
	})
}

// survivesApply follows the server, which removes what berth alone applied before and now leaves out.
func (p *Plan) survivesApply(parent, n node) bool {
	switch {
	case isEmpty(parent.rendered):
		// The server turns what it has emptied into a null, and then may refuse that.
		return true
	case len(n.claims) == 0:
		// What nobody owns goes with the field that holds it.
		return parent.rendered != nil || !p.onlyApplied(parent.claims)
	}
	return !p.onlyApplied(n.claims)
}

// onlyApplied reports whether berth's apply has the only claim. The server may ignore one in another API version.
func (p *Plan) onlyApplied(c claims) bool {
	return len(c) == 1 && c[0].role == applier && c[0].APIVersion == p.Body.GetAPIVersion()
}

// isEmpty is true of a map or a list that sets nothing.
func isEmpty(rendered any) bool {
	fields, isMap := rendered.(map[string]any)
	for _, value := range fields {
		if value != nil {
			return false
		}
	}
	items, isList := rendered.([]any)
	return isMap || isList && len(items) == 0
}

// extrasFrom returns the extras that have one of the origins.
func (p *Plan) extrasFrom(origins ...origin) []*extra {
	return filter(p.extras, func(e *extra) bool { return slices.Contains(origins, e.origin) })
}

func filter(extras []*extra, wanted func(*extra) bool) []*extra {
	return slices.DeleteFunc(slices.Clone(extras), func(e *extra) bool { return !wanted(e) })
}
