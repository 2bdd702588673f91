package crdgen_test

import (
	"fmt"
	"strings"
	"testing"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/diag"
)

// marked puts markers, parted by " | ", above a declaration. "v:" is short for their usual prefix.
func marked(markers, declaration string) string {
	lines := "\n// +" + strings.ReplaceAll(markers, " | ", "\n// +") + "\n"
	return strings.ReplaceAll(lines, "+v:", "+kubebuilder:validation:") + declaration
}

const markedTypes = `enum Shade { NONE = 0; DARK = 7; PALE = 8; }
	message Item { string item_name = 1; int64 size = 2; Shade shade = 3; Item2 inner_part = 4; } message Item2 { repeated string tags = 1; }

	// +kubebuilder:validation:XValidation:rule="has(self.host)",message="needs a host"

	// A marker of a type may stand apart.
	message Place { string host = 1; }`

// markerCases have their values split at spaces.
var markerCases = []struct{ fieldType, markers, valid, invalid string }{
	{"int32", `v:Minimum=1 | v:Maximum=5 | v:ExclusiveMaximum=true`, `1 4`, `0 5`},
	{"int64", `v:Minimum:=-2 | v:ExclusiveMinimum`, `-1 "7"`, `-2 "-2"`},
	{"google.protobuf.DoubleValue", `v:Maximum=0.5`, `0.5 -1`, `1 "1"`},
	{"int32", `v:MultipleOf=5 | v:Enum=5;7;10`, `5 10`, `7 15`},
	{"string", `v:MinLength=2 | v:MaxLength=3 | v:Pattern=^[a-z,=]+$`, `"a," "a=b"`, `"a" "abcd" "AB"`},
	{"string", "v:Pattern=`^\\d+$`", `"12"`, `"a"`},
	{"string", `v:Pattern="^\\d\"$"`, `"1\""`, `"1"`},
	{"string", `v:Enum=on;"a;b";1`, `"on" "a;b" "1"`, `"a" 1`},
	{"string", `v:Format=ipv4`, `"192.0.2.1"`, `"a" []`},
	{"Shade", `v:Enum={DARK,PALE}`, `"DARK" 8`, `"NONE" 0 9`},
	{"repeated string", `v:MinItems=1 | v:MaxItems=2 | v:UniqueItems=true | v:items:MaxLength=1`, `["a"]`, `[] ["a","a"] ["a","b","c"] ["ab"]`},
	{"repeated uint32", `listType=set | protoc-gen-crd:list-value-validation:Minimum=2`, `[2,3]`, `[2,2] [1]`},
	{"map<string, string>", `v:MaxProperties=1 | protoc-gen-crd:map-value-validation:XValidation:rule="self != '*'"`, `{"a":"b"}`, `{"a":"*"} {"a":"","b":""}`},
	{"repeated Item", `listType=map | listMapKey=itemName | listMapKey=size`, `[{"item_name":"a","size":1},{"item_name":"a","size":2}]`,
		`[{"item_name":"a"}] [{"item_name":"a","size":1},{"item_name":"a","size":1}]`},
	{"string", `nullable`, `null`, `1`},
	{"google.protobuf.Struct", `v:EmbeddedResource | kubebuilder:pruning:PreserveUnknownFields`, `{"apiVersion":"v1","kind":"A"}`, `{"a":1}`},
	{"Item", `v:XValidation:rule="!has(self.itemName) || self.size > 1",message="a, b=c"`, `{} {"itemName":"a","size":"2"}`, `{"item_name":"a","size":1} {"itemName":"a","size":"1"}`},
	{"Item", `v:XValidation:rule="self.shade == 'DARK' || self.shade in ['PALE']"`, `{"shade":"DARK"} {"shade":7} {"shade":8}`, `{"shade":0}`},
	{"Item", `v:XValidation:rule="self.?itemName.orValue('a') == 'a'",reason=FieldValueForbidden,fieldPath=".size"`, `{} {"item_name":"a"}`, `{"itemName":"b"}`},
	{"Item", `v:ExactlyOneOf=itemName;size`, `{"size":1}`, `{} {"item_name":"a","size":1}`},
	{"Item", `v:XValidation:rule="default(self.itemName, "") != 'x' && oneof(self.size, self.itemName, self.item_name)"`, `{} {"itemName":"a"}`, `{"itemName":"x"} {"itemName":"a","size":1}`},
	{"Item", `v:XValidation:rule="self.index([], innerPart, tags).size() == 0"`, `{} {"innerPart":{}}`, `{"inner_part":{"tags":["a"]}}`},
	{"google.protobuf.Duration", `v:XValidation:rule="duration(self) > duration('1s')"`, `"2s"`, `"1s"`},
	{"Place", `optional`, `{"host":"a"}`, `{}`},
	{"Place", `protoc-gen-crd:validation:IgnoreSubValidation:["needs a host"]`, `{}`, `1`},
}

func TestServerEnforcesMarkers(t *testing.T) {
	t.Parallel()
	fields := markedTypes
	for i, c := range markerCases {
		fields += marked(c.markers, fmt.Sprintf("%s f%d = %d;", c.fieldType, i, i+1))
	}
	source := withSpec(fields + "message Need {" + marked("v:Required", "int32 a = 1;") + marked("required", "optional int32 b = 2;") + "} Need need = 99;")
	s := install(t, source, "--markers")
	if s.warnings != "" || strings.Contains(s.yaml, "kubebuilder") || strings.Contains(s.yaml, "+optional") {
		t.Errorf("want no warning, and no marker in a description: %s\n%s", s.warnings, s.yaml)
	}
	for i, c := range markerCases {
		for want, values := range map[verdict]string{kept: c.valid, rejected: c.invalid} {
			for value := range strings.FieldsSeq(values) {
				s.expect(t, want, fmt.Sprintf(`{"f%d": %s}`, i, value))
			}
		}
	}
	s.expect(t, kept, `{"need": {"a": 1, "b": 0}}`)
	s.expect(t, rejected, `{"need": {"a": 1}}`, `{"need": {"b": 1}}`)

	if typed := build(t, "\ufeff"+strings.ReplaceAll(source, "\n", "\r\n"), "--markers"); typed.yaml != s.yaml {
		t.Errorf("with a BOM and CRLF the CRD differs:\n%s", typed.yaml)
	}
	if unread := build(t, source); unread.at("spec.f0").Minimum == "1" || !strings.Contains(unread.yaml, "+kubebuilder") {
		t.Error("without the option, markers should stay comments")
	}
}

func TestTransitionMarkerComparesValues(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(marked(`v:XValidation:rule="self == oldSelf",message="is fixed"`, "int64 size = 1;")+
		marked(`v:XValidation:rule="!oldSelf.hasValue() || self >= oldSelf.value()",optionalOldSelf=true,messageExpression="'fell to ' + string(self)"`, "int32 level = 2;")), "--markers")
	if ok, answer := s.update(t, "a", `{"size": 1, "level": 1}`, `{"size": "1", "level": 2}`); !ok {
		t.Error(answer)
	}
	_, answer := s.update(t, "b", `{"size": 1, "level": 2}`, `{"size": 2, "level": 1}`)
	wantAll(t, answer, "is fixed", "failed rule: !oldSelf.hasValue()")
	// The server cannot tell how long string(self) is.
	wantAll(t, s.warnings, "has lost its messageExpression")
}

func TestServerFillsInDefaults(t *testing.T) {
	t.Parallel()
	fields := markedTypes + `
		optional string text = 90 [(protoc_gen_crd.k8s_default) = "\"1\""];
		optional int32 max_count = 91 [(protoc_gen_crd.k8s_default) = "3"];`
	want := `"text": "\"1\"", "max_count": 3`
	for i, c := range []struct{ fieldType, marker, value string }{
		{"optional string", `kubebuilder:default=12`, `"12"`},
		{"optional string", `default="a b"`, `"a b"`},
		{"optional bool", `kubebuilder:default:=true`, `true`},
		{"optional Shade", `kubebuilder:default=DARK`, `"DARK"`},
		{"google.protobuf.Duration", `kubebuilder:default=30s`, `"30s"`},
		{"repeated string", `v:MinItems=1 | kubebuilder:default={a,1}`, `["a", "1"]`},
		{"repeated int32", `kubebuilder:default={}`, `[]`},
		{"repeated Item", `v:MinItems=1 | kubebuilder:default={{item_name: on, size: 1}}`, `[{"item_name": "on", "size": 1}]`},
		{"Item", `kubebuilder:default={}`, `{}`},
	} {
		fields += marked(c.marker, fmt.Sprintf("%s f%d = %d;", c.fieldType, i, i+1))
		want += fmt.Sprintf(`, "f%d": %s`, i, c.value)
	}
	s := install(t, withSpec(fields), "--markers")
	if _, got := s.create(t, `{"spec": {}}`, dryRun); got != encode(t, decode(t, []byte(`{"spec": {`+want+`}}`))) || s.warnings != "" {
		t.Errorf("the server stored %s\n%s", got, s.warnings)
	}
	defaults := crdgen.NewDefaults(crdgen.Options{Markers: true})
	for _, field := range fieldsOf(s.Source.Messages().ByName("Spec")) {
		if got := defaults.Of(field); got != s.at("spec."+string(field.Name())).Default {
			t.Errorf("%s has the default %s in its schema, and not %s", field.Name(), s.at("spec."+string(field.Name())).Default, got)
		}
	}
	_, answer := s.create(t, `{"spec": {"maxCount": 1}}`, dryRun)
	wantAll(t, answer, "write max_count, which has a default")
}

func TestUnreadableMarkerIsAnErrorOnItsLine(t *testing.T) {
	for want, fields := range map[string]string{
		`"many" is no count; write`:     marked(`v:MaxLength=many`, "string f = 1;"),
		`"x" is no number; write`:       marked(`v:Minimum=x`, "int32 f = 1;"),
		`1.5 is no int32; write`:        marked(`v:Minimum=1.5`, "int32 f = 1;"),
		`Minimum is above Maximum`:      marked(`v:Minimum=2 | v:Maximum=1`, "int32 f = 1;"),
		`write it in the RE2 syntax`:    marked(`v:Pattern=(`, "string f = 1;"),
		`a quote is out of place`:       marked(`v:Enum=a;"b`, "string f = 1;"),
		`did you mean "DARK"?`:          marked(`v:Enum=dark`, "Shade f = 1; enum Shade { NONE = 0; DARK = 1; }"),
		`write one of atomic, set, map`: marked(`listType=bag`, "repeated string f = 1;"),
		`it has no rule; write`:         marked(`v:XValidation:message="a"`, "string f = 1;"),
		`it has no argument "rul"`:      marked(`v:XValidation:rul="true"`, "string f = 1;"),
		`"self >" is not CEL`:           marked(`v:XValidation:rule="self >"`, "string f = 1;"),
		`write it as JSON`:              marked(`kubebuilder:default={`, "optional int32 f = 1;"),
		`must be of type integer`:       marked(`kubebuilder:default=many`, "optional int32 f = 1;"),
		`less than or equal to 5`:       marked(`kubebuilder:default=9 | v:Maximum=5`, "optional int32 f = 1;"),
		`must be even`:                  marked(`kubebuilder:default=9 | v:XValidation:rule="self % 2 == 0",message="must be even"`, "optional int32 f = 1;"),
		`any other member of its oneof`: "oneof choice {" + marked(`kubebuilder:default=1`, "int32 f = 1; }"),
	} {
		t.Run(want, func(t *testing.T) {
			var report diag.Report
			if crdgen.Build(compiled(t, withSpec(fields)), crdgen.Options{Markers: true}, &report) != nil {
				t.Error("there is output")
			}
			wantAll(t, fmt.Sprint(report.Err()), "in.proto:3:4: ", want)
		})
	}
}

func TestMarkerThatCannotBeCarriedGetsAWarningOnItsLine(t *testing.T) {
	for want, fields := range map[string]string{
		`did you mean "MaxLength"?`:                      marked(`v:MaxLenght=1`, "string f = 1;"),
		`in the k8s_crd option`:                          marked(`kubebuilder:printcolumn:name="A"`, "string f = 1;"),
		`it is for a string; remove it`:                  marked(`v:MaxLength=1`, "int32 f = 1;"),
		`write +kubebuilder:validation:items:Minimum`:    marked(`v:Minimum=1`, "repeated int32 f = 1;"),
		`the field is no list or map`:                    marked(`v:items:Minimum=1`, "int32 f = 1;"),
		`keep one of them`:                               marked(`v:Minimum=1`, "int32 f = 1 [(buf.validate.field).int32.gt = 1];"),
		`checks no such format`:                          marked(`v:Format=colour`, "string f = 1;"),
		`it is for a field`:                              marked(`required`, "message M {} M f = 1;"),
		`or with +listMapKey`:                            marked(`listType=map`, "repeated Spec f = 1;"),
		`undefined field 'nothing'`:                      marked(`v:XValidation:rule="has(self.nothing)"`, "M f = 1; message M {}"),
		`add MaxItems on spec.f, MaxLength on spec.f[*]`: marked(`v:XValidation:rule="self.all(s, s.contains('a'))"`, "repeated string f = 1;"),
		`a user's 0 in f turns into the default`:         marked(`kubebuilder:default=3`, "int32 f = 1;"),
		`it names a constant in Go`:                      marked(`default=ref(Fast)`, "string f = 1;"),
	} {
		t.Run(want, func(t *testing.T) {
			wantAll(t, build(t, withSpec(fields), "--markers").warnings, "in.proto:3:4: ", want)
		})
	}
}
