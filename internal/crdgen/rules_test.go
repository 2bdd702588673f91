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
		// Each has a message of its own, since a field whose zero breaks its rules is required.
		fields += fmt.Sprintf("\nmessage C%[1]d { %[2]s f = 1 [(buf.validate.field) = {%[3]s}]; } C%[1]d c%[1]d = %[4]d;", i, c.fieldType, c.rules, i+1)
	}
	return withSpec(fields)
}

func forEachRuleCase(t *testing.T, check func(t *testing.T, spec string, valid bool)) {
	for i, c := range ruleCases {
		t.Run(c.fieldType+" "+c.rules, func(t *testing.T) {
			valid := strings.Fields(c.valid)
			for _, value := range strings.Fields(c.valid + " " + c.invalid) {
				check(t, fmt.Sprintf(`{"c%d": {"f": %s}}`, i, value), slices.Contains(valid, value))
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
	s.expect(t, kept, `{"c6": {"f": "999"}}`, `{"c10": {"f": "Infinity"}}`, `{"c20": {"f": null}}`, `{"c29": {"f": 7}}`)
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

func TestRuleThatCannotBeCarriedGetsItsPlaceAndAFix(t *testing.T) {
	cel := func(fieldType, expression string) string {
		return fmt.Sprintf(`%s f = 1 [(buf.validate.field).cel = {id: "mine" expression: %q}];`, fieldType, expression)
	}
	for want, fields := range map[string]string{
		"has no clock; check it in your controller":                            `google.protobuf.Timestamp f = 1 [(buf.validate.field).timestamp.lt_now = true];`,
		"cannot decode base64; use a string":                                   `bytes f = 1 [(buf.validate.field).bytes.pattern = "a"];`,
		"write it in the RE2 syntax":                                           `string f = 1 [(buf.validate.field).string = {pattern: "(" example: "a"}];`,
		"use the rules of the field's own type":                                `int32 f = 1 [(buf.validate.field).string.min_len = 1];`,
		"needs the list to be KT_SET":                                          `repeated string f = 1 [(buf.validate.field).repeated.unique = true, (protoc_gen_crd.k8s_topology) = KT_ATOMIC];`,
		`cel "mine" on f is left out at spec.f: the server's CEL has no clock`: cel("google.protobuf.Timestamp", "this < now"),
		"protovalidate cannot compile it: found no matching overload":          cel("int32", "this + 'a' == 1"),
		"protovalidate cannot compile it: Syntax error":                        cel("int32", "this >"),
		"make it give a bool or a string":                                      cel("int32", "this"),
		"use a rule such as bytes.prefix":                                      cel("bytes", "this == b'a'"),
		"use a Struct or a message":                                            cel("google.protobuf.Value", "this != null"),
		"raise recursion-depth":                                                cel("Spec", "has(this.f)"),
		"the server cannot compile it":                                         cel("int32", "[1, 'a'].size() == this"),
		"add repeated.max_items on spec.f, string.max_len on spec.f[*]":        cel("repeated string", "this.all(s, s.contains('a'))"),
		"lower string.max_len on spec.f":                                       `string f = 1 [(buf.validate.field) = {string: {max_len: 3000000} cel_expression: "this.isUri()"}];`,
	} {
		t.Run(want, func(t *testing.T) {
			warnings := build(t, withSpec(fields)).warnings
			wantAll(t, warnings, "in.proto:2:", want)
			if strings.Count(warnings, "\n") != 1 {
				t.Errorf("want one warning:\n%s", warnings)
			}
		})
	}
}

func TestValuesSchemaWarnsOfCEL(t *testing.T) {
	var report diag.Report
	source := withSpec(`google.protobuf.Duration wait = 1 [(buf.validate.field).duration.gt = {seconds: 1}];`)
	if _, err := crdgen.ValuesSchema(compiled(t, source), "Spec", crdgen.Options{}, &report); err != nil {
		t.Fatal(err)
	}
	wantAll(t, fmt.Sprint(report.Warnings), "in.proto:2:", "duration.gt on wait is left out: it takes CEL")
}

func TestIgnoreAlwaysSwitchesOffTheRulesInsideOneField(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(`message Port { int32 number = 1 [(buf.validate.field).int32.lte = 9]; }
		message Address {
			option (buf.validate.message).cel_expression = "this.host != 'bad'";
			string host = 1 [(buf.validate.field).required = true];
			Port port = 2;
			oneof kind { option (buf.validate.oneof).required = true; bool inner = 3; bool outer = 4; }
		}
		Address draft = 1 [(buf.validate.field).ignore = IGNORE_ALWAYS];
		repeated Address drafts = 2 [(buf.validate.field).repeated.items.ignore = IGNORE_ALWAYS];
		map<string, Address> named = 3 [(buf.validate.field).ignore = IGNORE_ALWAYS];
		Address live = 4;`))
	for _, address := range []string{`{"inner": true}`, `{"host": "a"}`, `{"host": "bad", "inner": true}`, `{"host": "a", "inner": true, "port": {"number": 10}}`} {
		s.expect(t, kept, `{"draft": `+address+`, "drafts": [`+address+`], "named": {"a": `+address+`}}`)
		s.expect(t, rejected, `{"live": `+address+`}`)
	}
	s.expect(t, kept, `{"live": {"host": "a", "inner": true}}`)
	s.expect(t, rejected, `{"draft": {"port": {"number": "x"}}}`, `{"draft": {"inner": true, "outer": true}}`)
}
