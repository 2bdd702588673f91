package versions

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// Range is a set of versions: any of several alternatives, each of which needs all its terms.
//
// The semver library's ranges cannot serve: they ignore build metadata, and
// take the x in 1.0.0-fix.1 for a wildcard.
type Range [][]term

type term struct {
	operator string
	version  Version
	// next is the first version past a wildcard, and nil without one.
	next *Version
}

var (
	spaceAfterOperator = regexp.MustCompile(`([<>=!])\s+`)
	termSyntax         = regexp.MustCompile(`^(>=|<=|==|!=|>|<|=|!|)(.*)$`)
	wildcardSyntax     = regexp.MustCompile(`^v?(\d+)(?:(\.\d+)|\.[xX*])?\.[xX*]$`)
)

// ParseRange reads constraints such as ">=1.2.0 <2.0.0 || 3.x". Empty text admits every version.
func ParseRange(text string) (Range, error) {
	var r Range
	for alternative := range strings.SplitSeq(spaceAfterOperator.ReplaceAllString(text, "$1"), "||") {
		var terms []term
		for word := range strings.FieldsSeq(alternative) {
			t, err := parseTerm(word)
			if err != nil {
				return nil, fmt.Errorf("constraints %q: %w; write a range such as \">=1.2.0 <2.0.0\", \"1.2.x\" or \"1.2.3\"", text, err)
			}
			terms = append(terms, t)
		}
		if len(terms) == 0 && strings.Contains(text, "||") {
			return nil, fmt.Errorf("constraints %q: one side of || is empty", text)
		}
		r = append(r, terms)
	}
	return r, nil
}

func parseTerm(word string) (term, error) {
	parts := termSyntax.FindStringSubmatch(word)
	operator := parts[1]
	text := parts[2]
	wildcard := wildcardSyntax.FindStringSubmatch(text)
	if wildcard == nil {
		v, err := Parse(text)
		return term{operator: operator, version: v}, err
	}
	first, err := semver.ParseTolerant(wildcard[1] + wildcard[2])
	next := semver.Version{Major: first.Major + 1}
	if wildcard[2] != "" {
		next = semver.Version{Major: first.Major, Minor: first.Minor + 1}
	}
	return term{operator: operator, version: Version{parsed: first}, next: &Version{parsed: next}}, err
}

// Contains reports whether v is in the range.
func (r Range) Contains(v Version) bool {
	fails := func(t term) bool { return !t.holds(v) }
	for _, terms := range r {
		if !slices.ContainsFunc(terms, fails) {
			return true
		}
	}
	return false
}

// isExact says whether the range names one version.
func (r Range) isExact() bool {
	if len(r) != 1 || len(r[0]) != 1 {
		return false
	}
	only := r[0][0]
	isEquality := strings.Trim(only.operator, "=") == ""
	return isEquality && only.next == nil
}

func (t term) holds(v Version) bool {
	order := Compare(v, t.version)
	// Every version that a wildcard covers counts as equal to it.
	if t.next != nil && order > 0 && Compare(v, *t.next) < 0 {
		order = 0
	}
	switch t.operator {
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case "!", "!=":
		return order != 0
	}
	return order == 0
}
