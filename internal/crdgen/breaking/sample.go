package breaking

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A sample stands for all the values that a schema's own keywords cannot tell
// apart. It says nothing of a list's items or of the values in an object.
type sample struct {
	// shape is object, list, text, number or boolean.
	shape   shape
	number  float64
	boolean bool
	// size is the length of a string or a list, or the count of an object's keys.
	size int64
	// matches has the patterns that a string matches.
	matches map[string]bool
	// formats are those that a string is known to have.
	formats []string
	keys    []string
	// example shows the sample in a message.
	example string
}

// accepts reports whether a schema takes a sample, as the API server would.
func accepts(s *schema, value sample) bool {
	if !hasType(s, value) || !isInEnum(s, value) || !isWithinBounds(s, value) {
		return false
	}
	switch {
	case countAccepting(s.AllOf, value) < len(s.AllOf):
		return false
	case len(s.AnyOf) > 0 && countAccepting(s.AnyOf, value) == 0:
		return false
	case len(s.OneOf) > 0 && countAccepting(s.OneOf, value) != 1:
		return false
	default:
		return s.Not == nil || !accepts(s.Not, value)
	}
}

func countAccepting(choices []schema, value sample) int {
	count := 0
	for i := range choices {
		if accepts(&choices[i], value) {
			count++
		}
	}
	return count
}

func hasType(s *schema, value sample) bool {
	isInteger := value.shape == number && value.number == math.Trunc(value.number)
	switch {
	case s.XIntOrString:
		return isInteger || value.shape == text
	case s.Type == "integer":
		return isInteger
	default:
		return s.Type == "" || shapesOfTypes[s.Type] == value.shape
	}
}

func isInEnum(s *schema, value sample) bool {
	if len(s.Enum) == 0 {
		return true
	}
	switch value.shape {
	case text:
		return value.matches[enumPattern(s)]
	case number:
		return slices.Contains(enumMembers[float64](s), value.number)
	case boolean:
		return slices.Contains(enumMembers[bool](s), value.boolean)
	default:
		return false
	}
}

// enumMembers returns the members of an enum that are of one JSON type.
func enumMembers[T any](s *schema) []T {
	var members []T
	for _, member := range s.Enum {
		var value *T
		if json.Unmarshal(member.Raw, &value) == nil && value != nil {
			members = append(members, *value)
		}
	}
	return members
}

// enumPattern matches an enum's strings, so that they can be compared with patterns.
func enumPattern(s *schema) string {
	const nothing = `[^\x00-\x{10FFFF}]`
	choices := []string{nothing}
	for _, member := range enumMembers[string](s) {
		choices = append(choices, regexp.QuoteMeta(member))
	}
	return "^(" + strings.Join(choices, "|") + ")$"
}

// isWithinBounds applies the keywords that hold only of the sample's own type.
func isWithinBounds(s *schema, value sample) bool {
	switch value.shape {
	case number:
		return isNumberWithinBounds(s, value.number)
	case text:
		matches := s.Pattern == "" || value.matches[s.Pattern]
		hasFormat := !isStringFormat(s.Format) || slices.Contains(value.formats, s.Format)
		return matches && hasFormat && isBetween(value.size, s.MinLength, s.MaxLength)
	case list:
		return isBetween(value.size, s.MinItems, s.MaxItems)
	case object:
		lacksKey := slices.ContainsFunc(s.Required, func(key string) bool { return !slices.Contains(value.keys, key) })
		return !lacksKey && isBetween(value.size, s.MinProperties, s.MaxProperties)
	default:
		return true
	}
}

func isStringFormat(format string) bool {
	return !slices.Contains([]string{"", "int32", "int64", "float", "double", "password"}, format)
}

func isBetween(size int64, least, most *int64) bool {
	return (least == nil || size >= *least) && (most == nil || size <= *most)
}

func isNumberWithinBounds(s *schema, n float64) bool {
	switch {
	case s.Minimum != nil && (n < *s.Minimum || (s.ExclusiveMinimum && n == *s.Minimum)):
		return false
	case s.Maximum != nil && (n > *s.Maximum || (s.ExclusiveMaximum && n == *s.Maximum)):
		return false
	case s.Format == "int32" && (n < math.MinInt32 || n > math.MaxInt32):
		return false
	default:
		return s.MultipleOf == nil || isMultiple(n, *s.MultipleOf)
	}
}

// isMultiple allows for a factor such as 0.1, which a float cannot hold exactly.
func isMultiple(n, factor float64) bool {
	return math.Abs(math.Remainder(n, factor)) <= math.Abs(factor)*1e-9
}

// eachPart visits a schema and those under its allOf, anyOf, oneOf and not.
func eachPart(s *schema, visit func(*schema)) {
	visit(s)
	for _, choices := range [][]schema{s.AllOf, s.AnyOf, s.OneOf} {
		for i := range choices {
			eachPart(&choices[i], visit)
		}
	}
	if s.Not != nil {
		eachPart(s.Not, visit)
	}
}
