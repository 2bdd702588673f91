package intset

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// Pattern returns an unanchored regular expression for the decimal forms of a
// set's members, without leading zeros. The set must not be empty.
func (s Set) Pattern() string {
	var positive, negative Set
	for _, span := range s {
		positive = append(positive, Between(larger(span.Low, new(big.Int)), span.High)...)
		negative = append(negative, Between(larger(new(big.Int).Neg(span.High), new(big.Int)), new(big.Int).Neg(span.Low))...)
	}
	negative = negative.Union(nil)
	if len(negative) == 1 && negative[0].High.Sign() == 0 {
		negative = nil
	}
	// The two halves of a signed range are nearly the same, so spell them once.
	both := positive.Intersect(negative)
	return either(slices.Concat(both.withSign("-?"), positive.Without(both).withSign(""), negative.Without(both).withSign("-")))
}

func (s Set) withSign(sign string) []string {
	var choices []string
	for _, span := range s {
		choices = append(choices, naturals(span.Low.String(), span.High.String())...)
	}
	if sign == "" || len(choices) == 0 {
		return choices
	}
	return []string{sign + either(choices)}
}

// naturals returns alternatives that together match low to high.
func naturals(low, high string) []string {
	if len(low) == len(high) {
		return []string{sameLength(low, high)}
	}
	choices := []string{sameLength(low, strings.Repeat("9", len(low)))}
	if len(high) > len(low)+1 {
		choices = append(choices, fmt.Sprintf(`[1-9]\d{%d,%d}`, len(low), len(high)-2))
	}
	return append(choices, sameLength("1"+strings.Repeat("0", len(high)-1), high))
}

// sameLength matches the digit strings from low to high, which are equally long.
func sameLength(low, high string) string {
	if low == high {
		return low
	}
	if low[0] == high[0] {
		return low[:1] + sameLength(low[1:], high[1:])
	}
	rest := len(low) - 1
	zeros := strings.Repeat("0", rest)
	nines := strings.Repeat("9", rest)
	// The first digits between these two may be followed by any digits.
	first := low[0]
	last := high[0]
	var choices []string
	if low[1:] != zeros {
		choices = append(choices, low[:1]+sameLength(low[1:], nines))
		first++
	}
	if high[1:] != nines {
		choices = append(choices, high[:1]+sameLength(zeros, high[1:]))
		last--
	}
	if first <= last {
		choices = append(choices, digitBetween(first, last)+anyDigits(rest))
	}
	return either(choices)
}

func digitBetween(first, last byte) string {
	switch {
	case first == last:
		return string(first)
	case first == '0' && last == '9':
		return `\d`
	default:
		return fmt.Sprintf("[%c-%c]", first, last)
	}
}

func anyDigits(n int) string {
	if n <= 2 {
		return strings.Repeat(`\d`, n)
	}
	return fmt.Sprintf(`\d{%d}`, n)
}

func either(choices []string) string {
	if len(choices) == 1 {
		return choices[0]
	}
	return "(" + strings.Join(choices, "|") + ")"
}
