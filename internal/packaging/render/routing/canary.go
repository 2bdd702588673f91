package routing

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
)

// Canary is a slot that takes a share of the default slot's traffic.
type Canary struct {
	// Weight is a percentage.
	Weight int
	// Backends gives the slot's counterpart of each of the default slot's backends, by name.
	Backends map[string]string
}

// backendsOf returns the backendRefs of each of a route's rules. They are the route's own maps.
func backendsOf(route *unstructured.Unstructured) (rules []map[string]any, backends [][]map[string]any) {
	found, _, _ := unstructured.NestedFieldNoCopy(route.Object, "spec", "rules")
	rules = mapsIn(found)
	for _, rule := range rules {
		backends = append(backends, mapsIn(rule["backendRefs"]))
	}
	return rules, backends
}

func mapsIn(list any) []map[string]any {
	items, _ := list.([]any)
	var found []map[string]any
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			found = append(found, fields)
		}
	}
	return found
}

func nameOf(backend map[string]any) string {
	name, _ := backend["name"].(string)
	return name
}

// backendNames returns the names of a route's backends, in order.
func backendNames(doc manifest.Document) []string {
	route, err := doc.Unstructured()
	if err != nil {
		return nil
	}
	var names []string
	_, backends := backendsOf(route)
	for _, backend := range slices.Concat(backends...) {
		names = append(names, nameOf(backend))
	}
	return names
}

// Counterparts finds which of a slot's own objects stand for the backends of the default slot's routes.
func Counterparts(defaults, own manifest.Stream, slug string) map[string]string {
	ownNames := map[string]bool{}
	var ownRoutes manifest.Stream
	for _, doc := range own {
		if TakesWeights(doc) {
			ownRoutes = append(ownRoutes, doc)
		} else {
			ownNames[doc.Name] = true
		}
	}
	routes := slices.DeleteFunc(slices.Clone(defaults), func(doc manifest.Document) bool { return !TakesWeights(doc) })
	counterparts := map[string]string{}
	for i, route := range routes {
		backends := backendNames(route)
		// The slot's copy of a route says it best, since a chart may name things in any way.
		var copied []string
		if len(ownRoutes) == len(routes) {
			copied = backendNames(ownRoutes[i])
		}
		for j, backend := range backends {
			if name := nameWithSlug(backend, slug, ownNames); name != "" {
				counterparts[backend] = name
			} else if len(copied) == len(backends) && copied[j] != backend {
				counterparts[backend] = copied[j]
			}
		}
	}
	return counterparts
}

// nameWithSlug returns the one of names that is name with a slug put in, as a release's name gets it.
func nameWithSlug(name, slug string, names map[string]bool) string {
	words := strings.Split(name, "-")
	for at := range len(words) + 1 {
		if candidate := strings.Join(slices.Insert(slices.Clone(words), at, slug), "-"); names[candidate] {
			return candidate
		}
	}
	return ""
}

// IsCopy reports whether one of a canary's objects is its own copy of a route that will carry its traffic.
func (c Canary) IsCopy(doc manifest.Document) bool {
	own := slices.Collect(maps.Values(c.Backends))
	return TakesWeights(doc) && slices.ContainsFunc(backendNames(doc), func(name string) bool { return slices.Contains(own, name) })
}

// Split returns the objects with each canary's share of the traffic in the default slot's routes.
func Split(objects manifest.Stream, canaries []Canary) (manifest.Stream, error) {
	canaries = slices.DeleteFunc(slices.Clone(canaries), func(c Canary) bool { return c.Weight == 0 })
	if len(canaries) == 0 {
		return objects, nil
	}
	objects, err := objects.Flatten()
	if err != nil {
		return nil, err
	}
	objects = slices.Clone(objects)
	for i, doc := range objects {
		if !TakesWeights(doc) || doc.Slot() != kappctrl.DefaultSlot {
			continue
		}
		objects[i], err = splitRoute(doc, canaries)
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func splitRoute(doc manifest.Document, canaries []Canary) (manifest.Document, error) {
	route, err := doc.Unstructured()
	if err != nil {
		return doc, err
	}
	changed := false
	rules, backends := backendsOf(route)
	for i, rule := range rules {
		if split := splitRule(backends[i], canaries); len(split) > len(backends[i]) {
			rule["backendRefs"] = split
			changed = true
		}
	}
	if !changed {
		return doc, nil
	}
	return manifest.FromUnstructured(route)
}

// splitRule gives each backend's share of a rule to it and its counterparts. The shares among the backends stay as they were.
func splitRule(backends []map[string]any, canaries []Canary) []any {
	const whole = 100
	shares := sharesOf(backends)
	var split []any
	add := func(backend map[string]any, name string, weight int64) {
		copied := runtime.DeepCopyJSON(backend)
		copied["name"] = name
		copied["weight"] = weight
		split = append(split, copied)
	}
	for i, backend := range backends {
		name := nameOf(backend)
		taking := slices.DeleteFunc(slices.Clone(canaries), func(c Canary) bool { return c.Backends[name] == "" })
		left := whole
		for _, canary := range taking {
			left -= canary.Weight
		}
		add(backend, name, shares[i]*int64(left))
		for _, canary := range taking {
			add(backend, canary.Backends[name], shares[i]*int64(canary.Weight))
		}
	}
	return split
}

// sharesOf returns the backends' weights as the smallest whole numbers, so that a hundred times each is still a valid weight.
func sharesOf(backends []map[string]any) []int64 {
	// The Gateway API takes weights up to a million.
	const largestShare = 10_000
	var shares []int64
	var divisor int64
	for _, backend := range backends {
		weight, given := backend["weight"].(int64)
		if !given {
			weight = 1
		}
		shares = append(shares, weight)
		divisor = greatestCommonDivisor(divisor, weight)
	}
	if divisor <= 0 {
		return shares
	}
	divisor = max(divisor, (slices.Max(shares)+largestShare-1)/largestShare)
	for i := range shares {
		// Rounding up keeps a small share from becoming none.
		shares[i] = (shares[i] + divisor - 1) / divisor
	}
	return shares
}

func greatestCommonDivisor(a, b int64) int64 {
	if b == 0 {
		return a
	}
	return greatestCommonDivisor(b, a%b)
}
