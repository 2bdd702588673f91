package bench

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/testbed"
)

// BenchmarkCorpus renders each folder of $BENCH_CORPUS once with berth and once
// with the real tools. A folder is a chart, or holds a package.yaml of ytt and
// kbld steps with its bundle/. A bench-values.yaml in it is given to both.
// With no corpus, the example's chart stands in.
func BenchmarkCorpus(b *testing.B) {
	folders := []string{filepath.Join(testbed.Root(), "examples/shop/package/chart")}
	if corpus := os.Getenv("BENCH_CORPUS"); corpus != "" {
		folders, _ = filepath.Glob(filepath.Join(corpus, "*"))
	}
	var ratios []float64
	for _, dir := range folders {
		b.Run(filepath.Base(dir), func(b *testing.B) {
			berth, tools := corpusJobs(b, dir)
			took := medians(b, berth, tools)
			reportRatio(b, took[0], took[1], "tools")
			ratios = append(ratios, took[0].wall.Seconds()/took[1].wall.Seconds())
		})
	}
	b.Run("all", func(b *testing.B) {
		logs := 0.0
		for _, ratio := range ratios {
			logs += math.Log(ratio)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(math.Exp(logs/float64(len(ratios))), "geomean-x-tools")
		b.ReportMetric(slices.Max(append(ratios, 0)), "worst-x-tools")
	})
}

func corpusJobs(b *testing.B, dir string) (berth, tools job) {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	valuesFlag := func(flag string) []string {
		if has("bench-values.yaml") {
			return []string{flag, "bench-values.yaml"}
		}
		return nil
	}
	ours := append([]string{testbed.Program(b, "berth"), "render", "--offline", "--name", "app", "--kube-version", "1.34.0"}, valuesFlag("--values")...)
	if has("Chart.yaml") {
		berth = single(append(ours, ".")...)
		tools = single(append([]string{peerProgram("helm"), "template", "app", ".", "--include-crds", "--kube-version", "1.34.0"}, valuesFlag("--values")...)...)
	} else {
		berth = single(append(ours, "-f", "package.yaml", "--source", "bundle")...)
		tools.pipelines = [][]commandLine{packagePipeline(b, dir, valuesFlag("--data-values-file"))}
	}
	berth.dir, tools.dir = dir, dir
	return berth, tools
}

// packagePipeline leaves out kbld when it is not on PATH, which favours the tools.
func packagePipeline(b *testing.B, dir string, valuesFlag []string) (pipeline []commandLine) {
	set, err := input.Read([]string{filepath.Join(dir, "package.yaml")}, nil, "default")
	if err != nil {
		b.Fatal(err)
	}
	reading := func(words commandLine, paths []string) commandLine {
		for _, path := range paths {
			if path != "-" {
				path = filepath.Join("bundle", path)
			}
			words = append(words, "-f", path)
		}
		return words
	}
	for _, step := range set.Packages[0].Spec.Template.Spec.Template {
		if step.Ytt != nil {
			ytt := append(commandLine{peerProgram("ytt"), "--ignore-unknown-comments"}, valuesFlag...)
			pipeline = append(pipeline, reading(ytt, step.Ytt.Paths))
		} else if kbld := peerProgram("kbld"); step.Kbld != nil && kbld != "" {
			pipeline = append(pipeline, reading(commandLine{kbld}, step.Kbld.Paths))
		}
	}
	return pipeline
}
