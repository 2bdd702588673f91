package crdgen

import (
	"maps"
	"reflect"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/openapi"
)

// These are the words of the ph library in a chart's values.
const (
	slotsKey      = "slots"
	phSettingsKey = "ph"
	unsetMarker   = "ph.unset"
)

// fitSlots adapts a values schema whose key `slots` is a map of messages. ph
// merges each slot over the root values, so a slot holds only what differs.
func fitSlots(values *openapi.Schema, message protoreflect.MessageDescriptor) {
	field := message.Fields().ByName(slotsKey)
	slots := values.Properties[slotsKey]
	if slots == nil || field == nil || !field.IsMap() || field.MapValue().Message() == nil {
		return
	}
	inherited := values.Copy()
	inherited.Properties = maps.Clone(values.Properties)
	delete(inherited.Properties, slotsKey)
	delete(inherited.Properties, phSettingsKey)

	slot := slots.Element()
	if field.MapValue().Message().FullName() == message.FullName() {
		// This is no recursion to cut: a slot has no slots of its own.
		slot = inherited.Copy()
		slot.Description = ""
	}
	slots.Additional = &openapi.Additional{Schema: orUnset(overrideOf(slot, inherited))}
	if values.Properties[phSettingsKey] == nil {
		values.Set(phSettingsKey, phSettings())
	}
}

// overrideOf returns the schema of a value that is merged over an inherited one.
// Maps merge, so they may be partial. Anything else replaces, and must be whole.
func overrideOf(own, inherited *openapi.Schema) *openapi.Schema {
	if own.Type != openapi.Object || inherited.Type != openapi.Object {
		return own
	}
	partial := own.Copy()
	partial.Properties = maps.Clone(own.Properties)
	partial.Required = slices.DeleteFunc(slices.Clone(own.Required), func(key string) bool { return inherited.Properties[key] != nil })
	// Rules on which keys are there hold of the merged value, which no schema sees.
	partial.MinProperties = 0
	partial.AllOf = nil
	partial.AnyOf = nil
	partial.OneOf = nil

	for key, property := range own.Properties {
		above := inherited.Properties[key]
		if above == nil {
			continue
		}
		property = overrideOf(property, above)
		if !slices.Contains(own.Required, key) && !slices.Contains(inherited.Required, key) {
			property = orUnset(property)
		}
		partial.Properties[key] = property
	}
	if own.Element() != nil && inherited.Element() != nil {
		partial.Additional = &openapi.Additional{Schema: orUnset(overrideOf(own.Element(), inherited.Element()))}
	}
	return partial
}

// orUnset also takes the marker with which a slot removes an inherited key.
func orUnset(s *openapi.Schema) *openapi.Schema {
	marker := &openapi.Schema{Enum: []openapi.Literal{openapi.Text(unsetMarker)}}
	if s.Type == openapi.Object || s.Type == openapi.Array {
		// Only the type goes under anyOf, so a fault inside is still reported by its own path.
		either := s.Copy()
		either.Type = ""
		either.Nullable = false
		either.Either(&openapi.Schema{Type: s.Type, Nullable: s.Nullable}, marker)
		return either
	}
	value := s.Copy()
	value.Description = ""
	if reflect.DeepEqual(value, &openapi.Schema{Type: openapi.String, Nullable: s.Nullable}) {
		return s
	}
	return &openapi.Schema{Description: s.Description, AnyOf: []*openapi.Schema{value, marker}}
}

func phSettings() *openapi.Schema {
	settings := &openapi.Schema{Description: "Settings of the ph library.", Type: openapi.Object, Additional: &openapi.Additional{}}
	settings.Set("inherit", &openapi.Schema{Type: openapi.Boolean})
	settings.Set("strict", &openapi.Schema{Type: openapi.Boolean})
	return settings
}
