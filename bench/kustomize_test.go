package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"berth.dev/berth/internal/testbed"
)

// BenchmarkKustomize compares the kustomize step with the kustomize program, as the objects double.
func BenchmarkKustomize(b *testing.B) {
	const app = "{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: a}, spec: {fetch: [{git: {url: unused}}], template: [{kustomize: {}}]}}"
	for _, count := range []int{500, 1000, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var objects []byte
			for i := range count {
				objects = fmt.Appendf(objects, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d}\n", i)
			}
			dir := b.TempDir()
			for name, text := range map[string][]byte{"kustomization.yaml": []byte("resources: [all.yaml]"), "all.yaml": objects} {
				if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
					b.Fatal(err)
				}
			}
			took := medians(b, renderOf(b, []byte(app), "--source", dir), single(testbed.Program(b, "kustomize"), "build", dir))
			reportRatio(b, took[0], took[1], "kustomize")
		})
	}
}
