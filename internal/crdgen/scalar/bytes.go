package scalar

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/openapi"
)

// base64Pattern takes either alphabet but not a mixture, padded or not.
const base64Pattern = `^(([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}(==)?|[A-Za-z\d+/]{3}=?)?|([\w-]{4})*([\w-]{2}(==)?|[\w-]{3}=?)?)$`

// fixedLengths has the rules that only ask for so many bytes.
var fixedLengths = map[protoreflect.Name][]int{"ipv4": {4}, "ipv6": {16}, "ip": {4, 16}, "uuid": {16}}

// narrowBytes applies rules on bytes to their base64, which a server cannot decode.
func (value) narrowBytes(s *openapi.Schema, rules bufrules.Group) {
	least, most := lengths(rules)
	if least > 0 {
		s.Forbid(&openapi.Schema{AnyOf: atMostBytes(least - 1)})
	}
	if most != nil {
		s.Either(atMostBytes(*most)...)
	}
	if values, limited := rules.Choices(); limited && values == nil {
		s.Either()
	} else if limited {
		s.Match(oneOfBytes(values))
	}
	if excluded := rules.List("not_in"); excluded != nil {
		s.Forbid(&openapi.Schema{Pattern: openapi.Prose(oneOfBytes(excluded))})
	}
	if prefix, ok := rules.Take("prefix"); ok {
		s.Match("^" + base64Digits(prefix.Bytes(), 0))
	}
	if suffix, ok := rules.Take("suffix"); ok && len(suffix.Bytes()) > 0 {
		s.Match(anywhere(suffix.Bytes()) + "=*$")
	}
	if part, ok := rules.Take("contains"); ok && len(part.Bytes()) > 0 {
		s.Match(anywhere(part.Bytes()))
	}
	if rule := rules.Chosen("well_known"); fixedLengths[rule] != nil && rules.Flag(rule) {
		var choices []string
		for _, length := range fixedLengths[rule] {
			choices = append(choices, fmt.Sprintf("[^=]{%d}", digitsFor(int64(length))))
		}
		s.Match("^(" + strings.Join(choices, "|") + ")=*$")
	}
}

// digitsFor returns how many base64 digits n bytes take, without padding.
func digitsFor(n int64) int64 { return (4*n + 2) / 3 }

// atMostBytes matches the base64 of up to n bytes, with each amount of padding.
func atMostBytes(n int64) []*openapi.Schema {
	digits := digitsFor(n)
	return []*openapi.Schema{
		{MaxLength: &digits},
		{MaxLength: new(digits + 1), Pattern: "=$"},
		{MaxLength: new(digits + 2), Pattern: "==$"},
	}
}

func oneOfBytes(values []protoreflect.Value) string {
	var choices []string
	for _, value := range values {
		choices = append(choices, base64Digits(value.Bytes(), 0))
	}
	return "^(" + strings.Join(choices, "|") + ")=*$"
}

// anywhere matches from the start of a value to the end of data inside it.
// Four digits hold three bytes, so data may start at three places in them.
func anywhere(data []byte) string {
	return fmt.Sprintf("^(....)*(%s|%s|%s)", base64Digits(data, 0), base64Digits(data, 1), base64Digits(data, 2))
}

// base64Digits matches the digits that encode any `skipped` bytes, and then data.
func base64Digits(data []byte, skipped int) string {
	var pattern strings.Builder
	for digit := range int(digitsFor(int64(skipped + len(data)))) {
		// known has the bits of this digit that data decides, and bits has their values.
		var known, bits byte
		for i := range 6 {
			position := 6*digit + i - 8*skipped
			if position < 0 || position >= 8*len(data) {
				continue
			}
			bit := data[position/8] >> (7 - position%8) & 1
			known |= 1 << (5 - i)
			bits |= bit << (5 - i)
		}
		pattern.WriteString(digitsWith(known, bits))
	}
	return pattern.String()
}

// digitsWith matches the digits of either alphabet that have the given bits.
func digitsWith(known, bits byte) string {
	if known == 0 {
		return "."
	}
	digits := strings.Split("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "")
	digits = append(digits, `+\-`, `/_`)
	var class strings.Builder
	for number, digit := range digits {
		if byte(number)&known == bits {
			class.WriteString(digit)
		}
	}
	if class.Len() == 1 {
		return class.String()
	}
	return "[" + class.String() + "]"
}
