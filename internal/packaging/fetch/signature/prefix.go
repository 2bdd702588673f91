package signature

import (
	"errors"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
)

// address is a location without what an App could vary to slip past a rule:
// the scheme, a login, capitals, escapes, dots in the path, and the spellings of a host and a port.
type address struct {
	host string
	// port is empty for the usual port of any scheme.
	port string
	// path starts and ends with a slash.
	path string
}

// The parts of SCHEME://USER@HOST:PORT/PATH?QUERY, and of git's HOST:PATH.
var addressSyntax = regexp.MustCompile(`(?s)^(?:[a-z+]+://)?(?:[^/]*@)?(\[[^\]]*\]|[^/:]*)(?::(\d*)(?:/|$)|[:/]|$)([^?#]*)`)

func parseAddress(location string) address {
	parts := addressSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(location)))
	if parts == nil {
		return address{}
	}
	port := strings.TrimLeft(parts[2], "0")
	if port == "22" || port == "80" || port == "443" {
		port = ""
	}
	return address{host: normalHost(parts[1]), port: port, path: normalPath(parts[3])}
}

func normalHost(host string) string {
	host = strings.Trim(host, "[]")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	// net/http maps a name in this way before it connects.
	if ascii, err := idna.Lookup.ToASCII(unescaped(host)); err == nil {
		host = ascii
	}
	host = strings.TrimSuffix(host, ".")
	if host == "index.docker.io" || host == "registry-1.docker.io" {
		return "docker.io"
	}
	return host
}

func normalPath(text string) string {
	clean := path.Clean("/" + strings.ToLower(unescaped(text)))
	// A git server answers for NAME and for NAME.git.
	clean = strings.TrimSuffix(clean, ".git")
	return strings.TrimSuffix(clean, "/") + "/"
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// prefix is the start of an address. The zero value covers every address.
type prefix address

func parsePrefix(text string) (prefix, error) {
	if text == "*" {
		return prefix{}, nil
	}
	parsed := prefix(parseAddress(text))
	hasTagOrPattern := strings.ContainsAny(parsed.path, "*:@") || strings.Contains(parsed.host, "*")
	if parsed.host == "" || hasTagOrPattern {
		return prefix{}, errors.New(`prefix must be HOST, HOST/PATH with no tag or wildcard, or "*" for every source`)
	}
	// Without a slash at its end, a prefix also covers longer names.
	if !strings.HasSuffix(text, "/") {
		parsed.path = strings.TrimSuffix(parsed.path, "/")
	}
	return parsed, nil
}

// covers errs towards demanding a signature: a prefix without a port covers every port.
func (p prefix) covers(at address) bool {
	if p.host == "" {
		return true
	}
	samePort := p.port == "" || p.port == at.port
	return p.host == at.host && samePort && strings.HasPrefix(at.path, p.path)
}

func (p prefix) String() string {
	switch {
	case p.host == "":
		return "every source"
	case p.port == "":
		return p.host + p.path
	}
	return p.host + ":" + p.port + p.path
}
