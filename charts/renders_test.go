package charts

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/testbed"
)

var update = flag.Bool("update", false, "rewrite each testdata/*/want.yaml")

func TestChartsGiveTheRecordedObjects(t *testing.T) {
	dirs, err := filepath.Glob("testdata/*")
	must(t, err)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			c, want := copyChart(t, dir), filepath.Join(dir, "want.yaml")
			if *update {
				must(t, os.WriteFile(want, []byte(testbed.Run(t, c.templateCommand(t, "helm3"))), 0o644))
			}
			expect(t, parseObjects(t, readFile(t, want)), c.render(t))
		})
	}
}

// kinds returns each KIND for which the library has a ph.KIND.render that prints an object.
func kinds(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob("ph/templates/kinds/_*.tpl")
	must(t, err)
	var kinds []string
	for _, file := range files {
		if kind := strings.TrimSuffix(filepath.Base(file)[1:], ".tpl"); kind != "pod" && kind != "curl_test" {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// everyKind renders testdata/kinds with a call, in which KIND stands for each kind.
func everyKind(t *testing.T, call string, args ...string) []unstructured.Unstructured {
	t.Helper()
	c := copyChart(t, "testdata/kinds")
	var template strings.Builder
	for _, kind := range kinds(t) {
		template.WriteString("\n---\n" + strings.ReplaceAll(call, "KIND", kind))
	}
	c.write(t, "templates/objects.yaml", template.String())
	return c.render(t, args...)
}

func TestEveryKindHasEveryWayOfCalling(t *testing.T) {
	plain := everyKind(t, `{{ include "ph.KIND.render" (include "KIND" . | fromYaml) }}`)
	if len(plain) != len(kinds(t)) {
		t.Fatalf("got %d objects for %d kinds", len(plain), len(kinds(t)))
	}
	for _, call := range []string{
		`{{ include "ph.render" (list "KIND" . "ph.KIND.render") }}`,
		`{{ include "ph.KIND_multi_slot.render" (list "KIND" .) }}`,
		`{{ include "ph.KIND_multi_slot_override.render" (list "KIND" .) }}`,
		`{{ include "ph.multi_slot.render" (list "KIND" . "ph.KIND.render") }}`,
		`{{ include "ph.multi_slot_override.render" (list "KIND" . "ph.KIND.render") }}`,
	} {
		t.Run(call, func(t *testing.T) { expect(t, plain, everyKind(t, call)) })
	}
}

func TestEveryKindGivesAnObjectForEachSlot(t *testing.T) {
	// These blocks have one selector for every slot, which the strict switch refuses.
	got := names(everyKind(t, `{{ include "ph.KIND_multi_slot.render" (list "KIND" .) }}`, "--set=slots.New_Cart.a=b", "--set=ph.strict=false"))
	var want []string
	for _, kind := range kinds(t) {
		name := strings.ReplaceAll(kind, "_", "-")
		want = append(want, name+"-default", name+"-new-cart")
	}
	expect(t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
}

func TestVersionSelectsTheAPI(t *testing.T) {
	const template = `
{{- $block := dict "name" "a" "version" .Values.version "schedule" "@daily" "scaleTargetRef" dict "maxReplicas" 1 "metrics" list }}
{{- range list "hpa" "cronjob" "ingress" }}
---
{{ include (printf "ph.%s.render" .) $block }}
{{- end }}`
	for version, want := range map[string]string{
		"":                    "v2 v1 v1",
		"v1.30.2-eks-1552ad0": "v2 v1 v1",
		"1.26":                "v2 v1 v1",
		"v1.25.16+k3s4":       "v2beta2 v1 v1",
		"1.21.0-gke.100":      "v2beta2 v1 v1",
		"1.20.15":             "v2beta2 v1beta1 v1",
		"1.9.0":               "v2beta2 v1beta1 v1beta1",
	} {
		var got []string
		for _, object := range newChart(t, fmt.Sprintf("version: %q", version), template).render(t) {
			got = append(got, object.GroupVersionKind().Version)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("version %q: got %v, want %s", version, got, want)
		}
	}
}

// The message for an unknown key lists the known ones, which the manual must all have.
func TestTheManualHasEveryKeyOfEveryRender(t *testing.T) {
	manual := readFile(t, "../docs/ph-renders.md")
	section := func(heading string) string {
		return regexp.MustCompile(`(?ms)^##+ [^\n]*` + heading + `[^\n]*\n.*?(^#|\z)`).FindString(manual)
	}
	shared := section("Every render") + section("Pod keys") + section("Job keys")
	check := func(kind, block, text string) {
		c := newChart(t, "", fmt.Sprintf("{{ include %q (fromYaml %q) }}", "ph."+kind+".render", block))
		_, keys, _ := strings.Cut(c.failure(t, "helm"), "the keys here are ")
		keys, _, _ = strings.Cut(keys, "\n")
		for key := range strings.SplitSeq(keys, ", ") {
			if key == "" || !strings.Contains(text, "`"+key+"`") {
				t.Errorf("the manual lacks the key %q of %s", key, kind)
			}
		}
	}
	for _, kind := range kinds(t) {
		check(kind, "{STRICT: true, unheard: of}", shared+section("`"+kind+"`"))
	}
	check("container", "{STRICT: true, unheard: of}", section("Container keys"))
}
