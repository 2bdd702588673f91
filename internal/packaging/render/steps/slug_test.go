package steps

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/random"
)

const slugTemplate = `{{- define "slug.data" -}}
name: {{ .Values.Slot.Slug | quote }}
data: {}
annotations: {slot: {{ .Values.Slot.Name | toJson }}}
{{- end -}}
{{ include "ph.configmap_multi_slot.render" (list "slug.data" .) }}
`

func TestSlugsAreThoseOfThePhLibrary(t *testing.T) {
	slots, slugs := map[string]struct{}{}, map[string]bool{}
	random.Each(t, 400, func(r random.Source) {
		var name string
		for range 1 + r.IntN(6) {
			name += random.Pick(r, "a", "Z", "9", "_", "-", "--", "/", ".", " ", "é", "K", "İ", "feature", strings.Repeat("x", 19))
		}
		if CheckSlotName(name) == nil && !slugs[Slug(name)] {
			slots[name], slugs[Slug(name)] = struct{}{}, true
		}
	})
	valuesFile, _ := json.Marshal(map[string]any{"slots": slots})
	chart := t.TempDir()
	files := fstest.MapFS{
		"Chart.yaml":          {Data: []byte("{apiVersion: v2, name: slugs, version: 1.0.0}")},
		"values.yaml":         {Data: valuesFile},
		"templates/slug.yaml": {Data: []byte(slugTemplate)},
	}
	if os.CopyFS(chart, files) != nil || os.CopyFS(filepath.Join(chart, "charts/ph"), os.DirFS(filepath.Join(testbed.Root(), "charts/ph"))) != nil {
		t.Fatal("cannot write the chart")
	}
	docs, err := manifest.Parse([]byte(testbed.Run(t, exec.Command(testbed.Program(t, "helm"), "template", chart))))
	if err != nil || len(docs) != len(slots)+1 || len(slots) < 100 {
		t.Fatalf("%d slots gave %d objects (%v)", len(slots), len(docs), err)
	}
	for _, doc := range docs {
		if name := doc.Annotations["slot"]; Slug(name) != doc.Name {
			t.Errorf("slot %q: berth says %q, and ph says %q", name, Slug(name), doc.Name)
		}
	}
}
