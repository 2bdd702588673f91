package crdgen

import (
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/openapi"
)

// listOf returns the schema of a list, without its items.
func listOf(rules *bufrules.Rules) *openapi.Schema {
	group := rules.Group("repeated")
	s := &openapi.Schema{Type: openapi.Array}
	s.MinItems, s.MaxItems = group.Bounds("min_items", "max_items")
	if rules.NonZero {
		s.MinItems = max(s.MinItems, 1)
	} else if rules.ZeroPasses && s.MinItems > 0 {
		s.Either(&openapi.Schema{MaxItems: new(int64(0))}, &openapi.Schema{MinItems: s.MinItems})
		s.MinItems = 0
	}
	// A server refuses uniqueItems, so applyTopology makes a set of the list instead.
	s.UniqueItems = group.Flag("unique")
	return s
}

// mapOf returns the schema of a map, without its values.
func mapOf(rules *bufrules.Rules) *openapi.Schema {
	s := &openapi.Schema{Type: openapi.Object}
	s.MinProperties, s.MaxProperties = rules.Group("map").Bounds("min_pairs", "max_pairs")
	if rules.NonZero {
		s.MinProperties = max(s.MinProperties, 1)
	} else if rules.ZeroPasses && s.MinProperties > 0 {
		s.Either(&openapi.Schema{MaxProperties: new(int64(0))}, &openapi.Schema{MinProperties: s.MinProperties})
		s.MinProperties = 0
	}
	return s
}

// collectionOf returns the schema of a list or a map that holds element.
func collectionOf(f *fieldInfo, element *openapi.Schema) *openapi.Schema {
	s := f.collection.Copy()
	if f.IsList() {
		s.Items = element
	} else {
		s.Additional = &openapi.Additional{Schema: element}
	}
	return s
}
