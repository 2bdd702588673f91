package crdgen_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// celFields are the fields that the rules in celCases read. Those that a rule does not name are left out.
var celFields = map[string]string{
	"low_mark":  "int32 low_mark",
	"high_mark": "int64 high_mark",
	"count":     "uint64 count",
	"small":     "optional uint32 small",
	"ratio":     "double ratio",
	"is_on":     "bool is_on",
	"name":      "string name [string: {max_len: 64}]",
	"data":      "bytes data",
	"shade":     "Shade shade",
	"wait":      "google.protobuf.Duration wait",
	"since":     "google.protobuf.Timestamp since",
	"limit":     "google.protobuf.Int64Value limit",
	"extra":     "google.protobuf.Struct extra",
	"sizes":     "repeated int64 sizes [repeated: {max_items: 9}]",
	"tags":      "repeated string tags [repeated: {max_items: 9 items: {string: {max_len: 64}}}]",
	"tints":     "repeated Shade tints [repeated: {max_items: 9}]",
	"by_port":   "map<uint32, Shade> by_port [map: {max_pairs: 9}]",
	"labels":    "map<string, int32> labels [map: {max_pairs: 9}]",
	"one_part":  "Part one_part",
	"all_parts": "repeated Part all_parts [repeated: {max_items: 9}]",
}

var celCases = []string{
	`this.low_mark <= this.high_mark`,
	`this.count % 2u == 1u || this.small > 2u`,
	`has(this.small) == has(this.high_mark)`,
	`has(this.shade) != has(this.tags)`,
	`has(this.ratio) ? this.ratio > 1 : this.is_on`,
	`!this.ratio.isNan() && !this.ratio.isInf() && this.ratio * 2.0 < 3.0`,
	`this.name.startsWith('a') && !this.name.matches('c$') || this.name == ''`,
	`this.name.size() > -(1 - 3) ? '' : 'too short'`,
	`this.low_mark > 2 ? 'above %d'.format([this.low_mark]) : this.is_on ? 'on' : ''`,
	`this.name.isHostname() || this.name.isEmail()`,
	`this.name.isIp(6) || this.name.isIpPrefix(4, true) || this.name.isHostAndPort(false)`,
	`this.name.isUri() == this.name.isUriRef()`,
	`size(this.data) == 2`,
	`this.shade == 1`,
	`this.shade != demo.Shade.NONE`,
	`this.shade in [0, 7]`,
	`this.shade > this.low_mark`,
	`this.wait <= duration('1.5s')`,
	`has(this.since) && this.since - this.wait > timestamp('1970-01-01T00:00:00Z')`,
	`!has(this.limit) || this.limit > 1`,
	`this.limit == null || this.limit == 2`,
	`has(this.extra) != this.is_on`,
	`this.sizes.all(s, s >= this.low_mark)`,
	`this.sizes.unique() && size(this.sizes) != 1`,
	`2 in this.sizes || this.name in this.tags`,
	`size(this.sizes) == 0 || this.sizes[0] == 5`,
	`this.tints.exists_one(self, self == 1)`,
	`this.tints.map(t, t * 2).exists(t, t == 2)`,
	`this.by_port.all(k, k < 3u && this.by_port[k] != 0)`,
	`1u in this.by_port && this.by_port[1u] == 1`,
	`this.by_port.filter(k, k > 1u).all(k, k == 5u)`,
	`has(this.labels.a) ? this.labels.a > 0 : size(this.labels) == 0`,
	`this.one_part.max_size > 1 || has(this.one_part.part_name)`,
	`this.all_parts.filter(p, p.max_size > 1).size() == 1`,
	`this.all_parts.map(p, p.max_size).unique() && this.all_parts.size() > 1`,
	`getField(this, 'low_mark') > 1`,
}

func withMessageRule(rule string) string {
	body := fmt.Sprintf("option (buf.validate.message).cel_expression = %q;\n", rule) +
		"message Part { int64 max_size = 1; string part_name = 2; }\n"
	for i, name := range slices.Sorted(maps.Keys(celFields)) {
		declaration, rules, _ := strings.Cut(strings.TrimSuffix(celFields[name], "]"), " [")
		if strings.Contains(rule, "this."+name) || strings.Contains(rule, "'"+name) {
			body += fmt.Sprintf("%s = %d [(buf.validate.field) = {%s}];\n", declaration, i+1, rules)
		}
	}
	return body
}

func TestServerAgreesWithProtovalidateOnCEL(t *testing.T) {
	t.Parallel()
	bodies := []string{
		`int64 the_value = 1 [(buf.validate.field).cel_expression = "this % 2 == 1"];`,
		`Shade shade = 1 [(buf.validate.field) = {ignore: IGNORE_IF_ZERO_VALUE cel_expression: "this == 7"}];`,
		`repeated double ratios = 1 [(buf.validate.field).repeated.items.cel_expression = "this < 2.0"];`,
		`map<int64, bool> flags = 1 [(buf.validate.field).map.keys.cel_expression = "this != 2"];`,
		`google.protobuf.UInt32Value limit = 1 [(buf.validate.field).cel_expression = "this > 1u"];`,
		`option (buf.validate.message).oneof = {fields: ["a_text", "b_size", "c_shade", "d_list"] required: true};
			string a_text = 1; int64 b_size = 2; Shade c_shade = 3; repeated bool d_list = 4;`,
	}
	for _, rule := range celCases {
		bodies = append(bodies, withMessageRule(rule))
	}
	for seed, mode := range []string{"--json-names=false", "--strict-schema"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			compareWithProtovalidate(t, seeded(uint64(seed)), "", bodies, 8**ruleSeeds, mode)
		})
	}
}

func TestServerAgreesWithProtovalidateOnPredefinedRulesAndProto2Defaults(t *testing.T) {
	t.Parallel()
	prelude := `edition = "2023"; ` + imports + `
		extend buf.validate.Int64Rules { int64 step = 1001 [(buf.validate.predefined).cel = {id: "step" expression: "this % rule == 0"}]; }
		extend buf.validate.StringRules { repeated string starts = 1001 [(buf.validate.predefined).cel = {id: "starts" expression: "rule.exists(r, this.startsWith(r))"}]; }`
	compareWithProtovalidate(t, seeded(1), prelude, []string{
		`int64 size = 1 [(buf.validate.field).int64.(step) = 2];`,
		`string name = 1 [features.field_presence = IMPLICIT, (buf.validate.field).string = {max_len: 64 [demo.starts]: ["a", "x"]}];`,
		`option (buf.validate.message).cel_expression = "this.size > 2 && this.shade == 7"; int32 size = 1 [default = 5]; Shade shade = 2 [default = DARK];`,
	}, 16)
}

func TestRefusalSaysTheRulesMessage(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(`optional int32 odd = 1 [(buf.validate.field).cel = {id: "odd" message: "must\nbe odd" expression: "this % 2 == 1"}];
		int32 few = 2 [(buf.validate.field).cel_expression = "this > 3 ? 'has %d, too many'.format([this]) : ''"];
		google.protobuf.Duration wait = 3 [(buf.validate.field).duration.lte = {seconds: 90}];
		map<string, string> labels = 4 [(buf.validate.field).map.keys.string = {min_len: 2 max_len: 63 pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"}];`))
	for spec, want := range map[string]string{
		`{"odd": 2}`:              "must be odd",
		`{"few": 4}`:              "has 4, too many",
		`{"wait": "91s"}`:         "must be at most 90s",
		`{"labels": {"a": "b"}}`:  "each key: must be at least 2 characters long",
		`{"labels": {"AB": "b"}}`: "each key: must match",
	} {
		_, answer := s.create(t, `{"spec": `+spec+`}`, dryRun)
		wantAll(t, answer, want)
	}
}

// The linked estimator is a later release than the server, so this shows that the two agree at both limits.
func TestRulesStayWithinTheServersCostBudget(t *testing.T) {
	t.Parallel()
	fields := `string id = 1 [(google.api.field_behavior) = IMMUTABLE];
		message Row { int32 size = 1 [(buf.validate.field).cel_expression = "this in [0, 2, 4, 6, 8, 10, 12, 14]"]; }
		repeated Row unbounded = 2;
		repeated Row bounded = 3 [(buf.validate.field).repeated.max_items = 1000];`
	for i := range 330 {
		fields += fmt.Sprintf(`optional string f%d = %d [(buf.validate.field).cel_expression = "this.contains('a')"];`, i, i+4)
	}
	s := install(t, withSpec(fields))
	wantAll(t, s.warnings, "at spec.unbounded[*].size: its estimated cost is over the server's limit for one rule; add repeated.max_items on spec.unbounded",
		"rules together are over the server's limit on cost; add string.max_len on spec.f329")
	if s.at("spec.id").Validations == nil || s.at("spec.f310").Validations == nil {
		t.Errorf("the budget is not used up:\n%s", s.warnings)
	}
	s.expect(t, kept, `{"unbounded": [{"size": 1}], "f329": "b"}`)
	s.expect(t, rejected, `{"bounded": [{"size": 1}]}`, `{"f0": "b"}`)
}
