package slots_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed/cluster"
)

const installs = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: deployer}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: deployer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: deployer, namespace: default}]
---
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: shop.example.com.1.0.0}
spec:
  refName: shop.example.com
  version: 1.0.0
  template:
    spec:
      fetch:
      - inline:
          paths:
            database.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: database}}"
            web/Chart.yaml: "{apiVersion: v2, name: web, version: 1.0.0}"
            web/templates/all.yaml: |
              {{ if .Values.broken }}{{ fail "this slot is broken" }}{{ end }}
              {apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}}, data: {image: "{{ .Values.image }}"}}
      template:
      - {name: database, ytt: {paths: [database.yaml]}}
      - {name: web, perSlot: true, helmTemplate: {path: web}}
      deploy: [{kapp: {}}]
---
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: plain.example.com.1.0.0}
spec:
  refName: plain.example.com
  version: 1.0.0
  template:
    spec:
      fetch: [{inline: {paths: {plain.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}}"}}}]
      template: [{ytt: {}}]
      deploy: [{kapp: {}}]
---
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata: {name: shop}
spec: {serviceAccountName: deployer, packageRef: {refName: shop.example.com, versionSelection: {constraints: 1.0.0}}}
---
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata: {name: plain}
spec: {serviceAccountName: deployer, packageRef: {refName: plain.example.com, versionSelection: {constraints: 1.0.0}}}
`

func TestEditingSlotsOfALiveInstall(t *testing.T) {
	c := cluster.New(t)
	controller := controllertest.Start(t, controllertest.Install(t, c))
	t.Cleanup(controller.Kill)
	c.Kubectl(t, installs, "apply", "-f", "-")
	c.Kubectl(t, "", "wait", "pkgi", "--all", "--for=condition=Ready", "--timeout=2m")

	slot := func(args ...string) error {
		if out, err := c.Command(t, "berth", append([]string{"slot"}, args...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	image := func(name string) string {
		return c.Kubectl(t, "", "get", "configmap", name, "--ignore-not-found", "-o", "jsonpath={.data.image}")
	}

	t.Run("jobs on different slots keep each other's edits", func(t *testing.T) {
		const jobs = 6
		var group errgroup.Group
		for i := range jobs {
			group.Go(func() error {
				return slot("set", "shop", fmt.Sprint("pr/", i), "--set", fmt.Sprint("image=web:", i), "--wait")
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		for i := range jobs {
			if got, want := image(fmt.Sprint("shop-pr-", i)), fmt.Sprint("web:", i); got != want {
				t.Errorf("slot %d runs %q, want %q", i, got, want)
			}
		}
	})

	t.Run("a bad edit changes nothing", func(t *testing.T) {
		generations := func() string {
			return c.Kubectl(t, "", "get", "pkgi", "-o", "jsonpath={.items[*].metadata.generation}")
		}
		before := generations()
		for want, args := range map[string][]string{
			"empty":             {"set", "shop", ""},
			"default":           {"set", "shop", "default"},
			"63":                {"set", "shop", strings.Repeat("x", 64)},
			"pr/1":              {"set", "shop", "PR_1"},
			"perSlot":           {"set", "plain", "preview"},
			"database":          {"set", "shop", "preview", "--set", "database:size=1"},
			"there is no slot":  {"remove", "shop", "pr/9"},
			"cannot be removed": {"remove", "shop", "default"},
			"not found":         {"set", "shoop", "preview"},
		} {
			if err := slot(args...); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("berth slot %q: %v, want an error with %q", args, err, want)
			}
		}
		if after := generations(); after != before {
			t.Errorf("generations went from %s to %s", before, after)
		}
	})

	t.Run("wait reports this edit and not the one before", func(t *testing.T) {
		for round := range 3 {
			if err := slot("set", "shop", "pr/0", "--set", "broken=true", "--wait"); err == nil || !strings.Contains(err.Error(), "this slot is broken") {
				t.Fatalf("a broken slot gives %v", err)
			}
			want := fmt.Sprint("web:round-", round)
			if err := slot("set", "shop", "pr/0", "--set", "image="+want, "--wait"); err != nil || image("shop-pr-0") != want {
				t.Fatalf("the mended slot runs %q: %v", image("shop-pr-0"), err)
			}
		}
		if err := slot("remove", "shop", "pr/0", "--wait"); err != nil || image("shop-pr-0") != "" {
			t.Errorf("the removed slot runs %q: %v", image("shop-pr-0"), err)
		}
	})
}
