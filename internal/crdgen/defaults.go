package crdgen

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/apiserver"
	"berth.dev/berth/internal/crdgen/celrule"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// placedDefault is a schema with the default of a field.
type placedDefault struct {
	schema *openapi.Schema
	field  *fieldInfo
}

// Defaults finds what an API server fills in for absent fields.
type Defaults struct {
	builder *builder
	known   map[protoreflect.FullName]openapi.Literal
}

// NewDefaults returns the defaults of the CRDs that are built with the options.
func NewDefaults(options Options) *Defaults {
	// Build reports the faults of a default.
	return &Defaults{builder: newBuilder(options, &diag.Report{}), known: map[protoreflect.FullName]openapi.Literal{}}
}

// Of returns the JSON of a field's default, or "" if it has none.
func (d *Defaults) Of(field protoreflect.FieldDescriptor) openapi.Literal {
	if value, ok := d.known[field.FullName()]; ok {
		return value
	}
	b := d.builder
	var value openapi.Literal
	for _, f := range b.infoOf(field.ContainingMessage(), fieldPath{ignoresRules: true}).fields {
		if f.FullName() == field.FullName() && f.defaultValue != nil {
			// The field's schema says how its default is read.
			b.walk = newWalk(leastDetail, requestLimit)
			s := b.field(f, fieldPath{ignoresRules: true}.child(f.Name()))
			b.applyDefault(s, f)
			value = s.Default
		}
	}
	d.known[field.FullName()] = value
	return value
}

// readDefault finds a field's default. The option beats a marker.
func (b *builder) readDefault(f *fieldInfo) {
	value := f.markers.Last(marker.Default)
	if f.DefaultText != nil {
		value = &marker.Marker{At: annotation.AtOption(f.FieldDescriptor, crdpb.E_K8SDefault), Raw: *f.DefaultText, Text: *f.DefaultText}
	}
	switch {
	case value == nil:
	case value.IsGoReference():
		value.LeaveOut(b.report, "it names a constant in Go; write the value")
	case f.inOneof():
		b.report.Errorf(value.At, "%s cannot have a default: the server would set it beside any other member of its oneof; remove the default", f.Name())
	default:
		f.defaultValue = value
	}
}

func (b *builder) applyDefault(s *openapi.Schema, f *fieldInfo) {
	if f.defaultValue == nil {
		return
	}
	value, err := f.defaultValue.JSON(s)
	if err != nil {
		b.report.Errorf(f.defaultValue.At, "the default of %s cannot be read: %v", f.Name(), err)
		return
	}
	s.Default = value
	if b.forServer() {
		b.defaults = append(b.defaults, placedDefault{s, f})
	} else {
		// This schema gets no CEL, so it is finished.
		b.checkDefault(placedDefault{s, f})
	}
}

// checkDefault reports a default that the server would refuse the CRD for, and
// one that would take the place of a user's zero.
func (b *builder) checkDefault(d placedDefault) {
	f := d.field
	if err := b.checker.CheckDefault(d.schema); err != nil {
		b.report.Errorf(f.defaultValue.At, "the default of %s does not fit the field: %v; write a value that an object could have", f.Name(), err)
		return
	}
	if f.HasPresence() || !b.forServer() {
		return
	}
	withZero := d.schema.Copy()
	withZero.Default = zeroInJSON(f)
	nonZero := d.schema.Copy()
	nonZero.AllOf = append(nonZero.AllOf, scalar.NonZero(f.FieldDescriptor))
	if b.checker.CheckDefault(withZero) == nil && b.checker.CheckDefault(nonZero) == nil {
		b.report.Warnf(f.defaultValue.At, "a user's %s in %s turns into the default when protojson writes the object back, as it leaves out a zero; make the field optional, or refuse the zero", withZero.Default, f.Name())
	}
}

func zeroInJSON(f *fieldInfo) openapi.Literal {
	switch {
	case f.IsList():
		return "[]"
	case f.IsMap():
		return "{}"
	case f.Kind() == protoreflect.StringKind, f.Kind() == protoreflect.BytesKind:
		return openapi.Text("")
	case f.Kind() == protoreflect.BoolKind:
		return openapi.False
	default:
		return "0"
	}
}

// explainDefaultedSpelling refuses the other spelling of a field with a default.
// The server fills in the usual one beside it, and protojson refuses the two together.
func (b *builder) explainDefaultedSpelling(s *openapi.Schema, f *fieldInfo, p fieldPath) {
	if !b.forServer() || !s.HasType() {
		// There is no CEL that can see it, so the user gets only the error of the `not` on the message.
		return
	}
	refusal := openapi.Validation{Rule: "false", Message: fmt.Sprintf("write %s, which has a default, in the place of this spelling", f.names[0])}
	b.queue(apiserver.Rule{
		Schema:   s,
		At:       f.defaultValue.At,
		Name:     "the refusal of the other spelling of " + string(f.Name()),
		Bounds:   apiserver.RuleBounds,
		Variants: func() ([]celrule.Variant, error) { return []celrule.Variant{{Validation: refusal}}, nil },
	}, p)
}
