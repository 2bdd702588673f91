// Package web is the HTTP transport under every source: private CAs, proxies,
// timeouts, retries, and credentials that stay with their host.
//
// It reads each response to its end, onto the disk, before returning it. So a
// connection that drops in mid-body is retried in the same place as any other
// fault, whichever library made the request.
//
//	transport.go  TLS and proxies
//	send.go       one request; retry.go says which faults may pass
//	hosts.go      the bound on requests to each host
//	origin.go     where a credential may go
//	get.go        requests for berth's own use; file.go adds checksums
package web

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"berth.dev/berth/internal/base/buildinfo"
)

// Options configure a Transport.
type Options struct {
	// CACerts holds PEM certificates to trust beside the system's.
	CACerts []byte
	// SkipTLSVerify lists hosts, as HOST or HOST:PORT, whose certificates go unchecked.
	SkipTLSVerify []string
	// Each of these that is empty is read from the environment.
	HTTPProxy, HTTPSProxy, NoProxy string
	// MaxBytes bounds one response.
	MaxBytes int64
	Patience Patience
}

// Transport is an http.RoundTripper. It is safe for concurrent use.
type Transport struct {
	options    Options
	verified   *http.Transport
	unverified *http.Transport
	hosts      hostQueues
}

// NewTransport fails only on CA certificates that it cannot read.
func NewTransport(options Options) (*Transport, error) {
	roots, err := rootsWith(options.CACerts)
	if err != nil {
		return nil, err
	}
	options.Patience = options.Patience.OrDefault()
	return &Transport{
		options:    options,
		verified:   options.pool(&tls.Config{RootCAs: roots}),
		unverified: options.pool(&tls.Config{InsecureSkipVerify: true}),
	}, nil
}

// rootsWith returns nil for no extra certificates, so that the system's are
// parsed only once a connection needs them.
func rootsWith(certs []byte) (*x509.CertPool, error) {
	if len(certs) == 0 {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(certs) {
		return nil, errors.New("the CA certificates hold no PEM block of type CERTIFICATE")
	}
	return roots, nil
}

func (o Options) pool(config *tls.Config) *http.Transport {
	proxies := httpproxy.FromEnvironment()
	proxies.HTTPProxy = cmp.Or(o.HTTPProxy, proxies.HTTPProxy)
	proxies.HTTPSProxy = cmp.Or(o.HTTPSProxy, proxies.HTTPSProxy)
	proxies.NoProxy = cmp.Or(o.NoProxy, proxies.NoProxy)
	proxyFor := proxies.ProxyFunc()
	return &http.Transport{
		Proxy:                  func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) },
		OnProxyConnectResponse: checkProxyAnswer,
		// Shorter than a stall, so that a network which drops packets is told from a silent server.
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSClientConfig:     config,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     90 * time.Second,
		// Without pings, every retry would go down the same dead HTTP/2 connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	}
}

// RoundTrip sends a request, and again after a fault that may pass.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if err := guardRedirect(request); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(request.UserAgent(), "git/") {
		request.Header.Set("User-Agent", "berth/"+buildinfo.String())
	}
	return t.sendPatiently(request)
}

// CloseIdleConnections drops the connections that are kept for reuse.
func (t *Transport) CloseIdleConnections() {
	t.verified.CloseIdleConnections()
	t.unverified.CloseIdleConnections()
}

// SkipsVerification says whether SkipTLSVerify lists the target's host.
func (t *Transport) SkipsVerification(target *url.URL) bool {
	return slices.ContainsFunc(t.options.SkipTLSVerify, func(host string) bool {
		return strings.EqualFold(host, target.Hostname()) || strings.EqualFold(host, address(target))
	})
}

func (t *Transport) poolFor(target *url.URL) *http.Transport {
	if t.SkipsVerification(target) {
		return t.unverified
	}
	return t.verified
}
