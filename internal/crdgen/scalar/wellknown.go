package scalar

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/openapi"
)

// wellKnown returns the builder for a message with a JSON form of its own, or nil.
func wellKnown(name protoreflect.FullName) func(value) *openapi.Schema {
	if name.Parent() != "google.protobuf" {
		return nil
	}
	switch name.Name() {
	case "Timestamp":
		return value.timestamp
	case "Duration":
		return value.duration
	case "FieldMask":
		return value.fieldMask
	case "Any":
		return value.anyMessage
	case "Struct":
		return func(value) *openapi.Schema { return OpaqueObject() }
	case "Value":
		return func(value) *openapi.Schema { return Opaque() }
	case "ListValue":
		return func(value) *openapi.Schema { return &openapi.Schema{Type: openapi.Array, Items: Opaque()} }
	case "DoubleValue", "FloatValue", "Int64Value", "UInt64Value", "Int32Value", "UInt32Value", "BoolValue", "StringValue", "BytesValue":
		return value.wrapper
	default:
		return nil
	}
}

// IsWellKnown reports whether a message has a JSON form other than its fields.
func IsWellKnown(message protoreflect.MessageDescriptor) bool {
	return wellKnown(message.FullName()) != nil && message.Fields().Len() > 0
}

// TakesNull reports whether null is a value of the field's type, and not its absence.
func TakesNull(field protoreflect.FieldDescriptor) bool {
	name := TypeName(field)
	return name == "google.protobuf.Value" || name == "google.protobuf.NullValue"
}

// TypeName returns the name of a field's message or enum, or "".
func TypeName(field protoreflect.FieldDescriptor) protoreflect.FullName {
	switch {
	case field.Message() != nil:
		return field.Message().FullName()
	case field.Enum() != nil:
		return field.Enum().FullName()
	default:
		return ""
	}
}

// Opaque returns a schema that keeps any value.
func Opaque() *openapi.Schema { return &openapi.Schema{Nullable: true, PreserveUnknown: true} }

// OpaqueObject returns a schema that keeps any object.
func OpaqueObject() *openapi.Schema {
	return &openapi.Schema{Type: openapi.Object, PreserveUnknown: true}
}

// Unwrap returns the descriptor of a field's scalar or enum, also inside a type
// such as Int32Value. It returns nil for any other message.
func Unwrap(field protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	message := field.Message()
	if message == nil {
		return field
	}
	isWrapper := IsWellKnown(message) && message.Fields().Len() == 1 && message.Fields().Get(0).Name() == "value"
	if !isWrapper || message.Fields().Get(0).Message() != nil {
		return nil
	}
	return message.Fields().Get(0)
}

// wrapper returns the schema of the scalar inside a type such as Int32Value.
func (v value) wrapper() *openapi.Schema {
	v.field = v.field.Message().Fields().Get(0)
	if v.field.Message() != nil {
		return Opaque() // A stand-in that only borrows the name.
	}
	return v.schema()
}

// anyMessage takes an object with "@type", or an empty one. Its rules are on that URL.
func (v value) anyMessage() *openapi.Schema {
	url := &openapi.Schema{Type: openapi.String}
	v.narrowString(url, v.rules.Group("any"))
	url.MinLength = 1
	s := OpaqueObject()
	s.Set("@type", url)
	s.Either(&openapi.Schema{Required: []string{"@type"}}, &openapi.Schema{MaxProperties: new(int64(0))})
	return s
}
