package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/cluster"
	"berth.dev/berth/internal/testbed/scene"
)

// hookedChart has the five objects of a usual web service, and a migration.
const hookedChart = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {release: "{{ .Release.Name }}"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {password: fixed}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: web}]}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: web}]}}}}
`

// BenchmarkApplyBesideHelm runs `berth apply` and `helm upgrade --install` twice each in a new
// namespace: a first install, and an upgrade with no change. Neither waits for health.
// BENCH_CHART names a chart's folder to use in place of the small one here.
func BenchmarkApplyBesideHelm(b *testing.B) {
	plane := cluster.New(b)
	chart := os.Getenv("BENCH_CHART")
	if chart == "" {
		chart = writeChart(b, "web", "1.0.0", hookedChart)
	}
	tools := map[string][]string{
		"berth": {"apply", chart, "--name", "web", "--wait=false"},
		"helm":  {"upgrade", "--install", "web", chart},
	}
	// Each holds the sums over the rounds, by tool and phase.
	wall := map[string]float64{}
	cpu := map[string]float64{}
	requests := map[string]float64{}
	phases := []string{"install", "no-change"}
	for b.Loop() {
		for tool, args := range tools {
			s := scene.New(b, plane)
			s.RunJobs()
			for _, phase := range phases {
				cmd := plane.Command(b, tool, append(args, "--namespace", s.Namespace)...)
				answered := plane.Record(b)
				started := time.Now()
				testbed.Run(b, cmd)
				wall[tool+phase] += time.Since(started).Seconds()
				cpu[tool+phase] += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
				for _, request := range answered() {
					if strings.HasPrefix(strings.ToLower(request.UserAgent), tool+"/") {
						requests[tool+phase]++
					}
				}
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for _, phase := range phases {
		b.ReportMetric(wall["berth"+phase]/wall["helm"+phase], phase+"-x-helm")
		b.ReportMetric(cpu["berth"+phase]/cpu["helm"+phase], phase+"-cpu-x-helm")
		for tool := range tools {
			b.ReportMetric(requests[tool+phase]/float64(b.N), fmt.Sprintf("%s-%s-requests", phase, tool))
		}
	}
}

// writeChart returns the folder of a chart with one template.
func writeChart(b *testing.B, name, version, template string) string {
	dir := b.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "templates"), 0o755); err != nil {
		b.Fatal(err)
	}
	metadata := fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", name, version)
	for file, text := range map[string]string{"Chart.yaml": metadata, "templates/all.yaml": template} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}
