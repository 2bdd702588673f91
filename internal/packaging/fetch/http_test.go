package fetch_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"berth.dev/berth/internal/testbed/webserver"
)

const download = "http: {url: %q, secretRef: {name: login}, %s}"

// serve answers every path with what content holds at the time, under an ETag.
func serve(content *[]byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(*content)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(*content))
	})
}

func startDownloads(t *testing.T, content []byte) (*client, *webserver.Server) {
	server := webserver.Start(t, webserver.Private(serve(&content)))
	return newClient(t, server), server
}

// onFirst applies a fault to the first n requests whose path holds part.
func onFirst(n int32, part string, fault webserver.Fault) webserver.Fault {
	var seen atomic.Int32
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, part) && seen.Add(1) <= n {
			fault(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func TestAPlainFileKeepsItsName(t *testing.T) {
	c, server := startDownloads(t, []byte("a: 1\n"))
	c.gives(files{"release.yaml": "a: 1\n"}, download, server.URL+"/v1/release.yaml?token=x", "")
	c.gives(files{"download": "a: 1\n"}, download, server.URL, "")
	c.fails("login page", download, server.URL+"/app.tgz", "")
}

func TestAChecksumPinsADownload(t *testing.T) {
	content := tgz(files{"app/a": "1", "b": "2"})
	c, server := startDownloads(t, content)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Set("Content-Encoding", "gzip")
		next.ServeHTTP(w, r)
	})
	pin := fmt.Sprintf("subPath: app, sha256: '%X'", sha256.Sum256(content))
	c.gives(files{"a": "1"}, download, server.URL+"/app.tgz", pin)
	c.gives(files{"a": "1"}, download, server.URL+"/app.tgz", pin)
	c.costs(server, "GET /app.tgz")
	c.fails(fmt.Sprintf("checksum is sha256:%x", sha256.Sum256(content)), download, server.URL+"/app.tgz", "sha256: "+strings.Repeat("a", 64))
}

func TestAnUnpinnedDownloadIsCheckedByItsETag(t *testing.T) {
	content := []byte("1")
	server := webserver.Start(t, serve(&content))
	c := newClient(t, server)
	c.gives(files{"a": "1"}, download, server.URL+"/a", "")
	server.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("If-None-Match") == "" {
			t.Error("the request is not conditional")
		}
		next.ServeHTTP(w, r)
	})
	c.gives(files{"a": "1"}, download, server.URL+"/a", "")
	content = []byte("2")
	c.gives(files{"a": "2"}, download, server.URL+"/a", "")
	c.costs(server, "GET /a", "GET /a", "GET /a")
}

func TestABadArchiveLeavesTheCacheClean(t *testing.T) {
	whole := tgz(files{"a": strings.Repeat("text ", 1000)})
	for phrase, content := range map[string][]byte{
		"truncated or damaged":           whole[:len(whole)-4],
		`path "../a" leaves the source`:  tgz(files{"../a": "1"}),
		`path "/../a" leaves the source`: tgz(files{"/../a": "1"}),
	} {
		c, server := startDownloads(t, content)
		c.fails(phrase, download, server.URL+"/app.tgz", "")
	}
}

func TestAFileThatIsStoredCompressed(t *testing.T) {
	for name, content := range map[string][]byte{"a": []byte("1"), "app.tgz": tgz(files{"a": "1"})} {
		var stored bytes.Buffer
		writer := gzip.NewWriter(&stored)
		must(writer.Write(content))
		must(0, writer.Close())
		c, server := startDownloads(t, stored.Bytes())
		server.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			w.Header().Set("Content-Encoding", "GZIP, aws-chunked")
			next.ServeHTTP(w, r)
		})
		c.gives(files{"a": "1"}, download, server.URL+"/"+name, "")
		for _, summed := range [][]byte{content, stored.Bytes()} {
			c.gives(files{"a": "1"}, download, server.URL+"/"+name, fmt.Sprintf("sha256: '%x'", sha256.Sum256(summed)))
		}
	}
}
