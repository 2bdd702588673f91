package breaking

import (
	"slices"
	"strings"
)

// A condition is one of the demands that an object's schema makes of its keys:
// a required field, a oneof or a ban. An object must meet them all.
type condition struct {
	*schema
	// keys are those that the condition names.
	keys []string
}

func conditionsOf(s *schema) []condition {
	var parts []*schema
	for _, key := range s.Required {
		parts = append(parts, &schema{Required: []string{key}})
	}
	parts = append(parts, &schema{AnyOf: s.AnyOf}, &schema{OneOf: s.OneOf}, &schema{Not: s.Not})
	for i := range s.AllOf {
		parts = append(parts, &s.AllOf[i])
	}
	var conditions []condition
	for _, part := range parts {
		var keys []string
		eachPart(part, func(inner *schema) { keys = union(keys, inner.Required) })
		if len(keys) > 0 || looksInside(part) {
			conditions = append(conditions, condition{schema: part, keys: keys})
		}
	}
	return conditions
}

func union(keys, more []string) []string {
	for _, key := range more {
		if !slices.Contains(keys, key) {
			keys = append(slices.Clip(keys), key)
		}
	}
	return keys
}

func (c condition) takes(keys []string) bool {
	return accepts(c.schema, sample{shape: object, keys: keys, size: int64(len(keys))})
}

// comparePresence reports each new condition that an old object could fail.
func (c *comparison) comparePresence(path string, before, after *schema) {
	old := conditionsOf(before)
	unchanged := map[string]bool{}
	for _, condition := range old {
		unchanged[canonical(condition.schema)] = true
	}
	for _, added := range conditionsOf(after) {
		if unchanged[canonical(added.schema)] {
			continue
		}
		if looksInside(added.schema) {
			c.report(path, "may be more tightly bounded: it has a new or changed condition on the values of several fields")
			continue
		}
		for _, keys := range formerKeySets(before, old, added) {
			// The server fills in defaults before it validates.
			keys = union(keys, defaultedKeys(after, added.keys))
			if !added.takes(keys) {
				c.reportRefusedKeys(path, after, added, keys)
				break
			}
		}
	}
}

// formerKeySets returns sets of keys that an old object could have, among those
// that bear on a new condition. Sets of up to two find a missing field, a banned
// one and two that now exclude each other.
func formerKeySets(before *schema, old []condition, added condition) [][]string {
	keys := added.keys
	var related []condition
	for _, condition := range old {
		overlaps := slices.ContainsFunc(condition.keys, func(key string) bool { return slices.Contains(added.keys, key) })
		if overlaps && !looksInside(condition.schema) {
			related = append(related, condition)
			keys = union(keys, condition.keys)
		}
	}
	// A key that the old schema did not know was in no old object.
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, declared := before.Properties[key]
		return !declared
	})
	usual := otherSpellings(before)
	sets := [][]string{nil}
	for _, key := range keys {
		sets = append(sets, []string{key})
	}
	for i, first := range keys {
		for _, second := range keys[i+1:] {
			// protojson never parsed an object that spells one field in both ways.
			if !isSameField(usual, first, second) {
				sets = append(sets, []string{first, second})
			}
		}
	}
	for i := range sets {
		sets[i] = union(sets[i], required(before, keys))
	}
	return slices.DeleteFunc(sets, func(set []string) bool {
		return slices.ContainsFunc(related, func(condition condition) bool { return !condition.takes(set) })
	})
}

// required returns those of the keys that every object has.
func required(s *schema, keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !slices.Contains(s.Required, key) })
}

func defaultedKeys(s *schema, keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return s.Properties[key].Default == nil })
}

// isSameField takes the otherSpellings of the object that has the two keys.
func isSameField(usual map[string]string, a, b string) bool { return usual[a] == b || usual[b] == a }

// reportRefusedKeys tells a field that is lacking from one that is too many.
func (c *comparison) reportRefusedKeys(path string, after *schema, added condition, keys []string) {
	usual := otherSpellings(after)
	// A cure is a key that would make the object pass.
	var cures []string
	for _, key := range added.keys {
		isKnown := slices.ContainsFunc(cures, func(cure string) bool { return isSameField(usual, cure, key) })
		if !isKnown && added.takes(union(keys, []string{key})) {
			cures = append(cures, key)
		}
	}
	switch {
	case len(cures) == 1:
		c.report(childPath(path, cures[0]), "is newly required")
	case len(cures) > 1:
		c.report(path, "one of %s is newly required", joinPaths(path, cures, " or "))
	case len(keys) == 0:
		c.report(path, "%s are newly required", joinPaths(path, added.keys, " and "))
	case len(keys) == 1:
		c.report(childPath(path, keys[0]), "can no longer be set")
	default:
		c.report(path, "is more tightly bounded: %s can no longer be set together", joinPaths(path, keys, " and "))
	}
}

func joinPaths(path string, keys []string, separator string) string {
	var paths []string
	for _, key := range keys {
		paths = append(paths, childPath(path, key))
	}
	return strings.Join(paths, separator)
}
