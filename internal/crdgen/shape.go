package crdgen

import (
	"slices"
	"strings"
	"unicode"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/leaf"
	"berth.dev/berth/internal/crdgen/openapi"
)

// shape is what holds of a message wherever it is used, worked out once.
type shape struct {
	at       diag.Position
	fields   []*field
	groups   []group
	reserved []string
	// banned has each spelling of the client-only fields that the schema leaves out.
	banned []string
}

type field struct {
	protoreflect.FieldDescriptor
	annotation.Field
	at diag.Position
	// names are its properties. Only a group has two.
	names              []string
	description        openapi.Prose
	required, nullable bool
	// leaf is the schema of one value, or nil for a message.
	leaf *openapi.Schema
	// collection is the schema of a list or map, without its elements.
	collection *openapi.Schema
}

// element describes one value of the field.
func (f *field) element() protoreflect.FieldDescriptor { return elementOf(f.FieldDescriptor) }

func elementOf(field protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if field.IsMap() {
		return field.MapValue()
	}
	return field
}

func (b *builder) shapeOf(message protoreflect.MessageDescriptor) *shape {
	if known, ok := b.shapes[message.FullName()]; ok {
		return known
	}
	s, rules := &shape{at: diag.At(message)}, annotation.MessageRules(message)
	for _, descriptor := range fieldsOf(message) {
		if options := annotation.OfField(descriptor); options.ClientOnly && b.forServer() {
			s.banned = append(s.banned, descriptor.JSONName(), descriptor.TextName(), string(descriptor.Name()))
		} else {
			s.fields = append(s.fields, b.newField(descriptor, options, inRuleGroup(descriptor, rules)))
		}
	}
	b.checkDistinct(s)
	s.groups = b.groups(message, s, rules)
	s.reserved = b.reservedNames(message)
	b.shapes[message.FullName()] = s
	return s
}

func fieldsOf(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	fields := make([]protoreflect.FieldDescriptor, message.Fields().Len())
	for i := range fields {
		fields[i] = message.Fields().Get(i)
	}
	return fields
}

func (b *builder) newField(descriptor protoreflect.FieldDescriptor, options annotation.Field, inRuleGroup bool) *field {
	f := &field{FieldDescriptor: descriptor, Field: options, at: diag.At(descriptor), names: []string{b.nameOf(descriptor)}}
	if !b.options.JSONNames && descriptor.TextName() != f.names[0] {
		// With proto names, Go's protojson prints a group under its message's name.
		f.names = append(f.names, descriptor.TextName())
	}
	f.description = b.describeField(descriptor)

	rules := leaf.NewRules(options.Rules, descriptor.HasPresence())
	rules.ZeroPasses = rules.ZeroPasses || inRuleGroup && !descriptor.HasPresence() && !rules.Required
	inOneof := descriptor.ContainingOneof() != nil && !descriptor.ContainingOneof().IsSynthetic()
	f.required = descriptor.Cardinality() == protoreflect.Required || rules.Required ||
		// Google's APIs mark every member of a required oneof as REQUIRED.
		slices.Contains(options.Behaviors, annotations.FieldBehavior_REQUIRED) && !inOneof
	// The server drops a null that is not allowed, before `required` could count it.
	f.nullable = descriptor.HasPresence() && !f.required && !inOneof && !inRuleGroup
	for _, name := range b.applyRules(f, rules) {
		b.report.Warnf(annotation.AtOption(descriptor, validate.E_Field),
			"the buf.validate rule %s on %s has no equivalent in a schema, and is left out; check it in your controller", name, descriptor.Name())
	}
	return f
}

// applyRules builds the field's leaf and collection, and returns the rules that neither holds.
func (b *builder) applyRules(f *field, rules *leaf.Rules) (unused []string) {
	elementRules, prefix := rules, ""
	switch {
	case f.IsList():
		group := rules.Group("repeated")
		f.collection, elementRules, prefix = listOf(group, rules), leaf.ItemRules(group, "items"), "repeated.items."
	case f.IsMap():
		group := rules.Group("map")
		f.collection, elementRules, prefix = mapOf(group, rules), leaf.ItemRules(group, "values"), "map.values."
	}
	if leaf.Is(f.element()) {
		f.leaf = leaf.Schema(f.element(), b.dialect, elementRules)
	}
	if elementRules != rules {
		unused = rules.Unused()
	}
	for _, name := range elementRules.Unused() {
		unused = append(unused, prefix+name)
	}
	return unused
}

func listOf(group leaf.Group, rules *leaf.Rules) *openapi.Schema {
	s := &openapi.Schema{Type: openapi.Array}
	s.MinItems, s.MaxItems = group.Bounds("min_items", "max_items")
	if rules.NonZero {
		s.MinItems = max(s.MinItems, 1)
	} else if rules.ZeroPasses && s.MinItems > 0 {
		s.Either(&openapi.Schema{MaxItems: new(int64(0))}, &openapi.Schema{MinItems: s.MinItems})
		s.MinItems = 0
	}
	// A server refuses uniqueItems; applyTopology makes a set of the list instead.
	s.UniqueItems = group.Flag("unique")
	return s
}

func mapOf(group leaf.Group, rules *leaf.Rules) *openapi.Schema {
	s := &openapi.Schema{Type: openapi.Object}
	s.MinProperties, s.MaxProperties = group.Bounds("min_pairs", "max_pairs")
	if rules.NonZero {
		s.MinProperties = max(s.MinProperties, 1)
	} else if rules.ZeroPasses && s.MinProperties > 0 {
		s.Either(&openapi.Schema{MaxProperties: new(int64(0))}, &openapi.Schema{MinProperties: s.MinProperties})
		s.MinProperties = 0
	}
	return s
}

// checkDistinct catches what proto2 allows: two fields with one JSON name.
func (b *builder) checkDistinct(s *shape) {
	owners := map[string]*field{}
	for _, f := range s.fields {
		if other := owners[f.names[0]]; other != nil {
			b.report.Errorf(f.at, "%s and %s are both %q in JSON; give one a json_name", other.Name(), f.Name(), f.names[0])
		}
		owners[f.names[0]] = f
	}
	slices.Sort(s.banned)
	s.banned = slices.DeleteFunc(slices.Compact(s.banned), func(name string) bool { return owners[name] != nil })
}

func (b *builder) nameOf(field protoreflect.FieldDescriptor) string {
	if b.options.JSONNames {
		return field.JSONName()
	}
	return string(field.Name())
}

func (b *builder) reservedNames(message protoreflect.MessageDescriptor) []string {
	var names []string
	for i := range message.ReservedNames().Len() {
		name := string(message.ReservedNames().Get(i))
		if b.options.JSONNames {
			name = JSONName(name)
		}
		names = append(names, name)
	}
	return names
}

// JSONName returns the JSON name that protobuf derives from a field's name.
func JSONName(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = string(unicode.ToUpper(rune(word[0]))) + word[1:]
		}
	}
	return strings.Join(words, "")
}
