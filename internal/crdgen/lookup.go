package crdgen

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/kubetypes"
	"berth.dev/berth/internal/crdgen/scalar"
)

func fieldsOf(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	fields := make([]protoreflect.FieldDescriptor, message.Fields().Len())
	for i := range fields {
		fields[i] = message.Fields().Get(i)
	}
	return fields
}

// elementOf describes one value of a field. A list's descriptor does so itself.
func elementOf(field protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if field.IsMap() {
		return field.MapValue()
	}
	return field
}

// formOf returns the manifest form of a field's values, unless an option turns those off.
func (b *builder) formOf(field protoreflect.FieldDescriptor) kubetypes.Form {
	if b.options.ProtojsonKubernetesTypes {
		return kubetypes.Fields
	}
	return kubetypes.FormOf(elementOf(field).Message())
}

func (b *builder) isInline(field protoreflect.FieldDescriptor) bool {
	return !b.options.ProtojsonKubernetesTypes && kubetypes.IsInline(field)
}

// messageOf returns the message whose fields a field's values have in JSON, or nil.
func (b *builder) messageOf(field protoreflect.FieldDescriptor) protoreflect.MessageDescriptor {
	if scalar.Is(elementOf(field)) || b.formOf(field) != kubetypes.Fields {
		return nil
	}
	return elementOf(field).Message()
}

// jsonFields returns the fields that are keys of a message in JSON. Those of an
// inline message stand in the place of the field that holds it. The message may be nil.
func (b *builder) jsonFields(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	if message == nil {
		return nil
	}
	// An inline field is expanded once, in case a stand-in for it holds itself.
	expanded := map[protoreflect.FullName]bool{}
	var fields []protoreflect.FieldDescriptor
	for pending := fieldsOf(message); len(pending) > 0; pending = pending[1:] {
		field := pending[0]
		if !b.isInline(field) {
			fields = append(fields, field)
		} else if !expanded[field.FullName()] {
			expanded[field.FullName()] = true
			pending = append(pending, fieldsOf(field.Message())...)
		}
	}
	return fields
}

// findField takes a proto name, or the name that the schema uses. It finds an
// inline field too, so that a path may still name one. The message may be nil.
func (b *builder) findField(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if message == nil {
		return nil
	}
	if field := message.Fields().ByName(protoreflect.Name(name)); field != nil {
		return field
	}
	for _, field := range b.jsonFields(message) {
		if b.nameOf(field) == name {
			return field
		}
	}
	return nil
}

// noSuchField explains why findField found nothing, with the nearest name.
func (b *builder) noSuchField(message protoreflect.MessageDescriptor, name string) string {
	if message == nil {
		return fmt.Sprintf("%q is looked up in a value that has no fields", name)
	}
	var known []string
	for _, field := range b.jsonFields(message) {
		known = append(known, string(field.Name()))
	}
	return fmt.Sprintf("%s has no field %q%s", message.Name(), name, suggest.Hint(name, known))
}
