package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed"
)

// reviewedPackage has a generated password beside text that changes, a random annotation, and a Job with a random name.
const reviewedPackage = `
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
spec:
  refName: shop.example.com
  version: %s
  template:
    spec:
      template: [{name: web, helmTemplate: {}}]
      fetch:
      - inline:
          paths:
            Chart.yaml: "{apiVersion: v2, name: shop, version: %[1]s}"
            templates/all.yaml: |
              {apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }}}, stringData: {url: "{{ randAlphaNum 20 }}@{{ .Values.host }}"}}
              ---
              {apiVersion: batch/v1, kind: Job, metadata: {name: "setup-{{ randAlpha 8 | lower }}"}}
              ---
              apiVersion: apps/v1
              kind: Deployment
              metadata: {name: {{ .Release.Name }}, labels: {chart: "v{{ .Chart.Version }}"}, annotations: {roll: "{{ randAlphaNum 8 }}"}}
              spec:
                replicas: {{ .Values.replicas }}
                template: {spec: {containers: [{image: "shop:{{ .Values.tag }}", args: [{{ .Values.note | toJson }}]}]}}
              {{- if not .Values.lean }}
              ---
              {apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}}}
              {{- end }}
`

// repository is a git work tree with a package and two installs, all committed.
type repository struct {
	*testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	testbed.SkipIfShort(t, "git")
	t.Setenv("BERTH_CACHE_DIR", t.TempDir())
	r := repository{t, t.TempDir()}
	r.write("package.yaml", fmt.Sprintf(reviewedPackage, "1.0.0"))
	r.install("a", "replicas: 3", "tag: one")
	r.install("b", "replicas: 3", "tag: one")
	for _, args := range []string{"init -q", "add .", "-c user.name=a -c user.email=a@example.test commit -qm first"} {
		testbed.Run(t, exec.Command("git", append([]string{"-C", r.dir}, strings.Fields(args)...)...))
	}
	return r
}

func (r repository) write(name, text string) {
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
}

// install has its first value on line 8.
func (r repository) install(name string, values ...string) {
	r.write(name+".yaml", "apiVersion: packaging.carvel.dev/v1alpha1\nkind: PackageInstall\nmetadata: {name: "+name+"}\nspec:\n"+
		"  packageRef: {refName: shop.example.com}\n  values:\n  - inline:\n      "+strings.Join(values, "\n      ")+"\n")
}

func (r repository) diff(code int, want []string, args ...string) string {
	r.Helper()
	var out, errs bytes.Buffer
	got := Main(append([]string{"diff", "-f", r.dir, "--against", "HEAD"}, args...), Streams{Out: &out, Err: &errs})
	text := strings.ReplaceAll(out.String()+errs.String(), r.dir+"/", "")
	for _, part := range want {
		if !strings.Contains(text, part) {
			r.Errorf("missing %q", part)
		}
	}
	if got != code || r.Failed() {
		r.Fatalf("exit code %d, want %d:\n%s", got, code, text)
	}
	return text
}

func TestADiffAgainstACommitNamesTheCauseOfEachField(t *testing.T) {
	r := newRepository(t)
	r.diff(0, []string{"no changes since HEAD"})
	r.diff(2, []string{`no commit "absent"`}, "--against", "absent")
	r.install("a", "replicas: 3", "tag: one", "unused: true")
	r.diff(0, nil)

	r.install("a", "replicas: 5", "tag: two", "host: db.test")
	r.diff(1, []string{
		"install default/a: 2 to update",
		"spec.replicas: the value replicas, in a.yaml:8",
		"spec.template.spec.containers[0].image: the value tag, in a.yaml:9",
		"stringData.url: the value host, in a.yaml:10",
		"url: '*** (new)'",
	})
	r.install("a", "replicas: 3", "tag: one")
	r.write("package.yaml", fmt.Sprintf(reviewedPackage, "2.0.0"))
	r.diff(1, []string{`"path": "metadata.labels.chart"`, `"cause": "the package's version, from 1.0.0 to 2.0.0"`}, "-o", "json")
}

func TestMarkdownFoldsEqualChangesCallsOutRemovalsAndKeepsTextAsText(t *testing.T) {
	r := newRepository(t)
	for _, name := range []string{"a", "b"} {
		r.install(name, "replicas: 3", "tag: one", "lean: true", "note: '```<img src=x>'")
	}
	text := r.diff(1, []string{
		"### 2 of 2 Apps change",
		"#### Removed\n\n- `ConfigMap a` of `default/a`\n- `ConfigMap b` of `default/b`",
		"#### Restarted\n\n- `Deployment a` of `default/a`",
		"the same in 2 Apps",
		"``````diff\n",
	}, "-o", "markdown")
	if count := strings.Count(text, "<img"); count != 1 {
		t.Errorf("the change is shown %d times:\n%s", count, text)
	}
}

func TestMarkdownStaysWithinItsSizeAndShowsNoSecretsValue(t *testing.T) {
	r := newRepository(t)
	for i := range 20 {
		r.install(fmt.Sprint("new", i), "replicas: 1", "note: "+strings.Repeat("long ", 1000))
	}
	r.write("a.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {values: "{replicas: 3, tag: hunter2}"}}
---
{apiVersion: packaging.carvel.dev/v1alpha1, kind: PackageInstall, metadata: {name: a}, spec: {packageRef: {refName: shop.example.com}, values: [{secretRef: {name: a}}]}}`)
	text := r.diff(1, []string{"more changes are left out", "image: shop:***", "the value tag, in a.yaml:1"}, "-o", "markdown")
	if len(text) > 60_000 || strings.Contains(text, "hunter2") {
		t.Errorf("%d bytes:\n%s", len(text), text)
	}
}
