// Package suggest finds the name that someone probably meant.
package suggest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name closest to name, ignoring case, and false
// when there are no names. Ties go to the first in byte order.
func Nearest(name string, known []string) (string, bool) {
	if len(known) == 0 {
		return "", false
	}
	nearest := ""
	least := math.MaxInt
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		if edits := distance(name, candidate); edits < least {
			nearest = candidate
			least = edits
		}
	}
	return nearest, true
}

// Hint returns a clause to append to a message about the unknown name, or ""
// when there are no names. It asks "did you mean" only for a likely slip.
func Hint(name string, known []string) string {
	nearest, ok := Nearest(name, known)
	switch {
	case !ok:
		return ""
	case distance(name, nearest) <= max(2, len(name)/2):
		return fmt.Sprintf("; did you mean %q?", nearest)
	default:
		return fmt.Sprintf("; the nearest known name is %q", nearest)
	}
}

// longestName bounds the quadratic comparison when a name is hostile input.
const longestName = 256

func distance(a, b string) int {
	clip := func(s string) string { return strings.ToLower(s[:min(len(s), longestName)]) }
	return levenshtein.ComputeDistance(clip(a), clip(b))
}

// IsSlip reports whether two names differ only by case and a keystroke or two.
func IsSlip(a, b string) bool { return distance(a, b) <= 2 }
