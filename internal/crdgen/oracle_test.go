package crdgen_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/crdgen/scalar"
)

// oracle compares an API server with protovalidate on random messages.
type oracle struct {
	served
	random
	t         *testing.T
	validator protovalidate.Validator
	// mixesSpellings says that the CRD takes a field under either name.
	mixesSpellings bool
	verdicts       map[verdict]int
}

// compareWithProtovalidate makes a message of each body, and tries so many random values of it.
func compareWithProtovalidate(t *testing.T, r random, prelude string, bodies []string, tries int, args ...string) {
	source := prelude + "enum Shade { option allow_alias = true; NONE = 0; ON = 1; YES = 1; DARK = 7; }\n"
	fields := ""
	for i, body := range bodies {
		source += fmt.Sprintf("message C%d { %s }\n", i, body)
		fields += fmt.Sprintf("C%d c%[1]d = %d; ", i, i+1)
	}
	source += "message Spec { " + fields + "}\n" + root("", "Spec spec = 1;")
	if prelude == "" {
		source = proto3(source)
	}
	o := oracle{served: install(t, source, args...), random: r, t: t, verdicts: map[verdict]int{}}
	o.mixesSpellings = !slices.Contains(args, "--strict-schema")
	if o.warnings != "" {
		t.Error(o.warnings)
	}
	var predefined protoregistry.Types
	for i := range o.Source.Extensions().Len() {
		if err := predefined.RegisterExtension(dynamicpb.NewExtensionType(o.Source.Extensions().Get(i))); err != nil {
			t.Fatal(err)
		}
	}
	var err error
	if o.validator, err = protovalidate.New(protovalidate.WithExtensionTypeResolver(&predefined)); err != nil {
		t.Fatal(err)
	}
	for i, field := range fieldsOf(o.Source.Messages().ByName("Spec")) {
		o.compare(field, bodies[i], tries)
	}
	if total := o.verdicts[kept] + o.verdicts[rejected]; min(o.verdicts[kept], o.verdicts[rejected]) < total/5 {
		t.Errorf("the verdicts %v are too one-sided to show much", o.verdicts)
	}
}

func (o oracle) compare(field protoreflect.FieldDescriptor, body string, tries int) {
	// Asking protovalidate is cheap, so it sorts many values, and the server gets some of each sort.
	left := map[verdict]int{kept: tries / 2, rejected: tries / 2}
	seen := map[string]bool{}
	for range 20 * tries {
		text := o.messageJSON(field.Message())
		message := dynamicpb.NewMessage(field.Message())
		if seen[text] || protojson.Unmarshal([]byte(text), message) != nil {
			continue
		}
		seen[text] = true
		want := kept
		fault := o.validator.Validate(message)
		if fault != nil {
			want = rejected
		}
		if _, isUncompiled := errors.AsType[*protovalidate.CompilationError](fault); isUncompiled {
			o.t.Fatalf("%s: %v", body, fault)
		}
		if left[want] == 0 {
			continue
		}
		left[want]--
		o.verdicts[want]++
		if got, detail := o.try(field, text); got != want {
			o.t.Errorf("%s\n%s was %s, and protovalidate says %v\n%.500s", body, text, got, fault, detail)
			return
		}
		if want == kept && left[kept] == 0 {
			o.checkRoundTrip(field, message)
		}
	}
}

func (o oracle) checkRoundTrip(field protoreflect.FieldDescriptor, message *dynamicpb.Message) {
	written, err := protojson.MarshalOptions{UseProtoNames: !o.mixesSpellings}.Marshal(message)
	if err != nil {
		o.t.Fatal(err)
	}
	if got, detail := o.try(field, string(written)); got != kept {
		o.t.Errorf("as protojson writes it back, %s was %s: %.500s", written, got, detail)
	}
}

func (o oracle) try(field protoreflect.FieldDescriptor, value string) (verdict, string) {
	return o.create(o.t, fmt.Sprintf(`{"spec": {%q: %s}}`, field.Name(), value), dryRun)
}

func (o oracle) messageJSON(message protoreflect.MessageDescriptor) string {
	var pairs []string
	for _, field := range fieldsOf(message) {
		name := string(field.Name())
		if o.mixesSpellings && o.IntN(2) == 0 {
			name = field.JSONName()
		}
		if o.IntN(4) > 0 {
			pairs = append(pairs, fmt.Sprintf("%q: %s", name, o.fieldJSON(field)))
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func (o oracle) fieldJSON(field protoreflect.FieldDescriptor) string {
	if !field.IsList() && !field.IsMap() {
		return o.valueJSON(field)
	}
	var parts []string
	for range pickOne(o.random, 0, 1, 1, 1, 2, 3) {
		if field.IsList() {
			parts = append(parts, o.valueJSON(field))
		} else {
			parts = append(parts, `"`+strings.Trim(o.valueJSON(field.MapKey()), `"`)+`": `+o.valueJSON(field.MapValue()))
		}
	}
	if field.IsList() {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (o oracle) valueJSON(field protoreflect.FieldDescriptor) string {
	if !scalar.Is(field) {
		return o.messageJSON(field.Message())
	}
	var sort string
	if inner := scalar.Unwrap(field); inner != nil {
		sort = inner.Kind().String()
	} else {
		sort = string(field.Message().Name())
	}
	// Rules are mostly about small values, so those come up more often.
	samples := strings.Fields(sampleValues[strings.NewReplacer("sint", "int", "sfixed", "int", "fixed", "uint", "double", "float").Replace(sort)])
	if o.IntN(2) == 0 {
		samples = samples[:min(len(samples), 5)]
	}
	return pickOne(o.random, samples...)
}

// sampleValues has JSON for each sort of value, in each form that the server takes.
var sampleValues = map[string]string{
	"bool":   `true false`,
	"int32":  `0 1 2 5 -1 3 4 6 2147483647`,
	"uint32": `0 1 2 5 3 4 6 4294967295`,
	"int64":  `0 "1" 2 "5" "0" 1 "2" 5 -1 "-1" 3 "6" "9223372036854775807"`,
	"uint64": `0 "1" 2 "5" "0" 1 "2" 5 3 "6" "18446744073709551615"`,
	"float":  `0 1 2 0.5 5 -1 2.5 4.75 6`,
	"enum":   `"NONE" "ON" 1 "DARK" 0 "YES" 7`,
	"bytes": `"" "YQ==" "YWI" "+/8=" "YWJj" "YQ" "YWI=" "-_8" "eGFi" "eHhhYg==" "eHh4YWJ4" "YmE=" "AAAAAA==" "AAD7/w"
		"AAAAAAAAAAAAAAAAAAAAAA==" "ePv_" "AAAAAAA="`,
	"string": `"" "a" "ab" "abc" "日本" "b" "xab" "a.b" ".a.b" "a@example.com" "a@-b" "example.com." "a.1" "-a" "a_b" "a:80" "a:080" "a:65536" "1:80"
		"192.0.2.1" "192.0.2.01" "192.0.2.256" "192.0.2.1:80" "192.0.2.0/24" "192.0.2.1/24" "192.0.2.0/33" "::" "2001:db8::1" "1:2:3:4:5:6:7::"
		"1:2:3:4:5:6:7:8:9" "::ffff:192.0.2.1" "fe80::1%en0" "1::2::3" "[::1]:80" "[::1]" "2001:db8::/32" "2001:db8::1/32" "::/129"
		"https://u@example.com:8/a?b#c" "http://[::1]/" "http://a:x/" "http://a/%zz" "http://a/%4" "urn:a:b" "/a/b" "//a" "a#b#c" "1a:b" "?q"
		"123e4567-e89b-12d3-a456-426614174000" "123e4567e89b12d3a456426614174000" "01ARZ3NDEKTSV4RRFFQ69G5FAV" ":path" "a\nb" "a\u0001"`,
	"Duration":  `"0s" "1s" "1.500s" "2s" "5s" "1.5s" "-1s" "0.999999999s" "5.000s" "60s"`,
	"Timestamp": `"1970-01-01T00:00:00Z" "1970-01-01T00:00:01Z" "1970-01-01T01:00:02+01:00" "1970-01-01T00:00:01.500Z" "1970-01-01T00:00:05Z" "0001-01-01T00:00:00Z" "9999-12-31T23:59:59Z"`,
	"FieldMask": `"" "a" "bC" "a,bC" "a.x" "ab" "bC,a" "x,a" "bC.x,x"`,
	"Any":       `{"@type":"x/google.protobuf.Duration","value":"1s"} {"@type":"x/google.protobuf.BoolValue","value":true}`,
	"Struct":    `{} {"a":1}`,
}

func seeded(seed uint64) random { return random{rand.New(rand.NewPCG(seed, 17))} }
