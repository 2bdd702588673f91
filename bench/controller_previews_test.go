package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
)

const previewedApp = `---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: shop}
spec:
  serviceAccountName: deployer
  syncPeriod: 1h
  fetch:
  - inline:
      paths:
        Chart.yaml: "{apiVersion: v2, name: shop, version: 1.0.0}"
        templates/all.yaml: '{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {sha: "{{ .Values.sha }}"}}'
  template: [{perSlot: true, helmTemplate: {}}]
  previews:
    github: {url: "%s", repository: team/shop}
    limit: 200
    interval: 5s
    values: [{inline: {sha: $(pr.sha)}}]
`

// BenchmarkControllerPreviews has 200 open pull requests. It reports what two polls with no change cost, and what a push to one does.
func BenchmarkControllerPreviews(b *testing.B) {
	const pulls = 200
	var pushed atomic.Bool
	var polls atomic.Int64
	forge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var listed []json.RawMessage
		for number := 1; number <= pulls; number++ {
			sha := strings.Repeat("a", 40)
			if number == 7 && pushed.Load() {
				sha = strings.Repeat("b", 40)
			}
			listed = append(listed, fmt.Appendf(nil, `{"number": %d, "head": {"sha": %q, "repo": {"id": 1}}, "base": {"repo": {"id": 1}}}`, number, sha))
		}
		_ = json.NewEncoder(w).Encode(listed)
		polls.Add(1)
	}))
	defer forge.Close()
	r := newControllerRig(b)
	controllertest.Apply(b, r.admin, workloadNamespace, string(workload(0))+fmt.Sprintf(previewedApp, forge.URL))
	awaitPreview := func(sha string) {
		controllertest.Eventually(b, func() error {
			var app kappctrl.App
			var preview corev1.ConfigMap
			r.must(r.admin.Get(b.Context(), client.ObjectKey{Namespace: workloadNamespace, Name: "shop"}, &app))
			err := r.admin.Get(b.Context(), client.ObjectKey{Namespace: workloadNamespace, Name: "shop-pr-7"}, &preview)
			if !strings.HasPrefix(preview.Data["sha"], sha) || !app.Status.Is(kappctrl.SlotsReady) {
				return fmt.Errorf("the previews are not ready (%w): %s", err, app.Status.FriendlyDescription)
			}
			return nil
		})
	}
	awaitPreview("a")

	r.phase("poll", 1, func() {
		enough := polls.Load() + 2
		controllertest.Eventually(b, func() error {
			if polls.Load() < enough {
				return fmt.Errorf("the forge was asked %d times", polls.Load())
			}
			return nil
		})
	})
	steps := r.controller.Metric(b, "berth_render_steps_total")
	r.phase("push", 1, func() {
		pushed.Store(true)
		awaitPreview("b")
	})
	b.ReportMetric(r.controller.Metric(b, "berth_render_steps_total")-steps, "push-steps")
}
