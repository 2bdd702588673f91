package ytt

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/render/engine"
)

func TestRunsThatOverlapKeepTheirOwnOutputAndPrints(t *testing.T) {
	const template = `#@ load("@ytt:math", "math")
#@ load("names.star", "name")
#@ if %[2]d:
#@   print("run", %[1]d)
#@ end
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: #@ name(math.floor(%[1]d.5))
`
	var runs sync.WaitGroup
	for i := range 200 {
		var want []string
		if i%10 == 0 {
			want = []string{fmt.Sprint("a template prints: run ", i)}
		}
		var builder filetree.Builder
		_ = builder.Add("all.yaml", fmt.Appendf(nil, template, i, len(want)))
		_ = builder.Add("names.star", []byte("def name(i):\n  return 'run-%d-of-many' % i\nend\n"))
		files, err := builder.Tree()
		if err != nil {
			t.Fatal(err)
		}
		runs.Go(func() {
			out, err := Step{}.Run(t.Context(), engine.Input{Files: files})
			if err != nil || !slices.Equal(out.Notes, want) || !strings.Contains(string(out.Stream.YAML()), fmt.Sprintf("run-%d-of-many", i)) {
				t.Errorf("run %d gave %v, the notes %q and\n%s", i, err, out.Notes, out.Stream.YAML())
			}
		})
	}
	runs.Wait()
}
