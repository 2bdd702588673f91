package fetch_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/testbed/gitserver"
	"berth.dev/berth/internal/testbed/registry"
	"berth.dev/berth/internal/testbed/webserver"
)

func answer(status int, retryAfter string) webserver.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
	}
}

func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }

func TestFaultsThatPassAreRetried(t *testing.T) {
	r := registry.Start(t)
	pinned := r.Put(t, "app:1", imageOf(files{"a": "1"}))
	for name, fault := range map[string]webserver.Fault{
		"429": answer(429, ""), "500": answer(500, ""), "503": answer(503, "0"), "dropped in the body": webserver.DropMidBody,
		"dropped at once": func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, r.Server)
			r.SetFault(onFirst(100, "/blobs/", fault))
			c.fails("(after 4 attempts)", image, pinned)
			r.SetFault(onFirst(3, "/blobs/", fault))
			c.gives(files{"a": "1"}, image, pinned)
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	c, server := startDownloads(t, []byte("1"))
	// With this delay, only the server's own word can bring a second attempt before the test times out.
	c.options.Patience.FirstDelay = time.Hour
	server.SetFault(onFirst(1, "/a", answer(429, "1")))
	c.gives(files{"a": "1"}, download, server.URL+"/a", "")
	c.costs(server, "GET /a", "GET /a")

	for _, far := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		server.SetFault(answer(429, far))
		c.fails("asks to be tried again in", download, server.URL+"/a", "")
		c.costs(server, "GET /a")
	}
}

func TestARefusalIsNotRetried(t *testing.T) {
	c, server := startDownloads(t, nil)
	server.SetFault(answer(404, ""))
	c.fails("404 Not Found", download, server.URL+"/a", "")
	c.costs(server, "GET /a")
}

func TestASilentServerTimesOut(t *testing.T) {
	c, server := startDownloads(t, nil)
	server.SetFault(hang)
	c.options.Timeout = 50 * time.Millisecond
	c.fails("gave up after 50ms", download, server.URL+"/a", "")
	c.options.Timeout, c.options.Patience.Stall = 0, 50*time.Millisecond
	c.fails("stopped answering for 50ms (after 4 attempts)", download, server.URL+"/a", "")

	silent := must(net.Listen("tcp", "127.0.0.1:0"))
	defer silent.Close()
	_, key := gitserver.NewKey(t)
	c.secret("login", files{"ssh-privatekey": string(key)})
	c.fails("timeout (after 4 attempts)", git, "ssh://"+silent.Addr().String()+"/app", "")
}

func TestADownloadPastTheLimitIsNotRead(t *testing.T) {
	c, server := startDownloads(t, nil)
	server.SetFault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Length", "9000000000")
	})
	c.fails("larger than the limit of 512 MiB", download, server.URL+"/a", "")
}

func TestAPrivateCAMustBeTrustedOrItsHostSkipped(t *testing.T) {
	c, server := startDownloads(t, []byte("1"))
	c.options.CACerts = nil
	c.fails("caCerts", download, server.URL+"/a", "")
	c.options.SkipTLSVerify = []string{"127.0.0.1:1", "127.0.0.11"}
	c.fails("unknown authority", download, server.URL+"/a", "")
	c.options.SkipTLSVerify = []string{server.Host()}
	c.gives(files{"a": "1"}, download, server.URL+"/a", "")
}

func TestARegistryWithoutTLSMustBeListed(t *testing.T) {
	c, secure := newPublisher(t)
	plain := httptest.NewServer(registry.Handler())
	defer plain.Close()
	// A loopback address may always do without TLS, so the registry goes by a name that only the test's proxy knows.
	const host = "registry.invalid"
	c.options.HTTPProxy = proxyTo(t, plain.Listener.Addr().String()).URL
	c.options.HTTPSProxy = c.options.HTTPProxy
	c.options.SkipTLSVerify = []string{secure.Host()}
	c.fails("--insecure-host", "imgpkgBundle: {image: %s/app:1}", host)
	c.options.SkipTLSVerify = []string{host}
	must(c.fetcher().Push(t.Context(), treeOf(files{"a": "1"}), host+"/app:1.0.0", fetch.PushOptions{}))
	c.get("imgpkgBundle: {image: %s/app, tagSelection: {semver: {}}}", host)
}

// proxyTo is a proxy that sends every request to one address, whatever host it names.
func proxyTo(t *testing.T, address string) *httptest.Server {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			tunnel(w, address)
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy
}

func tunnel(w http.ResponseWriter, address string) {
	upstream := must(net.Dial("tcp", address))
	conn, _, _ := http.NewResponseController(w).Hijack()
	defer conn.Close()
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(upstream, conn)
		_ = upstream.Close()
	}()
	_, _ = io.Copy(conn, upstream)
}

// Loopback addresses bypass a proxy, so the source goes by a name that only the
// test's proxy knows.
func TestAProxyCarriesRequests(t *testing.T) {
	c, server := startDownloads(t, []byte("1"))
	proxy := webserver.Start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || !strings.HasPrefix(r.Header.Get("Proxy-Authorization"), "Basic ") {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		tunnel(w, server.Host())
	}))
	c.options.HTTPSProxy, c.options.NoProxy = "https://user:word@"+proxy.Host(), "elsewhere.invalid"
	c.options.SkipTLSVerify = []string{"source.invalid"}
	c.gives(files{"a": "1"}, download, "https://source.invalid/a", "")
	c.costs(proxy, "CONNECT ")

	c.options.HTTPSProxy, c.options.SkipTLSVerify = proxy.URL, nil
	_, err := c.fetcher().ResolveImages(t.Context(), []string{"source.invalid/app:1"}, kappctrl.AppSpec{}, c.secrets)
	if !web.Unreachable(err) || !strings.Contains(err.Error(), "the proxy "+proxy.Host()+" answered 407") {
		t.Errorf("a proxy's refusal: %v", err)
	}
}

func TestADeadHostTiesUpOnlyItsOwnShare(t *testing.T) {
	const sources = 3 * web.RequestsPerHost
	arrived := make(chan struct{}, sources)
	dead := webserver.Start(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	}))
	c, alive := startDownloads(t, []byte("1"))
	fetcher := c.fetcher()
	ctx, cancel := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	for i := range sources {
		waiting.Go(func() { _, _ = fetcher.Fetch(ctx, appSpec("http: {url: '%s/%d'}", dead.URL, i), c.secrets, nil) })
	}
	for range web.RequestsPerHost {
		<-arrived
	}
	must(fetcher.Fetch(t.Context(), appSpec(download, alive.URL+"/a", ""), c.secrets, nil))
	if len(arrived) > 0 {
		t.Errorf("the dead host got %d requests past its share", len(arrived))
	}
	cancel()
	waiting.Wait()
}
