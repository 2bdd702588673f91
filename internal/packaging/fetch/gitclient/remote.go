// Package gitclient reads one commit's files from a git server, over smart HTTP
// or ssh. It runs no program and writes no repository.
//
//	remote.go    Remote: an address and its credentials
//	refs.go      from a ref to a commit; expression.go follows ~ and ^
//	fetch.go     which objects to ask for; protocol.go has the messages
//	pack.go      a pack, expanded onto the disk; delta.go applies deltas
//	objects.go   reading those objects
//	checkout.go  a commit's files; submodules.go adds its submodules
//	http.go      the connection over HTTP
//	ssh.go       the connection over ssh; ssh_keys.go and known_hosts.go say whom to trust
//
// go-git supplies the wire formats and the objects. The connections are made
// here, because its own cannot be cancelled or timed out over ssh and take
// their settings from process-wide state.
package gitclient

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"berth.dev/berth/internal/packaging/fetch/spool"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// Client holds what a repository and its submodules share.
type Client struct {
	Web      *web.Transport
	Patience web.Patience
	Budget   *spool.Budget
	// Scratch returns a folder for short-lived files.
	Scratch func() (string, error)
	// OwnKeys lets a remote that has no key use the user's ssh agent and ~/.ssh.
	OwnKeys bool
	// ForceAuth sends the login with every request over HTTP, and never tries without it.
	ForceAuth bool
	// Depth bounds the search for a commit that the server will not hand out by itself. 0 means no bound.
	Depth int
}

// Credentials are for one host.
type Credentials struct {
	Login      web.Login
	PrivateKey []byte
	// KnownHosts is a known_hosts file. A PrivateKey without it accepts any host key.
	KnownHosts []byte
}

// Remote is one repository, for the length of one fetch.
type Remote struct {
	client      Client
	url         *url.URL
	credentials Credentials
	// advertised is kept so that choosing a commit and fetching it list the refs once.
	advertised *packp.AdvRefs
	// fetched is the last pack, so that checking a signature and the checkout share one download.
	fetched *objects
	// movedTo is where the server redirected the listing of refs, and accepted the login that it took.
	movedTo  *url.URL
	accepted web.Login
}

// The two short forms of an ssh address: [USER@]HOST:PATH, and [USER@HOST:PORT]:PATH with the brackets.
var (
	scpStyle       = regexp.MustCompile(`^(?:([^/:\[]+)@)?([^@/:\[]{2,}|\[[0-9a-fA-F:]*:[0-9a-fA-F:]*:[0-9a-fA-F:]*\]):([^/].*|/[^/].*)$`)
	scpStyleInPort = regexp.MustCompile(`^\[(?:([^/:]+)@)?([^@/:]+:\d+)\]:(.+)$`)
)

// Open checks a repository's address. It makes no connection.
func (c Client) Open(address string, credentials Credentials) (*Remote, error) {
	parsed, err := parseAddress(address)
	// A local path would let whoever writes an App read the controller's disk.
	if err != nil || parsed.Hostname() == "" || !slices.Contains([]string{"https", "http", "ssh"}, parsed.Scheme) {
		return nil, errors.New("the url must look like https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH")
	}
	if credentials.Login == (web.Login{}) && parsed.Scheme != "ssh" {
		credentials.Login = web.LoginIn(parsed)
	}
	return &Remote{client: c, url: parsed, credentials: credentials}, nil
}

func parseAddress(address string) (*url.URL, error) {
	for _, short := range []*regexp.Regexp{scpStyleInPort, scpStyle} {
		parts := short.FindStringSubmatch(address)
		if parts != nil && !strings.Contains(address, "://") {
			return &url.URL{Scheme: "ssh", User: url.User(parts[1]), Host: parts[2], Path: parts[3]}, nil
		}
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if parsed.Scheme == "git+ssh" || parsed.Scheme == "ssh+git" {
		parsed.Scheme = "ssh"
	}
	return parsed, nil
}

// String is the address without credentials.
func (r *Remote) String() string {
	// With a port, the short form would read as another address.
	if r.UsesSSH() && !path.IsAbs(r.url.Path) && r.url.Port() == "" {
		return r.url.Host + ":" + r.url.Path
	}
	return web.Display(r.url)
}

// UsesSSH says whether the repository is reached over ssh.
func (r *Remote) UsesSSH() bool { return r.url.Scheme == "ssh" }

// submodule opens a submodule's address. The credentials go along only to the same host.
func (r *Remote) submodule(address string) (*Remote, error) {
	client := r.client
	// The depth that suits a repository says nothing of its submodules.
	client.Depth = 0
	if strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../") {
		sibling := *r.url
		sibling.Path = path.Join(sibling.Path, address)
		sibling.RawPath = ""
		return &Remote{client: client, url: &sibling, credentials: r.credentials}, nil
	}
	other, err := client.Open(address, Credentials{})
	if err == nil && web.SameOrigin(r.url, other.url) {
		other.credentials = r.credentials
	}
	return other, err
}
