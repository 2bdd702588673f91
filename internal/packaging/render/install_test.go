package render

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/generated"
)

// install plays a render's caller over several revisions. It answers questions
// from the objects that it applied, and stores each memo as bytes.
type install struct {
	t testing.TB
	Inputs

	files map[string]string
	// live has the cluster's objects by "KIND/NAME". They are all in the App's namespace.
	live map[string]*unstructured.Unstructured
	// last is the latest render, and asked has the questions on the way to it.
	last  Result
	asked []Question
}

// newInstall returns an App of one chart, whose only template has the given text.
func newInstall(t testing.TB, template string) *install {
	app := &kappctrl.App{}
	app.Name = "shop"
	app.Namespace = "demo"
	app.Spec.Template = []kappctrl.Step{{HelmTemplate: &kappctrl.HelmTemplate{Path: "chart"}}}
	return &install{
		t:      t,
		Inputs: Inputs{App: app, Store: references.New("demo"), HasCluster: true, TolerateSlotFailures: true},
		files: map[string]string{
			"chart/Chart.yaml":         "{apiVersion: v2, name: shop, version: 1.0.0}",
			"chart/templates/all.yaml": template,
		},
		live: map[string]*unstructured.Unstructured{},
	}
}

func (i *install) chart() *kappctrl.HelmTemplate { return i.App.Spec.Template[0].HelmTemplate }

func inline(t testing.TB, values string) *runtime.RawExtension {
	raw, err := yaml.YAMLToJSON([]byte(values))
	if err != nil {
		t.Fatal(err)
	}
	return &runtime.RawExtension{Raw: raw}
}

// try renders with the given values until no question is open.
func (i *install) try(values string) (Result, error) {
	i.chart().ValuesFrom = []kappctrl.ValuesSource{{Inline: inline(i.t, values)}}
	if i.files != nil {
		var builder filetree.Builder
		for name, text := range i.files {
			_ = builder.Add(name, []byte(text))
		}
		i.Files, _ = builder.Tree()
	}
	i.asked = nil
	for range MaxRounds {
		i.Answers = i.answers(i.asked)
		result, err := Run(i.t.Context(), i.Inputs)
		if len(result.Questions) == 0 {
			return result, err
		}
		i.asked = append(i.asked, result.Questions...)
	}
	return Result{}, ErrTooManyRounds
}

// deploy renders, applies the objects and keeps the memo.
func (i *install) deploy(values string) *install {
	i.t.Helper()
	result, err := i.try(values)
	if err != nil {
		i.t.Fatal(err)
	}
	i.apply(result)
	return i
}

func (i *install) apply(result Result) {
	i.t.Helper()
	for _, doc := range i.last.Objects {
		delete(i.live, doc.Kind+"/"+doc.Name)
	}
	for _, doc := range result.Objects {
		i.put(string(doc.Text))
	}
	stored, err := result.Memo.Encode(result.Objects)
	if err == nil {
		i.Memo, err = DecodeMemo(stored, result.Objects)
	}
	if err != nil {
		i.t.Fatal(err)
	}
	i.last = result
	i.Regenerate = nil
	i.Release = Release{Revision: max(i.Release.Revision, 1) + 1, IsUpgrade: true}
}

// deployAsHelm applies a render that keeps nothing, as Helm and the first release made them.
func (i *install) deployAsHelm(values string) *install {
	i.t.Helper()
	i.PrintOnly = true
	i.deploy(values)
	i.PrintOnly = false
	i.Running = true
	return i
}

// put stores an object as the API server would.
func (i *install) put(text string) {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		i.t.Fatal(err)
	}
	if object.GetKind() == "Secret" {
		data := map[string]any{}
		for key, value := range generated.DataOf(object) {
			data[key] = base64.StdEncoding.EncodeToString([]byte(value))
		}
		object.Object["data"] = data
		delete(object.Object, "stringData")
	}
	object.SetNamespace(i.App.Namespace)
	i.live[object.GetKind()+"/"+object.GetName()] = object
}

func (i *install) answers(questions []Question) Answers {
	answers := Answers{}
	for _, question := range questions {
		var answer Answer
		items := []map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(i.live)) {
			if strings.HasPrefix(key, question.Kind+"/") {
				items = append(items, i.live[key].Object)
			}
		}
		object := i.live[question.Kind+"/"+question.Name]
		switch {
		case question.IsList():
			answer.Object, _ = json.Marshal(map[string]any{"items": items})
		case object != nil && question.Namespace == i.App.Namespace:
			answer.Object, _ = json.Marshal(object.Object)
		}
		answers[question] = answer
	}
	return answers
}

// stands reports whether a sync would find no reason to render.
func (i *install) stands() bool {
	assumed := i.Memo.Assumptions
	return assumed.Hold(i.Cluster, i.answers(assumed.Questions()), i.Now)
}

// data returns the keys of a live Secret or ConfigMap, which is named as "KIND/NAME".
func (i *install) data(object string) map[string]string {
	i.t.Helper()
	if i.live[object] == nil {
		i.t.Fatalf("there is no %s among %v", object, slices.Sorted(maps.Keys(i.live)))
	}
	return generated.DataOf(i.live[object])
}

// snapshot returns each live object's JSON.
func (i *install) snapshot() map[string]string {
	texts := map[string]string{}
	for key, object := range i.live {
		text, _ := json.Marshal(object.Object)
		texts[key] = string(text)
	}
	return texts
}

// changedSince names the objects that differ from a snapshot.
func (i *install) changedSince(before map[string]string) []string {
	after := i.snapshot()
	maps.DeleteFunc(after, func(key, text string) bool { return before[key] == text })
	return slices.Sorted(maps.Keys(after))
}

func (i *install) wantChanged(before map[string]string, want ...string) {
	i.t.Helper()
	if got := i.changedSince(before); !slices.Equal(got, want) {
		i.t.Errorf("%v changed, want %v; warnings: %v", got, want, i.last.Warnings)
	}
}

func (i *install) warnings() string { return strings.Join(i.last.Warnings, "\n") }
