package fetch_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/registry"
)

// cosign is the real program, in a folder of its own, logged in to one registry.
type cosign struct {
	t   *testing.T
	dir string
	env []string
}

const keyPassword = "open-sesame"

// The options for cosign's two formats.
const (
	asSigTag = "--new-bundle-format=false"
	asBundle = "--new-bundle-format=true"
)

func newCosign(t *testing.T, r registry.Registry) cosign {
	// Loopback bypasses a proxy, so this sees only what would have left the machine.
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("cosign tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(outside.Close)
	c := cosign{t: t, dir: t.TempDir()}
	c.env = []string{
		"HOME=" + c.dir, "COSIGN_PASSWORD=" + keyPassword, "DOCKER_CONFIG=" + r.DockerConfigDir(t), "SSL_CERT_FILE=" + r.CAFile(t),
		"HTTPS_PROXY=" + outside.URL, "HTTP_PROXY=" + outside.URL,
	}
	// A trusted root that lists nothing keeps cosign from fetching the public one.
	c.write("no-services.json", `{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`)
	return c
}

func (c cosign) run(args ...string) string {
	c.t.Helper()
	cmd := exec.Command(testbed.Program(c.t, "cosign"), args...)
	cmd.Dir = c.dir
	cmd.Env = c.env
	return testbed.Run(c.t, cmd)
}

func (c cosign) write(file, text string) {
	must(0, os.WriteFile(filepath.Join(c.dir, file), []byte(text), 0o600))
}

func (c cosign) read(file string) string {
	return string(must(os.ReadFile(filepath.Join(c.dir, file))))
}

// newKey writes NAME.key, and returns its public half.
func (c cosign) newKey(name string) string {
	c.run("generate-key-pair", "--output-key-prefix", name)
	return c.read(name + ".pub")
}

var withoutPublicServices = []string{"--yes", "--use-signing-config=false", "--tlog-upload=false", "--trusted-root=no-services.json"}

func (c cosign) sign(key, pinned string, options ...string) {
	c.t.Helper()
	c.run(slices.Concat([]string{"sign", "--key", key + ".key"}, withoutPublicServices, options, []string{pinned})...)
}

func (c cosign) verify(key, reference string) {
	c.t.Helper()
	c.run("verify", "--key", key+".pub", "--insecure-ignore-tlog", "--trusted-root=no-services.json", reference)
}

// copySignatures files what signs one manifest under the digest of another.
func copySignatures(t *testing.T, r registry.Registry, from, to, suffix string) {
	tagOf := func(pinned string) string { return strings.Replace(pinned, "@sha256:", ":sha256-", 1) + suffix }
	stored := must(remote.Get(must(name.NewTag(tagOf(from))), r.Options()...))
	r.Put(t, strings.TrimPrefix(tagOf(to), r.Host()+"/"), stored)
}

func TestWhatCosignSignsWithAKey(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, format, tagSuffix string
		start                   func(testing.TB) registry.Registry
	}{
		{"a .sig tag", asSigTag, ".sig", registry.StartWithTokens},
		{"a bundle under the referrers tag", asBundle, "", registry.Start},
		{"a bundle from the referrers API", asBundle, "none", registry.StartWithReferrers},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := test.start(t)
			c := newClient(t, r.Server)
			cosign := newCosign(t, r)
			ours := cosign.newKey("ours")
			theirs := cosign.newKey("theirs")
			c.secret("keys", files{"cosign.pub": ours})
			tag := r.Host() + "/app:1"
			pinned := r.Put(t, "app:1", bundleOf(files{"a": "1"}))

			c.fails(missing, bundle+withKeys, tag)
			cosign.sign("theirs", pinned, test.format)
			c.fails(wrong, bundle+withKeys, tag)
			cosign.sign("ours", pinned, test.format)
			c.signedBy("cosign.pub (cosign key sha256:", bundle+withKeys, tag)
			c.signedBy("cosign.pub", image+withKeys, tag)

			r.Requests()
			c.secret("keys", files{"both": asPowerShellSaves(theirs + ours)})
			c.signedBy("both", bundle+withKeys, pinned)
			c.costs(r.Server)

			moved := r.Put(t, "app:1", bundleOf(files{"a": "2"}))
			c.fails(missing, bundle+withKeys, tag)
			if test.tagSuffix != "none" {
				copySignatures(t, r, pinned, moved, test.tagSuffix)
				c.fails(otherContent, bundle+withKeys, tag)
			}
		})
	}
}

func TestAnAttestationIsNoSignature(t *testing.T) {
	t.Parallel()
	r := registry.Start(t)
	c := newClient(t, r.Server)
	cosign := newCosign(t, r)
	c.secret("keys", files{"cosign.pub": cosign.newKey("ours")})
	pinned := r.Put(t, "app:1", bundleOf(files{"a": "1"}))
	cosign.write("scan.json", `{"result": "failed"}`)
	cosign.run(slices.Concat([]string{"attest", "--key=ours.key", "--predicate=scan.json", asBundle}, withoutPublicServices, []string{pinned})...)
	c.fails(missing, bundle+withKeys, pinned)
}

func TestAChartInARegistryIsSignedByCosign(t *testing.T) {
	t.Parallel()
	r := registry.Start(t)
	c := newClient(t, r.Server)
	cosign := newCosign(t, r)
	c.secret("keys", files{"cosign.pub": cosign.newKey("ours")})
	url := pushCharts(t, r, "1.0.0")
	c.fails(missing, chart+withKeys, "^1", url)
	cosign.sign("ours", r.Host()+"/charts/web:1.0.0", asBundle)
	c.signedBy("cosign.pub", chart+withKeys, "^1", url)
}

func TestCosignVerifiesWhatPushSigns(t *testing.T) {
	c, r := newPublisher(t)
	cosign := newCosign(t, r)
	c.secret("keys", files{"cosign.pub": cosign.newKey("ours")})
	cosign.newKey("theirs")
	open := func(password string) (*signature.PrivateKey, error) {
		return signature.ParsePrivateKey([]byte(cosign.read("ours.key")), func() ([]byte, error) { return []byte(password), nil })
	}
	if _, err := open("guess"); err == nil {
		t.Error("a wrong password opened the key")
	}
	tag := r.Host() + "/app:1"
	content := treeOf(files{"a": "1"})
	unsigned := must(c.fetcher().Push(t.Context(), content, tag, fetch.PushOptions{}))
	cosign.sign("theirs", unsigned.Bundle, asSigTag)

	options := fetch.PushOptions{Key: must(open(keyPassword))}
	must(c.fetcher().Push(t.Context(), content, tag, options))
	cosign.verify("ours", tag)
	cosign.verify("theirs", tag)
	c.signedBy("cosign.pub", bundle+withKeys, tag)

	r.Requests()
	must(c.fetcher().Push(t.Context(), content, tag, options))
	for _, request := range r.Requests() {
		if strings.HasPrefix(request, "PUT") && strings.HasSuffix(request, ".sig") {
			t.Error("the same key signed twice")
		}
	}
}
