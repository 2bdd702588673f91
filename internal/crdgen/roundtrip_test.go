package crdgen_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// update creates an object with one spec, and reports whether the server lets another replace it.
func (s served) update(t *testing.T, name, before, after string) (bool, string) {
	t.Helper()
	object := fmt.Sprintf(`{"apiVersion": %q, "kind": "Box", "metadata": {"name": %q}, "spec": %s}`, s.apiVersion, name, before)
	if code, answer := s.send(t, http.MethodPost, s.url, "application/json", object); code != http.StatusCreated {
		t.Fatalf("%s: %s", before, answer)
	}
	patch := `[{"op": "replace", "path": "/spec", "value": ` + after + `}]`
	code, answer := s.send(t, http.MethodPatch, s.url+"/"+name, "application/json-patch+json", patch)
	return code == http.StatusOK, string(answer)
}

func TestImmutableFieldKeepsItsValueInAnySpelling(t *testing.T) {
	t.Parallel()
	const bounded = ", (buf.validate.field).repeated.max_items = 9"
	cases := []struct{ fieldType, options, before, same, changed string }{
		{"string", "", `"a"`, `"a"`, `"b"`},
		{"int64", "", `1`, `"1"`, `"2"`},
		{"uint64", "", `"18446744073709551615"`, `"18446744073709551615"`, `1`},
		{"double", "", `1`, `1.0`, `1.5`},
		{"Shade", "", `7`, `"DARK"`, `9`},
		{"bytes", "", `"-_8"`, `"+/8="`, `"+/4="`},
		{"google.protobuf.Duration", "", `"1.5s"`, `"1.500s"`, `"2s"`},
		{"google.protobuf.Duration", "", `"315576000000s"`, `"315576000000s"`, `"2s"`},
		{"google.protobuf.Timestamp", "", `"2024-01-01T01:00:00+01:00"`, `"2024-01-01T00:00:00Z"`, `"2024-01-01T01:00:00Z"`},
		{"google.protobuf.Int64Value", "", `1`, `"1"`, `2`},
		{"google.protobuf.Struct", "", `{"a": [1]}`, `{"a": [1]}`, `{"a": [2]}`},
		{"repeated string", "", `["a"]`, `["a"]`, `["a", "b"]`},
		{"repeated int64", bounded, `[1, 2]`, `["1", "2"]`, `[2, 1]`},
		{"map<string, Shade>", ", (buf.validate.field).map.max_pairs = 9", `{"a": 7}`, `{"a": "DARK"}`, `{"b": 7}`},
		{"Disk", "", `{"max_size": 1, "shade": 0, "spare": 0}`, `{"maxSize": "1", "spare": 0}`, `{"max_size": 1}`},
		{"repeated Disk", bounded, `[{"max_size": 0}]`, `[{}]`, `[{"shade": 7}]`},
	}
	fields := "enum Shade { NONE = 0; DARK = 7; } message Disk { int64 max_size = 1; Shade shade = 2; optional int32 spare = 3; }"
	for i, c := range cases {
		option := "[(google.api.field_behavior) = IMMUTABLE" + c.options + "];"
		fields += fmt.Sprintf("\n%[1]s f%[2]d = %[3]d %[5]s %[1]s two_words%[2]d = %[4]d %[5]s", c.fieldType, i, 2*i+1, 2*i+2, option)
	}
	s := install(t, withSpec(fields))
	if s.warnings != "" {
		t.Error(s.warnings)
	}
	for i, c := range cases {
		for j, names := range [][2]string{{"f", "f"}, {"two_words", "twoWords"}} {
			spec := func(name, value string) string { return fmt.Sprintf(`{"%s%d": %s}`, name, i, value) }
			before := spec(names[0], c.before)
			if ok, answer := s.update(t, fmt.Sprintf("same-%d-%d", i, j), before, spec(names[1], c.same)); !ok {
				t.Errorf("%s: %s cannot become %s: %s", c.fieldType, before, c.same, answer)
			}
			if ok, answer := s.update(t, fmt.Sprintf("changed-%d-%d", i, j), before, spec(names[1], c.changed)); ok || !strings.Contains(answer, "is immutable") {
				t.Errorf("%s: %s became %s: %s", c.fieldType, before, c.changed, answer)
			}
		}
	}
}

func TestImmutableFieldInAListNeedsAKeyAndABound(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(`message Disk { string id = 1; int32 size = 2 [(google.api.field_behavior) = IMMUTABLE]; }
		repeated Disk keyed = 1 [(protoc_gen_crd.k8s_topology) = KT_MAP, (protoc_gen_crd.k8s_patch).merge_key = "id"];
		repeated Disk plain = 2;
		repeated int64 sizes = 3 [(google.api.field_behavior) = IMMUTABLE];
		string state = 4 [(google.api.field_behavior) = OUTPUT_ONLY];`))
	wantAll(t, s.warnings, "IMMUTABLE on size is left out at spec.plain[*].size", "make that list KT_MAP",
		"IMMUTABLE on sizes compares values as they are written", "add repeated.max_items on spec.sizes", "OUTPUT_ONLY on state is left out")
	if ok, _ := s.update(t, "keyed", `{"keyed": [{"id": "a", "size": 1}]}`, `{"keyed": [{"id": "a", "size": 2}]}`); ok {
		t.Error("an item's size changed")
	}
	if ok, _ := s.update(t, "sizes", `{"sizes": [1]}`, `{"sizes": [2]}`); ok {
		t.Error("sizes changed")
	}
}

func TestRequiredZeroIsRefusedWhereProtojsonWouldDropIt(t *testing.T) {
	t.Parallel()
	zeros := []struct{ fieldType, zero, other string }{
		{"string", `""`, `"a"`}, {"bytes", `""`, `"YQ=="`}, {"bool", `false`, `true`}, {"int32", `0`, `1`}, {"int64", `"0"`, `"1"`},
		{"int64", `"-0"`, `-1`}, {"double", `"0.0"`, `0.5`}, {"Shade", `"NONE"`, `7`}, {"repeated int32", `[]`, `[0]`}, {"map<string, bool>", `{}`, `{"": false}`},
	}
	const required = " [(google.api.field_behavior) = REQUIRED];"
	fields := `enum Shade { NONE = 0; DARK = 7; }
		message Port { optional int32 number = 1` + required + ` oneof kind { string a = 2` + required + ` string b = 3` + required + ` } } Port port = 98;
		message Item { int64 id = 1; } repeated Item items = 99 [(protoc_gen_crd.k8s_topology) = KT_MAP, (protoc_gen_crd.k8s_patch).merge_key = "id"];`
	for i, c := range zeros {
		fields += fmt.Sprintf("\nmessage C%[1]d { %[2]s f = 1 %[3]s } C%[1]d c%[1]d = %[4]d;", i, c.fieldType, required, i+1)
	}
	s := install(t, withSpec(fields))
	for i, c := range zeros {
		s.expect(t, rejected, fmt.Sprintf(`{"c%d": {"f": %s}}`, i, c.zero), fmt.Sprintf(`{"c%d": {}}`, i))
		s.expect(t, kept, fmt.Sprintf(`{"c%d": {"f": %s}}`, i, c.other))
	}
	s.expect(t, kept, `{"port": {"number": 0}}`, `{"items": [{"id": 1}]}`)
	s.expect(t, rejected, `{"port": {}}`, `{"items": [{"id": "0"}]}`)
}
