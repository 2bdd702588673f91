package manifests

import (
	"strings"
	"testing"
	"time"

	"berth.dev/berth/internal/testbed/cluster"
)

func TestMain(m *testing.M) { cluster.Main(m) }

func apply(t *testing.T, c *cluster.Cluster, globalReaders ...string) {
	t.Helper()
	stream, err := Build(Options{Namespace: "berth-system", GlobalNamespace: "global", Image: "berth:1", GlobalReaders: globalReaders})
	if err != nil {
		t.Fatal(err)
	}
	c.Kubectl(t, string(stream), "apply", "--server-side", "--force-conflicts", "-f", "-")
	c.Kubectl(t, "", "wait", "crd", "--all", "--for=condition=Established", "--timeout=2m")
}

func TestUsersMayReadAndWritingIsOptIn(t *testing.T) {
	c := cluster.Shared(t)
	apply(t, c, "system:authenticated")
	for _, role := range []string{"view", "edit", "admin", "berth-edit"} {
		c.Kubectl(t, "", "create", "rolebinding", role, "--clusterrole="+role, "--user="+role)
	}
	// Roles are aggregated, and reach the authorizer, a moment after they are stored.
	want := func(answer, question string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
			got, _ := c.Command(t, "kubectl", strings.Fields("auth can-i "+question)...).Output()
			if strings.TrimSpace(string(got)) == answer {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("can-i %s: got %q, want %s", question, got, answer)
			}
		}
	}

	want("yes", "list apps.kappctrl.k14s.io --as=view")
	want("yes", "watch packageinstalls --as=edit")
	want("yes", "get packages --as=admin")
	want("yes", "create packageinstalls --as=berth-edit")
	for _, kind := range []string{"apps.kappctrl.k14s.io", "packageinstalls", "packagerepositories", "packages"} {
		want("no", "patch "+kind+" --as=admin")
	}
	want("no", "list packages --as=stranger")
	want("yes", "list packages --as=stranger -n global")
	want("no", "list packagerepositories --as=stranger -n global")

	apply(t, c)
	want("no", "list packages --as=stranger -n global")
}
