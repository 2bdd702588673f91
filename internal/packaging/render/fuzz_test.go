package render

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
)

func FuzzDownwardAPI(f *testing.F) {
	f.Add(`a.b\.c`, "metadata.annotations['a.example.com/b']")
	f.Add("on", `metadata.labels.a\.example\.com/b`)
	f.Add("slot", "slot.slug")
	entries := map[string]string{"a.example.com/b": "007"}
	in := Inputs{App: &kappctrl.App{ObjectMeta: metav1.ObjectMeta{Name: "yes", Labels: entries, Annotations: entries}}}
	f.Fuzz(func(t *testing.T, name, fieldPath string) {
		text, err := downward{app: in.App, slot: steps.DefaultSlot()}.values([]kappctrl.DownwardAPIItem{{Name: name, FieldPath: fieldPath}})
		if err != nil || len(name) > 200 {
			return
		}
		if settings, err := (values.File{Text: text}).Settings(nil); err != nil || len(settings) != 1 || settings[0].Value[0] != '"' {
			t.Errorf("%q is not one string (%v)", text, err)
		}
	})
}
