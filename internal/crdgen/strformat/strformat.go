// Package strformat describes protovalidate's well-known kinds of string, such
// as a host name or an IP address, with patterns. The API server's own formats
// of the same names differ: its ipv4 takes leading zeros, for one.
//
// strformat.go has the patterns, and cel.go says the same in CEL.
package strformat

import (
	"math/big"

	"berth.dev/berth/internal/crdgen/intset"
	"berth.dev/berth/internal/crdgen/openapi"
)

const (
	hex   = `[\da-fA-F]`
	octet = `(25[0-5]|(2[0-4]|1\d|[1-9])?\d)`
	ipv4  = `(` + octet + `\.){3}` + octet

	// ipv6 follows the grammar of RFC 3986, with a choice for each place of the "::".
	h16  = hex + `{1,4}`
	ipv6 = `(((` + h16 + `:){6}` +
		`|::(` + h16 + `:){5}` +
		`|(` + h16 + `)?::(` + h16 + `:){4}` +
		`|((` + h16 + `:)?` + h16 + `)?::(` + h16 + `:){3}` +
		`|((` + h16 + `:){0,2}` + h16 + `)?::(` + h16 + `:){2}` +
		`|((` + h16 + `:){0,3}` + h16 + `)?::` + h16 + `:` +
		`|((` + h16 + `:){0,4}` + h16 + `)?::)(` + h16 + `:` + h16 + `|` + ipv4 + `)` +
		`|((` + h16 + `:){0,5}` + h16 + `)?::` + h16 +
		`|((` + h16 + `:){0,6}` + h16 + `)?::)`
	ipv6WithZone = ipv6 + `(%[\s\S]+)?`
	ipv4Network  = ipv4 + `/(3[0-2]|[12]?\d)`
	ipv6Network  = ipv6 + `/(12[0-8]|(1[01]|[1-9])?\d)`

	label    = `[A-Za-z\d]([A-Za-z\d-]{0,61}[A-Za-z\d])?`
	hostname = `(` + label + `\.)*` + label + `\.?`
	// badHostname matches a host name whose last label is a number, or that is
	// too long. A port may follow it.
	badHostname = `(([^:]*\.)?\d+\.?|[^:]{253}[^.:]|[^:]{255,})(:.*)?`

	// These are the parts of a URI. The escapes are checked apart, by badEscape.
	uriCharacter = `\w.~!$&'()*+,;=%`
	scheme       = `[A-Za-z][A-Za-z\d+.-]*:`
	ipLiteral    = `\[([\da-fA-F:.]+(%25[\w.~%-]+)?|v` + hex + `+\.[` + uriCharacter + `:-]+)\]`
	authority    = `([` + uriCharacter + `:-]*@)?(` + ipLiteral + `|[` + uriCharacter + `-]*)(:\d*)?`
	pathPart     = `[` + uriCharacter + `:@-]`
	segments     = `(/[` + uriCharacter + `:@/-]*)?`
	queryPart    = `[` + uriCharacter + `:@/?-]*`
	rootedPath   = `//` + authority + segments + `|/(` + pathPart + `+` + segments + `)?`
	uriEnd       = `(\?` + queryPart + `)?(#` + queryPart + `)?`
	badEscape    = `%(.?$|.?[^\da-fA-F])`

	protobufName = `[A-Za-z_]\w*(\.[A-Za-z_]\w*)*`
)

// patterns has the kinds that one pattern describes, by the name of their rule.
var patterns = map[string]string{
	"email":               "[\\w.!#$%&'*+/=?^`{|}~-]+@" + label + `(\.` + label + `)*`,
	"uuid":                hex + `{8}(-` + hex + `{4}){3}-` + hex + `{12}`,
	"tuuid":               hex + `{32}`,
	"ulid":                `[0-7][\dA-HJKMNP-TV-Za-hjkmnp-tv-z]{25}`,
	"ip":                  `(` + ipv4 + `|` + ipv6WithZone + `)`,
	"ipv4":                ipv4,
	"ipv6":                ipv6WithZone,
	"ip_with_prefixlen":   `(` + ipv4Network + `|` + ipv6Network + `)`,
	"ipv4_with_prefixlen": ipv4Network,
	"ipv6_with_prefixlen": ipv6Network,
	"protobuf_fqn":        protobufName,
	"protobuf_dot_fqn":    `\.` + protobufName,
}

// Named returns the constraints of a rule such as "hostname", or nil for another rule.
func Named(rule string) *openapi.Schema {
	if pattern, ok := patterns[rule]; ok {
		return whole(pattern)
	}
	switch rule {
	case "hostname":
		return hostnameThen("")
	case "address":
		return either(Named("hostname"), Named("ip"))
	case "host_and_port":
		return HostAndPort(true)
	case "uri":
		return uri(scheme + `(` + rootedPath + `|` + pathPart + `+` + segments + `)?`)
	case "uri_ref":
		// Without a scheme, the first segment of a path can have no colon.
		firstSegment := `(` + scheme + pathPart + `+|[` + uriCharacter + `@-]+)`
		return uri(`((` + scheme + `)?(` + rootedPath + `)?|` + firstSegment + segments + `)`)
	default:
		return nil
	}
}

// HostAndPort describes a host name or an address, and then a port.
func HostAndPort(portRequired bool) *openapi.Schema {
	port := `(:` + intset.Between(new(big.Int), big.NewInt(65535)).Pattern() + `)`
	if !portRequired {
		port += `?`
	}
	return either(hostnameThen(port), whole(`(`+ipv4+`|\[`+ipv6WithZone+`\])`+port))
}

func hostnameThen(port string) *openapi.Schema {
	s := whole(hostname + port)
	s.Forbid(whole(badHostname))
	return s
}

func uri(start string) *openapi.Schema {
	s := whole(start + uriEnd)
	s.Forbid(&openapi.Schema{Pattern: badEscape})
	return s
}

func whole(pattern string) *openapi.Schema {
	return &openapi.Schema{Pattern: openapi.Prose("^" + pattern + "$")}
}

func either(choices ...*openapi.Schema) *openapi.Schema { return &openapi.Schema{AnyOf: choices} }
