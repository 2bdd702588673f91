package controller_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/testbed"
)

// selectedMetric finds the metrics in a query. Each of the shipped queries selects by job.
var selectedMetric = regexp.MustCompile(`(\w+)\{job=`)

func TestEachMetricOfTheAlertsAndTheDashboardIsExported(t *testing.T) {
	n := exclusive(t)
	// Stop gives up the lease, which the next test would otherwise have to wait out.
	defer n.start("--leader-elect").Stop()
	n.apply(app("shop", configMap("settings", "one")))
	n.awaitApp("shop", kappctrl.Ready)
	n.awaitRest()
	page := n.controller.Metrics(t)

	for _, file := range []string{"alerts.yaml", "dashboard.json"} {
		text, err := os.ReadFile(filepath.Join(testbed.Root(), "examples/monitoring", file))
		n.must(err)
		matches := selectedMetric.FindAllStringSubmatch(string(text), -1)
		if queries := strings.Count(string(text), "expr"); queries == 0 || len(matches) < queries {
			t.Errorf("%s has %d queries, and only %d metrics that are selected by job", file, queries, len(matches))
		}
		for _, match := range matches {
			name := match[1]
			exported := strings.Contains(page, "\n"+name+"{") || strings.Contains(page, "\n"+name+" ")
			// Prometheus itself makes "up".
			if !exported && name != "up" {
				t.Errorf("%s names %s, which the controller does not export", file, name)
			}
		}
	}
}
