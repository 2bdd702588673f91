package fetch_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/testbed/gitserver"
	"berth.dev/berth/internal/testbed/webserver"
)

func TestVerifyNeverPassesInSilence(t *testing.T) {
	server := webserver.Start(t, http.NotFoundHandler())
	c := newClient(t, server)
	c.secret("keys", files{"key": webserver.Password})
	for fetch, phrase := range map[string]string{
		"inline: {paths: {a: b}}" + withKeys:                                         "cannot be signed",
		"http: {url: 'https://HOST/a'}" + withKeys:                                   "cannot be signed",
		"git: {url: 'https://HOST/a'}" + withKeys:                                    "Secret demo/keys holds no public key",
		"git: {url: 'https://HOST/a'}, verify: {}":                                   "needs one of secretRef or keyless",
		"git: {url: 'https://HOST/a'}, verify: {secretRef: {}}":                      "needs the name of a Secret",
		"git: {url: 'https://HOST/a'}, verify: {secretRef: {name: absent}}":          "Secret demo/absent not found",
		"image: {url: 'HOST/app'}, verify: {keyless: {issuer: a, subject: b}}":       "keyless.trustedRootSecretRef",
		"image: {url: 'HOST/app'}, verify: {keyless: {issuer: a, ROOT}}":             "one of subject or subjectRegexp",
		"image: {url: 'HOST/app'}, verify: {keyless: {issuer: a, subject: b, ROOT}}": "is not a Sigstore trusted root",
	} {
		// Even the command line, which does without a missing login, must not do without missing keys.
		c.options.OwnCredentials = true
		c.fails(phrase, "%s", strings.NewReplacer("HOST", server.Host(), "ROOT", "trustedRootSecretRef: {name: keys}").Replace(fetch))
	}
	c.costs(server)

	local := map[int]filetree.Tree{0: treeOf(files{"a": "1"})}
	result := must(c.fetcher().Fetch(t.Context(), appSpec(signedGit, server.URL, ""), c.secrets, local))
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "no signature is checked") {
		t.Errorf("warnings: %q", result.Warnings)
	}
}

func TestAnAppCannotOptOutOfThePolicy(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	operatorKey, operatorPublic := sshKey(t, "ed25519")
	tenantKey, tenantPublic := sshKey(t, "ed25519")
	covered := server.Create(t, "platform/app")
	free := server.Create(t, "other/app")
	free.Commit(files{"a": "1"})
	pinned := "ref: '" + covered.Commit(files{"a": "1"}) + "'"
	c.get(git, covered.URL, pinned)

	c.options.SignaturePolicy = must(signature.ParsePolicy(fmt.Appendf(nil,
		"{apiVersion: berth.dev/v1alpha1, kind: SignaturePolicy, rules: [{prefix: %q, keys: {platform: %q}}]}", server.Host()+"/platform/", operatorPublic)))
	c.get(git, free.URL, "")
	c.fails("it needs one that the signature policy for "+server.Host()+"/platform/ trusts", git, covered.URL, pinned)
	c.fails(missing, git, server.URL+"/other/../platform/app", "")
	c.fails("cannot be signed", download, covered.URL+"/archive.tgz", "")

	signWithSSH(t, covered, tenantKey)
	covered.Commit(files{"a": "2"})
	c.secret("keys", files{"tenant": tenantPublic})
	c.fails(wrong+": it does not match any key of the signature policy", signedGit, covered.URL, "")

	signWithSSH(t, covered, operatorKey)
	covered.Commit(files{"a": "3"})
	c.signedBy("platform (SSH key", git, covered.URL, "")
	c.fails(wrong+": it does not match any key of Secret demo/keys", signedGit, covered.URL, "")
}
