package scalar

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/openapi"
)

// NonZero returns the constraint that a field without presence is set, which is
// to say that it is not zero or empty.
func NonZero(field protoreflect.FieldDescriptor) *openapi.Schema {
	// The bounds apply only to a number, and the pattern only to a string.
	zero := &openapi.Schema{Minimum: "0", Maximum: "0", Pattern: `^-?0(\.0+)?([eE].*)?$`}
	switch {
	case field.IsList():
		return &openapi.Schema{MinItems: 1}
	case field.IsMap():
		return &openapi.Schema{MinProperties: 1}
	case field.Kind() == protoreflect.StringKind, field.Kind() == protoreflect.BytesKind:
		return &openapi.Schema{MinLength: 1}
	case field.Kind() == protoreflect.BoolKind:
		return &openapi.Schema{Enum: []openapi.Literal{openapi.True}}
	case field.Kind() == protoreflect.EnumKind:
		zero.Pattern = openapi.Prose("^(" + strings.Join(zeroNames(field.Enum()), "|") + ")$")
	}
	return &openapi.Schema{Not: zero}
}

func zeroNames(enum protoreflect.EnumDescriptor) []string {
	var names []string
	for i := range enum.Values().Len() {
		if value := enum.Values().Get(i); value.Number() == 0 {
			names = append(names, string(value.Name()))
		}
	}
	return names
}
