package oci

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/packaging/references"
)

const marker = "zqxjzqxj"

const someDigest = "@sha256:be453ea02e0f2b2beba8423c1fecc50ab19caba201404f8d7dea5793f654ab47"

func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"host.invalid:5000/a/b:1.0", "nginx", "[::1]:80/a" + someDigest, "a.invalid/b:1" + someDigest, "host.invalid/a.tgz?b=c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if reference, err := ParseReference(text); err == nil {
			again, err := ParseReference(reference.Name())
			if err != nil || again.Context().Name() != reference.Context().Name() || again.Identifier() != reference.Identifier() {
				t.Errorf("%q is written as %q, which reads as %v (%v)", text, reference.Name(), again, err)
			}
			if !HasTagOrDigest(text) && reference.Identifier() != name.DefaultTag {
				t.Errorf("%q has the tag %s", text, reference.Identifier())
			}
		}
		// Before a digest, USER:PASSWORD is NAME:TAG.
		if strings.Contains(text, marker) || strings.HasPrefix(text, "sha256:") {
			return
		}
		withLogin := "user:" + marker + "@" + text
		if _, err := ParseReference(withLogin); err != nil && strings.Contains(err.Error(), marker) {
			t.Errorf("the password shows in %v", err)
		}
		for _, address := range []string{"https://" + withLogin, "https://host.invalid/" + url.PathEscape(text) + "?token=" + marker} {
			if parsed, err := web.ParseURL(address); err == nil && strings.Contains(web.Display(parsed), marker) {
				t.Errorf("the credential shows in %s", web.Display(parsed))
			}
		}
	})
}

func FuzzDockerConfig(f *testing.F) {
	f.Add(`{"auths": {"https://a.invalid/v1/": {"auth": "dTpw"}, "*.invalid/team": {"username": "u", "password": "p"}}}`, "a.invalid")
	f.Add(`{"auths": {"docker.io": {"identitytoken": "t"}}}`, "*.invalid:5000/team/")
	repository, _ := name.NewRepository("a.invalid/team/app")
	read := func(config []byte) (authn.AuthConfig, error) {
		secret := &source.Credentials{Name: "demo/login", Data: references.Data{dockerConfigKey: config}}
		return Client{Job: &source.Job{Credentials: secret}}.loginInSecret(repository)
	}
	_, refusal := read([]byte("{"))
	f.Fuzz(func(t *testing.T, config, scope string) {
		if _, err := read([]byte(config)); err != nil && err.Error() != refusal.Error() {
			t.Errorf("the error depends on the Secret's contents: %v", err)
		}
		key, _ := json.Marshal(scope)
		login, _ := read([]byte(`{"auths": {` + string(key) + `: {"username": "u", "password": "p"}}}`))
		if login.Password != "" && !strings.Contains(scope, "*") && !strings.Contains(strings.ToLower(scope), "a.invalid") {
			t.Errorf("the login for %q went to %s", scope, repository)
		}
	})
}
