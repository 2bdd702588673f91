package scalar

import (
	"math/big"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/intset"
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

// wrapper returns the schema of the scalar inside a type such as Int32Value.
func (v value) wrapper() *openapi.Schema {
	v.field = v.field.Message().Fields().Get(0)
	if v.field.Message() != nil {
		return Opaque() // A stand-in that only borrows the name.
	}
	return v.schema()
}

func (v value) timestamp() *openapi.Schema { return dateTime(`(\.\d{1,9})?`, v.dialect) }

// dateTime takes RFC 3339 with the given pattern for a fraction of a second.
func dateTime(fraction openapi.Prose, dialect Dialect) *openapi.Schema {
	const (
		year = `([1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])`
		zone = `(Z|[-+]([01]\d|2[0-3]):[0-5]\d)`
	)
	s := &openapi.Schema{Type: openapi.String, Pattern: `^` + year + `-\d\d-\d\dT\d\d:\d\d:\d\d` + fraction + zone + `$`}
	value{dialect: dialect}.limitFormat(s, "date-time")
	return s
}

func (value) duration() *openapi.Schema {
	const tenThousandYears = 315_576_000_000
	seconds := intset.Between(new(big.Int), big.NewInt(tenThousandYears)).Pattern()
	return &openapi.Schema{Type: openapi.String, Pattern: `^[-+]?(` + openapi.Prose(seconds) + `(\.\d{0,9})?|\.\d{1,9})s$`}
}

func (value) fieldMask() *openapi.Schema {
	const name = `[A-Za-z][A-Za-z\d]*`
	return &openapi.Schema{Type: openapi.String, Pattern: `^\s*(` + name + `([.,]` + name + `)*)?\s*$`}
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
