package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/testbed"
)

func BenchmarkStartUp(b *testing.B) {
	took := medians(b, single(testbed.Program(b, "berth"), "version"), single(peerProgram("helm"), "version"))
	reportRatio(b, took[0], took[1], "helm")
}

func renderOf(b *testing.B, stream []byte, flags ...string) job {
	file := filepath.Join(b.TempDir(), "input.yaml")
	if err := os.WriteFile(file, stream, 0o600); err != nil {
		b.Fatal(err)
	}
	return single(append([]string{testbed.Program(b, "berth"), "render", "--offline", "-f", file}, flags...)...)
}

// BenchmarkWorkloadRender compares one `berth render` of 100 Apps with `helm template | ytt` for each.
func BenchmarkWorkloadRender(b *testing.B) {
	took := medians(b, renderOf(b, workload(100)), workloadByHand(b, 100))
	reportRatio(b, took[0], took[1], "helm+ytt")
}

func workloadByHand(b *testing.B, n int) job {
	set, err := input.Read([]string{input.Stdin}, strings.NewReader(string(workload(n))), workloadNamespace)
	if err != nil {
		b.Fatal(err)
	}
	j, files := job{dir: b.TempDir()}, fstest.MapFS{}
	for _, target := range set.Targets {
		app := target.App
		for name, text := range app.Spec.Fetch[0].Inline.Paths {
			files[app.Name+"/"+name] = &fstest.MapFile{Data: []byte(text)}
		}
		secret, _ := set.Data(app.Namespace, references.References(app.Spec)[0])
		files[app.Name+"/values.yaml"] = &fstest.MapFile{Data: secret[secret.Keys()[0]]}
		j.pipelines = append(j.pipelines, []commandLine{
			{peerProgram("helm"), "template", app.Name, app.Name + "/" + app.Spec.Template[0].HelmTemplate.Path, "--values", app.Name + "/values.yaml"},
			{peerProgram("ytt"), "-f", "-", "-f", app.Name + "/" + app.Spec.Template[1].Ytt.Paths[1]},
		})
	}
	if err := os.CopyFS(j.dir, files); err != nil {
		b.Fatal(err)
	}
	return j
}

// BenchmarkWorkloadRenderAtScale compares 1,000 Apps with 100, and reports how many cores were busy.
func BenchmarkWorkloadRenderAtScale(b *testing.B) {
	took := medians(b, renderOf(b, workload(1000)), renderOf(b, workload(100)))
	reportRatio(b, took[0], took[1], "100-apps")
	b.ReportMetric(took[0].cpu.Seconds()/took[0].wall.Seconds(), "cores")
}

// BenchmarkSlotsRender compares 200 slots of the example with 20.
func BenchmarkSlotsRender(b *testing.B) {
	shop := filepath.Join(testbed.Root(), "examples/shop")
	withSlots := func(n int) job {
		slots := map[string]kappctrl.Slot{}
		for i := range n {
			var slot kappctrl.Slot
			_ = yaml.Unmarshal(fmt.Appendf(nil, `{values: [{inline: {image: "web:pr-%d"}}]}`, i), &slot)
			slots[fmt.Sprintf("pr-%d", i)] = slot
		}
		listed, _ := yaml.Marshal(slots)
		install := "apiVersion: packaging.carvel.dev/v1alpha1\nkind: PackageInstall\nmetadata: {name: shop, namespace: demo}\n" +
			"spec:\n  packageRef: {refName: shop.example.com}\n  slots:\n" + indent(string(listed), 4)
		return renderOf(b, []byte(install), "-f", filepath.Join(shop, "package.yaml"), "--source", filepath.Join(shop, "package"))
	}
	took := medians(b, withSlots(200), withSlots(20))
	reportRatio(b, took[0], took[1], "20-slots")
}
