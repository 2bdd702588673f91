package gotypes_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/cluster"
)

func TestMain(m *testing.M) { cluster.Main(m) }

const example = "examples/operator"

// module is a scratch copy of the example operator, with proto/ where it expects it.
type module struct {
	t   *testing.T
	dir string
}

func copyExample(t *testing.T) module {
	t.Helper()
	testbed.Program(t, "protoc-gen-crd")
	root := t.TempDir()
	for _, folder := range []string{example, "proto"} {
		must(t, os.CopyFS(filepath.Join(root, folder), os.DirFS(filepath.Join(testbed.Root(), folder))))
	}
	return module{t: t, dir: filepath.Join(root, example)}
}

func (m module) path(name string) string { return filepath.Join(m.dir, name) }

func (m module) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = m.dir
	cmd.Env = append(os.Environ(), "PATH="+testbed.Path())
	return cmd
}

func (m module) run(program string, args ...string) string {
	m.t.Helper()
	return testbed.Run(m.t, m.command(program, args...))
}

func TestTheExampleOperatorReconcilesAnObject(t *testing.T) {
	t.Parallel()
	m := copyExample(t)
	m.run("make", "generate")
	m.run("go", "build", "-o", "sites", ".")

	server := cluster.Shared(t)
	install(t, server, m.path("api/v1/site.crd.yaml"), "sites.sites.example.com")
	// The first object reaches the operator in a list, and its change in a watch.
	server.Kubectl(t, read(t, m.path("site.yaml"))+"  fromNewerCRD: kept\n", "apply", "-f", "-")
	operator := exec.Command(m.path("sites"))
	operator.Env = server.Env()
	operator.Stderr = t.Output()
	must(t, operator.Start())
	t.Cleanup(func() {
		_ = operator.Process.Kill()
		_ = operator.Wait()
	})

	expectDeployment := func(generation, want string) {
		t.Helper()
		server.Kubectl(t, "", "wait", "site/blog", "--timeout=60s", "--for=jsonpath={.status.observedGeneration}="+generation)
		const fields = "{.spec.replicas} {.spec.template.spec.containers[0].resources.limits.cpu} {.metadata.ownerReferences[0].kind}"
		if got := server.Kubectl(t, "", "get", "deployment/blog", "-o", "jsonpath="+fields); got != want {
			t.Errorf("the Deployment has %q, want %q", got, want)
		}
	}
	expectDeployment("1", "2 500m Site")
	server.Kubectl(t, "", "patch", "site/blog", "--type=merge", "-p", `{"spec": {"replicas": 0, "limits": {"cpu": 2}}}`)
	expectDeployment("2", "0 2 Site")
	if got := server.Kubectl(t, "", "get", "site/blog", "-o", "jsonpath={.spec.fromNewerCRD}"); got != "kept" {
		t.Errorf("the field that the operator does not know is now %q", got)
	}
}

func TestAnOperatorRequiresNeitherHelmNorCUE(t *testing.T) {
	m := module{t: t, dir: filepath.Join(testbed.Root(), example)}
	required := read(t, m.path("go.mod")) + read(t, m.path("go.sum")) + read(t, m.path("../../proto/options/go.mod"))
	linked := testbed.Run(t, exec.Command("go", "list", "-deps", "berth.dev/berth/proto/protoc_gen_crd"))
	for _, heavy := range []string{"helm.sh/", "cuelang.org/", "berth.dev/berth v"} {
		if strings.Contains(required+linked, heavy) {
			t.Errorf("an operator gets %s", heavy)
		}
	}
}

func TestObjectsSurviveTheGoTypesAndTheServer(t *testing.T) {
	t.Parallel()
	m := copyExample(t)
	must(t, os.CopyFS(m.path("roundtrip"), os.DirFS("testdata/roundtrip")))
	m.run("make", "generate", "PROTOS=roundtrip/box.proto", "CRD_OPT=strict-schema=true,no-descriptions=true",
		"KUBERNETES=api/admissionregistration/v1 $(addprefix apimachinery/pkg/,api/resource apis/meta/v1 runtime runtime/schema util/intstr)")
	m.run("go", "build", "-o", "roundtrip/run", "./roundtrip")
	server := cluster.Shared(t)
	install(t, server, m.path("roundtrip/box.strict.yaml"), "boxes.roundtrip.example.com", "hooks.roundtrip.example.com")

	roundTrip := func(object string) *exec.Cmd {
		cmd := m.command(m.path("roundtrip/run"))
		cmd.Stdin = strings.NewReader(object)
		return cmd
	}
	const head = "apiVersion: roundtrip.example.com/v1\nmetadata: {name: a, labels: {a: b}}\n"
	const box = head + "kind: Box\n"
	const everything = box + `notes: [one]
spec:
  big_number: "9007199254740993"
  wait: 90s
  labels: {a: "<b>"}
  limits: {cpu: 500m}
  rules: [{operations: [CREATE], resources: [pods]}]
  conditions: [{type: Ready, status: "True", reason: Up, message: up, lastTransitionTime: "2030-01-02T15:04:05Z"}]
  raw: {any: [thing]}
  pod_selector: {matchLabels: {app: web}}
  parts: [{max_surge: 25%}, {max_surge: 0}, {every: 1h30m0s}, {name: ""}, {}]
  by_number: {"-10": {max_surge: 1}}
`
	const hook = head + "kind: Hook\nspec: {resourceRules: [{resourceNames: [a], apiGroups: [apps]}]}"
	for object, want := range map[string]string{
		everything: everything,
		hook:       hook,
		box:        box,

		box + "spec: {bigNumber: 1, localDir: x, unknown: 1, raw: null, byNumber: {\"010\": {maxSurge: 1}}}": box + `spec: {big_number: "1", by_number: {"10": {max_surge: 1}}}`,
	} {
		written := testbed.Run(t, roundTrip(object))
		if diff := cmp.Diff(parse(t, want), parse(t, written)); diff != "" {
			t.Errorf("want (-), written (+):\n%s", diff)
		}
		// By default kubectl has the server refuse any field that the strict schema lacks.
		server.Kubectl(t, written, "create", "--dry-run=server", "-f", "-")
	}
	for spec, want := range map[string]string{
		"{limits: {cpu: plenty}}":              "Box /a: spec: limits: quantities must match",
		"{parts: [{name: a, max_surge: 1}]}":   "the oneof size",
		"{pod_selector: {}, podSelector: {}}":  "both of its spellings",
		"{by_number: {first: {max_surge: 1}}}": `the key "first"`,
	} {
		if said, err := roundTrip(box + "spec: " + spec).CombinedOutput(); err == nil || !strings.Contains(string(said), want) {
			t.Errorf("%s: got %v, %s\nwant %q", spec, err, said, want)
		}
	}
}

func TestWhatCannotWorkIsRefusedWithItsPlace(t *testing.T) {
	t.Parallel()
	m := copyExample(t)
	source := read(t, m.path("api/v1/site.proto"))
	for _, test := range []struct{ more, options, want string }{
		{"message SiteObject {}", "", "site.proto:12:3: go-types needs the Go name SiteObject"},
		{"", "Mk8s.io/apimachinery/pkg/api/resource/generated.proto=k8s.io/apimachinery/pkg/api/resource", "needs a Go package of your own"},
		{"", "client-schema=true", "go-types excludes client-schema"},
	} {
		must(t, os.WriteFile(m.path("api/v1/site.proto"), []byte(source+test.more), 0o644))
		if said, err := m.command("make", "generate", "CRD_OPT="+test.options).CombinedOutput(); err == nil || !strings.Contains(string(said), test.want) {
			t.Errorf("got %v, %s\nwant %q", err, said, test.want)
		}
	}
}

// install creates CRDs, and waits until each resource can be listed.
func install(t *testing.T, server *cluster.Cluster, file string, resources ...string) {
	t.Helper()
	server.Kubectl(t, "", "create", "-f", file)
	deadline := time.Now().Add(time.Minute)
	for server.Command(t, "kubectl", "get", strings.Join(resources, ",")).Run() != nil {
		if time.Now().After(deadline) {
			t.Fatalf("%v are not served after a minute", resources)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func parse(t *testing.T, text string) any {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	must(t, err)
	var value any
	must(t, json.Unmarshal(data, &value))
	return value
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
