package input

import (
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/references"
)

const (
	install = "apiVersion: packaging.carvel.dev/v1alpha1\nkind: PackageInstall\nmetadata: {name: a}\n"
	secret  = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
)

func read(text string) (*Set, error) { return Read([]string{Stdin}, strings.NewReader(text), "demo") }

func TestFaultsNameTheLineAndTheFixButNoValue(t *testing.T) {
	for text, want := range map[string]string{
		install + "spec:\n  values:\n  - templateStep: [0]": `stdin:6: unknown field "templateStep" in spec.values[0]; did you mean "templateSteps"?`,
		install + "Spec: {}":                                     `stdin:4: unknown field "Spec" in the object; did you mean "spec"?`,
		install + "spec: {syncPeriod: 1d}":                       "stdin:4: spec.syncPeriod: expected a duration",
		install + "spec: {values: {inline: {}}}":                 "stdin:4: spec.values: expected array, got object",
		install + "spec: {values: [{inline: 'a: hunter2'}]}":     "stdin:4: spec.values[0].inline: expected a map",
		install + "spec: {slots: [a]}":                           "stdin:4: spec.slots: expected object, got array",
		install + install:                                        `stdin:4: key "apiVersion" is already set on line 1`,
		install + "---\n" + install + "spec: {paused: true}":     "stdin:5: PackageInstall demo/a is given twice, differently; remove this one or the one at stdin:1",
		secret + "data: {k: hunter2!}":                           "stdin:4: data.k: not base64",
		secret + "stringData: {k: 4711}":                         "stdin:4: stringData.k: expected string, got integer; put the value in quotes",
		secret + "stringData: {k: {password: hunter2}}":          "stdin:4: stringData.k: expected string, got object",
		"password: hunter2":                                      "stdin:1: this document has no kind",
		"apiVersion: v1\nKind: Secret":                           `no kind (is "Kind" meant as that?)`,
		strings.Replace(install, "Install", "Instal", 1):         `stdin:2: unknown kind "PackageInstal"; did you mean "PackageInstall"?`,
		strings.Replace(install, "v1alpha1", "v1", 1):            "stdin:1: the apiVersion of a PackageInstall is packaging.carvel.dev/v1alpha1",
		strings.Replace(install, "{name: a}", "{labels: {}}", 1): "stdin:1: this PackageInstall has no metadata.name",
	} {
		_, err := read(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "4711") {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

const fromKubectl = `apiVersion: v1
kind: List
metadata: {resourceVersion: ""}
items:
- apiVersion: packaging.carvel.dev/v1alpha1
  kind: PackageInstall
  metadata:
    name: a
    namespace: other
    creationTimestamp: "2026-01-31T12:00:00Z"
    generation: 2
    managedFields: [{manager: kubectl, operation: Update, time: "2026-01-31T12:00:00Z", fieldsV1: {"f:spec": {".": {}}}}]
  spec: {paused: true}
  status: {fromANewerRelease: 1}
- {apiVersion: v1, kind: Secret, metadata: {name: s}, type: Opaque, data: {a: YQ==, b: YQ==}, stringData: {b: wins}}
- {apiVersion: example.com/v1, kind: App, spec: {somebodyElses: true}}
`

func TestOutputOfKubectlIsInput(t *testing.T) {
	set, err := read(fromKubectl)
	if err != nil || len(set.Targets) != 1 || !set.Targets[0].Install.Spec.Paused || set.Targets[0].Position != "stdin:5" {
		t.Fatalf("got %+v, %v", set, err)
	}
	if data, _ := set.Data("demo", references.Key{Kind: references.Secret, Name: "s"}); string(data["a"]) != "a" || string(data["b"]) != "wins" {
		t.Errorf("got %q", data)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(fromKubectl)
	f.Add(install + "spec: {values: [{templateSteps: [0, a], inline: {a: 1}}], slots: {a: null}}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err != nil && !strings.HasPrefix(err.Error(), "stdin") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func TestObjectsThatLackAPartAreRead(t *testing.T) {
	set, err := read(`
{apiVersion: v1, kind: Namespace, metadata: {name: demo}}
---
{apiVersion: v1, kind: Service}
---
{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: demo}, data: {a: YQ==}}`)
	if err != nil {
		t.Fatal(err)
	}
	if got := set.LocateData("Secret demo/s", "a", 1); got != "stdin:6" {
		t.Errorf("the key is at %q", got)
	}
}
