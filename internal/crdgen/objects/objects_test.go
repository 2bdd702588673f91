package objects

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/compile"
)

const head = "apiVersion: example.com/v1\nkind: Flow\nmetadata:\n  name: one\n"

func flowFiles(t testing.TB) []protoreflect.FileDescriptor {
	t.Helper()
	files, err := compile.Files(t.Context(), []string{"testdata/flow.proto"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func validateFlow(t testing.TB, text string) (Result, error) {
	t.Helper()
	return Validate(flowFiles(t), crdgen.Options{}, Input{Name: "in.yaml", Data: []byte(text)})
}

func TestFaultsHavePlaceAndPathButNoValue(t *testing.T) {
	for spec, want := range map[string]string{
		`{next: {next: {count: s3cret}}}`:                   `in.yaml:5:29: Flow one: spec.next.next.count: expected a 32-bit integer`,
		`{steps: [{}, {titel: s3cret}]}`:                    `spec.steps[1].titel: Step has no such field; did you mean "title"?`,
		`{title: no}`:                                       `spec.title: expected a string`,
		`{on: true}`:                                        `kubectl reads this key as true`,
		`{shell: s3cret, image: s3cret}`:                    `shell is set too, and the oneof action takes one field`,
		`{local_dir: a, localDir: b}`:                       `local_dir is the same field`,
		`{local_dir: [s3cret]}`:                             `spec.local_dir: expected a string`,
		`{by_slot: {first: {}}}`:                            `spec.by_slot["first"]: expected a key that is a 32-bit integer`,
		`{by_slot: {"1": {}, "01": {}}}`:                    `an earlier key means the same`,
		`{steps: [null]}`:                                   `spec.steps[0]: expected an object`,
		`{steps: s3cret}`:                                   `spec.steps: expected a list`,
		`{wait: s3cret}`:                                    `expected a number of seconds`,
		`{owner: {}}`:                                       `the required field id is missing`,
		`{"[demo.weight]": s3cret}`:                         `expected a 32-bit integer`,
		`{payload: {"@type": x/demo.Step, count: s3cret}}`:  `spec.payload.count: expected`,
		`{payload: {"@type": x/demo.Missing}}`:              `no proto file defines this @type`,
		`{count: !!int s3cret}`:                             `spec.count: expected a 32-bit integer`,
		"{title: a, title: b}":                              `already defined`,
		"&self {next: *self}":                               `the node that contains it`,
		"{}\n---\n{apiVersion: example.com/v1, kind: Folw}": `in.yaml:7:1: the proto files define no kind "Folw" in example.com; did you mean "Flow"?`,
		"{}\n---\n{apiVersion: example.com/v2, kind: Flow}": `write apiVersion: example.com/v1`,
		"{}\n---\ns3cret":                                   `not a Kubernetes object`,
	} {
		_, err := validateFlow(t, head+"spec: "+spec)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: got %s\nwant %s", spec, got, want)
		}
	}
}

func TestEveryFaultIsListed(t *testing.T) {
	_, err := validateFlow(t, head+"spec: {count: x, title: 1}\n---\n"+head+"spec: {wait: 1}")
	if lines := strings.Split(fmt.Sprint(err), "\n"); len(lines) != 3 {
		t.Errorf("want three faults: %v", err)
	}
}

func TestCheckingNothingIsAnError(t *testing.T) {
	for _, text := range []string{"", "# a comment\n---\n", "{apiVersion: v1, kind: ConfigMap}"} {
		if _, err := validateFlow(t, text); !strings.Contains(fmt.Sprint(err), "no object is of the kind Flow.example.com") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestStrippingRemovesOnlyClientPartsAtAnyDepth(t *testing.T) {
	const other = "---\napiVersion: v1\nkind: ConfigMap\ndata:\n  local_dir: \"on\"\n"
	result, err := validateFlow(t, head+`spec:
  local_dir: &dir ./here
  title: *dir
  retired: {a: 1}
  labels: {local_dir: x, protoc-gen-crd-fake-merge-key: x}
  steps:
    - &step {protoc-gen-crd-fake-merge-key: a, count: 1, next: {localDir: x}}
    - {<<: *step, count: 2}
  payload: {"@type": x/demo.Step, local_dir: x}
`+other)
	if err != nil {
		t.Fatal(err)
	}
	want := head + `spec:
  title: ./here
  retired:
    a: 1
  labels:
    local_dir: x
    protoc-gen-crd-fake-merge-key: x
  steps:
    - count: 1
      next: {}
    - count: 2
      next: {}
  payload:
    "@type": x/demo.Step
` + other
	if got, err := result.Stripped(); string(got) != want || result.Checked != 1 || result.Skipped != 1 {
		t.Errorf("%v %+v:\n%s", err, result, got)
	}
}

func TestStrippingLeavesTextAsItWas(t *testing.T) {
	for _, title := range []string{">\n    a\n    b\n\n      c\n    d\n", "|2\n    \ta\n    b\n", "|+\n\n    a\n\n", "'007'", "a\n\n    b"} {
		source := head + "spec:\n  title: " + title
		result, err := validateFlow(t, source)
		if err != nil {
			t.Fatal(err)
		}
		stripped, _ := result.Stripped()
		want, _ := yaml.YAMLToJSON([]byte(source))
		if got, err := yaml.YAMLToJSON(stripped); err != nil || string(got) != string(want) {
			t.Errorf("%v: got %s, want %s", err, got, want)
		}
	}
}

func TestJSONStreamsAndListsAreRead(t *testing.T) {
	const flow = `{"apiVersion": "example.com/v1", "kind": "Flow", "spec": {"title": "\ud83d\ude00 \\ud83d \/"}}`
	result, err := validateFlow(t, flow+flow+"\n{\n\t\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": ["+flow+"]}\n")
	if err != nil {
		t.Fatal(err)
	}
	stripped, _ := result.Stripped()
	if again, err := validateFlow(t, string(stripped)); result.Checked != 3 || again.Checked != 3 {
		t.Errorf("checked %d, and then %d: %v\n%s", result.Checked, again.Checked, err, stripped)
	}
}

func FuzzValidate(f *testing.F) {
	f.Add(head + "spec: {local_dir: &a x, title: *a, steps: [{<<: {count: 1}}], by_slot: {1: {}}}")
	f.Add(`{"apiVersion": "example.com/v1", "kind": "Flow", "spec": {"payload": {"@type": "x/demo.Step"}}}{}`)
	files := flowFiles(f)
	f.Fuzz(func(t *testing.T, text string) {
		result, err := Validate(files, crdgen.Options{}, Input{Name: "in", Data: []byte(text)})
		if err != nil {
			return
		}
		stripped, err := result.Stripped()
		if err == nil {
			_, err = Validate(files, crdgen.Options{}, Input{Name: "stripped", Data: stripped})
		}
		if err != nil {
			t.Errorf("valid input is not valid once stripped: %v\n%s", err, stripped)
		}
	})
}
