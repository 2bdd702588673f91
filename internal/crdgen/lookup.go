package crdgen

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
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

// messageOf returns the message whose fields a value has in JSON, or nil.
func messageOf(field protoreflect.FieldDescriptor) protoreflect.MessageDescriptor {
	if scalar.Is(field) {
		return nil
	}
	return field.Message()
}

// findField takes a proto name or, with json-names, a JSON name too. The message may be nil.
func (b *builder) findField(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if message == nil {
		return nil
	}
	if field := message.Fields().ByName(protoreflect.Name(name)); field != nil || !b.options.JSONNames {
		return field
	}
	return message.Fields().ByJSONName(name)
}

func protoNames(message protoreflect.MessageDescriptor) []string {
	if message == nil {
		return nil
	}
	var names []string
	for _, field := range fieldsOf(message) {
		names = append(names, string(field.Name()))
	}
	return names
}

func noSuchField(message protoreflect.MessageDescriptor, name string, known []string) string {
	if message == nil {
		return fmt.Sprintf("%q is looked up in a value that has no fields", name)
	}
	return fmt.Sprintf("%s has no field %q%s", message.Name(), name, suggest.Hint(name, known))
}
