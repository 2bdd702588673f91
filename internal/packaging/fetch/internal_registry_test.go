package fetch_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/testbed/registry"
	"berth.dev/berth/internal/testbed/webserver"
)

// The test's own proxy answers for these names and addresses, so nothing is looked up or dialled.
func TestARegistryInsideTheClusterMayDoWithoutTLS(t *testing.T) {
	plain := httptest.NewServer(registry.Handler())
	defer plain.Close()
	c, _ := newPublisher(t)
	c.options.HTTPProxy = proxyTo(t, plain.Listener.Addr().String()).URL
	c.options.HTTPSProxy = c.options.HTTPProxy
	c.options.NoProxy = "elsewhere.invalid"
	for _, host := range []string{"registry.tools.svc:5000", "registry.tools.svc.cluster.local", "Registry.local:5000", "10.96.0.9:5000", "[fd12::9]:5000"} {
		must(c.fetcher().Push(t.Context(), treeOf(files{"a": "1"}), host+"/app:1.0.0", fetch.PushOptions{}))
		c.get("imgpkgBundle: {image: %q, tagSelection: {semver: {}}}", host+"/app")
	}
	c.fails("--insecure-host", "imgpkgBundle: {image: registry.svc.invalid/app:1.0.0}")
}

func TestAnInternalRegistrysTokensAndStorageMayBeAtPrivateAddresses(t *testing.T) {
	r := registry.Start(t)
	pinned := r.Put(t, "app:1", imageOf(files{"a": "1"}))
	tokens := webserver.Start(t, webserver.Private(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		fmt.Fprintf(w, `{"token": "for %s"}`, req.URL.Query().Get("scope"))
	})))
	var blobs http.Handler
	storage := webserver.Start(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "" {
			t.Error("the token went on to the storage")
		}
		req.SetBasicAuth(webserver.Username, webserver.Password)
		blobs.ServeHTTP(w, req)
	}))
	r.SetFault(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		switch {
		case req.Header.Get("Authorization") != "Bearer for repository:app:pull":
			w.Header().Set("WWW-Authenticate", `Bearer realm="`+tokens.URL+`/auth",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(req.URL.Path, "/blobs/"):
			blobs = next
			http.Redirect(w, req, storage.URL+req.URL.Path, http.StatusTemporaryRedirect)
		default:
			req.SetBasicAuth(webserver.Username, webserver.Password)
			next.ServeHTTP(w, req)
		}
	})
	// By name, the registry is on another host than the two servers at 127.0.0.1.
	c := newClient(t, r.Server)
	c.options.SkipTLSVerify = []string{"localhost"}
	c.gives(files{"a": "1"}, image, strings.Replace(pinned, "127.0.0.1", "localhost", 1))
	c.costs(tokens, "GET /auth")
}
