// Package scalar builds the schemas of values that have no fields of their own
// in JSON: scalars, enums and well-known types, narrowed by their buf.validate rules.
//
// Schema (scalar.go) picks by kind, and each kind has a file: integer.go,
// enum.go, float.go (with interval.go), text.go, bytes.go, time.go, fieldmask.go and wellknown.go.
// kubernetes.go has Kubernetes' own types, keys.go the keys of a map, and zero.go
// tells a zero from a value. A rule that takes CEL is left with the bufrules.Rules.
package scalar

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/openapi"
)

// Dialect says who reads a schema.
type Dialect int

const (
	// Permissive is for an API server, and lets open enums hold unknown numbers.
	Permissive Dialect = iota
	// Strict is for an API server, and holds enums to their declared values.
	Strict
	// Plain is for a JSON Schema validator, and gives each value one JSON type.
	Plain
)

// Is reports whether the field's values, or its items, have no fields in JSON.
func Is(field protoreflect.FieldDescriptor) bool {
	return field.Message() == nil || IsWellKnown(field.Message())
}

// Schema returns the schema of one value of a scalar field, and marks the rules
// that it expresses.
func Schema(field protoreflect.FieldDescriptor, dialect Dialect, rules *bufrules.Rules) *openapi.Schema {
	s := value{field, dialect, rules}.schema()
	if TakesNull(field) {
		AllowNull(s, dialect)
	}
	return s
}

// value is one value of a field, with the rules that narrow it.
type value struct {
	field   protoreflect.FieldDescriptor
	dialect Dialect
	rules   *bufrules.Rules
}

func (v value) schema() *openapi.Schema {
	switch v.field.Kind() {
	case protoreflect.BoolKind:
		return v.boolean()
	case protoreflect.StringKind:
		return v.orEmpty(&openapi.Schema{Type: openapi.String}, v.narrowString)
	case protoreflect.BytesKind:
		return v.orEmpty(&openapi.Schema{Type: openapi.String, Pattern: base64Pattern}, v.narrowBytes)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return v.integer("int32")
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return v.integer("int64")
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind, protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return v.longInteger()
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return v.float()
	case protoreflect.EnumKind:
		return v.enum()
	default:
		return wellKnown(v.field.Message().FullName())(v)
	}
}

// typeRules returns the rules for the value's own kind, such as `string`.
func (v value) typeRules() bufrules.Group {
	return v.rules.Group(protoreflect.Name(v.field.Kind().String()))
}

func (v value) boolean() *openapi.Schema {
	s := &openapi.Schema{Type: openapi.Boolean}
	constant, isConstant := v.typeRules().Take("const")
	switch {
	case v.rules.NonZero && isConstant && !constant.Bool():
		s.Either()
	case v.rules.NonZero:
		s.Enum = []openapi.Literal{openapi.True}
	case isConstant && constant.Bool() && v.rules.ZeroPasses:
		// True is the constant, and false is exempt.
	case isConstant:
		s.Enum = []openapi.Literal{openapi.Bool(constant.Bool())}
	}
	return s
}

// orEmpty narrows a string's schema, but lets "" through where the rules spare it.
func (v value) orEmpty(s *openapi.Schema, narrow func(*openapi.Schema, bufrules.Group)) *openapi.Schema {
	rules := v.typeRules()
	if v.rules.ZeroPasses && rules.Exists() {
		narrowed := &openapi.Schema{}
		narrow(narrowed, rules)
		// The server estimates the cost of CEL by the outer maxLength alone.
		s.MaxLength = narrowed.MaxLength
		s.Either(&openapi.Schema{MaxLength: new(int64(0))}, narrowed)
		return s
	}
	narrow(s, rules)
	if v.rules.NonZero {
		s.MinLength = max(s.MinLength, 1)
	}
	return s
}

// AllowNull makes a schema accept null.
func AllowNull(s *openapi.Schema, dialect Dialect) {
	switch {
	case s.Enum == nil || s.Nullable:
	case dialect == Plain:
		s.Enum = append(s.Enum, openapi.Null)
	default:
		// The server tests null against `enum`, and fails it even when it is
		// listed. It does not test null against `anyOf`.
		s.Either(&openapi.Schema{Enum: s.Enum})
		s.Enum = nil
	}
	s.Nullable = true
}
