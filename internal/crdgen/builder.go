package crdgen

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// builder walks one root message into its schema.
type builder struct {
	options Options
	dialect scalar.Dialect
	report  *diag.Report
	budget  sizeBudget
	// immutable counts the CEL rules written for IMMUTABLE fields.
	immutable int

	patches    selectors[*crdpb.K8SPatch]
	topologies selectors[crdpb.K8STopology]

	messages map[protoreflect.FullName]*messageInfo
	// open counts the times that each message lies on the current path.
	open map[protoreflect.FullName]uint
}

func newBuilder(options Options, report *diag.Report) *builder {
	b := &builder{
		options:  options,
		report:   report,
		dialect:  scalar.Permissive,
		budget:   sizeBudget{uses: map[protoreflect.FullName]int{}},
		messages: map[protoreflect.FullName]*messageInfo{},
		open:     map[protoreflect.FullName]uint{},
	}
	if options.strict() {
		b.dialect = scalar.Strict
	}
	return b
}

// forServer reports whether an API server will read the schema.
func (b *builder) forServer() bool { return !b.options.Client && b.dialect != scalar.Plain }

// message returns the schema of a message, or an opaque object where it is cut.
func (b *builder) message(message protoreflect.MessageDescriptor, p fieldPath) *openapi.Schema {
	tooDeep := b.options.MaxDepth > 0 && p.depth > b.options.MaxDepth
	if tooDeep || b.open[message.FullName()] > b.options.RecursionDepth {
		return scalar.OpaqueObject()
	}
	s := b.object(message, p)
	info := b.infoOf(message)
	for _, f := range info.fields {
		if f.required && len(f.names) > 1 {
			s.Either(b.isSet(f).AnyOf...)
		}
	}
	for _, group := range info.oneofs {
		s.AllOf = append(s.AllOf, b.exclusive(group))
	}
	if s.PreserveUnknown && info.banned != nil {
		s.Forbid(hasAny(info.banned))
	}
	return s
}

// object returns the part of a message's schema that the root of a CRD may have.
func (b *builder) object(message protoreflect.MessageDescriptor, p fieldPath) *openapi.Schema {
	b.open[message.FullName()]++
	defer func() { b.open[message.FullName()]-- }()
	b.budget.uses[message.FullName()]++

	s := &openapi.Schema{Type: openapi.Object}
	info := b.infoOf(message)
	switch {
	case b.dialect == scalar.Permissive:
		s.PreserveUnknown = true
	case !b.forServer(): // A server refuses this beside `properties`, and prunes without it.
		s.Additional = &openapi.Additional{}
	}
	for _, f := range info.fields {
		if p.depth > 0 || !b.isEnvelope(f.names[0]) {
			b.addField(s, f, p.child(f.Name()))
		}
	}
	b.addReserved(s, info, p)
	return s
}

func (b *builder) addField(parent *openapi.Schema, f *fieldInfo, p fieldPath) {
	for _, name := range f.names {
		if !b.descend(f.at, p) {
			return
		}
		s := b.field(f, p)
		parent.Set(name, s)
		b.charge(f.at, p, name, s)
	}
	if f.required && len(f.names) == 1 {
		parent.Require(f.names[0])
	}
}

// addReserved keeps the values of retired fields, which stored objects may still hold.
func (b *builder) addReserved(s *openapi.Schema, info *messageInfo, p fieldPath) {
	for _, name := range info.reserved {
		if s.Properties[name] == nil && !slices.Contains(info.banned, name) && b.descend(info.at, p) {
			s.Set(name, scalar.Opaque())
			b.charge(info.at, p, name, s.Properties[name])
		}
	}
}

func (b *builder) field(f *fieldInfo, p fieldPath) *openapi.Schema {
	inner := p
	inner.inCollection = p.inCollection || f.IsList() || f.IsMap()
	var element *openapi.Schema
	if f.scalar != nil {
		element = f.scalar.Copy()
	} else {
		element = b.message(f.element().Message(), inner)
	}
	s := element
	switch {
	case f.IsList():
		s = f.collection.Copy()
		s.Items = element
	case f.IsMap():
		s = f.collection.Copy()
		s.Additional = &openapi.Additional{Schema: element}
	case f.nullable:
		scalar.AllowNull(s, b.dialect)
	}
	if limit := b.options.MaxDescriptionDepth; limit == 0 || p.depth <= limit {
		s.Description = f.description
	}
	if b.dialect != scalar.Plain {
		b.applyPatch(s, f, p)
		b.applyTopology(s, f, p)
		b.applyBehaviors(s, f, p)
	}
	return s
}
