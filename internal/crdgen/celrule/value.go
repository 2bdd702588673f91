package celrule

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/kubetypes"
	"berth.dev/berth/internal/crdgen/scalar"
)

// Value says which protobuf value a schema describes.
type Value struct {
	// Field is nil at the root of a resource, which has Root instead.
	Field protoreflect.FieldDescriptor
	Root  protoreflect.MessageDescriptor
	// IsElement says that the value is one item of a list, or one value of a map.
	IsElement bool
	// IsOtherSpelling says that the property is not under the field's usual name.
	IsOtherSpelling bool
	// Form is the manifest form of the field's values.
	Form kubetypes.Form
}

// kind sorts values by how CEL must read them.
type kind int

const (
	kindMessage kind = iota
	kindList
	kindMap
	kindBool
	kindString
	kindBytes
	kindInt32
	kindUint32
	kindInt64
	kindUint64
	kindFloat
	kindEnum
	kindDuration
	kindTimestamp
	kindQuantity
	// kindOpaque is JSON that no rule looks into, such as a Struct.
	kindOpaque
)

var scalarKinds = map[protoreflect.Kind]kind{
	protoreflect.BoolKind:     kindBool,
	protoreflect.StringKind:   kindString,
	protoreflect.BytesKind:    kindBytes,
	protoreflect.Int32Kind:    kindInt32,
	protoreflect.Sint32Kind:   kindInt32,
	protoreflect.Sfixed32Kind: kindInt32,
	protoreflect.Uint32Kind:   kindUint32,
	protoreflect.Fixed32Kind:  kindUint32,
	protoreflect.Int64Kind:    kindInt64,
	protoreflect.Sint64Kind:   kindInt64,
	protoreflect.Sfixed64Kind: kindInt64,
	protoreflect.Uint64Kind:   kindUint64,
	protoreflect.Fixed64Kind:  kindUint64,
	protoreflect.FloatKind:    kindFloat,
	protoreflect.DoubleKind:   kindFloat,
	protoreflect.EnumKind:     kindEnum,
}

var formKinds = map[kubetypes.Form]kind{
	kubetypes.Quantity:  kindQuantity,
	kubetypes.Time:      kindTimestamp,
	kubetypes.MicroTime: kindTimestamp,
	kubetypes.Duration:  kindDuration,
}

func (v Value) kind() kind {
	switch {
	case v.Field == nil:
		return kindMessage
	case v.Field.IsList() && !v.IsElement:
		return kindList
	case v.Field.IsMap() && !v.IsElement:
		return kindMap
	case v.isWrapper():
		return scalarKinds[scalar.Unwrap(v.element()).Kind()]
	}
	if known, ok := formKinds[v.Form]; ok {
		return known
	}
	message := v.element().Message()
	switch {
	case message == nil:
		return scalarKinds[v.element().Kind()]
	case message.FullName() == "google.protobuf.Duration":
		return kindDuration
	case message.FullName() == "google.protobuf.Timestamp":
		return kindTimestamp
	case scalar.IsWellKnown(message) || v.Form != kubetypes.Fields:
		return kindOpaque
	default:
		return kindMessage
	}
}

// element describes one value of the field.
func (v Value) element() protoreflect.FieldDescriptor {
	if v.Field.IsMap() {
		return v.Field.MapValue()
	}
	return v.Field
}

// isWrapper reports whether the field's values have a type such as Int32Value.
func (v Value) isWrapper() bool {
	return v.Field != nil && v.element().Message() != nil && scalar.Unwrap(v.element()) != nil
}

// isCollection reports whether the value is a whole list or map.
func (v Value) isCollection() bool { return v.kind() == kindList || v.kind() == kindMap }
