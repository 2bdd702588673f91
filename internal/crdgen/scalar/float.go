package scalar

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/openapi"
)

const (
	floatPattern = `^(NaN|-?Infinity|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)$`
	// largestFloat32 is as protojson prints it, a little above the exact value.
	largestFloat32 = 3.4028235e38
)

func (v value) float() *openapi.Schema {
	rules := v.typeRules()
	ranges := floatRanges(rules)
	s := &openapi.Schema{Type: openapi.Number}
	if pattern := v.floatStrings(rules, ranges); pattern != "" && v.dialect != Plain {
		s = numberOrString(pattern, v.dialect)
	}
	if v.field.Kind() == protoreflect.FloatKind {
		v.limitToFloat32(s)
	}
	v.narrowFloat(s, rules, ranges)
	return s
}

// limitToFloat32 gives whole numbers a range of their own, since the server
// cannot compare one with a bound beyond int64.
func (v value) limitToFloat32(s *openapi.Schema) {
	whole := &openapi.Schema{Minimum: openapi.Literal(strconv.Itoa(-largestBound)), Maximum: openapi.Literal(strconv.Itoa(largestBound))}
	every := &openapi.Schema{Minimum: openapi.Float(-largestFloat32), Maximum: openapi.Float(largestFloat32)}
	if v.dialect == Plain {
		s.Minimum = every.Minimum
		s.Maximum = every.Maximum
		return
	}
	s.Either(whole, every)
}

// floatStrings returns the pattern of the strings that pass the rules, or "".
// A numeric string cannot be compared, so a field with rules takes none.
func (v value) floatStrings(rules bufrules.Group, ranges []interval) string {
	_, hasChoices := rules.Choices()
	switch {
	case rules.Flag("finite") || hasChoices:
		return ""
	case ranges == nil && (v.rules.NonZero || rules.List("not_in") != nil):
		return `^(NaN|-?Infinity)$`
	case ranges == nil:
		return floatPattern
	}
	var words []string
	allows := func(f float64) bool {
		return slices.ContainsFunc(ranges, func(r interval) bool { return r.has(f) })
	}
	if allows(math.Inf(1)) {
		words = append(words, "Infinity")
	}
	if allows(math.Inf(-1)) {
		words = append(words, "-Infinity")
	}
	if words == nil {
		return ""
	}
	return "^(" + strings.Join(words, "|") + ")$"
}

// narrowFloat applies the rules to a value that is a number.
func (v value) narrowFloat(s *openapi.Schema, rules bufrules.Group, ranges []interval) {
	if values, limited := rules.Choices(); limited {
		v.limitFloats(s, points(values))
	}
	if ranges != nil {
		v.limitFloats(s, ranges)
	}
	excluded := points(rules.List("not_in"))
	if v.rules.NonZero {
		excluded = append(excluded, point(0))
	}
	for _, number := range excluded {
		if number.low != 0 || !v.rules.ZeroPasses {
			s.Forbid(v.exactly(number.low))
		}
	}
}

// limitFloats demands that a number lies in one of the ranges.
func (v value) limitFloats(s *openapi.Schema, ranges []interval) {
	if v.rules.ZeroPasses {
		ranges = append(ranges, point(0))
	}
	if len(ranges) == 1 && !v.hasChoices() {
		v.bound(s, ranges[0])
		return
	}
	var choices []*openapi.Schema
	for _, r := range ranges {
		choices = append(choices, v.bound(&openapi.Schema{}, r))
	}
	s.Either(choices...)
}

func (v value) hasChoices() bool {
	_, limited := v.typeRules().Choices()
	return limited
}

// bound gives s the ends of r. The server drops a bound's fraction to compare
// it with a whole number, so the whole number beside it needs its own answer.
func (v value) bound(s *openapi.Schema, r interval) *openapi.Schema {
	end := func(f float64, open bool, inward float64) (openapi.Literal, bool) {
		whole := math.Trunc(f)
		if v.dialect == Plain || whole == f {
			return openapi.Float(f), open
		}
		if !r.has(whole) {
			s.Forbid(v.exactly(whole))
		}
		if open {
			f = math.Nextafter(f, inward)
		}
		return openapi.Float(f), false
	}
	if !math.IsInf(r.low, 0) {
		s.Minimum, s.ExclusiveMinimum = end(r.low, r.lowOpen, math.Inf(1))
	}
	if !math.IsInf(r.high, 0) {
		s.Maximum, s.ExclusiveMaximum = end(r.high, r.highOpen, math.Inf(-1))
	}
	return s
}

// exactly matches one number, and no string that a float can be.
func (v value) exactly(f float64) *openapi.Schema {
	if v.dialect == Plain {
		return &openapi.Schema{Enum: []openapi.Literal{openapi.Float(f)}}
	}
	return v.bound(&openapi.Schema{MaxLength: new(int64(0))}, point(f))
}
