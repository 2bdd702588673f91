package kapp

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// What a record's label selects is adopted, and may later be pruned.
func FuzzRecord(f *testing.F) {
	f.Add(`{"labelKey": "kapp.k14s.io/app", "labelValue": "17", "usedGKs": [{"Group": "apps", "Kind": "Deployment"}], "lastChange": {"namespaces": ["a"]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		configMap := &unstructured.Unstructured{Object: map[string]any{"data": map[string]any{"spec": text}}}
		r, err := readRecord(configMap)
		if err != nil {
			return
		}
		selector, err := labels.Parse(r.LabelKey + "=" + r.LabelValue)
		if err != nil {
			t.Fatal(err)
		}
		if !selector.Matches(labels.Set{r.LabelKey: r.LabelValue}) || selector.Matches(labels.Set{}) || selector.Matches(labels.Set{r.LabelKey: r.LabelValue + "0"}) {
			t.Errorf("%+v selects by %s", r, selector)
		}
	})
}
