package bench

import (
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed"
)

// fleetSize is how many installs there are. Each has an App and an inventory, as under a controller.
const fleetSize = 10_000

const fleetModel = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: deployer}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: deployer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: deployer}]
---
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: shop.example.com.1.0.0}
spec:
  refName: shop.example.com
  version: 1.0.0
  template:
    spec:
      fetch: [{inline: {paths: {all.yaml: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: shop}}"}}}]
      template: [{ytt: {}}]
      deploy: [{kapp: {}}]
---
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata: {name: model}
spec:
  serviceAccountName: deployer
  packageRef: {refName: shop.example.com, versionSelection: {constraints: 1.x}}
`

// BenchmarkFleet times `berth status -A`, and `berth ui` from its start to its
// first view, beside `kubectl get apps -A`. Give -benchtime=1x.
func BenchmarkFleet(b *testing.B) {
	r := newControllerRig(b)
	controllertest.Apply(b, r.admin, "default", fleetModel)
	r.cluster.Kubectl(b, "", "wait", "--for=condition=Ready", "--timeout=5m", "packageinstall/model")
	// Copies of what the controller wrote stand in for the rest, since deploying them all would take an hour.
	r.controller.Stop()
	r.copyModel(schema.GroupVersionKind{Group: "packaging.carvel.dev", Version: "v1alpha1", Kind: "PackageInstall"}, "")
	r.copyModel(schema.GroupVersionKind{Group: "kappctrl.k14s.io", Version: "v1alpha1", Kind: "App"}, "")
	r.copyModel(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}, ".berth")

	printsAll := func(cmd *exec.Cmd) {
		if lines := strings.Count(testbed.Run(b, cmd), "\n"); lines != fleetSize+1 {
			b.Fatalf("%s printed %d lines", cmd, lines)
		}
	}
	contenders := []struct {
		name string
		run  func(*exec.Cmd)
		argv []string
	}{
		{"kubectl", printsAll, []string{"kubectl", "get", "apps", "-A"}},
		{"status", printsAll, []string{"berth", "status", "-A"}},
		{"page", r.firstView, []string{"berth", "ui"}},
	}
	const rounds = 5
	wall := map[string][]float64{}
	cpu := map[string][]float64{}
	for range rounds {
		for _, contender := range contenders {
			cmd := r.cluster.Command(b, contender.argv[0], contender.argv[1:]...)
			started := time.Now()
			contender.run(cmd)
			wall[contender.name] = append(wall[contender.name], time.Since(started).Seconds())
			cpu[contender.name] = append(cpu[contender.name], (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
		}
	}
	middle := func(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[rounds/2] }
	for name := range wall {
		b.ReportMetric(middle(wall[name]), name+"-s")
		b.ReportMetric(middle(cpu[name]), name+"-cpu-s")
		if name != "kubectl" {
			b.ReportMetric(middle(wall[name])/middle(wall["kubectl"]), name+"-x-kubectl")
		}
	}
}

// copyModel stores the model's object of a kind, with its status, under each of the other names.
func (r *controllerRig) copyModel(kind schema.GroupVersionKind, suffix string) {
	model := &unstructured.Unstructured{}
	model.SetGroupVersionKind(kind)
	r.must(r.admin.Get(r.Context(), client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "model" + suffix}, model))
	model.SetResourceVersion("")
	model.SetOwnerReferences(nil)

	var group errgroup.Group
	group.SetLimit(16)
	for i := 1; i < fleetSize; i++ {
		group.Go(func() error {
			name := "shop-" + strconv.Itoa(i)
			object := model.DeepCopy()
			object.SetName(name + suffix)
			if labels := object.GetLabels(); labels["berth.dev/app"] != "" {
				labels["berth.dev/app"] = name
				object.SetLabels(labels)
			}
			status, hasStatus := object.Object["status"]
			if err := r.admin.Create(r.Context(), object); err != nil || !hasStatus {
				return err
			}
			object.Object["status"] = status
			return r.admin.Status().Update(r.Context(), object)
		})
	}
	r.must(group.Wait())
}

// firstView starts the page, reads its list, and stops it.
func (r *controllerRig) firstView(cmd *exec.Cmd) {
	stdout, err := cmd.StdoutPipe()
	r.must(err)
	r.must(cmd.Start())
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}()
	address, err := bufio.NewReader(stdout).ReadString('\n')
	r.must(err)
	response, err := http.Get(strings.TrimSpace(address))
	r.must(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	r.must(err)
	if !strings.Contains(string(page), "of "+strconv.Itoa(fleetSize)) {
		r.Fatalf("the page does not list every install:\n%s", page)
	}
}
