package crdgen_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/crdgen/scalar"
)

func fieldsOf(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	var fields []protoreflect.FieldDescriptor
	for i := range message.Fields().Len() {
		fields = append(fields, message.Fields().Get(i))
	}
	return fields
}

type random struct{ *rand.Rand }

func pickOne[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

var (
	keyTypes    = strings.Fields("string string string bool int32 int64 uint32 uint64 sint32 sfixed64")
	scalarTypes = strings.Fields(`double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string bytes Shade
		google.protobuf.Timestamp google.protobuf.Duration google.protobuf.FieldMask google.protobuf.Any google.protobuf.Empty
		google.protobuf.Struct google.protobuf.Value google.protobuf.ListValue google.protobuf.NullValue google.protobuf.DoubleValue
		google.protobuf.FloatValue google.protobuf.Int64Value google.protobuf.UInt64Value google.protobuf.Int32Value
		google.protobuf.UInt32Value google.protobuf.BoolValue google.protobuf.StringValue google.protobuf.BytesValue`)
)

// file makes up four messages that use each other, and between them every scalar type.
func (r random) file(syntax string) string {
	const messages = 4
	source := map[string]string{"proto2": `syntax = "proto2"; `, "proto3": `syntax = "proto3"; `, "2023": `edition = "2023"; `}[syntax] + imports
	source += "enum Shade { option allow_alias = true; NONE = 0; ON = 1; Y = 1; DARK = 7; COLD = -3; }\n"
	types := make([][]string, messages)
	for i, j := range r.Perm(len(scalarTypes)) {
		types[i%messages] = append(types[i%messages], scalarTypes[j])
	}
	for i := range messages {
		types[i] = append(types[i], fmt.Sprint("M", (i+1)%messages), fmt.Sprint("M", r.IntN(messages)))
		r.Shuffle(len(types[i]), func(a, b int) { types[i][a], types[i][b] = types[i][b], types[i][a] })
		source += fmt.Sprintf("message M%d {\n%s}\n", i, r.fields(syntax, types[i]))
	}
	if syntax == "proto2" {
		return source + root("", "optional M0 spec = 1;")
	}
	return source + root("", "M0 spec = 1;")
}

func (r random) fields(syntax string, types []string) string {
	var plain string
	var oneofs [2]string
	for i, fieldType := range types {
		declaration := fmt.Sprintf(" the_field_%c = %d%s;\n", 'a'+i, i+1, pickOne(r, "", "", fmt.Sprintf(` [json_name = "other%d"]`, i)))
		switch n := r.IntN(10); {
		case n < 2:
			plain += "repeated " + fieldType + declaration
		case n < 4:
			plain += "map<" + pickOne(r, keyTypes...) + ", " + fieldType + ">" + declaration
		case n < 7:
			oneofs[n%2] += fieldType + declaration
		case syntax == "proto2" && n == 7 && fieldType[0] != 'M':
			plain += "required " + fieldType + declaration
		case syntax == "proto2" || syntax == "proto3" && n == 7:
			plain += "optional " + fieldType + declaration
		default:
			plain += fieldType + declaration
		}
	}
	for i, members := range oneofs {
		if members != "" {
			plain += fmt.Sprintf("oneof choice_%d {\n%s}\n", i, members)
		}
	}
	if syntax == "proto2" {
		plain += "optional group SmallPart = 90 { optional int32 part_size = 1; }\n"
	}
	return plain
}

// wellKnownSamples are read by protojson, so that each is a valid value.
var wellKnownSamples = map[protoreflect.Name][]string{
	"Timestamp": {`"0001-01-01T00:00:00Z"`, `"9999-12-31T23:59:59.999999999Z"`, `"2024-02-29T12:00:00.120Z"`},
	"Duration":  {`"0s"`, `"-315576000000s"`, `"315576000000.999999999s"`, `"-0.000001s"`, `"90s"`},
	"FieldMask": {`""`, `"a.bC,d1"`},
	"Any":       {`{}`, `{"@type": "type.googleapis.com/google.protobuf.Struct", "value": {"a": {"b": null}}}`},
	"Struct":    {`{}`, `{"a": null, "b": {"c": [null, 1.5, "x", {}]}}`},
	"Value":     {`null`, `1e30`, `"x"`, `[null]`, `{"a": null}`, `false`},
	"ListValue": {`[]`, `[null, [null], {"a": null}]`},
}

func holdsMessages(field protoreflect.FieldDescriptor) bool {
	if field.IsMap() {
		field = field.MapValue()
	}
	return !scalar.Is(field)
}

func (r random) message(descriptor protoreflect.MessageDescriptor, depth int) *dynamicpb.Message {
	message := dynamicpb.NewMessage(descriptor)
	if samples := wellKnownSamples[descriptor.Name()]; samples != nil {
		if err := protojson.Unmarshal([]byte(pickOne(r, samples...)), message); err != nil {
			panic(err)
		}
		return message
	}
	for _, field := range fieldsOf(descriptor) {
		if field.Cardinality() != protoreflect.Required && (r.IntN(3) == 0 || depth > 3 && holdsMessages(field)) {
			continue
		}
		switch {
		case field.IsList():
			for range 1 + r.IntN(2) {
				message.Mutable(field).List().Append(r.value(field, depth))
			}
		case field.IsMap():
			message.Mutable(field).Map().Set(r.value(field.MapKey(), depth).MapKey(), r.value(field.MapValue(), depth))
		default:
			message.Set(field, r.value(field, depth))
		}
	}
	return message
}

func (r random) value(field protoreflect.FieldDescriptor, depth int) protoreflect.Value {
	bits := pickOne(r, 0, 1, r.Uint64(), r.Uint64()>>r.IntN(64), math.MaxUint64, 1<<63, 1<<63-1, 1<<31, 1<<31-1)
	float := pickOne(r, 0, -2, 0.1, 1e19, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32, r.NormFloat64())
	switch field.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(bits%2 == 0)
	case protoreflect.StringKind:
		return protoreflect.ValueOf(pickOne(r, "", "on", "a: b\n#c", "<日本語>😀", "007"))
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte("\xff\xfe\xfb\x00\x10")[:r.IntN(6)])
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(int32(bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(bits))
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOf(int64(bits))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(bits)
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(float))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(pickOne(r, float, float, math.MaxFloat64))
	case protoreflect.EnumKind:
		return protoreflect.ValueOf(field.Enum().Values().Get(r.IntN(field.Enum().Values().Len())).Number())
	default:
		return protoreflect.ValueOf(r.message(field.Message(), depth+1))
	}
}
