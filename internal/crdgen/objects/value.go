package objects

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// parses asks protojson about one value, in an otherwise empty message. A map's
// value goes in the map's entry message.
func (w walker) parses(node *yaml.Node, field protoreflect.FieldDescriptor) bool {
	value, err := asJSON(node)
	if err != nil || isNull(node) && !scalar.TakesNull(field) {
		return false
	}
	format := `{%s: %s}`
	if field.IsList() {
		format = `{%s: [%s]}`
	}
	options := protojson.UnmarshalOptions{AllowPartial: true, Resolver: w.types}
	return options.Unmarshal(fmt.Appendf(nil, format, openapi.Text(field.JSONName()), value), dynamicpb.NewMessage(field.ContainingMessage())) == nil
}

// canonicalKey returns one spelling for all the texts of a map key, such as "1" and "+01".
func canonicalKey(field protoreflect.FieldDescriptor, key string) (string, bool) {
	bits, unsigned := integerKind(field.Kind())
	switch {
	case field.Kind() == protoreflect.BoolKind:
		return key, key == "true" || key == "false"
	case bits == 0:
		return key, true
	case unsigned:
		n, err := strconv.ParseUint(key, 10, bits)
		return strconv.FormatUint(n, 10), err == nil
	default:
		n, err := strconv.ParseInt(key, 10, bits)
		return strconv.FormatInt(n, 10), err == nil
	}
}

// integerKind returns 0 bits for a kind that is no integer.
func integerKind(kind protoreflect.Kind) (bits int, unsigned bool) {
	name := kind.String()
	bits, _ = strconv.Atoi(name[len(name)-2:])
	return bits, strings.HasPrefix(name, "uint") || strings.HasPrefix(name, "fixed")
}

var expectations = map[string]string{
	"bool":                      "true or false",
	"string":                    "a string; put quotes around a number, or a word such as no",
	"bytes":                     "a string of base64",
	"float":                     "a number within ±3.4e38",
	"double":                    "a number",
	"google.protobuf.Timestamp": `a time such as "2030-01-02T15:04:05Z"`,
	"google.protobuf.Duration":  `a number of seconds such as "90s" or "0.5s"`,
	"google.protobuf.FieldMask": `paths in lowerCamelCase such as "user.displayName,photo"`,
	"google.protobuf.Any":       `an object with an "@type" and the JSON form of that type`,
	"google.protobuf.Struct":    "an object",
	"google.protobuf.ListValue": "a list",
	"google.protobuf.Value":     "a value that JSON can hold",
	"google.protobuf.NullValue": "null",
}

// expectation says what a leaf field takes.
func expectation(field protoreflect.FieldDescriptor) string {
	if known, ok := expectations[string(scalar.TypeName(field))]; ok {
		return known
	}
	switch bits, unsigned := integerKind(field.Kind()); {
	case field.Enum() != nil:
		return enumExpectation(field.Enum())
	case field.Message() != nil && field.Message().Fields().Get(0).Message() == nil:
		return expectation(field.Message().Fields().Get(0))
	case bits > 0 && unsigned:
		return fmt.Sprintf("an unsigned %d-bit integer", bits)
	case bits > 0:
		return fmt.Sprintf("a %d-bit integer", bits)
	default:
		return expectations[field.Kind().String()]
	}
}

func enumExpectation(enum protoreflect.EnumDescriptor) string {
	const shown = 12
	var names []string
	for i := range min(enum.Values().Len(), shown) {
		names = append(names, string(enum.Values().Get(i).Name()))
	}
	if enum.Values().Len() > shown {
		names = append(names, "...")
	}
	return fmt.Sprintf("a value of %s (%s)", enum.Name(), strings.Join(names, ", "))
}
