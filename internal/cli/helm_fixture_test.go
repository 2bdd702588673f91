package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed/cluster"
	"berth.dev/berth/internal/testbed/scene"
)

// release is a chart in a folder, and its release "rel" in a namespace of its own. Jobs there end as soon as they are created.
type release struct {
	*testing.T
	scene.Scene
	dir     string
	journal *scene.Journal
}

func newRelease(t *testing.T) release {
	t.Parallel()
	r := release{T: t, Scene: scene.New(t, cluster.Shared(t)), dir: t.TempDir()}
	r.put("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	r.journal = r.Journal()
	r.RunJobs()
	return r
}

// put writes a file of some documents, with $NS for the namespace.
func (r release) put(name string, docs ...string) {
	r.Helper()
	path := filepath.Join(r.dir, name)
	text := strings.ReplaceAll(strings.Join(docs, "\n---\n"), "$NS", r.Namespace)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text+"\n"), 0o600); err != nil {
		r.Fatal(err)
	}
}

func (r release) templates(docs ...string) {
	r.Helper()
	r.put("chart/templates/all.yaml", docs...)
}

// command takes a line with no quotes in it.
func (r release) command(line string) *exec.Cmd {
	words := strings.Fields(strings.ReplaceAll(line, "$NS", r.Namespace))
	if !strings.Contains(line, " -n ") {
		words = append(words, "-n", r.Namespace)
	}
	cmd := r.Cluster.Command(r, words[0], words[1:]...)
	cmd.Dir = r.dir
	for _, variable := range []string{"BERTH_CACHE_DIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		cmd.Env = append(cmd.Env, variable+"="+filepath.Join(r.dir, "."+variable))
	}
	return cmd
}

// run returns all that a command printed, which must have each of the parts.
func (r release) run(line string, parts ...string) string {
	r.Helper()
	out, err := r.command(line).CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", line, err, out)
	}
	return r.has(line, string(out), parts)
}

// refuse is run for a command that must fail.
func (r release) refuse(line string, parts ...string) string {
	r.Helper()
	out, err := r.command(line).CombinedOutput()
	if err == nil {
		r.Fatalf("%s succeeded:\n%s", line, out)
	}
	return r.has(line, string(out), parts)
}

func (r release) has(line, out string, parts []string) string {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.ReplaceAll(out, r.Namespace, "$NS"), part) {
			r.Fatalf("%s: missing %q in:\n%s", line, part, out)
		}
	}
	return out
}

// saw checks what has happened since it was last called. See scene.Journal.
func (r release) saw(want string) {
	r.Helper()
	if got := r.journal.Take(); got != want {
		r.Fatalf("the cluster saw %q, want %q", got, want)
	}
}

func (r release) field(object, path string) string {
	r.Helper()
	return r.run("kubectl get " + object + " -o jsonpath={" + path + "}")
}

func (r release) holds(object, path, want string) {
	r.Helper()
	if got := r.field(object, path); got != want {
		r.Fatalf("%s of %s is %q, want %q", path, object, got, want)
	}
}

const (
	applyChart = "berth apply chart --name rel --wait=false"
	deleteApp  = "berth delete --name rel"
)

// hookJob takes the events, and then more annotations.
func hookJob(name, events string, annotations ...string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {helm.sh/hook: %q, %s}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: shop}]}}}}`, name, events, strings.Join(annotations, ", "))
}

func hookWeight(weight int) string { return fmt.Sprintf(`helm.sh/hook-weight: "%d"`, weight) }

const deleteOnSuccess = "helm.sh/hook-delete-policy: hook-succeeded"

// valueMap is a ConfigMap that holds the value v.
func valueMap(name string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `}, data: {v: "{{ .Values.v }}"}}`
}

// chartApp returns an App of one inline chart. step and spec are more fields of each.
func chartApp(template, step, spec string) string {
	return fmt.Sprintf(`{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: rel}, spec: {serviceAccountName: deployer,
  fetch: [{inline: {paths: {Chart.yaml: "{apiVersion: v2, name: shop, version: 1.0.0}", templates/all.yaml: %q}}}],
  template: [{%s}], deploy: [{kapp: {}}], %s}}`, template, step, spec)
}
