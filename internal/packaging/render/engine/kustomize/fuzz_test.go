package kustomize_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/render/engine/kustomize"
)

// noNetwork stands where kustomize would send its requests.
type noNetwork struct{ t *testing.T }

func (n noNetwork) RoundTrip(request *http.Request) (*http.Response, error) {
	n.t.Errorf("requested %s", request.URL)
	return nil, errors.ErrUnsupported
}

func FuzzNothingRemote(f *testing.F) {
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: 'http://a.invalid/b'}"
	f.Add("resources: [a.yaml, 'ssh://a.invalid/b/c', 'git@a.invalid:b/c']", "{apiVersion: v1, kind: A, metadata: {name: a}}")
	f.Add("transformers: [a.yaml]", plugin)
	f.Add("generators: [\""+plugin+"\"]\nconfigMapGenerator: [{name: a, files: ['k=https://a.invalid/b']}]", "")
	f.Add("resources: [a.yaml]\nnamePrefix: a-\nreplacements: [{path: a.yaml}]", "{apiVersion: v1, kind: A, metadata: {name: a}}")
	f.Setenv("PATH", "") // so that git cannot start
	f.Fuzz(func(t *testing.T, kustomization, other string) {
		defer func(usual http.RoundTripper) { http.DefaultTransport = usual }(http.DefaultTransport)
		http.DefaultTransport = noNetwork{t}
		_, err := kustomize.Step{}.Run(t.Context(), input(t, files{"kustomization.yaml": kustomization, "a.yaml": other}))
		if err != nil && strings.Contains(err.Error(), "no 'git' program on path") {
			t.Errorf("kustomize looked for git: %v", err)
		}
	})
}
