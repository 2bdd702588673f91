package scalar

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/intset"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/strformat"
)

// NarrowKeys turns the rules on a map's keys into CEL about one key, since a
// structural schema has no keyword for keys. It leaves the CEL with the rules.
func NarrowKeys(key protoreflect.FieldDescriptor, rules *bufrules.Rules) {
	v := value{field: key, rules: rules}
	group := v.typeRules()
	if !group.Exists() {
		return
	}
	switch key.Kind() {
	case protoreflect.StringKind:
		s := &openapi.Schema{}
		v.narrowString(s, group)
		// Each test is a rule of its own, since the server limits the cost of each.
		for _, test := range strformat.Tests(s, "this") {
			group.Demand("", test.CEL, test.Message)
		}
	case protoreflect.BoolKind:
		if constant, ok := group.Take("const"); ok {
			group.Demand("const", fmt.Sprint("this == ", constant.Bool()), fmt.Sprint("must be ", constant.Bool()))
		}
	default:
		all := integersOf(key.Kind())
		test, words := integerTest(v.allowed(all), all[0])
		group.Demand("", test, "must be "+words)
	}
}

// integerTest says, in CEL and in words, that `this` is in a part of the range all.
func integerTest(allowed intset.Set, all intset.Span) (test, words string) {
	if len(allowed) == 0 {
		return "false", "absent"
	}
	suffix := ""
	if all.Low.Sign() == 0 {
		suffix = "u"
	}
	var tests, ranges []string
	for _, span := range allowed {
		if span.Low.Cmp(span.High) == 0 {
			tests = append(tests, fmt.Sprintf("this == %s%s", span.Low, suffix))
			ranges = append(ranges, span.Low.String())
			continue
		}
		tests = append(tests, fmt.Sprintf("this >= %s%s && this <= %s%s", span.Low, suffix, span.High, suffix))
		ranges = append(ranges, fmt.Sprintf("from %s to %s", span.Low, span.High))
	}
	return strings.Join(tests, " || "), strings.Join(ranges, " or ")
}
