package kapp

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func object(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	parsed := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

const sample = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: demo, annotations: {a: "", b: ""}},
  spec: {none: [], parts: [{name: conf}, {name: other, size: 1}]}}`

func TestMatchers(t *testing.T) {
	for text, want := range map[string]bool{
		"allMatcher: {}":            true,
		"customResourceMatcher: {}": true,
		"apiGroupKindMatcher: {apiGroup: example.com, kind: Widget}":                true,
		"apiVersionKindMatcher: {apiVersion: example.com/v2, kind: Widget}":         false,
		"kindNamespaceNameMatcher: {kind: Widget, namespace: demo, name: w}":        true,
		"kindNamespaceNameMatcher: {kind: Widget, name: w}":                         false,
		"hasAnnotationMatcher: {keys: [a, b]}":                                      true,
		"hasAnnotationMatcher: {keys: [a, c]}":                                      false,
		"hasNamespaceMatcher: {}":                                                   true,
		"hasNamespaceMatcher: {names: [other]}":                                     false,
		"emptyFieldMatcher: {path: [spec, none]}":                                   true,
		"emptyFieldMatcher: {path: [spec, parts, {index: 0}, size]}":                true,
		"emptyFieldMatcher: {path: [spec, parts, {allIndexes: true}, size]}":        false,
		"notMatcher: {matcher: {allMatcher: {}}}":                                   false,
		"notMatcher: {matcher: {unknownMatcher: {}}}":                               false,
		"anyMatcher: {matchers: [{allMatcher: {}}, {unknownMatcher: {}}]}":          true,
		"andMatcher: {matchers: [{allMatcher: {}}, {hasNamespaceMatcher: {}}, {}]}": false,
	} {
		var matcher Matcher
		if err := yaml.Unmarshal([]byte(text), &matcher); err != nil || (Matchers{matcher}).Match(object(t, sample)) != want {
			t.Errorf("%s: want %t (%v)", text, want, err)
		}
	}
}

func TestTemplateRulesReachCustomResources(t *testing.T) {
	var config Config
	if _, err := config.Read(object(t, `{apiVersion: kapp.k14s.io/v1alpha1, kind: Config, templateRules: [{resourceMatchers: [{allMatcher: {}}],
  affectedResources: {objectReferences: [{path: [spec, parts, {allIndexes: true}], resourceMatchers: [{customResourceMatcher: {}}]}]}}]}`)); err != nil {
		t.Fatal(err)
	}
	version := func(namespace, name string) []Version {
		return []Version{{object(t, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: "+namespace+", name: "+name+"}}"), name + "-ver-2"}}
	}
	names, err := config.Repoint(object(t, sample), Versions{"conf": version("demo", "conf"), "other": version("elsewhere", "other")})
	if err != nil || !reflect.DeepEqual(names, []string{"conf-ver-2"}) {
		t.Errorf("%q, %v", names, err)
	}
}

func randomTree(random *rand.Rand, depth int) any {
	if depth == 0 || random.IntN(5) == 0 {
		return int64(random.IntN(100))
	}
	fields := map[string]any{}
	for range random.IntN(4) {
		fields[string(rune('a'+random.IntN(3)))] = randomTree(random, depth-1)
	}
	return fields
}

func TestRebaseTakesTheFirstSourceAndChangesNeither(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		rendered := &unstructured.Unstructured{Object: map[string]any{"a": randomTree(random, 3), "kept": "v"}}
		live := &unstructured.Unstructured{Object: map[string]any{"a": randomTree(random, 3), "stray": "v"}}
		renderedBefore, liveBefore := rendered.DeepCopy(), live.DeepCopy()
		path := NewPath([]string{"a", "a.a", "a.b.c"}[random.IntN(3)])
		config := Config{RebaseRules: []RebaseRule{{Path: path, Type: "copy", Sources: []string{fromCluster, fromRender}, ResourceMatchers: Matchers{{All: &struct{}{}}}}}}

		result, _ := config.Rebase(rendered, live, true)
		want := rendered.DeepCopy()
		if value, found := path.Get(live.Object); found {
			var keys []string
			for _, step := range path {
				keys = append(keys, step.key)
			}
			// Where the render has a scalar in the way, it stays.
			_ = unstructured.SetNestedField(want.Object, value, keys...)
		}
		if !reflect.DeepEqual(result, want) || !reflect.DeepEqual(rendered, renderedBefore) || !reflect.DeepEqual(live, liveBefore) {
			t.Fatalf("%v onto %v gave %v, want %v", renderedBefore, liveBefore, result, want)
		}
	}
}

func TestSplitVersionUndoesVersionName(t *testing.T) {
	for name, want := range map[string]int{"a-ver-12": 12, "a-ver-1-ver-2": 2, "a-ver-0": 0, "a-ver-01": 0, "a-ver-x": 0, "a": 0} {
		if base, version := SplitVersion(name); version != want || want > 0 && VersionName(base, version) != name {
			t.Errorf("%s: %q, %d", name, base, version)
		}
	}
}

// No Config that is accepted may crash a deploy, or leave an object that cannot be sent.
func FuzzConfig(f *testing.F) {
	f.Add(`{"rebaseRules": [{"paths": [["spec", "parts", {"allIndexes": true}, "size"], [], [{"index": -1}], [{"regex": "."}]], "type": "copy",
  "sources": ["existing"], "resourceMatchers": [{"allMatcher": {}}]}], "ownershipLabelRules": [{"path": ["spec", "parts", {"index": 1}], "resourceMatchers": [{"allMatcher": {}}]}],
  "changeRuleBindings": [{"rules": ["upsert after upserting {name}"], "resourceMatchers": [{"allMatcher": {}}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var config Config
		if _, err := config.add([]byte(text)); err != nil {
			return
		}
		widget := object(t, sample)
		_, _ = config.Policy(widget)
		config.Label(widget, map[string]string{"a": "b"})
		_, _ = config.Repoint(widget, Versions{"conf": {{object(t, sample), "conf-ver-1"}}})
		rebased, _ := config.Rebase(widget, object(t, sample), true)
		if _, err := json.Marshal(rebased.Object); err != nil {
			t.Error(err)
		}
	})
}
