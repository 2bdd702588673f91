// Package controllertest runs the built controller against a real control
// plane, as the service account and with the RBAC that its manifests give it.
package controllertest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/cluster"
)

// User is the controller's name in the audit log, whomever it impersonates.
const User = "system:serviceaccount:berth-system:berth-controller"

// Install applies the controller's manifests, and returns a kubeconfig of its service account.
func Install(t testing.TB, c *cluster.Cluster) []byte {
	t.Helper()
	manifests := testbed.Run(t, c.Command(t, "berth", "controller", "manifests"))
	c.Kubectl(t, manifests, "apply", "--server-side", "--warnings-as-errors", "-f", "-")
	c.Kubectl(t, "", "wait", "crd", "--all", "--for=condition=Established", "--timeout=2m")
	return Kubeconfig(t, c, "berth-system", "berth-controller")
}

// Kubeconfig returns a kubeconfig with the token of a service account.
func Kubeconfig(t testing.TB, c *cluster.Cluster, namespace, account string) []byte {
	t.Helper()
	token := c.Kubectl(t, "", "create", "token", "-n", namespace, account, "--duration=2h")
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: strings.TrimSpace(token)}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: namespace}},
		CurrentContext: "test",
	})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Process is one run of `berth controller run`.
type Process struct {
	// Dir holds its kubeconfig and its cache.
	Dir string

	cmd                      *exec.Cmd
	metrics, probes, profile string
	exited                   chan struct{}

	mu  sync.Mutex
	log bytes.Buffer
}

// Start starts a controller that serves on loopback. The caller must Stop it.
func Start(t testing.TB, kubeconfig []byte, flags ...string) *Process {
	t.Helper()
	return StartProgram(t, testbed.Program(t, "berth"), kubeconfig, flags...)
}

// StartProgram is Start for another build of berth.
func StartProgram(t testing.TB, program string, kubeconfig []byte, flags ...string) *Process {
	t.Helper()
	dir, err := os.MkdirTemp("", "berth-controllertest-")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "kubeconfig"), kubeconfig, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	p := &Process{
		Dir:     dir,
		metrics: testbed.Address(t).String(),
		probes:  testbed.Address(t).String(),
		profile: testbed.Address(t).String(),
		exited:  make(chan struct{}),
	}
	p.cmd = exec.Command(program, append([]string{
		"controller", "run", "--kubeconfig", filepath.Join(dir, "kubeconfig"), "--cache-dir", filepath.Join(dir, "cache"),
		"--metrics-bind-address", p.metrics, "--health-probe-bind-address", p.probes, "--pprof-bind-address", p.profile,
	}, flags...)...)
	p.cmd.Stdout, p.cmd.Stderr = p, p
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	return p
}

// Stop asks the controller to end, and returns its exit code.
func (p *Process) Stop() int { return p.end(syscall.SIGTERM) }

// Kill is `kill -9`.
func (p *Process) Kill() { p.end(syscall.SIGKILL) }

func (p *Process) end(signal os.Signal) int {
	_ = p.cmd.Process.Signal(signal)
	<-p.exited
	_ = os.RemoveAll(p.Dir)
	return p.cmd.ProcessState.ExitCode()
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Workers returns the ids of the process's children. It finds them only on Linux.
func (p *Process) Workers() (pids []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.PID()))
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(child); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// Write takes the controller's output.
func (p *Process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(text)
}

// Log returns the output so far.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// Probe returns an error unless a path such as /readyz answers 200.
func (p *Process) Probe(path string) error {
	_, err := get(p.probes, path)
	return err
}

// Profile returns a page under /debug/pprof/.
func (p *Process) Profile(name string) (string, error) { return get(p.profile, "/debug/pprof/"+name) }

// Metrics returns the metrics page.
func (p *Process) Metrics(t testing.TB) (page string) {
	t.Helper()
	Eventually(t, func() (err error) {
		page, err = get(p.metrics, "/metrics")
		return err
	})
	return page
}

// Metric returns the sum of the series that start with prefix.
func (p *Process) Metric(t testing.TB, prefix string) (sum float64) {
	t.Helper()
	for line := range strings.Lines(p.Metrics(t)) {
		if strings.HasPrefix(line, prefix) {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			if err != nil {
				t.Fatal(err)
			}
			sum += value
		}
	}
	return sum
}

func get(address, path string) (string, error) {
	response, err := http.Get("http://" + address + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", path, response.Status, body)
	}
	return string(body), err
}
