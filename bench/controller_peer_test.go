package bench

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
)

// BenchmarkControllerBesidePeer takes 100 Apps through their life with berth,
// and then with kapp-controller on the same cluster. It needs Linux.
func BenchmarkControllerBesidePeer(b *testing.B) {
	for _, program := range []string{"kapp-controller", "kapp", "vendir", "helm", "ytt"} {
		if peerProgram(program) == "" {
			b.Skip(program, "is not on PATH")
		}
	}
	const n = 100
	r := newControllerRig(b)
	// life returns the CPU of each phase.
	life := func(prefix string, cpu, syncs func() float64) map[string]float64 {
		install := r.measure(cpu, func() { r.installWorkload(n) })
		r.report(prefix+"install", n, install)
		r.shortenPeriods(n)
		idle := r.idle(prefix+"idle", cpu, syncs)
		deletion := r.measure(cpu, r.deleteWorkload)
		r.report(prefix+"delete", n, deletion)
		return map[string]float64{"install": install.cpuSeconds, "idle": idle, "delete": deletion.cpuSeconds}
	}
	ours := life("", r.cpu, r.syncs)
	r.controller.Stop()
	peer := r.startKappController()
	for phase, cpu := range life("peer-", func() float64 { return r.cpuOf(peer) }, r.recordedSyncs) {
		b.ReportMetric(cpu/ours[phase], "peer-"+phase+"-cpu-x-berth")
	}
}

// recordedSyncs counts those that the Apps' statuses tell of. kapp-controller records each at once.
func (r *controllerRig) recordedSyncs() (count float64) {
	var apps kappctrl.AppList
	r.must(r.admin.List(r.Context(), &apps))
	for _, app := range apps.Items {
		count += float64(app.Status.ConsecutiveReconcileSuccesses)
	}
	return count
}

// peerKubeconfig returns the file of a service account that may do anything.
func (r *controllerRig) peerKubeconfig() string {
	r.cluster.Kubectl(r, "", "create", "serviceaccount", "peer", "-n", "default")
	r.cluster.Kubectl(r, "", "create", "clusterrolebinding", "peer", "--clusterrole=cluster-admin", "--serviceaccount=default:peer")
	kubeconfig := filepath.Join(r.TempDir(), "kubeconfig")
	r.must(os.WriteFile(kubeconfig, controllertest.Kubeconfig(r, r.cluster, "default", "peer"), 0o600))
	return kubeconfig
}

// startPeer runs a program until the benchmark ends, and returns its process's id.
func (r *controllerRig) startPeer(program string, env []string, flags ...string) int {
	cmd := exec.Command(peerProgram(program), flags...)
	cmd.Env = env
	r.must(cmd.Start())
	r.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return cmd.Process.Pid
}

// startKappController runs both of kapp-controller's containers as processes, on berth's CRDs.
func (r *controllerRig) startKappController() []int {
	dir := r.TempDir()
	kubeconfig := r.peerKubeconfig()
	socket := filepath.Join(dir, "socket")
	server, err := url.Parse(r.cluster.Config.Host)
	r.must(err)
	env := []string{
		"PATH=" + os.Getenv("PATH") + ":" + filepath.Dir(peerProgram("helm")) + ":" + filepath.Dir(peerProgram("ytt")),
		"HOME=" + dir, "KUBECONFIG=" + kubeconfig, "KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port(),
		"KAPPCTRL_KUBERNETES_CA_DATA=" + string(r.cluster.Config.CAData), "KAPPCTRL_SIDECAREXEC_SOCK=" + socket,
		"KAPPCTRL_MEM_TMP_DIR=" + dir, "KAPPCTRL_SYSTEM_NAMESPACE=default",
	}
	sidecar := r.startPeer("kapp-controller", env, "-sidecarexec")
	controllertest.Eventually(r, func() error {
		_, err := os.Stat(socket)
		return err
	})
	return []int{sidecar, r.startPeer("kapp-controller", env, "-start-api-server=false", "-metrics-bind-address=0")}
}

// cpuOf is the user and system time of processes and their finished children, in seconds.
func (r *controllerRig) cpuOf(pids []int) (seconds float64) {
	const ticksPerSecond = 100
	for _, pid := range pids {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		r.must(err)
		_, afterName, _ := strings.Cut(string(stat), ") ")
		for _, field := range strings.Fields(afterName)[11:15] {
			ticks, err := strconv.ParseFloat(field, 64)
			r.must(err)
			seconds += ticks / ticksPerSecond
		}
	}
	return seconds
}
