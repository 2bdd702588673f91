package crdgen

import (
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/kubetypes"
	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// fieldInfo is what holds of a field wherever its message is used.
type fieldInfo struct {
	protoreflect.FieldDescriptor
	annotation.Field
	at   diag.Position
	form kubetypes.Form
	// names are its properties in every mode, the usual one first.
	names []string
	// otherNames are the rest of the spellings that protojson reads.
	otherNames  []string
	description openapi.Prose
	// enumNames are the values that an enum may take.
	enumNames []string
	required  bool
	nullable  bool
	// scalar is the schema of one value, or nil for a message.
	scalar *openapi.Schema
	// collection is the schema of a list or map, without its elements.
	collection *openapi.Schema

	// ignoresRules says that no buf.validate rule holds inside the field's message.
	ignoresRules bool
	// These are its rules that take CEL: on the whole, on each item or value, and on each key.
	expressions        []bufrules.Expression
	elementExpressions []bufrules.Expression
	keyExpressions     []bufrules.Expression
	// markers are on the whole. Unless that is a collection, they include those of its enum.
	markers        marker.Markers
	elementMarkers marker.Markers
	// defaultValue comes from the option or a marker. It may be nil.
	defaultValue *marker.Marker
}

// element describes one value of the field.
func (f *fieldInfo) element() protoreflect.FieldDescriptor { return elementOf(f.FieldDescriptor) }

// inOneof reports whether the field is a member of a oneof that its author wrote.
func (f *fieldInfo) inOneof() bool {
	return f.ContainingOneof() != nil && !f.ContainingOneof().IsSynthetic()
}

func (b *builder) newField(descriptor protoreflect.FieldDescriptor, options annotation.Field, inOneofRule bool) *fieldInfo {
	f := &fieldInfo{
		FieldDescriptor: descriptor,
		Field:           options,
		at:              diag.At(descriptor),
		form:            b.formOf(descriptor),
		description:     b.describeField(descriptor),
	}
	b.readMarkers(f)
	b.readDefault(f)
	b.spell(f)

	rules := bufrules.New(b.library.Resolve(descriptor, options.Rules), descriptor.HasPresence())
	if inOneofRule && !descriptor.HasPresence() && !rules.Required {
		rules.ZeroPasses = true
	}
	f.required = b.isRequired(f, rules)
	if f.required && !descriptor.HasPresence() && b.dialect != scalar.Plain {
		// protojson would write a zero back as an absent field, which would be refused.
		rules.NonZero = true
		rules.ZeroPasses = false
	}
	// The server drops a null that is not allowed, before `required` could count it.
	presenceMatters := f.required || f.inOneof() || inOneofRule
	f.nullable = (descriptor.HasPresence() || f.markers.Flag(marker.Nullable)) && !presenceMatters
	if f.markers.Flag(marker.Nullable) && presenceMatters {
		f.markers.Last(marker.Nullable).LeaveOut(b.report, "null would count as a value of a required field or of a oneof")
	}
	b.applyRules(f, rules)
	return f
}

func (b *builder) isRequired(f *fieldInfo, rules *bufrules.Rules) bool {
	if f.Cardinality() == protoreflect.Required || rules.Required {
		return true
	}
	// Google's APIs mark every member of a required oneof as REQUIRED.
	isMarked := slices.Contains(f.Behaviors, annotations.FieldBehavior_REQUIRED) || f.markers.Flag(marker.Required)
	if isMarked && !f.inOneof() {
		return true
	}
	// A package's values are merged with its defaults, and never read as protobuf.
	absentIsZero := !f.HasPresence() && b.dialect != scalar.Plain
	return absentIsZero && rules.Exist() && !rules.ZeroPasses && b.library.RefusesZero(f.FieldDescriptor)
}

// applyRules builds the field's scalar and collection, and collects the rules that take CEL.
func (b *builder) applyRules(f *fieldInfo, rules *bufrules.Rules) {
	switch {
	case f.IsList():
		f.collection = listOf(rules)
		items := rules.Group("repeated").Elements("items")
		b.applyElementRules(f, items, f.elementMarkers)
		f.elementExpressions = b.takeRest(f, items, "repeated.items.")
	case f.IsMap():
		f.collection = mapOf(rules)
		values := rules.Group("map").Elements("values")
		b.applyElementRules(f, values, f.elementMarkers)
		f.elementExpressions = b.takeRest(f, values, "map.values.")
		keys := rules.Group("map").Elements("keys")
		scalar.NarrowKeys(f.MapKey(), keys)
		f.keyExpressions = b.takeRest(f, keys, "map.keys.")
	default:
		b.applyElementRules(f, rules, f.markers)
	}
	if f.collection != nil {
		f.markers.Narrow(rules, nil, b.report)
	}
	f.ignoresRules = f.ignoresRules || rules.Ignored
	f.expressions = b.takeRest(f, rules, "")
}

func (b *builder) applyElementRules(f *fieldInfo, rules *bufrules.Rules, markers marker.Markers) {
	markers.Narrow(rules, scalar.Unwrap(f.element()), b.report)
	f.scalar = b.scalarOf(f.FieldDescriptor, rules)
	f.ignoresRules = rules.Ignored
	if f.element().Enum() != nil && !scalar.TakesNull(f.element()) {
		f.enumNames = scalar.EnumNames(f.element(), rules)
	}
}

// scalarOf returns the schema of one value of a field, or nil if that has fields in JSON.
func (b *builder) scalarOf(field protoreflect.FieldDescriptor, rules *bufrules.Rules) *openapi.Schema {
	if scalar.Is(elementOf(field)) {
		return scalar.Schema(elementOf(field), b.dialect, rules)
	}
	return scalar.Kubernetes(b.formOf(field), b.dialect)
}

// takeRest returns the rules that take CEL, and warns of those that nothing can say.
// The prefix leads from the field's option to the rules.
func (b *builder) takeRest(f *fieldInfo, rules *bufrules.Rules, prefix string) []bufrules.Expression {
	expressions := rules.Expressions()
	for i := range expressions {
		expressions[i].Name = prefix + expressions[i].Name
	}
	for _, name := range rules.Unused() {
		b.report.Warnf(annotation.AtOption(f.FieldDescriptor, validate.E_Field),
			"the buf.validate rule %s%s on %s is left out: %s", prefix, name, f.Name(), bufrules.Obstacle(name))
	}
	return expressions
}
