package ui_test

import (
	"bufio"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/cluster"
	"berth.dev/berth/internal/testbed/scene"
	"berth.dev/berth/internal/ui"
)

func TestMain(m *testing.M) { cluster.Main(m) }

// site is a running `berth ui`.
type site struct {
	address *url.URL
}

// startSite runs `berth ui` until the test ends.
func startSite(t *testing.T, args ...string) site {
	t.Helper()
	cmd := exec.Command(testbed.Program(t, "berth"), append([]string{"ui"}, args...)...)
	cmd.Env = append(os.Environ(), "BERTH_CACHE_DIR="+t.TempDir(), "KUBECONFIG="+os.DevNull)
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			t.Errorf("berth ui did not end cleanly: %v", err)
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	address, err := url.Parse(strings.TrimSpace(line))
	check(t, err)
	return site{address}
}

// serve runs the page in this process until the test ends.
func serve(t *testing.T, source ui.Source) site {
	t.Helper()
	server, err := ui.New(source)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	go func() { _ = server.Serve(t.Context(), listener) }()
	address, err := url.Parse(server.Address(listener))
	check(t, err)
	return site{address}
}

// at returns the address of a view, given as PATH or PATH?QUERY.
func (s site) at(view string) string {
	path, query, _ := strings.Cut(view, "?")
	return strings.TrimSuffix(fmt.Sprintf("http://%s%s?%s&%s", s.address.Host, path, s.address.RawQuery, query), "&")
}

// kubeconfigFor writes the administrator's kubeconfig, with a change, and returns the flag that names it.
func kubeconfigFor(t *testing.T, c *cluster.Cluster, server, user string) string {
	t.Helper()
	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	check(t, err)
	current := config.Contexts[config.CurrentContext]
	config.Clusters[current.Cluster].Server = server
	config.AuthInfos[current.AuthInfo].Impersonate = user
	config.Contexts["production"] = current
	config.CurrentContext = "production"
	path := filepath.Join(t.TempDir(), "kubeconfig")
	check(t, clientcmd.WriteToFile(*config, path))
	return "--kubeconfig=" + path
}

// platform is testdata/platform.yaml under a real controller, after an upgrade of shop/web whose image cannot be pulled.
type platform struct {
	cluster *cluster.Cluster
	shop    scene.Scene
}

const rolledOut = `observedGeneration: %[1]d, replicas: %[2]d, updatedReplicas: %[2]d, readyReplicas: %[2]d, availableReplicas: %[2]d,
	conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]`

func startPlatform(t *testing.T) platform {
	c := cluster.Shared(t)
	controller := controllertest.Start(t, controllertest.Install(t, c))
	t.Cleanup(controller.Kill)
	p := platform{cluster: c, shop: scene.In(t, c, "shop")}
	for _, s := range []scene.Scene{p.shop, scene.In(t, c, "data")} {
		s.Create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer}}`)
		c.Kubectl(t, "", "create", "clusterrolebinding", s.Namespace, "--clusterrole=cluster-admin", "--serviceaccount="+s.Namespace+":deployer")
	}
	c.Kubectl(t, "", "apply", "-f", "testdata/platform.yaml")
	p.rollOut(map[string]int{"web": 3, "web-pr-412": 1, "web-pr-418": 1}, 1)
	c.Kubectl(t, "", "-n", "shop", "wait", "--for=condition=SlotsReady", "--timeout=2m", "packageinstall/web")

	p.shop.Create(`{apiVersion: v1, kind: Secret, metadata: {name: web-values},
		stringData: {values.yaml: "{database: {password: MARKER-second}}"}}`)
	for _, name := range []string{"web", "web-pr-412", "web-pr-418"} {
		c.Kubectl(t, "", "-n", "shop", "wait", "--for=jsonpath={.metadata.generation}=2", "--timeout=2m", "deployment/"+name)
	}
	p.rollOut(map[string]int{"web-pr-412": 1, "web-pr-418": 1}, 2)
	web := p.shop.Get("apps/v1", "Deployment", "web")
	p.shop.SetStatus(web, "observedGeneration: 2, replicas: 4, updatedReplicas: 1")
	p.shop.Pod(p.shop.ReplicaSet(web, "web-7d9f6c"), "web-7d9f6c-x2k4q", "", scene.Waiting("ImagePullBackOff", pullFailure))

	// checkout has a change to deploy now, and must wait for web.
	c.Kubectl(t, "", "-n", "shop", "wait", "--for=condition=Reconciling", "--timeout=2m", "app/web")
	c.Kubectl(t, "", "-n", "shop", "patch", "app", "checkout", "--type=merge", "-p", `{"spec": {"template": [{"ytt": {"strict": false}, "name": "new"}]}}`)
	return p
}

const pullFailure = `Back-off pulling image "registry.example.com/shop/web:2.4.0": 401 Unauthorized`

// rollOut reports Deployments as healthy, in place of the nodes that the cluster lacks.
func (p platform) rollOut(replicas map[string]int, generation int) {
	for name, count := range replicas {
		p.shop.SetStatus(p.shop.Get("apps/v1", "Deployment", name), fmt.Sprintf(rolledOut, generation, count))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
