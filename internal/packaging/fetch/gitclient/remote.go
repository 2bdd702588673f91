// Package gitclient reads one commit's files from a git server into memory,
// over smart HTTP or ssh. It runs no program and writes no repository.
//
// go-git supplies the wire formats and the objects. The connections are made
// here, because its own cannot be cancelled or timed out over ssh and take
// their settings from process-wide state.
package gitclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"berth.dev/berth/internal/packaging/fetch/web"
)

// Client holds what all remotes share.
type Client struct {
	Web      *web.Transport
	Patience web.Patience
	// MaxBytes bounds one download.
	MaxBytes int64
	// Scratch returns a folder for short-lived files.
	Scratch func() (string, error)
	// OwnKeys lets a remote that has no key use the user's ssh agent and ~/.ssh.
	OwnKeys bool
}

// Credentials are for one host.
type Credentials struct {
	Login      web.Login
	PrivateKey []byte
	// KnownHosts is a known_hosts file. A PrivateKey without it accepts any host key.
	KnownHosts []byte
}

// Remote is one repository.
type Remote struct {
	client      Client
	url         *url.URL
	credentials Credentials
	// advertised is kept so that choosing a commit and fetching it list the refs once.
	advertised *packp.AdvRefs
	// movedTo is where the server redirected the listing of refs.
	movedTo *url.URL
}

var scpStyle = regexp.MustCompile(`^(?:([^@/:]+)@)?([^@/:]{2,}):([^/].*|/[^/].*)$`)

// Open checks a repository's address. It makes no connection.
func (c Client) Open(address string, credentials Credentials) (*Remote, error) {
	u, err := url.Parse(address)
	if parts := scpStyle.FindStringSubmatch(address); parts != nil && !strings.Contains(address, "://") {
		u, err = &url.URL{Scheme: "ssh", User: url.User(parts[1]), Host: parts[2], Path: parts[3]}, nil
	}
	// A local path would let whoever writes an App read the controller's disk.
	if err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "ssh") {
		return nil, errors.New("the url must look like https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH")
	}
	if credentials.Login == (web.Login{}) && u.Scheme != "ssh" {
		credentials.Login = web.LoginIn(u)
	}
	return &Remote{client: c, url: u, credentials: credentials}, nil
}

// String is the address without credentials.
func (r *Remote) String() string {
	if r.UsesSSH() && !path.IsAbs(r.url.Path) {
		return r.url.Host + ":" + r.url.Path
	}
	return web.Display(r.url)
}

// UsesSSH says whether the repository is reached over ssh.
func (r *Remote) UsesSSH() bool { return r.url.Scheme == "ssh" }

// submodule opens a submodule's address. The credentials go along only to the same host.
func (r *Remote) submodule(address string) (*Remote, error) {
	if strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../") {
		sibling := *r.url
		sibling.Path, sibling.RawPath = path.Join(sibling.Path, address), ""
		return &Remote{client: r.client, url: &sibling, credentials: r.credentials}, nil
	}
	other, err := r.client.Open(address, Credentials{})
	if err == nil && web.SameOrigin(r.url, other.url) {
		other.credentials = r.credentials
	}
	return other, err
}

func (r *Remote) refs(ctx context.Context) (_ *packp.AdvRefs, err error) {
	if r.advertised == nil && r.UsesSSH() {
		r.advertised, err = r.refsOverSSH(ctx)
	} else if r.advertised == nil {
		r.advertised, err = r.refsOverHTTP(ctx)
	}
	if errors.Is(err, packp.ErrEmptyAdvRefs) {
		err = errors.New("the repository has no commits")
	}
	return r.advertised, err
}

// upload asks for a pack, and returns the server's whole answer.
func (r *Remote) upload(ctx context.Context, request *packp.UploadRequest) ([]byte, error) {
	var message bytes.Buffer
	if err := request.Encode(&message); err != nil {
		return nil, fmt.Errorf("asking for a pack: %w", err)
	}
	message.WriteString("0009done\n")
	if r.UsesSSH() {
		return r.uploadOverSSH(ctx, message.Bytes())
	}
	return r.uploadOverHTTP(ctx, message.Bytes())
}
