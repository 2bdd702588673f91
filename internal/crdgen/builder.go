package crdgen

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/leaf"
	"berth.dev/berth/internal/crdgen/openapi"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// builder walks one root message into its schema.
type builder struct {
	options Options
	dialect leaf.Dialect
	report  *diag.Report
	budget  budget
	// immutable counts the CEL rules written for IMMUTABLE fields.
	immutable int

	patches    selectors[*crdpb.K8SPatch]
	topologies selectors[crdpb.K8STopology]

	shapes map[protoreflect.FullName]*shape
	// open counts the times that each message lies on the current path.
	open map[protoreflect.FullName]uint
}

func newBuilder(options Options, report *diag.Report) *builder {
	b := &builder{
		options: options, report: report, dialect: leaf.Permissive,
		budget: budget{uses: map[protoreflect.FullName]int{}},
		shapes: map[protoreflect.FullName]*shape{},
		open:   map[protoreflect.FullName]uint{},
	}
	if options.strict() {
		b.dialect = leaf.Strict
	}
	return b
}

// forServer reports whether an API server will read the schema.
func (b *builder) forServer() bool { return !b.options.Client && b.dialect != leaf.Plain }

// place is where a walk is. The zero value is the root.
type place struct {
	// path is in proto names, and lists and maps add no step.
	path         string
	depth        uint
	inCollection bool
}

func (p place) child(name protoreflect.Name) place {
	p.path = strings.TrimPrefix(p.path+"."+string(name), ".")
	p.depth++
	return p
}

// message returns the schema of a message, or an opaque object where it is cut.
func (b *builder) message(message protoreflect.MessageDescriptor, p place) *openapi.Schema {
	tooDeep := b.options.MaxDepth > 0 && p.depth > b.options.MaxDepth
	if tooDeep || b.open[message.FullName()] > b.options.RecursionDepth {
		return leaf.OpaqueObject()
	}
	s, shape := b.object(message, p), b.shapeOf(message)
	for _, f := range shape.fields {
		if f.required && len(f.names) > 1 {
			s.Either(b.isSet(f).AnyOf...)
		}
	}
	for _, group := range shape.groups {
		s.AllOf = append(s.AllOf, b.exclusive(group))
	}
	if s.PreserveUnknown && shape.banned != nil {
		s.Forbid(hasAny(shape.banned))
	}
	return s
}

// object returns the part of a message's schema that the root of a CRD may have.
func (b *builder) object(message protoreflect.MessageDescriptor, p place) *openapi.Schema {
	b.open[message.FullName()]++
	defer func() { b.open[message.FullName()]-- }()
	b.budget.uses[message.FullName()]++

	s, shape := &openapi.Schema{Type: openapi.Object}, b.shapeOf(message)
	switch {
	case b.dialect == leaf.Permissive:
		s.PreserveUnknown = true
	case !b.forServer(): // A server refuses this beside `properties`, and prunes without it.
		s.Additional = &openapi.Additional{}
	}
	for _, f := range shape.fields {
		if p.depth > 0 || !b.isEnvelope(f.names[0]) {
			b.addField(s, f, p.child(f.Name()))
		}
	}
	b.addReserved(s, shape, p)
	return s
}

func (b *builder) addField(parent *openapi.Schema, f *field, p place) {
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
func (b *builder) addReserved(s *openapi.Schema, shape *shape, p place) {
	for _, name := range shape.reserved {
		if s.Properties[name] == nil && !slices.Contains(shape.banned, name) && b.descend(shape.at, p) {
			s.Set(name, leaf.Opaque())
			b.charge(shape.at, p, name, s.Properties[name])
		}
	}
}

func (b *builder) field(f *field, p place) *openapi.Schema {
	inner := p
	inner.inCollection = p.inCollection || f.IsList() || f.IsMap()
	var element *openapi.Schema
	if f.leaf != nil {
		element = f.leaf.Copy()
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
		leaf.AllowNull(s, b.dialect)
	}
	if limit := b.options.MaxDescriptionDepth; limit == 0 || p.depth <= limit {
		s.Description = f.description
	}
	if b.dialect != leaf.Plain {
		b.applyPatch(s, f, p)
		b.applyTopology(s, f, p)
		b.applyBehaviors(s, f, p)
	}
	return s
}
