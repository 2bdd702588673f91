package fetch_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed/webserver"
)

func TestAChartsProvenanceFile(t *testing.T) {
	t.Parallel()
	const signedChart = chart + withKeys
	gpg := newGPG(t)
	dir := t.TempDir()
	write := func(name, text string) { must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))) }
	gpg.run("--quick-generate-key", "Author", "rsa2048", "sign", "never")
	gpg.run("--quick-generate-key", "Other", "ed25519", "sign", "never")
	write("secring.gpg", gpg.run("--export-secret-keys", "Author"))
	must(0, os.Mkdir(filepath.Join(dir, "web"), 0o700))
	for _, version := range []string{"1.0.0", "2.0.0"} {
		write("web/Chart.yaml", chartFile(version))
		helm(t, dir, "package", "web", "--sign", "--key", "Author", "--keyring", "secring.gpg")
	}
	write("web-3.0.0.tgz", string(tgz(files{"web/Chart.yaml": chartFile("3.0.0")})))
	// This one was replaced after it was signed, and the index is rebuilt to match.
	write("web-2.0.0.tgz", string(tgz(files{"web/Chart.yaml": chartFile("2.0.0"), "web/more": "1"})))
	helm(t, dir, "repo", "index", ".")
	server := webserver.Start(t, webserver.Private(http.FileServer(http.Dir(dir))))
	c := newClient(t, server)

	c.secret("keys", files{"pubring.gpg": gpg.run("--export", "Other")})
	c.fails(wrong, signedChart, "1.0.0", server.URL)
	c.secret("keys", files{"pubring.gpg": gpg.run("--export")})
	c.signedBy("pubring.gpg (PGP key", signedChart, "1.0.0", server.URL)
	c.fails(otherContent, signedChart, "2.0.0", server.URL)
	c.fails(missing, signedChart, "3.0.0", server.URL)
	write("web-3.0.0.tgz.prov", strings.ReplaceAll(read("web-1.0.0.tgz.prov"), "1.0.0", "3.0.0"))
	c.fails(wrong, signedChart, "3.0.0", server.URL)

	// An index without digests, which also offers an old release as a new one.
	write("index.yaml", "entries: {web: [{version: 1.0.0, urls: [web-1.0.0.tgz]}, {version: 9.0.0, urls: [web-1.0.0.tgz]}]}")
	c = newClient(t, server)
	c.secret("keys", files{"author.asc": gpg.run("--export", "--armor", "Author")})
	c.signedBy("author.asc", signedChart, "1.0.0", server.URL)
	c.fails(otherContent, signedChart, "9.0.0", server.URL)
}
