package scalar

import (
	"fmt"
	"regexp"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/strformat"
)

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
	matchWellKnown(s, rules)
	matchHeader(s, rules)
	limitEncodedLength(s, rules)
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

// matchWellKnown applies a rule such as `email` or `ip_prefix`. A string has at most one.
func matchWellKnown(s *openapi.Schema, rules bufrules.Group) {
	rule := rules.Chosen("well_known")
	// A prefix is an address with a length, whose host bits are zero.
	family, isPrefix := strings.CutSuffix(string(rule), "_prefix")
	format := strformat.Named(string(rule))
	if isPrefix {
		format = strformat.Named(family + "_with_prefixlen")
	}
	if format == nil || !rules.Flag(rule) {
		return
	}
	s.Demand(format)
	if isPrefix {
		const longestPrefix = int64(len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255/128"))
		s.MaxLength = openapi.Smaller(s.MaxLength, longestPrefix)
		rules.Demand(rule, strformat.IsPrefix("this"), "must be a network prefix, with every host bit zero")
	}
}

// matchHeader applies `well_known_regex`, which `strict: false` loosens.
func matchHeader(s *openapi.Schema, rules bufrules.Group) {
	strict, isGiven := rules.Take("strict")
	isStrict := !isGiven || strict.Bool()
	kind, ok := rules.Take("well_known_regex")
	if !ok {
		return
	}
	isName := validate.KnownRegex(kind.Enum()) == validate.KnownRegex_KNOWN_REGEX_HTTP_HEADER_NAME
	isValue := validate.KnownRegex(kind.Enum()) == validate.KnownRegex_KNOWN_REGEX_HTTP_HEADER_VALUE
	switch {
	case isName && isStrict:
		// protovalidate lets a comma through too.
		s.Match("^:?[\\w!#$%&'*+,.^|~`-]+$")
	case isName:
		s.Match(`^[^\x00\n\r]+$`)
	case isValue && isStrict:
		s.Match(`^[^\x00-\x08\n-\x1f\x7f]*$`)
	case isValue:
		s.Match(`^[^\x00\n\r]*$`)
	}
}

// limitEncodedLength applies the rules that count bytes. A schema counts only
// characters, but there are no more of those, which keeps the CEL cheap.
func limitEncodedLength(s *openapi.Schema, rules bufrules.Group) {
	for _, rule := range []struct {
		name     protoreflect.Name
		operator string
		words    string
	}{
		{"len_bytes", "==", "exactly"},
		{"min_bytes", ">=", "at least"},
		{"max_bytes", "<=", "at most"},
	} {
		_, limit := rules.Bounds(rule.name, rule.name)
		if limit == nil {
			continue
		}
		if rule.name != "min_bytes" {
			s.MaxLength = openapi.Smaller(s.MaxLength, *limit)
		}
		rules.Demand(rule.name,
			fmt.Sprintf("bytes(this).size() %s %d", rule.operator, *limit),
			fmt.Sprintf("must be %s %d bytes long", rule.words, *limit))
	}
}

// LimitFormat demands one of the API server's formats. It keeps `format` apart
// from `type` on a server, which lets any list pass for a string that has both.
func LimitFormat(s *openapi.Schema, format string, dialect Dialect) {
	if dialect == Plain {
		s.Format = format
		return
	}
	s.Either(&openapi.Schema{Format: format})
}

func lengths(rules bufrules.Group) (least int64, most *int64) {
	least, most = rules.Bounds("min_len", "max_len")
	if length, exact := rules.Bounds("len", "len"); exact != nil {
		return max(least, length), openapi.Smaller(most, length)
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
