package strformat

import (
	"fmt"
	"strconv"
	"strings"

	"berth.dev/berth/internal/crdgen/openapi"
)

// Test is one constraint on a string, in CEL.
type Test struct {
	CEL     string
	Message string
}

// Tests returns a string's constraints as CEL about subject, for the places
// that a schema does not reach: the keys of a map, and the inside of a rule.
func Tests(s *openapi.Schema, subject string) []Test {
	var tests []Test
	add := func(message, format string, args ...any) {
		tests = append(tests, Test{CEL: fmt.Sprintf(format, args...), Message: message})
	}
	const vague = "must fit its rules"
	if s.MinLength > 0 {
		add(fmt.Sprintf("must be at least %d characters long", s.MinLength), "%s.size() >= %d", subject, s.MinLength)
	}
	if s.MaxLength != nil {
		add(fmt.Sprintf("must be at most %d characters long", *s.MaxLength), "%s.size() <= %d", subject, *s.MaxLength)
	}
	if s.Pattern != "" {
		add("must match "+string(s.Pattern), "%s.matches(%s)", subject, strconv.Quote(string(s.Pattern)))
	}
	if s.Enum != nil {
		add("must be one of "+listOf(s.Enum), "%s in [%s]", subject, listOf(s.Enum))
	}
	if s.Not != nil {
		add(vague, "!%s", Expression(s.Not, subject))
	}
	if s.AnyOf != nil {
		var choices []string
		for _, choice := range s.AnyOf {
			choices = append(choices, Expression(choice, subject))
		}
		add(vague, "(%s)", strings.Join(choices, " || "))
	}
	for _, part := range s.AllOf {
		tests = append(tests, Tests(part, subject)...)
	}
	return tests
}

// Expression joins the Tests into one, in parentheses.
func Expression(s *openapi.Schema, subject string) string {
	var parts []string
	for _, test := range Tests(s, subject) {
		parts = append(parts, test.CEL)
	}
	if parts == nil {
		return "true"
	}
	return "(" + strings.Join(parts, " && ") + ")"
}

// listOf relies on a JSON string being a CEL string too.
func listOf(literals []openapi.Literal) string {
	var texts []string
	for _, literal := range literals {
		texts = append(texts, string(literal))
	}
	return strings.Join(texts, ", ")
}

// IsPrefix tests that every host bit is zero in an address with a prefix length.
// No pattern of a fair size can say that.
func IsPrefix(subject string) string {
	return fmt.Sprintf("isCIDR(%[1]s) && cidr(%[1]s) == cidr(%[1]s).masked()", subject)
}
