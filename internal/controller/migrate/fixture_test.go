package migrate

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render/worker"
	testbed "berth.dev/berth/internal/testbed/cluster"
)

func TestMain(m *testing.M) {
	worker.ServeIfChild()
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	m.Run()
}

// leftBehind is a cluster in which kapp-controller has been stopped.
type leftBehind struct {
	*testbed.Cluster
}

func newLeftBehind(t *testing.T) leftBehind {
	t.Helper()
	c := leftBehind{testbed.New(t)}
	c.kubectl(t, "create -f testdata/kapp-controller.yaml -f testdata/namespace.yaml")
	c.kubectl(t, "wait crd --all --for condition=Established --timeout 2m")
	for _, name := range []string{"repository", "web", "login", "apps"} {
		c.kubectl(t, "create --field-manager kapp --validate=false -f testdata/"+name+".yaml")
	}
	return c
}

func (c leftBehind) kubectl(t *testing.T, args string) string {
	t.Helper()
	return strings.TrimSpace(c.Kubectl(t, "", strings.Fields(args)...))
}

// migrate returns all that the command printed.
func (c leftBehind) migrate(t *testing.T, wantCode int, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	cmd := c.Command(t, "berth", append([]string{"controller", "migrate"}, args...)...)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantCode {
		t.Fatalf("%s: %v\n%s", cmd, err, &out)
	}
	if strings.Contains(out.String(), "marker-") || strings.Contains(out.String(), "bWFya2VyL") {
		t.Errorf("a Secret's value was printed:\n%s", &out)
	}
	return out.String()
}

// workloads changes when any deployed object is written.
func (c leftBehind) workloads(t *testing.T) string {
	t.Helper()
	return c.kubectl(t, "-n shop get deploy,cm,secret -l kapp.k14s.io/app -o jsonpath={.items[*].metadata['uid','resourceVersion']}")
}

func (c leftBehind) held(t *testing.T) string {
	t.Helper()
	return c.kubectl(t, `-n shop get apps -o jsonpath={.items[?(@.metadata.annotations.berth\.dev/hold)].metadata.name}`)
}

// expectMigrated checks everything that a complete run leaves.
func (c leftBehind) expectMigrated(t *testing.T) {
	t.Helper()
	const global = "-n " + catalog.GlobalNamespace
	const repository = `{"packaging.carvel.dev/package-repository-ref":"` + catalog.GlobalNamespace + `/main"}`
	web := catalog.ObjectName("web.example.com.1.0.0+build.1")
	expect(t, c.held(t), "broken login")
	for args, want := range map[string]string{
		"get apiservice " + apiServiceName + " -o jsonpath={.spec.service}":                                   "",
		global + " get packages " + web + " -o jsonpath={.spec.version}{.metadata['labels','annotations']}":   `1.0.0+build.1{"tier":"front"} ` + repository,
		global + " get packagemetadatas -o jsonpath={..displayName}{..annotations}{..labels}":                 "Web" + repository,
		"-n shop get packages -o jsonpath={..metadata.name}":                                                  "login.example.com.2.0.0",
		"get internalpackages -A -o jsonpath={..refName}":                                                     "web.example.com login.example.com",
		global + " get configmaps -o name":                                                                    "configmap/unrelated.pkgr",
		global + " get packagerepositories -o jsonpath={..finalizers[*]}":                                     "example.com/other " + repositoryFinalizer,
		"-n shop get apps web -o jsonpath={..finalizers[*]}":                                                  "finalizers.kapp-ctrl.k14s.io/delete",
		"get crd,namespaces -l kapp.k14s.io/app -o jsonpath={..plural}{..phase}":                              "internalpackagemetadatas internalpackagemetadatas internalpackages internalpackages",
		"get crd apps.kappctrl.k14s.io -o jsonpath={..openAPIV3Schema.properties.spec.properties.slots.type}": "object",
	} {
		if got := c.kubectl(t, args); got != want {
			t.Errorf("kubectl %s\n got: %s\nwant: %s", args, got, want)
		}
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func expectText(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func (c leftBehind) await(t *testing.T, args, want string) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		got := c.kubectl(t, args)
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("kubectl %s\n got: %s\nwant: %s", args, got, want)
		}
	}
}

// startBerth runs the controller, under its own RBAC, until the test ends.
func (c leftBehind) startBerth(t *testing.T) {
	t.Helper()
	controller := controllertest.Start(t, controllertest.Install(t, c.Cluster))
	t.Cleanup(func() {
		controller.Stop()
		t.Log(controller.Log())
	})
}
