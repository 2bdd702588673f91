// Package registry runs go-containerregistry's registry with TLS and a password.
package registry

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	ggcr "github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"berth.dev/berth/internal/testbed/webserver"
)

// Registry asks for webserver.Username and webserver.Password.
type Registry struct {
	*webserver.Server
}

// Handler is a registry that asks for no login.
func Handler(options ...ggcr.Option) http.Handler {
	return ggcr.New(append(options, ggcr.Logger(log.New(io.Discard, "", 0)))...)
}

// Start runs a registry with basic authentication.
func Start(t testing.TB) Registry { return Registry{webserver.Start(t, webserver.Private(Handler()))} }

// StartWithReferrers is Start with the referrers API of OCI 1.1. Without that, clients keep a list under a tag.
func StartWithReferrers(t testing.TB) Registry {
	return Registry{webserver.Start(t, webserver.Private(Handler(ggcr.WithReferrersSupport(true))))}
}

// StartWithTokens runs a registry that trades the login for a bearer token, as most public ones do.
func StartWithTokens(t testing.TB) Registry {
	const token = "short-lived-token"
	inner := Handler()
	mux := http.NewServeMux()
	mux.Handle("/token", webserver.Private(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"token": %q}`, token)
	})))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+token {
			inner.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="https://%s/token",service="test"`, r.Host))
		w.WriteHeader(http.StatusUnauthorized)
	})
	return Registry{webserver.Start(t, mux)}
}

// Put stores an image or an index as NAME:TAG, and returns HOST/NAME@DIGEST.
func (r Registry) Put(t testing.TB, nameAndTag string, content remote.Taggable) string {
	t.Helper()
	tag, err := name.NewTag(r.Host() + "/" + nameAndTag)
	if err == nil {
		err = remote.Push(tag, content, r.Options()...)
	}
	if err != nil {
		t.Fatal(err)
	}
	stored, err := remote.Head(tag, r.Options()...)
	if err != nil {
		t.Fatal(err)
	}
	r.Requests()
	return tag.Context().Digest(stored.Digest.String()).Name()
}

// Options let go-containerregistry in.
func (r Registry) Options() []remote.Option {
	login := &authn.Basic{Username: webserver.Username, Password: webserver.Password}
	return []remote.Option{remote.WithAuth(login), remote.WithTransport(r.Client().Transport)}
}

// DockerConfig returns a config.json with the login.
func (r Registry) DockerConfig() []byte {
	login := base64.StdEncoding.EncodeToString([]byte(webserver.Username + ":" + webserver.Password))
	return fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, r.Host(), login)
}

// DockerConfigDir returns a folder to name in DOCKER_CONFIG.
func (r Registry) DockerConfigDir(t testing.TB) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "config.json"), r.DockerConfig(), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}
