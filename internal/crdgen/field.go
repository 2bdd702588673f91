package crdgen

import (
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// fieldInfo is what holds of a field wherever its message is used.
type fieldInfo struct {
	protoreflect.FieldDescriptor
	annotation.Field
	at diag.Position
	// names are its properties. Only a group has two.
	names       []string
	description openapi.Prose
	required    bool
	nullable    bool
	// scalar is the schema of one value, or nil for a message.
	scalar *openapi.Schema
	// collection is the schema of a list or map, without its elements.
	collection *openapi.Schema
}

// element describes one value of the field.
func (f *fieldInfo) element() protoreflect.FieldDescriptor { return elementOf(f.FieldDescriptor) }

func (b *builder) newField(descriptor protoreflect.FieldDescriptor, options annotation.Field, inOneofRule bool) *fieldInfo {
	f := &fieldInfo{
		FieldDescriptor: descriptor,
		Field:           options,
		at:              diag.At(descriptor),
		names:           []string{b.nameOf(descriptor)},
		description:     b.describeField(descriptor),
	}
	if !b.options.JSONNames && descriptor.TextName() != string(descriptor.Name()) {
		// With proto names, Go's protojson prints a group under its message's name.
		f.names = append(f.names, descriptor.TextName())
	}

	rules := bufrules.New(options.Rules, descriptor.HasPresence())
	if inOneofRule && !descriptor.HasPresence() && !rules.Required {
		rules.ZeroPasses = true
	}
	inOneof := descriptor.ContainingOneof() != nil && !descriptor.ContainingOneof().IsSynthetic()
	// Google's APIs mark every member of a required oneof as REQUIRED.
	markedRequired := slices.Contains(options.Behaviors, annotations.FieldBehavior_REQUIRED) && !inOneof
	f.required = descriptor.Cardinality() == protoreflect.Required || rules.Required || markedRequired
	// The server drops a null that is not allowed, before `required` could count it.
	presenceMatters := f.required || inOneof || inOneofRule
	f.nullable = descriptor.HasPresence() && !presenceMatters
	for _, name := range b.applyRules(f, rules) {
		b.report.Warnf(annotation.AtOption(descriptor, validate.E_Field),
			"the buf.validate rule %s on %s has no equivalent in a schema, and is left out; check it in your controller", name, descriptor.Name())
	}
	return f
}

// scalarOf returns the schema of one value of a field, or nil if that has fields in JSON.
func (b *builder) scalarOf(field protoreflect.FieldDescriptor, rules *bufrules.Rules) *openapi.Schema {
	if scalar.Is(elementOf(field)) {
		return scalar.Schema(elementOf(field), b.dialect, rules)
	}
	return scalar.Kubernetes(b.formOf(field), b.dialect)
}

// applyRules builds the field's scalar and collection, and returns the rules that neither holds.
func (b *builder) applyRules(f *fieldInfo, rules *bufrules.Rules) (unused []string) {
	elementRules := rules
	prefix := ""
	switch {
	case f.IsList():
		f.collection = listOf(rules)
		elementRules = rules.Group("repeated").Elements("items")
		prefix = "repeated.items."
	case f.IsMap():
		f.collection = mapOf(rules)
		elementRules = rules.Group("map").Elements("values")
		prefix = "map.values."
	}
	f.scalar = b.scalarOf(f.FieldDescriptor, elementRules)
	if elementRules != rules {
		unused = rules.Unused()
	}
	for _, name := range elementRules.Unused() {
		unused = append(unused, prefix+name)
	}
	return unused
}
