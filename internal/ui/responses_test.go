package ui_test

import (
	"bytes"
	"encoding/base64"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

type response struct {
	status int
	header http.Header
	body   string
}

func ask(t *testing.T, method, address, host string) response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	check(t, err)
	request.Host = host
	answer, err := http.DefaultClient.Do(request)
	check(t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	check(t, err)
	return response{answer.StatusCode, answer.Header, string(body)}
}

var (
	ownLink     = regexp.MustCompile(`(?:href|src)="(/[^"]*)"`)
	loadedThing = regexp.MustCompile(`<(?:script|link|img)[^>]*(?:src|href)="([^"]*)"`)
)

// crawl returns the body of every address that can be reached from the list.
func crawl(t *testing.T, s site) map[string]string {
	t.Helper()
	bodies := map[string]string{}
	queue := []string{s.address.RequestURI()}
	for len(queue) > 0 {
		address := queue[0]
		queue = queue[1:]
		if _, seen := bodies[address]; seen {
			continue
		}
		answer := ask(t, http.MethodGet, "http://"+s.address.Host+address, "")
		if answer.status == http.StatusForbidden || answer.status == http.StatusInternalServerError {
			t.Errorf("%s: %d %s", address, answer.status, answer.body)
		}
		bodies[address] = answer.body
		for _, match := range ownLink.FindAllStringSubmatch(answer.body, -1) {
			queue = append(queue, html.UnescapeString(match[1]))
		}
	}
	return bodies
}

// wantNoSecret searches a whole site. reached are texts that show that the search got as far as the Secrets.
func wantNoSecret(t *testing.T, s site, reached ...string) {
	t.Helper()
	all := ""
	for address, body := range crawl(t, s) {
		all += body
		// The marker's length is a multiple of three, so its base64 starts that of each value.
		for _, spelling := range []string{"MARKER", base64.StdEncoding.EncodeToString([]byte("MARKER"))} {
			if at := strings.Index(body, spelling); at >= 0 {
				t.Errorf("%s shows a Secret's value: %s", address, body[max(0, at-200):at+len(spelling)])
			}
		}
		for _, match := range loadedThing.FindAllStringSubmatch(body, -1) {
			if !strings.HasPrefix(match[1], "/static/") {
				t.Errorf("%s loads %s", address, match[1])
			}
		}
	}
	for _, text := range reached {
		if !strings.Contains(html.UnescapeString(all), text) {
			t.Errorf("no response holds %q", text)
		}
	}
}

func noSecretInAnyResponse(b tab, _ platform, s site) {
	wantNoSecret(b.T, s, "database.password", "session: '***'", "postgres://shop:***@postgres.data", "Only hidden values differ")
}

func TestFilesAreShownWithNoClusterAndNoSecret(t *testing.T) {
	t.Parallel()
	s := startSite(t, "-f", withoutReports(t))
	wantNoSecret(t, s, "Rendered", `href="https://pr-418.shop.example.com"`, "database.password", "apiKey: '***'", "session: '***'", "postgres://shop:***@postgres.data")
}

func TestOnlyThePrintedAddressIsAnswered(t *testing.T) {
	t.Parallel()
	s := startSite(t, "-f", withoutReports(t))
	origin := "http://" + s.address.Host
	for _, c := range []struct {
		method, address, host string
		want                  int
	}{
		{"GET", s.at("/"), "", http.StatusOK},
		{"GET", s.at("/"), "localhost:9000", http.StatusOK},
		{"GET", s.at("/"), "[::1]:9000", http.StatusOK},
		{"GET", s.at("/"), "rebound.example.com", http.StatusForbidden},
		{"GET", s.at("/"), "127.0.0.1.example.com", http.StatusForbidden},
		{"GET", origin + "/", "", http.StatusForbidden},
		{"GET", origin + "/?token=", "", http.StatusForbidden},
		{"GET", origin + "/static/live.js", "", http.StatusForbidden},
		{"GET", s.at("/") + "x", "", http.StatusForbidden},
		{"GET", s.at("/?page=99999999999999999999"), "", http.StatusOK},
		{"GET", s.at("/installs/shop/..%2Fsecrets"), "", http.StatusNotFound},
		{"GET", s.at("/templates/layout.html"), "", http.StatusNotFound},
		{"POST", s.at("/"), "", http.StatusMethodNotAllowed},
		{"DELETE", s.at("/installs/shop/web"), "", http.StatusMethodNotAllowed},
	} {
		answer := ask(t, c.method, c.address, c.host)
		if answer.status != c.want {
			t.Errorf("%s %s as %q: got %d, want %d", c.method, c.address, c.host, answer.status, c.want)
		}
		if c.want == http.StatusForbidden && strings.Contains(answer.body, s.address.Query().Get("token")) {
			t.Errorf("%s: the refusal gives the token away", c.address)
		}
		if !strings.HasPrefix(answer.header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has no policy", c.address)
		}
	}
}

// withoutReports returns a copy of the platform without its last App, which does not render.
func withoutReports(t *testing.T) string {
	text, err := os.ReadFile("testdata/platform.yaml")
	check(t, err)
	path := filepath.Join(t.TempDir(), "platform.yaml")
	check(t, os.WriteFile(path, text[:bytes.LastIndex(text, []byte("\n---\n"))+1], 0o600))
	return path
}
