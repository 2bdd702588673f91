package crdgen_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/diag"
)

// ruleCases hold for a CRD and for a values schema. Values are split at spaces.
var ruleCases = []struct{ fieldType, rules, valid, invalid string }{
	{"int32", `int32: {gt: 0, lte: 10}`, `1 10`, `0 11`},
	{"int32", `int32: {gte: 10, lt: 5}`, `4 10 -7`, `5 9`},
	{"uint32", `uint32: {in: [1, 2, 9]}`, `1 2 9`, `0 3`},
	{"sint32", `sint32: {not_in: [3]}`, `2 4`, `3`},
	{"int32", `ignore: IGNORE_IF_ZERO_VALUE, int32: {gte: 5}`, `0 5`, `1`},
	{"int32", `ignore: IGNORE_ALWAYS, int32: {gte: 5}`, `1`, `true`},
	{"int64", `int64: {gte: -5, lt: 1000}`, `-5 999`, `-6 1000 "1000" "-6"`},
	{"uint64", `uint64: {const: 7}`, `7`, `8 "8"`},
	{"double", `double: {gt: 0.5, lt: 2.5}`, `1 2 0.6 2.4`, `0 0.5 2.5 3 "NaN" "1" "Infinity"`},
	{"double", `double: {gte: -2.5, lte: -0.5}`, `-2 -1 -0.5`, `0 -3 -0.4`},
	{"double", `double: {gt: 0}`, `0.1 1 1e300`, `0 -1 "NaN" "-Infinity" true`},
	{"double", `double: {gt: 10, lt: 5}`, `4 11`, `5 7.5 10`},
	{"float", `float: {gte: 0, lte: 0.1}`, `0 0.1`, `0.11 1`},
	{"float", `float: {in: [0.5, 2]}`, `0.5 2`, `0 1 2.5`},
	{"double", `double: {not_in: [0.5, 2]}`, `0 1 2.5`, `0.5 2`},
	{"double", `double: {finite: true}`, `1 1.5`, `"NaN" "Infinity"`},
	{"bool", `bool: {const: false}`, `false`, `true`},
	{"string", `string: {min_len: 2, max_len: 3}`, `"日本" "abc"`, `"a" "abcd"`},
	{"string", `string: {len: 2}`, `"ab"`, `"a" "abc"`},
	{"string", `string: {pattern: "^[a-z.]+$", prefix: "a.", suffix: "z", contains: "m", not_contains: "q"}`, `"a.mz"`, `"axmz" "a.z" "a.m" "a.mqz" "a.Mmz"`},
	{"optional string", `string: {in: ["on", "1"]}`, `"on" "1"`, `"off" 1 true`},
	{"string", `string: {not_in: ["root"]}`, `"user"`, `"root"`},
	{"string", `ignore: IGNORE_IF_ZERO_VALUE, string: {email: true}`, `"" "a.b@example.com"`, `"a" "<a@example.com>"`},
	{"string", `string: {hostname: true}`, `"a" "a-1.example.com."`, `"-a" "a_b" ""`},
	{"string", `string: {uuid: true}`, `"123e4567-e89b-12d3-a456-426614174000"`, `"123e4567e89b12d3a456426614174000"`},
	{"string", `string: {uri: true}`, `"https://example.com/a?b#c" "urn:a:b"`, `"/a" "http://a/%zz"`},
	{"string", `string: {ip: true}`, `"192.0.2.1" "2001:db8::1"`, `"192.0.2" []`},
	{"string", `string: {ipv4: true}`, `"192.0.2.1"`, `"2001:db8::1" "192.0.2.300" []`},
	{"bytes", `bytes: {min_len: 2, max_len: 4}`, `"aGk=" "aGk" "aGVsbA==" "aGVsbA"`, `"" "aA==" "aA" "aGVsbG8=" "aGVsbG8"`},
	{"Shade", `enum: {defined_only: true, not_in: [0]}`, `"DARK"`, `"NONE" 0 3`},
	{"google.protobuf.Int32Value", `int32: {gt: 1}`, `2`, `1`},
	{"google.protobuf.Any", `any: {in: ["example.com/a.B"]}`, `{"@type":"example.com/a.B"}`, `{"@type":"example.com/a.C"}`},
	{"repeated string", `repeated: {min_items: 1, max_items: 2, unique: true, items: {string: {min_len: 1}}}`, `["a"] ["a","b"]`, `[] ["a","a"] ["a","b","c"] [""]`},
	{"repeated int32", `ignore: IGNORE_IF_ZERO_VALUE, repeated: {min_items: 2}`, `[] [1,2]`, `[1]`},
	{"map<string, int32>", `map: {min_pairs: 1, max_pairs: 1, values: {int32: {gt: 0}}}`, `{"a":1}`, `{} {"a":0} {"a":1,"b":1}`},
	{"Named", ``, `{"name":"a","count":1,"inner":{}}`, `{"count":1,"inner":{}} {"name":"","count":1,"inner":{}} {"name":"a","count":0,"inner":{}} {"name":"a","count":1,"inner":null}`},
	{"Choice", ``, `{"a":"x"} {"b":"x","c":"x"}`, `{} {"a":"x","b":"x"} {"a":"x","c":"x","d":"x"}`},
}

func ruleSource() string {
	fields := `enum Shade { NONE = 0; DARK = 7; }
		message Named { string name = 1 [(buf.validate.field).required = true]; int32 count = 2 [(buf.validate.field).required = true];
			google.protobuf.Empty inner = 3 [(buf.validate.field).required = true]; }
		message Choice { option (buf.validate.message).oneof = {fields: ["c", "d"]}; string c = 3; string d = 4;
			oneof pick { option (buf.validate.oneof).required = true; string a = 1; string b = 2; } }`
	for i, c := range ruleCases {
		fields += fmt.Sprintf("\n%s f%d = %d [(buf.validate.field) = {%s}];", c.fieldType, i, i+1, c.rules)
	}
	return withSpec(fields)
}

func forEachRuleCase(t *testing.T, check func(t *testing.T, spec string, valid bool)) {
	for i, c := range ruleCases {
		t.Run(c.fieldType+" "+c.rules, func(t *testing.T) {
			valid := strings.Fields(c.valid)
			for _, value := range strings.Fields(c.valid + " " + c.invalid) {
				check(t, fmt.Sprintf(`{"f%d": %s}`, i, value), slices.Contains(valid, value))
			}
		})
	}
}

func TestServerEnforcesBufValidateRules(t *testing.T) {
	t.Parallel()
	s := install(t, ruleSource())
	if s.warnings != "" {
		t.Error(s.warnings)
	}
	forEachRuleCase(t, func(t *testing.T, spec string, valid bool) {
		s.expect(t, map[bool]verdict{true: kept, false: rejected}[valid], spec)
	})
	s.expect(t, kept, `{"f6": "999"}`, `{"f10": "Infinity"}`, `{"f20": null}`, `{"f29": 7}`)
}

func TestValuesSchemaEnforcesBufValidateRules(t *testing.T) {
	schema := valuesValidator(t, ruleSource())
	forEachRuleCase(t, func(t *testing.T, values string, valid bool) {
		if err := schema.Validate(decode(t, []byte(values))); (err == nil) != valid {
			t.Errorf("%s: %v", values, err)
		}
	})
}

func TestValuesSchemaIsStrictAndPlain(t *testing.T) {
	schema := valuesValidator(t, withSpec(`enum Level { LOW = 0; ON = 1; }
		message Image { string pull_policy = 1; }
		Image main_image = 1; int64 size = 2; float ratio = 3; Level level = 4; string kind = 5; Spec inner = 6;
		google.protobuf.Struct extra = 7; string local = 8 [(protoc_gen_crd.schema) = SS_CLIENT];`), "--json-names")
	valid := `{"mainImage": {"pullPolicy": "x"}, "size": 1, "ratio": 1.5, "level": "ON", "kind": "k", "inner": {"a": 1}, "extra": {"a": 1}, "local": "x"}`
	if err := schema.Validate(decode(t, []byte(valid))); err != nil {
		t.Error(err)
	}
	for values, want := range map[string]string{
		`{"mainImage": {"pulPolicy": "x"}}`: "additional properties 'pulPolicy' not allowed",
		`{"main_image": {}}`:                "additional properties 'main_image' not allowed",
		`{"size": "1"}`:                     "want integer",
		`{"ratio": "NaN"}`:                  "want number",
		`{"level": 1}`:                      "want string",
		`{"level": "HIGH"}`:                 "must be one of 'LOW', 'ON'",
		`{"kind": 1}`:                       "want string",
	} {
		wantAll(t, fmt.Sprint(schema.Validate(decode(t, []byte(values)))), want)
	}
}

func TestValuesSchemaNeedsOneMessage(t *testing.T) {
	files := compiled(t, proto3("message Values { message Item {} } message Other { message Item {} }"))
	for name, want := range map[string]string{"Valeus": `did you mean "Values"?`, "Item": "write one of demo.Values.Item, demo.Other.Item"} {
		_, err := crdgen.ValuesSchema(files, name, crdgen.Options{}, &diag.Report{})
		wantAll(t, fmt.Sprint(err), "in.proto", want)
	}
}

func valuesValidator(t *testing.T, source string, args ...string) *jsonschema.Schema {
	t.Helper()
	text, err := crdgen.ValuesSchema(compiled(t, source), "Spec", parseOptions(t, args...), &diag.Report{})
	if err == nil {
		text, err = yaml.YAMLToJSON(text)
	}
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	if err := compiler.AddResource("urn:package", decode(t, text)); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("urn:package#/valuesSchema/openAPIv3")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestRuleWithNoEquivalentGetsAWarning(t *testing.T) {
	b := build(t, withSpec(`option (buf.validate.message).cel = {id: "x" expression: "true"};
		google.protobuf.Duration wait = 1 [(buf.validate.field).duration.gt = {seconds: 1}];
		string name = 2 [(buf.validate.field) = {cel: {id: "y" expression: "true"} string: {max_bytes: 9 pattern: "(" example: "a"}}];
		map<string, string> labels = 3 [(buf.validate.field).map = {keys: {string: {min_len: 1}} values: {string: {address: true}}}];
		int32 count = 4 [(buf.validate.field).string.min_len = 1];
		repeated string tags = 5 [(buf.validate.field).repeated.unique = true, (protoc_gen_crd.k8s_topology) = KT_ATOMIC];`))
	rules := []string{"cel on Spec", "duration.gt on wait", "cel on name", "string.max_bytes on name", "string.pattern on name",
		"map.keys on labels", "map.values.string.address on labels", "string.min_len on count", "repeated.unique on tags"}
	if wantAll(t, b.warnings, rules...); strings.Count(b.warnings, "in.proto:") != len(rules) {
		t.Errorf("want %d warnings:\n%s", len(rules), b.warnings)
	}
}
