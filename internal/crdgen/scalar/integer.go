package scalar

import (
	"math/big"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/intset"
	"berth.dev/berth/internal/crdgen/openapi"
)

// largestBound is the last float64 that fits an int64. The server converts a
// bound to an int64 to compare it with a whole number, so a larger one wraps.
const largestBound = 9223372036854774784

// integersOf returns the range of a kind of integer.
func integersOf(kind protoreflect.Kind) intset.Set {
	switch kind {
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return intset.Unsigned(32)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return intset.Unsigned(64)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return intset.Signed(64)
	default:
		return intset.Signed(32)
	}
}

func (v value) integer(format string) *openapi.Schema {
	s := &openapi.Schema{Type: openapi.Integer, Format: format}
	limitNumbers(s, v.allowed(integersOf(v.field.Kind())))
	return s
}

// longInteger is a 64-bit integer, which protojson prints as a string.
func (v value) longInteger() *openapi.Schema {
	if v.dialect == Plain {
		return v.integer("int64")
	}
	s := &openapi.Schema{IntOrString: true}
	allowed := v.allowed(integersOf(v.field.Kind()))
	limitNumbers(s, allowed)
	if len(allowed) > 0 {
		s.Match("^" + allowed.Pattern() + "$")
	}
	return s
}

// allowed returns the members of all, a single span, that pass the rules.
func (v value) allowed(all intset.Set) intset.Set {
	rules := v.typeRules()
	zero := intset.Of(new(big.Int))
	allowed := inRange(all[0], rules).Without(setOf(rules.List("not_in")))
	if values, limited := rules.Choices(); limited {
		allowed = allowed.Intersect(setOf(values))
	}
	switch {
	case v.rules.NonZero:
		return allowed.Without(zero)
	case v.rules.ZeroPasses:
		return allowed.Union(zero)
	default:
		return allowed
	}
}

// inRange returns what gt, gte, lt and lte allow.
func inRange(all intset.Span, rules bufrules.Group) intset.Set {
	bound := func(inclusive, exclusive protoreflect.Name, step int64, otherwise *big.Int) (written, effective *big.Int) {
		if value, ok := rules.Take(exclusive); ok {
			return bigOf(value), intset.Offset(bigOf(value), step)
		}
		if value, ok := rules.Take(inclusive); ok {
			return bigOf(value), bigOf(value)
		}
		return otherwise, otherwise
	}
	writtenLow, low := bound("gte", "gt", 1, all.Low)
	writtenHigh, high := bound("lte", "lt", -1, all.High)
	if writtenLow.Cmp(writtenHigh) > 0 { // Crossed bounds mean the outside.
		return intset.Between(all.Low, high).Union(intset.Between(low, all.High))
	}
	return intset.Between(low, high)
}

// limitNumbers holds a value that is a number to the set.
func limitNumbers(s *openapi.Schema, set intset.Set) {
	if len(set) == 0 {
		s.Either()
		return
	}
	hull := between(intset.Span{Low: set[0].Low, High: set[len(set)-1].High})
	s.Minimum = hull.Minimum
	s.Maximum = hull.Maximum
	if len(set) > 1 {
		var spans []*openapi.Schema
		for _, span := range set {
			spans = append(spans, between(span))
		}
		s.Either(spans...)
	}
}

// between bounds a number, and leaves out an end that the server cannot compare.
func between(span intset.Span) *openapi.Schema {
	s := &openapi.Schema{}
	top := big.NewInt(largestBound)
	bottom := big.NewInt(-largestBound)
	switch {
	case span.Low.Cmp(top) > 0:
		s.Minimum = openapi.Literal(top.String())
	case span.Low.Cmp(bottom) >= 0:
		s.Minimum = openapi.Literal(span.Low.String())
	}
	if span.High.Cmp(top) <= 0 {
		s.Maximum = openapi.Literal(span.High.String())
	}
	return s
}

func setOf(values []protoreflect.Value) intset.Set {
	var numbers []*big.Int
	for _, value := range values {
		numbers = append(numbers, bigOf(value))
	}
	return intset.Of(numbers...)
}

func bigOf(value protoreflect.Value) *big.Int {
	switch value.Interface().(type) {
	case uint32, uint64:
		return new(big.Int).SetUint64(value.Uint())
	default:
		return big.NewInt(value.Int())
	}
}
