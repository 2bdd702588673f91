package scalar

import (
	"regexp"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/openapi"
)

// base64Pattern takes either alphabet but not a mixture, padded or not.
const base64Pattern = `^(([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}(==)?|[A-Za-z\d+/]{3}=?)?|([\w-]{4})*([\w-]{2}(==)?|[\w-]{3}=?)?)$`

const hostLabel = `[A-Za-z\d]([A-Za-z\d-]{0,61}[A-Za-z\d])?`

// The server's own email, hostname and uuid formats differ from protovalidate's.
var stringShapes = []struct {
	rule    protoreflect.Name
	pattern string
	formats []string
}{
	{rule: "email", pattern: "^[\\w.!#$%&'*+/=?^`{|}~-]+@" + hostLabel + `(\.` + hostLabel + `)*$`},
	{rule: "hostname", pattern: `^(` + hostLabel + `\.)*` + hostLabel + `\.?$`},
	{rule: "uuid", pattern: `^[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}$`},
	{rule: "tuuid", pattern: `^[\da-fA-F]{32}$`},
	{rule: "ulid", pattern: `^[0-7][\dA-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$`},
	{rule: "uri", pattern: `^[A-Za-z][A-Za-z\d+.-]*:([\w.~:/?#\[\]@!$&'()*+,;=-]|%[\da-fA-F]{2})*$`},
	{rule: "ip", formats: []string{"ipv4", "ipv6"}},
	{rule: "ipv4", pattern: `^[\d.]+$`, formats: []string{"ipv4"}},
	{rule: "ipv6", formats: []string{"ipv6"}},
	{rule: "ip_with_prefixlen", pattern: `^[\da-fA-F:.]+/\d{1,3}$`, formats: []string{"cidr"}},
}

func (v value) narrowString(s *openapi.Schema, rules bufrules.Group) {
	s.MinLength, s.MaxLength = lengths(rules)
	if values, limited := rules.Choices(); limited {
		limitStrings(s, stringsOf(values))
	}
	if excluded := rules.List("not_in"); excluded != nil {
		forbidden := &openapi.Schema{}
		limitStrings(forbidden, stringsOf(excluded))
		s.Forbid(forbidden)
	}
	matchParts(s, rules)
	for _, shape := range stringShapes {
		if !rules.Flag(shape.rule) {
			continue
		}
		if shape.pattern != "" {
			s.Match(shape.pattern)
		}
		if shape.formats != nil {
			v.limitFormat(s, shape.formats...)
		}
	}
}

func matchParts(s *openapi.Schema, rules bufrules.Group) {
	if pattern, ok := rules.Peek("pattern"); ok {
		// A pattern that does not compile would make the server refuse the CRD.
		if _, err := regexp.Compile(pattern.String()); err == nil {
			rules.Take("pattern")
			s.Match(pattern.String())
		}
	}
	if prefix, ok := rules.Take("prefix"); ok {
		s.Match("^" + regexp.QuoteMeta(prefix.String()))
	}
	if suffix, ok := rules.Take("suffix"); ok {
		s.Match(regexp.QuoteMeta(suffix.String()) + "$")
	}
	if part, ok := rules.Take("contains"); ok && part.String() != "" {
		s.Match(regexp.QuoteMeta(part.String()))
	}
	if part, ok := rules.Take("not_contains"); ok {
		s.Forbid(&openapi.Schema{Pattern: openapi.Prose(regexp.QuoteMeta(part.String()))})
	}
}

// limitFormat keeps `format` apart from `type` on a server, which lets any list
// pass for a string that has both.
func (v value) limitFormat(s *openapi.Schema, formats ...string) {
	if v.dialect == Plain && len(formats) == 1 {
		s.Format = formats[0]
		return
	}
	var choices []*openapi.Schema
	for _, format := range formats {
		choices = append(choices, &openapi.Schema{Format: format})
	}
	s.Either(choices...)
}

func (v value) narrowBytes(s *openapi.Schema, rules bufrules.Group) {
	least, most := lengths(rules)
	if least > 0 {
		s.Forbid(&openapi.Schema{AnyOf: atMostBytes(least - 1)})
	}
	if most != nil {
		s.Either(atMostBytes(*most)...)
	}
}

// atMostBytes matches the base64 of up to n bytes, with each amount of padding.
func atMostBytes(n int64) []*openapi.Schema {
	digits := (4*n + 2) / 3
	return []*openapi.Schema{
		{MaxLength: &digits},
		{MaxLength: new(digits + 1), Pattern: "=$"},
		{MaxLength: new(digits + 2), Pattern: "==$"},
	}
}

func lengths(rules bufrules.Group) (least int64, most *int64) {
	least, most = rules.Bounds("min_len", "max_len")
	if length, exact := rules.Bounds("len", "len"); exact != nil {
		return length, exact
	}
	return least, most
}

func limitStrings(s *openapi.Schema, allowed []string) {
	if len(allowed) == 0 {
		s.Either()
	}
	for _, text := range allowed {
		s.Enum = append(s.Enum, openapi.Text(text))
	}
}

func stringsOf(values []protoreflect.Value) []string {
	var texts []string
	for _, value := range values {
		texts = append(texts, value.String())
	}
	return texts
}
