package kustomize

import "testing"

func TestWhichPathsAreRemote(t *testing.T) {
	for path, want := range map[string]bool{
		"git@host.invalid:org/repo": true, "ssh://host.invalid/org/repo": true, "GitHub.com/org/repo": true,
		"file:///org/repo": true, "HTTP:host.invalid": true,
		"../base": false, "./github.com/org/repo": false, "logo@2x.png": false, "http/ingress.yaml": false,
	} {
		if got := remotePath.MatchString(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
