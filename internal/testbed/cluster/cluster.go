// Package cluster runs a real control plane with no nodes on loopback: etcd,
// kube-apiserver and kube-controller-manager.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"berth.dev/berth/internal/testbed"
)

// Cluster is a running control plane.
type Cluster struct {
	// Config and Kubeconfig, a file, belong to an administrator.
	Config     *rest.Config
	Kubeconfig string

	dir     string
	plane   *envtest.ControlPlane
	manager *exec.Cmd
	// log takes what etcd and the API server print.
	log *os.File
}

var shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// Shared returns the one cluster of this test binary, and starts it on first
// use. The package's TestMain must call Main.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	testbed.SkipIfShort(t, "a cluster")
	shared.once.Do(func() { shared.cluster, shared.err = Start() })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.cluster
}

// Main runs a package's tests and then stops the shared cluster.
func Main(m *testing.M) {
	defer func() {
		if shared.cluster != nil {
			if err := shared.cluster.Stop(); err != nil {
				fmt.Fprintln(os.Stderr, err)
			}
		}
	}()
	m.Run()
}

// New starts a cluster that ends with the test.
func New(t testing.TB) *Cluster {
	t.Helper()
	testbed.SkipIfShort(t, "a cluster")
	c, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Stop(); err != nil {
			t.Log(err)
		}
	})
	return c
}

// Start starts a cluster that the caller must Stop.
func Start() (*Cluster, error) {
	dir, err := os.MkdirTemp("", "berth-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	for _, step := range []func() error{c.startPlane, c.addAdministrator, c.startManager} {
		if err := step(); err != nil {
			return nil, errors.Join(fmt.Errorf("starting a control plane: %w", err), c.Stop())
		}
	}
	return c, nil
}

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = time.Minute
)

func (c *Cluster) startPlane() error {
	etcd, err := testbed.Find("etcd")
	if err != nil {
		return err
	}
	server, err := testbed.Find("kube-apiserver")
	if err != nil {
		return err
	}
	policy := filepath.Join(c.dir, "audit-policy.json")
	if err := os.WriteFile(policy, []byte(auditPolicy), 0o600); err != nil {
		return err
	}
	c.plane = &envtest.ControlPlane{
		// Benchmarks of large clusters name a newer etcd than conda-forge has.
		Etcd: &envtest.Etcd{Path: cmp.Or(os.Getenv("TEST_ASSET_ETCD"), etcd), StartTimeout: startTimeout, StopTimeout: stopTimeout},
		// A folder of our own keeps the certificates across a restart.
		APIServer: &envtest.APIServer{Path: server, CertDir: c.dir, StartTimeout: startTimeout, StopTimeout: stopTimeout},
	}
	if err := c.reserveAddresses(); err != nil {
		return err
	}
	c.log, err = os.Create(filepath.Join(c.dir, "servers.log"))
	if err != nil {
		return err
	}
	c.plane.Etcd.Err = c.log
	c.plane.APIServer.Err = c.log
	c.plane.APIServer.Configure().
		Set("service-cluster-ip-range", "10.96.0.0/16").
		// Webhooks then go to endpoints, of which there are none, and not to a Service's address.
		Set("enable-aggregator-routing", "true").
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("shutdown-watch-termination-grace-period", "1s").
		Set("audit-policy-file", policy).
		Set("audit-log-path", c.auditLog()).
		Set("audit-log-maxsize", "2000")
	return c.withLog(c.plane.Start())
}

// withLog adds the servers' last words to an error, since envtest calls every failure to start a timeout.
func (c *Cluster) withLog(err error) error {
	if err == nil {
		return nil
	}
	const longest = 2000
	text, _ := os.ReadFile(c.log.Name())
	return fmt.Errorf("%w\n%s", err, text[max(0, len(text)-longest):])
}

// reserveAddresses replaces envtest's choice of ports, which another test's server may take first.
func (c *Cluster) reserveAddresses() error {
	etcd, etcdErr := testbed.ReserveAddress()
	peers, peersErr := testbed.ReserveAddress()
	server, serverErr := testbed.ReserveAddress()
	if err := cmp.Or(etcdErr, peersErr, serverErr); err != nil {
		return err
	}
	c.plane.Etcd.URL = &url.URL{Scheme: "http", Host: etcd.String()}
	c.plane.Etcd.Configure().Set("listen-peer-urls", "http://"+peers.String())
	c.plane.APIServer.Address = server.Addr().String()
	c.plane.APIServer.Port = strconv.Itoa(int(server.Port()))
	return nil
}

func (c *Cluster) addAdministrator() error {
	user, err := c.plane.AddUser(envtest.User{Name: "admin", Groups: []string{"system:masters"}}, &rest.Config{QPS: -1})
	if err != nil {
		return err
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return err
	}
	c.Config = user.Config()
	return os.WriteFile(c.Kubeconfig, kubeconfig, 0o600)
}

func (c *Cluster) startManager() error {
	program, err := testbed.Find("kube-controller-manager")
	if err != nil {
		return err
	}
	c.manager = exec.Command(program, "--kubeconfig="+c.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=serviceaccount,namespace,garbagecollector,clusterrole-aggregation")
	return c.manager.Start()
}

// RestartAPIServer stops the API server and starts it again on the same port and data.
func (c *Cluster) RestartAPIServer() error {
	if err := c.plane.APIServer.Stop(); err != nil {
		return err
	}
	return c.withLog(c.plane.APIServer.Start())
}

// Stop ends the processes and removes their data.
func (c *Cluster) Stop() error {
	if c.manager != nil && c.manager.Process != nil {
		_ = c.manager.Process.Kill()
		_ = c.manager.Wait()
	}
	var err error
	if c.plane != nil {
		err = c.plane.Stop()
	}
	if c.log != nil {
		_ = c.log.Close()
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}

// Command returns an installed program, set to talk to this cluster as its administrator.
func (c *Cluster) Command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(testbed.Program(t, program), args...)
	cmd.Env = append(os.Environ(), c.Env()...)
	return cmd
}

// Env returns the variables that point kubectl, helm and berth at this cluster.
func (c *Cluster) Env() []string {
	return []string{"KUBECONFIG=" + c.Kubeconfig, "KUBECACHEDIR=" + filepath.Join(c.dir, "kubecache")}
}

// Kubectl runs kubectl with stdin and returns its output. A failure ends the test.
func (c *Cluster) Kubectl(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	cmd := c.Command(t, "kubectl", args...)
	cmd.Stdin = strings.NewReader(stdin)
	return testbed.Run(t, cmd)
}
