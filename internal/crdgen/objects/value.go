package objects

import (
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/crdgen/kubetypes"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// value reads a singular field, an item of a list or a value of a map. After a
// fault, the result may be the invalid Value.
func (w *walker) value(at *place, field protoreflect.FieldDescriptor) protoreflect.Value {
	form := kubetypes.FormOf(field.Message())
	switch {
	case form != kubetypes.Fields && !w.options.ProtojsonKubernetesTypes:
		return w.manifestValue(at, field.Message(), form)
	case !scalar.Is(field):
		message := dynamicpb.NewMessage(field.Message())
		w.message(at, message)
		return protoreflect.ValueOfMessage(message)
	case scalar.TypeName(field) == "google.protobuf.Any":
		return w.anyValue(at, field)
	default:
		return w.scalarValue(at, field)
	}
}

// anyValue walks the message in an Any, so that its faults have their own places.
func (w *walker) anyValue(at *place, field protoreflect.FieldDescriptor) protoreflect.Value {
	url := yamldoc.Lookup(at.node, "@type")
	if url == nil {
		return w.scalarValue(at, field)
	}
	packedType, err := w.types.FindMessageByURL(url.Value)
	if err != nil {
		w.fail(at.beside(url, ""), "no proto file defines this @type; name its file on the command line too")
		return protoreflect.Value{}
	}
	// These are written under the key "value", and have no fields to walk.
	if descriptor := packedType.Descriptor(); scalar.IsWellKnown(descriptor) || descriptor.FullName() == "google.protobuf.Empty" {
		return w.scalarValue(at, field)
	}
	packed := packedType.New()
	w.message(at, packed, "@type")
	wire, err := proto.MarshalOptions{AllowPartial: true}.Marshal(packed.Interface())
	if err != nil {
		w.fail(at, "expected %s", expectation(field))
	}
	wrapper := dynamicpb.NewMessage(field.Message())
	wrapper.Set(field.Message().Fields().ByName("type_url"), protoreflect.ValueOfString(url.Value))
	wrapper.Set(field.Message().Fields().ByName("value"), protoreflect.ValueOfBytes(wire))
	return protoreflect.ValueOfMessage(wrapper)
}

// scalarValue asks protojson about one value, in an otherwise empty message. A
// map's value goes in the map's entry message.
func (w *walker) scalarValue(at *place, field protoreflect.FieldDescriptor) protoreflect.Value {
	text, err := yamldoc.JSON(at.node)
	format := `{%s: %s}`
	if field.IsList() {
		format = `{%s: [%s]}`
	}
	holder := dynamicpb.NewMessage(field.ContainingMessage())
	if err == nil {
		options := protojson.UnmarshalOptions{AllowPartial: true, Resolver: w.types}
		err = options.Unmarshal(fmt.Appendf(nil, format, openapi.Text(field.JSONName()), text), holder)
	}
	// protojson would read this null as a field that is not set.
	isStrayNull := yamldoc.IsNull(at.node) && !scalar.TakesNull(field)
	switch {
	case err != nil || isStrayNull:
		w.fail(at, "expected %s", expectation(field))
		return protoreflect.Value{}
	case field.IsList():
		return holder.Get(field).List().Get(0)
	default:
		return holder.Get(field)
	}
}

// takesNull reports whether null is a value of the whole field. Elsewhere it means "not set".
func takesNull(field protoreflect.FieldDescriptor) bool {
	return scalar.TakesNull(field) && !field.IsList()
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
	bits, unsigned := integerKind(field.Kind())
	switch {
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
