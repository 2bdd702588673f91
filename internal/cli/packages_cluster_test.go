package cli

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed/scene"
)

func TestPackagesShowsWhatANamespaceSeesAndItsUpgrades(t *testing.T) {
	s := newShop(t)
	own := s.withCRDs()
	global := scene.New(t, s.cluster)
	offer := func(in scene.Scene, name, version, more string) {
		in.Create(fmt.Sprintf(`{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package, metadata: {name: %s.%s},
			spec: {refName: %[1]s, version: "%[2]s", %s}}`, name, version, more))
	}
	offer(own, "shop.example.com", "1.0.0", "")
	offer(own, "shop.example.com", "2.0.0", `releaseNotes: our own, valuesSchema: {openAPIv3: {properties: {replicas: {type: integer, default: 2}}}}`)
	offer(global, "shop.example.com", "1.1.0", "")
	offer(global, "shop.example.com", "2.0.0", "releaseNotes: the global one")
	offer(global, "shop.example.com", "2.1.0-rc.1", "")
	offer(global, "shop.example.com", "3.0.0", `kubernetesVersionSelection: {constraints: ">=99.0.0"}`)
	offer(global, "db.example.com", "5.0.0", "")
	offer(global, "odd.example.com", "latest", "")
	own.SetStatus(own.Create(shopInstall), "version: 1.0.0")

	packages := func(args ...string) string {
		t.Helper()
		var out, errs bytes.Buffer
		flags := []string{"--kubeconfig", s.cluster.Kubeconfig, "-n", s.namespace, "--packaging-global-namespace", global.Namespace}
		if code := Main(append(append([]string{"packages"}, args...), flags...), Streams{Out: &out, Err: &errs}); code != 0 {
			t.Fatalf("exit code %d: %s", code, &errs)
		}
		return strings.Join(strings.Fields(out.String()), " ")
	}
	s.want(packages("list"), "db.example.com 5.0.0 1", "odd.example.com", "shop.example.com 3.0.0 5", "shop shop.example.com 1.0.0 1.0.0 2.0.0, 1.1.0")
	s.want(packages("list", "-o", "json"), `"upgrades": [ "2.0.0", "1.1.0" ]`)
	s.want(packages("show", "shop.example.com", "--version", "2.0.0"), "our own", "replicas integer 2", "COULD UPGRADE TO")

	s.kubectl("", "annotate", "namespace", s.namespace, "kapp-controller.carvel.dev/exclude-global-packages=")
	if listed := packages("list"); strings.Contains(listed, "db.example.com") {
		t.Errorf("a global package is listed in a namespace that excludes them: %s", listed)
	}
}
