package intset

import (
	"math/big"
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestPatternAndOperationsAgreeWithMembership(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var ends []*big.Int
		span := func() Set {
			for range 2 {
				ends = append(ends, big.NewInt(int64(r.Uint64())>>(r.IntN(64)|r.IntN(2)*48)))
			}
			return Between(ends[len(ends)-2], ends[len(ends)-1])
		}
		a, b, c, d := span(), span(), span(), Signed(uint(1+r.IntN(64)))
		set := a.Union(b).Without(c).Intersect(d)
		if len(set) == 0 {
			continue
		}
		pattern := regexp.MustCompile("^" + set.Pattern() + "$")
		for _, end := range append(ends, d[0].Low, d[0].High, new(big.Int)) {
			for _, step := range []int64{0, 1, -1, 10, -10, r.Int64() >> r.IntN(63), -r.Int64() >> r.IntN(63)} {
				n := Offset(end, step)
				want := (a.Has(n) || b.Has(n)) && !c.Has(n) && d.Has(n)
				if set.Has(n) != want || pattern.MatchString(n.String()) != want {
					t.Fatalf("%v in %v should be %v; the pattern is %s", n, set, want, pattern)
				}
			}
		}
	}
}

func TestPatternRefusesOtherSpellings(t *testing.T) {
	pattern := regexp.MustCompile("^" + Unsigned(64).Pattern() + "$")
	for _, text := range []string{"", "-", "-1", "+1", "01", "00", " 1", "1.0", "18446744073709551616"} {
		if pattern.MatchString(text) {
			t.Errorf("%q matches", text)
		}
	}
}
