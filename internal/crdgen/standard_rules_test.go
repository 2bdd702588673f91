package crdgen_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var ruleSeeds = flag.Int("rule-seeds", 1, "how many random schemas to compare with protovalidate")

// notCarried is the list under "Rules that are left out" in docs/crd-rules.md.
var notCarried = []string{"bytes.pattern", "timestamp.lt_now", "timestamp.gt_now", "timestamp.within"}

// standardRules returns every kind of rule that protovalidate has for a type.
// `example` restricts nothing, and `strict` is a setting of well_known_regex.
func standardRules() []protoreflect.FieldDescriptor {
	var rules []protoreflect.FieldDescriptor
	for _, group := range fieldsOf((&validate.FieldRules{}).ProtoReflect().Descriptor()) {
		if group.ContainingOneof() != nil {
			rules = append(rules, fieldsOf(group.Message())...)
		}
	}
	return slices.DeleteFunc(rules, func(rule protoreflect.FieldDescriptor) bool {
		return rule.Name() == "example" || rule.Name() == "strict"
	})
}

func groupOf(rule protoreflect.FieldDescriptor) string {
	for _, group := range fieldsOf((&validate.FieldRules{}).ProtoReflect().Descriptor()) {
		if group.Message() == rule.ContainingMessage() {
			return string(group.Name())
		}
	}
	return ""
}

func nameOf(rule protoreflect.FieldDescriptor) string {
	return groupOf(rule) + "." + string(rule.Name())
}

var (
	groupTypes = map[string]string{
		"enum": "Shade", "repeated": "repeated string", "map": "map<string, int32>", "any": "google.protobuf.Any",
		"duration": "google.protobuf.Duration", "timestamp": "google.protobuf.Timestamp", "field_mask": "google.protobuf.FieldMask",
	}
	wrapperTypes = map[string]string{"int64": "Int64Value", "uint32": "UInt32Value", "double": "DoubleValue", "string": "StringValue", "bytes": "BytesValue"}
)

func typeOf(group string) string {
	if fieldType, ok := groupTypes[group]; ok {
		return fieldType
	}
	return group
}

// setting returns a rule with a random constant, in protobuf's text format.
func (r random) setting(rule protoreflect.FieldDescriptor) string {
	if rule.IsList() {
		return fmt.Sprintf("%s: [%s, %s]", rule.Name(), r.constant(rule), r.constant(rule))
	}
	return fmt.Sprintf("%s: %s", rule.Name(), r.constant(rule))
}

func (r random) constant(rule protoreflect.FieldDescriptor) string {
	switch name := nameOf(rule); {
	case rule.Name() == "pattern":
		return `"^a.?$"`
	case name == "string.well_known_regex":
		return pickOne(r, "1", "2", "1 strict: false", "2 strict: false")
	case name == "repeated.items", name == "map.keys":
		return "{string: {min_len: 2}}"
	case name == "map.values":
		return "{int32: {gt: 1}}"
	case name == "field_mask.const":
		return `{paths: ["a", "b_c"]}`
	case groupOf(rule) == "field_mask":
		return pickOne(r, `"a"`, `"b_c"`)
	case groupOf(rule) == "any":
		return `"x/google.protobuf.Duration"`
	case name == "bool.const":
		return pickOne(r, "true", "false")
	}
	switch rule.Kind() {
	case protoreflect.BoolKind:
		return "true"
	case protoreflect.StringKind:
		return pickOne(r, `"a"`, `"ab"`, `"b"`)
	case protoreflect.BytesKind:
		return pickOne(r, `"a"`, `"ab"`, `"\xfb\xff"`, `"\x00"`)
	case protoreflect.MessageKind:
		return pickOne(r, "{seconds: 1}", "{seconds: 1 nanos: 500000000}", "{seconds: 5}", "{}")
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return pickOne(r, "0", "0.5", "2", "5")
	default:
		return pickOne(r, "0", "1", "2", "5")
	}
}

// declaration returns a field with the rule, perhaps a second one, and a random way to hold its value.
func (r random) declaration(rule protoreflect.FieldDescriptor) string {
	group := groupOf(rule)
	settings := r.setting(rule)
	other := pickOne(r, fieldsOf(rule.ContainingMessage())...)
	isApart := other != rule && (other.ContainingOneof() == nil || other.ContainingOneof() != rule.ContainingOneof())
	isCarried := slices.Contains(standardRules(), other) && !slices.Contains(notCarried, nameOf(other))
	if isApart && isCarried && r.IntN(3) == 0 {
		settings += " " + r.setting(other)
	}
	rules := fmt.Sprintf("%s: {%s}", group, settings)
	fieldType := typeOf(group)
	isCollection := group == "repeated" || group == "map"
	isKey := !strings.Contains(fieldType, ".") && !slices.Contains([]string{"float", "double", "bytes", "enum"}, group)
	switch way := r.IntN(9); {
	case way == 0:
		rules += " required: true"
	case way == 1:
		rules += " ignore: IGNORE_IF_ZERO_VALUE"
	case isCollection:
	case way == 2:
		fieldType = "optional " + fieldType
	case way == 3:
		fieldType = "repeated " + fieldType
		rules = fmt.Sprintf("repeated: {max_items: 5 items: {%s}}", rules)
	case way == 4:
		fieldType = "map<string, " + fieldType + ">"
		rules = fmt.Sprintf("map: {max_pairs: 5 values: {%s}}", rules)
	case way == 5 && isKey:
		fieldType = "map<" + fieldType + ", bool>"
		rules = fmt.Sprintf("map: {max_pairs: 5 keys: {%s %s}}", rules, pickOne(r, "", "ignore: IGNORE_IF_ZERO_VALUE"))
	case way == 6 && wrapperTypes[group] != "":
		fieldType = "google.protobuf." + wrapperTypes[group]
	}
	return fmt.Sprintf("%s the_value = 1 [(buf.validate.field) = {%s}];", fieldType, rules)
}

func TestServerAgreesWithProtovalidateOnEveryKindOfRule(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*ruleSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := seeded(seed)
			var bodies []string
			for _, rule := range standardRules() {
				if !slices.Contains(notCarried, nameOf(rule)) {
					bodies = append(bodies, r.declaration(rule))
				}
			}
			compareWithProtovalidate(t, r, "", bodies, 6, fmt.Sprint("--json-names=", seed%2 == 1))
		})
	}
}

func TestOnlyTheDocumentedKindsOfRuleAreLeftOut(t *testing.T) {
	r := seeded(0)
	fields := "enum Shade { NONE = 0; }"
	for i, rule := range standardRules() {
		fields += fmt.Sprintf("\n%s f%d = %d [(buf.validate.field).%s = {%s}];", typeOf(groupOf(rule)), i, i+1, groupOf(rule), r.setting(rule))
	}
	warnings := build(t, withSpec(fields)).warnings
	wantAll(t, warnings, notCarried...)
	if len(standardRules()) != 168 || strings.Count(warnings, "\n") != len(notCarried) {
		t.Errorf("the manual says that all but %d of 168 kinds are carried; there are %d, with these warnings:\n%s", len(notCarried), len(standardRules()), warnings)
	}
}
