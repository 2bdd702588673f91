package kapp

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Removes reports whether a rebase rule of type remove selects the object.
func (c *Config) Removes(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(c.RebaseRules, func(rule RebaseRule) bool {
		return rule.Type == removeRule && rule.ResourceMatchers.Match(object)
	})
}

// Removals returns the fields of a live object that the rules take off it. kapp
// replaces a whole object, so there a field goes whoever set it. An apply of body
// removes only berth's own, and the rest need a patch.
func (c *Config) Removals(rendered, live, body *unstructured.Unstructured) (paths []Path) {
	rules := selectRules(c.RebaseRules, rendered)
	// A later rule may copy back a field, or a part of one, that an earlier rule removed.
	remains := rebase{rendered: rendered, live: live, result: live.DeepCopy()}
	remains.applyAll(rules)
	seen := map[string]bool{}
	for _, rule := range rules {
		if rule.Type != removeRule {
			continue
		}
		for _, pattern := range rule.patterns() {
			for _, path := range pattern.Expand(live.Object) {
				for _, field := range missingFrom(path, live, remains.result, body) {
					if !covered(field, seen) {
						seen[field.Pointer()] = true
						paths = append(paths, field)
					}
				}
			}
		}
	}
	return paths
}

// missingFrom returns the fields of live, at or below path, that none of the others has.
func missingFrom(path Path, live *unstructured.Unstructured, others ...*unstructured.Unstructured) (missing []Path) {
	value, found := path.Get(live.Object)
	if !found || len(path) == 0 {
		return nil
	}
	kept := slices.ContainsFunc(others, func(other *unstructured.Unstructured) bool {
		_, found := path.Get(other.Object)
		return found
	})
	if !kept {
		return []Path{path}
	}
	fields, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		missing = append(missing, missingFrom(path.child(key), live, others...)...)
	}
	return missing
}

// covered reports whether a field, or one that holds it, is among the JSON pointers.
func covered(path Path, pointers map[string]bool) bool {
	for depth := range path {
		if pointers[path[:depth+1].Pointer()] {
			return true
		}
	}
	return false
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer spells a path from Expand as a JSON patch does (RFC 6901).
func (p Path) Pointer() string {
	var pointer strings.Builder
	for _, step := range p {
		pointer.WriteByte('/')
		if step.index != nil {
			pointer.WriteString(strconv.Itoa(*step.index))
		} else {
			pointer.WriteString(pointerEscapes.Replace(step.key))
		}
	}
	return pointer.String()
}
