package signature

import (
	"strings"
	"testing"
)

const someKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB"

func policyWith(rule string) (*Policy, error) {
	text := "apiVersion: berth.dev/v1alpha1\r\nkind: SignaturePolicy\r\nrules:\r\n- {" + rule + "}\r\n"
	return ParsePolicy([]byte("\ufeff" + strings.ReplaceAll(text, "KEYS", "keys: {a: "+someKey+"}")))
}

func TestARuleCoversEverySpellingOfAnAddress(t *testing.T) {
	for _, test := range []struct {
		prefix       string
		covered, not []string
	}{
		{
			prefix: "https://git.example.com/platform/",
			covered: []string{
				"git.example.com/platform/app", "http://GIT.example.com./Platform/app", "https://git.example.com:0443//platform/app",
				"git.example.com:platform/app.git", "ssh://git@git.example.com:2222/platform/app", "oci://git.example.com/platform",
				"https://git.example.com/a/../%70latform/app", "https://ｇit.example.com/platform/app",
			},
			not: []string{"git.example.com/platform-two/app", "git.example.com.invalid/platform/app", "a.invalid/git.example.com/platform/app"},
		},
		{prefix: "git.example.com/app.git", covered: []string{"https://git.example.com/app", "git.example.com:app.git", "git.example.com/apps"}},
		{prefix: "docker.io/library", covered: []string{"index.docker.io/library/nginx", "registry-1.docker.io/library/nginx"}},
		{prefix: "[::1]:5000", covered: []string{"[0::1]:5000/app"}, not: []string{"[::1]:5001/app", "[::1]/app"}},
		{prefix: "registry.example.com", covered: []string{"registry.example.com:5000/app"}, not: []string{"registry.example.community/app"}},
		{prefix: "*", covered: []string{"a.invalid/app"}},
	} {
		policy, err := policyWith("prefix: '" + test.prefix + "', KEYS")
		if err != nil {
			t.Fatal(err)
		}
		for _, location := range test.covered {
			if len(policy.For(location)) != 1 {
				t.Errorf("%s does not cover %s", test.prefix, location)
			}
		}
		for _, location := range test.not {
			if len(policy.For(location)) != 0 {
				t.Errorf("%s covers %s", test.prefix, location)
			}
		}
	}
}

func TestARuleThatWouldDemandNothingIsRefused(t *testing.T) {
	for rule, phrase := range map[string]string{
		"KEYS":                                                "rules[0]: prefix must be",
		"prefix: 'a.invalid/*', KEYS":                         "no tag or wildcard",
		"prefix: '*.invalid', KEYS":                           "no tag or wildcard",
		"prefix: 'a.invalid/app:1', KEYS":                     "no tag or wildcard",
		"prefix: a.invalid":                                   "needs one of keys or keyless",
		"prefix: a.invalid, keys: {a: b}":                     "holds no public key",
		"prefix: a.invalid, KEYS, except: []":                 `unknown field "rules[0].except"`,
		"prefix: a.invalid, keyless: {issuer: a, subject: b}": "is not a Sigstore trusted root",
	} {
		if _, err := policyWith(rule); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", rule, err, phrase)
		}
	}
	for _, text := range []string{"", "rules: []", "kind: SignaturePolicy\n---\nkind: SignaturePolicy"} {
		if _, err := ParsePolicy([]byte(text)); err == nil {
			t.Errorf("%q was taken for a policy", text)
		}
	}
}
