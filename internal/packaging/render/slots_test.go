package render

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/references"
)

// Both charts print a random word, so an object's text tells whether its step ran again.
const chartTemplate = `{{ if .Values.broken }}{{ fail "broken on purpose" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Values.name | default (print .Release.Name "-" .Chart.Name) }}}
data: {random: x{{ randAlphaNum 20 }}}
`

const shopSpec = `
template:
- helmTemplate: {path: db}
- perSlot: true
  helmTemplate: {path: web}
`

// shop returns the inputs of an App whose slots have the given JSON as values.
func shop(t *testing.T, slots map[string]string) Inputs {
	app := &kappctrl.App{}
	app.Name, app.Namespace, app.Spec.Slots = "shop", "demo", map[string]kappctrl.Slot{}
	files := map[string][]byte{}
	for _, chart := range []string{"db", "web"} {
		files[chart+"/Chart.yaml"] = []byte("{apiVersion: v2, version: 1.0.0, name: " + chart + "}")
		files[chart+"/templates/config.yaml"] = []byte(chartTemplate)
	}
	for name, inline := range slots {
		app.Spec.Slots[name] = kappctrl.Slot{Values: []kappctrl.Values{{Inline: &runtime.RawExtension{Raw: []byte(inline)}}}}
	}
	source, err := filetree.New(files)
	if err != nil || yaml.Unmarshal([]byte(shopSpec), &app.Spec) != nil {
		t.Fatal("bad fixture", err)
	}
	return Inputs{App: app, Files: source, Store: references.New("demo"), TolerateSlotFailures: true}
}

func mustRun(t *testing.T, in Inputs) Result {
	t.Helper()
	result, err := Run(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func textsOf(result Result) map[string]string {
	texts := map[string]string{}
	for _, doc := range result.Objects {
		texts[doc.Name] = string(doc.Text)
	}
	return texts
}

func TestChangingOneSlotRunsAndChangesOnlyThatSlot(t *testing.T) {
	first := mustRun(t, shop(t, map[string]string{"a": "{}", "b": "{}", "gone": "{}"}))
	if first.StepRuns != 1+4 {
		t.Errorf("steps ran %d times, want the database once and the web chart for four slots", first.StepRuns)
	}
	next := shop(t, map[string]string{"a": "{}", "b": `{"size": 2}`})
	next.Memo = first.Memo
	second := mustRun(t, next)

	before, after := textsOf(first), textsOf(second)
	maps.DeleteFunc(after, func(name, text string) bool { return before[name] == text })
	if changed := slices.Collect(maps.Keys(after)); second.StepRuns != 1 || !slices.Equal(changed, []string{"shop-b-web"}) {
		t.Errorf("steps ran %d times, and %v changed", second.StepRuns, changed)
	}
	if len(second.Memo.Steps) != 4 {
		t.Errorf("the memo holds %d runs, and only 4 are current", len(second.Memo.Steps))
	}
	for i, slot := range second.Slots {
		if same := slot.Digest == first.Slots[i].Digest; slot.Digest == "" || same == (slot.Name == "b") {
			t.Errorf("slot %s: digest %q was %q", slot.Name, slot.Digest, first.Slots[i].Digest)
		}
	}
}

func TestASlotThatFailsLeavesTheOthers(t *testing.T) {
	result := mustRun(t, shop(t, map[string]string{
		"broken": `{"broken": true}`, "good": "{}", "takes": `{"name": "shop-db"}`, "twin1": `{"name": "twin"}`, "twin2": `{"name": "twin"}`,
	}))
	if got := slices.Sorted(maps.Keys(textsOf(result))); !slices.Equal(got, []string{"shop-db", "shop-good-web", "shop-web"}) {
		t.Errorf("got the objects %v", got)
	}
	twins := "slots twin1 and twin2 both render ConfigMap twin, which differs in data.random"
	for i, want := range []string{"", "broken on purpose", "", "slots default and takes both render ConfigMap shop-db", twins, twins} {
		if got := result.Slots[i].Error; (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("slot %s: got %q, want %q", result.Slots[i].Name, got, want)
		}
	}
}

func TestASlotHasNoDigestWhenALaterStepSeesAllSlots(t *testing.T) {
	in := shop(t, map[string]string{"a": "{}"})
	in.App.Spec.Template = append(in.App.Spec.Template, kappctrl.Step{Ytt: &kappctrl.Ytt{}})
	if slots := mustRun(t, in).Slots; slots[0].Digest != "" || slots[1].Digest != "" {
		t.Errorf("got %+v", slots)
	}
}

func TestDigestFollowsWhatARenderCanRead(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*Inputs)
		matters bool
	}{
		"a pause":       {func(in *Inputs) { in.App.Spec.Paused = true }, false},
		"an annotation": {func(in *Inputs) { in.App.Annotations = map[string]string{"a": "b"} }, false},
		"a new API":     {func(in *Inputs) { in.Cluster.APIs = []string{"example.com/v1"} }, false},
		"an unread Secret": {func(in *Inputs) {
			in.Store.Entries[references.Key{Kind: references.Secret, Name: "other"}] = references.Data{}
		}, false},
		"a Secret": {func(in *Inputs) {
			in.Store.Entries[references.Key{Kind: references.Secret, Name: "read"}] = references.Data{}
		}, true},
		"the files":         {func(in *Inputs) { in.Files = filetree.Tree{} }, true},
		"a slot":            {func(in *Inputs) { in.App.Spec.Slots["new"] = kappctrl.Slot{} }, true},
		"a cluster upgrade": {func(in *Inputs) { in.Cluster.Version = "v1.99.0" }, false},
	} {
		in := shop(t, nil)
		in.App.Spec.Template[0].HelmTemplate.ValuesFrom = []kappctrl.ValuesSource{{SecretRef: &kappctrl.KeyRef{Name: "read"}}}
		before := in.Digest()
		if c.change(&in); (in.Digest() != before) != c.matters {
			t.Errorf("%s: should it change the digest? %v", name, c.matters)
		}
	}
}
