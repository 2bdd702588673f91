package scalar

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
)

// interval is a range of floats. An infinite end is no bound.
type interval struct {
	low  float64
	high float64
	// An open end is not itself in the range.
	lowOpen  bool
	highOpen bool
}

func point(f float64) interval { return interval{low: f, high: f} }

func (i interval) has(f float64) bool {
	aboveLow := i.low < f || i.low == f && !i.lowOpen
	belowHigh := f < i.high || f == i.high && !i.highOpen
	return aboveLow && belowHigh
}

// floatRanges returns what gt, gte, lt and lte allow, or nil if none is set.
func floatRanges(rules bufrules.Group) []interval {
	bound := func(inclusive, exclusive protoreflect.Name, none float64) (float64, bool) {
		for _, rule := range []protoreflect.Name{inclusive, exclusive} {
			if value, ok := rules.Peek(rule); ok && math.Abs(floatOf(value)) <= largestBound {
				rules.Take(rule)
				return floatOf(value), rule == exclusive
			}
		}
		return none, false
	}
	var r interval
	r.low, r.lowOpen = bound("gte", "gt", math.Inf(-1))
	r.high, r.highOpen = bound("lte", "lt", math.Inf(1))
	switch {
	case math.IsInf(r.low, -1) && math.IsInf(r.high, 1):
		return nil
	case r.low > r.high: // Crossed bounds mean the outside.
		return []interval{{low: r.low, lowOpen: r.lowOpen, high: math.Inf(1)}, {low: math.Inf(-1), high: r.high, highOpen: r.highOpen}}
	default:
		return []interval{r}
	}
}

// points drops NaN and the infinities, which JSON has no number for.
func points(values []protoreflect.Value) []interval {
	var finite []interval
	for _, value := range values {
		if f := floatOf(value); !math.IsNaN(f) && !math.IsInf(f, 0) {
			finite = append(finite, point(f))
		}
	}
	return finite
}

// floatOf returns the number as it was written: 0.1, and not the float32 nearest it.
func floatOf(value protoreflect.Value) float64 {
	if short, ok := value.Interface().(float32); ok {
		f, _ := strconv.ParseFloat(strconv.FormatFloat(float64(short), 'g', -1, 32), 64)
		return f
	}
	return value.Float()
}
