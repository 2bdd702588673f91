package breaking

import (
	"maps"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"berth.dev/berth/internal/crdgen"
)

type schema = apiextensions.JSONSchemaProps

// A shape is the JSON types that a schema takes, in the words of a message.
type shape string

const (
	anything       shape = "any value"
	object         shape = "an object"
	dictionary     shape = "a map"
	list           shape = "a list"
	text           shape = "a string"
	integer        shape = "an integer"
	number         shape = "a number"
	boolean        shape = "a boolean"
	integerOrText  shape = "an integer or a string"
	numberOrString shape = "a number or a string"
)

var shapesOfTypes = map[string]shape{"object": object, "array": list, "string": text, "integer": integer, "number": number, "boolean": boolean}

func shapeOf(s *schema) shape {
	switch {
	case s.Type == "object" && elementOf(s) != nil:
		return dictionary
	case s.Type != "":
		return shapesOfTypes[s.Type]
	case s.XIntOrString:
		return integerOrText
	case !accepts(s, sample{shape: list}):
		// A structural schema has no type for this, and can only rule the others out.
		return numberOrString
	default:
		return anything
	}
}

// elementOf returns the schema of a list's items or a map's values, or nil.
func elementOf(s *schema) *schema {
	switch {
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	default:
		return nil
	}
}

func childPath(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

// compareSchema reports the changes at a path and below it. pruningReported
// spares the report a line for every object when a whole CRD turns strict.
func (c *comparison) compareSchema(path string, before, after *schema, pruningReported bool) {
	was := shapeOf(before)
	is := shapeOf(after)
	// A field that is retired by reserving its name keeps whatever it holds.
	if is != was && is != anything {
		c.report(path, "is retyped from %s to %s", was, is)
		return
	}
	if reason := c.tighterBounds(before, after); reason != "" {
		c.report(path, "is more tightly bounded: %s", reason)
	}
	c.compareRules(path, before, after)
	if is == anything {
		return
	}
	c.compareListType(path, before, after)

	startsPruning := ptr.Deref(before.XPreserveUnknownFields, false) && !ptr.Deref(after.XPreserveUnknownFields, false)
	if is == object && startsPruning && !pruningReported {
		c.report(path, "unknown fields were kept, and are now removed")
		pruningReported = true
	}
	if is == object {
		c.comparePresence(path, before, after)
		c.compareProperties(path, before, after, pruningReported)
	}
	if elementOf(before) != nil && elementOf(after) != nil {
		c.compareSchema(path, elementOf(before), elementOf(after), pruningReported)
	}
}

func (c *comparison) compareProperties(path string, before, after *schema, pruningReported bool) {
	was := otherSpellings(before)
	is := otherSpellings(after)
	for _, name := range slices.Sorted(maps.Keys(before.Properties)) {
		old := before.Properties[name]
		current, exists := after.Properties[name]
		usual, isOtherSpelling := was[name]
		switch {
		case path == "" && crdgen.IsEnvelope(name):
		case isOtherSpelling:
			// It would repeat what the usual one reports, and a large CRD leaves it out.
			// It is gone only if the field now has a different one.
			if !exists && slices.Contains(slices.Collect(maps.Values(is)), usual) {
				c.report(childPath(path, name), "is removed: %s has another JSON name", usual)
			}
		case exists:
			c.compareSchema(childPath(path, name), &old, &current, pruningReported)
		default:
			c.report(childPath(path, name), "is removed")
		}
	}
}

// otherSpellings maps each property that is a field's second spelling to the usual one.
func otherSpellings(s *schema) map[string]string {
	usual := map[string]string{}
	for name, property := range s.Properties {
		if first, says := strings.CutPrefix(property.Description, "Another spelling of "); says {
			usual[name] = strings.TrimSuffix(first, ".")
		}
	}
	// A CRD with no descriptions has only the names to go by.
	for name := range s.Properties {
		camelCase := crdgen.JSONName(name)
		_, hasBoth := s.Properties[camelCase]
		if hasBoth && camelCase != name && usual[name] == "" {
			usual[camelCase] = name
		}
	}
	return usual
}

// compareRules counts every new CEL rule, since none can be shown to be harmless.
func (c *comparison) compareRules(path string, before, after *schema) {
	for _, rule := range after.XValidations {
		isOld := slices.ContainsFunc(before.XValidations, func(old apiextensions.ValidationRule) bool { return old.Rule == rule.Rule })
		if !isOld {
			c.report(path, "may be more tightly bounded: it has a new or changed rule, %q", describeRule(rule))
		}
	}
}

func describeRule(rule apiextensions.ValidationRule) string {
	if rule.Message != "" {
		return rule.Message
	}
	return rule.Rule
}

// compareListType reports a list whose items must differ in more than before.
func (c *comparison) compareListType(path string, before, after *schema) {
	was := ptr.Deref(before.XListType, "atomic")
	lostKey := slices.ContainsFunc(before.XListMapKeys, func(key string) bool { return !slices.Contains(after.XListMapKeys, key) })
	switch ptr.Deref(after.XListType, "atomic") {
	case "set":
		if was == "atomic" {
			c.report(path, "is more tightly bounded: its items must now be distinct")
		}
	case "map":
		if was != "map" || lostKey {
			c.report(path, "is more tightly bounded: its items must now differ in %s", strings.Join(after.XListMapKeys, " or "))
		}
	}
}
