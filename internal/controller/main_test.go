package controller_test

import (
	"flag"
	"sync"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed/cluster"
)

// site is a cluster that has the controller's manifests.
type site struct {
	cluster *cluster.Cluster
	admin   client.WithWatch
	// kubeconfig is the controller's.
	kubeconfig []byte
}

func newSite(t *testing.T, c *cluster.Cluster) site {
	t.Helper()
	kubeconfig := controllertest.Install(t, c)
	return site{cluster: c, admin: controllertest.Admin(t, c), kubeconfig: kubeconfig}
}

// Tests share one cluster. Those that stop, count or reconfigure a
// controller run one at a time, each with its own. The rest then run in
// parallel under a shared one.
var suite struct {
	installed, started sync.Once

	site
	controller *controllertest.Process
}

func TestMain(m *testing.M) {
	// Tests mostly wait, so more may run at once than there are cores. The command line still wins.
	_ = flag.Set("test.parallel", "6")
	defer func() {
		if suite.controller != nil {
			suite.controller.Kill()
		}
	}()
	cluster.Main(m)
}

// exclusive returns a tenant of a cluster on which no controller is running.
func exclusive(t *testing.T) *tenant {
	t.Helper()
	if suite.controller != nil {
		t.Fatal("the shared controller is running already; a test whose subtests call shared must be parallel itself")
	}
	return onSharedCluster(t)
}

func onSharedCluster(t *testing.T) *tenant {
	t.Helper()
	controlPlane := cluster.Shared(t)
	suite.installed.Do(func() { suite.site = newSite(t, controlPlane) })
	if suite.admin == nil {
		t.Fatal("the controller's manifests were not installed")
	}
	return newTenant(t, suite.site)
}

// start runs a controller until the test ends.
func (n *tenant) start(flags ...string) *controllertest.Process {
	n.Helper()
	controller := controllertest.Start(n, n.kubeconfig, flags...)
	n.controller = controller
	n.Cleanup(func() {
		controller.Kill()
		if n.Failed() {
			n.Log(controller.Log())
		}
	})
	return controller
}

// shared returns a tenant of the controller that parallel tests share.
func shared(t *testing.T) *tenant {
	t.Helper()
	t.Parallel()
	n := onSharedCluster(t)
	suite.started.Do(func() { suite.controller = controllertest.Start(t, suite.kubeconfig, "--log-level=debug") })
	n.controller = suite.controller
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(linesWith(n.controller.Log(), n.namespace))
		}
	})
	return n
}
