package crdgen

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/kubetypes"
	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// JSONName returns the JSON name that protobuf derives from a field's name.
func JSONName(name string) string { return annotation.JSONName(name) }

// nameOf returns the usual name of a field's property.
func (b *builder) nameOf(field protoreflect.FieldDescriptor) string {
	if name, ok := kubetypes.NameOf(field); ok && !b.options.ProtojsonKubernetesTypes {
		return name
	}
	if b.options.JSONNames {
		return field.JSONName()
	}
	return string(field.Name())
}

// everySpelling returns the names under which protojson reads a field.
func everySpelling(field protoreflect.FieldDescriptor) []string {
	names := []string{field.JSONName(), field.TextName(), string(field.Name())}
	slices.Sort(names)
	return slices.Compact(names)
}

// reservedNames returns the properties that a message's retired fields had.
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

// spell gives a field its names.
func (b *builder) spell(f *fieldInfo) {
	f.names = []string{b.nameOf(f.FieldDescriptor)}
	if !b.options.JSONNames && f.TextName() != string(f.Name()) {
		// With proto names, Go's protojson prints a group under its message's name.
		f.names = append(f.names, f.TextName())
	}
	// Any other schema drops or refuses a name that it does not know.
	if b.forServer() && b.dialect == scalar.Permissive {
		f.otherNames = everySpelling(f.FieldDescriptor)
	}
	for _, m := range f.markers.Named(marker.AltName) {
		if !slices.Contains(everySpelling(f.FieldDescriptor), m.Text) {
			m.LeaveOut(b.report, "protojson would not read the field under that name; give it that json_name")
		} else if !slices.Contains(f.otherNames, m.Text) {
			f.otherNames = append(f.otherNames, m.Text)
		}
	}
	f.otherNames = slices.DeleteFunc(f.otherNames, func(name string) bool { return slices.Contains(f.names, name) })
}

func (b *builder) addUsualSpellings(parent *openapi.Schema, f *fieldInfo, p fieldPath) {
	if !b.detail.hasUsualSpelling(f, p) {
		b.leaveUnchecked(f.names[0], p)
		return
	}
	p.choseUsual = p.choseUsual || len(f.otherNames) > 0
	for _, name := range f.names {
		b.addProperty(parent, name, f, p)
	}
}

// addOtherSpellings holds a field to its type and rules under its other names,
// which a permissive schema would keep unchecked.
func (b *builder) addOtherSpellings(parent *openapi.Schema, f *fieldInfo, p fieldPath) {
	inner := p
	inner.choseOther = true
	for _, name := range f.otherNames {
		if p.depth == 1 && b.isEnvelope(name) {
			continue
		}
		if !b.detail.hasOtherSpellings(f, p) {
			b.leaveUnchecked(name, p)
			continue
		}
		s := b.addProperty(parent, name, f, inner)
		if s == nil {
			return
		}
		if !p.choseOther && b.isDescribed(p) {
			s.Description = openapi.Prose("Another spelling of " + f.names[0] + ".")
		}
		if f.defaultValue != nil {
			b.explainDefaultedSpelling(s, f, inner)
		}
	}
}

// leaveUnchecked keeps one example, for the warning.
func (b *builder) leaveUnchecked(name string, p fieldPath) {
	if b.uncheckedSpelling == "" {
		b.uncheckedSpelling = fmt.Sprintf("%s at %s", name, abridge(p.name))
	}
}

// allNames returns every name that a field may have in an object.
func (f *fieldInfo) allNames() []string { return slices.Concat(f.names, f.otherNames) }

// spellingsIn returns the names under which a message's schema has a field.
func spellingsIn(s *openapi.Schema, f *fieldInfo) []string {
	return slices.DeleteFunc(f.allNames(), func(name string) bool { return s.Properties[name] == nil })
}

// demandOneSpelling refuses a field that is given twice, as protojson does, and
// lets a required one have any of its names.
func demandOneSpelling(s *openapi.Schema, f *fieldInfo) {
	names := spellingsIn(s, f)
	if len(names) == 0 {
		// The field is part of the envelope, which Kubernetes checks.
		return
	}
	if f.required && !slices.Contains(s.Required, f.names[0]) {
		if len(names) == 1 {
			s.Require(names[0])
		} else {
			s.Either(hasAny(names).AnyOf...)
		}
	}
	if f.defaultValue != nil {
		// The default would land beside another spelling even where that is unchecked.
		names = f.allNames()
	}
	for i, name := range names {
		for _, other := range names[i+1:] {
			s.AllOf = append(s.AllOf, &openapi.Schema{Not: &openapi.Schema{Required: []string{name, other}}})
		}
	}
}

func hasAny(names []string) *openapi.Schema {
	s := &openapi.Schema{}
	for _, name := range names {
		s.AnyOf = append(s.AnyOf, &openapi.Schema{Required: []string{name}})
	}
	return s
}
