package crdgen

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/apiserver"
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/celrule"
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

	patches    selectors[*crdpb.K8SPatch]
	topologies selectors[crdpb.K8STopology]

	// These keep what they have worked out from one walk to the next.
	messages   map[messageKey]*messageInfo
	library    bufrules.Library
	translator *celrule.Translator
	checker    apiserver.Checker

	*walk
}

// walk is one pass over the root. A large schema takes several, each with less detail.
type walk struct {
	detail detail
	budget sizeBudget
	// open counts the times that each message lies on the current path.
	open map[protoreflect.FullName]uint
	// The server checks rules and defaults against the finished schema, so these wait for it.
	rules    []apiserver.Rule
	defaults []placedDefault
	// uncheckedSpelling is the first spelling that the detail left out.
	uncheckedSpelling string
	omitsEnumValues   bool
}

func newBuilder(options Options, report *diag.Report) *builder {
	b := &builder{
		options:    options,
		report:     report,
		dialect:    scalar.Permissive,
		messages:   map[messageKey]*messageInfo{},
		translator: celrule.NewTranslator(),
		walk:       newWalk(fullDetail, requestLimit),
	}
	if options.strict() {
		b.dialect = scalar.Strict
	}
	return b
}

func newWalk(d detail, sizeLimit int) *walk {
	return &walk{
		detail: d,
		budget: sizeBudget{limit: sizeLimit, uses: map[protoreflect.FullName]int{}},
		open:   map[protoreflect.FullName]uint{},
	}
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
	info := b.infoOf(message, p)
	for _, f := range info.fields {
		demandOneSpelling(s, f)
	}
	for _, group := range info.oneofs {
		s.AllOf = append(s.AllOf, b.exclusive(s, group))
	}
	if s.PreserveUnknown && info.banned != nil {
		s.Forbid(hasAny(info.banned))
	}
	b.constrainType(s, info.markers)
	return s
}

// object returns the part of a message's schema that the root of a CRD may have.
func (b *builder) object(message protoreflect.MessageDescriptor, p fieldPath) *openapi.Schema {
	b.open[message.FullName()]++
	defer func() { b.open[message.FullName()]-- }()
	b.budget.uses[message.FullName()]++

	s := &openapi.Schema{Type: openapi.Object}
	switch {
	case b.dialect == scalar.Permissive:
		s.PreserveUnknown = true
	case !b.forServer():
		// A server refuses this beside `properties`, and prunes without it.
		s.Additional = &openapi.Additional{}
	}
	info := b.infoOf(message, p)
	for _, f := range info.fields {
		if p.depth > 0 || !b.isEnvelope(f.names[0]) {
			b.addField(s, f, p.child(f.Name()))
		}
	}
	b.addReserved(s, info, p)
	b.queueMessageRules(s, message, info, p)
	return s
}

func (b *builder) addField(parent *openapi.Schema, f *fieldInfo, p fieldPath) {
	b.addUsualSpellings(parent, f, p)
	b.addOtherSpellings(parent, f, p)
	// The root has no way to require one of several spellings.
	needsUsualName := p.depth == 1 || len(f.otherNames) == 0
	if f.required && len(f.names) == 1 && needsUsualName {
		parent.Require(f.names[0])
	}
	b.applyBehaviors(parent, f, p)
}

// addProperty adds a field under one of its names. It returns nil once the schema is too large.
func (b *builder) addProperty(parent *openapi.Schema, name string, f *fieldInfo, p fieldPath) *openapi.Schema {
	if !b.descend(f.at, p) {
		return nil
	}
	s := b.field(f, p)
	b.translator.Values[s] = celrule.Value{Field: f.FieldDescriptor, Form: f.form, IsOtherSpelling: name != f.names[0]}
	if name == f.names[0] {
		b.applyDefault(s, f)
	}
	parent.Set(name, s)
	b.charge(f.at, p, name, s)
	return s
}

// addReserved keeps the values of retired fields, which stored objects may still hold.
func (b *builder) addReserved(s *openapi.Schema, info *messageInfo, p fieldPath) {
	for _, name := range info.reserved {
		isFree := s.Properties[name] == nil && !slices.Contains(info.banned, name)
		if isFree && b.descend(info.at, p) {
			s.Set(name, scalar.Opaque())
			b.charge(info.at, p, name, s.Properties[name])
		}
	}
}

func (b *builder) field(f *fieldInfo, p fieldPath) *openapi.Schema {
	var element *openapi.Schema
	if f.scalar != nil {
		element = f.scalar.Copy()
	} else {
		element = b.message(f.element().Message(), p.inside(f))
	}
	s := element
	if f.collection != nil {
		s = collectionOf(f, element)
		b.translator.Values[element] = celrule.Value{Field: f.FieldDescriptor, Form: f.form, IsElement: true}
	}
	b.constrainField(s, element, f)
	if f.nullable {
		scalar.AllowNull(s, b.dialect)
	}
	s.Description = b.descriptionAt(f, p)
	if b.dialect != scalar.Plain {
		b.applyPatch(s, f, p)
		b.applyTopology(s, f, p)
	}
	b.queueFieldRules(s, element, f, p)
	return s
}
