// Package intset holds sets of integers, and turns them into regular
// expressions, since a pattern is the only way to bound a number in a string.
//
// set.go has the arithmetic, and pattern.go the expressions.
package intset

import (
	"math/big"
	"slices"
)

// Span is the integers from Low to High, both included.
type Span struct{ Low, High *big.Int }

// Set is a list of spans in rising order, with gaps between them.
type Set []Span

// Between returns the integers from low to high, which may be none.
func Between(low, high *big.Int) Set {
	if low.Cmp(high) > 0 {
		return nil
	}
	return Set{{low, high}}
}

// Of returns the set of the numbers.
func Of(numbers ...*big.Int) Set {
	var points Set
	for _, n := range numbers {
		points = append(points, Span{n, n})
	}
	return points.Union(nil)
}

// Signed returns the range of a two's complement integer.
func Signed(bits uint) Set {
	limit := new(big.Int).Lsh(big.NewInt(1), bits-1)
	return Between(new(big.Int).Neg(limit), Offset(limit, -1))
}

// Unsigned returns the range of an unsigned integer.
func Unsigned(bits uint) Set {
	return Between(new(big.Int), Offset(new(big.Int).Lsh(big.NewInt(1), bits), -1))
}

// Offset returns n+by.
func Offset(n *big.Int, by int64) *big.Int { return new(big.Int).Add(n, big.NewInt(by)) }

// Union returns the integers in either set.
func (s Set) Union(other Set) Set {
	spans := slices.Concat(s, other)
	slices.SortFunc(spans, func(a, b Span) int { return a.Low.Cmp(b.Low) })
	var union Set
	for _, span := range spans {
		last := len(union) - 1
		touchesLast := last >= 0 && span.Low.Cmp(Offset(union[last].High, 1)) <= 0
		if touchesLast {
			union[last].High = larger(union[last].High, span.High)
		} else {
			union = append(union, span)
		}
	}
	return union
}

// Intersect returns the integers in both sets.
func (s Set) Intersect(other Set) Set {
	var both Set
	for _, a := range s {
		for _, b := range other {
			both = append(both, Between(larger(a.Low, b.Low), smaller(a.High, b.High))...)
		}
	}
	return both
}

// Without returns the integers of s that other lacks.
func (s Set) Without(other Set) Set {
	for _, hole := range other {
		var rest Set
		for _, span := range s {
			rest = append(rest, Between(span.Low, smaller(span.High, Offset(hole.Low, -1)))...)
			rest = append(rest, Between(larger(span.Low, Offset(hole.High, 1)), span.High)...)
		}
		s = rest
	}
	return s
}

// Has reports whether n is in the set.
func (s Set) Has(n *big.Int) bool {
	return slices.ContainsFunc(s, func(span Span) bool { return span.Low.Cmp(n) <= 0 && n.Cmp(span.High) <= 0 })
}

func larger(a, b *big.Int) *big.Int {
	if a.Cmp(b) > 0 {
		return a
	}
	return b
}

func smaller(a, b *big.Int) *big.Int {
	if a.Cmp(b) < 0 {
		return a
	}
	return b
}
