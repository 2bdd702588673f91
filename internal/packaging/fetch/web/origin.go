package web

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// guardRedirect takes credentials off a request that a redirect has led away
// from the first host. net/http alone would hand them to a subdomain, or to
// another port.
func guardRedirect(request *http.Request) error {
	first, hops := redirectChain(request)
	if hops > 10 {
		return errors.New("stopped after 10 redirects")
	}
	// The address that we came from may carry a signature.
	request.Header.Del("Referer")
	if SameOrigin(first.URL, request.URL) {
		return nil
	}
	// A registry's token request has its credential in a form.
	if request.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		return fmt.Errorf("refused to send a login for %s on to %s", first.URL.Host, request.URL.Host)
	}
	request.Header.Del("Authorization")
	return nil
}

// FirstRequest returns the request whose redirects led to this one, or this one.
func FirstRequest(request *http.Request) *http.Request {
	first, _ := redirectChain(request)
	return first
}

func redirectChain(request *http.Request) (first *http.Request, hops int) {
	first = request
	for first.Response != nil && first.Response.Request != nil {
		first = first.Response.Request
		hops++
	}
	return first, hops
}

// SameOrigin says whether a credential that is meant for one address may go to another.
func SameOrigin(meant, other *url.URL) bool {
	upgraded := meant.Scheme == "http" && other.Scheme == "https"
	defaultPorts := meant.Port() == "" && other.Port() == ""
	if upgraded && defaultPorts {
		return strings.EqualFold(meant.Host, other.Host)
	}
	return meant.Scheme == other.Scheme && strings.EqualFold(address(meant), address(other))
}

// address returns HOST:PORT, with the scheme's port if none is written.
func address(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443", "ssh": "22"}[u.Scheme]
	}
	return net.JoinHostPort(u.Hostname(), port)
}

// Display is an address without the parts that may be credentials.
func Display(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// ParseURL reads an http or https address. Its errors do not repeat the text,
// which may hold a password.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("the url must look like https://HOST/PATH or http://HOST/PATH")
	}
	return u, nil
}
