package oci

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"berth.dev/berth/internal/packaging/fetch/web"
)

// maxDocument bounds what the library reads into memory: manifests, configs, tokens and pages of tags.
const maxDocument = 8 << 20

// isInternal says whether a host, without its port, is this machine or lies inside a cluster or a private network.
func isInternal(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	for _, suffix := range []string{".svc", ".local", ".localhost"} {
		if strings.HasSuffix(host, suffix) {
			return true
		}
	}
	return host == "localhost" || isPrivateAddress(host)
}

// isPrivateAddress leaves out link-local addresses, where clouds keep a machine's credentials.
func isPrivateAddress(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil || address.WithZone("") == cloudMetadataIPv6 {
		return false
	}
	return address.IsPrivate() || address.IsLoopback()
}

// AWS keeps them at this private address too.
var cloudMetadataIPv6 = netip.MustParseAddr("fd00:ec2::254")

func addressOf(registry name.Registry) *url.URL {
	return &url.URL{Scheme: "https", Host: registry.RegistryStr()}
}

// allowingHTTP lets an internal registry, or one whose certificate would go
// unchecked, do without TLS. The library still tries TLS first.
func (c Client) allowingHTTP(registry name.Registry) name.Registry {
	address := addressOf(registry)
	if isInternal(address.Hostname()) || c.Job.Web.SkipsVerification(address) {
		registry, _ = name.NewRegistry(registry.RegistryStr(), name.Insecure)
	}
	return registry
}

// transportTo returns what carries the library's requests to one registry.
func (c Client) transportTo(registry name.Registry) http.RoundTripper {
	var transport http.RoundTripper = limitedTransport{c.Job.Web}
	if isInternal(addressOf(registry).Hostname()) {
		transport = internalTransport{transport}
	}
	return transport
}

// limitedTransport lets only blobs be large.
type limitedTransport struct{ next http.RoundTripper }

var blobPath = regexp.MustCompile(`/blobs/[^/]+$`)

func (t limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if blobPath.MatchString(web.FirstRequest(request).URL.Path) {
		return t.next.RoundTrip(request)
	}
	return t.next.RoundTrip(request.WithContext(web.WithLimit(request.Context(), maxDocument)))
}

// internalTransport lets an internal registry keep its token service and its
// storage at private addresses, as kapp-controller does. The library allows
// that of no registry, which is right for public ones.
type internalTransport struct{ next http.RoundTripper }

// realmPath, on the registry's own host, stands in for a token service at a
// private address. No request with this path is sent.
const realmPath = "/.token-service/"

var realmParameter = regexp.MustCompile(`(?i)\brealm="([^"]*)"`)

func (t internalTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if realm, standsIn := strings.CutPrefix(request.URL.Path, realmPath); standsIn {
		target, err := url.Parse(realm)
		if err != nil || !isPrivateAddress(target.Hostname()) {
			return nil, errors.New("the registry names a token service at a reserved path")
		}
		target.RawQuery = request.URL.RawQuery
		request = request.Clone(request.Context())
		request.URL = target
		request.Host = target.Host
	}
	client := http.Client{Transport: t.next, CheckRedirect: followOnlyToPrivateAddresses}
	response, err := client.Do(request)
	if err != nil {
		return nil, web.WithoutURL(err)
	}
	challenges := response.Header.Values("WWW-Authenticate")
	for i, challenge := range challenges {
		challenges[i] = withStandInRealm(challenge, request.URL)
	}
	return response, nil
}

// followOnlyToPrivateAddresses leaves every other redirect to the library.
func followOnlyToPrivateAddresses(next *http.Request, _ []*http.Request) error {
	if isPrivateAddress(next.URL.Hostname()) {
		return nil
	}
	return http.ErrUseLastResponse
}

func withStandInRealm(challenge string, registry *url.URL) string {
	found := realmParameter.FindStringSubmatch(challenge)
	if found == nil {
		return challenge
	}
	realm, err := url.Parse(found[1])
	if err != nil || realm.Host == registry.Host || !isPrivateAddress(realm.Hostname()) {
		return challenge
	}
	// The scheme stays, so that the library still refuses to send a login for a TLS registry in the clear.
	standIn := url.URL{Scheme: realm.Scheme, Host: registry.Host, Path: realmPath + web.Display(realm), RawQuery: realm.RawQuery}
	return strings.Replace(challenge, found[1], standIn.String(), 1)
}
