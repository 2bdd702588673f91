package manifest

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/testbed/random"
)

func parse(t *testing.T, text string) Stream {
	t.Helper()
	stream, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

func TestParseKeepsTextAndDropsEmptyDocuments(t *testing.T) {
	stream := parse(t, "# only a comment\n---\nkind: A # kept\nx: |\n  ---\n...\n--- {kind: B, metadata: {labels: {v: 1.0}}}\n---\nnull\n---\n- no object")
	want := "---\nkind: A # kept\nx: |\n  ---\n---\n{kind: B, metadata: {labels: {v: 1.0}}}\n---\n- no object\n"
	if got := string(stream.YAML()); got != want || stream[1].Labels["v"] != "1.0" {
		t.Errorf("got %q", got)
	}
}

func TestSyntaxErrorCountsLinesFromTheStreamsStart(t *testing.T) {
	if _, err := Parse([]byte("a: 1\n---\nb: 1\nc: d: e\n")); err == nil || !strings.HasPrefix(err.Error(), "line 4:") {
		t.Errorf("got %v", err)
	}
}

func TestFlattenOpensOnlyRealLists(t *testing.T) {
	flat, err := parse(t, "{kind: List, items: [{kind: A}, {kind: PodList, items: [{kind: Pod}]}]}\n---\n{kind: AllowList, spec: {}}").Flatten()
	var kinds []string
	for _, doc := range flat {
		kinds = append(kinds, doc.Kind)
	}
	if want := []string{"A", "Pod", "AllowList"}; err != nil || !slices.Equal(kinds, want) {
		t.Errorf("got %v, %v", kinds, err)
	}
}

func TestDifferencesNameFieldsAndNoValues(t *testing.T) {
	docs := parse(t, "{a: 1, l: [{x: 1}], same: 1.0}\n---\n{same: 1, a: 2, l: [{x: 2}], m: {k.io/y: z}}")
	if got, want := Differences(docs[0], docs[1]), []string{"a", "l[0].x", `m["k.io/y"]`}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestObjectsSurvivePrintingAndParsing(t *testing.T) {
	random.Each(t, 300, func(r random.Source) {
		want := map[string]any{"kind": "A", "spec": r.Map(3)}
		doc, _ := FromUnstructured(&unstructured.Unstructured{Object: want})
		stream := parse(t, string(Stream{doc, doc}.YAML()))
		data, _ := stream[len(stream)-1].JSON()
		var got map[string]any
		if err := json.Unmarshal(data, &got); err != nil || len(stream) != 2 || !reflect.DeepEqual(got, want) {
			t.Errorf("got %s, want %v", data, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("kind: A\n--- {kind: List, items: [{kind: B}]}\n...\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		stream, _ := Parse(text)
		_, _ = stream.Flatten()
		for _, doc := range stream {
			if fields := Differences(doc, doc); len(fields) > 0 || !strings.HasSuffix(string(doc.Text), "\n") {
				t.Errorf("%q is not a whole document", doc.Text)
			}
		}
	})
}
